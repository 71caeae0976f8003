"""The kind "ECS task definition". It is the family, and reading it gives the newest ACTIVE revision."""

from __future__ import annotations

import re
from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from itertools import islice

from ..._core.aws.arns import check_identity, check_region, name_of
from ..._core.aws.reader import Reader
from ..._core.compare.fields import Field, Table
from ..._core.compare.rules import UNORDERED, Rule
from ..._core.compare.tags import tags_of
from ..._core.engine.task import Task
from ..._core.errors import Failure, KnownError
from ..._core.iam.facts import calls, passes, tags_at_creation
from ..._core.input.options import Option, Text
from ..._core.kinds.kind import Kind, Lifecycle
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live
from ..._shared.containers import CONTAINER_MEMBERS, EPHEMERAL_STORAGE, VOLUME_MEMBERS
from ..._shared.references import ROLE_OR_NAME
from ..._shared.revision_names import Target, family_of, is_active, revision_of, with_predictions, without_revision
from ..._shared.revision_plans import NEW_REVISION
from ..._shared.variables import last_of_each
from ..common.rules import NAME_RULE, TAGGING

REGISTER = "ecs:RegisterTaskDefinition"
# The network mode that stands for sending none, which Windows containers need.
NO_MODE = "default"
PLATFORM_DEFAULTS = {"cpuArchitecture": "X86_64", "operatingSystemFamily": "LINUX"}

_CONTAINERS = Rule(
    unordered=True,
    limit=(1, 10),
    members=CONTAINER_MEMBERS
    | {
        "name": NAME_RULE,
        "cpu": Rule(default=0),
        "versionConsistency": Rule(default="enabled"),
        "portMappings": Rule(
            unordered=True,
            members={
                "protocol": Rule(default="tcp"),
                "containerPort": Rule(limit=(0, 65535)),
                "hostPort": Rule(default=0, limit=(0, 65535)),
            },
        ),
        "healthCheck": Rule(
            members={
                "interval": Rule(default=30, limit=(5, 300)),
                "timeout": Rule(default=5, limit=(2, None)),
                "retries": Rule(default=3, limit=(1, 10)),
                "startPeriod": Rule(default=0, limit=(0, 300)),
            }
        ),
        "restartPolicy": Rule(
            members={
                "ignoredExitCodes": Rule(unordered=True, limit=(None, 50)),
                "restartAttemptPeriod": Rule(default=300, limit=(60, 1800)),
            }
        ),
        **dict.fromkeys(("links", "volumesFrom", "extraHosts", "resourceRequirements"), UNORDERED),
    },
)
_VOLUMES = Rule(
    unordered=True,
    members=VOLUME_MEMBERS
    | {
        "name": NAME_RULE,
        "dockerVolumeConfiguration": Rule(members={"scope": Rule(default="task"), "driver": Rule(default="local")}),
    },
)


def in_units(option: str, unit: str, text: str) -> str:
    """AWS answers "1 vCPU" and "1 GB" with "1024"."""
    found = re.fullmatch(rf"(\d{{1,9}})|(\d{{0,9}}\.?\d{{1,9}}) *{unit}", text, re.IGNORECASE | re.ASCII)
    if not found:
        raise Failure(
            f"{option} must be a whole number such as 512, or a size such as '0.5 {unit}', not '{text[:80]}'."
        )
    return str(int(found[1]) if found[1] else int(float(found[2]) * 1024))


def _same_mode(wanted: str, live: str) -> bool:
    """A revision without a mode runs on a bridge, but only on Linux, so the reverse does not hold."""
    return wanted == live or (wanted, live) == ("bridge", NO_MODE)


def _same_platform(wanted: Json, live: Json) -> bool:
    """community.aws writes the default platform into every revision, also for a task that gives none."""
    return (wanted or PLATFORM_DEFAULTS) == (live or PLATFORM_DEFAULTS)


_field = partial(Field, update=NEW_REVISION)

TABLE = Table(
    REGISTER,
    Field("family", str, compared=False),
    _field(
        "containers",
        Option([dict], aliases=("container_definitions",), refuses_empty=True),
        "containerDefinitions",
        rule=_CONTAINERS,
        required=True,
    ),
    _field("volumes", [dict], rule=_VOLUMES),
    _field("network_mode", str, rule=Rule(same=_same_mode), encode=str.lower),
    _field("task_role_arn", str, rule=Rule(refers=ROLE_OR_NAME)),
    _field("execution_role_arn", str, rule=Rule(refers=ROLE_OR_NAME)),
    _field(
        "launch_type", Option([str], aliases=("requires_compatibilities",)), "requiresCompatibilities", rule=UNORDERED
    ),
    _field("cpu", str, encode=partial(in_units, "cpu", "vCPU")),
    _field("memory", str, encode=partial(in_units, "memory", "GB")),
    _field("placement_constraints", [{"type": str, "expression": str}], rule=Rule(unordered=True, limit=(None, 10))),
    _field(
        "runtime_platform",
        {"cpu_architecture": str, "operating_system_family": str},
        rule=Rule(default={}, same=_same_platform),
    ),
    _field("pid_mode", str),
    _field("ipc_mode", str),
    _field(
        "proxy_configuration",
        {"type": str, "container_name": str, "properties": [{"name": str, "value": Text}]},
        rule=Rule(members={"type": Rule(default="APPMESH"), "properties": UNORDERED}),
    ),
    _field("inference_accelerators", [{"device_name": str, "device_type": str}], rule=UNORDERED),
    _field("ephemeral_storage", {"size_in_gib": int}, rule=EPHEMERAL_STORAGE),
    _field("enable_fault_injection", bool),
    _field("trusted_execution_configuration", {"isolation_mode": str, "attestation_policy": Text}),
    described_by=("ecs:DescribeTaskDefinition", "taskDefinition"),
    arn="taskDefinitionArn",
    tags=TAGGING,
)


def comparable(definition: Json) -> Json:
    """The definition without the defaults that depend on other members."""
    definition = {"networkMode": NO_MODE} | deepcopy(definition)
    if definition.get("runtimePlatform"):
        definition["runtimePlatform"] = PLATFORM_DEFAULTS | definition["runtimePlatform"]
    for container in definition.get("containerDefinitions", []):
        if "environment" in container:
            container["environment"] = last_of_each(container["environment"])
        # AWS runs a FireLens router as root, and says so.
        if "firelensConfiguration" in container and container.get("user") == "0":
            del container["user"]
        if definition["networkMode"] in ("awsvpc", "host"):
            for port in container.get("portMappings", []):
                if port.get("hostPort") == port.get("containerPort"):
                    port.pop("hostPort", None)
    return definition


DEFINITION_ARN = "ecs:task-definition/{family|taskDefinition|taskDefinitions}"
# ECS uses this code for any fault of the caller's, so only the text tells them apart.
_MISSING = KnownError("ClientException", "Unable to describe task definition")
_PAGE = 100


def _describe(aws: Reader, references: list[str], _parent: str = "") -> list[Live]:
    reply = aws.find("ecs:DescribeTaskDefinition", {"taskDefinition": references[0], "include": ["TAGS"]}, _MISSING)
    return [] if reply is None else [from_reply(reply)]


TASK_DEFINITION = Kind(
    id="ecs:task-definition",
    noun="ECS task definition",
    table=TABLE,
    named_by=("family",),
    name="family",
    describe=_describe,
    listing=lambda aws, _parent: aws.items("ecs:ListTaskDefinitionFamilies", {"status": "ACTIVE"}, "families"),
    lifecycle=Lifecycle(
        gone=("INACTIVE", "DELETE_IN_PROGRESS"),
        races=(KnownError("ClientException", "does not exist"), KnownError("ClientException", "being deleted")),
    ),
    permissions=[
        calls(
            REGISTER,
            DEFINITION_ARN,
            also=[tags_at_creation("ecs", DEFINITION_ARN), passes("taskRoleArn", "executionRoleArn")],
            later="ecs:DescribeTaskDefinition",
        ),
        calls("ecs:DeleteTaskDefinitions", DEFINITION_ARN),
        calls("ecs:DeregisterTaskDefinition"),
    ],
    made_by_aws=lambda _aws, definition: "AWSServiceRoleForBatch" in definition.get("registeredBy", ""),
)


def read_task_definition(aws: Reader, reference: str) -> Live | None:
    """With `tags` as a dict. A bare family means its newest ACTIVE revision; a named one may be INACTIVE."""
    if PLACEHOLDER in reference:
        return None
    check_region(reference, aws.region, "the task definition")
    family, _colon, number = name_of(reference).partition(":")
    if number:
        target = Target(family, int(number) if number.isdecimal() else None)
        found = next(iter(with_predictions(aws, TASK_DEFINITION, target, lambda: _describe(aws, [reference]))), None)
    else:
        found = TASK_DEFINITION.read(aws, family)
    if found:
        arn = found["taskDefinitionArn"]
        check_identity(reference, arn if number else without_revision(arn), "the task definition")
    return found and Live(tags={}) | found


def from_reply(reply: Json) -> Live:
    """ECS puts the tags beside the definition."""
    definition = reply["taskDefinition"]
    arn = definition["taskDefinitionArn"]
    implied = Live(family=family_of(arn), revision=definition.get("revision") or revision_of(arn), status="ACTIVE")
    return implied | definition | {"tags": tags_of(reply)}


def active_arns(aws: Reader, family: str) -> list[str]:
    """Oldest first."""
    listed = [Live(taskDefinitionArn=arn, revision=revision_of(arn)) for arn in _arns(aws, family, status="ACTIVE")]
    revisions = with_predictions(aws, TASK_DEFINITION, Target(family), lambda: listed)
    return [item["taskDefinitionArn"] for item in revisions if is_active(item)]


def retired_numbers(aws: Reader, family: str) -> Iterator[int]:
    """The highest numbers of revisions that are no longer ACTIVE. One that AWS has deleted leaves no trace."""
    for status in ("INACTIVE", "DELETE_IN_PROGRESS"):
        yield from map(revision_of, islice(_arns(aws, family, status=status, sort="DESC"), _PAGE))


def _arns(aws: Reader, family: str, **params: str) -> Iterator[str]:
    arns = aws.items("ecs:ListTaskDefinitions", {"familyPrefix": family, **params}, "taskDefinitionArns")
    # AWS documents the prefix as a whole name, but too much hangs on that.
    return (arn for arn in arns if family_of(arn) == family)


def require_definition(task: Task, reference: str) -> Live | None:
    return task.require_own(f"task definition '{reference}'", lambda: read_task_definition(task.aws, reference))
