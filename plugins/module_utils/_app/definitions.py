"""The task definition of each of an application's processes, and the policies that follow from them. Makes no call."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .._core.aws.arns import Arn, is_arn
from .._core.trees import Json, Options, Request, dig, given, pick, without
from .._ecs.task_definition.checks import check_definition
from .._ecs.task_definition.kind import TABLE, comparable
from .._ecs.task_definition.verify import references_of, split_secret
from .._shared.bases import lay_over
from .._shared.references import IMAGE
from .._shared.variables import with_variables
from .names import log_group_name, name_for
from .options import BEFORE_RELEASE, Process, Warn, under

CONTAINER = "app"
# Seconds that a new task has to start, before a failing health check counts.
GRACE_PERIOD = 60
HEALTH_INTERVAL = 10
_LONGEST_START_PERIOD = 300


@dataclass(frozen=True)
class Definition:
    # The task of ecs_taskdefinition, and the request that it stands for.
    options: Json
    request: Request

    def is_same_as(self, live: Json) -> bool:
        is_usable = live.get("status", "ACTIVE") == "ACTIVE" and not self.options.get("force_create")
        return is_usable and not TABLE.changes(comparable(self.request), comparable(live), whole=True)


def image_in(definition: Json) -> str | None:
    return next((one.get("image") for one in definition["containerDefinitions"] if one.get("name") == CONTAINER), None)


def merged(own: Json, passed: Json) -> Json:
    """What is passed through is laid over the application's own options. A list or an empty dict replaces."""
    both = (
        key for key, value in passed.items() if value and isinstance(value, dict) and isinstance(own.get(key), dict)
    )
    return own | passed | {key: merged(own[key], passed[key]) for key in both}


def definition_of(app: str, process: Process, image: str, roles: Json, region: str, warn: Warn) -> Definition:
    options, passed = process.options, process.options.get("task_definition", {})
    logs = {"awslogs-group": log_group_name(app), "awslogs-region": region, "awslogs-stream-prefix": process.name}
    logging = {"logConfiguration": {"logDriver": "awslogs", "options": logs}}
    with under(process.key):
        own = _containers([_container(process, image)], warn)
    with under(f"{process.key}.sidecars"):
        own += _containers(options["sidecars"], warn) if options["sidecars"] else []
    with under(f"{process.key}.task_definition"):
        containers = [logging | one for one in own]
        if passed.get("containers"):
            containers = lay_over(containers, _containers(passed["containers"], warn), "containerDefinitions")
        task = merged(
            {
                "family": name_for(app, process.name),
                "launch_type": ["FARGATE"],
                "network_mode": "awsvpc",
                "cpu": str(options["cpu"]),
                "memory": str(options["memory"]),
                "runtime_platform": {"cpu_architecture": options["architecture"], "operating_system_family": "LINUX"},
                "execution_role_arn": roles["execution"],
                "task_role_arn": roles["task"],
                "containers": containers,
            },
            without(passed, "containers"),
        )
        request = TABLE.request(Options(task))
    with under(process.key):
        check_definition(request)
    return Definition(task, request)


def _containers(containers: list[Json], warn: Warn) -> list[Json]:
    """In AWS's spelling, whatever forms they were given in."""
    return TABLE.request(with_variables(TABLE, Options(containers=containers), warn))["containerDefinitions"]


def _container(process: Process, image: str) -> Json:
    options = process.options
    health = options.get("health_check", {})
    return {"name": CONTAINER, "image": image} | given(
        command=options.get("command"),
        # It has no sidecar, so all the memory is its own.
        memory=options["memory"] if process.key == BEFORE_RELEASE else None,
        environment=[{"name": name, "value": value} for name, value in options["environment"].items()] or None,
        secrets=[{"name": name, "valueFrom": str(source).strip()} for name, source in options["secrets"].items()]
        or None,
        portMappings=[{"name": "main", "containerPort": options["port"]}] if "port" in options else None,
        healthCheck=_health_check(health) if "command" in health else None,
    )


def _health_check(health: Json) -> Json:
    """As in Compose, text goes to a shell, and a list is run as it is."""
    command = health["command"]
    if not isinstance(command, list):
        command = ["CMD-SHELL", str(command)]
    return {
        "command": command if command[:1] in (["CMD"], ["CMD-SHELL"]) else ["CMD", *command],
        "interval": health.get("interval", HEALTH_INTERVAL),
        "startPeriod": min(health.get("grace_period", GRACE_PERIOD), _LONGEST_START_PERIOD),
    }


def _allow(actions: str, resources: Iterable[str], condition: Json | None = None) -> Iterator[Json]:
    if listed := sorted(set(resources)):
        yield given(Effect="Allow", Action=actions.split(), Resource=listed, Condition=condition)


def trust(service: str, here: Arn) -> list[Json]:
    principal = {"Service": f"{service}.amazonaws.com"}
    condition = {"StringEquals": {"aws:SourceAccount": here.account}}
    return [{"Effect": "Allow", "Principal": principal, "Action": "sts:AssumeRole", "Condition": condition}]


def execution_policy(definitions: Iterable[Json], here: Arn) -> list[Json]:
    """What ECS needs to start these definitions, and no more. `here` is any ARN of the account and region."""
    containers = [container for definition in definitions for container in definition["containerDefinitions"]]
    references = [reference for container in containers for reference in references_of(container)]
    arns = [split_secret(one.text)[0] for one in references if one.noun == "secret" and one.text]
    # An ARN may lack the six characters that AWS adds to a secret's name.
    secrets = [*arns, *(f"{arn}-??????" for arn in arns)]
    parameters = [_parameter_arn(one.text, here) for one in references if one.noun == "parameter"]
    repositories = [
        str(Arn(here.partition, "ecr", one.region, one.text.partition(".")[0], f"repository/{IMAGE.name_in(one.text)}"))
        for one in references
        if one.noun == "image"
    ]
    files = [file["value"] for container in containers for file in container.get("environmentFiles", [])]
    logs = [
        dig(one, "logConfiguration.options") or {}
        for one in containers
        if dig(one, "logConfiguration.logDriver") == "awslogs"
    ]
    return [
        *_allow("logs:CreateLogStream logs:PutLogEvents", (_log_group_arn(options, here) for options in logs)),
        *_allow(
            "logs:CreateLogGroup",
            (_log_group_arn(one, here) for one in logs if one.get("awslogs-create-group") == "true"),
        ),
        # The token is for all registries, and by itself opens none.
        *_allow("ecr:GetAuthorizationToken", ["*"] if repositories else []),
        *_allow("ecr:BatchCheckLayerAvailability ecr:BatchGetImage ecr:GetDownloadUrlForLayer", repositories),
        *_allow("ssm:GetParameters", parameters),
        *_allow("secretsmanager:GetSecretValue", secrets),
        *_decryption("PARAMETER_ARN", parameters, here),
        *_decryption("SecretARN", secrets, here),
        *_allow("s3:GetObject", files),
        *_allow("s3:GetBucketLocation", (file.partition("/")[0] for file in files)),
    ]


def _parameter_arn(source: str, here: Arn) -> str:
    """Without the version or label that may follow."""
    if is_arn(source):
        return ":".join(source.split(":")[:6])
    return here.beside(f"parameter/{source.partition(':')[0].lstrip('/')}", "ssm")


def _log_group_arn(options: Json, here: Arn) -> str:
    there = here._replace(region=options.get("awslogs-region", here.region))
    return there.beside(f"log-group:{options.get('awslogs-group')}:*", "logs")


def _decryption(context: str, arns: list[str], here: Arn) -> Iterator[Json]:
    """A secret may be under a key of the user's own. Whichever key that is, it decrypts only the named secrets."""
    condition = {"StringLike": {f"kms:EncryptionContext:{context}": sorted(set(arns))}}
    return _allow("kms:Decrypt", [f"arn:{here.partition}:kms:*:*:key/*"] if arns else [], condition)


def shell_policy() -> list[Json]:
    """What ECS Exec needs of the task role."""
    verbs = ("CreateControlChannel", "CreateDataChannel", "OpenControlChannel", "OpenDataChannel")
    return list(_allow(" ".join(f"ssmmessages:{verb}" for verb in verbs), ["*"]))


def scheduler_policy(definitions: Sequence[Json], cluster: str, here: Arn) -> list[Json]:
    families = (here.beside(f"task-definition/{definition['family']}:*", "ecs") for definition in definitions)
    roles = [
        role for definition in definitions for role in pick(definition, "executionRoleArn", "taskRoleArn").values()
    ]
    return [
        *_allow("ecs:RunTask", families, {"ArnEquals": {"ecs:cluster": here.beside(f"cluster/{cluster}", "ecs")}}),
        *_allow(
            "iam:PassRole",
            (role if is_arn(role) else here._replace(region="").beside(f"role/{role}", "iam") for role in roles),
            {"StringEquals": {"iam:PassedToService": "ecs-tasks.amazonaws.com"}},
        ),
    ]
