"""A cluster in EKS's own shape, and in the CloudFormation shape that amazon.cloud returns."""

from __future__ import annotations

from ..._core.trees import Json, Result, dig, given, without
from . import logs
from .kind import COMING, HISTORY, TABLE


def described(cluster: Json) -> Result:
    cluster = without(cluster, COMING, HISTORY)
    if "connectorConfig" in cluster:
        # The activation code lets a cluster register itself, so it is a credential.
        cluster = cluster | {"connectorConfig": without(cluster["connectorConfig"], "activationCode")}
    return TABLE.in_snake_case(cluster)


def access_details(cluster: Json) -> Json:
    """What IAM roles and a kubeconfig need. A cluster has them once it is ACTIVE."""
    return given(
        open_id_connect_issuer_url=dig(cluster, "identity.oidc.issuer"),
        certificate_authority_data=dig(cluster, "certificateAuthority.data"),
    )


def properties(cluster: Json) -> Json:
    state = ("status", "createdAt", "platformVersion", "health", "clientRequestToken", "connectorConfig")
    settings = described(without(cluster, *state, "identity", "certificateAuthority"))
    vpc = settings.get("resources_vpc_config", {})
    return (settings | access_details(cluster)) | given(
        resources_vpc_config=without(vpc, "vpc_id", "cluster_security_group_id") or None,
        cluster_security_group_id=vpc.get("cluster_security_group_id"),
        encryption_config_key_arn=dig(next(iter(cluster.get("encryptionConfig", [])), None), "provider.keyArn"),
        logging=logs.decode(cluster.get("logging")),
    )
