"""Reading and replacing a kubeconfig. It holds credentials, so no message quotes it."""

from __future__ import annotations

import fcntl
import os
import re
import stat
import tempfile
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import missing_required_lib

from ..._core.errors import Failure
from ..._core.trees import Json

try:
    import yaml
except ImportError:
    HAS_YAML = False
else:
    HAS_YAML = True

# A top-level key, and the name of one of its entries or "".
Place = tuple[str, str]
_COMMENT = re.compile("#[^\r\n\x85\u2028\u2029]*")
# Each list of named entries, and the key of an entry's settings.
SECTIONS = {"clusters": "cluster", "contexts": "context", "users": "user"}
MAX_BYTES = 16 * 2**20
# Text such as y, 1e3 or 089 is plain to PyYAML, but kubectl reads it as a boolean or a number unless it is quoted.
_MISREAD = re.compile(r"[yYnN]$|[-+.]?[0-9]")
_TEXT, _BARE = "tag:yaml.org,2002:str", "!bare"


def _with_comments(new: str, old: str) -> str:
    """PyYAML drops comments, and one may hold a spare credential.

    Each comment goes above the entry or top-level key that it was in or above. If that is gone, to the end.
    """
    if "#" not in old:
        return new
    were, are = sorted((start, place) for place, start in _places(old).items()), _places(new)
    above: dict[int, str] = {}
    for about, comment in _comments(old):
        index = max(bisect_right(were, about, key=lambda one: one[0]) - 1, 0)
        start = are.get(were[index][1]) if were and about < len(old) else None
        line = len(new) if start is None else new.rfind("\n", 0, start) + 1
        above[line] = f"{above.get(line, '')}{comment}\n"
    for line in sorted(above, reverse=True):
        new = new[:line] + above[line] + new[line:]
    return new


def _comments(text: str) -> Iterator[tuple[int, str]]:
    """Each with the position of what it is about: what precedes it on its line, or else what follows."""
    last_start = end = 0
    for token in yaml.scan(text, yaml.SafeLoader):
        if isinstance(token, yaml.BlockEntryToken | yaml.BlockEndToken) or (
            token.start_mark.index == token.end_mark.index < len(text)
        ):
            continue
        for found in _COMMENT.finditer(text, end, token.start_mark.index):
            is_trailing = text.rfind("\n", 0, found.start()) + 1 < end
            yield last_start if is_trailing else token.start_mark.index, found[0]
        last_start, end = token.start_mark.index, token.end_mark.index


def _places(text: str) -> dict[Place, int]:
    """Where each begins."""
    places = {}
    root = yaml.compose(text, yaml.SafeLoader)
    for key, value in root.value if isinstance(root, yaml.MappingNode) else ():
        places[key.value, ""] = key.start_mark.index
        for entry in value.value if isinstance(value, yaml.SequenceNode) else ():
            for member, name in entry.value if isinstance(entry, yaml.MappingNode) else ():
                if member.value == "name" and isinstance(name, yaml.ScalarNode):
                    places[key.value, name.value] = entry.start_mark.index
    return places


def candidates(path: str | None, environment: Mapping[str, str], folder: Path) -> list[Path]:
    """The file that the task names, or else those that kubectl reads. A link stays one: its target is the file."""
    listed = [part for part in environment.get("KUBECONFIG", "").split(os.pathsep) if part.strip()]
    home = environment.get("HOME", "~")
    paths = [
        re.sub(r"^~(?=/|$)", lambda _tilde: home, one) for one in ([path] if path else listed or ["~/.kube/config"])
    ]
    try:
        return [(folder / Path(one).expanduser()).resolve() for one in paths]
    except (OSError, RuntimeError, ValueError) as error:
        raise Failure(f"path cannot be used: {error}.") from error


def load(path: Path) -> Json:
    """The file's content. A missing or empty file is a kubeconfig with no entries."""
    if not HAS_YAML:
        raise Failure(missing_required_lib("PyYAML"))
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_BYTES:
            raise Failure(f"{path} is not a regular file of at most {MAX_BYTES // 2**20} MiB.")
        content = _parse(path.read_bytes(), path)
    except FileNotFoundError:
        content = None
    except OSError as error:
        raise Failure(f"cannot read {path}: {error.strerror}.") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise Failure(f"{path} is not valid YAML{f' at line {mark.line + 1}' if mark else ''}. Mend it.") from None
    if content is None:
        content = {"apiVersion": "v1", "kind": "Config", "preferences": {}, "current-context": ""}
    if flaw := _flaw(content):
        raise Failure(f"{path} is not a kubeconfig: {flaw}. Mend it, or give another path.")
    return content


class _Bare(str):
    """Unquoted text that YAML readers take for different things, such as 12:34:56 or no. It stays as it is."""


def _parse(data: bytes, path: Path) -> Any:
    class Loader(yaml.SafeLoader):
        def resolve(self, kind: type, value: str, implicit: tuple[bool, bool]) -> str:
            tag: str = super().resolve(kind, value, implicit)  # type: ignore[no-untyped-call]
            if kind is not yaml.ScalarNode or not implicit[0] or tag.endswith((":null", ":merge")):
                return tag
            return _BARE if tag != _TEXT or _MISREAD.match(value) else tag

        def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
            """PyYAML would keep only the last of two equal keys."""
            node = super().compose_mapping_node(anchor)
            seen = set()
            for key, _value in node.value:
                if isinstance(key.value, str) and not key.tag.endswith(":merge"):
                    if key.value in seen:
                        raise Failure(
                            f"{path} repeats a key at line {key.start_mark.line + 1}, as files joined by cat do, and "
                            "entries would be lost. Merge them with kubectl config view --flatten instead."
                        )
                    seen.add(key.value)
            return node

    Loader.add_constructor(_BARE, lambda _loader, node: _Bare(node.value))
    return yaml.load(data, Loader)


def _dump(content: Json) -> str:
    class Dumper(yaml.SafeDumper):
        def represent_text(self, text: str) -> yaml.ScalarNode:
            return self.represent_scalar(_TEXT, text, '"' if _MISREAD.match(text) else None)

        def represent_bare(self, text: str) -> yaml.ScalarNode:
            # With the tag that the text implies, neither a tag nor quotes are written.
            tag = self.resolve(yaml.ScalarNode, text, (True, False))  # type: ignore[no-untyped-call]
            return self.represent_scalar(tag, str(text))

    Dumper.add_representer(str, Dumper.represent_text)
    Dumper.add_representer(_Bare, Dumper.represent_bare)
    return yaml.dump(content, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=MAX_BYTES)


def _flaw(content: Any) -> str | None:
    if not isinstance(content, dict):
        return "it holds no mapping"
    if content.get("kind", "Config") != "Config" or (content and not content.keys() & {"kind", *SECTIONS}):
        return "it is not of kind Config"
    for section, key in SECTIONS.items():
        entries = content.get(section) or []
        if not isinstance(entries, list) or not all(_is_entry(entry, key) for entry in entries):
            return f"{section} is not a list of entries with a name and a {key}"
        if len({entry["name"] for entry in entries}) < len(entries):
            return f"two of its {section} have the same name"
    return None


def _is_entry(entry: Any, key: str) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("name"), str) and isinstance(entry.get(key) or {}, dict)


def obstacle(path: Path) -> str | None:
    """Why the file cannot be replaced, or None."""
    folder = next(parent for parent in path.parents if parent.exists())
    for needed in (folder, path):
        if needed.exists() and not os.access(needed, os.W_OK):
            return f"{needed} is not writable."
    return None


def rewrite(path: Path, edit: Callable[[Json], Json]) -> None:
    """Replace the file, whole or not at all, with an edit of what it holds now."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with ExitStack() as stack:
            # Hosts run in parallel. The lock is on the folder, since the file is replaced, and ends with the process.
            folder = os.open(path.parent, os.O_RDONLY)
            stack.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
            text = _with_comments(_dump(edit(load(path))), _text_of(path))
            # It is made with mode 0600.
            descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".kubeconfig-")
            stack.callback(Path(name).unlink, missing_ok=True)
            with open(descriptor, "w", encoding="utf-8") as file:
                _inherit(path, descriptor)
                file.write(text)
                file.flush()
                os.fsync(descriptor)
            os.replace(name, path)
    except OSError as error:
        raise Failure(f"cannot write {path}: {error.strerror}.") from error


def _text_of(path: Path) -> str:
    data = path.read_bytes() if path.exists() else b""
    # A file that PowerShell wrote may be in UTF-16.
    return data.decode(yaml.reader.Reader(data).encoding or "utf-8")


def _inherit(old: Path, descriptor: int) -> None:
    with suppress(FileNotFoundError):
        status = old.stat()
        os.fchown(descriptor, status.st_uid, status.st_gid)
        os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
