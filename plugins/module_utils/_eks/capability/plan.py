"""The steps that create, update or delete a capability."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.compare.effects import Disruption, Effect, Leftover
from ..._core.compare.fields import Change, options_of, request_of
from ..._core.compare.plan import Desired, Plan, Step, retrying
from ..._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update
from ..._core.errors import Failure, KnownError
from ..._core.trees import Json, Live, Request, dig, put
from ..common.child import refuse_failed
from ..common.child_kind import NOT_YET
from .kind import (
    CAPABILITY,
    DELETE,
    ENDPOINTS,
    INSTANCE,
    MAPPINGS,
    TABLE,
    UPDATE,
    additions,
    grants_in,
    losses,
    mappings_of,
)

# IAM takes a while to spread a new role.
_NEW_ROLE = KnownError("InvalidParameterException", "trust policy for the provided role is invalid", retry_for=120)
_RETRYING = retrying(*NOT_YET, _NEW_ROLE)
# Each part of the configuration, with its option and the type that it is for.
_PARTS = {"argoCd": ("argo_cd", "ARGOCD"), "ack": ("ack", "ACK")}
_RESTARTS = Disruption("may restart its controllers")


def plan(desired: Desired, current: Live | None) -> Plan:
    if current is None:
        return Plan() if desired.absent else plan_creation(TABLE, desired, _create)
    identity = CAPABILITY.identity(current)
    if desired.absent:
        effects = [
            Disruption("stops its controllers"),
            Leftover("resources that a capability manages", names=[CAPABILITY.name_of(current)]),
        ]
        return plan_deletion(TABLE, current, [Step(DELETE, identity, ["state"], retrying(*NOT_YET), effects)])
    refuse_failed(current)
    _check_parts(desired.request, desired.request.get("type") or current.get("type"))
    changes = changes_in_place(TABLE, desired, current)
    return plan_update(TABLE, desired, current, changes, list(_updates(identity, changes)))


def _check_parts(request: Request, own_type: str | None) -> None:
    for member, (option, for_type) in _PARTS.items():
        if dig(request, f"configuration.{member}") and own_type not in (None, for_type):
            raise Failure(f"configuration.{option} is for the type {for_type}, and its type is {own_type}.")


def _create(request: Request, options: list[str]) -> list[Step]:
    _check_parts(request, request["type"])
    if request["type"] == "ARGOCD" and not dig(request, INSTANCE):
        raise Failure("it does not exist, and creating Argo CD needs configuration.argo_cd.aws_idc.idc_instance_arn.")
    return [Step(TABLE.action, request, options, _RETRYING)]


def _updates(identity: Json, changes: list[Change]) -> Iterator[Step]:
    """Roles are taken away last, in a call of their own, so that an administrator's successor is there first."""
    settings = [change for change in changes if change.field.path != MAPPINGS]
    roles = [change for change in changes if change.field.path == MAPPINGS]
    live, wanted = (grants_in(roles[0].before), grants_in(roles[0].after)) if roles else (set(), set())
    request = request_of(settings)
    if added := additions(live, wanted):
        put(request, f"{MAPPINGS}.addOrUpdateRoleMappings", added)
    if request:
        effects = [_RESTARTS, *(effect for change in settings for effect in _effects(change))]
        yield Step(UPDATE, identity | request, options_of(changes if added else settings), _RETRYING, effects)
    if live - wanted:
        request = dict(identity)
        put(request, f"{MAPPINGS}.removeRoleMappings", mappings_of(live - wanted))
        yield Step(UPDATE, request, options_of(roles), _RETRYING, [_RESTARTS, *losses(live, wanted)])


def _effects(change: Change) -> Iterator[Effect]:
    path, before, after = change.field.path, change.before or (), change.after
    if path == "roleArn":
        yield Disruption("changes the rights of its controllers")
    elif path == ENDPOINTS and not before:
        yield Disruption("closes the public endpoint of Argo CD")
    elif path == ENDPOINTS and not after:
        yield Disruption("opens Argo CD to the internet")
    elif path == ENDPOINTS and (closed := sorted({*before} - {*after})):
        yield Disruption("closes VPC endpoints of Argo CD", names=closed)
    elif path.endswith(".disabledServices") and (stopped := sorted({*after} - {*before})):
        yield Disruption("stops ACK controllers", names=stopped)
    elif path.endswith(".enableCrossNamespace") and not after:
        yield Disruption("stops resolving references across namespaces")
