from copy import deepcopy

import pytest

from plugins.module_utils._core.trees import dig, put
from plugins.module_utils._ecs.capacity_provider.kind import TABLE

MODULE = "ecs_capacity_provider"
UPDATE = "ecs:UpdateCapacityProvider"
GROUP, MANAGED = "auto_scaling_group_provider", "managed_instances_provider"
TEMPLATE, API_TEMPLATE = f"{MANAGED}.instance_launch_template", "instanceLaunchTemplate"
STEPS = {"minimumScalingStepSize": 1, "maximumScalingStepSize": 10000, "instanceWarmupPeriod": 300}
SCALING = {"status": "ENABLED", "targetCapacity": 90, **STEPS, "instanceWarmupPeriod": 60}
LIVE_GROUP = {"managedScaling": SCALING, "managedTerminationProtection": "DISABLED", "managedDraining": "ENABLED"}
SIZES = {"vCpuCount": {"min": 2}, "memoryMiB": {"min": 1024}}


def nested(path, value, tree=None):
    tree = deepcopy(tree or {})
    put(tree, path, value)
    return tree


@pytest.fixture
def ecs(aws):
    ecs = aws.client("ecs")
    ecs.create_cluster(clusterName="yard")
    ecs.create_capacity_provider(name="pool", autoScalingGroupProvider={"autoScalingGroupArn": "asg", **LIVE_GROUP})
    return ecs


@pytest.fixture
def fleet(aws, ecs, world):
    """The settings of a live Managed Instances provider."""
    template = {
        "ec2InstanceProfileArn": "arn:profile",
        "networkConfiguration": {"subnets": world.subnets[:1], "securityGroups": world.security_groups[:1]},
        "monitoring": "BASIC",
        "instanceRequirements": SIZES,
    }
    managed = {"infrastructureRoleArn": "arn:role", API_TEMPLATE: template}
    ecs.create_capacity_provider(name="fleet", cluster="yard", managedInstancesProvider=managed)
    aws.ecs.settle()
    return managed


GROUP_UPDATES = [
    ("managed_scaling", {"target_capacity": "75"}, {"managedScaling": SCALING | {"targetCapacity": 75}}),
    ("managed_scaling", {}, {"managedScaling": {"status": "DISABLED", "targetCapacity": 100, **STEPS}}),
    ("managed_termination_protection", True, {"managedTerminationProtection": "ENABLED"}),
    ("managed_draining", "disabled", {"managedDraining": "DISABLED"}),
]
# Option, value, the member of the request, and its value where that is another.
TEMPLATE_UPDATES = [
    ("ec2_instance_profile_arn", "arn:other", "ec2InstanceProfileArn", None),
    ("network_configuration.subnets", lambda world: world.subnets[1:], "networkConfiguration.subnets", None),
    (
        "network_configuration.security_groups",
        ["db"],
        "networkConfiguration.securityGroups",
        lambda world: world.security_groups[1:],
    ),
    ("storage_configuration", {"storage_size_gib": 50}, "storageConfiguration", {"storageSizeGiB": 50}),
    ("local_storage_configuration.use_local_storage", True, "localStorageConfiguration.useLocalStorage", None),
    ("monitoring", "detailed", "monitoring", "DETAILED"),
    ("instance_metadata_tags_propagation", False, "instanceMetadataTagsPropagation", None),
    ("instance_requirements", {"vcpu_count": {"max": "8"}}, "instanceRequirements.vCpuCount.max", 8),
    (
        "capacity_reservations",
        {"reservation_preference": "reservations_first"},
        "capacityReservations.reservationPreference",
        "RESERVATIONS_FIRST",
    ),
]
MANAGED_UPDATES = [
    ("infrastructure_role_arn", "arn:other", "infrastructureRoleArn", None),
    ("propagate_tags", "CAPACITY_PROVIDER", "propagateTags", None),
    ("infrastructure_optimization.scale_in_after", -1, "infrastructureOptimization.scaleInAfter", None),
    ("auto_repair_configuration.actions_status", False, "autoRepairConfiguration.actionsStatus", "DISABLED"),
    *((f"instance_launch_template.{a}", b, f"{API_TEMPLATE}.{c}", d) for a, b, c, d in TEMPLATE_UPDATES),
]
MANAGED_REFUSALS = [
    ("cluster", "other"),
    ("cluster", "arn:aws:ecs:us-east-1:999999999999:cluster/yard"),
    (f"{TEMPLATE}.capacity_option_type", "SPOT"),
    (f"{TEMPLATE}.fips_enabled", True),
    (f"{TEMPLATE}.nitro_enclaves_enabled", True),
]


@pytest.mark.parametrize(("option", "value", "members"), GROUP_UPDATES)
def test_group_option_is_updated_alone(run, ecs, option, value, members):
    writes = [(UPDATE, {"name": "pool", "autoScalingGroupProvider": LIVE_GROUP | members})]
    run.updates(MODULE, f"{GROUP}.{option}", writes, name="pool", wait=True, **{GROUP: {option: value}})


@pytest.mark.locked_botocore
@pytest.mark.parametrize(("option", "value", "member", "sent"), MANAGED_UPDATES)
def test_managed_instances_option_is_updated_alone(run, fleet, world, option, value, member, sent):
    value, sent = (item(world) if callable(item) else item for item in (value, sent or value))
    writes = [(UPDATE, {"name": "fleet", "cluster": "yard", "managedInstancesProvider": nested(member, sent, fleet)})]
    run.updates(MODULE, f"{MANAGED}.{option}", writes, name="fleet", **{MANAGED: nested(option, value)})


@pytest.mark.locked_botocore
def test_empty_requirements_clear_them(run, fleet):
    result = run.converges(MODULE, name="fleet", **nested(f"{TEMPLATE}.instance_requirements", {}))
    assert "instanceRequirements" not in result.writes[0][1]["managedInstancesProvider"][API_TEMPLATE]


@pytest.mark.locked_botocore
@pytest.mark.parametrize(("option", "value"), MANAGED_REFUSALS)
def test_managed_instances_create_only_option_is_refused(run, fleet, option, value):
    run.refuses(MODULE, f"cannot change {option} from", name="fleet", **nested(option, value))


def test_another_group_is_refused(run, ecs):
    run.refuses(MODULE, "/asg", '"other"', name="pool", **{GROUP: {"auto_scaling_group_arn": "other"}})


def test_tables_cover_every_field():
    updated = {f"{GROUP}.{row[0]}" for row in GROUP_UPDATES} | {f"{MANAGED}.{row[0]}" for row in MANAGED_UPDATES}
    refused = {row[0] for row in MANAGED_REFUSALS} | {f"{GROUP}.auto_scaling_group_arn"}
    assert updated == {field.option for field in TABLE.fields if field.update}
    assert refused == {field.option for field in TABLE.fields if field.compared and not field.update}


def test_group_provider_is_created_with_everything(run):
    options = {"name": "pool", GROUP: {"autoScalingGroupArn": "asg", **LIVE_GROUP}, "tags": {"CostCenter": 7}}
    provider = run.converges(MODULE, wait=True, **options)["capacity_provider"]
    assert (provider["tags"], provider[GROUP]["managed_scaling"]["target_capacity"]) == ({"CostCenter": "7"}, 90)
    assert run(MODULE, **options).actions == ["ecs:DescribeCapacityProviders"]


@pytest.mark.locked_botocore
def test_managed_instances_provider_lives_and_goes(run, aws, world):
    options = {"name": "fleet", "cluster": world.arn("ecs", "cluster/yard"), "wait": True}
    for option, value, _member, _sent in MANAGED_UPDATES:
        put(options, f"{MANAGED}.{option}", value(world) if callable(value) else value)
    for option, value in MANAGED_REFUSALS[2:]:
        put(options, option, value)
    put(options, f"{TEMPLATE}.instance_requirements", SIZES)
    assert "does not exist yet" in run(MODULE, check=True, **options).warnings[0]
    run.refuses(MODULE, "does not exist", **options)
    aws.client("ecs").create_cluster(clusterName="yard")
    assert run.converges(MODULE, **options)["capacity_provider"]["status"] == "ACTIVE"
    run.refuses(MODULE, f"from {MANAGED} to {GROUP}", name="fleet", **{GROUP: {"managed_draining": True}})
    assert run.converges(MODULE, state="absent", **options)["capacity_provider"]["name"] == "fleet"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "new"}, f"needs {GROUP} or {MANAGED}"),
        ({"name": "new", GROUP: {"managed_draining": True}}, f"needs {GROUP}.auto_scaling_group_arn"),
        ({"name": "ECS-pool"}, "do not begin with"),
        ({"name": "fargate_spot", "state": "absent"}, "AWS's own"),
        ({"name": "arn:aws:ecs:eu-west-1:123456789012:capacity-provider/pool"}, "region eu-west-1"),
        ({GROUP: {"managed_scaling": {"target_capacity": 101}}}, "at most 100"),
        ({GROUP: {"managed_scaling": {"minimum_scaling_step_size": 3, "maximum_scaling_step_size": 2}}}, "is above"),
        ({GROUP: {"managed_scaling": {}, "managed_termination_protection": True}}, "needs managed_scaling"),
        *(
            pytest.param(*row, marks=pytest.mark.locked_botocore)
            for row in [
                ({GROUP: {"managed_draining": True}, "cluster": "yard"}, "cluster is for Managed Instances"),
                ({GROUP: {"managed_draining": True}, MANAGED: {"propagate_tags": "NONE"}}, "only one of"),
                ({"name": "new", MANAGED: {"propagate_tags": "NONE"}}, "subnets and cluster"),
            ]
        ),
    ],
)
def test_bad_input_is_refused(run, ecs, options, message):
    run.refuses(MODULE, message, **{"name": "pool"} | options)


@pytest.mark.parametrize(
    ("options", "status"),
    [({GROUP: {"managed_draining": False}}, "UPDATE_FAILED"), ({"state": "absent"}, "DELETE_FAILED")],
)
def test_failed_operation_fails_the_wait_and_the_next_run_finishes(run, aws, ecs, options, status):
    aws.ecs.fail_next_update = "the group is gone"
    assert run.fails(MODULE, status, "the group is gone", name="pool", wait=True, **options)["changed"]
    run.converges(MODULE, name="pool", wait=True, **options)


def test_deleting_an_attached_provider_fails_at_once_and_names_the_cluster(run, aws, ecs):
    ecs.put_cluster_capacity_providers(cluster="yard", capacityProviders=["pool"], defaultCapacityProviderStrategy=[])
    aws.ecs.settle()
    assert "cluster 'yard' has it" in run(MODULE, check=True, name="pool", state="absent").warnings[0]
    assert run.refuses(MODULE, "cluster 'yard' has it", name="pool", state="absent").seconds == 0
    ecs.delete_cluster(cluster="yard")
    assert run(MODULE, name="pool", state="absent", wait=True)["changed"]


def test_deletion_refused_in_a_successful_reply_fails_and_leaves_a_working_provider(run, aws, ecs):
    ecs.put_cluster_capacity_providers(cluster="yard", capacityProviders=["pool"], defaultCapacityProviderStrategy=[])
    aws.ecs.settle()
    aws.inject("denied", "ecs:ListClusters")
    result = run.fails(MODULE, "DELETE_FAILED", "associated with cluster: yard", name="pool", state="absent")
    assert (result["changed"], len(result.writes)) == (False, 1)
    run.unchanged(MODULE, name="pool", wait=True)


def test_earlier_failed_update_only_warns_a_task_that_is_not_about_it(run, aws, ecs):
    aws.ecs.fail_next_update = "the group is gone"
    run.fails(MODULE, "UPDATE_FAILED", name="pool", wait=True, **{GROUP: {"managed_draining": False}})
    assert "the group is gone" in run(MODULE, name="pool", tags={"a": "b"}, wait=True).warnings[0]


def test_group_is_checked_ahead(run, aws, world):
    options = {"name": "pool", GROUP: {"auto_scaling_group_arn": "workers", **LIVE_GROUP}}
    del options[GROUP]["managedTerminationProtection"]
    options[GROUP]["managed_termination_protection"] = True
    assert "group 'workers' does not exist yet" in run(MODULE, check=True, **options).warnings[0]
    groups = aws.client("autoscaling")
    groups.create_launch_configuration(LaunchConfigurationName="node", ImageId=world.image, InstanceType="t3.small")
    sizes = {"MinSize": 0, "MaxSize": 1, "VPCZoneIdentifier": world.subnets[0]}
    groups.create_auto_scaling_group(AutoScalingGroupName="workers", LaunchConfigurationName="node", **sizes)
    run.refuses(MODULE, "protect new instances from scale-in", **options)
    groups.update_auto_scaling_group(AutoScalingGroupName="workers", NewInstancesProtectedFromScaleIn=True)
    assert run.converges(MODULE, **options).warnings == []


def test_plan_shows_lost_protection_and_the_group_that_stays(run, ecs):
    result = run(MODULE, name="pool", wait=True, **{GROUP: {"managed_draining": False}})
    assert result["change"]["disruptions"] == ["lets scale-in end running tasks"]
    deleted = run(MODULE, name="pool", state="absent")
    assert (deleted["left_behind"], deleted["change"]["disruptions"]) == (["Auto Scaling group (asg)"], ["deletes"])


@pytest.mark.locked_botocore
def test_managed_instances_are_not_terminated_under_running_work(run, preview, ecs, fleet):
    ecs.register_task_definition(family="job", containerDefinitions=[{"name": "a", "image": "shop", "memory": 64}])
    launch = {
        "cluster": "yard",
        "taskDefinition": "job",
        "capacityProviderStrategy": [{"capacityProvider": "fleet", "weight": 1}],
    }
    task = ecs.run_task(**launch)["tasks"][0]["taskArn"]
    run.refuses(MODULE, "ends running tasks", "allow_disruption", name="fleet", state="absent")
    ecs.create_service(**launch, serviceName="shop", desiredCount=0)
    run.refuses(MODULE, "service 'shop' runs on 'fleet'", name="fleet", state="absent", allow_disruption=True)
    preview("ecs_task", operation="stop", task=task)
    preview("ecs_service", cluster="yard", name="shop", state="absent")
    assert preview(MODULE, name="fleet", state="absent")["changed"]


def test_preview_knows_that_a_group_serves_one_provider(run, preview, ecs):
    twin = {"name": "twin", GROUP: {"auto_scaling_group_arn": "asg"}}
    preview.refuses(MODULE, "'pool' has that Auto Scaling group", **twin)
    run.fails(MODULE, "already being used", **twin)
    preview(MODULE, name="pool", state="absent")
    assert preview(MODULE, **twin)["changed"]


@pytest.mark.locked_botocore
def test_work_that_does_not_depend_on_it_does_not_keep_a_provider(run, aws, ecs, fleet):
    aws.ecs.add_container_instance("yard")
    ecs.register_task_definition(family="job", containerDefinitions=[{"name": "a", "image": "shop", "memory": 64}])
    job = {"cluster": "yard", "taskDefinition": "job"}
    ecs.run_task(**job, launchType="EC2")
    ecs.create_service(**job, serviceName="other", desiredCount=0, launchType="EC2")
    on_fleet = [{"capacityProvider": "fleet", "weight": 1}]
    ecs.create_service(**job, serviceName="deleted", desiredCount=1, capacityProviderStrategy=on_fleet)
    aws.ecs.settle()
    aws.ecs.stall = True
    ecs.delete_service(cluster="yard", service="deleted", force=True)
    assert run(MODULE, check=True, name="fleet", state="absent").warnings == []


@pytest.mark.locked_botocore
def test_previewed_deletion_leaves_the_clusters_other_providers(preview, fleet):
    preview("ecs_cluster", name="yard", capacity_providers=["FARGATE"])
    preview(MODULE, name="fleet", state="absent")
    assert preview("ecs_cluster", name="yard")["cluster"]["capacityProviders"] == ["FARGATE"]


@pytest.mark.locked_botocore
def test_provider_without_its_cluster_is_previewed(preview, aws, fleet):
    del aws.ecs.clusters["yard"]
    assert preview(MODULE, name="fleet", state="absent")["changed"]


@pytest.mark.locked_botocore
@pytest.mark.parametrize("kind", [GROUP, MANAGED])
def test_previewed_provider_is_the_one_that_ecs_creates(run, preview, world, fleet, kind):
    settings = {
        GROUP: {GROUP: {"auto_scaling_group_arn": "other"}},
        MANAGED: {MANAGED: fleet, "cluster": world.arn("ecs", "cluster/yard")},
    }
    predicted, real = (
        one(MODULE, name="new", wait=True, **settings[kind])["capacity_provider"] for one in (preview, run)
    )
    for path in ("type", "status", "cluster", f"{GROUP}.managed_scaling", f"{GROUP}.managed_termination_protection"):
        assert dig(predicted, path) == dig(real, path)


@pytest.mark.locked_botocore
def test_schedule_on_a_provider_stops_its_deletion_and_not_an_update(run, ecs, fleet):
    ecs.register_task_definition(family="job", containerDefinitions=[{"name": "a", "image": "shop", "memory": 64}])
    daily = {"cluster": "yard", "task_definition": "job", "schedule": "rate(1 day)", "role": "scheduler"}
    run(
        "ecs_scheduled_task",
        **daily,
        name="nightly",
        capacity_provider_strategy=[{"capacityProvider": "fleet", "weight": 1}],
    )
    run.refuses(MODULE, "without capacity (nightly)", name="fleet", state="absent")
    assert run(MODULE, name="fleet", tags={"a": "b"})["changed"]
