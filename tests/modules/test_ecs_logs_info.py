import time
from datetime import UTC, datetime

import pytest

from plugins.module_utils._ecs.logs import LONGEST_EVENT
from tests.emulator.environment import SECRET_KEY
from tests.support.containers import WEB, container, serve

MODULE = "ecs_logs_info"


def write(aws, task, events, name="app", group="/ecs/shop", region="us-east-1"):
    """`events` are (seconds ago, message), oldest first."""
    logs, now = aws.client("logs", region), time.time()
    if not logs.describe_log_groups(logGroupNamePrefix=group)["logGroups"]:
        logs.create_log_group(logGroupName=group)
    stream = {"logGroupName": group, "logStreamName": f"ecs/{name}/{task}"}
    logs.create_log_stream(**stream)
    sent = [{"timestamp": round((now - age) * 1000), "message": message} for age, message in events]
    logs.put_log_events(**stream, logEvents=sent)


def texts(result):
    return [line.partition(" | ")[2] for line in result["lines"]]


def test_lines_are_merged_across_tasks_containers_and_regions(run, aws, world):
    containers = [container("app"), container("proxy", "/ecs/proxy", "eu-west-1")]
    stopped, running = serve(run, world, containers, desired_count=2)
    (other,) = serve(run, world, containers, name="api")
    aws.client("ecs").stop_task(cluster="yard", task=stopped)
    write(aws, stopped, [(50, "one"), (20, "four")])
    write(aws, running, [(40, "two\r\n  and a half\n"), (10, "five")])
    write(aws, running, [(30, "three")], "proxy", "/ecs/proxy", "eu-west-1")
    write(aws, other, [(25, "of another service")])

    result = run.unchanged(MODULE, **WEB)
    assert texts(result) == ["one", "two", "  and a half", "three", "four", "five"]
    assert [line.split()[1:3] for line in result["lines"][::3]] == [[stopped, "app"], [running, "proxy"]]
    assert (result["truncated"], result["log_groups"], result.warnings) == (False, ["/ecs/proxy", "/ecs/shop"], [])
    assert texts(run(MODULE, **WEB, container="proxy")) == ["three"]
    assert texts(run(MODULE, task=world.arn("ecs", f"task/yard/{stopped}"), container="app")) == ["one", "four"]
    run.refuses(MODULE, "not one of service 'web'", **WEB, task=other)


def test_since_and_until(run, aws, world):
    (task,) = serve(run, world)
    write(aws, task, [(7000, "old"), (1200, "earlier"), (60, "new")])
    assert texts(run(MODULE, **WEB)) == ["earlier", "new"]
    assert texts(run(MODULE, **WEB, until="1h")) == ["old"]
    lately = datetime.fromtimestamp(time.time() - 900, UTC)
    for since in ("15m", "15 Minutes ago", "0.25h", "14m60s", lately.isoformat(), f"{lately:%Y-%m-%d %H:%M}", lately):
        assert texts(run(MODULE, **WEB, since=since)) == ["new"]
    assert texts(run(MODULE, **WEB, since="1d", until="10m")) == ["old", "earlier"]


@pytest.mark.parametrize("text", ["GET /a?b=1", 'say "hi"', "100%", "-x", "{ $.a = 1 }", '"', "ends "])
def test_filter_is_text(run, aws, world, text):
    (task,) = serve(run, world)
    write(aws, task, [(30, "GET 100 say hi x ends"), (20, f"has {text}.")])
    assert texts(run(MODULE, **WEB, filter=text)) == [f"has {text}."]


def test_aws_does_the_filtering_of_json(run, aws, world):
    (task,) = serve(run, world)
    write(aws, task, [(30, '{"level":"info","msg":"no error"}'), (20, '{"level":"error"}')])
    result = run(MODULE, **WEB, filter='"level":"error"')
    assert (texts(result), result.calls[-1].params["filterPattern"]) == (['{"level":"error"}'], "level error")


def test_limit_keeps_the_newest_without_reading_the_whole_log(run, aws, world, monkeypatch):
    monkeypatch.setattr("plugins.module_utils._ecs.logs._SMALL_SPAN", 10)
    (task,) = serve(run, world)
    write(aws, task, [(3000 - number, f"line {number}") for number in range(3000)])
    result = run(MODULE, **WEB, limit=3)
    assert texts(result) == ["line 2997", "line 2998", "line 2999"]
    assert result["truncated"] and "only the last 3 lines" in result.warnings[0]
    assert sum(call.params["limit"] for call in result.calls if call.action == "logs:FilterLogEvents") < 300


def test_burst_in_one_millisecond_keeps_its_order(run, aws, world, monkeypatch):
    monkeypatch.setattr("plugins.module_utils._ecs.logs._SMALL_SPAN", 10)
    (task,) = serve(run, world)
    write(aws, task, [(5, f"line {number}") for number in range(30)])
    assert texts(run(MODULE, **WEB, limit=2)) == ["line 28", "line 29"]
    assert not run(MODULE, **WEB, limit=30)["truncated"]


def test_lines_are_safe_to_print(run, aws, world):
    (task,) = serve(run, world, [container("app", environment=[{"name": "DB_PASSWORD", "value": "hunter2-x9"}])])
    write(
        aws, task, [(30, "\x1b[31mred\x1b[0m\x07\rover"), (20, "with hunter2-x9"), (15, SECRET_KEY), (9, "a " * 9000)]
    )
    result = run(MODULE, **WEB)
    assert texts(result)[0] == "red over" and texts(result)[3].endswith("a [cut]")
    assert "hunter2" not in str(result) and SECRET_KEY not in str(result)
    shown = run(MODULE, **WEB, show_hidden_values=True)
    assert texts(shown)[1] == "with hunter2-x9" and SECRET_KEY not in str(shown)


def test_says_what_it_cannot_read(run, world):
    serve(run, world, [container("app"), {"name": "quiet", "image": "busybox"}])
    result = run(MODULE, **WEB)
    assert (result["lines"], result["containers_left_out"]) == ([], ["quiet"])
    assert "log group /ecs/shop does not exist" in result.warnings[0]
    assert "'quiet' does not log to CloudWatch" in result.warnings[1]


def test_missing_stream_does_not_hide_the_others(run, aws, world):
    first, second = serve(run, world, desired_count=2)
    write(aws, first, [(20, "one")])
    write(aws, second, [(10, "two")])
    aws.refuse("logs:FilterLogEvents", "ResourceNotFoundException", "The specified log stream does not exist.")
    assert texts(run(MODULE, **WEB)) == ["one", "two"]


def test_task_that_ecs_has_forgotten(run, aws, world):
    (task,) = serve(run, world)
    write(aws, task, [(3 * 3600, "crashed")])
    del aws.ecs.clusters["yard"].tasks[task]
    assert texts(run(MODULE, **WEB, since="6h")) == ["crashed"]
    run.refuses(MODULE, "give its service too", cluster="yard", task=task)
    assert texts(run(MODULE, **WEB, task=task)) == ["crashed"]


@pytest.mark.parametrize(
    ("options", "part"),
    [
        ({"service": None}, "give service or task"),
        ({"service": "wbe"}, "service 'wbe' does not exist"),
        ({"cluster": "yrad"}, "cluster 'yrad' does not exist"),
        ({"container": "ap"}, "nearest valid one is 'app'"),
        ({"since": 15}, "an age such as 15m"),
        ({"since": "3 months"}, "an age such as 15m"),
        ({"since": "9999-12-31T23:59:59-12:00"}, "since"),
        ({"since": "5m", "until": "1h"}, "is later than until"),
        ({"limit": 0}, "limit must be at least 1"),
    ],
)
def test_bad_input(run, world, options, part):
    serve(run, world)
    run.refuses(MODULE, part, **WEB | options)


def test_only_an_event_past_the_limit_is_cut(run, aws, world):
    (task,) = serve(run, world)
    write(aws, task, [(20, "a" * LONGEST_EVENT), (10, "b" * (LONGEST_EVENT + 1))])
    assert texts(run(MODULE, **WEB, task=task)) == ["a" * LONGEST_EVENT, "b" * LONGEST_EVENT + " [cut]"]


def test_only_stream_may_be_missing_but_no_other_error_passes(run, aws, world):
    (task,) = serve(run, world)
    write(aws, task, [(20, "one")])
    aws.refuse("logs:FilterLogEvents", "ResourceNotFoundException", "The specified log stream does not exist.")
    assert texts(run(MODULE, **WEB, task=task)) == []
    aws.inject("denied", "logs:FilterLogEvents")
    run.refuses(MODULE, "AccessDenied", **WEB)
