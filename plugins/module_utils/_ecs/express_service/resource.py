"""An ECS Express service: ECS makes and keeps its load balancer, certificate, security groups and autoscaling."""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.compare.fields import options_of, request_of
from ..._core.compare.plan import Desired, Disruption, Effect, Harm, Plan, Policy, Step
from ..._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update
from ..._core.compare.tags import tags_of
from ..._core.engine.resource import Kept, State
from ..._core.engine.waiting import wait_options
from ..._core.errors import AwsError, Failure, KnownError
from ..._core.input.options import STATE
from ..._core.kinds.draft import Draft
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Request, Result, dig, given, pick, put, without
from ..._shared.logs import LOG_OPTIONS, check_log_lines
from ..._shared.network import resolve_security_groups
from ..._shared.revision_names import family_of
from ..._shared.variables import with_variables
from ..cluster.kind import check_same_cluster, cluster_of, require_cluster
from ..common.rules import NEW_LINKED_ROLE
from ..deployment.release_notes import described_revision, note_deployment, note_release
from ..deployment.returns import UNDER_WAY, WORKED
from ..service.diagnosis import DEPLOYMENTS_READ, StopReasons, diagnose
from ..service.kind import SERVICE
from ..service.plan import DEPLOYS
from ..service.reading import primary_of
from ..service.rollout import USUAL_TIMEOUT, quoted
from ..task_definition.kind import read_task_definition, require_definition
from .kind import (
    CREATE,
    DELETE,
    EXPRESS_SERVICE,
    GROUPS,
    MAKE_A_DEFINITION,
    MANAGED_GROUPS,
    TABLE,
    UPDATE,
    as_request,
    configuration_of,
)

# A role that was made a moment ago takes a while to reach ECS.
_NOT_YET = (
    NEW_LINKED_ROLE,
    KnownError("AccessDeniedException", "Cannot assume role"),
    KnownError("ClientException", "is not authorized to perform", retry_for=60),
    KnownError("InvalidParameterException", "is not authorized to perform", retry_for=60),
    KnownError("ClientException", "not able to validate the provided access credentials"),
    KnownError("InvalidParameterException", "not able to validate the provided access credentials"),
    KnownError("ClientException", "security token included in the request is invalid"),
)
# Neither call has a token, and a repeated update would start a second deployment.
_POLICY = Policy(retry_on=_NOT_YET, once=True)
# The members of the create request that are the service's own. The others belong to a configuration.
_OF_THE_SERVICE = ("serviceName", "cluster", "infrastructureRoleArn", "tags")
# What ECS chooses where a request leaves it out.
_FILLED_IN: dict[str, Json] = {
    "primaryContainer": {
        "containerPort": 80,
        "awsLogsConfiguration": {"logGroup": PLACEHOLDER, "logStreamPrefix": "ecs"},
    },
    "scalingTarget": {"autoScalingMetric": "AVERAGE_CPU", "autoScalingTargetValue": 60},
}


def plan(desired: Desired, current: Live | None) -> Plan:
    if desired.absent:
        return _plan_deletion(current) if current else Plan()
    return _plan_update(desired, current) if current else _plan_creation(desired)


def _plan_creation(desired: Desired) -> Plan:
    request = desired.request
    if "taskDefinitionArn" not in request and not (
        dig(request, "primaryContainer.image") and "executionRoleArn" in request
    ):
        raise Failure("creating it needs primary_container.image and execution_role_arn, or task_definition.")
    _check(request)
    return plan_creation(TABLE, desired, lambda sent, options: [Step(CREATE, sent, options, _POLICY)])


def _plan_update(desired: Desired, current: Live) -> Plan:
    changes, live = changes_in_place(TABLE, desired, current), as_request(current)
    # AWS does not say what becomes of a member that a structure leaves out, so each is sent whole.
    request = {
        name: _whole(value, live.get(name, {})) if isinstance(value, dict) else value
        for name, value in request_of(changes).items()
    }
    _check(request)
    step = Step(UPDATE, {"serviceArn": current["serviceArn"]} | request, options_of(changes), _POLICY, [DEPLOYS])
    return plan_update(TABLE, desired, current, changes, [step] if changes else [])


def _plan_deletion(current: Live) -> Plan:
    effects = [Disruption("stops all its tasks"), Disruption("gives up its endpoint")]
    return plan_deletion(
        TABLE, current, [Step(DELETE, {"serviceArn": current["serviceArn"]}, ["state"], effects=effects)]
    )


def _urls_of(service: Json) -> list[str]:
    """AWS reports an endpoint with or without its scheme."""
    paths = [path for one in service.get("activeConfigurations", []) for path in one.get("ingressPaths", [])]
    endpoints = [path["endpoint"].removeprefix("https://") for path in paths if path.get("endpoint")]
    return [f"https://{endpoint}" for endpoint in dict.fromkeys(endpoints)]


def _whole(changed: Json, live: Json) -> Json:
    kept = {name: value for name, value in live.items() if value != []}
    return {name: value for name, value in (kept | changed).items() if value != {}}


def _check(request: Json) -> None:
    least, most = dig(request, "scalingTarget.minTaskCount"), dig(request, "scalingTarget.maxTaskCount")
    if least is not None and most is not None and least > most:
        raise Failure(f"scaling_target would have a min_task_count of {least}, above its max_task_count of {most}.")
    logs = dig(request, "primaryContainer.awsLogsConfiguration")
    if logs and not logs.keys() >= {"logGroup", "logStreamPrefix"}:
        raise Failure("primary_container.aws_logs_configuration needs log_group and log_stream_prefix.")


@dataclass
class Deployment:
    """The one that a wait follows."""

    stop_reasons: StopReasons
    # The ARN of the service revision that it deploys. Empty until a reply or a read has shown it.
    revision: str = ""
    is_noted: bool = False


class ExpressService(Kept):
    KIND = EXPRESS_SERVICE
    TIMEOUT = USUAL_TIMEOUT
    OPTIONS = {**TABLE.options(), **wait_options(USUAL_TIMEOUT), **LOG_OPTIONS, "state": STATE}
    plan = staticmethod(plan)

    @classmethod
    def exported(cls, draft: Draft) -> None:
        """AWS reports both the container and the definition, and takes only one."""
        reference = draft.options.get("task_definition", "")
        # ECS names its own definition after the service, but so might a user who has added containers.
        is_generated = not reference or (
            family_of(reference) == f"{draft.parent}-{draft.name}" and not _sidecars(draft.aws, reference)
        )
        draft.omit(*(["task_definition"] if is_generated else MAKE_A_DEFINITION))

    @property
    def parent(self) -> str:
        return name_of(self.options.get("cluster") or cluster_of(self.options["name"]))

    def validate(self) -> None:
        if not self.absent and any(field.update and dig(self.options, field.option) for field in TABLE.fields):
            note_release(self.context.notes)
        check_log_lines(self.options)
        check_same_cluster(self.options["name"], self.parent, "name")
        if self.parent == "default":
            self.refuse_blank("cluster", "the task would act on the cluster 'default'")
        rivals = [option for option in MAKE_A_DEFINITION if option in self.options]
        if rivals and "task_definition" in self.options and not self.absent:
            raise Failure(f"task_definition takes the place of {' and '.join(rivals)}. Give one or the other.")

    def request(self) -> Request:
        return TABLE.request(with_variables(TABLE, self.options | {"cluster": self.parent}, self.warn))

    def look_up(self, request: Request, current: Live | None) -> Desired:
        live = as_request(current) if current else {}
        resolve_security_groups(self, request, live, GROUPS, "networkConfiguration.subnets")
        if groups := dig(request, GROUPS):
            put(request, GROUPS, [group for group in groups if group not in live.get(MANAGED_GROUPS, [])])
        definition = None
        if (reference := request.get("taskDefinitionArn")) and (definition := require_definition(self, reference)):
            arn, is_bare = definition["taskDefinitionArn"], ":" not in name_of(reference)
            running = live.get("taskDefinitionArn")
            request["taskDefinitionArn"] = described_revision(self.context.notes, arn, running) if is_bare else arn
        return Desired(self.options, request, {"definition": definition})

    def check(self, plan: Plan, state: State) -> None:
        if "task_definition" in plan.after and (definition := state.desired.facts["definition"]):
            _check_definition(definition)
        if plan.kind != "create":
            return
        with self.advisory("check the cluster and the name"):
            # ECS makes the default cluster if it is missing.
            if self.parent != "default":
                require_cluster(self, self.parent)
            namesake = SERVICE.lifecycle.unless_deleting(SERVICE.read(self.aws, self.name, self.parent))
            if namesake and not SERVICE.made_by_aws(self.aws, namesake):
                raise Failure("an ordinary service has that name. Keep it with ecs_service, or choose another name.")

    def effects(self, step: Step, state: State) -> Iterator[Effect]:
        remakes = any(field.option.startswith(MAKE_A_DEFINITION) for field, _value in TABLE.values(step.params))
        arn = as_request(state.current or {}).get("taskDefinitionArn")
        if step.action == UPDATE and remakes and arn and (sidecars := _sidecars(self.aws, arn)):
            way_out = "Register the next revision with ecs_taskdefinition, and give task_definition"
            yield Harm("may drop the other containers of its task definition", names=sidecars, way_out=way_out)

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        if after is not None:
            before = {} if plan.kind == "create" else configuration_of(state.current or {})
            written = Live(deepcopy(before))
            for path, value in without(plan.sets, *_OF_THE_SERVICE).items():
                put(written, path, value)
            # A later update sends these structures back whole.
            for member, filled_in in _FILLED_IN.items():
                if member in written:
                    written[member] = filled_in | written[member]
            written.setdefault("ingressPaths", [{"endpoint": PLACEHOLDER}])
            after = without(after, *written) | {"status": {"statusCode": "ACTIVE"}, "activeConfigurations": [written]}
        if plan.kind != "update":
            # The tasks that follow, such as the cluster's deletion, know it as an ordinary service.
            SERVICE.record(self.aws, self.name, self.parent, after and self._as_service())
        return super().predict(after, plan, state)

    def _as_service(self) -> Live:
        arn = EXPRESS_SERVICE.new_arn(self.aws, self.name, self.parent)
        cluster = self.aws.arn("ecs", f"cluster/{self.parent}")
        identity = Live(serviceName=self.name, serviceArn=arn, clusterArn=cluster, taskDefinition=PLACEHOLDER)
        return identity | {"status": "ACTIVE", "resourceManagementType": "ECS"}

    # Waiting.

    def watch(self, state: State) -> Deployment:
        return Deployment(StopReasons(self))

    def follow(self, step: Step, reply: Json, state: State) -> Deployment | None:
        service = reply.get("service", {})
        revision = (service.get("targetConfiguration") or configuration_of(service)).get("serviceRevisionArn")
        if not (revision and step.action in (CREATE, UPDATE)):
            return None
        note_deployment(self.context.notes, service, _deployment_of(revision))
        return Deployment(StopReasons(self), revision, is_noted=True)

    def progress(self, state: State) -> str | None:
        waiting_for, deployment = super().progress(state), state.watcher(Deployment)
        if waiting_for or not (state.current and deployment):
            return waiting_for
        deployment.revision = deployment.revision or configuration_of(state.current).get("serviceRevisionArn", "")
        params = {"cluster": self.parent, "service": self.name}
        listed = self.aws.items(
            "ecs:ListServiceDeployments", params, "serviceDeployments", *EXPRESS_SERVICE.lifecycle.races
        )
        records = islice(listed, DEPLOYMENTS_READ)
        record = next((one for one in records if one.get("targetServiceRevisionArn") == deployment.revision), None)
        if record is None:
            # ECS keeps its record of a deployment for 90 days.
            is_at_rest = len(state.current.get("activeConfigurations", [])) == 1
            wrote = any(write.step.action in (CREATE, UPDATE) for write in state.writes) or state.refusals
            return None if is_at_rest and not wrote else "the deployment is not visible yet"
        status = record["status"]
        if status == WORKED:
            return None
        if status not in UNDER_WAY:
            raise Failure(f"its deployment did not complete, and is {status}.{quoted(record.get('statusReason'))}")
        if not deployment.is_noted:
            # The run finishes what an interrupted one began, so its rollback covers that too.
            note_deployment(self.context.notes, state.current, _deployment_of(deployment.revision))
            deployment.is_noted = True
        service: Json = {}
        with self.advisory("count its tasks"):
            service = SERVICE.read(self.aws, self.name, self.parent) or {}
        primary = primary_of(service)
        deployment.stop_reasons.tell(service, primary)
        counts = (
            f", {primary.get('runningCount', 0)} of {service.get('desiredCount', 0)} tasks running" if primary else ""
        )
        return f"deployment in progress{counts}"

    def explain(self, failure: Failure, step: Step | None, state: State) -> None:
        # The whole description would bury the message.
        failure.details["service"] = TABLE.in_snake_case(pick(state.current or {}, "serviceName", "serviceArn"))
        deployment = state.watcher(Deployment)
        if isinstance(failure, AwsError) or self.absent or not (state.settling and deployment and deployment.revision):
            return
        with self.advisory("say why the deployment failed"):
            if service := SERVICE.read(self.aws, self.name, self.parent):
                own = _deployment_of(deployment.revision)
                listed = next((one for one in service.get("deployments", []) if one.get("id") == own["id"]), own)
                diagnose(self, failure, service, listed, {})

    def result(self, state: State) -> Result:
        service = (state.current or state.lingering or state.before) if self.absent else state.current
        if not service:
            return Result(urls=[])
        described = TABLE.in_snake_case(without(service, "tags", MANAGED_GROUPS)) | {"tags": tags_of(service)}
        urls = [] if self.absent else _urls_of(service)
        return Result(service=described, urls=urls) | given(managed_security_groups=service.get(MANAGED_GROUPS))


def _deployment_of(revision: str) -> Json:
    """A deployment has the number of its service revision."""
    return {"id": f"ecs-svc/{name_of(revision)}"}


def _sidecars(aws: Reader, reference: str) -> list[str]:
    containers = dig(read_task_definition(aws, reference), "containerDefinitions") or []
    return [one.get("name", "") for one in containers if one.get("name") != "Main"]


def _check_definition(definition: Json) -> None:
    what = f"task definition '{name_of(definition['taskDefinitionArn'])}'"
    if (status := definition.get("status", "ACTIVE")) != "ACTIVE":
        raise Failure(f"{what} is {status}, so it cannot be deployed.")
    containers = definition.get("containerDefinitions", [])
    ports = [port for one in containers if one.get("name") == "Main" for port in one.get("portMappings", [])]
    if containers and not (len(ports) == 1 and ports[0].get("name") and ports[0].get("protocol", "tcp") == "tcp"):
        raise Failure(f"{what} needs a container named Main, with one TCP port mapping that has a name.")
