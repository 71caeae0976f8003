"""The access policies that are associated with an access entry."""

from __future__ import annotations

from ..._core.aws.arns import Arn, is_arn, name_of
from ..._core.aws.reader import Reader
from ..._core.compare.plan import Disruption, Plan, Step, retrying
from ..._core.errors import AwsError, Failure, KnownError
from ..._core.input.options import Option
from ..._core.names import suggestion
from ..._core.trees import Json
from ..cluster.kind import NOT_FOUND

OPTION = "access_policies"
# Our addition to the request and to the live entry: the scope of each policy.
SCOPES = "policyScopes"
ASSOCIATE = "eks:AssociateAccessPolicy"
DISASSOCIATE = "eks:DisassociateAccessPolicy"
POLICIES = [
    {
        "policy_arn": Option(str, required=True),
        # Required, so that a forgotten scope never grants the whole cluster.
        "access_scope": Option(
            {"type": Option(str, choices=("cluster", "namespace")), "namespaces": [str]}, required=True
        ),
    }
]
REVOKES = Disruption("revokes access")
_NEW_ENTRY = KnownError("ResourceNotFoundException", "principalArn", retry_for=30)

# The scope of each policy, by the policy's ARN.
Scopes = dict[str, Json]


def partition_of(principal: str) -> str:
    arn = Arn.parse(principal)
    return arn.partition if arn else "aws"


def policy_arn(reference: str, partition: str) -> str:
    return reference if is_arn(reference) else f"arn:{partition}:eks::aws:cluster-access-policy/{reference}"


def wanted_scopes(policies: list[Json], partition: str) -> Scopes:
    scopes: Scopes = {}
    for index, policy in enumerate(policies):
        arn, scope = policy_arn(policy["policy_arn"], partition), policy["access_scope"]
        if arn in scopes:
            raise Failure(f"{OPTION} names {name_of(arn)} twice. A policy has one scope, which may list namespaces.")
        if (scope.get("type") == "cluster") == bool(scope.get("namespaces")):
            raise Failure(f"{OPTION}[{index}].access_scope needs either type: cluster or a list of namespaces.")
        scopes[arn] = _scope(scope)
    return scopes


def read_scopes(aws: Reader, cluster_name: str, principal: str) -> Scopes | None:
    """None if the entry is gone."""
    identity = {"clusterName": cluster_name, "principalArn": principal}
    try:
        associations = list(aws.items("eks:ListAssociatedAccessPolicies", identity, "associatedAccessPolicies"))
    except AwsError as error:
        if error.among(NOT_FOUND):
            return None
        raise
    scopes = {association["policyArn"]: association["accessScope"] for association in associations}
    return {arn: _scope({"type": scope["type"]} | scope) for arn, scope in scopes.items()}


def _scope(scope: Json) -> Json:
    if scope.get("type") == "cluster":
        return {"type": "cluster"}
    return {"type": "namespace", "namespaces": sorted(set(scope.get("namespaces", [])))}


def plan_policies(identity: Json, wanted: Scopes, live: Scopes) -> Plan:
    # Granting goes first, so that a principal whose policy is swapped is never locked out.
    steps = [
        Step(
            ASSOCIATE,
            identity | {"policyArn": arn, "accessScope": scope},
            [OPTION],
            retrying(_NEW_ENTRY),
            [REVOKES] if arn in live and _narrows(scope, live[arn]) else [],
        )
        for arn, scope in sorted(wanted.items())
        if live.get(arn) != scope
    ]
    steps += [
        Step(
            DISASSOCIATE,
            identity | {"policyArn": arn},
            [OPTION],
            effects=[REVOKES],
        )
        for arn in sorted(live.keys() - wanted.keys())
    ]
    return Plan(steps, {OPTION: shown(live)}, {OPTION: shown(wanted)}) if steps else Plan()


def _narrows(wanted: Json, live: Json) -> bool:
    if wanted["type"] == "cluster":
        return False
    return live["type"] == "cluster" or not set(live["namespaces"]) <= set(wanted["namespaces"])


def shown(scopes: Scopes) -> list[Json]:
    return [{"policy_arn": arn, "access_scope": scope} for arn, scope in sorted(scopes.items())]


def check_policies_exist(aws: Reader, plan: Plan) -> None:
    """Catch a misspelt policy before the entry, or another policy, is written."""
    arns = [step.params["policyArn"] for step in plan.steps if step.action == ASSOCIATE]
    if not arns:
        return
    offered = {policy.get("arn", "") for policy in aws.items("eks:ListAccessPolicies", {}, "accessPolicies")}
    # Only a whole list can tell that a policy is not on it.
    for arn in arns if offered and all(offered) else ():
        if arn not in offered:
            hint = suggestion(name_of(arn), sorted(map(name_of, offered)))
            raise Failure(f"{OPTION} names {arn}, which is not an EKS access policy.{hint}")
