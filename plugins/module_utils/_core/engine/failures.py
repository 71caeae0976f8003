"""Turns any exception into the result of a failed task."""

from __future__ import annotations

import os
import traceback
from collections.abc import Collection
from contextlib import suppress

from ..aws.model import has_reply_member
from ..errors import AwsError, Failure, NothingWritten
from ..names import printable
from ..trees import Json
from .masking import in_texts
from .run import Run
from .task import Task
from .time_limit import TimeIsUp


def failure_result(error: Exception, task: Task | None, run: Run | None, actions: Collection[str]) -> Json:
    """`actions` are the calls that were made."""
    failure = as_failure(error, actions)
    values, written = _account(run, failure) if run and run.ledger.begun else ({}, "")
    # Ansible prints a failed result, and some callbacks do not escape it.
    values |= in_texts(failure.details, printable)
    if task is None:
        return values | {"failed": True, "msg": failure.message}
    unchanged = "" if values.get("changed") else " Nothing was changed."
    return values | {"failed": True, "msg": f"{task.label}: {failure.message}{written}{unchanged}"}


def bare_result(error: Exception, noun: str, run: Run | None) -> Json:
    """For a result that could not be put together or masked. It says what was written, and quotes no value."""
    message = f"{noun}: could not report on the task: {_unexpected(error)}. This is a fault of gantry.aws."
    if run is None:
        return {"changed": False, "plan": [], "failed": True, "msg": message}
    written = run.ledger.report_failure(run.resource.label, with_diff=False)
    return written | {"failed": True, "msg": message + run.ledger.in_words()}


def _account(run: Run, failure: Failure) -> tuple[Json, str]:
    """What was written before the failure, as result keys and in words."""
    resource, ledger = run.resource, run.ledger
    if isinstance(failure, NothingWritten):
        ledger.take_back()
    values: Json = {}
    # The ledger must get out, even if the fault lies in the resource's own account.
    with suppress(Exception):
        if not isinstance(failure, TimeIsUp):
            resource.explain(failure, run.refused if isinstance(failure, AwsError) else None, run.state)
    with suppress(Exception):
        values = run.result(ledger.done)
    return values | ledger.report_failure(resource.label, resource.context.diff), ledger.in_words()


def as_failure(error: Exception, actions: Collection[str]) -> Failure:
    if isinstance(error, Failure):
        return error
    member = str(error.args[0]) if isinstance(error, KeyError) and error.args else ""
    if sources := [action for action in sorted(actions) if member and has_reply_member(action, member)]:
        return Failure(f"the reply to {' or '.join(sources)} lacks '{member}', which this task cannot do without.")
    return Failure(f"{_unexpected(error)}: {str(error)[:300]}. This is a fault of gantry.aws.")


def _unexpected(error: Exception) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"unexpected {type(error).__name__} in {os.path.basename(frame.filename)}, line {frame.lineno}"
