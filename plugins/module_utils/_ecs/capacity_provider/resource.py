"""An ECS capacity provider, on an Auto Scaling group or on Managed Instances."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..._core.aws.arns import check_region, name_of, same_resource
from ..._core.compare.effects import Effect, Harm
from ..._core.compare.plan import Desired, Plan, Step
from ..._core.compare.planning import predicted_state
from ..._core.compare.tags import tags_of
from ..._core.engine.resource import Kept
from ..._core.engine.state import State
from ..._core.engine.waiting import wait_options
from ..._core.errors import Failure, NothingWritten
from ..._core.input.options import STATE
from ..._core.kinds.draft import Draft
from ..._core.trees import Json, Live, Request, Result, dig, pick, put, without
from ..._shared.network import security_group_ids
from ..cluster.attached_providers import attachments_progress, service_on, tasks_on
from ..cluster.kind import CLUSTER, DEFAULT_STRATEGY, PROVIDERS, amend_cluster, read_cluster, require_cluster
from ..common.dependents import providers_of, stranded_schedules
from ..common.strategy import provider_name
from .kind import BUILT_IN, GROUP, KINDS, MANAGED, NETWORK, PROVIDER, TABLE
from .plan import DELETE, plan, predicted_provider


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
        if groups := dig(request, f"{NETWORK}.securityGroups"):
            subnets = dig(request, f"{NETWORK}.subnets") or dig(current, f"{NETWORK}.subnets") or []
            put(request, f"{NETWORK}.securityGroups", security_group_ids(self, groups, subnets))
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
        return super().predict(after and predicted_provider(after), plan, state)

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
