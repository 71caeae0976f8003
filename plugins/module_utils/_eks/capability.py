"""A capability: Argo CD, ACK or kro, which AWS runs outside the cluster. EKS makes an access entry for its role."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import NamedTuple

from .._core.aws.arns import is_arn
from .._core.compare.fields import Change, Field, Table, options_of, request_of
from .._core.compare.plan import Desired, Disruption, Effect, Harm, Leftover, Plan, Step, retrying
from .._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update
from .._core.compare.references import Address, Reference
from .._core.compare.rules import FILLED, UNORDERED, Rule, overlay
from .._core.engine.resource import State
from .._core.errors import Failure, KnownError
from .._core.iam.facts import ANY, Need, calls
from .._core.input.options import Option
from .._core.preview.predictions import PLACEHOLDER
from .._core.trees import Json, Live, Request, dig, put
from .._shared.references import ROLE
from .access_entry.kind import ACCESS_ENTRY, predict_own_entry, scopes_of, takes_entries
from .access_entry.policies import SCOPES, Scopes, policy_arn
from .cluster.kind import CLUSTER_ARN
from .common.child import CHILD_OPTIONS, ClusterChild, cluster_in, refuse_failed
from .common.child_kind import CLUSTER_NAME, NAME_PATTERN, NOT_YET, TAGS, child_kind
from .common.roles import check_role_account, preview_trust

UPDATE, DELETE = "eks:UpdateCapability", "eks:DeleteCapability"
MAPPINGS = "configuration.argoCd.rbacRoleMappings"
ENDPOINTS = "configuration.argoCd.networkAccess.vpceIds"
INSTANCE = "configuration.argoCd.awsIdc.idcInstanceArn"
# The access policy for the whole cluster that EKS gives the role of each type, and Argo CD's for its namespace.
CLUSTER_POLICIES = {"ACK": "AmazonEKSACKPolicy", "KRO": "AmazonEKSKROPolicy", "ARGOCD": "AmazonEKSArgoCDClusterPolicy"}
ARGO_CD_POLICY = "AmazonEKSArgoCDPolicy"

_INSTANCE = Rule(
    pattern=(r"(arn:[a-z-]+:sso:::instance/)?(sso)?ins-[A-Za-z0-9.-]{16}", "an instance's ARN, or its id (ssoins-...)"),
    refers=Reference(
        "sso:instance",
        "Identity Center instance",
        arn_of=lambda aws, name: f"arn:{aws.identity().partition}:sso:::instance/{name}",
    ),
)
_TEXT = Option(str, required=True)
_MAPPING = {"role": _TEXT, "identities": Option([{"id": _TEXT, "type": _TEXT}], required=True)}


class Grant(NamedTuple):
    """Who has which role in Argo CD. AWS takes additions and removals, and a task gives the whole list."""

    role: str
    type: str
    id: str


def _grants_in(mappings: Iterable[Json] | None) -> set[Grant]:
    return {
        Grant(mapping.get("role", ""), identity.get("type", ""), identity.get("id", ""))
        for mapping in mappings or ()
        for identity in mapping.get("identities", ())
    }


def _mappings_of(grants: Iterable[Grant]) -> list[Json]:
    """One for each role, in a fixed order."""
    identities: dict[str, list[Json]] = {}
    for grant in sorted(grants):
        identities.setdefault(grant.role, []).append({"id": grant.id, "type": grant.type})
    return [{"role": role, "identities": listed} for role, listed in identities.items()]


def _additions(live: set[Grant], wanted: set[Grant]) -> list[Json]:
    """With those who have the role today, so that it is right whether AWS merges a role's list or replaces it."""
    gaining = {grant.role for grant in wanted - live}
    return _mappings_of(grant for grant in live | wanted if grant.role in gaining)


def _losses(live: set[Grant], wanted: set[Grant]) -> Iterator[Effect]:
    yield Disruption("takes Argo CD roles away", names=[f"{one.role} from {one.id}" for one in sorted(live - wanted)])
    if "ADMIN" in {grant.role for grant in live} - {grant.role for grant in wanted}:
        yield Harm("removes the last administrator of Argo CD", way_out="Give another user or group the role ADMIN")


def _with_merged_mappings(capability: Json) -> Json:
    """A role may be listed more than once, and only who has which role counts."""
    if not (mappings := dig(capability, MAPPINGS)):
        return capability
    merged = capability | {"configuration": deepcopy(capability["configuration"])}
    put(merged, MAPPINGS, _mappings_of(_grants_in(mappings)))
    return merged


TABLE = Table(
    "eks:CreateCapability",
    CLUSTER_NAME,
    Field(
        "name",
        Option(str, required=True, aliases=("capability_name",)),
        "capabilityName",
        rule=Rule(limit=(1, 100), pattern=NAME_PATTERN),
        compared=False,
    ),
    Field("type", str, required=True),
    Field("role_arn", str, update=UPDATE, rule=Rule(refers=ROLE), required=True),
    Field("delete_propagation_policy", str, update=UPDATE, default="RETAIN"),
    Field("configuration.argo_cd.namespace", str, rule=FILLED),
    Field("configuration.argo_cd.endpoint_prefix", str),
    Field("configuration.argo_cd.aws_idc.idc_instance_arn", str, rule=_INSTANCE),
    Field("configuration.argo_cd.aws_idc.idc_region", str, rule=FILLED),
    Field("configuration.argo_cd.rbac_role_mappings", [_MAPPING], update=UPDATE, rule=UNORDERED),
    Field("configuration.argo_cd.network_access.vpce_ids", [str], update=UPDATE, rule=UNORDERED),
    Field("configuration.ack.enable_cross_namespace", bool, update=UPDATE),
    Field("configuration.ack.disabled_services", [str], update=UPDATE, rule=UNORDERED),
    described_by=("eks:DescribeCapability", "capability"),
    tags=TAGS,
    view=_with_merged_mappings,
    way_out="Delete the capability, then create it again. What it manages stays.",
)

_CAPABILITY = "eks:capability/{clusterName}/*/{capabilityName}/*"
# EKS keeps the role's access entry, and Argo CD's application in Identity Center, with the caller's permissions.
# These are the ones that CloudFormation's schema of AWS::EKS::Capability asks for.
_ENTRY = "eks:access-entry/{{clusterName}}/role/{{account}}/{{{}}}/*"
_INSTANCES = f"{{{INSTANCE}|seen.{INSTANCE}}}"
_SSO_INSTANCE = f"arn:{{partition}}:sso:::instance/{_INSTANCES}"
_APPLICATION = f"arn:{{partition}}:sso::*:application/{_INSTANCES}/*"
_LEAVING_ENTRY = "eks:DeleteAccessEntry DescribeAccessEntry DisassociateAccessPolicy ListAssociatedAccessPolicies"
_LEAVING_SSO = (
    "sso:DeleteApplication DeleteApplicationAccessScope DeleteApplicationAuthenticationMethod DeleteApplicationGrant"
    " DeleteApplicationAssignment ListApplicationAssignments"
)
_JOINING_SSO = (
    "sso:CreateApplication PutApplicationAccessScope PutApplicationGrant PutApplicationAuthenticationMethod"
    " PutApplicationAssignmentConfiguration CreateApplicationAssignment"
)
_ARGO_CD = "configuration.argoCd"
_SETTING = [
    Need("iam:PassRole GetRole", ["iam:role/{roleArn}"]),
    Need("eks:CreateAccessEntry", [CLUSTER_ARN], "roleArn"),
    Need(f"{_LEAVING_ENTRY} UpdateAccessEntry AssociateAccessPolicy", [_ENTRY.format("roleArn")]),
    Need(f"{_LEAVING_SSO} {_JOINING_SSO}", [_APPLICATION], _ARGO_CD),
    Need("sso:CreateApplication", [_SSO_INSTANCE, "arn:{partition}:sso::aws:applicationProvider/*"], _ARGO_CD),
    Need("sso:DescribeInstance", [_SSO_INSTANCE], _ARGO_CD),
    Need("sso:DescribeRegisteredRegions identitystore:ListGroups ListUsers DescribeGroup", [ANY], _ARGO_CD),
]
_UPDATING = [
    Need("eks:DescribeUpdate", [_CAPABILITY]),
    Need(_LEAVING_ENTRY, [_ENTRY.format("seen.roleArn")], "roleArn"),
]
_DELETING = [
    Need(_LEAVING_ENTRY, [_ENTRY.format("seen.roleArn")]),
    Need(_LEAVING_SSO, [_APPLICATION]),
    Need("sso:DescribeInstance", [_SSO_INSTANCE]),
    Need("sso:DescribeRegisteredRegions", [ANY]),
]

CAPABILITY = child_kind(
    "capability",
    "EKS capability",
    TABLE,
    key="capabilityName",
    listed_by=("eks:ListCapabilities", "capabilities"),
    name_in_listing="capabilityName",
    plural="capabilities",
    arn_path=f"{{type}}/{{parent}}/{PLACEHOLDER}",
    creating_needs=_SETTING,
    creating_reads="DescribeAccessEntry",
    permissions=[
        calls(UPDATE, _CAPABILITY, also=[*_SETTING, *_UPDATING]),
        calls(DELETE, _CAPABILITY, also=_DELETING, later="eks:DescribeCapability ListCapabilities DescribeAccessEntry"),
    ],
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
    live, wanted = (_grants_in(roles[0].before), _grants_in(roles[0].after)) if roles else (set(), set())
    request = request_of(settings)
    if added := _additions(live, wanted):
        put(request, f"{MAPPINGS}.addOrUpdateRoleMappings", added)
    if request:
        effects = [_RESTARTS, *(effect for change in settings for effect in _effects(change))]
        yield Step(UPDATE, identity | request, options_of(changes if added else settings), _RETRYING, effects)
    if live - wanted:
        request = dict(identity)
        put(request, f"{MAPPINGS}.removeRoleMappings", _mappings_of(live - wanted))
        yield Step(UPDATE, request, options_of(roles), _RETRYING, [_RESTARTS, *_losses(live, wanted)])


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
        return Request(_with_merged_mappings(super().request()))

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
