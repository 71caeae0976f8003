"""What a task's options mean beyond their types: a name for an ARN, a blank, and `create_only`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from ..aws.arns import is_arn, same_resource
from ..compare.fields import Table, each_reference, references_in
from ..compare.plan import Desired, Plan
from ..compare.references import Reference
from ..errors import Failure
from ..input.connection import CONNECTION_OPTIONS
from ..input.options import OptionType, as_option
from ..names import fold, suggestion
from ..preview.predictions import PLACEHOLDER
from ..trees import Json, Live, Tree
from .resource import Kept, Resource
from .task import Task

_CAMEL_CASE = re.compile(r"[a-z]+[A-Z]\w*")
CREATE_ONLY = "create_only"
_HOW_IT_RUNS = ("state", "wait", "wait_timeout", "delay", "repeat")


def with_arns(task: Task, table: Table, request: Tree, live: Callable[[], Json | None] = dict) -> Tree:
    """The request with ARNs wherever AWS takes no name. One that the live resource has in use costs no call."""

    def resolve(reference: Reference, name: str) -> str:
        if not reference.arn_of or is_arn(name) or not reference.name_in(name) or PLACEHOLDER in name:
            return name
        for other, arn in references_in(table, live() or {}):
            if other is reference and is_arn(arn) and (same_resource(name, arn) or reference.name_in(arn) == name):
                return arn
        find = partial(reference.arn_of, task.aws, name)
        what = f"{reference.noun} '{name}'"
        return task.aws.remembered((reference.kind, name), lambda: task.require(what, find, *reference.missing)) or name

    return each_reference(table, request, resolve)


def warn_of_blanks(resource: Resource, arguments: Json) -> None:
    """An unset variable would otherwise go unnoticed. `arguments` are as the task spelled them."""
    blank = resource.context.blank
    # AWS's console and other tools write "" or null for each member of their JSON that is not set.
    if any(_CAMEL_CASE.fullmatch(str(key)) for key in arguments):
        blank = [name for name in blank if "_" in (option := name.partition(".")[0]) and option in arguments]
    # For the connection, "" is the documented way to fall back on the environment.
    if blank := [name for name in blank if name.partition(".")[0] not in CONNECTION_OPTIONS]:
        resource.warn(f"empty, and so not set: {', '.join(blank)}. Is a variable unset?")


def refuse_blank_purges(resource: Resource, plan: Plan, desired: Desired, current: Live | None) -> None:
    """A blank purge option falls back on its default, which must not be what removes something."""
    for option in resource.context.blank:
        if option.startswith("purge_") and desired.options.get(option) is True:
            sparing = resource.plan(replace(desired, options=desired.options | {option: False}), current)
            if list(sparing.steps) != list(plan.steps):
                resource.refuse_blank(option, "what the task does not list would be removed")


def create_only_paths(resource: Resource) -> list[str]:
    """The dotted options that are used at creation, and afterwards left to whoever owns them."""
    if not resource.options.get(CREATE_ONLY):
        return []
    paths = dict(_spellings(resource.OPTIONS)) | {fold(path): path for path in resource.CREATE_ONLY_MEMBERS}
    uncompared = [field.option for field in resource.TABLE.fields if not field.compared]
    naming = resource.KIND.named_by if isinstance(resource, Kept) else ()
    found = []
    for name in resource.options[CREATE_ONLY]:
        path = paths.get(fold(name))
        if path is None:
            hint = suggestion(name, set(paths.values()))
            raise Failure(f"{CREATE_ONLY} names '{name}', which is not an option.{hint}")
        option = as_option(resource.OPTIONS.get(path))
        if path in (*_HOW_IT_RUNS, *uncompared, *naming) or option.required or option.default is not None:
            raise Failure(f"{CREATE_ONLY} cannot name '{name}', which is not a setting that a later run compares.")
        found.append(path)
    return found


def _spellings(kinds: Mapping[str, OptionType]) -> Iterator[tuple[str, str]]:
    for name, kind in kinds.items():
        option = as_option(kind)
        for spelling in map(fold, (name, *option.aliases)):
            yield spelling, name
            if isinstance(option.kind, dict):
                yield from ((f"{spelling}.{inner}", f"{name}.{path}") for inner, path in _spellings(option.kind))
