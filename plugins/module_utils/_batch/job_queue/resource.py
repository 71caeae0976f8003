"""A Batch job queue."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from ..._core.aws.arns import Arn, check_region, is_arn, name_of, same_resource
from ..._core.compare.fields import options_of, request_of
from ..._core.compare.plan import Desired, Disruption, Effect, Harm, Plan, Step, retrying
from ..._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update, refuse
from ..._core.engine.resource import State
from ..._core.engine.waiting import wait_options
from ..._core.errors import AwsError, Failure, KnownError
from ..._core.input.options import STATE
from ..._core.kinds.draft import Draft
from ..._core.names import camel
from ..._core.trees import Json, Live, Request, Result, given
from ..common.kinds import BEING_MODIFIED, NAME_TAKEN
from ..common.resource import BatchResource, removal_steps
from ..common.workload import QueuedJobs
from ..environment.kind import ENVIRONMENT, FARGATE, MANAGED_INSTANCES, type_of
from .kind import CREATE, QUEUE, TABLE, UPDATE, environments_of

# Batch words it in two ways, one for an environment that is changing and one for an environment that it does not find.
_ENVIRONMENT_NOT_VALID = KnownError("ClientException", "valid before attaching")
_PLATFORMS = {"EKS": "EKS", "ECS_FARGATE": "Fargate", MANAGED_INSTANCES: "ECS Managed Instances", "ECS": "EC2"}
_TARGETS = ("compute_environment", "service_environment")


def plan(desired: Desired, current: Live | None) -> Plan:
    if current is None:
        return Plan() if desired.absent else plan_creation(TABLE, desired, _create)
    identity = {"jobQueue": name_of(desired.options["job_queue_name"])}
    if desired.absent:
        return plan_deletion(TABLE, current, removal_steps(UPDATE, "batch:DeleteJobQueue", identity, current))
    changes = changes_in_place(TABLE, desired, current)
    refuse(
        [change for change in changes if change.field.option == "scheduling_policy_arn" and not change.before],
        "AWS cannot add a scheduling policy to a first-in, first-out queue",
        TABLE.way_out,
    )
    request = request_of(changes)
    if any(change.field.option.endswith("_order") for change in changes):
        _check_targets(current | request)
    _check_limits(current | request, request)
    request = _with_arns(request, current.get(TABLE.arn))
    step = Step(UPDATE, identity | request, options_of(changes), retrying(BEING_MODIFIED, _ENVIRONMENT_NOT_VALID))
    return plan_update(TABLE, desired, current, changes, [step] if changes else [])


def _with_arns(queue: Json, queue_arn: str | None) -> Json:
    """With its compute environments by ARN, as AWS shows them. They are of the queue's own account and region."""
    if not ((arn := Arn.parse(queue_arn)) and "computeEnvironmentOrder" in queue):
        return queue
    order = [
        item
        | {"computeEnvironment": reference if is_arn(reference) else arn.beside(f"compute-environment/{reference}")}
        for item, reference in zip(queue["computeEnvironmentOrder"], environments_of(queue), strict=True)
    ]
    return queue | {"computeEnvironmentOrder": order}


def _create(request: Request, options: list[str]) -> list[Step]:
    _check_targets(request)
    _check_limits(request, request)
    return [Step(CREATE, request, options, retrying(NAME_TAKEN, _ENVIRONMENT_NOT_VALID))]


class JobQueue(BatchResource):
    KIND = QUEUE
    OPTIONS = TABLE.options() | {"state": STATE, "drain": bool} | wait_options(None)
    WORKLOAD = QueuedJobs
    DISABLING = Disruption("stops accepting jobs")
    plan = staticmethod(plan)

    @classmethod
    def exported(cls, draft: Draft) -> None:
        for item in draft.options.get("compute_environment_order", []):
            item["compute_environment"] = name_of(item["compute_environment"])
            # The type follows from the environments.
            draft.omit("job_queue_type")
        for item in draft.options.get("service_environment_order", []):
            draft.lacks.append(f"the service environment '{name_of(item['service_environment'])}'")

    def request(self) -> Request:
        request = super().request()
        for target in _TARGETS:
            items = request.get(camel(f"{target}_order"), [])
            orders, names = {item["order"] for item in items}, {name_of(item[camel(target)]) for item in items}
            if min(len(orders), len(names)) < len(items):
                raise Failure(f"each item of {target}_order needs an order and a {target} of its own.")
        limits = request.get("jobStateTimeLimitActions", [])
        if len({(limit.get("state"), limit["reason"]) for limit in limits}) < len(limits):
            raise Failure("each item of job_state_time_limit_actions needs a reason of its own.")
        check_region(request.get("schedulingPolicyArn", ""), self.aws.region, "scheduling_policy_arn")
        return request

    def check(self, plan: Plan, state: State) -> Json:
        attaching = [reference for step in plan.steps for reference in environments_of(step.params)]
        environments = self._attachable(attaching)
        return super().check(plan, state) | {
            "type": _common_type(environments, state.desired.request),
            "unsettled": attaching if _unsettled(environments) else [],
        }

    def effects(self, step: Step, state: State) -> Iterable[Effect]:
        yield from super().effects(step, state)
        if not state.current or step.action != UPDATE:
            return
        if step.params.get("jobStateTimeLimitActions"):
            yield Disruption("may cancel waiting jobs")
        if staying := {*map(name_of, environments_of(step.params))}:
            if leaving := sorted({*map(name_of, environments_of(state.current))} - staying):
                yield Disruption("stops starting jobs on compute environments", names=leaving)
            if state.current.get("jobQueueType") not in (None, state.findings["type"]) and state.findings["type"]:
                with self.guard("count the jobs that this would strand"):
                    count = QueuedJobs(self.aws, self.name, state.current).count()
                if count:
                    yield Harm("may strand jobs of another platform", count.jobs, way_out=TABLE.way_out)

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        if after is not None:
            lists: Json = {camel(f"{target}_order"): [] for target in _TARGETS} | {"jobStateTimeLimitActions": []}
            arn = QUEUE.new_arn(self.aws, self.name)
            after = Live(lists | given(jobQueueType=state.findings["type"]) | _with_arns(after, arn))
        return super().predict(after, plan, state)

    def busy(self, state: State) -> str | None:
        return super().busy(state) or _unsettled(self._attachable(state.findings.get("unsettled", [])))

    def recover(self, error: AwsError, step: Step, state: State) -> None:
        if error.among([_ENVIRONMENT_NOT_VALID]):
            self._attachable(environments_of(step.params))

    def result(self, state: State) -> Result:
        return super().result(state) | ({"response": None} if self.absent else {})

    def _attachable(self, references: list[str]) -> list[Live]:
        """Those that can be read. AWS attaches only VALID environments, so this fails over one that will not be."""
        found = []
        with self.advisory("check its compute environments"):
            found = self._describe(*references) or []
            for reference in references:
                arns = (item.get("computeEnvironmentArn") or ENVIRONMENT.name_of(item) for item in found)
                if not any(same_resource(reference, arn) for arn in arns):
                    find = partial(self._describe, reference)
                    found += self.require_own(f"compute environment '{reference}'", find) or []
        for environment in found:
            if environment.get("status") == "INVALID":
                self.fail_or_warn(f'{_standing(environment)}. AWS reported: "{environment.get("statusReason", "")}".')
            elif environment.get("status") == "DELETING":
                self.fail_or_warn(f"{_standing(environment)}.")
        return found

    def _describe(self, *references: str) -> list[Live] | None:
        return ENVIRONMENT.named(self.aws, references, "compute_environment_order") or None


def _standing(environment: Live) -> str:
    return f"compute environment '{ENVIRONMENT.name_of(environment)}' is {environment.get('status')}"


def _unsettled(environments: list[Live]) -> str | None:
    return next((_standing(item) for item in environments if item.get("status") in ENVIRONMENT.lifecycle.busy), None)


def _common_type(environments: list[Live], request: Json) -> str | None:
    """The type that a queue of these environments has."""
    names = {_queue_type(item): ENVIRONMENT.name_of(item) for item in environments if type_of(item)}
    if len(names) > 1:
        (first, name), (_second, other) = sorted(names.items(), reverse=True)[:2]
        raise Failure(
            f"one queue cannot mix '{name}', which runs on {_PLATFORMS[first]}, with '{other}', which does not."
        )
    for kind, name in names.items():
        if (asked := request.get("jobQueueType", kind)) != kind:
            raise Failure(f"job_queue_type is {asked}, but compute environment '{name}' needs {kind}.")
    return next(iter(names), None)


def _queue_type(environment: Json) -> str:
    kind = type_of(environment)
    if kind in FARGATE:
        return "ECS_FARGATE"
    return kind if kind == MANAGED_INSTANCES else "EKS" if "eksConfiguration" in environment else "ECS"


def _check_targets(queue: Json) -> None:
    if sum(bool(queue.get(camel(f"{target}_order"))) for target in _TARGETS) != 1:
        raise Failure("a queue needs either compute_environment_order or service_environment_order, but not both.")


def _check_limits(queue: Json, sent: Json) -> None:
    wrong, right = ("CANCEL", "TERMINATE") if queue.get("serviceEnvironmentOrder") else ("TERMINATE", "CANCEL")
    has_targets = any(queue.get(camel(f"{target}_order")) for target in _TARGETS)
    if has_targets and any(limit["action"] == wrong for limit in sent.get("jobStateTimeLimitActions", [])):
        raise Failure(f"in a queue of this type, the action of job_state_time_limit_actions must be {right}.")
