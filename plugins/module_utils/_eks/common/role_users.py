"""The nodes of a cluster that sign in with a role."""

from __future__ import annotations

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.errors import KnownError
from ..._core.trees import Json, dig
from ..cluster.nodes import auto_mode_nodes, self_managed_nodes
from ..fargate_profile.kind import FARGATE_PROFILE
from ..nodegroup.kind import NODEGROUP


def managed_statuses(aws: Reader, cluster_name: str, role: str) -> dict[str, str]:
    """The status of each node group and Fargate profile that has the role, by its title."""
    return {
        kind.title(child): child.get("status", "")
        for kind, member in ((NODEGROUP, "nodeRole"), (FARGATE_PROFILE, "podExecutionRoleArn"))
        for child in kind.all(aws, cluster_name)
        if child.get(member) == role
    }


def managed_users(aws: Reader, cluster: Json, role: str) -> list[str]:
    """The node groups, Fargate profiles and Auto Mode nodes that have the role, in words."""
    users = [title for title, status in managed_statuses(aws, cluster["name"], role).items() if status != "DELETING"]
    auto_mode = cluster.get("computeConfig", {})
    return [*users, "Auto Mode"] if auto_mode.get("enabled") and auto_mode.get("nodeRoleArn") == role else users


def unmanaged_users(aws: Reader, cluster: Json, role: str) -> list[str]:
    """Ids of the instances outside managed node groups that have the role, such as those of Karpenter."""
    nodes = [*self_managed_nodes(aws, cluster["name"]), *auto_mode_nodes(aws, cluster)]
    profiles = {node["InstanceId"]: dig(node, "IamInstanceProfile.Arn") for node in nodes}
    with_role = {profile for profile in set(profiles.values()) if profile and role in roles_in(aws, profile)}
    return sorted(key for key, profile in profiles.items() if profile in with_role)


def roles_in(aws: Reader, profile: str) -> list[str]:
    reply = aws.find("iam:GetInstanceProfile", {"InstanceProfileName": name_of(profile)}, KnownError("NoSuchEntity"))
    return [role["Arn"] for role in dig(reply, "InstanceProfile.Roles") or []]
