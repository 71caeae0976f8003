"""The kind "EKS cluster", which every other EKS resource lives in."""

from __future__ import annotations

from ..._core.aws.arns import check_identity, check_region, name_of
from ..._core.aws.reader import Reader
from ..._core.compare.fields import Field, Table
from ..._core.compare.rules import UNORDERED, Rule, overlay
from ..._core.compare.tags import Tagging
from ..._core.errors import KnownError
from ..._core.iam.facts import Need, calls, passes
from ..._core.input.options import Option, Raw
from ..._core.kinds.kind import Kind, Lifecycle
from ..._core.trees import Json, Live, dig
from ..._shared.references import KMS_KEY, ROLE
from . import logs

CONFIGURE = "eks:UpdateClusterConfig"
CHANGE_VERSION = "eks:UpdateClusterVersion"
DELETE = "eks:DeleteCluster"
# Our addition to a cluster that was read: what the update in progress sets, in the shape of the create request.
COMING = "comingSettings"
# Another: what the task knows of its updates.
HISTORY = "updateHistory"
# Another, for a deletion with cascade: its children, under their names in the diff.
CHILDREN = "children"

_SECONDS = {"s": 1, "m": 60, "h": 3600}


def _same_duration(one: str, other: str) -> bool:
    def seconds(text: str) -> int | str:
        return int(text[:-1]) * _SECONDS[text[-1]] if text[:-1].isdigit() and text[-1] in _SECONDS else text

    return seconds(one) == seconds(other)


def _view(cluster: Live) -> Json:
    """The cluster as the update in progress will leave it, so that this update is not planned again."""
    coming = cluster.get(COMING, {})
    return overlay(coming, cluster) | {"logging": logs.switched(cluster.get("logging"), coming.get("logging", {}))}


_NAME = Rule(pattern=(r"[0-9A-Za-z][0-9A-Za-z_-]*", "letters, digits, - and _, starting with a letter or digit"))
_DURATION = Rule(same=_same_duration, pattern=(r"[0-9]{1,9}[smh]", "a duration in one unit, such as 15s, 30m or 1h"))
_NETWORKS = Rule(members={"cidrs": UNORDERED})
_WEIGHTS = Rule(
    unordered=True,
    default=[{"name": "cpu", "weight": 1}, {"name": "memory", "weight": 1}],
    members={"weight": Rule(default=1)},
)
_PORT = Rule(limit=(1, 65535))
# EKS does not always report the level that a cluster was created with.
_PLACEMENT = Rule(members={"spreadLevel": Rule(default="", same=lambda wanted, live: live in (wanted, ""))})

# A field's `update` names the kind of update, of which EKS takes one per call.
TABLE = Table(
    "eks:CreateCluster",
    Field("name", str, rule=_NAME, compared=False, encode=name_of),
    Field("version", Option(Raw, refuses_empty=True), update="version"),
    Field("role_arn", str, rule=Rule(refers=ROLE), required=True),
    Field("resources_vpc_config.subnet_ids", [str], update="placement", rule=UNORDERED, required=True),
    Field(
        "resources_vpc_config.security_group_ids", [str], update="placement", rule=Rule(unordered=True, limit=(0, 5))
    ),
    Field("resources_vpc_config.endpoint_public_access", bool, update="endpoint", initial=True),
    Field("resources_vpc_config.endpoint_private_access", bool, update="endpoint"),
    Field(
        "resources_vpc_config.public_access_cidrs",
        [str],
        update="endpoint",
        rule=Rule(unordered=True, limit=(0, 40)),
        initial=["0.0.0.0/0"],
    ),
    Field("resources_vpc_config.control_plane_egress_mode", str, update="egress", rule=Rule(default="AWS_MANAGED")),
    Field("kubernetes_network_config.service_ipv4_cidr", str),
    Field("kubernetes_network_config.ip_family", str, rule=Rule(default="ipv4")),
    Field("kubernetes_network_config.elastic_load_balancing.enabled", bool, update="auto mode"),
    Field("kubernetes_network_config.elastic_load_balancing.gateway_api.crds.managed", bool, update="auto mode"),
    Field("compute_config.enabled", bool, update="auto mode"),
    Field("compute_config.node_pools", [str], update="auto mode", rule=UNORDERED),
    Field("compute_config.node_role_arn", str, update="auto mode", rule=Rule(refers=ROLE)),
    Field("storage_config.block_storage.enabled", bool, update="auto mode"),
    Field("logging", logs.OPTION, update="logging", rule=logs.RULE, encode=logs.encode, decode=logs.decode),
    Field(
        "encryption_config",
        [{"provider": Option({"key_arn": Option(str, required=True)}, required=True), "resources": [str]}],
        update="encryption",
        rule=Rule(
            members={
                "resources": Rule(default=["secrets"], pattern=("secrets", "secrets")),
                "provider": Rule(members={"keyArn": Rule(refers=KMS_KEY)}),
            }
        ),
    ),
    Field(
        "outpost_config",
        {
            "outpost_arns": [str],
            "control_plane_instance_type": str,
            "control_plane_placement": {"group_name": str, "spread_level": str},
            "etcd_instance_type": str,
            "etcd_placement": {"spread_level": str},
        },
        rule=Rule(members={"outpostArns": Rule(limit=(1, 1)), "controlPlanePlacement": _PLACEMENT}),
    ),
    Field("access_config.authentication_mode", str, update="access", rule=Rule(default="CONFIG_MAP")),
    Field("access_config.bootstrap_cluster_creator_admin_permissions", bool, compared=False),
    Field("bootstrap_self_managed_addons", bool, compared=False),
    Field("upgrade_policy.support_type", str, update="support", rule=Rule(default="EXTENDED")),
    Field("zonal_shift_config.enabled", bool, update="zonal shift"),
    Field(
        "remote_network_config",
        {"remote_node_networks": [{"cidrs": [str]}], "remote_pod_networks": [{"cidrs": [str]}]},
        update="remote networks",
        rule=Rule(members={"remoteNodeNetworks": _NETWORKS, "remotePodNetworks": _NETWORKS}),
        cleared={"remoteNodeNetworks": [], "remotePodNetworks": []},
    ),
    Field("deletion_protection", bool, update="protection"),
    Field("control_plane_scaling_config.tier", str, update="tier", rule=Rule(default="standard")),
    Field(
        "kube_api_server_config",
        {"event_ttl": str, "service_node_port_range": {"min_port": int, "max_port": int}},
        update="components",
        rule=Rule(
            members={"eventTtl": _DURATION, "serviceNodePortRange": Rule(members={"minPort": _PORT, "maxPort": _PORT})}
        ),
    ),
    Field(
        "kube_scheduler_config.node_resources_fit.scoring_strategy",
        {"type": str, "resources": [{"name": str, "weight": int}]},
        update="components",
        rule=Rule(members={"resources": _WEIGHTS}),
    ),
    Field(
        "kube_controller_manager_config",
        {
            "pod_gc_controller_config": {"terminated_pod_gc_threshold": int},
            "horizontal_pod_autoscaler_controller_config": {"horizontal_pod_autoscaler_sync_period": str},
        },
        update="components",
        rule=Rule(
            members={
                "horizontalPodAutoscalerControllerConfig": Rule(
                    members={"horizontalPodAutoscalerSyncPeriod": _DURATION}
                )
            }
        ),
    ),
    described_by=("eks:DescribeCluster", "cluster"),
    tags=Tagging("eks"),
    view=_view,
)

# These steer a change of version and describe nothing.
VERSION_TABLE = Table(
    CHANGE_VERSION,
    Field("skip_readiness_checks", bool, api="force"),
    Field("rollback_config.timeout_minutes", int, rule=Rule(limit=(120, 10080))),
)

# community.aws's options, and their twins under resources_vpc_config.
FLAT_OPTIONS = {"subnets": "subnet_ids", "security_groups": "security_group_ids"}

AUTO_MODE_SWITCHES = (
    "computeConfig.enabled",
    "storageConfig.blockStorage.enabled",
    "kubernetesNetworkConfig.elasticLoadBalancing.enabled",
)

SETTLED: Json = {"status": "ACTIVE", "health": {"issues": []}}
NOT_FOUND = (KnownError("ResourceNotFoundException"), KnownError("ClientException", "No cluster found"))

# For IAM: the cluster that a request names, and the reads that follow an update.
CLUSTER_ARN = "eks:cluster/{clusterName|name}"
UPDATE_READS = "eks:DescribeCluster ListUpdates DescribeUpdate"
_SECRETS_KEY = Need("kms:DescribeKey CreateGrant", ["kms:key/{encryptionConfig.provider.keyArn}"])
_READINESS_READS = (
    "eks:ListNodegroups DescribeNodegroup ListAddons DescribeAddon ListFargateProfiles DescribeFargateProfile"
    " ListInsights DescribeInsight"
)


def health_issues(resource: Json) -> str:
    """EKS's account of what is wrong with a cluster or one of its children."""
    issues = dig(resource, "health.issues") or []
    return "; ".join(f"{issue.get('code')}: {issue.get('message', '').rstrip('.')}" for issue in issues)


def _describe(aws: Reader, names: list[str], _parent: str) -> list[Live]:
    reply = aws.find("eks:DescribeCluster", {"name": names[0]}, *NOT_FOUND)
    return [] if reply is None else [Live({"name": names[0]} | reply["cluster"])]


CLUSTER = Kind(
    id="eks:cluster",
    noun="EKS cluster",
    table=TABLE,
    named_by=["name"],
    name="name",
    describe=_describe,
    listing=lambda aws, _parent: aws.items("eks:ListClusters", {}, "clusters"),
    lifecycle=Lifecycle(
        busy=("PENDING", "CREATING", "UPDATING"),
        leaving=("DELETING",),
        failed=("FAILED",),
        delete_failed=("FAILED",),
        races=(
            *NOT_FOUND,
            KnownError("InvalidRequestException", "already"),
            *(
                KnownError("InvalidParameterException", text)
                for text in ("already", "No changes needed", "mode update", "version update")
            ),
        ),
        reason=health_issues,
    ),
    permissions=[
        calls("eks:DescribeCluster ListInsights DescribeInsight DescribeInsightsRefresh", CLUSTER_ARN),
        calls(
            "eks:ListUpdates DescribeUpdate",
            CLUSTER_ARN,
            "eks:nodegroup/{clusterName|name}/{nodegroupName=*}/*",
            "eks:addon/{clusterName|name}/{addonName=*}/*",
        ),
        calls(
            "eks:CreateCluster",
            also=[
                Need("eks:TagResource", [CLUSTER_ARN], "tags"),
                passes("roleArn", "computeConfig.nodeRoleArn"),
                Need("iam:CreateServiceLinkedRole", ["iam:role/aws-service-role/eks.amazonaws.com/*"]),
                _SECRETS_KEY,
            ],
            later=f"{UPDATE_READS} {_READINESS_READS} ListAssociatedAccessPolicies",
        ),
        calls(
            "eks:UpdateClusterConfig AssociateEncryptionConfig",
            CLUSTER_ARN,
            also=[passes("computeConfig.nodeRoleArn"), _SECRETS_KEY],
            later=UPDATE_READS,
        ),
        calls(
            "eks:DeleteCluster",
            CLUSTER_ARN,
            later=f"{UPDATE_READS} ec2:DescribeInstances DescribeVolumes iam:GetOpenIDConnectProvider"
            " elbv2:DescribeLoadBalancers DescribeTags",
        ),
        calls("eks:StartInsightsRefresh", CLUSTER_ARN, later="eks:DescribeInsightsRefresh"),
        # An upgrade is checked again before each further version, and its insights may by then need a refresh.
        calls(
            "eks:UpdateClusterVersion",
            CLUSTER_ARN,
            later=f"{UPDATE_READS} {_READINESS_READS} StartInsightsRefresh DescribeInsightsRefresh"
            " ec2:DescribeInstances DescribeSecurityGroups autoscaling:DescribeAutoScalingGroups",
        ),
    ],
)


def read_cluster(aws: Reader, reference: str) -> Live | None:
    """The cluster with this name or ARN, or None."""
    check_region(reference, aws.region, "the cluster")
    cluster = CLUSTER.read(aws, name_of(reference))
    if cluster:
        check_identity(reference, cluster["arn"], "the cluster")
    return cluster
