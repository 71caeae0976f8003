"""An ECS cluster, with the options and results of both community.aws and amazon.cloud."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..._core.aws.arns import is_arn, name_of
from ..._core.aws.reader import Reader
from ..._core.compare.fields import Change, by_update, options_of, request_of
from ..._core.compare.plan import Desired, Effect, Plan, Policy, Step, retrying
from ..._core.compare.planning import plan_creation, plan_deletion, plan_update
from ..._core.compare.tags import tags_of
from ..._core.engine.resource import State
from ..._core.engine.task import Context
from ..._core.engine.waiting import wait_options
from ..._core.errors import AwsError, Failure
from ..._core.trees import Json, Live, Options, Request, Result, dig, pick, put, without, without_paths
from ..._shared.cloudcontrol import CloudResource, cloud_options
from ..capacity_provider.kind import managed_providers
from ..common.namespaces import namespace_name
from ..common.rules import NEW_LINKED_ROLE
from . import attached_providers as providers
from .attached_providers import check_strategy_is_attached, checked_providers, put_step
from .deletion import DELETE, delete_step, deletion_effects, name_what_stays, preview_deletion
from .kind import (
    CLUSTER,
    CLUSTER_BUSY,
    DEFAULT_STRATEGY,
    EXEC,
    NAMESPACE,
    NAMESPACE_NAME,
    PROVIDERS,
    PUT,
    TABLE,
    UPDATE,
    checked_exec,
    require_cluster,
)

_INSTANCES = "registeredContainerInstancesCount"
_NEW: Json = {
    **dict.fromkeys((_INSTANCES, "runningTasksCount", "pendingTasksCount", "activeServicesCount"), 0),
    **{name: [] for name in ("statistics", "tags")},
    # A new cluster follows the account's setting, which is off unless someone has changed it.
    "settings": [{"name": "containerInsights", "value": "disabled"}],
}


def plan(desired: Desired, current: Live | None) -> Plan:
    if desired.absent:
        return plan_deletion(TABLE, current, [delete_step(current)]) if current else Plan()
    request = desired.request
    if current is None:
        request = request if dig(request, NAMESPACE) else without(request, "serviceConnectDefaults")
        return plan_creation(TABLE, replace(desired, request=request), _create)
    if _only_adds(desired.options):
        request = request | _added_to_live(request, current)
    execute = dig(request, EXEC)
    changes = [
        replace(change, after=checked_exec(change.after, execute)) if change.field.path == EXEC else change
        for change in TABLE.changes(request, TABLE.view(current))
    ]
    if execute and (live := dig(current, EXEC)):
        checked_exec(live | execute, execute)
    steps = [
        put_step(group, current, desired.facts["managed"]) if action == PUT else _update_step(group, current)
        for action, group in by_update(changes).items()
    ]
    return plan_update(TABLE, desired, current, changes, steps)


def _only_adds(options: Options) -> bool:
    return options.get("purge_capacity_providers") is False


def _create(request: Request, options: list[str]) -> list[Step]:
    check_strategy_is_attached(request)
    if execute := dig(request, EXEC):
        put(request, EXEC, checked_exec(execute, execute))
    # AWS accepts it without effect if another run got there first.
    return [Step(TABLE.action, request, options, Policy(retry_on=[NEW_LINKED_ROLE], plan_again=True))]


def _added_to_live(desired: Request, cluster: Live) -> Request:
    """Each list that is given, on top of the live one. An item replaces the live item of its provider."""
    merged = Request()
    if PROVIDERS in desired:
        merged[PROVIDERS] = list({name_of(p): p for p in cluster.get(PROVIDERS, []) + desired[PROVIDERS]}.values())
    if DEFAULT_STRATEGY in desired:
        items = cluster.get(DEFAULT_STRATEGY, []) + desired[DEFAULT_STRATEGY]
        merged[DEFAULT_STRATEGY] = list({name_of(item["capacityProvider"]): item for item in items}.values())
    return checked_providers(merged, "capacity_provider_strategy, with the live items that it keeps,")


def _update_step(changes: list[Change], cluster: Json) -> Step:
    params = {"cluster": cluster["clusterName"], **request_of(changes)}
    if "configuration" in params:
        # AWS replaces the configuration whole, so the half that does not change is sent back.
        halves = cluster.get("configuration", {}) | params["configuration"]
        params["configuration"] = {name: half for name, half in halves.items() if half}
    return Step(UPDATE, params, options_of(changes), retrying(*CLUSTER_BUSY))


class Cluster(CloudResource):
    KIND = CLUSTER
    TYPE_NAME = "AWS::ECS::Cluster"
    TIMEOUT = 320
    OPTIONS = (
        TABLE.options()
        | cloud_options("has_instances")
        | wait_options(None)
        | {"purge_capacity_providers": bool, "delay": int, "repeat": int}
    )
    plan = staticmethod(plan)

    @classmethod
    def for_export(cls, aws: Reader, found: list[Live]) -> Iterable[Live]:
        """A Managed Instances provider is made inside its cluster, so a strategy that uses one has a later task."""
        for cluster in found:
            managed = [provider["name"] for provider in managed_providers(aws, cluster.get(PROVIDERS, []))]
            first = cluster | {PROVIDERS: [name for name in cluster.get(PROVIDERS, []) if name not in managed]}
            yield without(first, DEFAULT_STRATEGY) if providers.strategy_is_managed(aws, cluster) else first

    def __init__(self, options: Options, aws: Reader, context: Context) -> None:
        super().__init__(
            Options({"repeat": 10} | options) if options["state"] == "has_instances" else options, aws, context
        )

    def query(self) -> Result | None:
        return self._wait_for_instances() if self.options["state"] == "has_instances" else super().query()

    def read(self, state: State) -> Live | None:
        """AWS reports the namespace as an ARN, which holds its id and not its name."""
        cluster = super().read(state)
        arn, wanted = dig(cluster, NAMESPACE), dig(self.options, "service_connect_defaults.namespace")
        if not (cluster and arn and wanted) or is_arn(wanted) or self.options["state"] != "present":
            return cluster
        name = self.aws.remembered(arn, lambda: namespace_name(self.aws, arn, cluster["clusterArn"]))
        return cluster | {NAMESPACE_NAME: name}

    def read_all(self) -> Iterable[Live]:
        return CLUSTER.named(self.aws, [self.options["name"]], "cluster") if self.name else CLUSTER.all(self.aws)

    def request(self) -> Request:
        request = super().request()
        if self.options.get("purge_capacity_providers"):
            request = Request({PROVIDERS: [], DEFAULT_STRATEGY: []} | request)
        return providers.checked_providers(request, "capacity_provider_strategy")

    def leaving_alone(self, paths: Sequence[str], current: Live) -> Options:
        options = self.options
        if options.get("purge_capacity_providers") and "purge_capacity_providers" not in paths:
            # Otherwise the purge would empty a list that is to be left alone.
            emptied = Options(capacity_providers=[], capacity_provider_strategy=[])
            options = emptied | without(options, "purge_capacity_providers")
        return without_paths(options, *paths)

    def look_up(self, request: Request, current: Live | None) -> Desired:
        providers.check_provider_arns(self, current, "capacity_provider_strategy")
        if _only_adds(self.options) and current:
            managed = providers.managed_names(self, _added_to_live(request, current), current)
        else:
            managed = providers.managed_names(self, request, current)
            request = providers.keeping_managed(request, managed)
        return Desired(self.options, request, {"managed": managed})

    def check(self, plan: Plan, state: State) -> None:
        if detached := providers.detached_by(plan.steps, state):
            for option in ("capacity_providers", "purge_capacity_providers"):
                self.refuse_blank(option, f"{' and '.join(sorted(detached))} would be detached")
        if plan.kind == "update" and plan.sets.get(DEFAULT_STRATEGY) == []:
            self.refuse_blank("capacity_provider_strategy", "purge_capacity_providers would clear the strategy")
        providers.check_providers(self, plan, state)
        if self.absent and state.current and self.context.check_mode:
            preview_deletion(self, state.current)

    def effects(self, step: Step, state: State) -> Iterable[Effect]:
        if state.current and step.action == DELETE:
            return deletion_effects(self, state.current)
        return providers.put_effects(self.aws, step, state)

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        """A namespace stays as the task names it, since only AWS knows the id in its ARN."""
        if after is None:
            return super().predict(state.current and state.current | {"status": "INACTIVE"}, plan, state)
        cluster = Live(_NEW | without(after, NAMESPACE_NAME) | {"status": "ACTIVE"})
        if not dig(cluster, NAMESPACE):
            cluster.pop("serviceConnectDefaults", None)
        if "configuration" in cluster:
            cluster["configuration"] = {name: half for name, half in cluster["configuration"].items() if half}
        return super().predict(cluster | providers.settled_associations(cluster), plan, state)

    def busy(self, state: State) -> str | None:
        return super().busy(state) or providers.attachments_progress(state.current)

    def recover(self, error: AwsError, step: Step, state: State) -> None:
        if state.current:
            name_what_stays(self, error, state.current)
            providers.name_the_user(self, error, step, state)

    def progress(self, state: State) -> str | None:
        if state.current and not self.absent:
            asked_for = bool(pick(state.desired.request, PROVIDERS, DEFAULT_STRATEGY))
            providers.check_attachments(self, state.current, asked_for)
        return super().progress(state) or providers.attachments_progress(state.current)

    def entry(self, current: Live) -> Json:
        members = pick(current, "clusterName", PROVIDERS, DEFAULT_STRATEGY, "configuration", "serviceConnectDefaults")
        properties = TABLE.in_snake_case(members) | {
            "arn": current["clusterArn"],
            "cluster_settings": current.get("settings", []),
            "tags": tags_of(current),
        }
        return {"identifier": current["clusterName"], "properties": properties}

    def result(self, state: State) -> Result:
        # As in community.aws, a second deletion returns what AWS still shows of the cluster.
        cluster = (state.before or state.lingering) if self.absent else state.current
        return super().result(state) | ({"cluster": without(cluster, NAMESPACE_NAME)} if cluster else {})

    def _wait_for_instances(self) -> Result:
        cluster = require_cluster(self, self.options["name"])

        def probe() -> str | None:
            nonlocal cluster
            if cluster and not cluster.get(_INSTANCES):
                cluster = CLUSTER.read(self.aws, self.name)
            if not cluster:
                raise Failure("it was deleted during the wait.")
            return None if cluster.get(_INSTANCES) else "no container instance has registered"

        if not self.context.check_mode:
            self.waiter.until(probe)
        return self.result(State(Desired(self.options, Request()), cluster, cluster)) | {"changed": True}
