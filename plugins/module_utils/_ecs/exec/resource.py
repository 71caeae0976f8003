"""Runs a command in a running container. It is an action, so every run writes."""

from __future__ import annotations

import re
import shlex
import time
from contextlib import closing
from typing import NamedTuple

from ..._core.aws.arns import name_of
from ..._core.compare.fields import Table
from ..._core.compare.plan import Desired, Disruption, Plan, Policy, Step
from ..._core.engine.resource import Resource, State
from ..._core.errors import AwsError, Failure, KnownError
from ..._core.iam.facts import Need, calls, declare
from ..._core.input.limits import check_range
from ..._core.input.options import Option, Text
from ..._core.trees import Json, Live, Options, Request, Result, given, pick
from ..task.subject import SUBJECT_OPTIONS, check_subject, subject_cluster, subject_name
from .session import MOST_OUTPUT, Transcript, find_plugin, framed, session_output
from .target import find_target

EXECUTE = "ecs:ExecuteCommand"
# The agent connects a moment after it shows as running.
_NOT_CONNECTED = KnownError("TargetNotConnectedException", retry_for=30)
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_SHELL_SYNTAX = re.compile(r"(?<!\S)(?:\|\|?|&&|\d?[<>])|;(?!\S)")
_REPORT_SECONDS = 60

declare(
    calls(
        EXECUTE,
        "ecs:cluster/{cluster}",
        "ecs:task/{cluster}/*",
        also=[Need("kms:GenerateDataKey", ["kms:key/{seen.configuration.executeCommandConfiguration.kmsKeyId}"])],
        later="ecs:ListTasks DescribeTasks DescribeTaskDefinition",
    )
)


def arguments_of(options: Options) -> list[str]:
    if ("command" in options) == ("argv" in options):
        raise Failure("give either command or argv.")
    argv = options["argv"] if "argv" in options else _split(options["command"])
    if not (argv and argv[0].strip()):
        raise Failure("the command is empty.")
    if any("\0" in argument for argument in argv):
        raise Failure("the command holds a NUL character, which no program can be given.")
    return argv


def _split(command: str) -> list[str]:
    try:
        argv = shlex.split(command)
    except ValueError as error:
        raise Failure(f"command cannot be split into words: {str(error).lower()}.") from error
    if found := _SHELL_SYNTAX.search(_QUOTED.sub("_", command)):
        raise Failure(
            f"command has '{found[0]}', but no shell reads it. Quote that, or give sh -c and a quoted script."
        )
    return argv


def plan(desired: Desired, current: Live | None) -> Plan:
    what = pick(desired.options, "command", "argv")
    step = Step(
        EXECUTE,
        desired.request,
        list(what),
        # It has no token, so a repeat of an unanswered call could run the command twice.
        Policy(retry_on=[_NOT_CONNECTED], once=True, every_run=True),
        [Disruption("runs a command in a container")],
        # A service's tasks come and go.
        from_clock=[] if "task" in desired.options else ["task"],
    )
    return Plan([step], {}, what, kind="run")


class _Session(NamedTuple):
    transcript: Transcript
    # What ended it, for when that was not an exit code.
    ending: str

    @classmethod
    def of(cls, state: State) -> _Session:
        return state.watcher(cls) or cls(Transcript([]), "no session was opened")


class Exec(Resource):
    NOUN = "ECS Exec in"
    TABLE = Table(EXECUTE)
    OPTIONS = SUBJECT_OPTIONS | {"command": Text, "argv": [Text], "wait_timeout": Option(int, default=600)}
    plan = staticmethod(plan)

    @property
    def name(self) -> str:
        return subject_name(self.options)

    def validate(self) -> None:
        check_subject(self)
        check_range(self.options["wait_timeout"], 1, None, "wait_timeout")
        self.refuse_blank("task", "the command would run in any task of the service")

    def request(self) -> Request:
        command = framed(arguments_of(self.options))
        return Request(cluster=name_of(subject_cluster(self.options)), command=command, interactive=True)

    def read(self, state: State) -> None:
        """A command leaves nothing to read."""

    def look_up(self, request: Request, current: Live | None) -> Desired:
        plugin, target = find_plugin(self), find_target(self)
        request = request | {"task": target.task, "container": target.container}
        return Desired(self.options, request, {"plugin": plugin, "target": target})

    def predict(self, after: Live | None, plan: Plan, state: State) -> None:
        """What a command does cannot be known."""

    def waits(self, state: State) -> bool:
        return True

    def follow(self, step: Step, reply: Json, state: State) -> _Session:
        transcript = Transcript(arguments_of(self.options))
        ending = self._attend(reply["session"], transcript, state)
        if transcript.truncated:
            self.warn(f"stdout holds only the last {MOST_OUTPUT // 2**20} MiB of the output.")
        return _Session(transcript, ending)

    def progress(self, state: State) -> None:
        transcript, ending = _Session.of(state)
        if not transcript.has_begun:
            said = " ".join(transcript.output.split())[-500:].replace('"', "'")
            raise Failure(
                f"{ending} before the command was seen to begin. The container needs /bin/sh, and this machine"
                f' must reach ssmmessages. The plugin said: "{said}".'
            )
        if transcript.rc is None:
            raise Failure(f"{ending} with no exit code. The command may still be running.")
        if transcript.rc:
            raise Failure(f"the command exited with {transcript.rc}.")

    def explain(self, failure: Failure, step: Step | None, state: State) -> None:
        if isinstance(failure, AwsError) and failure.among([_NOT_CONNECTED]):
            failure.message += f" The agent in the container is not connected. {state.desired.facts['target'].suspects}"

    def result(self, state: State) -> Result:
        result, transcript = Result(pick(state.desired.request, "task", "container")), _Session.of(state).transcript
        if not transcript.has_begun:
            return result
        output = transcript.output
        return result | given(
            rc=transcript.rc, stdout=output, stdout_lines=output.splitlines(), truncated=transcript.truncated
        )

    def _attend(self, session: Json, transcript: Transcript, state: State) -> str:
        """Read the session up to the exit code. Returns what ended it otherwise."""
        request, facts = state.desired.request, state.desired.facts
        target = f"ecs:{request['cluster']}_{request['task']}_{facts['target'].runtime_id}"
        # The plugin is a process, so this is real time, and the command gets all of it.
        started, reports = time.monotonic(), 0
        with closing(session_output(self, facts["plugin"], session, target)) as pieces:
            for piece in pieces:
                transcript.add(piece)
                seconds = time.monotonic() - started
                if transcript.rc is not None or not self.context.may_write():
                    break
                if seconds > self.waiter.timeout:
                    return f"timed out after {self.waiter.timeout:.0f} s"
                if seconds // _REPORT_SECONDS > reports:
                    reports += 1
                    self.waiter.report("the command is still running")
        return "the session ended"
