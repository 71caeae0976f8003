"""The capability as a kind: Argo CD, ACK or kro, which AWS runs outside the cluster."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import NamedTuple

from ..._core.compare.fields import Field, Table
from ..._core.compare.plan import Disruption, Effect, Harm
from ..._core.compare.references import Reference
from ..._core.compare.rules import FILLED, UNORDERED, Rule
from ..._core.iam.facts import ANY, Need, calls
from ..._core.input.options import Option
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, dig, put
from ..._shared.references import ROLE
from ..cluster.kind import CLUSTER_ARN
from ..common.child_kind import CLUSTER_NAME, NAME_PATTERN, TAGS, child_kind


class Grant(NamedTuple):
    """Who has which role in Argo CD. AWS takes additions and removals, and a task gives the whole list."""

    role: str
    type: str
    id: str


def grants_in(mappings: Iterable[Json] | None) -> set[Grant]:
    return {
        Grant(mapping.get("role", ""), identity.get("type", ""), identity.get("id", ""))
        for mapping in mappings or ()
        for identity in mapping.get("identities", ())
    }


def mappings_of(grants: Iterable[Grant]) -> list[Json]:
    """One for each role, in a fixed order."""
    identities: dict[str, list[Json]] = {}
    for grant in sorted(grants):
        identities.setdefault(grant.role, []).append({"id": grant.id, "type": grant.type})
    return [{"role": role, "identities": listed} for role, listed in identities.items()]


def additions(live: set[Grant], wanted: set[Grant]) -> list[Json]:
    """With those who have the role today, so that it is right whether AWS merges a role's list or replaces it."""
    gaining = {grant.role for grant in wanted - live}
    return mappings_of(grant for grant in live | wanted if grant.role in gaining)


def losses(live: set[Grant], wanted: set[Grant]) -> Iterator[Effect]:
    yield Disruption("takes Argo CD roles away", names=[f"{one.role} from {one.id}" for one in sorted(live - wanted)])
    if "ADMIN" in {grant.role for grant in live} - {grant.role for grant in wanted}:
        yield Harm("removes the last administrator of Argo CD", way_out="Give another user or group the role ADMIN")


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


def with_merged_mappings(capability: Json) -> Json:
    """A role may be listed more than once, and only who has which role counts."""
    if not (mappings := dig(capability, MAPPINGS)):
        return capability
    merged = capability | {"configuration": deepcopy(capability["configuration"])}
    put(merged, MAPPINGS, mappings_of(grants_in(mappings)))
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
    view=with_merged_mappings,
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
