"""Each option: set at creation, and then updated or refused."""

import pytest

from plugins.module_utils._core.trees import put
from plugins.module_utils._eks.cluster.kind import TABLE

MODULE = "eks_cluster"
CONFIGURE = "eks:UpdateClusterConfig"
KEY = "arn:aws:kms:us-east-1:123456789012:key/11111111-2222-3333-4444-555555555555"
NODE_ROLE = "arn:aws:iam::123456789012:role/eks-node"
OUTPOST = "arn:aws:outposts:us-east-1:123456789012:outpost/op-0123456789abcdef0"
OFFICE = ["52.94.0.0/22"]
API = {"accessConfig": {"authenticationMode": "API"}}
POOL = {"nodePools": ["system"], "nodeRoleArn": NODE_ROLE}
NODES, PODS = [{"cidrs": ["172.16.0.0/18"]}], [{"cidrs": ["192.168.0.0/18"]}]
HYBRID = API | {"remoteNetworkConfig": {"remoteNodeNetworks": NODES}}
ENCRYPTED = {"encryptionConfig": [{"provider": {"keyArn": KEY}, "resources": ["secrets"]}]}
AUDITED = {"logging": {"clusterLogging": [{"types": ["api", "audit"], "enabled": True}]}}
GATEWAY = {"gatewayApi": {"crds": {"managed": True}}}
SCORING = {"type": "MostAllocated", "resources": [{"name": "cpu", "weight": 2}]}


def auto(enabled, balancing=None, **compute):
    return {
        "computeConfig": {"enabled": enabled, **compute},
        "storageConfig": {"blockStorage": {"enabled": enabled}},
        "kubernetesNetworkConfig": {"elasticLoadBalancing": {"enabled": enabled, **(balancing or {})}},
    }


def endpoint(public, private, **more):
    return {"resourcesVpcConfig": {"endpointPublicAccess": public, "endpointPrivateAccess": private, **more}}


def task(option, value):
    options = {"name": "quay"}
    put(options, option, value)
    return options


def newer(*row):
    return pytest.param(*row, marks=pytest.mark.locked_botocore)


def options_in(rows):
    return {getattr(row, "values", row)[0] for row in rows}


# Option, its new value, the cluster before, and the one request.
CONFIG_UPDATES = [
    (
        "resources_vpc_config.endpoint_public_access",
        False,
        {"vpc": {"endpointPrivateAccess": True}},
        endpoint(False, True),
    ),
    (
        "resources_vpc_config.endpoint_private_access",
        True,
        {"vpc": {"publicAccessCidrs": OFFICE}},
        endpoint(True, True, publicAccessCidrs=OFFICE),
    ),
    ("resources_vpc_config.public_access_cidrs", OFFICE, {}, endpoint(True, False, publicAccessCidrs=OFFICE)),
    newer(
        "resources_vpc_config.control_plane_egress_mode",
        "customer_routed",
        {},
        {"resourcesVpcConfig": {"controlPlaneEgressMode": "CUSTOMER_ROUTED"}},
    ),
    ("kubernetes_network_config.elastic_load_balancing.enabled", True, API, auto(True)),
    newer(
        "kubernetes_network_config.elastic_load_balancing.gateway_api.crds.managed",
        True,
        API | auto(True, **POOL),
        auto(True, GATEWAY, **POOL),
    ),
    ("compute_config.enabled", True, API, auto(True)),
    ("compute_config.node_pools", [], API | auto(True, **POOL), auto(True, nodePools=[])),
    (
        "compute_config.node_pools",
        ["general-purpose"],
        API | auto(True, **POOL),
        auto(True, nodePools=["general-purpose"], nodeRoleArn=NODE_ROLE),
    ),
    ("storage_config.block_storage.enabled", "true", API, auto(True)),
    (
        "logging",
        {"cluster_logging": {"enabled_types": [{"type": "audit"}, {"type": "controller_manager"}]}},
        AUDITED,
        {
            "logging": {
                "clusterLogging": [
                    {"types": ["controllerManager"], "enabled": True},
                    {"types": ["api"], "enabled": False},
                ]
            }
        },
    ),
    ("logging", {}, AUDITED, {"logging": {"clusterLogging": [{"types": ["api", "audit"], "enabled": False}]}}),
    (
        "access_config.authentication_mode",
        "API_AND_CONFIG_MAP",
        {},
        {"accessConfig": {"authenticationMode": "API_AND_CONFIG_MAP"}},
    ),
    ("upgrade_policy.support_type", "STANDARD", {}, {"upgradePolicy": {"supportType": "STANDARD"}}),
    ("zonal_shift_config.enabled", True, {}, {"zonalShiftConfig": {"enabled": True}}),
    (
        "remote_network_config",
        {"remote_pod_networks": PODS},
        HYBRID,
        {"remoteNetworkConfig": {"remoteNodeNetworks": NODES, "remotePodNetworks": PODS}},
    ),
    ("remote_network_config", {}, HYBRID, {"remoteNetworkConfig": {"remoteNodeNetworks": [], "remotePodNetworks": []}}),
    newer("deletion_protection", True, {}, {"deletionProtection": True}),
    newer("control_plane_scaling_config.tier", "tier-xl", {}, {"controlPlaneScalingConfig": {"tier": "tier-xl"}}),
    newer("kube_api_server_config", {"event_ttl": "30m"}, {}, {"kubeApiServerConfig": {"eventTtl": "30m"}}),
    newer(
        "kube_scheduler_config.node_resources_fit.scoring_strategy",
        SCORING,
        {},
        {"kubeSchedulerConfig": {"nodeResourcesFit": {"scoringStrategy": SCORING}}},
    ),
    newer(
        "kube_controller_manager_config",
        {"pod_gc_controller_config": {"terminated_pod_gc_threshold": "500"}},
        {},
        {"kubeControllerManagerConfig": {"podGcControllerConfig": {"terminatedPodGcThreshold": 500}}},
    ),
]
# These need the world's ids, another call or a second option, so each has a test of its own.
OTHER_UPDATES = {
    "version",
    "encryption_config",
    "compute_config.node_role_arn",
    "resources_vpc_config.subnet_ids",
    "resources_vpc_config.security_group_ids",
}
CREATE_ONLY = [
    ("role_arn", "arn:aws:iam::210987654321:role/eks-cluster"),
    ("kubernetes_network_config.service_ipv4_cidr", "172.20.0.0/16"),
    ("kubernetes_network_config.ip_family", "ipv6"),
    ("outpost_config", {"outpost_arns": [OUTPOST], "control_plane_instance_type": "m5.large"}),
]


def test_tables_cover_every_field():
    compared = [field for field in TABLE.fields if field.compared]
    assert {field.option for field in compared if field.update} == options_in(CONFIG_UPDATES) | OTHER_UPDATES
    assert {field.option for field in compared if not field.update} == options_in(CREATE_ONLY)


@pytest.mark.parametrize("wait", [True, False])
@pytest.mark.parametrize(("option", "value", "before", "sent"), CONFIG_UPDATES)
def test_setting_is_updated(run, aws, quay, option, value, before, sent, wait):
    quay.create(**before)
    # Without the wait, the second run meets the update still in progress.
    aws.eks.stall = not wait
    run.updates(MODULE, option, [(CONFIGURE, {"name": "quay", **sent})], wait=wait, **task(option, value))


@pytest.mark.parametrize("flat", [True, False])
def test_new_subnets_keep_the_security_groups(run, quay, world, flat):
    quay.create()
    option = "subnets" if flat else "resources_vpc_config.subnet_ids"
    sent = {"subnetIds": world.subnets, "securityGroupIds": world.security_groups[:1]}
    writes = [(CONFIGURE, {"name": "quay", "resourcesVpcConfig": sent})]
    result = run.updates(MODULE, option, writes, **task(option, world.subnets))
    assert result["plan"][0]["options"] == [option]


@pytest.mark.parametrize("option", ["security_groups", "resources_vpc_config.security_group_ids"])
def test_security_group_names_are_found_in_the_clusters_vpc(run, quay, world, option):
    quay.create()
    subnets = sorted(world.subnets[:2], reverse=True)
    sent = {"subnetIds": subnets, "securityGroupIds": world.security_groups[1:]}
    run.updates(MODULE, option, [(CONFIGURE, {"name": "quay", "resourcesVpcConfig": sent})], **task(option, "db"))


def test_auto_mode_gets_its_first_pool_and_role(run, quay):
    quay.create(**API | auto(True))
    writes = [(CONFIGURE, {"name": "quay", **auto(True, **POOL)})]
    compute = {"node_pools": ["system"], "node_role_arn": NODE_ROLE}
    run.updates(MODULE, "compute_config.node_role_arn", writes, name="quay", compute_config=compute)


def test_key_is_added_once_it_is_known_to_work(run, aws, quay):
    quay.create()
    kms = aws.client("kms")
    key, asymmetric = (kms.create_key(KeySpec=spec)["KeyMetadata"]["Arn"] for spec in ("SYMMETRIC_DEFAULT", "RSA_2048"))

    def with_key(arn):
        return {"name": "quay", "encryption_config": [{"provider": {"key_arn": arn}}]}

    run.refuses(MODULE, "does not exist", **with_key(KEY))
    run.refuses(MODULE, "must be symmetric", **with_key(asymmetric))
    run.refuses(MODULE, "cluster's region", **with_key(key.replace("us-east-1", "eu-west-1")))
    kms.disable_key(KeyId=key)
    run.refuses(MODULE, "is Disabled", **with_key(key))
    kms.enable_key(KeyId=key)
    sent = {"clusterName": "quay", "encryptionConfig": [{"provider": {"keyArn": key}, "resources": ["secrets"]}]}
    run.updates(MODULE, "encryption_config", [("eks:AssociateEncryptionConfig", sent)], **with_key(key))


def test_names_of_a_role_and_a_key_are_looked_up(run, aws, world):
    role = aws.client("iam").create_role(RoleName="quay-control", Path="/eks/", AssumeRolePolicyDocument="{}")["Role"]
    key = aws.client("kms").create_key()["KeyMetadata"]["Arn"]
    aws.client("kms").create_alias(AliasName="alias/quay", TargetKeyId=key)
    encryption = [{"provider": {"key_arn": "alias/quay"}}]
    result = run.converges(
        MODULE, name="quay", role_arn="quay-control", subnets=world.subnets, encryption_config=encryption
    )
    assert (result["role_arn"], result["result"]["properties"]["encryption_config_key_arn"]) == (role["Arn"], key)


def test_tags_are_updated_and_keep_their_keys(run, quay, world):
    quay.create(tags={"Old": "1"})
    arn = {"resourceArn": world.arn("eks", "cluster/quay")}
    writes = [
        ("eks:UntagResource", arn | {"tagKeys": ["Old"]}),
        ("eks:TagResource", arn | {"tags": {"CostCenter": "7"}}),
    ]
    result = run.updates(MODULE, "tags", writes, name="quay", tags={"CostCenter": 7})
    assert result["tags"] == result["result"]["properties"]["tags"] == {"CostCenter": "7"}


@pytest.mark.parametrize(("option", "value"), CREATE_ONLY)
def test_create_only_setting_is_refused(run, quay, option, value):
    quay.create()
    run.refuses(MODULE, f"cannot change {option} from", "only at creation", tags={"a": "b"}, **task(option, value))


@pytest.mark.parametrize(
    ("option", "value", "before", "message"),
    [
        ("access_config.authentication_mode", "CONFIG_MAP", API, "only forward"),
        ("encryption_config", [], ENCRYPTED, "neither replaced nor removed"),
        ("encryption_config", [{"provider": {"key_arn": KEY[:-1] + "6"}}], ENCRYPTED, "neither replaced nor removed"),
        ("compute_config.node_role_arn", NODE_ROLE + "2", API | auto(True, **POOL), "fixed while Auto Mode is on"),
        newer(
            "resources_vpc_config.control_plane_egress_mode",
            "AWS_MANAGED",
            {"vpc": {"controlPlaneEgressMode": "CUSTOMER_ROUTED"}},
            "no way back",
        ),
    ],
)
def test_one_way_setting_is_refused(run, quay, option, value, before, message):
    quay.create(**before)
    run.refuses(MODULE, f"cannot change {option}", message, tags={"a": "b"}, **task(option, value))


def test_subnets_of_another_vpc_are_refused(run, aws, quay, world):
    quay.create()
    ec2 = aws.client("ec2")
    vpc = ec2.create_vpc(CidrBlock="10.99.0.0/16")["Vpc"]["VpcId"]
    subnets = [ec2.create_subnet(VpcId=vpc, CidrBlock=f"10.99.{n}.0/24")["Subnet"]["SubnetId"] for n in (0, 1)]
    run.refuses(MODULE, f"from {world.vpc} to {vpc}", name="quay", subnets=subnets, tags={"a": "b"})


@pytest.mark.locked_botocore
def test_creation_with_every_setting(run, world):
    vpc = {"subnetIds": world.subnets, "securityGroupIds": world.security_groups, "publicAccessCidrs": OFFICE}
    request = {
        "name": "quay",
        "version": "1.33",
        "roleArn": world.role("eks-cluster"),
        **endpoint(True, True, controlPlaneEgressMode="CUSTOMER_ROUTED", **vpc),
        **auto(True, GATEWAY, **POOL),
        **AUDITED,
        **ENCRYPTED,
        "outpostConfig": {
            "outpostArns": [OUTPOST],
            "controlPlaneInstanceType": "m5.large",
            "controlPlanePlacement": {"groupName": "racks", "spreadLevel": "rack"},
            "etcdInstanceType": "m5.large",
            "etcdPlacement": {"spreadLevel": "host"},
        },
        "accessConfig": {"authenticationMode": "API", "bootstrapClusterCreatorAdminPermissions": False},
        "bootstrapSelfManagedAddons": False,
        "upgradePolicy": {"supportType": "STANDARD"},
        "zonalShiftConfig": {"enabled": True},
        "remoteNetworkConfig": {"remoteNodeNetworks": NODES, "remotePodNetworks": PODS},
        "deletionProtection": True,
        "controlPlaneScalingConfig": {"tier": "tier-2xl"},
        "kubeApiServerConfig": {"eventTtl": "1h", "serviceNodePortRange": {"minPort": 30000, "maxPort": 31000}},
        "kubeSchedulerConfig": {"nodeResourcesFit": {"scoringStrategy": SCORING}},
        "kubeControllerManagerConfig": {
            "podGcControllerConfig": {"terminatedPodGcThreshold": 100},
            "horizontalPodAutoscalerControllerConfig": {"horizontalPodAutoscalerSyncPeriod": "10s"},
        },
        "tags": {"CostCenter": "7"},
    }
    request["kubernetesNetworkConfig"] |= {"ipFamily": "ipv4", "serviceIpv4Cidr": "172.20.0.0/16"}
    # AWS's own JSON is a valid task.
    assert run.converges(MODULE, wait=True, **request).writes == [("eks:CreateCluster", request)]
    run.unchanged(MODULE, name="quay", kube_api_server_config={"event_ttl": "60m"})


def test_creation_leaves_out_what_only_clears(run, world):
    role, empty = world.role("eks-cluster"), {"logging": {}, "encryption_config": [], "remote_network_config": {}}
    result = run.converges(MODULE, name="quay", role_arn=role, subnets=world.subnets, **empty)
    sent = {"name": "quay", "roleArn": role, "resourcesVpcConfig": {"subnetIds": world.subnets}}
    assert result.writes == [("eks:CreateCluster", sent)]


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": None}, "name is required"),
        ({"name": "my cluster"}, "name must be letters"),
        ({"name": "arn:aws:eks:eu-west-1:123456789012:cluster/quay"}, "is in region eu-west-1"),
        ({"name": "arn:aws:eks:us-east-1:210987654321:cluster/quay"}, "210987654321"),
        ({"version": "1.33.2"}, "minor version such as"),
        ({"version": [1]}, "single value"),
        ({"subnets": ["subnet-1"]}, "at least two subnets"),
        ({"resources_vpc_config": {"subnet_ids": ["subnet-1", "subnet-2"]}}, "have different values"),
        ({"security_groups": [f"sg-{n}" for n in range(6)]}, "at most 5 items"),
        ({"security_groups": ["nobody"]}, "security group 'nobody'"),
        ({"resources_vpc_config": {"endpoint_public_access": False}}, "cannot both be false"),
        ({"resources_vpc_config": {"public_access_cidrs": []}}, "may take as everyone"),
        ({"resources_vpc_config": {"public_access_cidrs": ["52.94.0.1"]}}, "takes CIDR blocks"),
        ({"kubernetes_network_config": {"service_ipv4_cidr": "10.0.0.0/8"}}, "from /12 to /24"),
        ({"logging": {"cluster_logging": {"enabled_type": ["api"]}}}, "nearest valid one is 'enabled_types'"),
        ({"logging": {"cluster_logging": {"enabled_types": [{}]}}}, "type"),
        ({"encryption_config": [{"resources": ["secrets"]}]}, "provider"),
        ({"compute_config": {"enabled": True}}, "Auto Mode needs access_config.authentication_mode"),
        ({"compute_config": {"node_pools": ["system"]}}, "need Auto Mode"),
        (API | {"compute_config": {"enabled": True, "node_pools": ["system"]}}, "needs compute_config.node_role_arn"),
        (auto(True) | {"storageConfig": {"blockStorage": {"enabled": False}}}, "must agree"),
        (API | {"remote_network_config": {"remote_pod_networks": PODS}}, "needs remote_node_networks"),
        newer({"rollback_config": {"timeout_minutes": 5}}, "at least 120"),
    ],
)
def test_bad_input_is_refused(run, quay, world, options, message, exists):
    if exists:
        quay.create()
    valid = {"name": "quay", "role_arn": world.role("eks-cluster"), "subnets": world.subnets[:2], "tags": {"a": "b"}}
    run.refuses(MODULE, message, **valid | options)


def test_creation_names_what_it_needs(run):
    run.refuses(MODULE, "needs role_arn and resources_vpc_config.subnet_ids", name="quay")


def test_private_cluster_reports_the_default_networks_as_none(run, aws, quay):
    quay.create(vpc={"endpointPublicAccess": False, "endpointPrivateAccess": True})
    aws.eks.clusters["quay"].view["resourcesVpcConfig"]["publicAccessCidrs"] = []
    vpc = {"endpoint_public_access": False, "public_access_cidrs": ["0.0.0.0/0"]}
    run.unchanged(MODULE, name="quay", resources_vpc_config=vpc)


@pytest.mark.locked_botocore
def test_default_weights_match_when_aws_reports_none(run, quay):
    quay.create(kubeSchedulerConfig={"nodeResourcesFit": {"scoringStrategy": {"type": "LeastAllocated"}}})
    weights = {"resources": [{"name": "memory", "weight": 1}, {"name": "cpu"}]}
    run.unchanged(MODULE, **task("kube_scheduler_config.node_resources_fit.scoring_strategy", weights))


def test_cluster_without_a_vpc_can_be_tagged(run, aws, quay):
    quay.create()
    del aws.eks.clusters["quay"].view["resourcesVpcConfig"]
    assert run.converges(MODULE, name="quay", tags={"a": "b"})["tags"] == {"a": "b"}


@pytest.mark.locked_botocore
def test_spread_level_is_compared_only_if_eks_reports_it(run, aws, quay):
    placement = {"groupName": "racks", "spreadLevel": "rack"}
    outpost = {"outpostArns": [OUTPOST], "controlPlaneInstanceType": "m5.large", "controlPlanePlacement": placement}
    quay.create(outpostConfig=outpost)
    task = {"name": "quay", "outpost_config": {"control_plane_placement": {"spread_level": "host"}}}
    run.refuses(MODULE, "only at creation", **task)
    del aws.eks.clusters["quay"].view["outpostConfig"]["controlPlanePlacement"]["spreadLevel"]
    run.unchanged(MODULE, **task)
