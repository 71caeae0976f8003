import pytest

from plugins.module_utils._ecs.cluster.kind import TABLE

MODULE = "ecs_cluster"
UPDATE, PUT, DELETE = "ecs:UpdateCluster", "ecs:PutClusterCapacityProviders", "ecs:DeleteCluster"
EXEC, STORAGE = "execute_command_configuration", "managed_storage_configuration"
LOGS = {"cloudWatchLogGroupName": "exec", "cloudWatchEncryptionEnabled": False, "s3EncryptionEnabled": False}
LIVE_EXEC = {"executeCommandConfiguration": {"kmsKeyId": "key-1", "logging": "OVERRIDE", "logConfiguration": LOGS}}
LIVE_STORAGE = {"managedStorageConfiguration": {"kmsKeyId": "key-2"}}
ON_DEMAND = {"capacityProvider": "FARGATE", "weight": 1, "base": 0}
SPOT = {"capacityProvider": "FARGATE_SPOT", "weight": 3}
BOTH = ["FARGATE", "FARGATE_SPOT"]


def insights(value):
    return [{"name": "containerInsights", "value": value}]


def put(providers, strategy):
    return {"capacityProviders": providers, "defaultCapacityProviderStrategy": strategy}


@pytest.fixture
def ecs(aws):
    ecs = aws.client("ecs")
    ecs.create_cluster(
        clusterName="yard",
        settings=insights("enabled"),
        configuration=LIVE_EXEC | LIVE_STORAGE,
        serviceConnectDefaults={"namespace": "inside"},
        **put(["FARGATE"], [ON_DEMAND]),
    )
    ecs.register_task_definition(family="shop", containerDefinitions=[{"name": "a", "image": "shop", "memory": 64}])
    aws.ecs.settle()
    return ecs


def exec_update(**members):
    return {"configuration": LIVE_STORAGE | {"executeCommandConfiguration": members}}


UPDATES = [
    ("cluster_settings", insights("Enhanced"), UPDATE, {"settings": insights("enhanced")}),
    ("cluster_settings", [], UPDATE, {"settings": insights("disabled")}),
    (
        f"configuration.{EXEC}",
        {"log_configuration": {"s3_bucket_name": "logs"}},
        UPDATE,
        exec_update(kmsKeyId="key-1", logging="OVERRIDE", logConfiguration=LOGS | {"s3BucketName": "logs"}),
    ),
    (f"configuration.{EXEC}", {"logging": "default"}, UPDATE, exec_update(kmsKeyId="key-1", logging="DEFAULT")),
    (f"configuration.{EXEC}", {}, UPDATE, {"configuration": LIVE_STORAGE}),
    (
        f"configuration.{STORAGE}",
        {"fargate_ephemeral_storage_kms_key_id": "key-3"},
        UPDATE,
        {
            "configuration": LIVE_EXEC
            | {"managedStorageConfiguration": {"kmsKeyId": "key-2", "fargateEphemeralStorageKmsKeyId": "key-3"}}
        },
    ),
    ("configuration", {}, UPDATE, {"configuration": {}}),
    ("service_connect_defaults", {"namespace": "mesh"}, UPDATE, {"serviceConnectDefaults": {"namespace": "mesh"}}),
    ("service_connect_defaults", {}, UPDATE, {"serviceConnectDefaults": {"namespace": ""}}),
    ("capacity_providers", BOTH, PUT, put(BOTH, [ON_DEMAND])),
    ("capacity_provider_strategy", [], PUT, put(["FARGATE"], [])),
]


@pytest.mark.parametrize(("option", "value", "action", "request_"), UPDATES)
def test_option_is_updated_alone(run, ecs, option, value, action, request_):
    top, _dot, inner = option.partition(".")
    options = {top: {inner: value} if inner else value}
    run.updates(MODULE, option, [(action, {"cluster": "yard"} | request_)], name="yard", **options)


def test_table_covers_every_field():
    assert {field.option for field in TABLE.fields if field.compared} <= {row[0] for row in UPDATES}


def test_create_with_everything_returns_both_shapes(run, world):
    options = {
        "cluster_name": "yard",
        "cluster_settings": insights("enhanced"),
        "configuration": LIVE_EXEC | LIVE_STORAGE,
        "service_connect_defaults": {"namespace": "inside"},
        "capacity_providers": BOTH,
        "default_capacity_provider_strategy": [ON_DEMAND, SPOT],
        "tags": {"CostCenter": 7},
        "wait": True,
    }
    preview = run(MODULE, check=True, **options)
    assert preview["result"] == {} and "cluster" not in preview
    result = run.converges(MODULE, **options)
    assert [action for action, _request in result.writes] == ["ecs:CreateCluster"]
    assert (result["cluster"]["status"], result["cluster"]["settings"]) == ("ACTIVE", insights("enhanced"))
    properties = result["result"]["properties"]
    assert (result["result"]["identifier"], properties["arn"]) == ("yard", world.arn("ecs", "cluster/yard"))
    assert (properties["tags"], properties["cluster_settings"]) == ({"CostCenter": "7"}, insights("enhanced"))
    assert properties["configuration"][EXEC]["log_configuration"]["cloud_watch_log_group_name"] == "exec"


def test_empty_values_create_a_bare_cluster(run):
    result = run.converges(MODULE, name="yard", service_connect_defaults={}, configuration={}, tags={})
    assert result.writes == [("ecs:CreateCluster", {"clusterName": "yard", "configuration": {}})]


def test_unchanged_task_costs_one_call(run, ecs):
    namespace = run(MODULE, name="yard")["cluster"]["serviceConnectDefaults"]
    result = run.unchanged(MODULE, name="yard", service_connect_defaults=namespace, capacity_providers=["fargate"])
    assert result.actions == ["ecs:DescribeClusters"]


def test_losing_a_race_to_create_still_applies_the_options(run, aws):
    aws.before("ecs:CreateCluster", lambda *call: aws.ecs.create_cluster({"clusterName": "yard"}))
    options = {"name": "yard", "cluster_settings": insights("enabled"), "capacity_providers": BOTH, "tags": {"a": "b"}}
    result = run(MODULE, **options)
    assert [action for action, _request in result.writes] == ["ecs:CreateCluster", "ecs:TagResource", UPDATE, PUT]
    run.unchanged(MODULE, **options)


def test_losing_a_race_that_aws_accepts_still_applies_the_tags(run, aws):
    aws.before("ecs:CreateCluster", lambda *call: aws.ecs.create_cluster({"clusterName": "yard"}))
    assert run(MODULE, name="yard", tags={"a": "b"})["result"]["properties"]["tags"] == {"a": "b"}


def test_namespace_of_another_account_is_looked_up_by_arn(run, aws, ecs):
    shared = "arn:aws:servicediscovery:us-east-1:999999999999:namespace/ns-0000000000000000"
    aws.ecs.clusters["yard"].data["serviceConnectDefaults"] = {"namespace": shared}
    result = run(MODULE, check=True, name="yard", service_connect_defaults={"namespace": "mesh"})
    assert [call.params for call in result.calls if call.action.endswith("GetNamespace")] == [{"Id": shared}]


def test_purge_true_empties_omitted_lists(run, ecs):
    result = run.converges(MODULE, name="yard", purge_capacity_providers=True)
    assert result.writes == [(PUT, {"cluster": "yard"} | put([], []))]


def test_purge_false_adds(run, ecs):
    options = {"capacity_providers": ["FARGATE_SPOT"], "capacity_provider_strategy": [SPOT]}
    result = run.converges(MODULE, name="yard", purge_capacity_providers=False, **options)
    assert result.writes == [(PUT, {"cluster": "yard"} | put(BOTH, [ON_DEMAND, SPOT]))]


@pytest.mark.locked_botocore
def test_managed_instances_provider_stays_attached_and_blocks_deletion(run, aws, ecs, world):
    template = {"ec2InstanceProfileArn": "profile", "networkConfiguration": {"subnets": world.subnets}}
    managed = {"infrastructureRoleArn": world.role("admin"), "instanceLaunchTemplate": template}
    ecs.create_capacity_provider(name="fleet", cluster="yard", managedInstancesProvider=managed)
    aws.ecs.settle()
    run.unchanged(MODULE, name="yard", capacity_providers=["FARGATE"])
    added = run.converges(MODULE, name="yard", capacity_providers=["FARGATE_SPOT"], purge_capacity_providers=False)
    assert sorted(added.writes[0][1]["capacityProviders"]) == BOTH
    run.fails(MODULE, "ClientException", "capacity providers: fleet. Delete them", name="yard", state="absent")
    ecs.delete_capacity_provider(capacityProvider="fleet", cluster="yard")
    assert run(MODULE, name="yard", state="absent").actions.count(DELETE) > 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": None}, "name is required"),
        ({"name": "my yard"}, "letters, digits"),
        ({"name": "arn:aws:ecs:eu-west-1:123456789012:cluster/yard"}, "region eu-west-1"),
        ({"name": "arn:aws:ecs:us-east-1:999999999999:cluster/yard"}, "999999999999"),
        ({"capacity_providers": []}, "would not be attached"),
        ({"name": "new", "capacity_provider_strategy": [SPOT]}, "would not be attached"),
        ({"name": "new", "configuration": {EXEC: {"logging": "OVERRIDE"}}}, "needs a log_configuration"),
        ({"configuration": {EXEC: {"log_configuration": {}}}}, "needs a log_configuration"),
        ({"configuration": {EXEC: {"logging": "NONE", "log_configuration": LOGS}}}, "needs logging: OVERRIDE"),
        ({"configuration": {EXEC: {"loging": "NONE"}}}, "nearest valid one is 'logging'"),
    ],
)
def test_bad_input_is_refused(run, ecs, options, message):
    run.refuses(MODULE, message, **{"name": "yard"} | options)


def test_failed_attachment_fails_this_wait_and_the_next(run, aws, ecs):
    aws.ecs.fail_next_update = "no scaling plan"
    assert run.fails(MODULE, "no scaling plan", name="yard", capacity_providers=BOTH, wait=True)["changed"]
    run.refuses(MODULE, "UPDATE_FAILED", name="yard", capacity_providers=["FARGATE"], wait=True)
    assert "UPDATE_FAILED" in run(MODULE, name="yard", tags={"a": "b"}, wait=True).warnings[0]


def test_reading_states(run, ecs):
    found = run.unchanged(MODULE, name="yard", state="get")["result"]
    assert found["properties"]["cluster_settings"] == insights("enabled")
    assert run.unchanged(MODULE, state="list")["result"] == [found]
    assert run.unchanged(MODULE, name="unknown", state="describe")["result"] == {}


def test_delete_returns_the_cluster_as_it_was_and_frees_the_name(run, ecs):
    result = run.converges(MODULE, name="yard", state="absent", capacity_providers=["ignored"])
    assert (result["cluster"]["status"], result["result"]) == ("ACTIVE", {})
    assert run.unchanged(MODULE, name="yard", state="absent")["cluster"]["status"] == "INACTIVE"
    assert "cluster" not in run(MODULE, name="unknown", state="absent")
    run.converges(MODULE, name="yard")


def add_service(aws, ecs):
    ecs.create_service(cluster="yard", serviceName="shop", taskDefinition="shop", desiredCount=1, launchType="EC2")


def add_task(aws, ecs):
    ecs.run_task(cluster="yard", taskDefinition="shop", launchType="EC2")


@pytest.mark.parametrize(
    ("add", "message"),
    [(add_service, "active services: shop"), (add_task, "running tasks: "), (None, "container instances: i-")],
)
def test_delete_fails_at_once_over_what_is_not_draining(run, aws, ecs, add, message):
    aws.ecs.add_container_instance("yard")
    if add:
        add(aws, ecs)
    assert message in run(MODULE, check=True, name="yard", state="absent").warnings[0]
    result = run.fails(MODULE, message, name="yard", state="absent")
    assert (result["changed"], result.seconds, len(result.writes)) == (False, 0, 1)
    assert result["error"]["code"].startswith("ClusterContains")


def test_delete_outwaits_a_draining_service(run, aws, ecs):
    add_service(aws, ecs)
    ecs.delete_service(cluster="yard", service="shop", force=True)
    result = run(MODULE, name="yard", state="absent", wait=True)
    assert result["changed"] and result.actions.count(DELETE) > 1


def test_delete_gives_up_on_draining_at_the_deadline(run, aws, ecs):
    add_service(aws, ecs)
    ecs.delete_service(cluster="yard", service="shop", force=True)
    aws.ecs.stall = True
    assert run.fails(MODULE, "is draining", name="yard", state="absent", wait_timeout=3).seconds == pytest.approx(3)


def test_delete_stops_when_it_may_not_look_for_schedules(run, aws, ecs):
    aws.inject("denied", "scheduler:ListSchedules", times=99)
    run.refuses(MODULE, "needs scheduler:ListSchedules", "allow_disruption: true", name="yard", state="absent")
    run.converges(MODULE, name="yard", state="absent", allow_disruption=True)


def test_delete_goes_on_when_it_may_not_look_inside(run, aws, ecs):
    add_service(aws, ecs)
    aws.inject("denied", "ecs:ListServices", times=100)
    result = run.fails(MODULE, "ClusterContainsServices", name="yard", state="absent", wait_timeout=1)
    assert len(result.warnings) == 1 and "ecs:ListServices" in result.warnings[0]


@pytest.mark.parametrize(
    "options",
    [
        {"capacity_providers": "", "capacity_provider_strategy": [], "purge_capacity_providers": True},
        {"capacity_providers": ["FARGATE"], "capacity_provider_strategy": None, "purge_capacity_providers": True},
        {"capacity_providers": ["FARGATE_SPOT"], "capacity_provider_strategy": [SPOT], "purge_capacity_providers": ""},
    ],
)
def test_blank_does_not_detach_or_clear(run, ecs, options):
    run.refuses(MODULE, "is empty, so", name="yard", **options)


def test_unknown_provider_is_refused_before_the_tags_are_written(run, ecs):
    options = {"name": "yard", "tags": {"a": "b"}, "capacity_providers": ["FARGATE", "pool"]}
    assert "'pool' does not exist yet" in run(MODULE, check=True, **options).warnings[0]
    run.refuses(MODULE, "capacity provider 'pool' does not exist", **options)


def test_default_strategy_that_ecs_cannot_use(run, ecs):
    mixed = [SPOT, {"capacityProvider": "pool", "weight": 1}]
    options = {"name": "yard", "capacity_providers": [*BOTH, "pool"], "capacity_provider_strategy": mixed}
    run.refuses(MODULE, "cannot mix Fargate", **options)
    weightless = run(MODULE, name="yard", capacity_provider_strategy=[{"capacity_provider": "FARGATE"}])
    assert "weight above 0" in weightless.warnings[0]


def test_has_instances_waits_for_the_first_one(run, aws, ecs):
    aws.before("ecs:DescribeClusters", lambda *call: aws.ecs.add_container_instance("yard"), nth=4)
    result = run(MODULE, name="yard", state="has_instances", delay=5)
    assert (result["changed"], result.writes, result.seconds) == (True, [], 10)


def test_has_instances_fails_when_the_polls_run_out_or_the_cluster_is_missing(run, ecs):
    options = {"state": "has_instances", "delay": 2}
    assert run.refuses(MODULE, "no container instance", name="yard", repeat=3, **options).seconds == 6
    assert run.refuses(MODULE, "no container instance", name="yard", **options).seconds == 20
    run.refuses(MODULE, "does not exist", name="unknown", **options)
    assert run(MODULE, check=True, name="unknown", **options).warnings


@pytest.mark.locked_botocore
def test_pasted_description_clears_nothing(run, aws):
    ecs = aws.client("ecs")
    run(MODULE, name="yard", tags={"a": "b"}, cluster_settings=[{"name": "containerInsights", "value": "enabled"}])
    run.unchanged(MODULE, **ecs.describe_clusters(clusters=["yard"])["clusters"][0])
    run(
        "ecs_capacity_provider",
        name="pool",
        tags={"a": "b"},
        auto_scaling_group_provider={"auto_scaling_group_arn": "asg"},
    )
    run.unchanged(
        "ecs_capacity_provider", **ecs.describe_capacity_providers(capacityProviders=["pool"])["capacityProviders"][0]
    )


def test_purge_spares_a_list_that_is_create_only(run, ecs):
    options = {"name": "yard", "purge_capacity_providers": True, "capacity_providers": BOTH}
    result = run.converges(MODULE, **options, create_only=["capacity_providers"])
    assert result.writes == [(PUT, {"cluster": "yard"} | put(["FARGATE"], []))]


def test_preview_of_a_deletion_fails_over_a_service_that_no_task_deletes(preview, aws, ecs):
    add_service(aws, ecs)
    preview.refuses(MODULE, "active services: shop", name="yard", state="absent")


def test_empty_name_does_not_list_every_cluster(run, ecs):
    run.refuses(MODULE, "name is empty", name="", state="list")
    run.refuses("ecs_cluster_info", "name is empty", name="")


@pytest.mark.parametrize(("count", "ending"), [(5, "i-4. "), (7, "i-4 and 2 more. ")])
def test_refusal_names_the_first_five(run, aws, ecs, count, ending):
    for number in range(count):
        aws.ecs.add_container_instance("yard", f"i-{number}")
    run.fails(MODULE, f"instances: i-0, i-1, i-2, i-3, {ending}", name="yard", state="absent")


def test_what_is_on_its_way_out_does_not_stop_a_previewed_deletion(preview, aws, ecs):
    for _instance in range(2):
        aws.ecs.add_container_instance("yard")
    add_service(aws, ecs)
    add_task(aws, ecs)
    aws.ecs.settle()
    aws.ecs.stall = True
    yard = aws.ecs.clusters["yard"]
    draining, terminated = yard.instances.values()
    draining["status"], terminated["agentConnected"] = "DRAINING", False
    (one_off,) = (task for task in yard.tasks.values() if not task.service)
    one_off.data["lastStatus"] = "STOPPED"
    preview("ecs_service", cluster="yard", name="shop", state="absent", force_deletion=True)
    assert preview(MODULE, name="yard", state="absent").warnings == []


def test_preview_settles_an_attachment_that_is_under_way(preview, aws, ecs):
    aws.ecs.stall = True
    ecs.put_cluster_capacity_providers(cluster="yard", **put(BOTH, []))
    assert preview(MODULE, name="yard", tags={"a": "b"})["cluster"]["attachmentsStatus"] == "UPDATE_COMPLETE"


def test_deletion_names_the_providers_and_the_namespace_that_stay(run, aws, ecs):
    ecs.create_capacity_provider(name="pool", autoScalingGroupProvider={"autoScalingGroupArn": "asg"})
    run(MODULE, name="yard", capacity_providers=["FARGATE", "pool"], wait=True)
    providers, namespace = run(MODULE, name="yard", state="absent")["left_behind"]
    assert providers == "capacity providers (pool)" and namespace.startswith("Cloud Map namespace (ns-")
    run(MODULE, name="bare")
    assert not run(MODULE, name="bare", state="absent").get("left_behind")


def test_refusal_for_another_reason_is_not_blamed_on_the_contents(run, aws, ecs):
    add_service(aws, ecs)
    aws.inject("denied", DELETE)
    assert "shop" not in run.fails(MODULE, "AccessDenied", name="yard", state="absent")["msg"]


def test_previewed_cluster_lacks_what_the_task_clears(preview, ecs):
    cluster = preview(MODULE, name="yard", service_connect_defaults={}, configuration={EXEC: {}})["cluster"]
    assert "serviceConnectDefaults" not in cluster and cluster["configuration"] == LIVE_STORAGE
    assert "attachmentsStatus" not in preview(MODULE, name="new")["cluster"]


def test_change_that_takes_no_capacity_needs_no_look_at_schedules(run, ecs):
    ecs.create_cluster(clusterName="bare")
    for name in ("yard", "bare"):
        assert "scheduler:ListSchedules" not in run(MODULE, name=name, capacity_providers=BOTH, tags={"a": "b"}).actions
