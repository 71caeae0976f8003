import json

import pytest

from plugins.module_utils._core.aws.model import input_shape
from plugins.module_utils._core.preview.predictions import PLACEHOLDER
from plugins.module_utils._core.trees import given
from plugins.module_utils._eks.nodegroup.kind import TABLE
from plugins.module_utils._eks.nodegroup.releases import parameter_of
from tests.emulator.ec2 import Ec2
from tests.scenarios.eks_parent import create_cluster
from tests.support.runner import foresaw

MODULE = "eks_nodegroup"
GROUP = {"cluster_name": "quay", "name": "workers", "wait": True}
IDS = {"clusterName": "quay", "nodegroupName": "workers"}
CONFIG, VERSION = "eks:UpdateNodegroupConfig", "eks:UpdateNodegroupVersion"
RELEASE = "1.32.0-20250101"
SPARE = {"key": "spare", "value": "yes", "effect": "NO_SCHEDULE"}
OLD = {"key": "old", "effect": "NO_EXECUTE"}
locked = pytest.mark.locked_botocore


@pytest.fixture
def new(aws, world):
    create_cluster(aws, world)
    return GROUP | {"node_role": world.role("eks-node"), "subnets": world.subnets[:2]}


@pytest.fixture
def template(aws):
    ec2 = aws.client("ec2")
    made = ec2.create_launch_template(LaunchTemplateName="nodes", LaunchTemplateData={"EbsOptimized": True})
    ec2.create_launch_template_version(LaunchTemplateName="nodes", LaunchTemplateData={"EbsOptimized": False})
    return made["LaunchTemplate"]["LaunchTemplateId"]


@pytest.fixture
def existing(aws, world, new):
    """Makes the group at 1.32, and then upgrades the cluster to 1.33."""

    def make(**members):
        eks = aws.client("eks")
        request = {
            "nodeRole": new["node_role"],
            "subnets": new["subnets"],
            "scalingConfig": {"minSize": 1, "maxSize": 6, "desiredSize": 4},
            "labels": {"Keep": "a", "Drop": "b"},
            "taints": [SPARE, OLD],
            "releaseVersion": RELEASE,
        } | members
        eks.create_nodegroup(**IDS, **{name: value for name, value in request.items() if value is not None})
        aws.eks.settle()
        eks.update_cluster_version(name="quay", version="1.33")
        aws.eks.settle()

    return make


UPDATES = [
    ("scaling_config.min_size", 0, CONFIG, {"scalingConfig": {"minSize": 0}}),
    ("scaling_config.min_size", 5, CONFIG, {"scalingConfig": {"minSize": 5, "desiredSize": 5}}),
    ("scaling_config.max_size", "9", CONFIG, {"scalingConfig": {"maxSize": 9}}),
    ("scaling_config.max_size", 4, CONFIG, {"scalingConfig": {"maxSize": 4}}),
    ("scaling_config.desired_size", 1, CONFIG, {"scalingConfig": {"desiredSize": 1}}),
    (
        "labels",
        {"Keep": "a", "node.kubernetes.io/gpu": True},
        CONFIG,
        {"labels": {"addOrUpdateLabels": {"node.kubernetes.io/gpu": "true"}, "removeLabels": ["Drop"]}},
    ),
    ("labels", {}, CONFIG, {"labels": {"removeLabels": ["Drop", "Keep"]}}),
    ("taints", [SPARE | {"value": "no"}, OLD], CONFIG, {"taints": {"addOrUpdateTaints": [SPARE | {"value": "no"}]}}),
    (
        "taints",
        [SPARE, OLD | {"effect": "NoSchedule"}],
        CONFIG,
        {"taints": {"addOrUpdateTaints": [OLD | {"effect": "NO_SCHEDULE"}], "removeTaints": [OLD]}},
    ),
    ("taints", [], CONFIG, {"taints": {"removeTaints": [OLD, SPARE]}}),
    ("update_config", {"max_unavailable_percentage": 30}, CONFIG, {"updateConfig": {"maxUnavailablePercentage": 30}}),
    (
        "update_config",
        {"update_strategy": "minimal"},
        CONFIG,
        {"updateConfig": {"maxUnavailable": 1, "updateStrategy": "MINIMAL"}},
    ),
    ("node_repair_config", {"enabled": "yes"}, CONFIG, {"nodeRepairConfig": {"enabled": True}}),
    ("warm_pool_config", {"enabled": True, "min_size": 1}, CONFIG, {"warmPoolConfig": {"enabled": True, "minSize": 1}}),
    ("version", 1.33, VERSION, {"version": "1.33"}),
    ("release_version", "1.32.0-20250601", VERSION, {"version": "1.32", "releaseVersion": "1.32.0-20250601"}),
    ("launch_template.version", 2, VERSION, {"version": "1.32", "releaseVersion": RELEASE}),
    ("launch_template.version", "$Latest", VERSION, {"version": "1.32", "releaseVersion": RELEASE}),
]
CREATE_ONLY = {
    "node_role": "arn:aws:iam::123456789012:role/other",
    "subnets": ["subnet-0123"],
    "instance_types": ["m6i.large"],
    "ami_type": "BOTTLEROCKET_x86_64",
    "capacity_type": "SPOT",
    "disk_size": 100,
    "remote_access.ec2_ssh_key": "ops",
    "remote_access.source_sg": ["sg-0123"],
    "launch_template.id": "lt-0123",
    "launch_template.name": "other",
}


def nested(option, value):
    parent, _dot, name = option.rpartition(".")
    return {parent: {name: value}} if parent else {name: value}


@pytest.mark.parametrize(
    ("option", "value", "action", "sent"),
    [pytest.param(*row, marks=[locked] if row[0] == "warm_pool_config" else []) for row in UPDATES],
)
def test_update(run, existing, template, option, value, action, sent):
    existing(launchTemplate={"name": "nodes"})
    if option == "launch_template.version":
        sent = sent | {"launchTemplate": {"id": template, "version": "2"}}
    run.updates(MODULE, option, [(action, IDS | sent)], **GROUP, **nested(option, value))


@pytest.mark.parametrize(("option", "value"), CREATE_ONLY.items())
def test_create_only(run, existing, option, value):
    existing()
    run.refuses(MODULE, f"cannot change {option}", "new name", **GROUP, **nested(option, value), tags={"a": "b"})


def test_tables_cover_every_field():
    assert {row[0] for row in UPDATES} == {field.option for field in TABLE.fields if field.update}
    assert set(CREATE_ONLY) == {field.option for field in TABLE.fields if field.compared and not field.update}


@locked
def test_create_with_everything(run, world, new):
    override = {
        "nodeMonitoringCondition": "KernelReady",
        "nodeUnhealthyReason": "SoftLockup",
        "minRepairWaitTimeMins": 5,
        "repairAction": "Reboot",
    }
    members = {
        "instanceTypes": ["m6i.large"],
        "amiType": "AL2023_x86_64_STANDARD",
        "capacityType": "SPOT",
        "diskSize": 40,
        "scalingConfig": {"minSize": 0, "maxSize": 3, "desiredSize": 0},
        "labels": {"CostCenter": "a"},
        "taints": [SPARE],
        "updateConfig": {"maxUnavailable": 2, "updateStrategy": "MINIMAL"},
        "nodeRepairConfig": {
            "enabled": True,
            "maxUnhealthyNodeThresholdCount": 2,
            "maxParallelNodesRepairedPercentage": 50,
            "nodeRepairConfigOverrides": [override],
        },
        "warmPoolConfig": {"enabled": True, "maxGroupPreparedCapacity": 4, "poolState": "RUNNING"},
        "version": "1.32",
        "releaseVersion": RELEASE,
        "tags": {"CostCenter": "b"},
    }
    access = {"ec2_ssh_key": "ops", "source_sg": ["web"]}
    result = run.converges(MODULE, **new, **members, remote_access=access)
    resolved = {
        "nodeRole": world.role("eks-node"),
        "subnets": world.subnets[:2],
        "remoteAccess": {"ec2SshKey": "ops", "sourceSecurityGroups": world.security_groups[:1]},
    }
    assert result.writes == [("eks:CreateNodegroup", IDS | members | resolved)]
    assert (result["status"], result["labels"], result["tags"]) == ("ACTIVE", members["labels"], members["tags"])
    assert result["resources"]["auto_scaling_groups"]
    assert result["nodegroup"].items() <= result.items()

    swapped = run.converges(MODULE, **GROUP, node_repair_config={"max_unhealthy_node_threshold_percentage": 10})
    assert "max_unhealthy_node_threshold_count" not in swapped["node_repair_config"]
    assert swapped["node_repair_config"]["max_parallel_nodes_repaired_percentage"] == 50
    cleared = run.converges(MODULE, **GROUP, node_repair_config={}, warm_pool_config={}, update_config={})
    assert cleared["node_repair_config"] == cleared["warm_pool_config"] == {"enabled": False}
    assert cleared["update_config"] == {"max_unavailable": 1, "update_strategy": "DEFAULT"}


@pytest.mark.parametrize(
    ("given", "sizes"),
    [(None, (1, 2, 1)), ({"min_size": 3}, (3, 3, 3)), ({"desired_size": 0}, (0, 2, 0)), ({"max_size": 1}, (1, 1, 1))],
)
def test_sizes_of_a_new_group(run, new, given, sizes):
    result = run.converges(MODULE, **new, scaling_config=given)
    assert result["scaling_config"] == dict(zip(("min_size", "max_size", "desired_size"), sizes, strict=True))
    assert "amiType" not in result.writes[0][1]


def test_desired_size_is_left_to_the_autoscaler(run, existing, new):
    existing()
    result = run.unchanged(MODULE, **new, scaling_config={"min_size": 1, "max_size": 6})
    assert (result.actions, result["scaling_config"]["desired_size"]) == (["eks:DescribeNodegroup"], 4)


def test_configuration_ends_before_the_rollout_even_without_wait(run, existing):
    existing()
    result = run(MODULE, **GROUP | {"wait": False}, version="1.33", labels={}, force_update=True)
    assert [action for action, _request in result.writes] == [CONFIG, VERSION]
    assert result.writes[1][1] == IDS | {"version": "1.33", "force": True}
    assert (result["labels"], result["status"]) == ({}, "UPDATING")


def test_custom_ami_moves_by_template_version_alone(run, aws, world, existing, template):
    for _version in (3, 4):
        data = {"ImageId": world.image}
        aws.client("ec2").create_launch_template_version(LaunchTemplateId=template, LaunchTemplateData=data)
    existing(launchTemplate={"id": template, "version": "3"}, releaseVersion=None)
    run.refuses(MODULE, "version cannot be set with a custom AMI", **GROUP, version="1.33")
    result = run.converges(MODULE, **GROUP, launch_template={"name": "nodes", "version": "latest"})
    assert result.writes == [(VERSION, IDS | {"launchTemplate": {"id": template, "version": "4"}})]
    run.refuses(MODULE, "cannot remove launch_template", **GROUP, launch_template={})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"version": "1.31"}, 'version from "1.32" to "1.31": that would be a downgrade'),
        ({"version": 1.3}, 'to "1.30"'),
        ({"version": "1.34"}, "newer than the cluster's 1.33"),
        ({"version": "1.33", "release_version": RELEASE}, "is for Kubernetes 1.32"),
        ({"launch_template": {"version": 2}}, "created without a template"),
        ({"scaling_config": {"desired_size": 7}}, "must lie between min_size (1) and max_size (6)"),
        ({"scaling_config": {"min_size": 7}}, "cannot be above max_size (6)"),
    ],
)
def test_impossible_update(run, existing, options, message):
    existing()
    run.refuses(MODULE, message, **GROUP, **options, tags={"a": "b"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"node_role": ""}, "needs node_role"),
        ({"name": "a" * 64}, "at most 63"),
        ({"name": "my group"}, "letters, digits"),
        ({"version": ""}, "version is empty"),
        ({"release_version": " "}, "release_version is empty"),
        ({"launch_template": {"name": "a", "version": ""}}, "version is empty"),
        ({"scaling_config": {"desired_size": ""}}, "desired_size is empty"),
        ({"version": "1.28"}, "more than 3 behind the cluster's 1.32"),
        ({"labels": {"node-role.kubernetes.io/worker": "yes"}}, "refuses that prefix"),
        ({"labels": {"app.kubernetes.io/name": "shop"}}, "refuses that prefix"),
        ({"labels": {"team": "data science"}}, "Kubernetes takes letters"),
        ({"taints": [OLD | {"key": "a=b"}]}, "Kubernetes takes letters"),
        pytest.param(
            {"ami_type": "BOTTLEROCKET_x86_64", "warm_pool_config": {"enabled": True, "pool_state": "hibernated"}},
            "neither HIBERNATED",
            marks=locked,
        ),
        ({"labels": {"a": ""}}, "labels.a must have at least 1"),
        ({"taints": [OLD, OLD | {"value": "x"}]}, "'old' twice"),
        ({"taints": [{"key": "a"}]}, "effect"),
        ({"update_config": {"max_unavailable": 101}}, "at most 100"),
        ({"update_config": {"max_unavailable": 1, "max_unavailable_percentage": 1}}, "together"),
        ({"launch_template": {"name": "a"}, "disk_size": 30}, "together"),
        ({"launch_template": {"name": "a", "id": "lt-1"}}, "together"),
        ({"launch_template": {"version": "$Latest"}}, "needs id or name"),
        ({"launch_template": {"name": "a", "version": "newest"}}, "must be a number"),
        ({"launch_template": {"name": "gone", "version": "$Latest"}}, "launch template 'gone' does not exist"),
        ({"remote_access": {"source_sg": "sg-1"}}, "needs ec2_ssh_key"),
        ({"ami_type": "custom"}, "needs a launch_template"),
        pytest.param({"warm_pool_config": {"min_size": 1}}, "enabled: true", marks=locked),
    ],
)
def test_bad_input(run, new, options, message):
    run.refuses(MODULE, message, **new | options)


def test_failed_rollout_fails_the_task(run, aws, existing):
    existing()
    aws.eks.fail_next = "Reached max retries while trying to evict pods"
    result = run.fails(MODULE, "evict pods", **GROUP, version="1.33")
    assert (result["changed"], result["version"]) == (True, "1.32")


def test_degraded_group_fails_a_wait_and_can_still_be_changed(run, aws, existing):
    existing()
    aws.eks.degrade("quay", nodegroup="workers", reason="No capacity.")
    run.refuses(MODULE, "DEGRADED", "AsgInstanceLaunchFailures: No capacity", **GROUP)
    assert "No capacity" in run.unchanged(MODULE, **GROUP | {"wait": False}).warnings[0]
    run.converges(MODULE, **GROUP, scaling_config={"desired_size": 1})


def test_upgrade_keeps_a_pinned_bottlerocket_release(run, existing):
    release = "1.40.0-807acc8b"
    existing(amiType="BOTTLEROCKET_x86_64", releaseVersion=release)
    writes = [(VERSION, IDS | {"version": "1.33", "releaseVersion": release})]
    run.updates(MODULE, "version", writes, **GROUP, version="1.33", release_version=release)


def test_rollback_must_be_allowed(run, existing):
    existing()
    run(MODULE, **GROUP, version="1.33")
    run.refuses(MODULE, "allow_rollback", **GROUP, version="1.32")
    run.updates(MODULE, "version", [(VERSION, IDS | {"version": "1.32"})], **GROUP, version="1.32", allow_rollback=True)


def test_upgrade_of_the_cluster_that_has_just_begun_is_waited_for(run, aws, new):
    run(MODULE, **new)
    aws.client("eks").update_cluster_version(name="quay", version="1.33")
    assert run(MODULE, **GROUP, version="1.33")["version"] == "1.33"


def test_group_that_failed_to_start_refuses_a_change_at_once(run, aws, new):
    aws.eks.fail_next = "Instances failed to join"
    run.fails(MODULE, "CREATE_FAILED", **new)
    assert run.refuses(MODULE, "failed to join", "create it again", **GROUP, labels={"a": "b"}).seconds == 0
    run.refuses(MODULE, "CREATE_FAILED", **new | {"wait": False})


def test_long_list_of_instance_types_is_left_to_aws(run, new):
    types = [f"{family}.{size}xlarge" for family in ("m5", "m6i", "c6i", "r5", "r6i") for size in (2, 4, 8, 12, 16)]
    assert run.converges(MODULE, **new, instance_types=types)["instance_types"] == types


def test_latest_release_is_named_in_the_preview(run, existing):
    existing()
    writes = [(VERSION, IDS | {"version": "1.32", "releaseVersion": "1.32.0-20260101"})]
    result = run.updates(MODULE, "release_version", writes, **GROUP, release_version="Latest")
    assert result["diff"]["after"] == {"release_version": "1.32.0-20260101"}
    assert (
        run.converges(MODULE, **GROUP, version="1.33", release_version="latest")["release_version"] == "1.33.0-20260101"
    )


def test_latest_release_never_goes_back(run, existing):
    existing(releaseVersion="1.32.1-20260202")
    run.unchanged(MODULE, **GROUP, release_version="latest")


def test_latest_release_suits_a_rollout_that_is_under_way(run, aws, existing):
    existing()
    aws.client("eks").update_nodegroup_version(**IDS)
    assert run.unchanged(MODULE, **GROUP, release_version="latest")["version"] == "1.33"


@pytest.mark.parametrize(
    ("ami_type", "parameter", "release"),
    [
        (
            None,
            "eks/optimized-ami/1.32/amazon-linux-2023/x86_64/standard/recommended/release_version",
            "1.32.0-20260101",
        ),
        ("AL2_ARM_64", "eks/optimized-ami/1.32/amazon-linux-2-arm64/recommended/release_version", "1.32.0-20260101"),
        (
            "BOTTLEROCKET_ARM_64_NVIDIA",
            "bottlerocket/aws-k8s-1.32-nvidia/arm64/latest/image_version",
            "1.52.0-b7ac6e1a",
        ),
        (
            "WINDOWS_CORE_2022_x86_64",
            "ami-windows-latest/Windows_Server-2022-English-Core-EKS_Optimized-1.32",
            "1.32-2026.01.01",
        ),
    ],
)
def test_latest_release_of_each_family(run, new, ami_type, parameter, release):
    result = run.converges(MODULE, **new, **given(ami_type=ami_type), release_version="latest")
    assert [call.params for call in result.calls if call.service == "ssm"] == [{"Name": f"/aws/service/{parameter}"}]
    assert result.writes[0][1]["releaseVersion"] == release


@locked
def test_every_ami_type_of_the_model_has_a_parameter():
    types = input_shape("eks:CreateNodegroup").members["amiType"].enum
    assert [name for name in types if not parameter_of(name, "1.32")] == ["CUSTOM"]


@pytest.mark.parametrize(
    ("ami_type", "live", "older"),
    [
        ("AL2023_x86_64_STANDARD", "1.32.10-20250901", "1.32.9-20250801"),
        ("BOTTLEROCKET_x86_64", "1.40.0-00000001", "1.9.0-99999999"),
        ("WINDOWS_FULL_2022_x86_64", "1.32-2025.10.01", "1.32-2025.09.15"),
    ],
)
def test_older_release_must_be_allowed(run, existing, ami_type, live, older):
    existing(amiType=ami_type, releaseVersion=live)
    run.refuses(MODULE, "would be a downgrade", "allow_rollback", **GROUP, release_version=older)
    assert run(MODULE, **GROUP, release_version=older, allow_rollback=True)["release_version"] == older


def test_image_that_aws_no_longer_builds(run, existing, new):
    existing(amiType="AL2_x86_64")
    lacking = "no AL2_x86_64 image for Kubernetes 1.33"
    run.refuses(MODULE, lacking, check=True, **GROUP, version="1.33")
    run.refuses(MODULE, lacking, check=True, **GROUP, version="1.33", release_version="latest")
    run.refuses(MODULE, lacking, check=True, **new | {"name": "more"}, ami_type="AL2_x86_64")


def test_labels_and_taints_of_others_can_stay(run, existing):
    existing()
    shared = GROUP | {"purge_labels": False, "purge_taints": False}
    run.unchanged(MODULE, **shared, labels={}, taints=[])
    result = run.converges(MODULE, **shared, labels={"Keep": "z"}, taints=[SPARE | {"value": "no"}])
    edits = {"labels": {"addOrUpdateLabels": {"Keep": "z"}}, "taints": {"addOrUpdateTaints": [SPARE | {"value": "no"}]}}
    assert result.writes == [(CONFIG, IDS | edits)]
    run.refuses(MODULE, "at most 50", **shared, taints=[OLD | {"key": f"k{n}"} for n in range(49)])
    run.refuses(MODULE, "purge_labels is empty", **GROUP, labels={}, purge_labels="")


def test_tags_of_the_auto_scaling_group(run, new):
    hint = "k8s.io/cluster-autoscaler/node-template/label/gpu"
    created = run.converges(MODULE, **new | {"wait": False}, autoscaling_group_tags={hint: "yes", "Team": "a"})
    group = {"ResourceId": created["resources"]["auto_scaling_groups"][0]["name"], "ResourceType": "auto-scaling-group"}
    assert created.writes[1][1]["Tags"][0] == group | {"Key": hint, "Value": "yes", "PropagateAtLaunch": False}
    run.unchanged(MODULE, **GROUP, autoscaling_group_tags={"Team": "a"}, purge_autoscaling_group_tags=False)
    cleared = run.converges(MODULE, **GROUP, autoscaling_group_tags={})
    assert cleared.writes == [("autoscaling:DeleteTags", {"Tags": [group | {"Key": key} for key in ("Team", hint)]})]
    assert cleared["autoscaling_group_tags"]["k8s.io/cluster-autoscaler/enabled"] == "true"
    run.refuses(MODULE, "AWS reserves", **GROUP, autoscaling_group_tags={"aws:a": "b"})


def test_group_that_fails_to_start_is_not_tagged(run, aws, new):
    aws.eks.fail_next = "Amazon EKS Nodegroups was unable to assume the service-linked role in your account"
    result = run.fails(
        MODULE, "CREATE_FAILED", "Delete this one and try again", **new, autoscaling_group_tags={"a": "b"}
    )
    assert (result["changed"], len(result.writes)) == (True, 1)


@pytest.mark.parametrize("code", ["InvalidRequestException", "AccessDeniedException"])
def test_first_group_of_an_account_waits_for_its_linked_role(run, aws, new, code):
    aws.refuse("eks:CreateNodegroup", code, "Amazon EKS was unable to assume the service-linked role", times=3)
    assert len(run(MODULE, **new).writes) == 4


def test_scaling_down_succeeds_over_old_trouble(run, aws, existing):
    existing()
    group = aws.eks.clusters["quay"].nodegroups["workers"]

    def stay_degraded():
        aws.eks.settle()
        aws.eks.degrade("quay", nodegroup="workers", reason="No capacity.")

    stay_degraded()
    aws.before("eks:DescribeUpdate", stay_degraded)
    task = GROUP | {"scaling_config": {"min_size": 0, "desired_size": 0}}
    result = run.converges(MODULE, **task)
    assert group.view["scalingConfig"]["desiredSize"] == 0 and "still DEGRADED" in result.warnings[0]
    assert result["change"]["disruptions"] == ["terminates nodes (4)"]


def test_policy_written_for_community_aws_is_enough(run, aws, new):
    for action in ("eks:DescribeCluster", "eks:DescribeUpdate"):
        aws.inject("denied", action, times=99)
    assert len(run(MODULE, **new).warnings) == 1
    result = run(MODULE, **GROUP, labels={"a": "b"})
    assert (result["labels"], result["status"], len(result.warnings)) == ({"a": "b"}, "ACTIVE", 2)


def test_blank_does_not_open_the_nodes_to_everyone(run, new):
    run.refuses(MODULE, "everyone could connect", **new, remote_access={"ec2_ssh_key": "ops", "source_sg": ""})


def test_subnet_of_another_vpc_fails_the_preview(run, aws, new):
    default = aws.client("ec2").describe_subnets(Filters=[{"Name": "default-for-az", "Values": ["true"]}])["Subnets"][0]
    run.refuses(MODULE, f"is in {default['VpcId']}", check=True, **new | {"subnets": [default["SubnetId"]]})


@pytest.mark.parametrize("check", [True, False])
def test_lower_maximum_does_not_end_nodes_unasked(run, existing, check):
    existing()
    task = GROUP | {"scaling_config": {"max_size": 3}, "tags": {"a": "b"}}
    run.refuses(MODULE, "terminates nodes (1)", "runs 4 nodes", "desired_size: 3", check=check, **task)
    asked = task | {"scaling_config": {"max_size": 3, "desired_size": 3}}
    run.refuses(MODULE, "allow_disruption", check=check, **asked, create_only=["scaling_config.desired_size"])
    assert run(MODULE, check=True, **asked)["change"]["disruptions"] == ["terminates nodes (1)"]
    assert run.converges(MODULE, **task, allow_disruption=True)["scaling_config"]["desired_size"] == 3


def test_create_only_leaves_the_size_and_the_version_to_others(run, existing):
    existing()
    task = GROUP | {"scaling_config": {"desired_size": 1}, "version": "1.31", "update_config": {"max_unavailable": 9}}
    run.unchanged(
        MODULE, **task, create_only=["scaling_config.desired_size", "version", "update_config.max_unavailable"]
    )


def test_preview_fails_on_a_version_above_the_clusters(run, existing):
    existing()
    run.refuses(MODULE, "newer than the cluster's", check=True, **GROUP, version="1.34")


def test_description_with_a_template_can_be_pasted(run, aws, existing, template):
    existing(launchTemplate={"name": "nodes"})
    described = json.loads(json.dumps(aws.client("eks").describe_nodegroup(**IDS)["nodegroup"], default=str))
    assert described["launchTemplate"].keys() == {"id", "name", "version"}
    run.unchanged(MODULE, **described)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"ImageId": "ami-0123456789abcdef0"}, "switch between a custom AMI"),
        ({"IamInstanceProfile": {"Name": "gantry-instance"}}, "has an instance profile"),
        ({"NetworkInterfaces": [{"DeviceIndex": 0, "SubnetId": "subnet-1"}]}, "names a subnet"),
    ],
)
def test_template_that_eks_refuses_stops_the_task_before_the_other_changes(run, aws, existing, template, data, message):
    existing(launchTemplate={"name": "nodes"})
    aws.client("ec2").create_launch_template_version(LaunchTemplateId=template, LaunchTemplateData=data)
    run.refuses(MODULE, "version 3 of launch template", message, **GROUP, labels={}, launch_template={"version": 3})


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"InstanceType": "m6i.large"}, {"instance_types": ["m6i.large"]}, "has an instance type"),
        ({"ImageId": "ami-0123456789abcdef0"}, {"version": "1.32"}, "names an AMI"),
    ],
)
def test_new_group_cannot_repeat_what_its_template_sets(run, aws, new, template, data, options, message):
    aws.client("ec2").create_launch_template_version(LaunchTemplateId=template, LaunchTemplateData=data)
    task = new | {"launch_template": {"id": template, "name": "nodes", "version": 3}}
    run.refuses(MODULE, message, **task, **options)
    assert run.converges(MODULE, **task).writes[0][1]["launchTemplate"] == {"id": template, "version": "3"}


def test_missing_template_version_stops_the_task_before_the_other_changes(run, existing, template):
    existing(launchTemplate={"name": "nodes"})
    run.refuses(MODULE, "version 9 of", "does not exist", **GROUP, labels={}, launch_template={"version": 9})


def test_public_subnet_must_give_addresses(run, new, monkeypatch):
    tables = [{"Associations": [{"SubnetId": new["subnets"][0]}], "Routes": [{"GatewayId": "igw-1"}]}]
    monkeypatch.setattr(Ec2, "describe_route_tables", lambda ec2, params: {"RouteTables": tables}, raising=False)
    run.refuses(MODULE, f"could not join from {new['subnets'][0]}:", "MapPublicIpOnLaunch", **new)


def test_issue_that_rules_out_a_rollout_stops_the_task_before_the_other_changes(run, aws, existing):
    existing()
    aws.eks.degrade("quay", nodegroup="workers")
    aws.eks.clusters["quay"].nodegroups["workers"].view["health"]["issues"][0]["code"] = "AccessDenied"
    run.refuses(MODULE, "has the issue AccessDenied", **GROUP, labels={}, version="1.33")


def test_new_group_may_be_three_versions_behind(run, new):
    assert run.converges(MODULE, **new, version="1.29")["version"] == "1.29"


@pytest.mark.parametrize(
    "options",
    [{}, {"version": "1.29"}, {"ami_type": "WINDOWS_CORE_2022_x86_64"}, {"launch_template": {"name": "nodes"}}],
)
def test_preview_shows_a_new_group_and_its_entry_as_aws_will(run, preview, new, template, options):
    def shown(runner):
        group = runner(MODULE, **new, **options)["nodegroup"]
        (cluster,) = runner("eks_cluster_info", include="access_entries")["clusters"]
        return group | {"entries": sorted(entry["type"] for entry in cluster["access_entries"])}

    foreseen, real = shown(preview), shown(run)
    assert foreseen["version"] == real["version"]
    for key in ("entries", "disk_size", "launch_template", "ami_type", "release_version", "status"):
        assert foresaw(foreseen.get(key), real.get(key)), key


@pytest.mark.parametrize(
    ("change", "release"),
    [
        ({"labels": {}}, RELEASE),
        ({"version": "1.33"}, PLACEHOLDER),
        ({"release_version": "1.32.0-20260101"}, "1.32.0-20260101"),
    ],
)
def test_only_a_rollout_that_names_no_release_makes_it_unknown(preview, existing, change, release):
    existing()
    assert preview(MODULE, **GROUP, **change)["release_version"] == release


@locked
def test_warm_pool_that_goes_is_a_disruption(run, existing):
    existing(warmPoolConfig={"enabled": True})
    assert run(MODULE, check=True, **GROUP, warm_pool_config={})["change"]["disruptions"] == [
        "terminates the warm pool"
    ]


def test_size_that_stays_is_no_scaling_down(run, aws, existing):
    existing()
    aws.eks.degrade("quay", nodegroup="workers", reason="No capacity")
    run.fails(MODULE, "No capacity", **GROUP, scaling_config={"desired_size": 4})
