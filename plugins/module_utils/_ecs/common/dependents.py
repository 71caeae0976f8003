"""Looking for what depends on a resource, before a step takes it away."""

from __future__ import annotations

from ..._core.aws.reader import Reader
from ..._core.compare.plan import Effect, Harm
from ..._core.trees import Json, Live, dig
from ..scheduled_task.kind import SCHEDULE
from .rules import providers_of


def schedules_in(aws: Reader, cluster: Json) -> list[Live]:
    """The schedules that run tasks in the cluster, paused ones too."""
    return [item for item in SCHEDULE.all(aws) if dig(item, "Target.Arn") == cluster["clusterArn"]]


def stranded_schedules(aws: Reader, cluster: Json, lost: set[str], loses_default: bool = False) -> list[Effect]:
    """Scheduler keeps a schedule whose capacity has gone, and each of its runs then fails unseen."""
    names = []
    for schedule in schedules_in(aws, cluster):
        launch = schedule["Target"]["EcsParameters"]
        named = providers_of(launch.get("CapacityProviderStrategy"))
        uses_default = not (named or launch.get("LaunchType"))
        if schedule.get("State") != "DISABLED" and (named & lost or (loses_default and uses_default)):
            names.append(schedule["Name"])
    way_out = "Move or delete them with ecs_scheduled_task first"
    return [Harm("leaves schedules without capacity", len(names), names, way_out=way_out)] if names else []
