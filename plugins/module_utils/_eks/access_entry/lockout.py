"""Changes to an access entry that would cut off nodes or a capability, or leave a cluster without an administrator."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._core.aws.arns import account_of, name_of
from ..._core.aws.reader import Reader
from ..._core.compare.plan import Disruption, Effect, Harm, Step
from ..._core.engine.task import Task
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Live, dig
from ..capability import ARGO_CD_POLICY, CAPABILITY, CLUSTER_POLICIES
from ..cluster.kind import CLUSTER
from ..common.node_owner import predates
from ..common.role_users import managed_users, unmanaged_users
from ..common.roles import read_role
from .kind import ACCESS_ENTRY, DELETE, SERVICE_LINKED, UPDATE, is_standard, predict_own_entry, scopes_of
from .policies import ASSOCIATE, DISASSOCIATE, OPTION, REVOKES, SCOPES, Scopes, partition_of, policy_arn

ADMIN_POLICY = "AmazonEKSClusterAdminPolicy"
# The policy through which the nodes of Auto Mode get their rights.
_NODE_POLICY = "AmazonEKSAutoNodePolicy"
_CAPABILITY_POLICIES = {*CLUSTER_POLICIES.values(), ARGO_CD_POLICY}


def _grants_administration(scopes: Scopes) -> bool:
    """As far as access policies tell. Rights given by Kubernetes's own RBAC cannot be seen."""
    return any(name_of(arn) == ADMIN_POLICY and scope["type"] == "cluster" for arn, scope in scopes.items())


def administrators(aws: Reader, cluster_name: str, partition: str) -> list[str]:
    """ARNs of the principals that have the administrator's policy for the whole cluster, predictions included."""
    holders = ACCESS_ENTRY.listed(aws, cluster_name, associatedPolicyArn=policy_arn(ADMIN_POLICY, partition))
    entries = (
        {"clusterName": cluster_name, "principalArn": one} | holders[one]
        for one in sorted(holders)
        if SERVICE_LINKED not in one
    )
    return [entry["principalArn"] for entry in entries if _grants_administration(scopes_of(aws, entry))]


def predict_creator(aws: Reader, cluster_name: str) -> None:
    """Record the entry that EKS gives the creator of a cluster, taking the caller for the creator."""
    caller = dig(aws.call("sts:GetCallerIdentity", {}), "Arn") or ""
    principal = re.sub(r":sts::(\d+):assumed-role/([^/]+)/.*", r":iam::\1:role/\2", caller)
    if principal:
        scopes = {policy_arn(ADMIN_POLICY, aws.identity().partition): {"type": "cluster"}}
        predict_own_entry(aws, cluster_name, principal, {"type": "STANDARD", "kubernetesGroups": [], SCOPES: scopes})


def lockouts(task: Task, step: Step, entry: Live) -> Iterator[Effect]:
    if is_standard(entry) and REVOKES in step.effects and step.action != UPDATE:
        with task.guard("see what its policies allow"):
            entry = entry | {SCOPES: scopes_of(task.aws, entry)}
        yield from _of_capabilities(task, step, entry)
    if step.action == DELETE or _withdraws(step, ADMIN_POLICY if is_standard(entry) else _NODE_POLICY):
        yield from _of_administrator(task, entry) if is_standard(entry) else _of_nodes(task, entry)


def of_creation(task: Task, step: Step, cluster: Live) -> Iterator[Effect]:
    """While a cluster has both, an entry overrides what aws-auth gives the same principal."""
    role = step.params["principalArn"]
    if dig(cluster, "accessConfig.authenticationMode") != "API_AND_CONFIG_MAP" or not is_standard(step.params):
        return
    yield Disruption("overrides any rights that aws-auth gives the principal")
    if ":role/" in role:
        # EKS has made the entries of managed nodes, so only the others can still rely on aws-auth.
        with task.guard("see whether nodes use the role"):
            users = unmanaged_users(task.aws, cluster, role)
        if users:
            yield Harm("cuts off nodes", names=users, way_out="Give the nodes' type, such as type: EC2_LINUX")


def _withdraws(step: Step, policy: str) -> bool:
    narrows = step.action == ASSOCIATE and dig(step.params, "accessScope.type") != "cluster"
    return (narrows or step.action == DISASSOCIATE) and name_of(step.params["policyArn"]) == policy


def _of_capabilities(task: Task, step: Step, entry: Live) -> Iterator[Effect]:
    """Only an entry that loses one of the policies that EKS gives to capabilities costs a search."""
    lost = entry[SCOPES] if step.action == DELETE else [step.params["policyArn"]]
    if _CAPABILITY_POLICIES.isdisjoint(map(name_of, lost)) or not CAPABILITY.is_known():
        return
    with task.guard("see whether a capability uses the role"):
        users = [
            CAPABILITY.name_of(one)
            for one in CAPABILITY.all(task.aws, entry["clusterName"])
            if one.get("roleArn") == entry["principalArn"] and one.get("status") != "DELETING"
        ]
    if users:
        way_out = "Delete the capability first"
        if step.action != DELETE:
            way_out = f"Keep {name_of(step.params['policyArn'])} in {OPTION}, with the scope that it has"
        yield Harm("cuts off capabilities", names=users, way_out=way_out)


def _of_administrator(task: Task, entry: Live) -> Iterator[Effect]:
    cluster_name, principal = entry["clusterName"], entry["principalArn"]
    with task.guard("see whether another administrator remains"):
        if not _grants_administration(scopes_of(task.aws, entry)):
            return
        others = set(administrators(task.aws, cluster_name, partition_of(principal))) - {principal}
    if not any(_can_sign_in(task, cluster_name, other) for other in sorted(others)):
        way_out = (
            f"Give another principal {ADMIN_POLICY} for the whole cluster first."
            " A teardown can leave this out, since the entry goes with the cluster"
        )
        yield Harm("removes the last administrator", way_out=way_out)


def _can_sign_in(task: Task, cluster_name: str, principal: str) -> bool:
    """False only on proof: an entry outlives its role, and does not serve a new role of the same name."""
    with task.guard("check that the other administrator's role exists"):
        entry = ACCESS_ENTRY.read(task.aws, principal, cluster_name) or Live()
        is_own = account_of(entry.get("accessEntryArn")) == account_of(principal)
        if is_own and ":role/" in principal and entry.get("createdAt") != PLACEHOLDER:
            role = read_role(task.aws, principal)
            return role is not None and not predates(entry, role)
    return True


def _of_nodes(task: Task, entry: Live) -> Iterator[Effect]:
    cluster_name, role = entry["clusterName"], entry["principalArn"]
    with task.guard("see whether nodes use the role"):
        cluster = CLUSTER.read(task.aws, cluster_name) or Live(name=cluster_name)
        users = managed_users(task.aws, cluster, role) or unmanaged_users(task.aws, cluster, role)
    if users:
        yield Harm("cuts off nodes", names=users, way_out="Remove those nodes first")
    elif entry.get("type") in ("HYBRID_LINUX", "HYPERPOD_LINUX"):
        # Neither EKS nor EC2 lists these nodes.
        yield Disruption("cuts off any nodes that have the role")
