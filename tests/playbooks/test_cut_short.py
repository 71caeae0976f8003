"""A task or a run that ends before its time: by `timeout`, a signal or a closed terminal."""

import json
import signal
import subprocess
import sys
import time

import pytest

from plugins.module_utils._core.engine.gate import PlaybookProcess
from tests.support.catalog import ROOT

CLUSTER = "gantry.aws.ecs_cluster"
PLAN = {"ANSIBLE_CALLBACKS_ENABLED": "gantry.aws.plan", "GANTRY_AWS_PLAN_FILE": "plan.json"}
ORDINARY = {"vars": {"gantry_aws_direct": False}}
SPAWNED = {"vars": {"gantry_aws_direct": "spawn"}}
REMOTE = {"vars": {"ansible_connection": "remote", "ansible_python_interpreter": sys.executable}}
slow = pytest.mark.slow


def eventually(condition):
    for _try in range(1200):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("it never happened")


@slow
@pytest.mark.parametrize("path", [{}, SPAWNED, ORDINARY, REMOTE], ids=["direct", "spawned", "ordinary", "remote"])
def test_write_that_the_timeout_keyword_interrupts_is_reported(ansible, aws, path):
    aws.inject("hang", "ecs:CreateCluster")
    environment = PLAN | {"ANSIBLE_CONNECTION_PLUGINS": str(ROOT / "tests/previews")}
    run = ansible.play([{CLUSTER: {"name": "a"}, "timeout": 8} | path], environment=environment, code=2)
    (result,) = run.results
    assert (result["changed"], result["timedout"]["period"]) == (True, 8)
    assert "ecs:CreateCluster went unanswered and may have taken effect" in result["msg"]
    assert "Applied plan: 1 to create, 0 to change, 0 to delete. 1 failed" in run.output


def killed_at(ansible, aws, action, stop, tasks, *arguments):
    """Send the signal to ansible-playbook alone, while AWS has the call in hand."""

    def kill():
        process.send_signal(stop)
        eventually(lambda: not PlaybookProcess(process.pid).allows_writes())

    trigger = aws.before(action, kill)
    with ansible.start("ansible-playbook", ansible.write_play(tasks), *arguments, environment=PLAN) as process:
        process.wait()
    assert trigger.hits == 1


@pytest.mark.parametrize(
    ("stop", "path"),
    [
        (signal.SIGHUP, {}),
        pytest.param(signal.SIGKILL, {}, marks=slow),
        pytest.param(signal.SIGKILL, SPAWNED, marks=slow),
        pytest.param(signal.SIGKILL, ORDINARY, marks=slow),
    ],
)
def test_no_write_starts_once_the_playbook_has_gone(ansible, aws, stop, path):
    # Under nohup, the playbook would inherit that the signal is ignored.
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    name = "{{ item }}{{ lookup('pipe', 'echo $PPID > worker') }}"
    killed_at(ansible, aws, "ecs:DescribeClusters", stop, [{CLUSTER: {"name": name}, "loop": ["a", "b"]} | path])
    worker = PlaybookProcess(int((ansible.folder / "worker").read_text()))
    eventually(lambda: not worker.allows_writes())
    assert {call.action for call in aws.calls} == {"ecs:DescribeClusters"}


def background_result(ansible):
    def ended():
        texts = [path.read_text() for path in (ansible.folder / "jobs").glob("*") if path.suffix != ".tmp"]
        return next((json.loads(text) for text in texts if '"changed"' in text), None)

    eventually(ended)
    return ended()


def in_background(ansible, **keywords):
    return {
        CLUSTER: {"name": "a"},
        "async": 120,
        "vars": {"ansible_async_dir": str(ansible.folder / "jobs")},
    } | keywords


@slow
@pytest.mark.parametrize("poll", [0, 1])
def test_background_task_stops_with_a_playbook_that_is_killed(ansible, aws, poll):
    wait = {"async_status": {"jid": "{{ job.ansible_job_id }}"}, "until": "false", "retries": 10, "delay": 1}
    task = in_background(ansible, poll=poll, register="job")
    # Only a worker that polls removes the job's file, and SIGTERM ends the workers.
    killed_at(ansible, aws, "ecs:DescribeClusters", signal.SIGTERM, [task, wait | {"vars": task["vars"]}])
    assert "the playbook is no longer running" in background_result(ansible)["msg"]
    assert not [call for call in aws.calls if call.is_write]


@slow
def test_task_that_nobody_waits_for_outlives_a_playbook_that_ends_in_order(ansible, aws):
    aws.before("ecs:DescribeClusters", lambda: eventually(lambda: not PlaybookProcess(process.pid).allows_writes()))
    with ansible.start("ansible-playbook", ansible.write_play([in_background(ansible, poll=0)])) as process:
        process.wait()
    assert background_result(ansible)["changed"]


def test_killed_process_that_nobody_has_collected_counts_as_gone(tmp_path):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        playbook = PlaybookProcess(process.pid)
        assert playbook.allows_writes()
        process.kill()
        eventually(lambda: not playbook.allows_writes())
    assert not playbook.allows_writes()
    # Only an orderly exit removes the folder.
    assert [PlaybookProcess(process.pid, str(tmp_path / name)).allows_writes() for name in ("", "gone")] == [
        False,
        True,
    ]


def test_files_that_a_killed_preview_leaves_hold_nothing_in_the_clear(ansible, aws):
    container = {"name": "a", "image": "web:1", "memory": 64, "environment": [{"name": "PW", "value": "unspoken"}]}
    define = {"family": "web", "containers": [container], "show_hidden_values": True}
    tasks = [{"gantry.aws.ecs_taskdefinition": define}, {"gantry.aws.ecs_cluster_info": {}}]
    killed_at(ansible, aws, "ecs:ListClusters", signal.SIGKILL, tasks, "--check", "--diff")
    left = [path for path in (ansible.folder / "home/tmp").rglob("*") if path.is_file()]
    assert any(path.suffix == ".record" for path in left)
    assert not [
        path for path in left for form in (b"unspoken", b"unspoken".hex().encode()) if form in path.read_bytes()
    ]
