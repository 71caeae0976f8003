"""What the engine promises for every resource, shown on one."""

from dataclasses import replace

import pytest

from plugins.module_utils._core.compare.plan import Plan
from plugins.module_utils._core.engine.execute import execute
from plugins.module_utils._core.engine.task import Context
from plugins.module_utils._core.errors import Failure
from plugins.module_utils._core.input.options import Option
from plugins.module_utils._core.preview.predictions import PLACEHOLDER
from plugins.module_utils._core.preview.store import ScratchStore
from plugins.module_utils._services import READS_PER_SECOND
from tests.support.catalog import task_class
from tests.support.runner import reader

MODULE = "ecs_cluster"
CLUSTER = task_class(MODULE)
CREATE, DESCRIBE = "ecs:CreateCluster", "ecs:DescribeClusters"


def direct(resource=CLUSTER, no_log=False, **options):
    warnings = []
    return execute(resource, options, replace(Context(False, False, warnings.append), no_log=no_log)), warnings


@pytest.mark.parametrize("hook", ["follow", "progress", "result"])
def test_unexpected_exception_after_a_write_reports_the_write(aws, hook):
    broken = type("Broken", (CLUSTER,), {hook: lambda *_arguments: 1 / 0})
    result, _warnings = direct(broken, name="yard", wait=True)
    assert (result["failed"], result["changed"]) == (True, True)
    assert result["plan"] == result["steps_done"] == [{"action": CREATE, "options": ["name"]}]
    assert "unexpected ZeroDivisionError" in result["msg"] and f"Already done: {CREATE}" in result["msg"]


def test_unexpected_exception_before_a_write_changes_nothing(aws):
    broken = type("Broken", (CLUSTER,), {"check": lambda *_arguments: {}["ours"]})
    result, _warnings = direct(broken, name="yard")
    assert not result["changed"] and "steps_done" not in result
    assert "unexpected KeyError" in result["msg"] and result["msg"].endswith("Nothing was changed.")


def test_missing_member_of_a_reply_is_named(aws):
    broken = type("Broken", (CLUSTER,), {"check": lambda *_arguments: {}["clusterArn"]})
    assert f"the reply to {DESCRIBE} lacks 'clusterArn'" in direct(broken, name="yard")[0]["msg"]


def reading(block):
    def check(self, plan, current):
        for _twice in range(2):
            with getattr(self, block)("count the clusters"):
                self.aws.page("ecs:ListClusters", {})

    return type("Reading", (CLUSTER,), {"check": check})


@pytest.mark.parametrize(("fault", "attempts"), [("denied", 2), ("server_error", 4)])
def test_advisory_read_that_fails_gives_one_warning(aws, fault, attempts):
    trigger = aws.inject(fault, "ecs:ListClusters", times=100)
    result, (warning,) = direct(reading("advisory"), name="yard")
    assert result["changed"] and not result.get("failed") and trigger.hits == attempts
    assert "could not count the clusters, and went on without ecs:ListClusters" in warning


def test_guarding_read_that_fails_stops_the_task_and_names_the_permission(aws):
    aws.inject("denied", "ecs:ListClusters")
    result, _warnings = direct(reading("guard"), name="yard")
    assert not result["changed"] and "count the clusters, which needs ecs:ListClusters" in result["msg"]


@pytest.mark.parametrize("fault", ["throttle", "lost_reply"])
def test_reads_after_a_write_outlast_a_long_outage(run, aws, fault):
    trigger = aws.inject(fault, DESCRIBE, nth=2, times=45)
    assert run(MODULE, name="yard", wait=True)["changed"] and trigger.hits == 45


def test_outage_ends_at_the_deadline(run, aws):
    aws.inject("throttle", DESCRIBE, nth=2, times=10**6)
    result = run.fails(MODULE, "ThrottlingException", name="yard", wait=True, wait_timeout=20)
    # The last call begins at the deadline, and its ten tries are paced.
    assert result["changed"] and result.seconds == pytest.approx(20 + 10 / READS_PER_SECOND)


def test_throttled_write_is_resent_unless_the_user_has_limited_attempts(run, aws):
    aws.inject("throttle", CREATE, times=25)
    assert run(MODULE, name="yard")["plan"] == [{"action": CREATE, "options": ["name"]}]
    trigger = aws.inject("throttle", CREATE, times=25)
    result = run.fails(MODULE, name="other", aws_config={"retries": {"total_max_attempts": 2}})
    assert (result["changed"], trigger.hits) == (False, 2)


def test_limit_on_attempts_does_not_end_a_wait(run, aws):
    aws.client("ecs").create_cluster(clusterName="yard")
    aws.inject("throttle", DESCRIBE, nth=3, times=6)
    limited = {"aws_config": {"retries": {"total_max_attempts": 2}}}
    run.fails(MODULE, "timed out", "Raise repeat", name="yard", state="has_instances", delay=1, repeat=20, **limited)


def test_blank_option_warns_and_no_log_hides_the_warning(aws):
    assert direct(name="yard", tags="", profile="")[1] == [
        "ECS cluster 'yard': empty, and so not set: tags. Is a variable unset?"
    ]
    (hidden,) = direct(name="yard", tags=None, no_log=True)[1]
    assert "yard" not in hidden and "no_log" in hidden


def test_control_characters_never_reach_a_message(aws):
    def check(self, plan, current):
        self.warn("one\nok: [localhost]\x1b[2K")
        raise Failure("two\r\n\x1b[31mred\x07", events=["three\x9b"])

    result, (warning,) = direct(type("Noisy", (CLUSTER,), {"check": check}), name="yard")
    assert warning.endswith("one ok: [localhost]") and "two red " in result["msg"] and result["events"] == ["three"]


def test_write_that_carries_a_placeholder_is_refused(run):
    run.refuses(MODULE, PLACEHOLDER, name="yard", service_connect_defaults={"namespace": PLACEHOLDER})


def test_blank_purge_option_is_refused_only_where_its_default_would_remove_something(run):
    run(MODULE, name="yard", tags={"a": "1"})
    assert run(MODULE, name="yard", tags={"a": "1", "b": "2"}, purge_tags="")["changed"]
    run.refuses(MODULE, "purge_tags is empty", name="yard", tags={"a": "1"}, purge_tags="")


def test_other_blank_option_falls_back_on_its_default(aws):
    members = {
        "OPTIONS": CLUSTER.OPTIONS | {"enabled": Option(bool, default=True)},
        "plan": staticmethod(
            lambda desired, current: CLUSTER.plan(desired, current) if desired.options["enabled"] else Plan()
        ),
    }
    assert direct(type("Switched", (CLUSTER,), members), name="yard", enabled="")[0]["changed"]


@pytest.mark.parametrize(("no_log", "lines"), [(False, ["yard: got ********"]), (True, [])])
def test_progress_is_masked_and_no_log_silences_it(aws, no_log, lines):
    talking = type("Talking", (CLUSTER,), {"check": lambda self, *_arguments: self.waiter.report("got dummy-own-key")})
    shown, keys = [], {"access_key": "test", "secret_key": "dummy-own-key"}
    assert execute(talking, {"name": "yard"} | keys, Context(True, False, print, shown.append, no_log=no_log))[
        "changed"
    ]
    assert [line.partition(",")[0] for line in shown] == lines


@pytest.mark.parametrize(
    ("place", "words"),
    [("us-east-1:210987654321", "reach account 123456789012"), ("eu-west-1:123456789012", "eu-west-1")],
)
def test_namesake_is_not_deleted_for_an_arn_of_another_account_or_region(run, place, words):
    arn = run(MODULE, name="yard")["cluster"]["clusterArn"]
    run.refuses(MODULE, words, name=f"arn:aws:ecs:{place}:cluster/yard", state="absent")
    assert run(MODULE, name=arn, state="absent")["changed"]


def test_preview_that_changes_nothing_predicts_nothing(run, preview):
    run(MODULE, name="yard")
    assert "predicted" not in preview.unchanged(MODULE, name="yard")


@pytest.mark.parametrize("method", ["fail_or_warn", "refuse_obstacle"])
def test_obstacle_stops_a_real_run_and_makes_a_lone_check_incomplete(aws, method):
    blocked = type("Blocked", (CLUSTER,), {"check": lambda self, *_arguments: getattr(self, method)("it is in use.")})
    assert "it is in use. Nothing was changed." in direct(blocked, name="yard")[0]["msg"]
    warnings = []
    result = execute(blocked, {"name": "yard"}, Context(True, False, warnings.append))
    assert result["incomplete"] == warnings == ["ECS cluster 'yard': it is in use."]
    seeing = execute(blocked, {"name": "yard"}, Context(True, False, print, predictions=ScratchStore()))
    assert seeing.get("failed", False) == (method == "refuse_obstacle")
    assert execute(blocked, {"name": "yard"}, Context(True, False, print, is_rehearsal=True))["failed"]


@pytest.mark.parametrize("exists", [False, True])
def test_prediction_is_of_a_new_resource_with_a_new_arn_only_if_it_creates(aws, run, preview, monkeypatch, exists):
    arn = run(MODULE, name="yard")["cluster"]["clusterArn"] if exists else "arn:new"
    monkeypatch.setattr(type(CLUSTER.KIND), "new_arn", lambda *_arguments: "arn:new")
    assert preview(MODULE, name="yard", tags={"a": "b"})["cluster"]["clusterArn"] == arn
    assert CLUSTER.KIND.is_only_predicted(reader(aws).within(preview.predictions, None), "yard") != exists


def test_real_task_of_a_preview_sees_no_prediction(preview):
    preview(MODULE, name="yard")
    assert preview(MODULE, check=False, name="yard").applied == [CREATE]
