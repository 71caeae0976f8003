"""The kind "ECS cluster", which every other ECS resource lives in."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from ..._core.aws.arns import Arn, check_identity, check_region, name_of, same_resource
from ..._core.aws.reader import Reader
from ..._core.compare.fields import Field, Table
from ..._core.compare.rules import NAME_OR_ARN, Rule
from ..._core.engine.task import Task
from ..._core.errors import Failure, KnownError
from ..._core.iam.facts import Need, calls, linked_role, tags_at_creation
from ..._core.input.options import Option
from ..._core.kinds.kind import Kind, Lifecycle
from ..._core.trees import Json, Live, without
from ..common.rules import NAME_RULE, STRATEGY, STRATEGY_RULE, TAGGING, TO_CAPACITY_PROVIDER

UPDATE = "ecs:UpdateCluster"
PUT = "ecs:PutClusterCapacityProviders"
PROVIDERS = "capacityProviders"
DEFAULT_STRATEGY = "defaultCapacityProviderStrategy"
PROVIDERS_RULE = Rule(unordered=True, same=same_resource, refers=TO_CAPACITY_PROVIDER)
CLUSTER_BUSY = (KnownError("UpdateInProgressException"), KnownError("ClientException", "Cluster was not ACTIVE"))
EXEC = "configuration.executeCommandConfiguration"
NAMESPACE = "serviceConnectDefaults.namespace"
# Our addition to a cluster that was read, where the task gives the namespace by name.
NAMESPACE_NAME = "namespaceName"

_INSIGHTS_OFF = [{"name": "containerInsights", "value": "disabled"}]
_SWITCHES = {"true": "enabled", "false": "disabled"}
_LOG_CONFIGURATION = {
    "cloud_watch_log_group_name": str,
    "cloud_watch_encryption_enabled": bool,
    "s3_bucket_name": str,
    "s3_encryption_enabled": bool,
    "s3_key_prefix": str,
}


def _settings(settings: list[Json]) -> list[Json]:
    """AWS takes values in lower case only. A setting cannot be removed, so clearing turns it off."""
    lowered = [(setting, setting["value"].lower()) for setting in settings]
    return [setting | {"value": _SWITCHES.get(value, value)} for setting, value in lowered] or _INSIGHTS_OFF


def _clear_both(value: Any) -> Any:
    return {"execute_command_configuration": {}, "managed_storage_configuration": {}} if value == {} else value


def _view(cluster: Live) -> Json:
    name = cluster.get(NAMESPACE_NAME)
    return cluster | {"serviceConnectDefaults": {"namespace": name}} if name else cluster


TABLE = Table(
    "ecs:CreateCluster",
    Field(
        "name",
        Option(str, aliases=("cluster_name",), refuses_empty=True),
        "clusterName",
        rule=NAME_RULE,
        compared=False,
        encode=name_of,
    ),
    Field(
        "cluster_settings",
        Option([{"name": Option(str, required=True), "value": Option(str, required=True)}], aliases=("settings",)),
        "settings",
        UPDATE,
        Rule(unordered=True),
        encode=_settings,
        initial=_INSIGHTS_OFF,
    ),
    Field(
        "configuration.execute_command_configuration",
        {"kms_key_id": str, "logging": str, "log_configuration": _LOG_CONFIGURATION},
        update=UPDATE,
        rule=Rule(members={"logging": Rule(default="DEFAULT"), "kmsKeyId": NAME_OR_ARN}),
        cleared={},
    ),
    Field(
        "configuration.managed_storage_configuration",
        {"kms_key_id": str, "fargate_ephemeral_storage_kms_key_id": str},
        update=UPDATE,
        rule=Rule(members={"kmsKeyId": NAME_OR_ARN, "fargateEphemeralStorageKmsKeyId": NAME_OR_ARN}),
        cleared={},
    ),
    Field(
        "service_connect_defaults",
        {"namespace": str},
        update=UPDATE,
        rule=Rule(members={"namespace": Rule(limit=(None, 1024))}),
        cleared={"namespace": ""},
    ),
    Field("capacity_providers", [str], update=PUT, rule=PROVIDERS_RULE),
    Field(
        "capacity_provider_strategy",
        Option(STRATEGY, aliases=("default_capacity_provider_strategy",)),
        DEFAULT_STRATEGY,
        PUT,
        STRATEGY_RULE,
    ),
    groups={"configuration": Option(None, prepare=_clear_both)},
    described_by=("ecs:DescribeClusters", "clusters"),
    arn="clusterArn",
    tags=TAGGING,
    view=_view,
)


def checked_exec(merged: Json, given: Json) -> Json:
    """AWS wants a log configuration with OVERRIDE and refuses one without, so leaving OVERRIDE drops the live one."""
    option = "configuration.execute_command_configuration"
    if merged.get("logging") == "OVERRIDE":
        if not merged.get("logConfiguration") or given.get("logConfiguration") == {}:
            raise Failure(f"{option} needs a log_configuration while logging is OVERRIDE.")
        return merged
    if given.get("logConfiguration"):
        raise Failure(f"{option}.log_configuration needs logging: OVERRIDE.")
    return without(merged, "logConfiguration")


NO_CLUSTER = KnownError("ClusterNotFoundException")
DETAILS = ("ATTACHMENTS", "CONFIGURATIONS", "SETTINGS", "STATISTICS", "TAGS")
# Batch makes and removes the cluster of each compute environment.
_OF_BATCH = re.compile(r"AWSBatch-.+-[0-9a-f-]{36}|.+_Batch_[0-9a-f-]{36}")
_CLUSTER = "ecs:cluster/{cluster|clusterName|clusters=default}"
TASKS = "ecs:task/{cluster|clusterName=default}/*"
_STORAGE_KEY = Need(
    "kms:DescribeKey", ["kms:key/{configuration.managedStorageConfiguration.fargateEphemeralStorageKmsKeyId}"]
)


def _describe(aws: Reader, names: list[str], _parent: str) -> list[Live]:
    return describe(aws, "ecs:DescribeClusters", {"clusters": names, "include": list(DETAILS)}, "clusters")


CLUSTER = Kind(
    id="ecs:cluster",
    noun="ECS cluster",
    table=TABLE,
    named_by=["name"],
    name="clusterName",
    describe=_describe,
    batch=100,
    listing=lambda aws, _parent: aws.items("ecs:ListClusters", {}, "clusterArns"),
    lifecycle=Lifecycle(
        busy=["PROVISIONING"],
        leaving=["DEPROVISIONING"],
        gone=["INACTIVE"],
        failed=["FAILED"],
        # A second CreateCluster is refused where it differs from the first.
        races=(NO_CLUSTER, KnownError("InvalidParameterException", "idempotent request are inconsistent")),
    ),
    permissions=[
        calls("ecs:DescribeClusters DeleteCluster PutClusterCapacityProviders ListContainerInstances", _CLUSTER),
        calls("ecs:DescribeTasks", TASKS),
        calls("ecs:UpdateCluster", _CLUSTER, also=[_STORAGE_KEY]),
        calls(
            "ecs:CreateCluster",
            _CLUSTER,
            also=[tags_at_creation("ecs", _CLUSTER), linked_role("ecs"), _STORAGE_KEY],
            later="ecs:DescribeClusters ListServices DescribeServices ListTasks ListContainerInstances",
        ),
    ],
    made_by_aws=lambda _aws, cluster: bool(_OF_BATCH.fullmatch(cluster["clusterName"])),
)


def cluster_of(reference: str) -> str:
    """The cluster in the ARN of a service or task. A name, or an ARN of the old short form, means the default one."""
    arn = Arn.parse(reference)
    return arn.path[1] if arn and len(arn.path) == 3 else "default"


def check_same_cluster(reference: str, cluster: str, option: str) -> None:
    """Refuse the ARN of a service, task or instance that is of another cluster than the task names."""
    if (arn := Arn.parse(reference)) and len(arn.path) == 3 and arn.path[1] != name_of(cluster):
        raise Failure(f"the ARN in {option} is of cluster '{arn.path[1]}', not '{name_of(cluster)}'.")


def read_cluster(aws: Reader, reference: str) -> Live | None:
    """By name or ARN. A namesake here does not stand in for the cluster of another account or region."""
    check_region(reference, aws.region, "cluster")
    if cluster := CLUSTER.read(aws, name_of(reference)):
        check_identity(reference, cluster.get("clusterArn", reference), "cluster")
    return cluster


def require_cluster(task: Task, reference: str) -> Live | None:
    """The cluster. It may be missing only in check mode."""
    return task.require(f"cluster '{reference}'", lambda: read_cluster(task.aws, reference))


def amend_cluster(aws: Reader, reference: str, members: Callable[[Live], Json]) -> Live | None:
    """Predict new values for some members of a cluster, if there is one."""
    cluster = read_cluster(aws, reference)
    return cluster and CLUSTER.record(aws, name_of(reference), "", cluster | members(cluster))


def describe(aws: Reader, action: str, params: Json, key: str, *missing: KnownError) -> list[Live]:
    """ECS reports what it could not describe in a successful reply. Only MISSING means that it is not there."""
    reply = aws.find(action, params, *missing) or {}
    for failure in reply.get("failures", []):
        if failure.get("reason") != "MISSING":
            detail = failure.get("detail") or "no detail"
            raise Failure(f"ECS could not describe {failure.get('arn')}: {failure.get('reason')} ({detail}).")
    return reply.get(key, [])
