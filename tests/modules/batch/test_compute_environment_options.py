"""Each option of a compute environment on its own, and all of them at once."""

import pytest

from plugins.module_utils._batch.environment.kind import TABLE
from plugins.module_utils._core.trees import put

MODULE = "aws_batch_compute_environment"
CREATE, UPDATE = "batch:CreateComputeEnvironment", "batch:UpdateComputeEnvironment"
IAM = "arn:aws:iam::123456789012"
ARN = "arn:aws:batch:us-east-1:123456789012:compute-environment/crunch"
CLUSTER = "arn:aws:eks:us-east-1:123456789012:cluster/quay"
GROUP = "arn:aws:resource-groups:us-east-1:123456789012:group/reserved"
PROVIDER = "managed_instances_provider"
TEMPLATE = f"{PROVIDER}.instance_launch_template"
NEW = pytest.mark.locked_botocore


def fill(value, world):
    """The value with SUBNET-n and GROUP-n replaced by the world's ids."""
    if isinstance(value, dict):
        return {key: fill(item, world) for key, item in value.items()}
    if isinstance(value, list):
        return [fill(item, world) for item in value]
    ids = {f"SUBNET-{n}": world.subnets[n] for n in (0, 1)} | {f"GROUP-{n}": world.security_groups[n] for n in (0, 1)}
    return ids.get(value, value)


def provider(launch=None, **members):
    network = {"subnets": ["SUBNET-0"], "securityGroups": ["GROUP-0"]}
    template = {"ec2InstanceProfileArn": f"{IAM}:instance-profile/a", "networkConfiguration": network} | (launch or {})
    least = {"propagateTags": "NONE", "infrastructureRoleArn": f"{IAM}:role/a", "instanceLaunchTemplate": template}
    return {"managedInstancesProvider": least | members}


OVERRIDE = {"launchTemplateName": "gpu", "version": "2", "targetInstanceTypes": ["m6i.large"]}
STARTS = {
    "ec2": {},
    "spot": {"kind": "SPOT", "resources": {"spotIamFleetRole": "fleet"}},
    "dressed": {
        "resources": {
            "imageId": "ami-1",
            "ec2KeyPair": "ops",
            "placementGroup": "tight",
            "tags": {"Name": "worker"},
            "launchTemplate": {"launchTemplateName": "base", "version": "3", "overrides": [OVERRIDE]},
            "ec2Configuration": [{"imageType": "ECS_AL2023_NVIDIA"}],
        }
    },
    "ordered": {"resources": {"allocationStrategy": "BEST_FIT_PROGRESSIVE_ORDERED", "instanceTypes": ["m6i", "c6i"]}},
    "best fit": {"resources": {"allocationStrategy": "BEST_FIT"}, "serviceRole": "old"},
    "fargate": {"kind": "FARGATE", "serviceRole": "old"},
    "unmanaged": {"kind": "UNMANAGED"},
    "eks": {"eksConfiguration": {"eksClusterArn": CLUSTER, "kubernetesNamespace": "jobs"}},
    "managed instances": {"kind": "ECS_MANAGED_INSTANCES", "resources": provider()},
}


def resources(**members):
    return {"computeResources": members}


def launch_row(option, value, **launch):
    return ("managed instances", f"{TEMPLATE}.{option}", value, resources(**provider(launch)))


def provider_row(option, value, **members):
    return ("managed instances", f"{PROVIDER}.{option}", value, resources(**provider(**members)))


def template_row(start, value, **sent):
    return (start, "launch_template", value, resources(launchTemplate=sent))


# For an update that would otherwise hold none of the members of which AWS may demand one.
STATE = {"state": "ENABLED"}
UPDATES = [
    ("best fit", "compute_environment_state", "disabled", {"state": "DISABLED"}),
    ("best fit", "service_role", "new", {"serviceRole": "new"}),
    ("best fit", "minv_cpus", 2, resources(minvCpus=2)),
    ("best fit", "maxv_cpus", "96", resources(maxvCpus=96)),
    ("best fit", "desiredv_cpus", 4, resources(desiredvCpus=4)),
    ("unmanaged", "unmanagedv_cpus", 8, {"unmanagedvCpus": 8}),
    ("ec2", "context", "c-1", STATE | {"context": "c-1"}),
    (
        "ec2",
        "update_policy",
        {"terminate_jobs_on_update": True},
        STATE | {"updatePolicy": {"terminateJobsOnUpdate": True, "jobExecutionTimeoutMinutes": 30}},
    ),
    ("ec2", "compute_resource_type", "spot", resources(type="SPOT")),
    ("spot", "allocation_strategy", "spot_capacity_optimized", resources(allocationStrategy="SPOT_CAPACITY_OPTIMIZED")),
    ("spot", "bid_percentage", 60, resources(bidPercentage=60)),
    ("ec2", "instance_types", "c6i,r6i", resources(instanceTypes=["c6i", "r6i"])),
    ("ordered", "instance_types", ["c6i", "m6i"], resources(instanceTypes=["c6i", "m6i"])),
    ("ec2", "subnets", ["SUBNET-1"], resources(subnets=["SUBNET-1"])),
    ("fargate", "subnets", ["SUBNET-1"], resources(subnets=["SUBNET-1"])),
    ("ec2", "security_group_ids", ["db"], resources(securityGroupIds=["GROUP-1"])),
    ("fargate", "security_group_ids", ["GROUP-1"], resources(securityGroupIds=["GROUP-1"])),
    ("ec2", "instance_role", "other", resources(instanceRole="other")),
    ("ec2", "image_id", "ami-2", resources(imageId="ami-2")),
    ("ec2", "ec2_key_pair", "ops", resources(ec2KeyPair="ops")),
    ("ec2", "placement_group", "tight", resources(placementGroup="tight")),
    ("dressed", "tags", {"cost_center": 7}, resources(tags={"cost_center": "7"})),
    ("dressed", "tags", {}, resources(tags={})),
    template_row("ec2", {"name": "base", "version": "$latest"}, launchTemplateName="base", version="$Latest"),
    template_row("dressed", {"version": 4}, launchTemplateName="base", version="4", overrides=[OVERRIDE]),
    template_row("dressed", {"name": "other"}, launchTemplateName="other", version="$Default", overrides=[OVERRIDE]),
    template_row("dressed", {"overrides": []}, launchTemplateName="base", version="3", overrides=[]),
    template_row("dressed", {}, launchTemplateId=""),
    (
        "ec2",
        "ec2_configuration",
        [{"image_type": "ecs_al2023", "image_id_override": "ami-2"}],
        resources(ec2Configuration=[{"imageType": "ECS_AL2023", "imageIdOverride": "ami-2"}]),
    ),
    ("dressed", "ec2_configuration", [], resources(ec2Configuration=[{"imageType": "ECS_AL2023"}])),
]
NEWER_UPDATES = [
    (
        "ec2",
        "ecs_settings",
        {"container_insights": "enhanced"},
        STATE | {"ecsSettings": {"containerInsights": "ENHANCED"}},
    ),
    (
        "ec2",
        "scaling_policy",
        {"min_scale_down_delay_minutes": 20},
        resources(scalingPolicy={"minScaleDownDelayMinutes": 20}),
    ),
    (
        "eks",
        "eks_configuration.access_entry",
        {"desired_state": "ENABLED"},
        STATE | {"eksConfiguration": {"accessEntry": {"desiredState": "ENABLED"}}},
    ),
    ("managed instances", "capacity_tags", {"a_b": 1}, resources(capacityTags={"a_b": "1"})),
    provider_row("infrastructure_role_arn", f"{IAM}:role/b", infrastructureRoleArn=f"{IAM}:role/b"),
    provider_row("propagate_tags", "capacity_provider", propagateTags="CAPACITY_PROVIDER"),
    provider_row("infrastructure_optimization.scale_in_after", -1, infrastructureOptimization={"scaleInAfter": -1}),
    launch_row(
        "ec2_instance_profile_arn", f"{IAM}:instance-profile/b", ec2InstanceProfileArn=f"{IAM}:instance-profile/b"
    ),
    launch_row(
        "network_configuration.subnets",
        ["SUBNET-1"],
        networkConfiguration={"subnets": ["SUBNET-1"], "securityGroups": ["GROUP-0"]},
    ),
    launch_row(
        "network_configuration.security_groups",
        ["db"],
        networkConfiguration={"subnets": ["SUBNET-0"], "securityGroups": ["GROUP-1"]},
    ),
    launch_row(
        "instance_requirements.allowed_instance_types", ["g5"], instanceRequirements={"allowedInstanceTypes": ["g5"]}
    ),
    launch_row("storage_configuration", {"storage_size_gib": 80}, storageConfiguration={"storageSizeGiB": 80}),
    launch_row("monitoring", "detailed", monitoring="DETAILED"),
    launch_row(
        "capacity_reservations", {"reservation_group_arn": GROUP}, capacityReservations={"reservationGroupArn": GROUP}
    ),
    launch_row("instance_metadata_tags_propagation", True, instanceMetadataTagsPropagation=True),
    launch_row(
        "local_storage_configuration.use_local_storage", True, localStorageConfiguration={"useLocalStorage": True}
    ),
]
FIXED = [
    ("ec2", "type", "UNMANAGED", 'from "MANAGED" to "UNMANAGED"'),
    ("unmanaged", "type", "MANAGED", "only at creation"),
    ("spot", "spot_iam_fleet_role", "other", "only at creation"),
    ("eks", "eks_configuration.eks_cluster_arn", CLUSTER + "2", "only at creation"),
    ("eks", "eks_configuration.kubernetes_namespace", "other", "only at creation"),
    ("ec2", "eks_configuration.kubernetes_namespace", "other", "only at creation"),
    ("ec2", "compute_resource_type", "FARGATE", "only between EC2 and SPOT"),
    ("fargate", "compute_resource_type", "FARGATE_SPOT", "only between EC2 and SPOT"),
    ("ec2", "service_role", "own", "does not switch"),
    ("best fit", "service_role", "AWSServiceRoleForBatch", "does not switch"),
    ("eks", "desiredv_cpus", 4, "Raise minv_cpus"),
    ("best fit", "instance_types", ["c6i"], "role/old and its allocation strategy is BEST_FIT"),
    ("best fit", "allocation_strategy", "BEST_FIT_PROGRESSIVE", "its allocation strategy is BEST_FIT"),
    ("ec2", "allocation_strategy", "BEST_FIT", "the task asks for BEST_FIT"),
]
NEWER_FIXED = [
    ("managed instances", f"{TEMPLATE}.capacity_option_type", "SPOT", "only at creation"),
    ("managed instances", f"{TEMPLATE}.fips_enabled", True, "only at creation"),
]


def rows(plain, newer):
    return [pytest.param(*row, id=f"{row[0]}-{row[1]}", marks=[NEW] if row in newer else []) for row in plain + newer]


def task(option, value, world):
    options = {"name": "crunch"}
    put(options, option, fill(value, world))
    return options


@pytest.mark.parametrize(("start", "option", "value", "sent"), rows(UPDATES, NEWER_UPDATES))
def test_update_sends_only_what_differs(run, world, environment, identities, template, start, option, value, sent):
    identities(*(["a", "b"] if start == "managed instances" else [value] if option.endswith("_role") else []))
    if option == "launch_template":
        for name in ("base", "gpu", "other"):
            template(name, versions=4)
    environment(**fill(STARTS[start], world))
    writes = [(UPDATE, {"computeEnvironment": "crunch"} | fill(sent, world))]
    run.updates(MODULE, option, writes, **task(option, value, world))


@pytest.mark.parametrize(("start", "option", "value", "reason"), rows(FIXED, NEWER_FIXED))
def test_impossible_change_is_refused_before_any_write(run, world, environment, start, option, value, reason):
    environment(**fill(STARTS[start], world))
    options = task(option, value, world) | {"environment_tags": {"team": "data"}}
    for check in (True, False):
        run.refuses(MODULE, f"cannot change {option}", reason, check=check, **options)


def test_tables_cover_every_field():
    compared = [field for field in TABLE.fields if field.compared]
    assert {row[1] for row in UPDATES + NEWER_UPDATES} == {field.option for field in compared if field.update}
    assert {row[1] for row in FIXED + NEWER_FIXED} >= {field.option for field in compared if not field.update}


def test_own_service_role_alone_rules_out_replacing_instances(run, environment):
    environment(serviceRole="old")
    run.refuses(MODULE, "image_id", f"but its service role is {IAM}:role/old.", name="crunch", image_id="ami-2")


def test_clear_removes_text_settings_and_an_empty_string_does_not(run, environment):
    environment(**STARTS["dressed"])
    run.unchanged(MODULE, name="crunch", image_id=None, ec2_key_pair="")
    sent = {"computeEnvironment": "crunch"} | resources(imageId="", ec2KeyPair="", placementGroup="")
    run.updates(MODULE, "image_id", [(UPDATE, sent)], name="crunch", clear="image_id,ec2_key_pair,placement_group")


def test_create_only_wins_over_clear(run, environment):
    environment(**STARTS["dressed"])
    run.unchanged(MODULE, name="crunch", clear="ec2_key_pair", create_only="ec2_key_pair")


def test_maximum_of_zero_is_shown_as_a_disruption(run, environment):
    environment()
    assert run(MODULE, name="crunch", maxv_cpus=0)["change"]["disruptions"] == ["stops starting jobs"]


@NEW
def test_names_stand_for_arns(run, world, environment, identities):
    identities("a", "b")
    environment(**fill(STARTS["managed instances"], world))
    launch = {"ec2_instance_profile_arn": "b", "capacity_reservations": {"reservation_group_arn": "reserved"}}
    settings = {"infrastructure_role_arn": "b", "instance_launch_template": launch}
    sent = str(run.converges(MODULE, name="crunch", managed_instances_provider=settings).writes)
    assert all(arn in sent for arn in (f"{IAM}:role/b", f"{IAM}:instance-profile/b", GROUP))
    environment(**STARTS["eks"], name="pods")
    run.unchanged(MODULE, name="pods", eks_configuration={"eks_cluster_arn": "quay"})


def test_environment_tags_leave_instance_tags_alone(run, environment):
    environment(resources={"tags": {"Name": "worker"}}, tags={"team": "data", "stage": "trial"})
    run.unchanged(MODULE, name="crunch", environment_tags={"team": "data"}, purge_environment_tags=False)
    writes = [
        ("batch:UntagResource", {"resourceArn": ARN, "tagKeys": ["stage", "team"]}),
        ("batch:TagResource", {"resourceArn": ARN, "tags": {"CostCenter": "7"}}),
    ]
    response = run.updates(MODULE, "environment_tags", writes, name="crunch", environment_tags={"CostCenter": 7})[
        "response"
    ]
    assert (response["tags"], response["compute_resources"]["tags"]) == ({"CostCenter": "7"}, {"Name": "worker"})


def test_newest_image_is_asked_for_only_when_instances_are_replaced(run, environment):
    environment()
    options = {"name": "crunch", "update_to_latest_image_version": True}
    result = run(MODULE, maxv_cpus=8, instance_types="m6i", **options)
    assert (result.writes[0][1]["computeResources"], result.warnings) == ({"maxvCpus": 8}, [])
    sent = run.converges(MODULE, instance_types="c6i", **options).writes[0][1]["computeResources"]
    assert sent == {"instanceTypes": ["c6i"], "updateToLatestImageVersion": True}


def test_diff_shows_that_a_template_goes(run, environment):
    environment(**STARTS["dressed"])
    for wanted, template_id in (({}, ""), ({"id": "lt-1"}, "lt-1")):
        shown = run(MODULE, check=True, name="crunch", launch_template=wanted)["diff"]["after"]["launch_template"]
        assert shown["launch_template_id"] == template_id and "launch_template_name" not in shown


@pytest.mark.parametrize(("live", "given"), [("Name", "Id"), ("Id", "Name")])
def test_id_and_name_of_one_template_replace_no_instances(run, aws, environment, live, given):
    base, other = (
        aws.client("ec2").create_launch_template(LaunchTemplateName=name, LaunchTemplateData={"KeyName": "ops"})
        for name in ("base", "other")
    )

    def by(member, template):
        return {f"launchTemplate{member}": template["LaunchTemplate"][f"LaunchTemplate{member}"]}

    overrides = [by(live, other) | {"targetInstanceTypes": ["g5", "p4"]}]
    launch_template = by(live, base) | {"version": "1", "overrides": overrides}
    environment(resources={"instanceTypes": ["g5", "p4"], "launchTemplate": launch_template})
    same = by(given, base) | {"overrides": [by(given, other) | {"targetInstanceTypes": ["p4", "g5"]}]}
    run.unchanged(MODULE, name="crunch", launch_template=same)
    assert len(run.unchanged(MODULE, name="crunch", launch_template=by(live, base)).calls) == 1
    for wanted, sent in (
        (by(given, base) | {"version": "$Latest"}, by(live, base) | {"version": "$Latest"}),
        (by(given, other) | {"overrides": []}, by(live, other) | {"version": "$Default", "overrides": []}),
    ):
        ((_, request),) = run.converges(MODULE, name="crunch", launch_template=wanted).writes
        assert request["computeResources"] == {"launchTemplate": {"overrides": overrides} | sent}


def test_override_that_repeats_the_image_replaces_no_instances(run, environment):
    shown = [{"imageType": "ECS_AL2023", "imageIdOverride": "ami-1"}]
    environment(resources={"imageId": "ami-1", "ec2Configuration": shown})
    options = {"name": "crunch", "ec2_configuration": [{"image_type": "ECS_AL2023"}]}
    run.unchanged(MODULE, **options)
    run.unchanged(MODULE, image_id="ami-1", **options)
    ((_, request),) = run.converges(MODULE, image_id="ami-2", **options).writes
    assert request["computeResources"] == {"imageId": "ami-2", "ec2Configuration": [{"imageType": "ECS_AL2023"}]}


def test_update_that_needs_a_state_repeats_the_live_one(run, environment):
    environment()
    run(MODULE, name="crunch", compute_environment_state="DISABLED")
    sent = {"computeEnvironment": "crunch", "context": "c-1", "state": "DISABLED"}
    run.updates(MODULE, "context", [(UPDATE, sent)], name="crunch", context="c-1")


@NEW
def test_create_with_everything_for_spot_on_eks(run, world, identities, template):
    identities("worker", "fleet")
    template("base")
    template("gpu", versions=2)
    result = run.converges(
        MODULE,
        name="crunch",
        type="managed",
        compute_environment_state="DISABLED",
        service_role="AWSServiceRoleForBatch",
        context="c-1",
        update_policy={"terminate_jobs_on_update": True, "job_execution_timeout_minutes": 5},
        eks_configuration={
            "eksClusterArn": CLUSTER,
            "kubernetesNamespace": "jobs",
            "accessEntry": {"desiredState": "enabled"},
        },
        compute_resource_type="SPOT",
        allocation_strategy="SPOT_CAPACITY_OPTIMIZED_PRIORITIZED",
        minv_cpus=2,
        maxv_cpus=8,
        desiredv_cpus=2,
        scaling_policy={"min_scale_down_delay_minutes": 30},
        instance_types=["c6i", "m6i"],
        subnets=world.subnets,
        security_group_ids=world.security_group_names,
        instance_role="worker",
        image_id="ami-1",
        ec2_key_pair="ops",
        placement_group="tight",
        tags={"cost_center": "7"},
        bid_percentage=50,
        spot_iam_fleet_role="fleet",
        launch_template={"name": "base", "userdata_type": "eks_nodeadm", "overrides": [OVERRIDE]},
        ec2_configuration=[{"image_type": "EKS_AL2023", "image_kubernetes_version": 1.33}],
        environment_tags={"team": "data"},
    )
    (_create, created), (_update, updated) = result.writes
    assert (created["state"], created["tags"], "serviceRole" in created) == ("ENABLED", {"team": "data"}, False)
    assert created["computeResources"]["tags"] == {"cost_center": "7"}
    policy = {"terminateJobsOnUpdate": True, "jobExecutionTimeoutMinutes": 5}
    assert updated == {"computeEnvironment": "crunch", "state": "DISABLED", "updatePolicy": policy}


@NEW
def test_create_on_managed_instances(run, world, identities):
    identities("a")
    settings = fill(provider({"capacityOptionType": "SPOT", "storageConfiguration": {"storageSizeGiB": 80}}), world)
    options = {"name": "crunch", "compute_resource_type": "ecs_managed_instances", "maxv_cpus": 8}
    sent = run.converges(MODULE, **options, **settings).writes[0][1]
    assert sent["computeResources"] == {"type": "ECS_MANAGED_INSTANCES", "maxvCpus": 8, **settings}


def test_fargate_is_sent_only_its_own_members(run, world):
    network = {"subnets": world.subnets, "security_group_ids": world.security_groups}
    empty = {"minv_cpus": 0, "instance_types": [], "tags": {}, "launch_template": {}}
    result = run.converges(MODULE, name="crunch", compute_resource_type="FARGATE_SPOT", maxv_cpus=8, **network, **empty)
    sent = resources(type="FARGATE_SPOT", maxvCpus=8, subnets=world.subnets, securityGroupIds=world.security_groups)
    assert result.writes == [
        (CREATE, {"computeEnvironmentName": "crunch", "type": "MANAGED", "state": "ENABLED"} | sent)
    ]


def targeting(*types):
    return {"launch_template": {"overrides": [OVERRIDE | {"targetInstanceTypes": list(types)}]}}


@pytest.mark.parametrize("types", ["g4dn,g6e.xlarge,inf2,c7i-flex,m6i", "a1,g5g,c7gn,default_arm64", "optimal,g5"])
def test_types_of_one_architecture_go_together(run, environment, types):
    environment()
    run.converges(MODULE, name="crunch", instance_types=types)


def test_types_that_an_override_targets_cannot_be_dropped(run, environment):
    environment(**STARTS["dressed"])
    run.refuses(MODULE, "m6i.large, which instance_types lacks", name="crunch", instance_types="c6i", drain=True)


FARGATE = {"compute_resource_type": "FARGATE", "instance_types": None, "instance_role": None}
ORDERED = {"allocation_strategy": "BEST_FIT_PROGRESSIVE_ORDERED"}
UNMANAGED = {"type": "UNMANAGED"} | dict.fromkeys([*FARGATE, "maxv_cpus", "subnets", "security_group_ids"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "a b"}, "letters, digits, hyphens and underscores"),
        ({"name": "a" * 129}, "at most 128"),
        ({"name": ARN}, "give its name, not an ARN"),
        ({"name": ARN.replace("us-east-1", "eu-west-1")}, "is in region eu-west-1"),
        ({"compute_resource_type": None, "maxv_cpus": None}, "needs compute_resource_type and maxv_cpus"),
        ({"instance_types": [], "security_group_ids": None}, "needs instance_types and security_group_ids"),
        (UNMANAGED, "needs service_role"),
        (UNMANAGED | {"placement_group": "tight"}, "UNMANAGED does not take placement_group"),
        ({"instance_types": "m6i,c7gn.large"}, "c7gn.large, which is ARM, with m6i"),
        ({"instance_types": "default_x86_64,default_arm64"}, "cannot mix"),
        (ORDERED | {"instance_types": "optimal"}, "does not take optimal"),
        (ORDERED | {"compute_resource_type": "SPOT"}, "needs compute_resource_type EC2"),
        (targeting("g5"), "g5, which instance_types lacks"),
        (targeting("optimal"), "does not take optimal"),
        (targeting("m6i", "m6i.large"), "m6i.large and its family"),
        ({"ec2_configuration": {"image_type": "EKS_AL2023"}}, "not for an environment on ECS"),
        ({"eks_configuration": {"eks_cluster_arn": CLUSTER.replace("us-east-1", "eu-west-1")}}, "in region eu-west-1"),
        ({"image_id": ""}, "image_id is empty"),
        ({"maxv_cpus": ""}, "maxv_cpus is empty"),
        ({"launch_template": {"name": "base", "version": ""}}, "version is empty"),
        ({"image_id": "ami-1", "refresh_image": True}, "which image_id sets"),
        ({"eks_configuration": {"kubernetes_namespace": "a" * 64}}, "up to 63 characters"),
        ({"unmanagedv_cpus": 4}, "EC2 does not take unmanagedv_cpus"),
        ({"compute_resource_type": "SPOT"}, "needs spot_iam_fleet_role"),
        ({"allocation_strategy": "SPOT_CAPACITY_OPTIMIZED"}, "needs compute_resource_type SPOT"),
        ({"minv_cpus": 9}, "minv_cpus (9) must not exceed maxv_cpus (8)"),
        ({"desiredv_cpus": 9}, "desiredv_cpus (9) must be from"),
        ({"bid_percentage": 101}, "at most 100"),
        ({"image_id": "ami-1", "clear": "image_id"}, "both given and listed in clear"),
        ({"launch_template": {"id": "lt-1", "name": "base"}}, "but not both"),
        ({"launch_template": {"version": 3}}, "need launch_template_id or"),
        ({"launch_template": {"name": "base", "version": "newest"}}, "a number, $Default or $Latest"),
        ({"launch_template": {"overrides": [OVERRIDE, OVERRIDE]}}, "that no other one has"),
        ({"ec2_configuration": {"image_type": "EKS_AL2023", "image_kubernetes_version": 1.30}}, "as in '1.30'"),
        ({"eks_configuration": {"eks_cluster_arn": CLUSTER, "kubernetes_namespace": "jobs"}}, "other than BEST_FIT"),
        ({"eks_configuration": {"kubernetes_namespace": "kube-system"}}, "other than default and kube-*"),
        (FARGATE | {"tags": {"a": "b"}}, "itself are environment_tags"),
        (FARGATE | {"update_policy": {"terminate_jobs_on_update": True}}, "does not take update_policy"),
        (FARGATE | {"update_to_latest_image_version": True}, "does not take update_to_latest_image_version"),
        (FARGATE | {"security_group_ids": [f"sg-{n}" for n in range(6)]}, "at most 5"),
        pytest.param({"scaling_policy": {"min_scale_down_delay_minutes": 5}}, "0 or at least 20", marks=NEW),
    ],
)
def test_bad_input_is_refused(run, world, options, message):
    least = {"name": "crunch", "compute_resource_type": "EC2", "maxv_cpus": 8, "instance_types": "m6i"}
    least |= {"instance_role": "worker", "subnets": world.subnets, "security_group_ids": world.security_groups}
    run.refuses(MODULE, message, **least | options)
