"""What a change of a cluster disrupts, what it may not cause unasked, and what it leaves."""

import pytest

from plugins.module_utils._core.aws.model import input_shape
from plugins.module_utils._eks.cluster.effects import disruptions_of

MODULE = "eks_cluster"
QUAY = {"name": "quay", "wait": True}
ABSENT = QUAY | {"state": "absent"}
TO_API = QUAY | {"access_config": {"authentication_mode": "API"}}
OFFICE, DESK = "52.94.0.0/22", "52.94.0.8/32"
BOTH = {"endpointPrivateAccess": True, "publicAccessCidrs": [OFFICE]}
NODES_CUT_OFF = "cuts off nodes whose public addresses are not in public_access_cidrs"
OWNED = [{"Key": "kubernetes.io/cluster/quay", "Value": "owned"}]
locked = pytest.mark.locked_botocore


def test_empty_version_is_refused(run, quay):
    quay.create()
    run.refuses(MODULE, "version", **QUAY, version="")
    run.unchanged(MODULE, **QUAY, version=None)


@pytest.mark.parametrize(
    ("before", "wanted", "disruptions"),
    [
        (BOTH, {"endpoint_public_access": False}, ["closes the public endpoint"]),
        (BOTH, {"endpoint_private_access": False}, ["closes the private endpoint", NODES_CUT_OFF]),
        (BOTH, {"public_access_cidrs": [DESK]}, [f"narrows access to the public endpoint ({OFFICE})"]),
        ({}, {"public_access_cidrs": [DESK]}, ["narrows access to the public endpoint (0.0.0.0/0)", NODES_CUT_OFF]),
        (BOTH, {"public_access_cidrs": ["52.94.0.0/16"]}, []),
        ({"publicAccessCidrs": [DESK]}, {"public_access_cidrs": [DESK, "54.239.0.0/28"]}, []),
        ({}, {"endpoint_private_access": True}, []),
        ({"endpointPrivateAccess": True}, {"endpoint_private_access": False}, ["closes the private endpoint"]),
        (BOTH, {"public_access_cidrs": ["52.94.0.0/24"]}, [f"narrows access to the public endpoint ({OFFICE})"]),
    ],
)
def test_endpoint_changes_are_done_and_shown(run, quay, before, wanted, disruptions):
    quay.create(vpc=before)
    assert run.converges(MODULE, **QUAY, resources_vpc_config=wanted)["change"]["disruptions"] == disruptions


def test_other_losses_are_shown(run, quay, world):
    quay.create(
        accessConfig={"authenticationMode": "API"},
        logging={"clusterLogging": [{"types": ["audit"], "enabled": True}]},
        remoteNetworkConfig={"remoteNodeNetworks": [{"cidrs": ["172.16.0.0/18"]}]},
    )
    result = run.converges(
        MODULE, **QUAY, logging={}, security_groups=world.security_groups[1:], remote_network_config={}
    )
    assert result["change"]["disruptions"] == [
        "stops control plane logs (audit)",
        f"detaches security groups from the control plane ({world.security_groups[0]})",
        "cuts off hybrid nodes or their pods (172.16.0.0/18)",
    ]


def test_networks_of_a_closed_endpoint_are_no_difference(run, quay):
    quay.create(vpc=BOTH | {"endpointPublicAccess": False})
    run.unchanged(MODULE, **QUAY, resources_vpc_config={"public_access_cidrs": [DESK]})
    quay.aws.eks.clusters["quay"].view["resourcesVpcConfig"]["publicAccessCidrs"] = ["0.0.0.0/0"]
    run.refuses(MODULE, "the whole internet", **QUAY, resources_vpc_config={"endpoint_public_access": True})
    meant = {"endpoint_public_access": True, "public_access_cidrs": ["0.0.0.0/0"]}
    assert "whole internet" in run(MODULE, check=True, **QUAY, resources_vpc_config=meant)["change"]["disruptions"][0]
    opened = {"public_access_cidrs": [DESK], "endpoint_public_access": True}
    result = run.converges(MODULE, **QUAY, resources_vpc_config=opened)
    assert result["resources_vpc_config"]["public_access_cidrs"] == [DESK]


def administrator(world, **scope):
    policy = {"policy_arn": "AmazonEKSClusterAdminPolicy", "access_scope": scope or {"type": "cluster"}}
    return {"cluster_name": "quay", "principal_arn": world.role("admin"), "access_policies": [policy]}


def test_leaving_aws_auth_needs_an_administrator(run, quay, world):
    quay.create()
    for check in (True, False):
        run.refuses(MODULE, "no access entry that is an administrator", "API_AND_CONFIG_MAP", check=check, **TO_API)
    assert run(MODULE, check=True, **TO_API, allow_disruption=True)["changed"]


def test_administrator_of_a_namespace_is_not_enough(run, quay, world):
    quay.create(
        accessConfig={"authenticationMode": "API_AND_CONFIG_MAP", "bootstrapClusterCreatorAdminPermissions": False}
    )
    run("eks_access_entry", **administrator(world, namespaces=["shop"]))
    run.refuses(MODULE, "administrator", **TO_API)


def test_leaving_aws_auth_in_the_right_order_needs_no_consent(run, preview, quay, world):
    quay.create()
    quay.add_nodes()
    for runner in (preview, run):
        runner(MODULE, **QUAY, access_config={"authentication_mode": "API_AND_CONFIG_MAP"})
        runner("eks_access_entry", **administrator(world))
        assert runner(MODULE, **TO_API)["change"]["disruptions"] == ["ends all access through aws-auth"]


def test_leaving_aws_auth_needs_entries_for_self_managed_nodes(run, aws, quay):
    iam = aws.client("iam")
    role = iam.create_role(RoleName="quay-own", Path="/eks/", AssumeRolePolicyDocument="{}")["Role"]["Arn"]
    iam.create_instance_profile(InstanceProfileName="quay-own-profile")
    iam.add_role_to_instance_profile(InstanceProfileName="quay-own-profile", RoleName="quay-own")
    quay.create(accessConfig={"authenticationMode": "API_AND_CONFIG_MAP"})
    quay.add_own_nodes(IamInstanceProfile={"Name": "quay-own-profile"})
    assert "administrator" not in run.refuses(MODULE, "has no access entry (quay-own)", **TO_API)["msg"]
    quay.eks.create_access_entry(clusterName="quay", principalArn=role)
    run.refuses(MODULE, "quay-own", **TO_API)
    quay.eks.delete_access_entry(clusterName="quay", principalArn=role)
    quay.eks.create_access_entry(clusterName="quay", principalArn=role, type="EC2_LINUX")
    aws.inject("denied", "eks:ListAccessEntries")
    run.refuses(MODULE, "needs eks:ListAccessEntries", **TO_API)
    run.converges(MODULE, **TO_API)


def test_leaving_aws_auth_needs_an_entry_for_hybrid_nodes(run, quay, world):
    remote = {"remoteNodeNetworks": [{"cidrs": ["172.16.0.0/18"]}]}
    quay.create(accessConfig={"authenticationMode": "API_AND_CONFIG_MAP"}, remoteNetworkConfig=remote)
    run.refuses(MODULE, "HYBRID_LINUX", **TO_API)
    quay.eks.create_access_entry(clusterName="quay", principalArn=world.role("eks-node"), type="HYBRID_LINUX")
    run.converges(MODULE, **TO_API)


@pytest.fixture
def automatic(quay, world):
    """The ids of an Auto Mode cluster's nodes, which are all in the pool `system`."""
    quay.create(
        accessConfig={"authenticationMode": "API"},
        computeConfig={
            "enabled": True,
            "nodePools": ["system", "general-purpose"],
            "nodeRoleArn": world.role("eks-node"),
        },
        storageConfig={"blockStorage": {"enabled": True}},
        kubernetesNetworkConfig={"elasticLoadBalancing": {"enabled": True}},
    )
    tags = {"eks:kubernetes-node-pool-name": "system", "kubernetes.io/cluster/quay": "owned"}
    quay.add_instances({"eks:eks-cluster-name": "pier", "eks:kubernetes-node-pool-name": "system"})
    return ", ".join(quay.add_instances(tags | {"eks:eks-cluster-name": "quay"}, 2))


@locked
def test_auto_mode_nodes_go_only_with_cascade(run, aws, automatic):
    for check in (True, False):
        run.refuses(MODULE, f"terminates Auto Mode nodes ({automatic})", "cascade: true", check=check, **ABSENT)
    aws.inject("denied", "ec2:DescribeInstances")
    run.refuses(MODULE, "needs ec2:DescribeInstances", **ABSENT)
    result = run.converges(MODULE, **ABSENT, cascade=True)
    assert (
        f"terminates Auto Mode nodes ({automatic})" in result["change"]["disruptions"] and "left_behind" not in result
    )


def test_pool_with_nodes_is_not_dropped_unasked(run, automatic):
    run.refuses(MODULE, automatic, "Keep system", **QUAY, compute_config={"node_pools": ["general-purpose"]})
    assert run.converges(MODULE, **QUAY, compute_config={"node_pools": ["system"]})["change"]["disruptions"] == []


def test_deletion_after_auto_mode_went_off_needs_no_consent(run, preview, automatic):
    off = {"enabled": False}
    for runner in (preview, run):
        runner(
            MODULE,
            **QUAY,
            compute_config=off,
            storage_config={"block_storage": off},
            kubernetes_network_config={"elastic_load_balancing": off},
        )
        assert runner(MODULE, **ABSENT)["change"]["disruptions"] == ["deletes"]


def test_self_managed_nodes_are_not_cut_off_unasked(run, quay):
    quay.create()
    (node,) = quay.add_own_nodes()
    run.refuses(MODULE, f"cuts off self-managed nodes ({node})", **ABSENT)
    assert run.converges(MODULE, **ABSENT, allow_disruption=True)["left_behind"] == [f"instances ({node})"]


def test_deletion_after_the_nodes_were_counted_down_needs_no_consent(run, preview, quay):
    quay.create()
    quay.add_own_nodes()
    for runner in (preview, run):
        runner("ec2_exact_count", exact_count=0, count_tag={"kubernetes.io/cluster/quay": "owned"})
        assert runner(MODULE, **ABSENT)["changed"]


def test_deletion_names_what_it_leaves(run, aws, quay, world):
    quay.create(logging={"clusterLogging": [{"types": ["audit"], "enabled": True}]})
    provider = run("eks_oidc_provider", cluster_name="quay")["arn"]
    claimed = [{"ResourceType": "volume", "Tags": OWNED}]
    volume = aws.client("ec2").create_volume(AvailabilityZone=world.zones[0], Size=1, TagSpecifications=claimed)
    subnets, listener = world.subnets[:2], {"Protocol": "tcp", "LoadBalancerPort": 80, "InstancePort": 80}
    aws.client("elb").create_load_balancer(
        LoadBalancerName="classic", Listeners=[listener], Subnets=subnets, Tags=OWNED
    )
    for name, cluster in (("ingress", "quay"), ("other", "pier")):
        tags = [{"Key": "elbv2.k8s.aws/cluster", "Value": cluster}]
        aws.client("elbv2").create_load_balancer(Name=name, Subnets=subnets, Tags=tags)
    assert run.converges(MODULE, **ABSENT)["left_behind"] == [
        f"OIDC provider ({provider})",
        "load balancers (classic, ingress)",
        f"volumes ({volume['VolumeId']})",
        "log group (/aws/eks/quay/cluster)",
    ]
    aws.client("ec2").delete_volume(VolumeId=volume["VolumeId"])


def test_provider_that_an_earlier_task_removes_is_not_left(run, preview, quay):
    quay.create()
    run("eks_oidc_provider", cluster_name="quay")
    preview("eks_oidc_provider", cluster_name="quay", state="absent")
    assert "left_behind" not in preview(MODULE, **ABSENT)


def test_create_only_leaves_a_setting_under_each_of_its_names(run, quay, world):
    quay.create(version="1.33")
    run.refuses(MODULE, "create_only: [version]", **QUAY, version="1.32")
    run.unchanged(MODULE, **QUAY, version="1.32", create_only=["version"])
    run.unchanged(MODULE, **QUAY, subnets=world.subnets, create_only=["resources_vpc_config"])
    run.unchanged(MODULE, **QUAY, resources_vpc_config={"subnet_ids": world.subnets}, create_only=["subnets"])
    run.unchanged(MODULE, **QUAY, storage_config={"block_storage": {"enabled": True}}, create_only=["compute_config"])


def test_predicted_pod_identity_goes_with_its_cluster(preview, quay, world):
    quay.create()
    identity = {
        "cluster_name": "quay",
        "namespace": "shop",
        "service_account": "web",
        "role_arn": world.role("eks-pod"),
    }
    preview("eks_pod_identity_association", **identity)
    preview(MODULE, **ABSENT)
    preview(MODULE, **QUAY, role_arn=world.role("eks-cluster"), subnets=world.subnets)
    assert preview("eks_cluster_info", include="pod_identities")["clusters"][0]["pod_identities"] == []


def test_info_gives_the_policies_of_each_entry(run, preview, world):
    access = {"authentication_mode": "API"}
    admin = "arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy"
    for runner in (preview, run):
        runner(MODULE, **QUAY, role_arn=world.role("eks-cluster"), subnets=world.subnets, access_config=access)
        runner("eks_access_entry", **administrator(world, namespaces=["shop"]))
        entries = runner("eks_cluster_info", include="access_entries")["clusters"][0]["access_entries"]
        policies = {entry["principal_arn"]: entry["access_policies"] for entry in entries}
        scope = {"type": "namespace", "namespaces": ["shop"]}
        assert policies.pop(world.role("admin")) == [{"policy_arn": admin, "access_scope": scope}]
        assert list(policies.values()) == [[{"policy_arn": admin, "access_scope": {"type": "cluster"}}]]


def test_only_the_nodes_that_stay_count(run, quay, automatic):
    run(MODULE, **QUAY, compute_config={"node_pools": ["general-purpose"]}, allow_disruption=True)
    quay.add_instances({"eks:eks-cluster-name": "quay"})
    assert run(MODULE, check=True, **ABSENT)["changed"]


@pytest.mark.parametrize(
    ("settings", "cidrs"),
    [
        ({}, ["0.0.0.0/0"]),
        ({"kubernetes_network_config": {"ip_family": "ipv6"}}, ["0.0.0.0/0", "::/0"]),
        ({"resources_vpc_config": {"endpoint_public_access": False, "endpoint_private_access": True}}, []),
    ],
)
def test_preview_knows_who_may_reach_a_new_cluster(run, preview, world, settings, cidrs):
    for runner in (preview, run):
        result = runner(MODULE, **QUAY, role_arn=world.role("eks-cluster"), subnets=world.subnets, **settings)
        assert sorted(result["resources_vpc_config"]["public_access_cidrs"]) == cidrs


@pytest.mark.parametrize("version", [{}, {"version": "1.31"}])
def test_preview_knows_the_version_of_a_new_cluster(run, preview, world, version):
    options = QUAY | version | {"role_arn": world.role("eks-cluster"), "subnets": world.subnets}
    assert preview(MODULE, **options)["version"] == run(MODULE, **options)["version"]


def test_only_an_upgrade_makes_the_platform_version_unknown(preview, quay):
    quay.create()
    assert preview(MODULE, **QUAY, tags={"a": "b"})["platform_version"].startswith("eks.")
    assert not preview(MODULE, **QUAY, version="1.33")["platform_version"].startswith("eks.")


@pytest.mark.parametrize("has_creator", [True, False])
def test_preview_knows_whether_a_new_cluster_may_leave_aws_auth(run, preview, world, has_creator):
    access = {"authentication_mode": "API_AND_CONFIG_MAP", "bootstrap_cluster_creator_admin_permissions": has_creator}
    for runner in (preview, run):
        runner(MODULE, **QUAY, role_arn=world.role("eks-cluster"), subnets=world.subnets, access_config=access)
        assert (
            "no access entry that is an administrator" in runner.attempt(MODULE, **TO_API).get("msg", "")
        ) != has_creator


@pytest.mark.parametrize("is_known", [pytest.param(True, marks=locked), False])
def test_hidden_instances_are_asked_for_if_botocore_can(run, quay, monkeypatch, is_known):
    quay.create()
    if not is_known:
        monkeypatch.delitem(input_shape("ec2:DescribeInstances").members, "IncludeManagedResources", raising=False)
    (search,) = (call for call in run(MODULE, check=True, **ABSENT).calls if call.action == "ec2:DescribeInstances")
    assert search.params.get("IncludeManagedResources", False) == is_known


def vpc(**members):
    return {"resourcesVpcConfig": members}


def logging(enabled, *types):
    return {"logging": {"clusterLogging": [{"types": list(types), "enabled": enabled}]}}


PRIVATE = {"endpointPublicAccess": False, "endpointPrivateAccess": True}


@pytest.mark.parametrize(
    ("live", "update", "disruptions"),
    [
        ({}, {"encryptionConfig": [{}]}, ["ties the cluster to its KMS key for good"]),
        ({}, {"version": "1.33"}, ["replaces the control plane"]),
        ({}, {"accessConfig": {"authenticationMode": "API_AND_CONFIG_MAP"}}, []),
        ({"computeConfig": {"enabled": True}}, {"computeConfig": {"enabled": True, "nodePools": []}}, []),
        ({"computeConfig": {"enabled": False}}, {"computeConfig": {"enabled": False}}, []),
        (logging(True, "api"), logging(True, "audit"), []),
        (logging(True, "api", "audit"), logging(False, "audit"), ["stops control plane logs"]),
        (vpc(**PRIVATE), vpc(endpointPublicAccess=True, publicAccessCidrs=[DESK]), []),
        (vpc(**PRIVATE), vpc(endpointPublicAccess=True), ["opens the Kubernetes API to the whole internet"]),
        (vpc(**PRIVATE), vpc(subnetIds=["subnet-1"]), []),
        (
            vpc(endpointPublicAccess=True, **BOTH),
            vpc(publicAccessCidrs=["52.94.2.0/23"]),
            ["narrows access to the public endpoint"],
        ),
        (vpc(endpointPublicAccess=True), vpc(**PRIVATE, publicAccessCidrs=[DESK]), ["closes the public endpoint"]),
    ],
)
def test_each_update_shows_just_what_it_disrupts(live, update, disruptions):
    assert [effect.kind for effect in disruptions_of({}, update, live)] == disruptions


@locked
def test_cascade_goes_on_without_counting_the_nodes(run, aws, automatic):
    aws.inject("denied", "ec2:DescribeInstances")
    disruptions = run(MODULE, check=True, **ABSENT, cascade=True)["change"]["disruptions"]
    assert disruptions == ["deletes", "deletes the load balancers of Auto Mode"]


def test_new_pool_needs_no_look_at_the_nodes(run, aws, automatic):
    aws.eks.clusters["quay"].view["computeConfig"]["nodePools"] = ["system"]
    result = run(MODULE, check=True, **QUAY, compute_config={"node_pools": ["system", "general-purpose"]})
    assert result["changed"] and "ec2:DescribeInstances" not in result.actions


def test_predicted_cluster_has_nothing_of_an_earlier_namesake(preview, quay, world):
    quay.add_own_nodes()
    preview(MODULE, **QUAY, role_arn=world.role("eks-cluster"), subnets=world.subnets)
    result = preview(MODULE, **ABSENT)
    assert "left_behind" not in result and not [action for action in result.actions if action.startswith("ec2:")]


@pytest.mark.parametrize("mode", ["CONFIG_MAP", "API"])
def test_preview_knows_the_access_of_a_new_cluster(run, preview, world, mode):
    access = {"authentication_mode": mode, "bootstrap_cluster_creator_admin_permissions": True}
    task = QUAY | {"role_arn": world.role("eks-cluster"), "subnets": world.subnets, "access_config": access}
    task |= {"resources_vpc_config": {"public_access_cidrs": [DESK]}}
    seen = []
    for runner in (preview, run):
        runner(MODULE, **task)
        (cluster,) = runner("eks_cluster_info", include="access_entries")["clusters"]
        cidrs = cluster["resources_vpc_config"]["public_access_cidrs"]
        seen.append((cluster["access_config"], len(cluster["access_entries"]), cidrs, bool(cluster["endpoint"])))
    assert seen[0] == seen[1]


def test_preview_knows_that_the_pools_go_with_auto_mode(run, preview, automatic):
    off = {"enabled": False}
    task = {"compute_config": off, "storage_config": {"block_storage": off}}
    task |= QUAY | {"kubernetes_network_config": {"elastic_load_balancing": off}}
    assert preview(MODULE, **task)["compute_config"] == run(MODULE, **task)["compute_config"]


def test_volumes_are_left_behind_only_when_auto_mode_goes_off(run, aws, world, automatic):
    claimed = [{"ResourceType": "volume", "Tags": OWNED}]
    ec2, off = aws.client("ec2"), {"enabled": False}
    volume = ec2.create_volume(AvailabilityZone=world.zones[0], Size=1, TagSpecifications=claimed)["VolumeId"]
    tasks = [
        {
            "compute_config": off,
            "storage_config": {"block_storage": off},
            "kubernetes_network_config": {"elastic_load_balancing": off},
        }
    ]
    tasks.append({"security_groups": world.security_groups})
    left = [run(MODULE, check=True, **QUAY, **task).get("left_behind") for task in tasks]
    ec2.delete_volume(VolumeId=volume)
    assert left == [[f"volumes ({volume})"], None]


def test_preview_gives_the_creator_an_entry_only_with_a_new_cluster_that_asks_for_it(preview, quay, world):
    access = {"authentication_mode": "API", "bootstrap_cluster_creator_admin_permissions": False}
    preview(MODULE, name="pier", role_arn=world.role("eks-cluster"), subnets=world.subnets, access_config=access)
    quay.create()
    preview(MODULE, **QUAY, access_config={"authentication_mode": "API_AND_CONFIG_MAP"})
    clusters = preview("eks_cluster_info", include="access_entries")["clusters"]
    assert [cluster["access_entries"] for cluster in clusters] == [[], []]


def test_preview_leaves_auto_mode_on(preview, automatic):
    assert preview(MODULE, **QUAY, tags={"a": "b"})["compute_config"]["enabled"]


def test_new_cluster_has_no_administrator_of_its_namesake(preview, quay, world):
    quay.create(accessConfig={"authenticationMode": "API"})
    preview(MODULE, **ABSENT)
    access = {"authentication_mode": "API_AND_CONFIG_MAP", "bootstrap_cluster_creator_admin_permissions": False}
    preview(MODULE, **QUAY, role_arn=world.role("eks-cluster"), subnets=world.subnets, access_config=access)
    preview.refuses(MODULE, "no access entry that is an administrator", **TO_API)
