"""Turns a live resource into the options that a person would write for it, by its field table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ..._services import LAST_WINS, MEANINGFUL_WHEN_EMPTY
from ..aws.model import Shape, input_shape
from ..aws.reader import Reader
from ..compare.diff import option_value
from ..compare.fields import Field, Table, options_of
from ..compare.rules import Rule, matches
from ..compare.shapes import restrict, to_snake
from ..compare.tags import is_reserved, tags_of
from ..errors import Failure
from ..input.respell import respell
from ..trees import Json, Live, UserMap, dig, pick, put, without, without_paths
from .kind import Kind


class Draft:
    """One resource's task in an export. The table gives its options, and its module's `exported` corrects them."""

    def __init__(self, aws: Reader, kind: Kind, live: Live, parent: str) -> None:
        self.aws, self.kind, self.live, self.parent = aws, kind, live, parent
        self.name = kind.name_of(live)
        self.options = options_for(kind.table, live, names=kind.named_by)
        if kind.parent:
            self.options.setdefault(kind.named_by[0], parent)
        # Options for `create_only`, since something else changes them.
        self.left_alone: set[str] = set()
        # What the task cannot say of the resource, each in a few words.
        self.lacks = unexpressed(kind.table, live)
        # If the resource gets no task, the reason, as in "which is only registered". "" needs no mention.
        self.dropped: str | None = None

    def omit(self, *options: str) -> None:
        self.options = without_paths(self.options, *options)

    def try_options(self) -> None:
        """Against the live resource. An option that would change it is left alone, and one that is refused left out."""
        for option, refused in list(inexact_options(self.kind.table, self.live, self.options)):
            if refused:
                self.omit(option)
            self.options.setdefault("create_only", []).append(option)
            self.lacks.append(option if refused else f"the exact value of {option}")

    def finished(self) -> Json:
        left_alone = {*self.options.get("create_only", []), *(self.left_alone & self.options.keys())}
        options = without(self.options, "create_only") | {"create_only": sorted(left_alone) or None}
        return {option: value for option, value in options.items() if value not in (None, {})}


def options_for(table: Table, live: Live, viewed: bool = False, names: Sequence[str] = ()) -> Json:
    """Without defaults and read-only members. `viewed` says that `live` has the shape of the request already.

    `names` are the options that name it, wherever the request has them.
    """
    options: Json = {}
    for field, value in table.values(live if viewed else table.view(live)):
        if (field.compared or field.option in names or _is_name(field)) and not _is_initial(field, value):
            shape = table.shape(field)
            kept = _trimmed(value, field.rule, shape)
            # Free-form options take either spelling, and the manual's examples use this one.
            put(options, field.option, option_value(field, kept if field.decode else to_snake(kept, shape)))
    if table.tags and (tags := {key: value for key, value in tags_of(live).items() if not is_reserved(key)}):
        options[table.tags.option] = dict(sorted(tags.items()))
    return options


def unexpressed(table: Table, live: Live) -> list[str]:
    """The members that a create request could carry, that are set, and that no option stands for."""
    paths = {field.path for field in table.fields}
    request = restrict(without(table.view(live), "tags"), input_shape(table.action))
    return [path for path in _unmapped(request, paths, "") if not path.lower().endswith("token")]


def inexact_options(table: Table, live: Live, options: Json) -> Iterator[tuple[str, bool]]:
    """Each option that would not give the live value back, and whether the module refuses it outright."""
    kinds, view = table.options(), table.view(live)

    def differing(some: Json) -> list[str] | None:
        try:
            typed = respell(some, pick(kinds, *some), lambda _warning: None)
            return options_of(table.changes(table.request(typed.options), view))
        except Failure:
            return None

    if differing(options) == []:
        return
    for field in table.fields:
        if field.compared and (value := dig(options, field.option)) is not None:
            alone: Json = {}
            put(alone, field.option, value)
            if (found := differing(alone)) != []:
                yield field.option, found is None


def _unmapped(tree: Json, paths: set[str], prefix: str) -> Iterator[str]:
    for name, value in tree.items():
        path = prefix + name
        if path in paths or matches(None, value, whole=True):
            continue
        if isinstance(value, dict) and any(other.startswith(f"{path}.") for other in paths):
            yield from _unmapped(value, paths, f"{path}.")
        else:
            yield path


def _is_name(field: Field) -> bool:
    """Of the fields that are not compared, the others are never reported, or only steer a write."""
    return not field.path.lower().endswith("token") and "." not in field.path


def _is_initial(field: Field, value: Any) -> bool:
    if value == "":
        return True
    if field.initial is not None and value != []:
        return matches(field.initial, value, field.rule, whole=True)
    if field.required:
        return False
    return value in (field.default, field.cleared) or _is_default(value, field.rule)


def _is_default(value: Any, rule: Rule) -> bool:
    return value == "" or (not rule.filled and matches(None, value, rule, whole=True))


def _trimmed(value: Any, rule: Rule, shape: Shape) -> Any:
    if isinstance(value, list) and shape.type_name == "list":
        items = [_trimmed(item, rule, shape.member) for item in value]
        # AWS returns a set in any order, and two exports of one account should be equal.
        return sorted(items, key=_rank) if rule.unordered else items
    if not isinstance(value, dict) or isinstance(value, UserMap) or shape.type_name != "structure":
        return value
    for name in LAST_WINS:
        if isinstance(value.get(name), list):
            value = value | {name: list({item.get("name"): item for item in value[name]}.values())}
    return {
        name: _trimmed(item, rule.of(name), shape.members[name])
        for name, item in value.items()
        if _says_something(name, value, rule.of(name), shape)
    }


def _says_something(name: str, structure: Json, rule: Rule, shape: Shape) -> bool:
    # A variable that is set to nothing is not an unset one.
    if name in (*shape.required_members, *MEANINGFUL_WHEN_EMPTY) or (name == "value" and "name" in structure):
        return True
    return not _is_default(structure[name], rule)


def _rank(item: Any) -> str:
    if not isinstance(item, dict):
        return str(item)
    return str(item.get("name") or f"{item.get('order', 0):010}{sorted(map(str, item.items()))}")
