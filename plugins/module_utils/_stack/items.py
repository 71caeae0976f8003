"""Turns a stack's list into items, and finds their order. Makes no call."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from .._core.compare.references import Address
from .._core.engine.execute import ACCOUNT_OPTIONS, parse
from .._core.engine.resource import Kept, Resource
from .._core.engine.task import Task
from .._core.errors import Failure
from .._core.input.options import as_option
from .._core.input.respell import as_dict
from .._core.kinds.kind import Kind
from .._core.names import fold, suggestion
from .._core.trees import Json, without

MAX_ITEMS = 5000
PREFIX = "gantry.aws."
_STACKS_OWN = {fold(alias) for name, kind in ACCOUNT_OPTIONS.items() for alias in (name, *as_option(kind).aliases)}


@dataclass(frozen=True, eq=False)
class Item:
    """One task of a stack."""

    module: str
    task_class: type[Resource]
    arguments: Json
    address: Address
    label: str
    # The resources that it needs, its parent among them.
    uses: Collection[Address] = ()
    # Those that it replaces, and so deletes.
    supersedes: Collection[Address] = ()
    # Other items that must end first.
    after: Sequence[Item] = ()
    # More arguments, which only the results of those items can tell.
    late: Callable[[Results], Json] = lambda _results: {}

    @property
    def kind(self) -> Kind | None:
        """None for an action."""
        return self.task_class.KIND if issubclass(self.task_class, Kept) else None


# An item that was not started has no result.
Results = dict[Item, Json]


@dataclass(frozen=True)
class Expansion:
    """All that should exist, and what follows from how it turns out."""

    items: list[Item]
    # More return values. Items may have failed, or not have been reached.
    values: Callable[[Results], Json] = lambda _results: {}
    # The actions that undo a run in which an item has failed.
    way_back: Callable[[Results], list[Item]] = lambda _results: []


def items_of(
    task: Task, listed: Sequence[Any], modules: Mapping[str, type[Kept]], old_names: Mapping[str, str]
) -> list[Item]:
    if len(listed) > MAX_ITEMS:
        raise Failure(f"resources has {len(listed):,} items, and a stack takes at most {MAX_ITEMS:,}. Split it.")
    items = []
    for index, entry in enumerate(listed):
        try:
            items.append(item_for(task, *_module_and_options(entry, modules, old_names)))
        except Failure as failure:
            raise Failure(f"resources[{index}]: {failure.message}") from None
    first: dict[Address, int] = {}
    for index, item in enumerate(items):
        if (other := first.setdefault(item.address, index)) != index:
            raise Failure(f"resources[{other}] and resources[{index}] are both {item.label}. Merge them into one.")
    for item in items:
        for other in (first[address] for address in item.supersedes if address in first):
            raise Failure(
                f"resources[{other}] is {items[other].label}, which {item.label} replaces. Take it off the list."
            )
    return items


def item_for(task: Task, module: str, task_class: type[Kept], arguments: Json) -> Item:
    # The item's own run gives the warnings.
    options, context = parse(task_class, arguments, replace(task.context, warn=lambda _text: None))
    if options["state"] != "present":
        raise Failure(
            f"an item cannot have state: {options['state']}."
            " To delete a resource, take it off the list and give prune: true."
        )
    resource = task_class(options, task.aws, context)
    try:
        resource.validate()
        uses = {*resource.uses(), *parent_of(task_class, resource.address)}
    except Failure as failure:
        raise Failure(f"{resource.label}: {failure.message}") from None
    if not resource.name:
        raise Failure(f"in a stack, {module} needs {task_class.KIND.named_by[-1]}.")
    return Item(module, task_class, arguments, resource.address, resource.label, uses, list(resource.supersedes()))


def parent_of(task_class: type[Kept], address: Address) -> list[Address]:
    parent = task_class.KIND.parent
    return [parent.address(address.parent)] if parent else []


def in_order(items: Sequence[Item], holders: Collection[str] = (), reverse: bool = False) -> dict[Item, list[Item]]:
    """Each item with those that must end before it starts: what it uses, or with `reverse` what uses it.

    Those that must go first come first. `holders` has the ids of the kinds that hold other resources.
    """
    by_address = {item.address: item for item in items}
    after: dict[Item, list[Item]] = {item: [*item.after] for item in items}
    for item in items:
        for used in (by_address[address] for address in item.uses if address in by_address):
            # A cluster names the capacity providers that were made inside it, and still comes before them.
            holds_it = item.address in used.uses and item.address.kind in holders
            if used is not item and not holds_it:
                after[used if reverse else item].append(item if reverse else used)
    try:
        return {item: after[item] for item in TopologicalSorter(after).static_order()}
    except CycleError as error:
        circle = " and ".join(item.label for item in error.args[1][1:])
        raise Failure(f"{circle} need each other, so none can go first.") from None


def _module_and_options(
    entry: Any, modules: Mapping[str, type[Kept]], old_names: Mapping[str, str]
) -> tuple[str, type[Kept], Json]:
    # A task's name is only a title for people.
    keys = list(without(entry, "name")) if isinstance(entry, dict) else []
    if len(keys) != 1:
        found = f" It has the keys {', '.join(map(str, keys))}." if keys else ""
        raise Failure(
            f"an item is one module with its options, as in `- ecs_cluster: {{name: shop}}`.{found}"
            " Keywords such as when and loop do not apply here: build the list in a variable instead."
        )
    module = str(keys[0]).strip().lower().removeprefix(PREFIX)
    if (module := old_names.get(module, module)) not in modules:
        raise Failure(
            f"'{keys[0]}' is not a module of gantry.aws that keeps a resource. Actions, _info modules and stacks"
            f" are tasks of their own.{suggestion(module.rpartition('.')[2], modules)}"
        )
    arguments = as_dict(entry[keys[0]] or {}, module)
    if own := [str(key) for key in arguments if fold(key) in _STACKS_OWN]:
        raise Failure(f"{' and '.join(own)} cannot be set on an item. Set it on the stack, for all its items.")
    return module, modules[module], arguments
