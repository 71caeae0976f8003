"""Running one command through AWS's session-manager-plugin, which speaks the protocol of a session."""

from __future__ import annotations

import hashlib
import json
import os
import re
import select
import shlex
import shutil
import subprocess
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..._core.engine.task import Task
from ..._core.errors import Failure
from ..._core.trees import Json, dig, given, without

MOST_OUTPUT = 2**20
# Room for a mark that arrives in two pieces.
_OVERLAP = 100
# The pipe keeps the command from taking its output for a terminal, and paging or colouring it.
# The pause lets the agent send the last of the output before the session closes.
_SCRIPT = 'echo "$0 $$ begins"; { (exec "$@") </dev/null 2>&1; echo "$0 $$ ends $?."; } | cat; sleep 1'

PROGRAM = "session-manager-plugin"
# From this version on, it can take the session from a variable. Arguments show in the process list.
_READS_VARIABLE = (1, 2, 536)
_VARIABLE = "AWS_SSM_START_SESSION_RESPONSE"
_OTHER_CREDENTIALS = ("AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN")


def _mark(argv: Sequence[str]) -> str:
    """The same in every run, so that a plan can be approved. The shell's process id sets the runs apart."""
    return f"gantry-{hashlib.sha256(repr(list(argv)).encode()).hexdigest()[:12]}"


def framed(argv: Sequence[str]) -> str:
    """A session is a terminal, which reports no exit code. So a shell marks where the output begins and how it ends.

    The agent splits this as a shell would, and runs it without one.
    """
    command = shlex.join(["/bin/sh", "-c", _SCRIPT, _mark(argv), *argv])
    # Systems Manager takes {{ }} for a parameter. A brace is always inside quotes here.
    return re.sub(r"\{(?=\{)", "{''", command)


class Transcript:
    """Takes in what a session prints, and keeps only the end of a long output."""

    def __init__(self, argv: Sequence[str]) -> None:
        self._mark = _mark(argv).encode()
        self._end: re.Pattern[bytes] | None = None
        self._text = bytearray()
        self.truncated = False
        self.rc: int | None = None

    @property
    def has_begun(self) -> bool:
        return self._end is not None

    @property
    def output(self) -> str:
        """The command's output or, if that has not begun, the plugin's. A terminal adds a return to each line."""
        return self._text.decode(errors="replace").replace("\r\n", "\n").rstrip("\r\n")

    def add(self, piece: bytes) -> None:
        searched = max(len(self._text) - _OVERLAP, 0)
        self._text += piece
        if not self._end and (begin := re.search(rb"(%b \d+) begins\r*\n" % self._mark, self._text)):
            self._end = re.compile(rb"%b ends (\d+)\." % begin[1])
            self._text, searched, self.truncated = self._text[begin.end() :], 0, False
        if self._end and (end := self._end.search(self._text, searched)):
            self.rc, self._text = int(end[1]), self._text[: end.start()]
        if len(self._text) > MOST_OUTPUT:
            del self._text[:-MOST_OUTPUT]
            self.truncated = True


class Plugin(NamedTuple):
    path: str
    hides_token: bool


def find_plugin(task: Task) -> Plugin | None:
    """It may be missing only in check mode."""
    if not (path := shutil.which(PROGRAM, path=task.context.environment.get("PATH"))):
        task.fail_or_warn(f"AWS's {PROGRAM} is not on the PATH of the machine that runs this task. Install it.")
        return None
    try:
        asked = subprocess.run(
            [path, "--version"], env=task.context.environment, capture_output=True, timeout=30, check=True
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise Failure(f"{path} does not run: {str(error).rstrip('.')}.") from error
    plugin = Plugin(path, tuple(map(int, re.findall(rb"\d+", asked.stdout))) >= _READS_VARIABLE)
    if not plugin.hides_token:
        task.warn(f"this {PROGRAM} shows the session's token in the process list. Version 1.2.536 and later do not.")
    return plugin


def session_output(task: Task, plugin: Plugin, session: Json, target: str) -> Generator[bytes, None, None]:
    """What the session prints, until it ends. An empty piece stands for a second of silence."""
    environment = _environment(task)
    argument = json.dumps(session)
    if plugin.hides_token:
        environment[_VARIABLE], argument = argument, _VARIABLE
    arguments = [
        argument,
        task.aws.region,
        "StartSession",
        "",
        json.dumps({"Target": target}),
        task.aws.endpoint("ssm"),
    ]
    with _running([plugin.path, *arguments], environment, task.context.folder) as output:
        while True:
            if not select.select([output], [], [], 1)[0]:
                yield b""
            elif piece := os.read(output, 2**16):
                yield piece
            else:
                return


def _environment(task: Task) -> dict[str, str]:
    """It calls KMS for an encrypted session, and Systems Manager to reconnect, and must do so as the task does."""
    keys = task.aws.credentials()
    return without(dict(task.context.environment), *_OTHER_CREDENTIALS) | given(
        AWS_ACCESS_KEY_ID=keys.access_key,
        AWS_SECRET_ACCESS_KEY=keys.secret_key,
        AWS_SESSION_TOKEN=keys.token,
        AWS_CA_BUNDLE=task.options.get("aws_ca_bundle"),
        HTTPS_PROXY=dig(task.options, "aws_config.proxies.https"),
    )


@contextmanager
def _running(arguments: list[str], environment: dict[str, str], folder: Path) -> Iterator[int]:
    try:
        # It gives up when its input ends, so that stays open. Its own process group keeps Ctrl-C from the container.
        process = subprocess.Popen(
            arguments,
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        raise Failure(f"{arguments[0]} does not run: {error.strerror}.") from error
    with process:
        try:
            yield process.stdout.fileno()  # type: ignore[union-attr]
        finally:
            process.kill()
