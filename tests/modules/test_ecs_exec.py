"""The plugin here is the emulator's stand-in. tests/clients has the real one."""

import json
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils._ecs.exec.session import MOST_OUTPUT, Transcript, _mark
from tests.support.containers import WEB, container, serve

MODULE = "ecs_exec"
EXECUTE = "ecs:ExecuteCommand"


@pytest.fixture
def task(run, world):
    return serve(run, world)[0]


@pytest.fixture
def plugin(tmp_path):
    """Puts a shell script in the plugin's place."""

    def install(body, version="1.2.677.0"):
        path = tmp_path / "session-manager-plugin"
        path.write_text(f'#!/bin/sh\n[ "$1" = --version ] && exec echo {version}\n{body}\n')
        path.chmod(0o755)
        os.environ["PATH"] = f"{tmp_path}:{os.environ['PATH']}"

    return install


def described(aws, task):
    return aws.ecs.clusters["yard"].tasks[task].data


def test_returns_output_and_exit_code(run, task):
    result = run(MODULE, **WEB, command="sh -c 'echo out; echo err >&2; test -t 1 || printf piped; cat'")
    assert (result["rc"], result["stdout_lines"], result["changed"]) == (0, ["out", "err", "piped"], True)
    assert (result["task"], result["container"], result.applied) == (task, "app", [EXECUTE])
    assert "session-token" not in str(result)

    failed = run.fails(MODULE, "exited with 3", cluster="yard", task=task, command="sh -c 'echo no; echo way; exit 3'")
    assert (failed["rc"], failed["stdout"], failed["changed"], failed["task"]) == (3, "no\nway", True, task)
    assert run.fails(MODULE, **WEB, command="no-such-program")["rc"] == 127


def test_arguments_stay_text(run, task):
    texts = ["a  b ", "", "$HOME", "`id`", "'\"\\", "; echo x", "*", "#", "{{{ssm:a}}", "é\nz", "a,b", "-n"]
    show = "import json, sys; print(json.dumps(sys.argv[1:]))"
    result = run(MODULE, **WEB, argv=[sys.executable, "-c", show, *texts, 7])
    assert json.loads(result["stdout"]) == [*texts, "7"]
    assert "{{" not in result.writes[0][1]["command"]
    assert run(MODULE, **WEB, command="echo $HOME * '|' a&b")["stdout"] == "$HOME * | a&b"


@given(st.text(), st.integers(1, 40))
def test_transcript_does_not_depend_on_where_pieces_end(output, size):
    mark = _mark(["x"])
    # What `ps` or an earlier session's log would show must not pass for the end.
    output = f"{mark} $$ ends $?. {mark} 6 ends 0.{output}"
    session = f"\nStarting\n{mark} 7 begins\n{output}{mark} 7 ends 12.\n".replace("\n", "\r\n").encode()
    transcript = Transcript(["x"])
    for start in range(0, len(session), size):
        if transcript.rc is None:
            transcript.add(session[start : start + size])
    assert (transcript.rc, transcript.output) == (12, output.rstrip("\r\n"))


def test_long_output_keeps_its_end(run, task):
    result = run(MODULE, **WEB, command=f"sh -c 'printf %0{MOST_OUTPUT + 5000}d 7'")
    assert result["truncated"] and result["stdout"].endswith("007") and len(result["stdout"]) <= MOST_OUTPUT
    assert "only the last" in result.warnings[0]


def test_check_mode_runs_nothing(run, task, tmp_path):
    result = run(MODULE, check=True, **WEB, argv=["touch", str(tmp_path / "ran")])
    assert result["change"]["disruptions"] == ["runs a command in a container"]
    assert "rc" not in result and not (tmp_path / "ran").exists()


def test_preview_of_a_first_release(preview, world, aws):
    aws.client("ecs").create_cluster(clusterName="yard")
    serve_options = {"cluster": "yard", "name": "web", "task_definition": "shop", "desired_count": 1}
    preview("ecs_taskdefinition", family="shop", containers=[{"name": "app", "image": "nginx", "memory": 64}])
    preview("ecs_service", **serve_options, enable_execute_command=True)
    result = preview(MODULE, **WEB, command="true")
    assert result["changed"] and not result.warnings


def test_session_without_an_exit_code_fails(run, task):
    # This ends the terminal's shell and all that it started, as a stopped container would.
    cut = run.fails(MODULE, "ended with no exit code", **WEB, command="sh -c 'echo half; sleep 0.2; kill -9 0'")
    assert (cut["stdout"].split()[0], cut["changed"], "rc" in cut) == ("half", True, False)
    slow = run.fails(MODULE, "timed out after 1 s", "may still be running", **WEB, command="sleep 9", wait_timeout=1)
    assert "rc" not in slow


def test_container_without_a_shell(run, task, plugin):
    plugin("echo 'Unable to start command: fork/exec /bin/sh: no such file or directory'")
    run.fails(MODULE, "needs /bin/sh", "no such file", **WEB, command="true")


def test_plugin_gets_the_token_and_the_tasks_keys_out_of_sight(run, task, plugin, tmp_path):
    body = f'echo "$@" > {tmp_path}/arguments; env | grep ^AWS_ > {tmp_path}/environment'
    plugin(body)
    result = run.fails(MODULE, **WEB, command="true", access_key="AKIAOFTHETASK", secret_key="secret-of-the-task")
    environment = (tmp_path / "environment").read_text()
    assert "session-token" not in (tmp_path / "arguments").read_text() and not result.warnings
    assert "session-token" in environment and "=AKIAOFTHETASK" in environment

    plugin(body, "1.2.398.0")
    assert "process list" in run.fails(MODULE, **WEB, command="true").warnings[0]
    assert "session-token" in (tmp_path / "arguments").read_text()


def test_missing_plugin_is_found_before_the_session(run, task, tmp_path):
    os.environ["PATH"] = str(tmp_path)
    run.refuses(MODULE, "session-manager-plugin is not on the PATH", **WEB, command="true")


def test_names_the_missing_precondition(run, aws, world):
    (task,) = serve(run, world, enable_execute_command=False)
    run.refuses(MODULE, "without ECS Exec", "enable_execute_command: true and force_new", **WEB, command="true")
    run("ecs_service", cluster="yard", name="web", enable_execute_command=True)
    run.refuses(MODULE, "as the service has it now", **WEB, command="true")
    run("ecs_service", cluster="yard", name="web", desired_count=0, wait=True)
    run.refuses(MODULE, "no running task", **WEB, command="true")
    aws.ecs.settle()
    run.refuses(MODULE, "is STOPPED", cluster="yard", task=task, command="true")

    (task,) = serve(run, world, [container("app", readonlyRootFilesystem=True)])
    described(aws, task)["containers"][0]["managedAgents"][0]["lastStatus"] = "STOPPED"
    run.refuses(MODULE, "agent in container 'app'", "read-only", **WEB, command="true")


def test_waits_for_the_agent(run, aws, task):
    (agent,) = described(aws, task)["containers"][0]["managedAgents"]
    agent["lastStatus"] = "PENDING"
    aws.before("ecs:DescribeTasks", lambda *_call: agent.update(lastStatus="RUNNING"), nth=3)
    aws.refuse(EXECUTE, "TargetNotConnectedException", "The execute command failed due to an internal error.")
    assert run(MODULE, **WEB, command="true").applied == [EXECUTE]

    aws.refuse(EXECUTE, "TargetNotConnectedException", "The execute command failed.", times=99)
    assert not run.fails(MODULE, "ssmmessages:CreateControlChannel", "VPC endpoint", **WEB, command="true")["changed"]


def test_chooses_a_healthy_task_and_the_essential_container(run, aws, world):
    sick, well = serve(run, world, [container("logs", essential=False), container("app")], desired_count=2)
    described(aws, sick)["healthStatus"] = "UNHEALTHY"
    result = run(MODULE, **WEB, command="true")
    assert (result["task"], result["container"]) == (well, "app")
    serve(run, world, [container("app"), container("proxy")])
    run.refuses(MODULE, "which container", "app, proxy", **WEB, command="true")


@pytest.mark.parametrize(
    ("options", "part"),
    [
        ({}, "either command or argv"),
        ({"command": "true", "argv": ["true"]}, "either command or argv"),
        ({"command": " "}, "empty"),
        ({"argv": []}, "empty"),
        ({"command": "echo 'a"}, "no closing quotation"),
        ({"command": "echo a | wc"}, "no shell reads it"),
        ({"command": "echo a; echo b"}, "no shell reads it"),
        ({"command": "echo a 2>&1"}, "no shell reads it"),
        ({"command": "true", "task": ""}, "task"),
        ({"command": "true", "task": "0123"}, "no such task"),
        ({"command": "true", "container": "ap"}, "nearest valid one is 'app'"),
    ],
)
def test_bad_input(run, task, options, part):
    run.refuses(MODULE, part, **WEB | options)
