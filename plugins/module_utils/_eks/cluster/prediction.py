"""The cluster as a previewed task would leave it."""

from __future__ import annotations

from copy import deepcopy

from ..._core.compare.plan import Plan
from ..._core.compare.rules import overlay
from ..._core.engine.task import Task
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, dig, put, without
from .kind import COMING, HISTORY, SETTLED, TABLE
from .lookups import default_version


def predicted_cluster(task: Task, after: Live, plan: Plan) -> Live:
    # The update in progress would end first.
    cluster = Live(deepcopy(without(TABLE.view(after), COMING, HISTORY)))
    for path, value in plan.sets.items():
        put(cluster, path, deepcopy(value))
    if plan.kind == "create":
        cluster = Live(overlay(without(cluster, "bootstrapSelfManagedAddons"), _new_cluster(task, cluster)))
        cluster["accessConfig"].pop("bootstrapClusterCreatorAdminPermissions", None)
    elif "version" in plan.sets:
        cluster["platformVersion"] = PLACEHOLDER
    vpc = cluster.get("resourcesVpcConfig", {})
    if vpc.get("endpointPublicAccess") and vpc.get("publicAccessCidrs") == []:
        is_ipv6 = dig(cluster, "kubernetesNetworkConfig.ipFamily") == "ipv6"
        vpc["publicAccessCidrs"] = ["0.0.0.0/0", "::/0"] if is_ipv6 else ["0.0.0.0/0"]
    if dig(cluster, "computeConfig.enabled") is False:
        cluster["computeConfig"] = {"enabled": False, "nodePools": []}
    return cluster | {"status": SETTLED["status"]}


def gives_creator_an_entry(request: Json) -> bool:
    access = request.get("accessConfig", {})
    takes_entries = access.get("authenticationMode", "CONFIG_MAP") != "CONFIG_MAP"
    return takes_entries and access.get("bootstrapClusterCreatorAdminPermissions", True)


def _new_cluster(task: Task, request: Json) -> Json:
    """What AWS adds to a create request."""
    added = SETTLED | {
        "version": request.get("version") or default_version(task) or PLACEHOLDER,
        "resourcesVpcConfig": {
            "endpointPublicAccess": True,
            "endpointPrivateAccess": False,
            "publicAccessCidrs": [],
            "securityGroupIds": [],
        },
        "tags": {},
    }
    for field in TABLE.fields:
        if field.rule.default is not None and TABLE.shape(field):
            put(added, field.path, field.rule.default)
    for path in (
        *("createdAt", "platformVersion", "endpoint", "certificateAuthority.data", "identity.oidc.issuer"),
        *("resourcesVpcConfig.vpcId", "resourcesVpcConfig.clusterSecurityGroupId"),
    ):
        put(added, path, PLACEHOLDER)
    return added
