"""Converts between options and API values by walking botocore's model."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import datetime
from typing import Any

from ..._services import ARGUMENT_LISTS, IDENTIFIERS
from ..aws.model import Shape, reply_shape, snake_case, upgrade_hint
from ..errors import Failure
from ..input.documents import is_blank, without_nulls
from ..input.limits import check_range
from ..input.options import OptionType, Text, as_option
from ..input.respell import as_dict, as_list, as_scalar, as_text
from ..names import fold, spelled_as, suggestion
from ..trees import Json, UserMap
from .rules import EXACT, Rule

_SCALARS = {"boolean": bool, "integer": int, "long": int, "double": float, "float": float}
_LABEL_MAPS = ("labels", "annotations", "tags")


def to_api(value: Any, shape: Shape, where: str, rule: Rule = EXACT, kind: OptionType = None) -> Any:
    """The value with AWS's member names and types, or None if nothing in it is set.

    `kind` is None inside a free-form option.
    """
    converted = _convert(value, shape, where, rule, as_option(kind).kind)
    if converted is None:
        return None
    if not isinstance(converted, bool) and shape.type_name != "structure":
        # An empty list or map clears, whatever the least that a filled one must hold.
        if converted not in ([], {}):
            check_range(converted, shape.metadata.get("min"), shape.metadata.get("max"), where)
        check_range(converted, *rule.limit, where)
    if rule.pattern and isinstance(converted, str) and not re.fullmatch(rule.pattern[0], converted):
        raise Failure(f"{where} must be {rule.pattern[1]}, not '{converted[:300]}'.")
    return converted


def _convert(value: Any, shape: Shape, where: str, rule: Rule, kind: OptionType) -> Any:
    if shape.type_name == "structure":
        if shape.is_document_type:
            document = without_nulls(value)
            return UserMap(document) if isinstance(document, dict) else document
        return _structure(as_dict(value, where), shape, where, rule, kind)
    if shape.type_name == "list":
        return _items(as_list(value, where, split=False), shape, where, rule, kind)
    if shape.type_name == "map":
        return _entries(as_dict(value, where), shape, where)
    if shape.type_name in _SCALARS:
        return as_scalar(value, _SCALARS[shape.type_name], where)
    text = as_text(value, where)
    enum = getattr(shape, "enum", None)
    if not enum:
        return text
    if isinstance(value, bool) and "ENABLED" in enum:
        return "ENABLED" if value else "DISABLED"
    # A value that the model lacks passes, since AWS adds values all the time.
    return spelled_as(text.strip(), enum)


def _part(value: Any, shape: Shape, where: str, rule: Rule, kind: OptionType) -> Any:
    """A member or an item. None if it is not set."""
    if isinstance(value, str) and not value.strip():
        if rule.refuses_empty:
            raise Failure(f"{where} is empty. Is a variable unset? Give a value, or leave it out.")
        if shape.type_name != "string" or not (rule.may_be_empty or as_option(kind).kind is Text):
            return None
    return None if value is None else to_api(value, shape, where, rule, kind)


def _items(value: list[Any], shape: Shape, where: str, rule: Rule, kind: OptionType) -> list[Any]:
    item_rule = replace(rule, limit=(None, None), refuses_empty=rule.refuses_empty and not rule.may_be_empty)
    item_kind = kind[0] if isinstance(kind, list) else None
    parts = [_part(item, shape.member, f"{where}[{index}]", item_rule, item_kind) for index, item in enumerate(value)]
    items = [item for item in parts if item is not None]
    # A list of unset variables must not turn into [], which clears.
    if value and not items:
        raise Failure(f"{where} holds only empty items. Is a variable unset? Give each item a value.")
    return items


def _entries(value: Json, shape: Shape, where: str) -> UserMap | None:
    # In YAML, a label without a value is null. Leaving it out would remove it, or widen a selector.
    keeps_null = fold(where).endswith(_LABEL_MAPS)
    entries = UserMap(
        (
            to_api(key, shape.key, f"a key of {where}"),
            to_api("" if item is None else item, shape.value, f"{where}.{key}"),
        )
        for key, item in value.items()
        if item is not None or keeps_null
    )
    return entries if entries or not value else None


def _member_rule(rule: Rule, shape: Shape, name: str) -> Rule:
    is_value_of_pair = fold(name) == "value" and {*map(fold, shape.members)} in ({"name", "value"}, {"key", "value"})
    return replace(rule.of(name), may_be_empty=True) if is_value_of_pair or name in ARGUMENT_LISTS else rule.of(name)


def _structure(value: Json, shape: Shape, where: str, rule: Rule, kind: OptionType) -> Json | None:
    names = {fold(name): name for name in shape.members}
    typed = isinstance(kind, dict)
    members: Json = {}
    for key, item in value.items():
        name = names.get(fold(key))
        if name is None and typed:
            raise Failure(f"{where}.{key} cannot be used: {upgrade_hint()}")
        if name is None:
            hint = suggestion(key, shape.members)
            raise Failure(f"Unsupported key '{where}.{key}'.{hint} If AWS added it lately, {upgrade_hint()}")
        if isinstance(item, str) and name.endswith(IDENTIFIERS):
            item = item.strip()
        member_kind = kind.get(key) if typed else None
        converted = _part(item, shape.members[name], f"{where}.{key}", _member_rule(rule, shape, name), member_kind)
        if converted is not None and members.setdefault(name, converted) != converted:
            raise Failure(f"{where}.{name} is given twice, in two spellings with different values.")
    if not members and len(shape.members) > 1:
        # Without its file system, for one, a volume would silently become a scratch disk.
        for key in (
            key for key, item in value.items() if is_blank(item) and names[fold(key)] in shape.required_members
        ):
            raise Failure(f"{where}.{key} is empty. Is a variable unset? Give a value, or leave out {where}.")
    # Only a literal {} clears.
    return members if members or not value else None


def restrict(value: Any, shape: Shape) -> Any:
    """A live value without the members that a request cannot carry."""
    if shape.type_name == "list" and isinstance(value, list):
        return [restrict(item, shape.member) for item in value]
    if not isinstance(value, dict):
        return value
    if shape.type_name == "map" or shape.is_document_type:
        return UserMap(value)
    return {name: restrict(item, shape.members[name]) for name, item in value.items() if name in shape.members}


def to_snake(value: Any, shape: Shape) -> Any:
    """A reply with its member names in snake case. The user's own keys, and members that we added, stay."""
    if isinstance(value, list):
        return [to_snake(item, shape.member) for item in value] if shape.type_name == "list" else value
    if not isinstance(value, dict) or shape.type_name != "structure" or shape.is_document_type:
        return value
    return {
        snake_case(name): to_snake(item, shape.members[name]) if name in shape.members else item
        for name, item in value.items()
    }


def snake_reply(action: str, member: str, value: Json) -> Json:
    """A member of an action's reply, or an item of it, with names in snake case."""
    return to_snake(value, reply_shape(action, member))


def to_plain(value: Any) -> Any:
    """The value as JSON can hold it, with times in ISO 8601."""
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    return value.isoformat() if isinstance(value, datetime) else value
