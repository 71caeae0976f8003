"""Finds the values that may be secret. It goes by names alone, so options, requests and replies are all alike to it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ..._services import (
    ALSO_SUSPECT,
    ARGUMENTS,
    BEFORE_A_SCRIPT,
    LABELS,
    LOG_OPTIONS,
    NEVER_HIDDEN,
    PARAMETERS,
    STAND_IN,
    VARIABLES,
    WHOLLY_HIDDEN,
)
from ..errors import Failure
from ..input.limits import check_size
from ..names import fold

HIDDEN = "(hidden)"
HIDDEN_AND_CHANGED = "(hidden, changed)"

_MENTION = re.compile("|".join([*VARIABLES, *ARGUMENTS, *LABELS, PARAMETERS, LOG_OPTIONS, ALSO_SUSPECT]), re.IGNORECASE)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_WORD = re.compile(
    r".*(passw(or)?d|passphrase|secret|credential).*|.*token|(require|db)?pass|pwd|creds?|(basic|master)?auth"
    r"|authorization|(api|access|private|license|master|app|auth|encryption|signing)?keys?"
)
# A name that ends in one of these says where the secret is, how long it lasts, or what is wrong with it.
_NOT_THE_SECRET = ("file", "path", "dir", "stdin", "ttl", "error", "exception")
# Log drivers and FireLens outputs take credentials under many names, and inside URLs and headers.
_SECRET_LOG_OPTION = re.compile("token|secret|pass|pwd|key|cred|auth|header|ur[il]", re.IGNORECASE)

# NAME=, name: or "--flag ", before a value.
_ASSIGNMENT = re.compile(
    r"""(?<![\w.-])(?:([\w.-]++)(?:\\?["']?(?:=|:[ \t]|:(?=\\?["'])))|(--?[\w.-]++)[ \t]++(?!--))"""
)
_VALUE = re.compile(r"""[ \t]*+(?:(?:Bearer|Basic) )?(?:\\?"((?:[^"\\]|\\[^"])++)|'([^']++)|([^\s"']++))""")
_FLAG = re.compile(r"--?[\w.-]+")
_URL_PASSWORD = re.compile(r"://[^\s/:@]*+:([^\s/]{1,1024})@")
_REFERENCE = re.compile(STAND_IN)

Span = tuple[int, int]


@dataclass(frozen=True)
class Hidden:
    """A value that is secret, or a text that holds secrets."""

    # The user's own names that lead to it, such as a container's and a variable's.
    names: tuple[str, ...]
    value: Any
    # Where the secrets are in the text. Empty if the whole value is one.
    spans: tuple[Span, ...] = ()

    @property
    def secrets(self) -> list[Any]:
        return [self.value[start:end] for start, end in self.spans] or [self.value]

    def shown(self, marker: str = HIDDEN) -> str:
        return with_marker(self.value, self.spans, marker) if self.spans else marker


Swap = Callable[[Hidden], Any]


def swap_hidden(value: Any, swap: Swap, member: str = "", names: tuple[str, ...] = ()) -> Any:
    """A copy with `swap`'s answer in the place of each hidden value. `member` is the name that the value has."""
    kind = fold(member)
    if _is_empty(value) or kind in NEVER_HIDDEN:
        return value
    if kind in WHOLLY_HIDDEN:
        return swap(Hidden(names, value))
    if isinstance(value, str):
        return _in_text(value, swap, kind, names)
    if isinstance(value, list):
        if kind in ARGUMENTS:
            return [
                _in_argument(item, before, swap, names) for before, item in zip([None, *value], value, strict=False)
            ]
        return [swap_hidden(item, swap, member if kind in (*VARIABLES, *LABELS) else "item", names) for item in value]
    if not isinstance(value, dict):
        return value
    members = {fold(key): item for key, item in value.items()}
    naming = "key" if kind in LABELS and "name" not in members else "name"
    name = members.get(naming)
    is_pair = name is not None and members.keys() <= {naming, "value"}
    if is_pair and (kind in VARIABLES or ("value" in members and kind != PARAMETERS)):
        hides = kind in VARIABLES or speaks_of_secret(str(name))
        return type(value)(
            (key, _entry(item, hides, swap, (*names, str(name))) if fold(key) == "value" else item)
            for key, item in value.items()
        )
    if kind in (*VARIABLES, *LABELS, PARAMETERS, LOG_OPTIONS):
        return type(value)(
            (key, _entry(item, _hides(kind, str(key)), swap, (*names, str(key)))) for key, item in value.items()
        )
    inner = (*names, name) if isinstance(name, str) and member else names
    return type(value)((key, swap_hidden(item, swap, key, inner)) for key, item in value.items())


def hidden_in(value: Any) -> list[Hidden]:
    found: list[Hidden] = []
    swap_hidden(value, found.append)
    return found


def speaks_of_secret(name: str) -> bool:
    words = [word.lower() for word in _WORD.findall(name[-200:])]
    return any(map(_SECRET_WORD.fullmatch, words)) and words[-1] not in _NOT_THE_SECRET


def assignments(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each name that the text gives a value, with the match that ends where the value begins."""
    return ((found[1] or found[2], found) for found in _ASSIGNMENT.finditer(text))


def value_at(text: str, start: int) -> Span | None:
    """The word, or the inside of the quotes, that begins there."""
    found = _VALUE.match(text, start)
    return found.span(found.lastindex or 0) if found else None


def secret_spans(text: str) -> tuple[Span, ...]:
    """Where a command line or a log line has a URL's password, or a value whose name speaks of a secret."""
    spans = [found.span(1) for found in _URL_PASSWORD.finditer(text)]
    reached = 0
    for name, found in assignments(text):
        if found.start() >= reached and speaks_of_secret(name) and (span := value_at(text, found.end())):
            spans.append(span)
            reached = span[1]
    return tuple(sorted(span for span in spans if not _REFERENCE.fullmatch(text, *span)))


def with_marker(text: str, spans: tuple[Span, ...], marker: str = HIDDEN) -> str:
    """`spans` are in order, and may overlap."""
    parts, reached = [], 0
    for start, end in spans:
        if start >= reached:
            parts += [text[reached:start], marker]
        reached = max(reached, end)
    return "".join(parts) + text[reached:]


def _is_empty(value: Any) -> bool:
    return value is None or value in ("", {}, [])


def _hides(kind: str, key: str) -> bool:
    if kind in LABELS:
        return speaks_of_secret(key)
    return kind != LOG_OPTIONS or bool(_SECRET_LOG_OPTION.search(key))


def _entry(value: Any, hides: bool, swap: Swap, names: tuple[str, ...]) -> Any:
    """A value under one of the user's own names."""
    if hides and not _is_empty(value):
        return swap(Hidden(names, value))
    return _in_line(value, swap, names) if isinstance(value, str) else value


def _in_line(text: str, swap: Swap, names: tuple[str, ...]) -> Any:
    return swap(Hidden(names, text, spans)) if (spans := secret_spans(text)) else text


def _in_argument(item: Any, before: Any, swap: Swap, names: tuple[str, ...]) -> Any:
    text = "" if item is None else str(item)
    if not text or _REFERENCE.fullmatch(text):
        return item
    if isinstance(before, str) and _FLAG.fullmatch(before) and speaks_of_secret(before) and text[:2] != "--":
        return swap(Hidden((*names, before), item))
    # Unless a shell reads the argument, its value goes on to the end, spaces and all.
    name, equals, rest = text.partition("=")
    is_secret = rest and re.fullmatch(r"[\w.-]+", name) and speaks_of_secret(name) and not _REFERENCE.fullmatch(rest)
    if is_secret and before not in BEFORE_A_SCRIPT:
        return swap(Hidden((*names, name), text, ((len(name + equals), len(text)),)))
    return _in_line(item, swap, (*names, "argument")) if isinstance(item, str) else item


def _in_text(text: str, swap: Swap, kind: str, names: tuple[str, ...]) -> Any:
    """Options take JSON and NAME=value as text, and a schedule holds its overrides as JSON."""
    if text.lstrip()[:1] in ("{", "["):
        return swap(Hidden(names, text)) if _holds_hidden(text, kind) else text
    if kind in (*VARIABLES, PARAMETERS):
        name, _equals, rest = text.partition("=")
        return swap(Hidden((*names, name), text, ((len(name) + 1, len(text)),)) if rest else Hidden(names, text))
    if kind in (*ARGUMENTS, *LABELS, LOG_OPTIONS):
        return _in_line(text, swap, names)
    return text


def _holds_hidden(text: str, member: str) -> bool:
    try:
        parsed = json.loads(text)
        check_size(parsed, member)
    except (ValueError, RecursionError, Failure):
        # Ad-hoc commands pass a templated value as Python spells it.
        return bool(_MENTION.search(f"{member} {text}"))
    return bool(hidden_in({member: parsed}))
