"""An ECS capacity provider, on an Auto Scaling group or on Managed Instances."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import partial

from ..._core.aws.arns import check_region, is_arn, name_of, same_resource
from ..._core.aws.model import input_shape
from ..._core.compare.fields import Change, options_of
from ..._core.compare.plan import Desired, Disruption, Effect, Harm, Leftover, Plan, Step, retrying
from ..._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update, predicted_state
from ..._core.compare.shapes import restrict
from ..._core.compare.tags import tags_of
from ..._core.engine.resource import Kept, State
from ..._core.engine.waiting import wait_options
from ..._core.errors import Failure, KnownError, NothingWritten
from ..._core.input.options import STATE
from ..._core.kinds.draft import Draft
from ..._core.trees import Json, Live, Options, Request, Result, dig, pick, put, without
from ..._shared.network import resolve_security_groups
from ..cluster.attached_providers import attachments_progress, service_on, tasks_on
from ..cluster.kind import (
    CLUSTER,
    CLUSTER_BUSY,
    DEFAULT_STRATEGY,
    PROVIDERS,
    amend_cluster,
    read_cluster,
    require_cluster,
)
from ..common.dependents import stranded_schedules
from ..common.rules import BUILT_IN, NEW_LINKED_ROLE, NO_LINKED_ROLE, provider_name, providers_of
from .kind import GROUP, KINDS, MANAGED, NETWORK, PROVIDER, SCALING_DEFAULTS, TABLE, UPDATE

DELETE = "ecs:DeleteCapacityProvider"
_NEW_INFRASTRUCTURE_ROLE = KnownError("ClientException", "ServiceAccessDeniedException", retry_for=120)
_NOT_YET = retrying(*CLUSTER_BUSY, NEW_LINKED_ROLE, NO_LINKED_ROLE, _NEW_INFRASTRUCTURE_ROLE)
_GROUP_DEFAULTS = {"managedTerminationProtection": "DISABLED", "managedDraining": "ENABLED"}
_PROTECTIONS = (f"{GROUP}.managedTerminationProtection", f"{GROUP}.managedDraining")
_NEEDED = {
    GROUP: ("auto_scaling_group_arn",),
    MANAGED: (
        "infrastructure_role_arn",
        "instance_launch_template.ec2_instance_profile_arn",
        "instance_launch_template.network_configuration.subnets",
    ),
}


def plan(desired: Desired, current: Live | None) -> Plan:
    if desired.absent:
        return plan_deletion(TABLE, current, [_delete(current)]) if current else Plan()
    if current is None:
        return plan_creation(TABLE, desired, partial(_create, desired.options))
    live, wanted = (next(iter(pick(tree, *KINDS)), None) for tree in (current, desired.request))
    if live and wanted and live != wanted:
        raise Failure(
            f"cannot change from {KINDS[live]} to {KINDS[wanted]}: AWS sets the kind only at creation. {TABLE.way_out}"
        )
    changes = changes_in_place(TABLE, desired, _with_cluster_as_given(desired, current))
    return plan_update(TABLE, desired, current, changes, [_update(changes, current)] if changes else [])


def _predicted_provider(after: Live) -> Live:
    """The provider as AWS would describe it once the plan has settled."""
    kind = "EC2_AUTOSCALING" if GROUP in after else "MANAGED_INSTANCES"
    provider = Live({"type": kind, "tags": []} | _without_cleared(after) | {"status": "ACTIVE"})
    if GROUP in after:
        scaling = SCALING_DEFAULTS | after[GROUP].get("managedScaling", {})
        provider[GROUP] = _GROUP_DEFAULTS | after[GROUP] | {"managedScaling": scaling}
    if "cluster" in provider:
        provider["cluster"] = name_of(provider["cluster"])
    return without(provider, "updateStatus", "updateStatusReason")


def _with_cluster_as_given(desired: Desired, current: Live) -> Live:
    """The cluster as an ARN where the task gives one, so that a namesake elsewhere is no match."""
    cluster = current.get("cluster")
    if cluster and not is_arn(cluster) and is_arn(desired.options.get("cluster", "")):
        return current | {"cluster": f"{current[TABLE.arn].rpartition(':')[0]}:cluster/{cluster}"}
    return current


def _create(given: Options, request: Request, options: list[str]) -> list[Step]:
    kind = next(iter(pick(request, *KINDS)), None)
    if kind is None:
        missing = [" or ".join(KINDS.values())]
    else:
        needed = [f"{KINDS[kind]}.{name}" for name in _NEEDED[kind]] + (["cluster"] if kind == MANAGED else [])
        missing = [option for option in needed if dig(given, option) is None]
    if missing:
        raise Failure(f"it does not exist, and creating it needs {' and '.join(missing)}.")
    _check_group(request.get(GROUP, {}))
    return [Step(TABLE.action, _without_cleared(request), options, _NOT_YET)]


def _update(changes: list[Change], current: Live) -> Step:
    # AWS does not say which members an update keeps, so all are sent.
    params = deepcopy(pick(current, "name", "cluster", *KINDS))
    for change in changes:
        put(params, change.field.path, change.after)
    if dig(params, f"{GROUP}.managedScaling") == {}:
        params[GROUP]["managedScaling"] = SCALING_DEFAULTS
    _check_group(params.get(GROUP, {}))
    params = restrict(_without_cleared(params), input_shape(UPDATE))
    unprotects = any(change.field.path in _PROTECTIONS and change.after == "DISABLED" for change in changes)
    effects = [Disruption("lets scale-in end running tasks")] if unprotects else []
    return Step(UPDATE, params, options_of(changes), _NOT_YET, effects)


def _delete(current: Live) -> Step:
    params = {"capacityProvider": current["name"], **pick(current, "cluster")}
    effects: list[Effect] = [Disruption("terminates instances")] if MANAGED in current else []
    if group := dig(current, f"{GROUP}.autoScalingGroupArn"):
        effects.append(Leftover("Auto Scaling group", names=[name_of(group)]))
    return Step(DELETE, params, ["state"], retrying(*CLUSTER_BUSY), effects)


def _check_group(group: Json) -> None:
    scaling: Json = SCALING_DEFAULTS | group.get("managedScaling", {})
    if group.get("managedTerminationProtection") == "ENABLED" and scaling["status"] != "ENABLED":
        raise Failure("managed_termination_protection needs managed_scaling.status: ENABLED.")
    least, most = scaling["minimumScalingStepSize"], scaling["maximumScalingStepSize"]
    if least > most:
        raise Failure(f"minimum_scaling_step_size ({least}) is above maximum_scaling_step_size ({most}).")


def _without_cleared(request: Json) -> Json:
    """A structure is cleared by leaving it out, since an empty one would lack the members that AWS requires."""
    return {
        name: _without_cleared(value) if isinstance(value, dict) else value
        for name, value in request.items()
        if value != {}
    }


class CapacityProvider(Kept):
    KIND = PROVIDER
    OPTIONS = TABLE.options() | {"state": STATE} | wait_options(600)
    plan = staticmethod(plan)

    @classmethod
    def exported(cls, draft: Draft) -> None:
        if MANAGED not in draft.live:
            draft.omit("cluster")
        elif "cluster" in draft.options:
            draft.options["cluster"] = name_of(draft.options["cluster"])

    def validate(self) -> None:
        if provider_name(self.name) in BUILT_IN:
            raise Failure("it is AWS's own, and cannot be changed or deleted. Attach or detach it with ecs_cluster.")

    def request(self) -> Request:
        request = super().request()
        if GROUP in request and MANAGED in request:
            raise Failure(f"give only one of {' and '.join(KINDS.values())}.")
        if GROUP in request and "cluster" in request:
            raise Failure("cluster is for Managed Instances. Attach an Auto Scaling group's provider with ecs_cluster.")
        return request

    def look_up(self, request: Request, current: Live | None) -> Desired:
        resolve_security_groups(self, request, current, f"{NETWORK}.securityGroups", f"{NETWORK}.subnets")
        return Desired(self.options, request)

    def check(self, plan: Plan, state: State) -> None:
        current = state.current
        if self.absent and current:
            with self.advisory("look for a cluster that uses it"):
                if GROUP in current:
                    self.waiter.until(self._release_progress)
                elif "cluster" in current:
                    self._check_unused(current)
        elif current is None and "cluster" in self.options:
            with self.advisory("check the cluster"):
                require_cluster(self, self.options["cluster"])
        elif current is None or f"{GROUP}.managedTerminationProtection" in plan.sets:
            self._check_group(dig(predicted_state(plan, current), GROUP) or {})
            if current is None and self.context.check_mode:
                self._check_group_is_free(plan.sets[GROUP]["autoScalingGroupArn"])

    def effects(self, step: Step, state: State) -> Iterable[Effect]:
        if step.action != DELETE or not (cluster := dig(state.current, "cluster")):
            return []
        return self._work_in(cluster)

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        if plan.kind != "update" and (cluster := dig(after or state.current, "cluster")):
            # A cluster lists its Managed Instances providers for as long as they exist.
            def listed(live: Live) -> Json:
                others = [name for name in live.get(PROVIDERS, []) if name != self.name]
                return {PROVIDERS: [*others, self.name] if after else others}

            with self.advisory("check the cluster"):
                amend_cluster(self.aws, cluster, listed)
        return super().predict(after and _predicted_provider(after), plan, state)

    def follow(self, step: Step, reply: Json, state: State) -> None:
        """ECS reports a provider that it will not delete in a successful reply."""
        provider = reply.get("capacityProvider", {})
        if step.action == DELETE and provider.get("updateStatus") == "DELETE_FAILED":
            raise NothingWritten(f'its status is DELETE_FAILED. AWS reported: "{self.LIFECYCLE.reason(provider)}".')

    def progress(self, state: State) -> str | None:
        provider = state.current
        update = None if self.absent else dig(provider or state.lingering, "updateStatus")
        if update == "CREATE_FAILED" and state.lingering:
            # One that could not be created may be INACTIVE by the next read.
            provider = without(state.lingering, "status")
        elif update == "DELETE_FAILED" and provider:
            # A deletion that failed leaves the provider in working order.
            provider = without(provider, "updateStatus")
        elif update == "UPDATE_FAILED" and provider and not pick(self.options, *KINDS.values()):
            self.warn(f'an earlier update failed. AWS reported: "{self.LIFECYCLE.reason(provider)}".')
            return None
        return self.LIFECYCLE.progress(provider, self.absent)

    def result(self, state: State) -> Result:
        provider = state.before if self.absent else state.current
        return Result(capacity_provider=TABLE.in_snake_case(provider) | {"tags": tags_of(provider)} if provider else {})

    def _check_group(self, settings: Json) -> None:
        """`settings` are the provider's, as they would be after the plan."""
        reference = settings.get("autoScalingGroupArn", "")
        check_region(reference, self.aws.region, "auto_scaling_group_arn")
        protected = settings.get("managedTerminationProtection") == "ENABLED"
        # A real run hears of a missing group from AWS, in reply to its first write.
        if not reference or not (protected or self.context.check_mode):
            return
        name = reference.rpartition("autoScalingGroupName/")[2]
        with self.advisory("check the Auto Scaling group"):
            params = {"AutoScalingGroupNames": [name]}
            group = self.aws.first("autoscaling:DescribeAutoScalingGroups", params, "AutoScalingGroups")
            if group is None and self.context.check_mode:
                self.fail_or_warn(f"Auto Scaling group '{name}' does not exist yet. A real run needs it.")
            if group and protected and group.get("NewInstancesProtectedFromScaleIn") is False:
                self.fail_or_warn(
                    f"managed_termination_protection needs Auto Scaling group '{name}' to protect new instances from"
                    " scale-in. Turn that on in the group first."
                )

    def _check_group_is_free(self, reference: str) -> None:
        """ECS gives a group to one provider only. A real run hears that in reply to its first write."""
        with self.advisory("look for another provider on the Auto Scaling group"):
            for provider in PROVIDER.all(self.aws):
                if same_resource(reference, dig(provider, f"{GROUP}.autoScalingGroupArn") or ""):
                    problem = f"capacity provider '{provider['name']}' has that Auto Scaling group. Delete it first."
                    self.refuse_obstacle(problem)

    def _release_progress(self) -> str | None:
        """Outwaits a cluster that may be letting go of a group's provider, and fails over one that is not."""
        for cluster in CLUSTER.all(self.aws):
            listed = self.name in cluster.get(PROVIDERS, [])
            details = [pair for item in cluster.get("attachments", []) for pair in item.get("details", [])]
            if cluster.get("status", "ACTIVE") == "ACTIVE" and not attachments_progress(cluster):
                if listed:
                    self.refuse_obstacle(
                        f"cluster '{cluster['clusterName']}' has it attached. Detach it with ecs_cluster first."
                    )
            elif listed or {"name": "capacityProviderName", "value": self.name} in details:
                return None if self.context.check_mode else f"cluster '{cluster['clusterName']}' still holds it"
        return None

    def _check_unused(self, provider: Live) -> None:
        if (cluster := read_cluster(self.aws, provider["cluster"])) is None:
            return
        if self.name in providers_of(cluster.get(DEFAULT_STRATEGY)):
            problem = f"the default strategy of cluster '{cluster['clusterName']}' names it. Change the strategy first."
            self.refuse_obstacle(problem)
        if service := service_on(self.aws, {self.name}, cluster):
            self.refuse_obstacle(service)

    def _work_in(self, cluster_name: str) -> Iterator[Effect]:
        """What depends on a Managed Instances provider, besides services."""
        if (cluster := read_cluster(self.aws, cluster_name)) is None:
            return
        if running := tasks_on(self.aws, {self.name}, cluster):
            yield Harm("ends running tasks", len(running), running, way_out="Wait for them, or stop them with ecs_task")
        yield from stranded_schedules(self.aws, cluster, {self.name})
