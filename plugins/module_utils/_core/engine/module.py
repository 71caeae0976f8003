"""Runs a task as an ordinary Ansible module. No other file here knows AnsibleModule or its private names."""

from __future__ import annotations

import base64
import gc
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

# Before the others, which it speeds up.
from . import payload  # noqa: F401  # pylint: disable=unused-import

# isort: split
from ..input.options import argument_spec
from ..notes import Notes, NotesInFile
from ..preview.store import CarriedStore, from_text, to_text
from ..trees import Json
from .execute import collect_garbage_rarely, execute, options_of_module
from .gate import PlaybookProcess
from .task import Context, Task

# The argument in which the action plugin instructs a module, and the result key in which the module answers.
PARCEL = "_gantry_aws"


def pack(parcel: Json) -> str:
    """Opaque, because verbose output repeats what a remote module printed."""
    return base64.b64encode(zlib.compress(to_text(parcel).encode())).decode()


def unpack(packed: str) -> Json:
    return from_text(zlib.decompress(base64.b64decode(packed)).decode())


class _Module(AnsibleModule):
    """Hands the task's arguments over untouched, because they are respelled before they are validated."""

    arguments: Json

    def _load_params(self) -> None:
        super()._load_params()
        self.arguments = {key: self.params.pop(key) for key in list(self.params) if not key.startswith("_ansible_")}
        self.argument_spec: Json = {}


def run_module(task_class: type[Task]) -> None:
    collect_garbage_rarely()
    # The spec is passed for the tools that inspect modules, such as validate-modules.
    module = _Module(argument_spec=argument_spec(options_of_module(task_class)), supports_check_mode=True)
    parcel = unpack(module.arguments.pop(PARCEL)) if PARCEL in module.arguments else {}
    context = _context(module, parcel)
    if "answers" in parcel:
        result = _execute_with_answers(task_class, module.arguments, context, parcel["answers"])
    else:
        result = execute(task_class, module.arguments, context)
    # Python would otherwise search the models for garbage as it exits.
    gc.freeze()
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)


def _context(module: _Module, parcel: Json) -> Context:
    """The parcel is empty where the module runs without its action plugin."""
    context = Context(
        module.check_mode,
        bool(parcel.get("diff", module._diff)),
        module.warn,
        no_log=module.no_log,
        notes=NotesInFile(Path(parcel["notes_file"])) if "notes_file" in parcel else Notes(parcel.get("notes", ())),
        permissions=parcel.get("permissions", False),
        seconds_left=parcel.get("seconds_left"),
        approval=parcel.get("approval"),
    )
    if "playbook" in parcel:
        context = replace(context, may_write=PlaybookProcess(**parcel["playbook"]).allows_writes)
    return context


def _execute_with_answers(task_class: type[Task], arguments: Json, context: Context, answers: list[Any] | None) -> Json:
    """The action plugin may discard a preview and send more answers, so it also decides on notes and warnings."""
    warnings: list[str] = []
    store = None if answers is None else CarriedStore(answers)
    result = execute(task_class, arguments, replace(context, warn=warnings.append, predictions=store))
    asked = {"unanswered": list(store.unanswered), "written": store.written} if store else {}
    return result | {PARCEL: pack(asked | {"notes": context.notes.added, "warnings": warnings})}
