"""What holds for all of ECS: references to its resources, tags and capacity providers."""

from __future__ import annotations

import re

from ..._core.aws.arns import name_of, same_resource
from ..._core.compare.references import Reference
from ..._core.compare.rules import Rule
from ..._core.compare.tags import Tagging, Tags
from ..._core.errors import Failure, KnownError
from ..._core.iam.facts import passes
from ..._core.input.options import Option
from ..._core.trees import Json
from ..._shared.revision_names import family_of

# These stand apart from the kinds, some of which name each other.
TO_CLUSTER = Reference("ecs:cluster", "cluster")
TO_CAPACITY_PROVIDER = Reference("ecs:capacity-provider", "capacity provider")
# The capacity providers of the cluster of that name.
TO_ASSOCIATIONS = Reference("ecs:capacity-provider-associations", "cluster")
TO_SERVICE = Reference("ecs:service", "service", is_sibling=True)
TO_TASK_DEFINITION = Reference("ecs:task-definition", "task definition", family_of)

NAME_RULE = Rule(pattern=(r"[A-Za-z0-9_-]{1,255}", "up to 255 letters, digits, hyphens and underscores"))
# The first cluster of an account creates this role, which takes a moment to be usable.
NEW_LINKED_ROLE = KnownError("InvalidParameterException", "Unable to assume the service linked role")
# CreateCapacityProvider's words for the same. It does not create the role itself, so the wait may be in vain.
NO_LINKED_ROLE = KnownError("ClientException", "Service Linked Role does not exist", retry_for=60)
# The reads that explain a stopped task.
WHY_TASKS_STOPPED = "ecs:DescribeTasks DescribeTaskDefinition logs:GetLogEvents"
# Whatever runs a definition passes its roles.
DEFINITION_ROLES = passes("seen.taskRoleArn", "seen.executionRoleArn", when="taskDefinition")
# AWS's own capacity providers.
BUILT_IN = ("FARGATE", "FARGATE_SPOT")
STRATEGY = [{"capacity_provider": Option(str, required=True), "weight": int, "base": int}]
STRATEGY_RULE = Rule(
    unordered=True,
    limit=(None, 20),
    members={
        "capacityProvider": Rule(same=same_resource, refers=TO_CAPACITY_PROVIDER),
        "weight": Rule(default=0),
        "base": Rule(default=0),
    },
)


class _Tagging(Tagging):
    def to_api(self, tags: Tags) -> list[Tags]:
        return [{"key": key, "value": value} for key, value in tags.items()]

    def check(self, key: str, value: str) -> None:
        if not re.fullmatch(r"[\w\s.:/=+\-@]*", key + value):
            raise Failure(f"{self.option}.{key}: ECS takes only letters, digits, spaces and _.:/=+-@ in tags.")


TAGGING = _Tagging("ecs")


def provider_name(reference: str) -> str:
    """The short name, since ECS takes an ARN in a strategy but is reported not to scale the provider then.

    AWS's own two providers are known in any letter case. No other name may begin with "fargate".
    """
    name = name_of(reference)
    return name.upper() if name.upper() in BUILT_IN else name


def checked_strategy(strategy: list[Json], option: str) -> list[Json]:
    items = [item | {"capacityProvider": provider_name(item["capacityProvider"])} for item in strategy]
    if sum(bool(item.get("base")) for item in items) > 1:
        raise Failure(f"only one item of {option} may have a base.")
    if len({item["capacityProvider"] for item in items}) < len(items):
        raise Failure(f"{option} names a capacity provider twice.")
    return items


def providers_of(strategy: list[Json] | None) -> set[str]:
    return {name_of(item["capacityProvider"]) for item in strategy or []}


def on_fargate(launch: Json) -> bool:
    """For a service, or a request to run tasks."""
    names = {provider_name(item.get("capacityProvider", "")) for item in launch.get("capacityProviderStrategy") or []}
    return not names.isdisjoint(BUILT_IN) if names else launch.get("launchType") in BUILT_IN
