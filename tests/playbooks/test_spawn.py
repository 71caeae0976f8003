"""The interpreter that a worker spawns. test_direct_execution.py holds that Ansible's keywords mean the same there."""

import os
import signal
import sys

import pytest

from plugins.module_utils._core.engine.gate import PlaybookProcess
from plugins.plugin_utils import routing
from tests.playbooks.test_cut_short import eventually

CLUSTER = "gantry.aws.ecs_cluster"


@pytest.fixture
def python(tmp_path):
    """Notes its own id and its parent's at each start."""
    path = tmp_path / "my python"
    path.write_text(f'#!/bin/sh\necho $$ $PPID >> "$0.log"\necho a greeting\nexec "{sys.executable}" "$@"\n')
    path.chmod(0o755)
    return path


def starts(python):
    return [tuple(map(int, line.split())) for line in python.with_suffix(".log").read_text().splitlines()]


def test_macos_never_runs_a_task_in_the_forked_worker(monkeypatch):
    monkeypatch.setattr(routing.sys, "platform", "darwin")
    route, _reason = routing.route_of(routing.Circumstances(routing.asked_for()))
    assert route is routing.Route.SPAWNED and not routing.worth_preloading()


def test_one_interpreter_serves_a_loop_sees_predictions_and_ends_with_its_worker(ansible, python):
    (ansible.folder / "botocore.py").write_text("raise SystemExit('a file of the playbook was imported')")
    tasks = [{CLUSTER: {"name": "{{ item }}"}, "loop": ["a", "b", "a"]}, {CLUSTER: {"name": "b"}}]
    run = ansible.play(tasks, "--check", variables={"ansible_python_interpreter": str(python)})
    assert [item["changed"] for item in [*run.results[0]["results"], run.results[1]]] == [True, True, False, False]
    assert len(starts(python)) == 2
    eventually(lambda: not any(PlaybookProcess(pid).allows_writes() for pid, _worker in starts(python)))


@pytest.mark.slow
def test_interpreter_that_is_in_a_call_ends_when_its_worker_is_killed(ansible, aws, python):
    aws.inject("hang", "ecs:DescribeClusters")
    aws.before("ecs:DescribeClusters", lambda: os.kill(starts(python)[0][1], signal.SIGKILL))
    play = ansible.write_play(
        [{CLUSTER: {"name": "a", "aws_config": {"read_timeout": 600}}}],
        vars={"ansible_python_interpreter": str(python)},
    )
    with ansible.start("ansible-playbook", play) as process:
        process.communicate()
    eventually(lambda: not PlaybookProcess(starts(python)[0][0]).allows_writes())


@pytest.mark.slow
def test_interpreter_that_does_not_work_is_named(ansible):
    tasks = [
        {CLUSTER: {"name": "a"}, "vars": {"ansible_python_interpreter": path}, "ignore_errors": True}
        for path in ("/bin/false", "/no/python")
    ]
    ended, missing = (result["msg"] for result in ansible.play(tasks).results)
    assert "/bin/false ended with status 1" in ended and "Could not start the host's Python, /no/python" in missing


@pytest.mark.slow
def test_lookup_can_be_spawned(ansible, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nprint(sys.argv[0], file=open(__file__ + '.log', 'a'))")
    task = {"debug": {"msg": "{{ lookup('gantry.aws.eks_token', 'prod') }}"}}
    run = ansible.play([task], environment={"GANTRY_AWS_DIRECT": "spawn", "PYTHONPATH": str(tmp_path)})
    assert run.results[0]["msg"].startswith("k8s-aws-v1.")
    assert (tmp_path / "sitecustomize.py.log").read_text().splitlines()[1:] == ["-c"]
