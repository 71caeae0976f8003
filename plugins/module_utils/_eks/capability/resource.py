"""A capability, and the access entry that EKS makes for its role."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.aws.arns import is_arn
from ..._core.compare.fields import Change, options_of, request_of
from ..._core.compare.plan import Desired, Disruption, Effect, Leftover, Plan, Step, retrying
from ..._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update
from ..._core.compare.references import Address
from ..._core.compare.rules import overlay
from ..._core.engine.state import State
from ..._core.errors import Failure, KnownError
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Request, dig, put
from ..access_entry.kind import ACCESS_ENTRY, predict_own_entry, scopes_of, takes_entries
from ..access_entry.policies import SCOPES, Scopes, policy_arn
from ..common.child import CHILD_OPTIONS, ClusterChild, cluster_in, refuse_failed
from ..common.child_kind import NOT_YET
from ..common.roles import check_role_account, preview_trust
from .kind import (
    ARGO_CD_POLICY,
    CAPABILITY,
    CLUSTER_POLICIES,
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
    with_merged_mappings,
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


_ARGO_CD_DEFAULTS = {
    "namespace": "argocd",
    "serverUrl": PLACEHOLDER,
    "awsIdc": {"idcManagedApplicationArn": PLACEHOLDER},
}


class Capability(ClusterChild):
    KIND = CAPABILITY
    OPTIONS = TABLE.options() | CHILD_OPTIONS
    plan = staticmethod(plan)

    @classmethod
    def used_by(cls, live: Live, parent: str) -> Iterator[Address]:
        yield from (*super().used_by(live, parent), ACCESS_ENTRY.address(live.get("roleArn", ""), parent))

    def uses(self) -> Iterator[Address]:
        return self.used_by(Live(self.request()), self.parent)

    def request(self) -> Request:
        return Request(with_merged_mappings(super().request()))

    def look_up(self, request: Request, current: Live | None) -> Desired:
        if request.get("type") == "ARGOCD" and not self.LIFECYCLE.unless_deleting(current):
            for option in ("network_access", "network_access.vpce_ids"):
                self.refuse_blank(f"configuration.argo_cd.{option}", "Argo CD would be open to the internet")
        return super().look_up(request, current)

    def incompatibility(self, cluster: Live, plan: Plan) -> str | None:
        if plan.kind == "create" and not takes_entries(cluster):
            return "its role needs an access entry. Set the cluster's authentication mode to API_AND_CONFIG_MAP first."
        return None

    def check_further(self, plan: Plan, state: State, cluster: Live) -> None:
        if role := plan.sets.get("roleArn"):
            check_role_account(role, cluster)
            preview_trust(self, role, "capabilities.eks.amazonaws.com")
        rival = self._rival(state) if plan.kind == "create" else None
        if rival and self.LIFECYCLE.unless_deleting(rival):
            self.refuse_obstacle(
                f"a cluster takes one of each type, and {self.KIND.title(rival)} is {rival['type']} too."
                " Delete it first."
            )

    def _rival(self, state: State) -> Live | None:
        """The cluster's other capability of the type that the task asks for."""
        with self.advisory("look for another of its type"):
            for other in self.KIND.all(self.aws, self.parent):
                if other.get("type") == state.desired.request["type"] and self.KIND.name_of(other) != self.name:
                    return other
        return None

    def busy(self, state: State) -> str | None:
        if busy := super().busy(state):
            return busy
        rival = None if self.absent or state.current or "type" not in state.desired.request else self._rival(state)
        return f"{self.KIND.title(rival)} is DELETING" if rival and rival.get("status") == "DELETING" else None

    def effects(self, step: Step, state: State) -> Iterator[Effect]:
        if step.action == DELETE and (role := dig(state.current, "roleArn")):
            with self.advisory("look for the role's access entry"):
                if ACCESS_ENTRY.read(self.aws, role, self.parent):
                    yield Leftover("access entry", names=[role])

    def completed(self, after: Live, plan: Plan, state: State) -> Live:
        if plan.kind != "create":
            return after
        if after["type"] == "ARGOCD":
            after = Live(overlay(dict(after), {"configuration": {"argoCd": _ARGO_CD_DEFAULTS}}))
        if cluster_in(state) and is_arn(after["roleArn"]) and after["type"] in CLUSTER_POLICIES:
            with self.advisory("look for the role's access entry"):
                self._predict_entry(after)
        return after | {"version": PLACEHOLDER}

    def _predict_entry(self, after: Live) -> None:
        role, partition = after["roleArn"], self.aws.identity().partition
        scopes: Scopes = {policy_arn(CLUSTER_POLICIES[after["type"]], partition): {"type": "cluster"}}
        if namespace := dig(after, "configuration.argoCd.namespace"):
            scopes[policy_arn(ARGO_CD_POLICY, partition)] = {"type": "namespace", "namespaces": [namespace]}
        if entry := ACCESS_ENTRY.read(self.aws, role, self.parent):
            ACCESS_ENTRY.record(self.aws, role, self.parent, entry | {SCOPES: scopes_of(self.aws, entry) | scopes})
        else:
            predict_own_entry(self.aws, self.parent, role, {"type": "STANDARD", "kubernetesGroups": [], SCOPES: scopes})
