"""The option `from_service`: what a service launches its tasks with."""

from __future__ import annotations

from typing import Any

from ..._core.aws.arns import check_identity, check_region, name_of
from ..._core.engine.task import Task
from ..._core.errors import Failure
from ..._core.input.options import Option
from ..._core.trees import Json, pick
from ..cluster.kind import cluster_of
from ..service.lookups import require_service

_LAUNCH = ("taskDefinition", "networkConfiguration", "launchType", "capacityProviderStrategy", "platformVersion")


def _from_name(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) and not {"=", "{"} & {*value} else value


FROM_SERVICE = Option({"cluster": str, "name": Option(str, required=True, aliases=("service",))}, prepare=_from_name)


def service_cluster(options: Json) -> str:
    """The service's cluster: as given, or in the service's ARN, or the task's own."""
    source = options["from_service"]
    in_arn = cluster_of(source["name"])
    return source.get("cluster") or (options.get("cluster", in_arn) if in_arn == "default" else in_arn)


def service_launch(task: Task) -> Json | None:
    """In the shape of RunTask. The service may be missing only in check mode."""
    cluster, reference = service_cluster(task.options), task.options["from_service"]["name"]
    check_region(cluster, task.aws.region, "from_service.cluster")
    check_region(reference, task.aws.region, "from_service.name")
    what = f"service '{name_of(reference)}' in cluster '{name_of(cluster)}'"
    service = require_service(task, what, cluster, reference, draining=True)
    if service is None:
        return None
    check_identity(reference, service.get("serviceArn", reference), "from_service.name")
    # Under CodeDeploy or an external controller, the primary task set is what serves.
    serving: Json = next((item for item in service.get("taskSets", []) if item.get("status") == "PRIMARY"), {})
    launch = {name: value for name, value in pick(service | serving, *_LAUNCH).items() if value}
    if "taskDefinition" not in launch:
        raise Failure(f"{what} names no task definition, and has no primary task set that does.")
    if "capacityProviderStrategy" in launch:
        launch.pop("launchType", None)
    return launch
