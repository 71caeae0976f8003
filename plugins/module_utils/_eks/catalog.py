"""The modules for what a cluster holds, in the order of deletion. Cascade, export and eks_cluster_info follow this."""

from __future__ import annotations

from .access_entry.resource import AccessEntry
from .addon.resource import Addon
from .capability import Capability
from .common.child import ClusterChild
from .fargate_profile.resource import FargateProfile
from .identity_provider_config import IdentityProviderConfig
from .nodegroup.resource import Nodegroup
from .pod_identity import PodIdentityAssociation

# Nodes need their add-ons and their access while they drain.
CHILDREN: dict[str, type[ClusterChild]] = {
    "eks_capability": Capability,
    "eks_nodegroup": Nodegroup,
    "eks_fargate_profile": FargateProfile,
    "eks_addon": Addon,
    "eks_access_entry": AccessEntry,
    "eks_pod_identity_association": PodIdentityAssociation,
    "eks_identity_provider_config": IdentityProviderConfig,
}
