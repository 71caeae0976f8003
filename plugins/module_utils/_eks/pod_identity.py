"""A pod identity association: the IAM role of one Kubernetes service account."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .._core.aws.reader import Reader
from .._core.compare.fields import Field, Table, options_of, request_of
from .._core.compare.plan import Desired, Disruption, Plan, Step, retrying
from .._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update
from .._core.compare.references import Address
from .._core.compare.rules import NAME_OR_ARN, Rule, overlay
from .._core.engine.resource import State
from .._core.errors import Failure, KnownError
from .._core.iam.facts import Need, calls
from .._core.input.documents import checked_policy
from .._core.input.options import Option
from .._core.preview.predictions import PLACEHOLDER
from .._core.trees import Json, Live, Request, dig, pick
from .._shared.references import ROLE
from .addon.kind import ADDON
from .cluster.kind import NOT_FOUND
from .common.child import CHILD_OPTIONS, ClusterChild
from .common.child_kind import CLUSTER_NAME, CLUSTER_NOT_READY, TAGS, child_kind, on_child
from .common.roles import check_role_account, preview_trust

UPDATE = "eks:UpdatePodIdentityAssociation"
_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_NAMESPACE = Rule(limit=(1, 63), pattern=(_LABEL, "a Kubernetes name of lower-case letters, digits and -"))
_ACCOUNT = Rule(
    limit=(1, 253), pattern=(rf"{_LABEL}(\.{_LABEL})*", "a Kubernetes name of lower-case letters, digits, - and .")
)


def _policy_text(policy: Json) -> str:
    policy = checked_policy(policy, "policy")
    return json.dumps(policy, sort_keys=True, separators=(",", ":"), default=str) if policy else ""


def _policy(text: str) -> Any:
    return json.loads(text or "{}")


TABLE = Table(
    "eks:CreatePodIdentityAssociation",
    CLUSTER_NAME,
    Field("namespace", Option(str, required=True), rule=_NAMESPACE, compared=False),
    Field("service_account", Option(str, required=True), rule=_ACCOUNT, compared=False),
    Field("role_arn", str, update=UPDATE, rule=replace(NAME_OR_ARN, refers=ROLE), required=True),
    Field(
        "target_role_arn",
        str,
        update=UPDATE,
        rule=Rule(refers=ROLE),
        encode=lambda arn: "" if arn == "none" else arn,
        decode=lambda arn: arn or "none",
    ),
    Field("disable_session_tags", bool, update=UPDATE),
    Field(
        "policy",
        dict,
        update=UPDATE,
        rule=Rule(same=lambda wanted, live: _policy(wanted) == _policy(live), default=""),
        encode=_policy_text,
        decode=_policy,
    ),
    Field("workload_identity_config", {"enabled": bool, "template_arn": str, "provider_arn": str}, update=UPDATE),
    described_by=("eks:DescribePodIdentityAssociation", "association"),
    arn="associationArn",
    tags=TAGS,
)


def subject_of(association: Json) -> str:
    """A service account has at most one association, so it stands for the id that AWS chooses."""
    return f"{association['namespace']}/{association['serviceAccount']}"


def _matching(aws: Reader, cluster: str, **filters: str) -> Iterator[Live]:
    params = {"clusterName": cluster, **filters}

    def describe(summary: Json) -> Live | None:
        identity = {"clusterName": cluster, "associationId": summary["associationId"]}
        reply = aws.find("eks:DescribePodIdentityAssociation", identity, *NOT_FOUND)
        return None if reply is None else Live(params | summary | reply["association"])

    return filter(
        None, aws.overlap(describe, aws.items("eks:ListPodIdentityAssociations", params, "associations", *NOT_FOUND))
    )


def _describe(aws: Reader, subjects: list[str], cluster: str) -> Iterator[Live]:
    namespace, _slash, account = subjects[0].partition("/")
    return _matching(aws, cluster, namespace=namespace, serviceAccount=account)


_EVERY_ONE = on_child("podidentityassociation")
_ROLES = Need("iam:PassRole GetRole", ["iam:role/{roleArn}"])

POD_IDENTITY = child_kind(
    "podidentityassociation",
    "EKS pod identity association",
    TABLE,
    key="associationId",
    listed_by=("eks:ListPodIdentityAssociations", "associations"),
    plural="pod_identities",
    named_by=["cluster_name", "namespace", "service_account"],
    name=subject_of,
    arn_path=f"{{type}}/{{parent}}/{PLACEHOLDER}",
    describe=_describe,
    listing=_matching,
    names=lambda aws, cluster: map(subject_of, _matching(aws, cluster)),
    # It belongs to an add-on.
    made_by_aws=lambda _aws, association: bool(association.get("ownerArn")),
    goes_with_parent=True,
    creating_needs=[_ROLES],
    permissions=[calls("eks:DeletePodIdentityAssociation", _EVERY_ONE), calls(UPDATE, _EVERY_ONE, also=[_ROLES])],
)

_AGENT = "eks-pod-identity-agent"
_ROLE, _TARGET = "roleArn", "targetRoleArn"
# IAM takes a while to spread a new role.
_NEW_ROLE = KnownError("InvalidParameterException", "Role provided in the request does not exist", retry_for=120)


def plan(desired: Desired, current: Live | None) -> Plan:
    if not desired.absent:
        _check_combination(overlay(dict(desired.request), current))
    if current is None:
        return Plan() if desired.absent else plan_creation(TABLE, desired, _create)
    identity = POD_IDENTITY.identity(current)
    if desired.absent:
        _check_not_owned(current)
        effects = [Disruption("takes the role from its pods")]
        return plan_deletion(
            TABLE, current, [Step("eks:DeletePodIdentityAssociation", identity, ["state"], effects=effects)]
        )
    steps = []
    if changes := changes_in_place(TABLE, desired, current):
        _check_not_owned(current)
        # AWS does not document what becomes of an omitted member, so those that stay are sent too.
        request = identity | pick(current, _ROLE, _TARGET, "disableSessionTags", "policy") | request_of(changes)
        steps.append(
            Step(
                UPDATE,
                request,
                options_of(changes),
                retrying(_NEW_ROLE),
                [Disruption("changes the rights of its pods")],
            )
        )
    return plan_update(TABLE, desired, current, changes, steps)


def _create(request: Request, options: list[str]) -> list[Step]:
    params = {member: value for member, value in request.items() if value != ""}
    return [Step(TABLE.action, params, options, retrying(_NEW_ROLE, CLUSTER_NOT_READY))]


def _check_combination(settings: Json) -> None:
    if settings.get("policy") and not settings.get("disableSessionTags"):
        raise Failure("a policy needs disable_session_tags: true. To remove the policy, give policy: {}.")
    workload = settings.get("workloadIdentityConfig", {})
    if workload.get("enabled") and settings.get(_TARGET):
        raise Failure("workload identity cannot be enabled beside a target role. Give target_role_arn: none.")
    if workload.get("enabled") and not (workload.get("templateArn") and workload.get("providerArn")):
        raise Failure("workload_identity_config needs template_arn and provider_arn to be enabled.")


def _check_not_owned(current: Live) -> None:
    if owner := current.get("ownerArn"):
        raise Failure(
            f"it belongs to {owner}. Change it through the pod_identity_associations "
            "of eks_addon, or name what differs in create_only."
        )


class PodIdentityAssociation(ClusterChild):
    KIND = POD_IDENTITY
    OPTIONS = TABLE.options() | CHILD_OPTIONS
    plan = staticmethod(plan)

    @property
    def name(self) -> str:
        return f"{self.options['namespace']}/{self.options['service_account']}"

    def uses(self) -> Iterator[Address]:
        yield from (*super().uses(), ADDON.address(_AGENT, self.parent))

    def look_up(self, request: Request, current: Live | None) -> Desired:
        if not dig(current, "policy"):
            self.refuse_blank("policy", "the pods would have all the rights of the role")
        return super().look_up(request, current)

    def check_further(self, plan: Plan, state: State, cluster: Live) -> None:
        if not (cluster and (role := plan.sets.get(_ROLE))):
            return
        check_role_account(role, cluster, "Name a role elsewhere as target_role_arn.")
        preview_trust(self, role, "pods.eks.amazonaws.com")
        if plan.kind == "create" and not dig(cluster, "computeConfig.enabled"):
            with self.advisory("look for the Pod Identity Agent"):
                if not ADDON.read(self.aws, _AGENT, self.parent):
                    self.warn(f"the cluster lacks the add-on {_AGENT}. Pods get the role only where that agent runs.")

    def completed(self, after: Live, plan: Plan, state: State) -> Live:
        external = {"externalId": PLACEHOLDER} if after.get(_TARGET) else {}
        settings = {member: value for member, value in after.items() if value != ""}
        return Live({"associationId": PLACEHOLDER, "disableSessionTags": False} | external | settings)
