"""Runs a task as an ordinary module. Its context goes to engine/module.py in a parcel."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict

from ..module_utils._core.engine.module import PARCEL, pack, unpack
from ..module_utils._core.engine.gate import PlaybookProcess
from ..module_utils._core.engine.task import Context
from ..module_utils._core.notes import UNHEARD, NotesInFile
from ..module_utils._core.trees import Json, given
from .ansible_internals import Action


def run_as_module(
    action: Action, module: str, arguments: Json, task_vars: Json, context: Context, playbook: PlaybookProcess
) -> Json:
    is_local = action.connection.transport == "local"
    shares_files = is_local and not action.connection.become
    if shares_files:
        # Saves four shell commands, and keeps the task's arguments out of temporary files.
        action.connection.set_option("pipelining", True)
    common = {"diff": context.diff, "permissions": context.permissions, "seconds_left": context.seconds_left}
    common |= given(playbook=asdict(playbook) if is_local else None, approval=context.approval)

    def run(**parcel: object) -> Json:
        # Container images often set this, and Python then reads a piped module with a system call for each byte.
        with environment_with({"PYTHONUNBUFFERED": ""}):
            return action.run_module(arguments | {PARCEL: pack(common | parcel)}, task_vars)

    notes = context.notes
    if shares_files and isinstance(notes, NotesInFile) and context.predictions is None:
        return run(notes_file=str(notes.path))
    heard = False
    records = (context.approval or {}).get("records") or []
    may_act = any(record["counted"] and record["module"] == module for record in records)
    try:
        if action.task.async_val:
            return run(notes=notes.everything())
        result, heard = _run_with_answers(run, context)
        return result
    finally:
        if not heard:
            notes.add(UNHEARD, {"module": module, "acts": may_act})


def _run_with_answers(run: Callable[..., Json], context: Context) -> tuple[Json, bool]:
    """The result of a module that cannot reach the run's folder, and whether its parcel came back.

    A preview runs again until it had every prediction that it asked for. It only reads, so a repeat is harmless.
    Sending all predictions instead would make the cost quadratic, and would show a host what other tasks keep secret.
    """
    store = context.predictions
    answers: list[tuple[str, str | None, list[Json]]] = []
    while True:
        result = run(notes=context.notes.everything(), answers=answers if store else None)
        if PARCEL not in result:
            return result, False
        parcel = unpack(result.pop(PARCEL))
        if store is None:
            break
        more = [(group, name, found) for group, name in parcel["unanswered"] if (found := store.records(group, name))]
        if not more:
            for record in parcel["written"]:
                store.put(*record)
            break
        answers += more
    for topic, note in parcel["notes"]:
        context.notes.add(topic, note)
    for warning in parcel["warnings"]:
        context.warn(warning)
    return result, True


@contextmanager
def environment_with(variables: Json) -> Iterator[None]:
    """Set variables in os.environ, where botocore and child processes read them, until the block ends."""
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update({name: str(value) for name, value in variables.items()})
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
