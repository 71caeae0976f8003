"""The plan for an ECS cluster."""

from __future__ import annotations

from dataclasses import replace

from ..._core.aws.arns import name_of
from ..._core.compare.fields import Change, by_update, options_of, request_of
from ..._core.compare.plan import Desired, Plan, Policy, Step, retrying
from ..._core.compare.planning import plan_creation, plan_deletion, plan_update
from ..._core.trees import Json, Live, Options, Request, dig, put, without
from ..common.rules import NEW_LINKED_ROLE
from .attached_providers import check_strategy_is_attached, checked_providers, put_step
from .deletion import delete_step
from .kind import CLUSTER_BUSY, DEFAULT_STRATEGY, EXEC, NAMESPACE, PROVIDERS, PUT, TABLE, UPDATE, checked_exec


def plan(desired: Desired, current: Live | None) -> Plan:
    if desired.absent:
        return plan_deletion(TABLE, current, [delete_step(current)]) if current else Plan()
    request = desired.request
    if current is None:
        request = request if dig(request, NAMESPACE) else without(request, "serviceConnectDefaults")
        return plan_creation(TABLE, replace(desired, request=request), _create)
    if only_adds(desired.options):
        request = request | added_to_live(request, current)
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


def only_adds(options: Options) -> bool:
    return options.get("purge_capacity_providers") is False


def _create(request: Request, options: list[str]) -> list[Step]:
    check_strategy_is_attached(request)
    if execute := dig(request, EXEC):
        put(request, EXEC, checked_exec(execute, execute))
    # AWS accepts it without effect if another run got there first.
    return [Step(TABLE.action, request, options, Policy(retry_on=[NEW_LINKED_ROLE], plan_again=True))]


def added_to_live(desired: Request, cluster: Live) -> Request:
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
