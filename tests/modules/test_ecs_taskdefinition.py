import json

import pytest

from plugins.module_utils._ecs.task_definition.kind import TABLE

MODULE, INFO = "ecs_taskdefinition", "ecs_taskdefinition_info"
REGISTER, DESCRIBE = "ecs:RegisterTaskDefinition", "ecs:DescribeTaskDefinition"
ARN = "arn:aws:ecs:us-east-1:123456789012:task-definition/shop"
ROLE = "arn:aws:iam::123456789012:role/shop"
APP = {"name": "app", "image": "shop:1", "memory": 256}
TASK = {"family": "shop", "containers": [APP]}
SENT = {"family": "shop", "networkMode": "bridge", "containerDefinitions": [APP]}
CONSTRAINT = {"type": "memberOf", "expression": "attribute:ecs.os-type == linux"}
# Option, its value, and the members that it adds to the request.
UPDATES = [
    ("containers", [APP | {"image": "shop:2"}], {"containerDefinitions": [APP | {"image": "shop:2"}]}),
    (
        "volumes",
        [{"name": "v", "host": {"source_path": "/v"}}],
        {"volumes": [{"name": "v", "host": {"sourcePath": "/v"}}]},
    ),
    ("network_mode", "Host", {"networkMode": "host"}),
    ("task_role_arn", "shop", {"taskRoleArn": "shop"}),
    ("execution_role_arn", ROLE, {"executionRoleArn": ROLE}),
    ("launch_type", "ec2", {"requiresCompatibilities": ["EC2"]}),
    ("cpu", "1 vCPU", {"cpu": "1024"}),
    ("memory", "0.5GB", {"memory": "512"}),
    ("placement_constraints", [CONSTRAINT], {"placementConstraints": [CONSTRAINT]}),
    (
        "runtime_platform",
        {"cpuArchitecture": "arm64"},
        {"runtimePlatform": {"cpuArchitecture": "ARM64", "operatingSystemFamily": "LINUX"}},
    ),
    ("pid_mode", "task", {"pidMode": "task"}),
    ("ipc_mode", "none", {"ipcMode": "none"}),
    (
        "proxy_configuration",
        {"container_name": "app", "properties": [{"name": "AppPorts", "value": 80}]},
        {"proxyConfiguration": {"containerName": "app", "properties": [{"name": "AppPorts", "value": "80"}]}},
    ),
    (
        "inference_accelerators",
        [{"device_name": "a", "device_type": "eia2.medium"}],
        {"inferenceAccelerators": [{"deviceName": "a", "deviceType": "eia2.medium"}]},
    ),
    ("ephemeral_storage", {"size_in_gib": "30"}, {"ephemeralStorage": {"sizeInGiB": 30}}),
    ("enable_fault_injection", "true", {"enableFaultInjection": True}),
]
NEWER = (
    "trusted_execution_configuration",
    {"isolation_mode": "ISOLATED_SANDBOX"},
    {"trustedExecutionConfiguration": {"isolationMode": "ISOLATED_SANDBOX"}},
)
RICH = APP | {
    "portMappings": [{"containerPort": 80}, {"containerPortRange": "9000-9010", "protocol": "udp"}],
    "environment": [{"name": "A", "value": "1"}, {"name": "B", "value": ""}, {"name": "C", "value": "3"}],
    "healthCheck": {"command": ["CMD", "true"]},
    "dockerLabels": {"CostCenter": "7", "team_name": "shop"},
    "logConfiguration": {"logDriver": "awslogs", "options": {"awslogs-group": "shop"}},
    "mountPoints": [{"sourceVolume": "files", "containerPath": "/files"}],
    "linuxParameters": {"swappiness": 0},
    "command": ["serve", "--fast"],
    "readonlyRootFilesystem": True,
    "stopTimeout": 10,
}
VOLUMES = [{"name": "files", "efsVolumeConfiguration": {"fileSystemId": "fs-1"}}, {"name": "scratch"}]


@pytest.fixture
def ecs(aws):
    ecs = aws.client("ecs")
    ecs.register_task_definition(**SENT)
    return ecs


def active(ecs):
    return [arn.rpartition("/")[2] for arn in ecs.list_task_definitions()["taskDefinitionArns"]]


@pytest.mark.parametrize(
    ("option", "value", "members"), [*UPDATES, pytest.param(*NEWER, marks=pytest.mark.locked_botocore)]
)
def test_setting_and_dropping_an_option_each_register(run, ecs, option, value, members):
    result = run.updates(MODULE, option, [(REGISTER, SENT | members)], **TASK | {option: value})
    assert (result["plan"][0]["options"], result["taskdefinition"]["revision"]) == ([option], 2)
    run.updates(MODULE, option, [(REGISTER, SENT)], **TASK)


def test_table_covers_every_field():
    assert {row[0] for row in (*UPDATES, NEWER)} == {field.option for field in TABLE.fields if field.compared}


def test_creation_with_everything(run):
    result = run.converges(MODULE, family="shop", tags={"Build": 42}, **{row[0]: row[1] for row in UPDATES})
    members = {name: value for row in UPDATES for name, value in row[2].items()}
    assert result.writes == [(REGISTER, SENT | members | {"tags": [{"key": "Build", "value": "42"}]})]
    assert (result["taskdefinition"]["taskDefinitionArn"], result["taskdefinition"]["tags"]) == (
        f"{ARN}:1",
        {"Build": "42"},
    )


@pytest.mark.parametrize("mode", ["bridge", "awsvpc", "host"])
def test_json_pasted_from_aws_compares_clean(run, mode):
    task = {"family": "shop", "network_mode": mode}
    side = APP | {"name": "side", "essential": False}
    live = run.converges(MODULE, **task, containers=[RICH, side], volumes=VOLUMES)["taskdefinition"]
    # The console also writes null for each member that is not set.
    pasted = [container | {"dnsServers": None, "ulimits": []} for container in live["containerDefinitions"]]
    run.unchanged(MODULE, **task, containerDefinitions=json.dumps(pasted[::-1]), volumes=live["volumes"])
    info = run(INFO, task_definition="shop")
    run.unchanged(MODULE, **task, containers=info["container_definitions"], volumes=info["volumes"])


@pytest.mark.parametrize("member", sorted(RICH.keys() - APP.keys()))
def test_dropping_a_member_of_a_container_registers(run, member):
    run(MODULE, family="shop", containers=[RICH], volumes=VOLUMES)
    rest = {name: value for name, value in RICH.items() if name != member}
    run.converges(MODULE, family="shop", containers=[rest], volumes=VOLUMES)


def test_order_of_a_command_matters(run):
    run(MODULE, family="shop", containers=[APP | {"command": ["a", "b"]}])
    assert run(MODULE, family="shop", containers=[APP | {"command": ["b", "a"]}])["changed"]


def test_root_user_of_a_log_router_is_no_difference(run, ecs):
    router = APP | {"firelensConfiguration": {"type": "fluentbit"}}
    ecs.register_task_definition(**SENT | {"containerDefinitions": [router | {"user": "0"}]})
    run.unchanged(MODULE, family="shop", containers=[router])


def test_default_network_mode_sends_none(run, ecs):
    result = run.converges(MODULE, **TASK, network_mode="default")
    assert result.writes == [(REGISTER, {"family": "shop", "containerDefinitions": [APP]})]
    run.unchanged(MODULE, **TASK, task_role_arn="", execution_role_arn="")


def test_diff_hides_secrets_and_shows_which_changed(run):
    def task(secret):
        options = {"splunk-token": secret, "HTTP_Passwd": "s3cret-kept", "tag": "shop"}
        container = APP | {
            "environment": [{"name": "KEPT", "value": "s3cret-kept"}, {"name": "TURNED", "value": secret}],
            "logConfiguration": {"logDriver": "splunk", "options": options},
        }
        volume = {"name": "share", "dockerVolumeConfiguration": {"driverOpts": {"o": f"password={secret}"}}}
        return {"family": "shop", "containers": [container], "volumes": [volume]}

    created, updated = run(MODULE, **task("s3cret-1")), run(MODULE, **task("s3cret-2"))
    removed = run(MODULE, family="shop", revision=2, state="absent")
    assert "s3cret" not in json.dumps([result["diff"] for result in (created, updated, removed)])
    (after,) = updated["diff"]["after"]["containers"]
    assert {"name": "TURNED", "value": "(hidden, changed)"} in after["environment"]
    assert after["logConfiguration"]["options"]["splunk-token"] == "(hidden, changed)"


def test_tags_change_in_place(run):
    run(MODULE, **TASK, tags={"a": "1", "b": "2"})
    writes = [
        ("ecs:UntagResource", {"resourceArn": f"{ARN}:1", "tagKeys": ["b"]}),
        ("ecs:TagResource", {"resourceArn": f"{ARN}:1", "tags": [{"key": "a", "value": "3"}]}),
    ]
    run.updates(MODULE, "tags", writes, family="shop", tags={"a": 3})


@pytest.mark.parametrize(
    ("options", "tags"),
    [
        ({}, {"a": "1"}),
        ({"revision": 2}, {"a": "1"}),
        ({"tags": {"b": "2"}}, {"b": "2"}),
        ({"tags": {"b": "2"}, "purge_tags": False}, {"a": "1", "b": "2"}),
        ({"tags": {}}, {}),
    ],
)
def test_tags_of_a_new_revision(run, aws, ecs, options, tags):
    aws.ecs.tags[f"{ARN}:1"] = {"a": "1", "aws:cloudformation:stack-name": "old"}
    result = run.converges(MODULE, **TASK, cpu=256, **options)
    assert (len(result.writes), result["taskdefinition"]["tags"]) == (1, tags)


def test_calls_do_not_grow_with_the_history(run, aws):
    for _revision in range(600):
        aws.ecs.register_task_definition(SENT)
    assert run.unchanged(MODULE, **TASK).actions == [DESCRIBE]
    assert run(MODULE, **TASK, cpu=256).actions == [DESCRIBE, REGISTER, DESCRIBE]


def test_force_create_registers_once_on_each_run(run, ecs):
    assert [run(MODULE, **TASK, force_create=True)["taskdefinition"]["revision"] for _run in range(2)] == [2, 3]


@pytest.mark.parametrize("options", [{"cpu": 256}, {"force_create": True}, {"revision": 2}])
def test_lost_reply_registers_once(run, aws, ecs, options):
    aws.inject("lost_reply", REGISTER)
    result = run(MODULE, **TASK, **options)
    assert (result["changed"], result["taskdefinition"]["revision"], active(ecs)) == (True, 2, ["shop:1", "shop:2"])


def test_result_is_our_revision_when_another_run_follows_it(run, aws, ecs):
    aws.before(DESCRIBE, lambda: aws.ecs.register_task_definition(SENT), nth=2)
    definition = run(MODULE, **TASK, cpu=256)["taskdefinition"]
    assert (definition["revision"], definition["cpu"], len(active(ecs))) == (2, "256", 3)


def test_pending_registration_returns_no_stale_revision(run, ecs):
    assert "taskdefinition" not in run(MODULE, check=True, **TASK, cpu=256)
    assert run(MODULE, check=True, **TASK)["taskdefinition"]["revision"] == 1


def test_concurrent_registration_is_waited_out(run, aws):
    text = "Too many concurrent attempts to create a new revision of the specified family."
    aws.refuse(REGISTER, "ClientException", text, times=2)
    assert run(MODULE, **TASK)["taskdefinition"]["revision"] == 1


def test_denied_tagging_says_where_the_tags_came_from(run, aws):
    run(MODULE, **TASK, tags={"team": "shop"})
    aws.refuse(REGISTER, "AccessDeniedException", "User: ci is not authorized to perform: ecs:TagResource on resource")
    run.fails(MODULE, "tags team came from the last revision", "set tags: {}", **TASK, cpu=256)


def test_mode_that_a_new_revision_adds_shows_in_the_diff(run, aws):
    aws.client("ecs").register_task_definition(family="shop", containerDefinitions=[APP])
    result = run.converges(MODULE, **TASK, cpu=256)
    assert [result["diff"][side]["network_mode"] for side in ("before", "after")] == ["default", "bridge"]


def test_result_has_the_keys_of_community_aws_and_can_be_pasted_back(run, ecs):
    definition = run(MODULE, **TASK)["taskdefinition"]
    assert definition["runtimePlatform"] == {"cpuArchitecture": "X86_64", "operatingSystemFamily": "LINUX"}
    run.unchanged(MODULE, **definition)
    statuses = [run(MODULE, family="shop:1", state="absent")["taskdefinition"]["status"] for _run in range(2)]
    assert statuses == ["ACTIVE", "INACTIVE"]


def test_named_revision(run, ecs):
    for naming in ({"revision": 1}, {"arn": f"{ARN}:1"}):
        run.refuses(MODULE, "differs from it in cpu", "create_only", check=True, **TASK, cpu=256, **naming)
    assert run.unchanged(MODULE, **TASK, cpu=256, revision=1, create_only="cpu")["taskdefinition"]["revision"] == 1
    run.refuses(MODULE, "would not be the next: the newest ACTIVE one is 1", check=True, **TASK, revision=3)
    ecs.deregister_task_definition(taskDefinition="shop:1")
    run.refuses(MODULE, "revision 1 is INACTIVE", **TASK, revision=1)
    assert run.converges(MODULE, **TASK, revision=2)["taskdefinition"]["revision"] == 2


@pytest.mark.parametrize("naming", [TASK | {"revision": "1"}, {"arn": f"{ARN}:1"}, {"family": "shop:1"}])
def test_absent_removes_only_the_named_revision(run, ecs, naming):
    ecs.register_task_definition(**SENT)
    before = run.converges(MODULE, state="absent", **naming)["taskdefinition"]
    assert (before["revision"], before["status"], active(ecs)) == (1, "ACTIVE", ["shop:2"])


def test_all_revisions_follows_pages_and_spares_other_families(run, aws, ecs):
    for family in ["shop-api", *["shop"] * 104]:
        aws.ecs.register_task_definition(SENT | {"family": family})
    result = run(MODULE, **TASK, state="absent", all_revisions=True)
    assert [params["taskDefinition"] for _action, params in result.writes] == [f"{ARN}:{n}" for n in range(1, 106)]
    assert (len(result.calls) - len(result.writes), active(ecs)) == (6, ["shop-api:1"])
    run.unchanged(MODULE, **TASK, state="absent", all_revisions=True)


def one(**members):
    return {"containers": [APP | members]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"state": "absent"}, "set all_revisions: true"),
        ({"state": "absent", "arn": ARN}, "set all_revisions: true"),
        ({"state": "absent", "revision": 1, "all_revisions": True}, "cannot be combined"),
        ({"state": "absent", "arn": f"{ARN}:1", "revision": 2}, "disagree"),
        ({"state": "absent", "arn": f"{ARN}:1", "family": "other"}, "disagree"),
        ({"state": "absent", "arn": f"{ARN}:1".replace("us-east-1", "eu-west-1")}, "region eu-west-1"),
        ({"state": "absent", "arn": f"{ARN}:1".replace("123456789012", "999999999999")}, "999999999999"),
        ({"remove": "volumes"}, "remove needs a base"),
        ({"revision": 0}, "at least 1"),
        ({"revision": 1, "force_create": True}, "cannot be combined"),
        ({"family": None}, "family or arn is required"),
        ({"family": "my shop"}, "letters, digits"),
        ({"family": "new", "containers": None}, "needs containers"),
        ({"containers": None, "cpu": 256}, "containers is required"),
        ({"containers": [APP, APP]}, "2 items named 'app'"),
        ({"containers": [APP | {"name": f"c{n}"} for n in range(11)]}, "at most 10"),
        ({"cpu": 0.25}, "'0.5 vCPU'"),
        ({"cpu": 2}, "at least 128"),
        ({"launch_type": "FARGATE", "cpu": 256}, "needs memory and network_mode: awsvpc"),
        (one(cpu=512) | {"cpu": 256}, "adds up to 512"),
        (one(memory=1024) | {"memory": 512}, "exceed the task's"),
        (one(dependsOn=[{"containerName": "app", "condition": "success"}]), "essential: false"),
        (one(dependsOn=[{"containerName": "app", "condition": "HEALTHY"}]), "needs a healthCheck"),
        (one(logConfiguration={"logDriver": "awsfirelens"}), "firelensConfiguration"),
        (one(name=None), "needs a name"),
        (one(image=None), "image is required"),
        (one(memory=None), "memory or memoryReservation"),
        (one(essential=False), "must be essential"),
        (one(portMapings=[]), "'portMappings'"),
        (one(portMappings=[{"containerPort": 80, "hostPort": 81}]) | {"network_mode": "awsvpc"}, "hostPort 81"),
        (one(mountPoints=[{"sourceVolume": "v"}]), "'v', which is not in volumes"),
        (one(secrets=[{"name": "A", "valueFrom": "a"}]), "needs execution_role_arn"),
        (one(environment=["hunter2"]), "must be NAME=value"),
        (one(environment=[{"value": 1}]), "needs a name"),
        (
            one(logConfiguration={"logDriver": "awslogs"})
            | {"launch_type": "FARGATE", "network_mode": "awsvpc", "cpu": 256, "memory": 512},
            "awslogs needs execution_role_arn",
        ),
        (one(logConfiguration={"logDriver": "awslogs"}), "awslogs need awslogs-group."),
        (
            one(logConfiguration={"logDriver": "awslogs", "options": {"awslogs-group": "shop"}})
            | {"launch_type": "FARGATE", "network_mode": "awsvpc", "cpu": 256, "memory": 512}
            | {"execution_role_arn": "execution"},
            "awslogs need awslogs-stream-prefix.",
        ),
        (one(command=["x" * 70000]), "at most 64 KiB"),
    ],
)
def test_bad_input_is_refused_also_in_check_mode(run, ecs, options, message):
    run.refuses(MODULE, message, check=True, **TASK | options)


def test_info_returns_snake_case_and_keeps_the_users_keys(run, ecs):
    labelled = APP | {"dockerLabels": {"CostCenter": "7"}}
    ecs.register_task_definition(
        **SENT | {"containerDefinitions": [labelled]}, tags=[{"key": "TeamName", "value": "a"}]
    )
    for reference in ("shop", "shop:2", f"{ARN}:2"):
        info = run.unchanged(INFO, task_definition=reference)
        assert (info["task_definition_arn"], info["tags"], info.actions) == (f"{ARN}:2", {"TeamName": "a"}, [DESCRIBE])
        assert info["container_definitions"][0]["docker_labels"] == {"CostCenter": "7"}
    ecs.deregister_task_definition(taskDefinition="shop:2")
    assert run(INFO, task_definition="shop:2")["status"] == "INACTIVE"


def test_info_tells_missing_from_denied(run, aws):
    assert "family" not in run(INFO, task_definition="shop")
    aws.inject("denied", DESCRIBE)
    run.fails(INFO, "AccessDeniedException", task_definition="shop")


def test_omitted_platform_matches_the_default_that_community_aws_registers(run, aws):
    containers = [{"name": "app", "image": "shop:1", "memory": 64}]
    for architecture, changed in (("X86_64", False), ("ARM64", True)):
        platform = {"cpuArchitecture": architecture, "operatingSystemFamily": "LINUX"}
        aws.client("ecs").register_task_definition(
            family="moved", networkMode="bridge", containerDefinitions=containers, runtimePlatform=platform
        )
        assert run(MODULE, family="moved", containers=containers)["changed"] is changed


def test_preview_warns_of_a_fargate_size_and_the_run_leaves_it_to_aws(run, ecs):
    task = TASK | {"launch_type": "FARGATE", "network_mode": "awsvpc", "memory": "244 GB"}
    assert "cpu 256 with memory 249856 is no known size" in run(MODULE, check=True, **task, cpu=256).warnings[0]
    assert run.fails(MODULE, "No Fargate configuration exists", **task, cpu=256).warnings == []
    assert run(MODULE, check=True, **TASK, cpu=256, memory=300).warnings == []
    assert [run(MODULE, check=check, **task, cpu="32 vCPU").warnings for check in (True, False)] == [[], []]
