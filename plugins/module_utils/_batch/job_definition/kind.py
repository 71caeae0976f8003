"""The kind "Batch job definition". It is the name, and reading it gives the highest ACTIVE revision."""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy
from functools import partial

from ..._core.aws.arns import check_identity, check_region
from ..._core.aws.reader import Reader
from ..._core.compare.fields import Field, Table
from ..._core.compare.rules import EXACT, NAME_OR_ARN, UNORDERED, VARIABLE, Rule
from ..._core.compare.tags import Tagging
from ..._core.iam.facts import calls, passes, tags_at_creation
from ..._core.input.options import Option, OptionType, Text
from ..._core.kinds.kind import Kind
from ..._core.names import camel
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, dig, given
from ..._shared.commands import as_command
from ..._shared.containers import CONTAINER_MEMBERS, EPHEMERAL_STORAGE, VOLUME_MEMBERS
from ..._shared.references import ROLE
from ..._shared.revision_names import Target, is_active, parse_target, with_predictions, without_revision
from ..._shared.revision_plans import NEW_REVISION
from ..._shared.variables import as_variables, last_of_each

REGISTER = "batch:RegisterJobDefinition"
DESCRIBE = "batch:DescribeJobDefinitions"
TAGS = Tagging("batch")


def _same_amount(wanted: str, live: str) -> bool:
    return float(wanted) == float(live)


_ROLE = Rule(refers=ROLE)
_AMOUNT = Rule(same=_same_amount, pattern=(r"[0-9]*\.?[0-9]+", "a number"))
_PROCESS = CONTAINER_MEMBERS | {"resourceRequirements": Rule(unordered=True, members={"value": _AMOUNT})}
_TASK = {
    "executionRoleArn": _ROLE,
    "volumes": Rule(unordered=True, members=VOLUME_MEMBERS),
    "ephemeralStorage": EPHEMERAL_STORAGE,
    "networkConfiguration": Rule(members={"assignPublicIp": Rule(default="DISABLED")}),
    "runtimePlatform": Rule(
        members={"operatingSystemFamily": Rule(default="LINUX"), "cpuArchitecture": Rule(default="X86_64")}
    ),
}
_PLATFORM_VERSION = {"platformVersion": Rule(default="LATEST")}
_CONTAINER = Rule(
    members=_PROCESS
    | _TASK
    | {
        "jobRoleArn": _ROLE,
        "vcpus": Rule(limit=(1, None)),
        "memory": Rule(limit=(4, None)),
        "fargatePlatformConfiguration": Rule(members=_PLATFORM_VERSION),
    }
)
_ECS_TASK = {
    "taskRoleArn": _ROLE,
    "networkMode": Rule(default="host"),
    "containers": Rule(unordered=True, limit=(1, 10), members=_PROCESS),
}
_ECS = Rule(members={"taskProperties": Rule(limit=(1, 1), members=_TASK | _PLATFORM_VERSION | _ECS_TASK)})
# Kubernetes expands variables in order, so theirs is kept.
_POD_CONTAINERS = Rule(
    limit=(None, 10), members={"image": CONTAINER_MEMBERS["image"], "env": Rule(members={"value": VARIABLE})}
)
_POD = {
    "hostNetwork": Rule(default=True),
    "containers": _POD_CONTAINERS,
    "initContainers": _POD_CONTAINERS,
    "volumes": UNORDERED,
    "imagePullSecrets": UNORDERED,
}
_EKS = Rule(members={"podProperties": Rule(members=_POD)})
_CONSUMABLES = Rule(
    members={"consumableResourceList": Rule(unordered=True, members={"consumableResource": NAME_OR_ARN})}
)
_NODE_RANGE = {
    "targetNodes": Rule(pattern=(r"[0-9]+|[0-9]*:[0-9]*", "a quoted range of nodes such as '0:3'")),
    "container": _CONTAINER,
    "ecsProperties": _ECS,
    "eksProperties": _EKS,
    "consumableResourceProperties": _CONSUMABLES,
}
_EXIT_RULES = Rule(limit=(None, 5), members={"action": Rule(same=lambda wanted, live: wanted.upper() == live.upper())})

_field = partial(Field, update=NEW_REVISION)


def _container_field(option: str, kind: OptionType) -> Field:
    return _field(
        option, kind, f"containerProperties.{camel(option)}", rule=_CONTAINER.members.get(camel(option), EXACT)
    )


CONTAINER_OPTIONS: dict[str, OptionType] = {
    "image": Option(str, refuses_empty=True),
    "vcpus": int,
    "memory": int,
    "command": Option([Text], prepare=as_command),
    "job_role_arn": str,
    "execution_role_arn": str,
    "user": str,
    "privileged": bool,
    "readonly_root_filesystem": bool,
    "instance_type": str,
    "enable_execute_command": bool,
    "environment": Option([dict], prepare=as_variables),
    "secrets": Option([dict], prepare=partial(as_variables, where="secrets", member="valueFrom")),
    "volumes": [dict],
    "mount_points": [dict],
    "ulimits": [dict],
    "resource_requirements": [dict],
    "linux_parameters": dict,
    "log_configuration": dict,
    "network_configuration": {"assign_public_ip": bool},
    "fargate_platform_configuration": {"platform_version": str},
    "ephemeral_storage": {"size_in_gib": int},
    "runtime_platform": {"cpu_architecture": str, "operating_system_family": str},
    "repository_credentials": {"credentials_parameter": str},
}

TABLE = Table(
    REGISTER,
    Field("job_definition_name", Option(str, aliases=("name",)), compared=False),
    _field("type", str),
    _field("parameters", dict),
    *(_container_field(option, kind) for option, kind in CONTAINER_OPTIONS.items()),
    _field("ecs_properties", dict, rule=_ECS),
    _field("eks_properties", dict, rule=_EKS),
    _field("node_properties", dict, rule=Rule(members={"nodeRangeProperties": Rule(members=_NODE_RANGE)})),
    _field("platform_capabilities", [str], rule=UNORDERED),
    _field("attempts", int, "retryStrategy.attempts", rule=Rule(default=1, limit=(1, 10))),
    _field(
        "evaluate_on_exit",
        [{"action": str, "on_exit_code": str, "on_reason": str, "on_status_reason": str}],
        "retryStrategy.evaluateOnExit",
        rule=_EXIT_RULES,
    ),
    _field(
        "timeout",
        {"attempt_duration_seconds": int},
        rule=Rule(members={"attemptDurationSeconds": Rule(limit=(60, None))}),
    ),
    _field("scheduling_priority", int, rule=Rule(limit=(0, 9999))),
    _field("propagate_tags", bool),
    _field("consumable_resource_properties", dict, rule=_CONSUMABLES),
    described_by=(DESCRIBE, "jobDefinitions"),
    arn="jobDefinitionArn",
    tags=TAGS,
)


def ecs_containers(definition: Json) -> Iterator[Json]:
    """Every container that runs on ECS, wherever the definition holds it."""
    for part in (definition, *(dig(definition, "nodeProperties.nodeRangeProperties") or [])):
        yield from (part[member] for member in ("containerProperties", "container") if member in part)
        for task in dig(part, "ecsProperties.taskProperties") or []:
            yield from task.get("containers", [])


def comparable(definition: Json) -> Json:
    definition = deepcopy(definition)
    definition["platformCapabilities"] = definition.get("platformCapabilities") or ["EC2"]
    for container in ecs_containers(definition):
        if "environment" in container:
            # Batch drops a variable that has no value.
            container["environment"] = [item for item in last_of_each(container["environment"]) if item.get("value")]
    return definition


LONGEST_NAME = 128
DEFINITION_ARN = "batch:job-definition/{jobDefinition|jobDefinitionName}"
CONSUMED = ("consumableResourceProperties", "nodeProperties.nodeRangeProperties.consumableResourceProperties")
_CONTAINERS = ("containerProperties", "nodeProperties.nodeRangeProperties.container")
_TASKS = ("ecsProperties.taskProperties", "nodeProperties.nodeRangeProperties.ecsProperties.taskProperties")


def consumables(*paths: str) -> list[str]:
    return [f"batch:consumable-resource/{{{path}.consumableResourceList.consumableResource}}" for path in paths]


def _highest(aws: Reader, name: str | None) -> list[Live]:
    return [max(revisions, key=lambda item: item["revision"]) for revisions in _by_name(aws, name, "ACTIVE").values()]


JOB_DEFINITION = Kind(
    id="batch:job-definition",
    noun="Batch job definition",
    table=TABLE,
    named_by=("job_definition_name",),
    name="jobDefinitionName",
    describe=lambda aws, names, _parent: _highest(aws, names[0]),
    listing=lambda aws, _parent: _highest(aws, None),
    permissions=[
        calls(
            REGISTER,
            DEFINITION_ARN,
            *consumables(*CONSUMED),
            also=[
                tags_at_creation("batch", DEFINITION_ARN),
                passes(*(f"{path}.{role}" for path in _CONTAINERS for role in ("jobRoleArn", "executionRoleArn"))),
                passes(*(f"{path}.{role}" for path in _TASKS for role in ("taskRoleArn", "executionRoleArn"))),
            ],
        ),
        calls("batch:DeregisterJobDefinition", DEFINITION_ARN),
    ],
)


def find_job_definition(aws: Reader, reference: str) -> Live | None:
    """The ACTIVE revision that a name, name:revision or ARN means."""
    if PLACEHOLDER in reference:
        return None
    return next(reversed(read_revisions(aws, parse_target(reference, "job_definition", LONGEST_NAME))), None)


def read_revisions(aws: Reader, target: Target, status: str | None = "ACTIVE") -> list[Live]:
    """Those that the target may mean, oldest first. A status of None means any."""
    check_region(target.base, aws.region, "the job definition")
    found = with_predictions(
        aws, JOB_DEFINITION, target, lambda: _by_name(aws, target.name, status).get(target.name, [])
    )
    revisions = _with_status(found, status)
    if revisions:
        check_identity(target.base, without_revision(revisions[-1]["jobDefinitionArn"]), "the job definition")
    return revisions


def all_revisions(aws: Reader, status: str | None) -> list[Live]:
    """Of every job definition, by name and then oldest first."""
    live = _by_name(aws, None, status)
    names = sorted({*live, *aws.predictions.of(JOB_DEFINITION.id, "")})
    revisions = [
        item for name in names for item in with_predictions(aws, JOB_DEFINITION, Target(name), live.get(name, []).copy)
    ]
    return _with_status(revisions, status)


def _by_name(aws: Reader, name: str | None, status: str | None) -> dict[str, list[Live]]:
    # A preview may have deregistered what AWS still lists as ACTIVE.
    asked = None if status == "INACTIVE" and aws.predictions.enabled else status
    found: dict[str, list[Live]] = {}
    # AWS promises no order, so the newest may be on any page.
    for item in aws.items(DESCRIBE, given(jobDefinitionName=name, status=asked), "jobDefinitions"):
        found.setdefault(item["jobDefinitionName"], []).append(item)
    return found


def _with_status(revisions: list[Live], status: str | None) -> list[Live]:
    return [item for item in revisions if status is None or is_active(item) == (status == "ACTIVE")]
