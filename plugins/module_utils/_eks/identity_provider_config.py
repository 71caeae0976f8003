"""An OpenID Connect provider whose users may sign in to a cluster. Only its tags can change."""

from __future__ import annotations

from .._core.aws.reader import Reader
from .._core.compare.fields import Field, Table
from .._core.compare.plan import Desired, Disruption, Plan, Policy, Step, retrying
from .._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update
from .._core.compare.rules import Rule
from .._core.engine.resource import State
from .._core.engine.waiting import wait_options
from .._core.errors import KnownError
from .._core.iam.facts import calls
from .._core.input.options import Option
from .._core.preview.predictions import PLACEHOLDER
from .._core.trees import Json, Live, Request, without
from .cluster.kind import NOT_FOUND, UPDATE_READS
from .common.child import CHILD_OPTIONS, ClusterChild, label_texts
from .common.child_kind import CLUSTER_NAME, NOT_YET, TAGS, child_kind

_DESCRIBE, _DELETE = "eks:DescribeIdentityProviderConfig", "eks:DisassociateIdentityProviderConfig"
_NAME = "identityProviderConfigName"
_ISSUER = Rule(pattern=(r"https://[^\s?#]+", "a URL that begins with https:// and has no query"))
_PREFIX = Rule(pattern=(r"(?!.*system:).*", "a prefix without system:"))
_ALREADY_GONE = KnownError("InvalidRequestException", "is not associated with cluster")

TABLE = Table(
    "eks:AssociateIdentityProviderConfig",
    CLUSTER_NAME,
    Field(
        "name", Option(str, required=True, aliases=("identity_provider_config_name",)), f"oidc.{_NAME}", compared=False
    ),
    Field("issuer_url", str, "oidc.issuerUrl", rule=_ISSUER, required=True),
    Field("client_id", str, "oidc.clientId", required=True),
    Field("username_claim", str, "oidc.usernameClaim", rule=Rule(default="sub")),
    Field("username_prefix", str, "oidc.usernamePrefix", rule=_PREFIX),
    Field("groups_claim", str, "oidc.groupsClaim"),
    Field("groups_prefix", str, "oidc.groupsPrefix", rule=_PREFIX),
    Field("required_claims", Option(dict, prepare=label_texts), "oidc.requiredClaims"),
    described_by=(_DESCRIBE, "identityProviderConfig.oidc"),
    arn="identityProviderConfigArn",
    tags=TAGS,
    view=lambda config: config | {"oidc": config},
    way_out="Delete it, then create it again. Its users cannot sign in meanwhile.",
)


def _identity(cluster: str, name: str) -> Json:
    return {"clusterName": cluster, "identityProviderConfig": {"type": "oidc", "name": name}}


def _describe(aws: Reader, names: list[str], cluster: str) -> list[Live]:
    reply = aws.find(_DESCRIBE, _identity(cluster, names[0]), *NOT_FOUND)
    known = {"clusterName": cluster, _NAME: names[0]}
    return [] if reply is None else [Live(known | reply["identityProviderConfig"]["oidc"])]


IDENTITY_PROVIDER_CONFIG = child_kind(
    "identityproviderconfig",
    "EKS identity provider config",
    TABLE,
    key=_NAME,
    listed_by=("eks:ListIdentityProviderConfigs", "identityProviderConfigs"),
    name_in_listing="name",
    plural="identity_provider_configs",
    arn_path=f"{{type}}/{{parent}}/oidc/{{name}}/{PLACEHOLDER}",
    describe=_describe,
    one_at_a_time=True,
    goes_with_parent=True,
    creating_reads=UPDATE_READS,
    permissions=[
        calls(
            _DELETE,
            "eks:identityproviderconfig/{clusterName}/oidc/{identityProviderConfig.name}/*",
            later=f"{_DESCRIBE} ListIdentityProviderConfigs DescribeUpdate",
        )
    ],
)


def plan(desired: Desired, current: Live | None) -> Plan:
    if current is None:
        return Plan() if desired.absent else plan_creation(TABLE, desired, _create)
    if desired.absent:
        identity, policy = _identity(current["clusterName"], current[_NAME]), Policy(NOT_YET, [_ALREADY_GONE])
        step = Step(_DELETE, identity, ["state"], policy, [Disruption("cuts off the provider's users")])
        return plan_deletion(TABLE, current, [step])
    return plan_update(TABLE, desired, current, changes_in_place(TABLE, desired, current), [])


def _create(request: Request, options: list[str]) -> list[Step]:
    return [Step(TABLE.action, request, options, retrying(*NOT_YET))]


class IdentityProviderConfig(ClusterChild):
    KIND = IDENTITY_PROVIDER_CONFIG
    # EKS updates the control plane for it, which can take over half an hour.
    OPTIONS = TABLE.options() | CHILD_OPTIONS | wait_options(2400)
    plan = staticmethod(plan)

    def look_up(self, request: Request, current: Live | None) -> Desired:
        if not self.LIFECYCLE.unless_deleting(current):
            self.refuse_blank("required_claims", "every user of the provider could sign in")
            self.refuse_blank("groups_prefix", "the provider's groups would get the rights of their namesakes")
        return super().look_up(request, current)

    def completed(self, after: Live, plan: Plan, state: State) -> Live:
        return without(after, "oidc") | after.get("oidc", {})
