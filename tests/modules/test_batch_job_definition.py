import json

import pytest

from plugins.module_utils._batch.job_definition.kind import TABLE

MODULE, REGISTER = "aws_batch_job_definition", "batch:RegisterJobDefinition"
ARN = "arn:aws:batch:us-east-1:123456789012:job-definition/report"
ROLE = "arn:aws:iam::123456789012:role/report"
NAME = {"job_definition_name": "report"}
CONTAINER = {"image": "report:1", "vcpus": 1, "memory": 512}
TASK = NAME | CONTAINER
BARE = {"jobDefinitionName": "report", "type": "container"}
SENT = BARE | {"containerProperties": CONTAINER}
SIZE = [{"type": "VCPU", "value": "1"}, {"type": "MEMORY", "value": "2048"}]
SIZED = {"image": "report:1", "resourceRequirements": SIZE}
ON_FARGATE = NAME | SIZED | {"platform_capabilities": "FARGATE", "execution_role_arn": ROLE}


def same(option, member, value):
    return option, value, {member: value}


# Option, its value, and the members that it adds to the container.
CONTAINER_UPDATES = [
    same("image", "image", "report:2"),
    ("vcpus", "2", {"vcpus": 2}),
    same("memory", "memory", 1024),
    ("command", ["sleep", 5, ""], {"command": ["sleep", "5", ""]}),
    same("job_role_arn", "jobRoleArn", ROLE),
    same("execution_role_arn", "executionRoleArn", ROLE),
    ("user", 1000, {"user": "1000"}),
    ("privileged", "True", {"privileged": True}),
    ("readonly_root_filesystem", "yes", {"readonlyRootFilesystem": True}),
    same("enable_execute_command", "enableExecuteCommand", True),
    ("environment", [{"name": "PORT", "value": 80}], {"environment": [{"name": "PORT", "value": "80"}]}),
    ("secrets", [{"name": "A", "value_from": "a"}], {"secrets": [{"name": "A", "valueFrom": "a"}]}),
    (
        "volumes",
        [{"name": "v", "host": {"source_path": "/v"}}],
        {"volumes": [{"name": "v", "host": {"sourcePath": "/v"}}]},
    ),
    same("mount_points", "mountPoints", [{"sourceVolume": "v", "containerPath": "/v"}]),
    same("ulimits", "ulimits", [{"name": "nofile", "softLimit": 1, "hardLimit": 2}]),
    ("resource_requirements", [{"type": "gpu", "value": 1}], {"resourceRequirements": [{"type": "GPU", "value": "1"}]}),
    ("linux_parameters", {"shared_memory_size": "64"}, {"linuxParameters": {"sharedMemorySize": 64}}),
    ("log_configuration", {"log_driver": "syslog"}, {"logConfiguration": {"logDriver": "syslog"}}),
    same("repository_credentials", "repositoryCredentials", {"credentialsParameter": "registry"}),
]
FARGATE_UPDATES = [
    ("network_configuration", {"assign_public_ip": True}, {"networkConfiguration": {"assignPublicIp": "ENABLED"}}),
    same("fargate_platform_configuration", "fargatePlatformConfiguration", {"platformVersion": "1.4.0"}),
    ("ephemeral_storage", {"size_in_gib": 30}, {"ephemeralStorage": {"sizeInGiB": 30}}),
    same("runtime_platform", "runtimePlatform", {"cpuArchitecture": "ARM64"}),
]
CONSUMED = {"consumableResourceList": [{"consumableResource": "licences", "quantity": 1}]}
JOB_UPDATES = [
    same("parameters", "parameters", {"cost_center": "7", "InputFile": "a"}),
    ("attempts", "3", {"retryStrategy": {"attempts": 3}}),
    ("timeout", {"attempt_duration_seconds": 60}, {"timeout": {"attemptDurationSeconds": 60}}),
    same("scheduling_priority", "schedulingPriority", 0),
    same("propagate_tags", "propagateTags", True),
    same("consumable_resource_properties", "consumableResourceProperties", CONSUMED),
]


def kinds(secret):
    """Each other way to describe a job, as its option, its member, its type and its value."""
    variables = [{"name": "A", "value": secret}, {"name": "B", "value": "2"}, {"name": "EMPTY", "value": ""}]
    logs = {"logDriver": "splunk", "options": {"splunk-token": secret}}
    container = SIZED | {"environment": variables, "logConfiguration": logs}
    ecs = {"taskProperties": [{"containers": [container | {"name": "a"}, container | {"name": "b"}]}]}
    pod = [{"image": "report:1", "env": variables, "resources": {"limits": {"cpu": "1", "memory": "64Mi"}}}]
    eks = {"podProperties": {"containers": pod, "initContainers": pod}}
    ranges = ({"container": container}, {"ecsProperties": ecs}, {"eksProperties": eks})
    nodes = [{"numNodes": 2, "mainNode": 0, "nodeRangeProperties": [{"targetNodes": "0:"} | one]} for one in ranges]
    return [
        ("ecs_properties", "ecsProperties", "container", ecs),
        ("eks_properties", "eksProperties", "container", eks),
        *(("node_properties", "nodeProperties", "multinode", value) for value in nodes),
    ]


@pytest.fixture
def batch(aws):
    batch = aws.client("batch")
    batch.register_job_definition(**SENT)
    return batch


def active(batch):
    found = batch.describe_job_definitions(status="ACTIVE")["jobDefinitions"]
    return sorted(f"{item['jobDefinitionName']}:{item['revision']}" for item in found)


@pytest.mark.parametrize(
    ("option", "value", "members"),
    [*((*row[:2], {"containerProperties": CONTAINER | row[2]}) for row in CONTAINER_UPDATES), *JOB_UPDATES],
)
def test_setting_and_dropping_an_option_each_register(run, batch, option, value, members):
    result = run.updates(MODULE, option, [(REGISTER, SENT | members)], **TASK | {option: value})
    assert (result["batch_job_definition_action"], result["response"]["revision"]) == ("updated with new version", 2)
    run.updates(MODULE, option, [(REGISTER, SENT)], **TASK)


@pytest.mark.parametrize(("option", "value", "members"), FARGATE_UPDATES)
def test_options_of_fargate(run, option, value, members):
    run(MODULE, **NAME, **SIZED, execution_role_arn=ROLE)
    container = SIZED | {"executionRoleArn": ROLE}
    sent = BARE | {"platformCapabilities": ["FARGATE"], "containerProperties": container}
    run.updates(MODULE, "platform_capabilities", [(REGISTER, sent)], **ON_FARGATE)
    changed = sent | {"containerProperties": container | members}
    run.updates(MODULE, option, [(REGISTER, changed)], **ON_FARGATE, **{option: value})
    run.updates(MODULE, option, [(REGISTER, sent)], **ON_FARGATE)


def test_exit_rules_ignore_case_but_not_order(run, batch):
    rules = [{"action": "retry", "on_exit_code": 137}, {"action": "EXIT", "onReason": "*"}]
    sent = [{"action": "RETRY", "onExitCode": "137"}, {"action": "EXIT", "onReason": "*"}]
    writes = [(REGISTER, SENT | {"retryStrategy": {"attempts": 2, "evaluateOnExit": sent}})]
    run.updates(MODULE, "evaluate_on_exit", writes, **TASK, attempts=2, evaluate_on_exit=rules)
    run.converges(MODULE, **TASK, attempts=2, evaluate_on_exit=rules[::-1])


@pytest.mark.parametrize("index", range(len(kinds(""))))
def test_other_kinds_of_job_converge_and_hide_secrets(run, batch, index):
    for secret in ("s3cret-1", "s3cret-2"):
        option, member, kind, value = kinds(secret)[index]
        result = run.updates(
            MODULE, option, [(REGISTER, BARE | {"type": kind, member: value})], **NAME, **{option: value}
        )
        assert "s3cret" not in json.dumps(result["diff"]) and "(hidden, changed)" in json.dumps(result["diff"])
    run.unchanged(MODULE, **NAME, type=kind, **{option: result["response"][option]})
    assert "s3cret" not in json.dumps(run(MODULE, **NAME, state="absent", all_revisions=True)["diff"])


def test_tables_cover_every_field():
    rows = {row[0] for row in (*CONTAINER_UPDATES, *FARGATE_UPDATES, *JOB_UPDATES, *kinds(""))}
    with_own_tests = {"platform_capabilities", "evaluate_on_exit", "type", "instance_type"}
    assert rows | with_own_tests == {field.option for field in TABLE.fields if field.compared}


def test_creation_with_everything(run):
    task = NAME | {row[0]: row[1] for row in (*CONTAINER_UPDATES, *JOB_UPDATES)} | {"tags": {"CostCenter": 7}}
    result = run.converges(MODULE, **task)
    response = result["response"]
    assert (result["batch_job_definition_action"], response["job_definition_arn"]) == ("added", f"{ARN}:1")
    assert (response["parameters"], response["tags"]) == ({"cost_center": "7", "InputFile": "a"}, {"CostCenter": "7"})
    assert response["container_properties"]["ulimits"] == [{"name": "nofile", "soft_limit": 1, "hard_limit": 2}]
    again = run.unchanged(MODULE, **task)
    assert (again["batch_job_definition_action"], again["response"], len(again.calls)) == ("none", response, 1)


def test_stating_the_defaults_is_no_difference(run, batch):
    empty = [{"name": "EMPTY", "value": ""}]
    run.unchanged(MODULE, **TASK, platform_capabilities="EC2", attempts=1, privileged="false", environment=empty)


def test_empty_log_configuration_clears_it(run):
    run(MODULE, **TASK, log_configuration={"log_driver": "syslog"})
    run.updates(MODULE, "log_configuration", [(REGISTER, SENT)], **TASK, log_configuration={})


def test_tags_change_in_place_and_are_carried_over(run, batch):
    writes = [("batch:TagResource", {"resourceArn": f"{ARN}:1", "tags": {"a": "1"}})]
    assert run.updates(MODULE, "tags", writes, **NAME, tags={"a": 1})["batch_job_definition_action"] == "updated"
    assert run.converges(MODULE, **TASK, attempts=2)["response"]["tags"] == {"a": "1"}


def test_lost_reply_registers_once(run, aws, batch):
    aws.inject("lost_reply", REGISTER)
    result = run(MODULE, **TASK, attempts=2)
    assert (result["changed"], result["response"]["revision"], active(batch)) == (True, 2, ["report:1", "report:2"])


def test_highest_active_revision_is_compared(run, batch):
    batch.register_job_definition(**SENT, propagateTags=True)
    assert run(MODULE, check=True, **TASK)["changed"]
    batch.deregister_job_definition(jobDefinition="report:2")
    run.unchanged(MODULE, **TASK)


@pytest.mark.parametrize("naming", [{"job_definition_arn": f"{ARN}:1"}, {"job_definition_name": "report:1"}])
def test_absent_removes_only_the_named_revision(run, batch, naming):
    batch.register_job_definition(**SENT)
    result = run.converges(MODULE, **TASK | naming, state="absent")
    assert (result["batch_job_definition_action"], result["response"]) == ("deregistered", None)
    assert active(batch) == ["report:2"]


def test_absent_by_name_alone_removes_nothing(run, batch):
    for check in (True, False):
        run.refuses(MODULE, f"{ARN}:1", "all_revisions: true", check=check, **TASK, state="absent")
    run.unchanged(MODULE, name="unknown", state="absent")


def test_named_revision_is_returned_and_cannot_change(run):
    assert run.converges(MODULE, **TASK, all_revisions=True).writes == [(REGISTER, SENT)]
    run.refuses(MODULE, "no ACTIVE revision 7", **TASK, job_definition_arn=f"{ARN}:7")
    new = TASK | {"image": "report:2"}
    run.refuses(MODULE, "differs from it in image", **new, job_definition_arn=f"{ARN}:1")
    assert run.converges(MODULE, **new | {"job_definition_name": "report:1"})["response"]["revision"] == 2
    assert run.converges(MODULE, name="report:1", tags={"a": "1"})["response"]["revision"] == 1


@pytest.mark.parametrize("environment", [{"A": ""}, ["A="], [{"name": "A", "value": ""}]])
def test_empty_variable_is_sent(run, environment):
    ((_action, request),) = run.converges(MODULE, **TASK, environment=environment).writes
    assert request["containerProperties"]["environment"] == [{"name": "A", "value": ""}]


def test_what_batch_refuses_is_refused_in_a_preview(run):
    nodes = {"num_nodes": 2, "main_node": 2, "node_range_properties": [{"target_nodes": "0:", "container": SIZED}]}
    run.refuses(MODULE, "less than num_nodes", check=True, **NAME, node_properties=nodes)
    pod = {"pod_properties": {"containers": [{"image": "report:1"}]}}
    run.refuses(MODULE, "no propagate_tags", check=True, **NAME, eks_properties=pod, propagate_tags=True)


def test_all_revisions_removes_those_on_every_page(run, aws, batch):
    for name in ["report-2", *["report"] * 101]:
        batch.register_job_definition(**SENT | {"jobDefinitionName": name})
    result = run(MODULE, **TASK, state="absent", all_revisions=True)
    assert (len(result.writes), len(result.calls), active(batch)) == (102, 107, ["report-2:1"])
    run.unchanged(MODULE, **TASK, state="absent")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"job_definition_name": "a report"}, "letters, digits"),
        ({"job_definition_name": f"{ARN}-new".replace("1234", "9999")}, "these credentials reach"),
        ({"job_definition_name": "new"} | dict.fromkeys(CONTAINER), "a revision needs image"),
        ({"state": "absent", "job_definition_arn": f"{ARN}:1", "all_revisions": True}, "Give one of them"),
        ({"state": "absent", "job_definition_arn": ARN}, "needs a revision"),
        ({"state": "absent", "job_definition_arn": f"{ARN}-2:1"}, "disagree"),
        ({"state": "absent", "job_definition_arn": f"{ARN}:1".replace("1234", "9999")}, "these credentials reach"),
        ({"state": "absent", "job_definition_arn": f"{ARN}:1".replace("us-east", "eu-west")}, "region eu-west-1"),
        ({"image": None}, "image is required"),
        ({"instance_type": "c6i.large"}, "no effect on a single container"),
        ({"environment": {"DEBUG": True}}, "Quote the value"),
        ({"vcpus": None}, "needs vcpus"),
        ({"type": "multinode"}, "go together"),
        ({"eks_properties": {"podProperties": {}}}, "image and eks_properties cannot be combined"),
        ({"platform_capabilities": "FARGATE"}, "takes no vcpus or memory"),
        ({"attempts": 11}, "at most 10"),
        ({"timeout": {"attempt_duration_seconds": 59}}, "at least 60"),
        ({"evaluate_on_exit": [{"action": "EXIT", "on_reason": "*"}]}, "needs attempts"),
        ({"resource_requirements": [{"type": "MEMORY", "value": "2 GB"}]}, "must be a number"),
        ({"ulimits": [{"name": "nofile", "sof_limit": 1}]}, "'softLimit'"),
        ({"command": ["x" * 25000]}, "at most 24 KiB"),
    ],
)
def test_bad_input_is_refused_also_in_check_mode(run, batch, options, message):
    run.refuses(MODULE, message, check=True, **TASK | options)


def test_role_is_found_by_its_name(run, world):
    ((_action, request),) = run.converges(MODULE, **TASK, job_role_arn="admin").writes
    assert request["containerProperties"]["jobRoleArn"] == world.role("admin")


@pytest.mark.parametrize(
    ("part", "other", "message"),
    [("us-east-1", "eu-west-1", "in region eu-west-1"), ("123456789012", "999999999999", "credentials reach")],
)
def test_namesake_of_a_foreign_arn_is_not_read(run, batch, part, other, message):
    batch.register_job_definition(**SENT)
    run.refuses(f"{MODULE}_info", message, job_definitions=[f"{ARN}:1".replace(part, other)])


def test_new_revision_is_returned_while_reads_show_the_old_one(run, aws):
    run(MODULE, **TASK)
    aws.inject("stale", "batch:DescribeJobDefinitions", nth=2, times=999)
    assert run.attempt(MODULE, **TASK | {"image": "report:2"})["response"]["revision"] == 2


def test_instance_type_is_refused_only_for_a_new_revision(run):
    run.refuses(MODULE, "instance_type has no effect", **TASK, instance_type="m6i.large")
    run(MODULE, **TASK)
    assert run(MODULE, job_definition_name="report:1", state="absent", instance_type="m6i.large")["changed"]
