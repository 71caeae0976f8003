"""Shows API values in the module's own option names, with secrets hidden."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ..input.options import OptionType, as_option
from ..names import fold
from ..trees import Json, pick, put
from .fields import Change, Field
from .hiding import HIDDEN, HIDDEN_AND_CHANGED, Hidden, swap_hidden
from .rules import Rule, matches


def trimmed(before: Any, after: Any, inside: bool = False) -> tuple[Any, Any]:
    """Cuts a diff down, so that the three lines of context around a change say whose it is.

    Ansible sorts the keys of what it shows, which puts a container's name far from its image. So an item that has a
    name and has changed keeps only its name and what differs. `inside` is true within such an item.
    """
    if before == after:
        return before, after
    if isinstance(before, dict) and isinstance(after, dict):
        return _members(before, after, inside)
    if not (isinstance(before, list) and isinstance(after, list)):
        return before, after
    if (old := _by_name(before)) and (new := _by_name(after)):
        return _named_items(old, new, inside)
    if len(before) != len(after):
        return before, after
    pairs = [trimmed(*pair) for pair in zip(before, after, strict=True)]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _members(before: Json, after: Json, inside: bool) -> tuple[Json, Json]:
    same = [key for key in before if key in after and before[key] == after[key]]
    before, after = dict(before), dict(after)
    for key in before.keys() & after.keys():
        before[key], after[key] = trimmed(before[key], after[key], inside)
    return _dropping(same, before, after) if inside else (before, after)


def _named_items(before: Json, after: Json, inside: bool) -> tuple[list[Json], list[Json]]:
    common = [name for name in before if name in after]
    same = [name for name in common if before[name] == after[name]]
    for name in set(common).difference(same):
        label = pick(before[name], "name")
        before[name], after[name] = (label | side for side in _members(before[name], after[name], True))
    # A new order is a change of the items that stay the same, too.
    if inside and common == [name for name in after if name in before]:
        before, after = _dropping(same, before, after)
    return list(before.values()), list(after.values())


def _dropping(same: list[str], before: Json, after: Json) -> tuple[Json, Json]:
    """Both sides without these keys. One stays if a side would otherwise seem to be empty."""
    spared = "name" if "name" in same else next(iter(same), None)
    dropped = set(same) - ({spared} if len(same) in (len(before), len(after)) else set())
    old, new = ({key: value for key, value in side.items() if key not in dropped} for side in (before, after))
    return old, new


def _by_name(items: list[Any]) -> Json:
    """Empty unless each item has a name of its own."""
    named = {item["name"]: item for item in items if isinstance(item, dict) and isinstance(item.get("name"), str)}
    return named if len(named) == len(items) else {}


class _Marker(str):
    """Reads as the value with its secrets hidden, wherever it goes. Only `finished` can get at the value."""

    value: Any


def finished(diff: Json, reveal: bool) -> Json:
    """A result's diff as the user gets it."""
    before, after = trimmed(diff["before"], diff["after"])
    return diff | _unmarked({"before": before, "after": after}, reveal)


def show(field: Field, value: Any) -> Any:
    return _shown(field, value, value)


def show_all(values: Iterable[tuple[Field, Any]]) -> Json:
    shown: Json = {}
    for field, value in values:
        put(shown, field.option, show(field, value))
    return shown


def show_changes(changes: Iterable[Change]) -> tuple[Json, Json]:
    before: Json = {}
    after: Json = {}
    for change in changes:
        field = change.field
        put(before, field.option, show(field, change.before))
        settled = _keep_unchanged(change.after, change.before, field.rule)
        put(after, field.option, _shown(field, settled, change.before))
    return before, after


def describe(change: Change) -> str:
    """A change in words, for a message."""
    before, after = (show(change.field, value) for value in (change.before, change.after))
    return f"{change.field.option} from {_quote(before)} to {_quote(after)}"


def _quote(value: Any) -> str:
    return "unset" if value is None else json.dumps(value, ensure_ascii=False, default=str)


def _paired(items: list[Any], live: list[Any]) -> Iterator[tuple[Any, Any]]:
    """Each item with the live one that it replaces: its namesake, or else the one in its place."""
    by_name = {other.get("name"): other for other in live if isinstance(other, dict)}
    for index, item in enumerate(items):
        if isinstance(item, dict) and "name" in item and items is not live:
            yield item, by_name.get(item["name"])
        else:
            yield item, live[index] if index < len(live) else None


def _in_live_order(items: list[Any], live: list[Any], rule: Rule) -> list[tuple[Any, Any]]:
    """The items of a set, each in the place of the live one that it replaces, and with it. New ones come last."""
    free = dict(enumerate(live))
    placed: dict[int, Any] = {}
    left = list({_identity(item): item for item in items}.values())
    # Identical items and namesakes pair off first, which keeps long lists out of the quadratic search.
    for key in (_identity, _name):
        places = {key(old): index for index, old in free.items() if key(old)}
        unplaced = []
        for item in left:
            if (index := places.pop(key(item), None)) is None:
                unplaced.append(item)
            else:
                placed[index] = item
                del free[index]
        left = unplaced
    likeness = [
        (matches(item, old, rule, True), _members_in_common(item, old), -number, -index)
        for number, item in enumerate(left)
        for index, old in free.items()
        if not (_name(item) and _name(old))
    ]
    new = dict(enumerate(left))
    for *_likeness, number, index in sorted(likeness, reverse=True):
        if -number in new and -index not in placed:
            placed[-index] = new.pop(-number)
    return [(placed[index], live[index]) for index in sorted(placed)] + [(item, None) for item in new.values()]


def _identity(item: Any) -> str:
    return json.dumps(item, sort_keys=True, default=str)


def _name(item: Any) -> str:
    return str(item.get("name", "")) if isinstance(item, dict) else ""


def _members_in_common(item: Any, old: Any) -> int:
    if isinstance(item, dict) and isinstance(old, dict):
        return sum(old.get(key) == value for key, value in item.items())
    return 0


def _keep_unchanged(after: Any, before: Any, rule: Rule) -> Any:
    """`after`, in the live spelling and order wherever it means the same, so that only real changes show."""
    if before is not None and matches(after, before, rule, whole=True):
        return before
    if isinstance(after, list) and isinstance(before, list):
        pairs = _in_live_order(after, before, rule) if rule.unordered else _paired(after, before)
        return [_keep_unchanged(item, old, rule) for item, old in pairs]
    if type(after) is dict and isinstance(before, dict):
        members = {key: _keep_unchanged(after.get(key), before.get(key), rule.of(key)) for key in before | after}
        return {key: value for key, value in members.items() if value is not None}
    return after


def _shown(field: Field, value: Any, before: Any) -> Any:
    member = field.path.rpartition(".")[2]
    found, found_before = (swap_hidden(side, lambda hidden: hidden, member) for side in (value, before))
    return option_value(field, _hide(found, found_before))


def _same_secret(hidden: Hidden, other: Any) -> bool:
    return isinstance(other, Hidden) and (hidden.names, hidden.secrets) == (other.names, other.secrets)


def _hide(value: Any, before: Any) -> Any:
    if isinstance(value, Hidden):
        marker = _Marker(value.shown(HIDDEN if _same_secret(value, before) else HIDDEN_AND_CHANGED))
        marker.value = value.value
        return marker
    if isinstance(value, list):
        others = before if isinstance(before, list) else []
        # A new argument moves the others along, and does not change their secrets.
        known = {repr((old.names, old.secrets)): old for old in others if isinstance(old, Hidden)}
        return [
            _hide(item, known.get(repr((item.names, item.secrets))) if isinstance(item, Hidden) else old)
            for item, old in _paired(value, others)
        ]
    if isinstance(value, dict):
        others_by_key = before if isinstance(before, dict) else {}
        return {key: _hide(item, others_by_key.get(key)) for key, item in value.items()}
    return value


def _unmarked(value: Any, reveal: bool) -> Any:
    if isinstance(value, _Marker):
        return value.value if reveal else str(value)
    if isinstance(value, dict):
        return {key: _unmarked(item, reveal) for key, item in value.items()}
    return [_unmarked(item, reveal) for item in value] if isinstance(value, list) else value


def option_value(field: Field, value: Any) -> Any:
    """An API value as the option would give it. It hides nothing."""
    if field.decode and value is not None and not isinstance(value, _Marker):
        return field.decode(value)
    return _rename(value, field.kind)


def _rename(value: Any, declared: OptionType) -> Any:
    """Free-form options keep AWS's spelling, which they accept as input."""
    kind = as_option(declared).kind
    if isinstance(kind, list) and isinstance(value, list):
        return [_rename(item, kind[0]) for item in value]
    if isinstance(kind, dict) and isinstance(value, dict):
        members = {fold(key): item for key, item in value.items()}
        return {name: _rename(members[fold(name)], kind[name]) for name in kind if fold(name) in members}
    return value
