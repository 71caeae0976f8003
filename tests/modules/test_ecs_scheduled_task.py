import json
from datetime import UTC, datetime, timedelta

import pytest

from plugins.module_utils._ecs.common.cron import utc_time
from plugins.module_utils._ecs.scheduled_task.plan import run_at_once

MODULE = "ecs_scheduled_task"
UPDATE = "scheduler:UpdateSchedule"
SPOT = [{"capacityProvider": "FARGATE_SPOT", "weight": 1}]


@pytest.fixture
def ecs(aws, world):
    ecs = aws.client("ecs")
    ecs.create_cluster(clusterName="yard", capacityProviders=["FARGATE_SPOT"])
    containers = [{"name": "app", "image": "shop", "memory": 64}]
    fargate = {"networkMode": "awsvpc", "requiresCompatibilities": ["FARGATE"], "cpu": "256", "memory": "512"}
    ecs.register_task_definition(family="shop", containerDefinitions=containers, **fargate)
    ecs.register_task_definition(family="plain", containerDefinitions=containers, networkMode="bridge")
    network = {"subnets": world.subnets[:1], "securityGroups": world.security_groups[:1], "assignPublicIp": "ENABLED"}
    ecs.create_service(
        cluster="yard",
        serviceName="shop",
        taskDefinition="shop",
        desiredCount=0,
        capacityProviderStrategy=SPOT,
        platformVersion="1.4.0",
        networkConfiguration={"awsvpcConfiguration": network},
    )
    return ecs


@pytest.fixture
def nightly(ecs):
    source = {"cluster": "yard", "name": "shop"}
    return {"name": "nightly", "schedule": "rate(1 day)", "role": "scheduler", "from_service": source}


def launch_of(result):
    return result.writes[-1][1]["Target"]["EcsParameters"]


def test_task_borrows_from_a_service_and_its_own_options_win(run, world, nightly):
    result = run.converges(MODULE, **nightly, network_configuration={"security_groups": ["db"]})
    network = {"Subnets": world.subnets[:1], "SecurityGroups": world.security_groups[1:], "AssignPublicIp": "ENABLED"}
    launch = {
        "TaskDefinitionArn": world.arn("ecs", "task-definition/shop:1"),
        "CapacityProviderStrategy": [SPOT[0] | {"base": 0}],
        "PlatformVersion": "1.4.0",
        "NetworkConfiguration": {"awsvpcConfiguration": network},
    }
    target = {"Arn": world.arn("ecs", "cluster/yard"), "RoleArn": world.role("scheduler"), "EcsParameters": launch}
    timing = {"ScheduleExpression": "rate(1 day)", "FlexibleTimeWindow": {"Mode": "OFF"}}
    assert result.writes[0][1] == {"Name": "nightly", "GroupName": "default", "Target": target, **timing}
    assert result["schedule"]["arn"] == world.arn("scheduler", "schedule/default/nightly")


def test_preview_of_a_release_carries_the_new_revision_to_the_schedule(preview, run, nightly):
    run(MODULE, **nightly)
    source = nightly["from_service"]
    preview("ecs_taskdefinition", from_service=source, containers=[{"name": "app", "image": "shop:2"}])
    preview("ecs_service", **source, task_definition="shop")
    diff = preview(MODULE, **nightly)["diff"]
    assert (diff["before"], diff["after"]) == ({"task_definition": "shop:1"}, {"task_definition": "shop:2"})
    assert not preview(MODULE, **nightly)["changed"]


def test_update_sends_back_all_that_it_does_not_change(run, nightly):
    queue = "arn:aws:sqs:us-east-1:123456789012:failed"
    more = {"description": "Report", "dead_letter_arn": queue, "start_date": "2098-01-01", "flexible_window_minutes": 5}
    created = run(MODULE, **nightly, **more, timezone="Asia/Tokyo", maximum_retry_attempts=0, overrides={"cpu": "512"})
    paused = run.converges(MODULE, name="nightly", enabled=False)
    assert paused.writes == [(UPDATE, created.writes[0][1] | {"State": "DISABLED"})]
    assert run.unchanged(MODULE, name="nightly", enabled="no").actions == ["scheduler:GetSchedule"]
    removals = {"description": "", "dead_letter_arn": "none", "start_date": "None", "overrides": {}}
    ((_action, request),) = run.converges(MODULE, name="nightly", **removals).writes
    assert not {"Description", "StartDate", "DeadLetterConfig", "Input"} & {*request, *request["Target"]}


def test_leaving_fargate_drops_what_only_fargate_takes(run, world, nightly):
    run(MODULE, **nightly)
    result = run.converges(MODULE, name="nightly", launch_type="ec2", task_definition="plain", network_configuration={})
    assert launch_of(result) == {"TaskDefinitionArn": world.arn("ecs", "task-definition/plain"), "LaunchType": "EC2"}
    assert "LaunchType" not in launch_of(run.converges(MODULE, **nightly))


def start_of(result):
    return result.writes[0][1].get("StartDate")


def is_next(start, period):
    return timedelta(minutes=-1) < start - datetime.now(UTC) <= period


def test_start_date_that_has_passed_is_not_sent_with_a_cron(run, nightly):
    assert not start_of(run.converges(MODULE, **nightly | {"schedule": "cron(0 3 * * ? *)"}, start_date="2020-01-01"))
    run(MODULE, name="nightly", start_date="2098-01-01")
    assert not start_of(run.converges(MODULE, name="nightly", start_date="2020-01-01"))


def test_rate_keeps_its_phase_once_its_start_date_has_passed(run, aws, nightly):
    created = run.converges(MODULE, **nightly, start_date="2020-01-01T03:17:00")
    aws.service("scheduler").ask_moto("UpdateSchedule", created.writes[0][1] | {"StartDate": "2020-01-01T03:17:00Z"})
    run.unchanged(MODULE, name="nightly", start_date="2020-01-01T03:17:00")
    updated = run.converges(MODULE, name="nightly", count=3)
    assert (updated["diff"]["after"], updated["change"]["disruptions"]) == ({"count": 3}, [])
    moved = run.converges(MODULE, name="nightly", start_date="2020-01-01T05:00:00")
    for result, clock in ((created, "03:17"), (updated, "03:17"), (moved, "05:00")):
        assert f"{start_of(result):%H:%M}" == clock and is_next(start_of(result), timedelta(days=1))
    assert run.converges(MODULE, name="nightly", start_date="none")["change"]["disruptions"] == [
        "runs the task at once"
    ]


def test_update_does_not_run_a_rate_that_never_had_a_start_date(run, nightly):
    created = datetime.fromisoformat(run(MODULE, **nightly)["schedule"]["creation_date"])
    assert abs(start_of(run.converges(MODULE, name="nightly", count=2)) - created - timedelta(days=1)).seconds <= 1
    # That start date only carried the phase, so it does not hold back a faster rate.
    assert is_next(start_of(run.converges(MODULE, name="nightly", schedule="rate(1 hour)")), timedelta(hours=1))


def test_start_date_to_come_outlasts_a_new_rate(run, nightly):
    run(MODULE, **nightly, start_date="2098-01-01")
    result = run.converges(MODULE, name="nightly", schedule="rate(1 hour)")
    assert start_of(result).year == 2098 and "begins at 2098" in result.warnings[0]


def test_run_beyond_the_schedule_needs_consent(run, nightly):
    once = nightly | {"schedule": "at(2020-01-01T00:00:00)"}
    run.refuses(MODULE, "may run the task at once", "has passed", **once, action_after_completion="DELETE")
    run.converges(MODULE, **once, enabled=False)
    ending = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    run(MODULE, **nightly | {"name": "last"}, end_date=ending)
    run.refuses(MODULE, "No run is left before end_date", name="last", count=2)


def test_create_only_holds_against_what_the_service_lends(run, ecs, nightly):
    run(MODULE, **nightly, task_definition="shop", launch_type="FARGATE")
    run.unchanged(MODULE, **nightly, create_only=["task_definition", "launch_type"])


def test_schedules_are_read_from_every_page(run, aws, nightly):
    request = run(MODULE, **nightly).writes[0][1]
    other = request | {
        "Target": {"Arn": "arn:aws:sqs:us-east-1:123456789012:q", "RoleArn": request["Target"]["RoleArn"]}
    }
    for index in range(50):
        aws.client("scheduler").create_schedule(**other | {"Name": f"other-{index}"})
    run(MODULE, **nightly | {"name": "weekly"})
    run("ecs_service", cluster="yard", name="shop", state="absent", wait=True)
    run.refuses("ecs_cluster", "without a cluster (nightly, weekly)", name="yard", state="absent")
    result = run("ecs_cluster", name="yard", state="absent", allow_disruption=True)
    assert result["left_behind"] == ["schedules that can no longer run (nightly, weekly)"]
    assert result.actions.count("scheduler:ListSchedules") == 2


def test_capacity_is_not_taken_from_under_a_schedule(run, preview, aws, nightly):
    run(MODULE, **nightly)
    run("ecs_service", cluster="yard", name="shop", state="absent", wait=True)
    detach = {"name": "yard", "capacity_providers": []}
    run.refuses("ecs_cluster", "leaves schedules without capacity (nightly)", **detach)
    aws.inject("denied", "scheduler:ListSchedules")
    run.refuses("ecs_cluster", "scheduler:ListSchedules", "allow_disruption", **detach)
    preview(MODULE, name="nightly", state="absent")
    assert preview("ecs_cluster", **detach)["changed"]


def test_preview_sees_a_schedule_in_a_group_that_has_none_yet(preview, aws, nightly):
    aws.client("scheduler").create_schedule_group(Name="shop")
    preview(MODULE, **nightly, group_name="shop")
    preview("ecs_service", cluster="yard", name="shop", state="absent")
    preview.refuses("ecs_cluster", "without capacity (nightly)", name="yard", capacity_providers=[])


def test_overrides_are_sent_as_json_and_their_values_hidden_in_the_diff(run, nightly):
    for value in ("first-secret", "second-secret"):
        overrides = {"container_overrides": [{"name": "app", "environment": {"KEY": value, "EMPTY": ""}}]}
        result = run.converges(MODULE, **nightly, overrides=overrides)
        variables = [{"name": "KEY", "value": value}, {"name": "EMPTY", "value": ""}]
        sent = json.loads(result.writes[0][1]["Target"]["Input"])
        assert sent == {"containerOverrides": [{"name": "app", "environment": variables}]}
        assert "secret" not in str(result["diff"]) and "hidden" in str(result["diff"])


def test_groups_keep_namesakes_apart(run, aws, nightly):
    run.refuses(MODULE, "schedule group 'shop' does not exist", **nightly, group_name="shop")
    aws.client("scheduler").create_schedule_group(Name="shop")
    run(MODULE, **nightly)
    arn = run.converges(MODULE, **nightly, group_name="shop")["schedule"]["arn"]
    run.refuses(MODULE, "group_name is empty", name="nightly", group_name="", state="absent")
    run.converges(MODULE, name=arn, state="absent")
    run.unchanged(MODULE, **nightly)


def test_schedule_of_another_kind_is_left_alone(run, aws, world, nightly):
    target = {"Arn": world.arn("lambda", "function:mail"), "RoleArn": world.role("scheduler")}
    timing = {"ScheduleExpression": "rate(1 day)", "FlexibleTimeWindow": {"Mode": "OFF"}}
    aws.client("scheduler").create_schedule(Name="nightly", Target=target, **timing)
    for state in ("present", "absent"):
        run.refuses(MODULE, "function:mail, not an ECS task", **nightly, state=state)


def test_missing_service_fails_but_previews(run, nightly):
    options = nightly | {"from_service": {"cluster": "yard", "name": "later"}}
    run.refuses(MODULE, "service 'later' in cluster 'yard' does not exist", **options)
    result = run(MODULE, check=True, **options)
    assert result["changed"] and len(result.warnings) == 1


def test_unknown_time_zone_warns(run, nightly):
    assert (
        "'Europe/Berln' is not a time zone" in run(MODULE, check=True, **nightly, timezone="Europe/Berln").warnings[0]
    )


def test_new_role_is_outlasted(run, aws, nightly):
    text = "The execution role you provide must allow AWS EventBridge Scheduler to assume the role."
    aws.refuse("scheduler:CreateSchedule", "ValidationException", text, times=2)
    assert len(run(MODULE, **nightly).writes) == 3


OWN = {"from_service": None, "cluster": "yard", "task_definition": "shop"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"schedule": "0 3 * * *"}, "is not AWS's cron"),
        ({"schedule": "cron(0 3 * * * *)"}, "needs ?"),
        ({"schedule": "rate(0 days)"}, "must be like"),
        ({"schedule": "at(2030-02-31T08:00:00)"}, "must hold a time"),
        ({"schedule": "at(2099-01-01T08:00:00)", "start_date": "2098-01-01"}, "start_date has no effect"),
        ({"capacity_provider_strategy": [{"capacity_provider": "pool", "weight": 1}]}, "'pool' is not attached"),
        ({"role": "typo"}, "role 'typo' does not exist"),
        ({"from_service": None}, "needs cluster and task_definition"),
        ({"task_definition": ""}, "task_definition is empty"),
        ({"task_definition": "shop:9"}, "task definition 'shop:9' does not exist"),
        ({"task_definition": "plain"}, "network mode bridge"),
        ({"cluster": "other"}, "cluster/other' does not exist"),
        (OWN, "network mode awsvpc"),
        (OWN | {"launch_type": "FARGATE"}, "needs network_configuration.subnets"),
        ({"launch_type": "EC2", "platform_version": "1.4.0"}, "only for Fargate"),
        ({"launch_type": "EC2", "capacity_provider_strategy": SPOT}, "only one of"),
        ({"overrides": {"containerOverrides": [{"name": "ap"}]}}, "nearest valid one is 'app'"),
        ({"overrides": {"containerOverrides": [{"name": "app", "command": "bin/job --all"}]}}, "--all"),
        ({"overrides": {"containerOverrides": [{"command": ["true"]}]}}, "name of its container"),
        ({"propagate_tags": "SERVICE"}, "TASK_DEFINITION or NONE"),
        ({"kms_key_arn": "alias/typo"}, "KMS key 'alias/typo' does not exist"),
        ({"start_date": "2099-01-01", "end_date": "2098-01-01"}, "must be after"),
    ],
)
def test_bad_input_is_refused(run, nightly, options, message):
    run.refuses(MODULE, message, **nightly | options)


def test_creation_says_that_a_rate_runs_at_once_and_where_it_cannot(run, nightly):
    task = nightly | OWN | {"task_definition": "plain"}
    run.refuses(MODULE, "the cluster has none", "launch_type: EC2", **task)
    result = run(MODULE, **task, launch_type="EC2")
    assert result["change"]["disruptions"] == ["runs the task at once"]


def test_names_stand_for_arns_and_a_family_does_not_keep_its_revision(run, world, nightly):
    overrides = {"task_role_arn": "admin"}
    target = run.converges(MODULE, **nightly, dead_letter_arn="failed", overrides=overrides).writes[0][1]["Target"]
    assert target["DeadLetterConfig"] == {"Arn": world.arn("sqs", "failed")}
    assert json.loads(target["Input"]) == {"taskRoleArn": world.role("admin")}
    assert launch_of(run.converges(MODULE, name="nightly", task_definition="shop"))["TaskDefinitionArn"].endswith(
        "/shop"
    )


def test_mark_ends_the_description_and_shows_nowhere(run, nightly):
    marking = run.marking("1/shop/0123")
    marking.refuses(MODULE, "shorten it by", **nightly, description="x" * 500)
    sent = [marking.converges(MODULE, **nightly, description="Report")]
    sent += [run.converges(MODULE, name="nightly", description=text) for text in ("Sums [daily]", "")]
    assert [result.writes[0][1]["Description"] for result in sent] == [
        f"{text}[gantry.aws:stack=1/shop/0123]" for text in ("Report ", "Sums [daily] ", "")
    ]
    assert "0123]" not in str([(result["schedule"], result["diff"]) for result in sent])


def test_only_schedules_that_would_fail_keep_a_cluster_or_its_capacity(run, aws, ecs):
    ecs.create_cluster(clusterName="dock")
    ecs.create_capacity_provider(name="pool", autoScalingGroupProvider={"autoScalingGroupArn": "asg"})
    providers = {"capacityProviders": ["FARGATE", "FARGATE_SPOT", "pool"], "defaultCapacityProviderStrategy": SPOT}
    ecs.create_cluster(clusterName="quay", **providers)
    aws.ecs.settle()
    daily = {"cluster": "quay", "task_definition": "plain", "schedule": "rate(1 day)", "role": "scheduler"}
    for name, options in {
        "default": {},
        "hosts": {"launch_type": "EC2"},
        "named": {"capacity_provider_strategy": [{"capacityProvider": "pool", "weight": 1}]},
        "paused": {"enabled": False},
        "elsewhere": {"cluster": "dock", "launch_type": "EC2"},
    }.items():
        run(MODULE, **daily | options, name=name)
    quay = {"name": "quay", "check": True}
    run.refuses("ecs_cluster", "without capacity (default)", **quay, capacity_provider_strategy=[])
    assert run("ecs_cluster", **quay, capacity_providers=["FARGATE_SPOT", "pool"])["changed"]
    detach = {"cluster": "quay", "capacity_providers": ["FARGATE_SPOT"]}
    run.refuses("ecs_cluster_capacity_provider_associations", "without capacity (named)", **detach)
    run.refuses("ecs_cluster", "without a cluster (default, hosts, named)", **quay, state="absent")


NOW = "2030-01-01T00:00:00"


@pytest.mark.parametrize(
    ("sent", "at_once"),
    [
        ({"ScheduleExpression": "at(2030-01-01T00:00:01)"}, False),
        ({"ScheduleExpression": "at(2030-01-01T00:00:00)"}, True),
        ({"ScheduleExpression": "rate(1 day)", "EndDate": utc_time(NOW, "end_date")}, False),
        ({"ScheduleExpression": "rate(1 day)", "EndDate": utc_time("2030-01-01T00:00:01", "end_date")}, True),
        ({"ScheduleExpression": "cron(0 3 * * ? *)"}, False),
    ],
)
def test_which_new_schedules_run_at_once(sent, at_once):
    assert bool(run_at_once(sent, {}, sent, utc_time(NOW, "now"))) is at_once


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("cron(0 3 * * ?)", "cron(0 3 * * ?)"),
        ("rate(5minutes)", "rate(5 minutes)"),
        ("at(2099-01-31T08:00)", "at(2099-01-31T08:00:00)"),
    ],
)
def test_short_expressions_that_scheduler_takes(run, aws, nightly, written, sent):
    task = nightly | {"schedule": written}
    ((_action, request),) = run(MODULE, **task).writes
    assert request["ScheduleExpression"] == sent
    aws.client("scheduler").update_schedule(**request | {"ScheduleExpression": written})
    run.unchanged(MODULE, **task)


def test_previewed_schedule_has_the_retries_that_scheduler_fills_in_until_it_goes(preview, nightly):
    assert preview(MODULE, **nightly)["schedule"]["target"]["retry_policy"]["maximum_retry_attempts"] == 185
    assert [preview(MODULE, name="nightly", state="absent")["changed"] for _twice in range(2)] == [True, False]
