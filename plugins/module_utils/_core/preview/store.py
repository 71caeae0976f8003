"""The files in which the tasks of one preview leave their predictions for each other."""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
from collections.abc import Iterable
from copy import deepcopy
from datetime import datetime
from pathlib import Path
from threading import Lock
from typing import Any

from ..trees import Json

_TIME = "$time"


class PredictionStore:
    """A file for each record, so that finding one costs the same however many there are."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def put(self, group: str, name: str, owner: str, record: Json) -> None:
        folder = self.folder / _digest(group) / _digest(name)
        folder.mkdir(parents=True, exist_ok=True)
        # Hosts run in parallel, so a file appears whole or not at all.
        with tempfile.NamedTemporaryFile("wb", dir=folder, suffix=".part", delete=False) as file:
            file.write(self.encode(to_text(record | {"owner": owner})))
        os.replace(file.name, folder / f"{_digest(owner)}.record")

    def records(self, group: str, name: str | None = None) -> list[Json]:
        """Of every owner: those of one name, or of the whole group."""
        folder = self.folder / _digest(group)
        paths = folder.glob("*/*.record") if name is None else (folder / _digest(name)).glob("*.record")
        return [from_text(self.decode(path.read_bytes())) for path in paths]

    def encode(self, text: str) -> bytes:
        return text.encode()

    def decode(self, data: bytes) -> str:
        return data.decode()


class ScratchStore(PredictionStore):
    """Keeps what is put to it in memory, over the records of another store if it has one."""

    def __init__(self, base: PredictionStore | _Answers | None = None) -> None:
        self._base = base
        # As text, by group, name and owner.
        self._own: dict[str, dict[str, dict[str, str]]] = {}

    @property
    def written(self) -> list[tuple[str, str, str, Json]]:
        """The arguments with which another store would come to hold the same."""
        return [
            (group, name, owner, from_text(text))
            for group, names in self._own.items()
            for name, owners in names.items()
            for owner, text in owners.items()
        ]

    def put(self, group: str, name: str, owner: str, record: Json) -> None:
        self._own.setdefault(group, {}).setdefault(name, {})[owner] = to_text(record)

    def records(self, group: str, name: str | None = None) -> list[Json]:
        names = self._own.get(group, {})
        own = {
            (its_name, owner): from_text(text) | {"owner": owner}
            for its_name in (list(names) if name is None else [name])
            for owner, text in list(names.get(its_name, {}).items())
        }
        earlier = self._base.records(group, name) if self._base else []
        return [*(deepcopy(old) for old in earlier if (old.get("name"), old["owner"]) not in own), *own.values()]


class CachedStore(ScratchStore):
    """For a stack, whose items would each search the files of the same groups. It reads each group once."""

    def __init__(self, source: PredictionStore) -> None:
        super().__init__()
        self._source = source
        self._read: set[str] = set()
        self._lock = Lock()

    def put(self, group: str, name: str, owner: str, record: Json) -> None:
        with self._lock:
            self._source.put(group, name, owner, record)
            super().put(group, name, owner, record)

    def records(self, group: str, name: str | None = None) -> list[Json]:
        with self._lock:
            if group not in self._read:
                if name is not None:
                    return self._source.records(group, name)
                for record in self._source.records(group):
                    super().put(group, record["name"], record["owner"], record)
                self._read.add(group)
        return super().records(group, name)


class _Answers:
    def __init__(self, answers: Iterable[tuple[str, str | None, list[Json]]]) -> None:
        self._answers = {(group, name): records for group, name, records in answers}
        self.unanswered: set[tuple[str, str | None]] = set()

    def records(self, group: str, name: str | None) -> list[Json]:
        if (group, name) not in self._answers:
            self.unanswered.add((group, name))
        return self._answers.get((group, name), [])


class CarriedStore(ScratchStore):
    """For a module that cannot reach the folder. It has the answers that it was sent, and notes what else it asks."""

    def __init__(self, answers: Iterable[tuple[str, str | None, list[Json]]]) -> None:
        sent = _Answers(answers)
        super().__init__(sent)
        self.unanswered = sent.unanswered


def to_text(value: Any) -> str:
    return json.dumps(value, default=lambda time: {_TIME: time.isoformat()})


def from_text(text: str) -> Any:
    return json.loads(text, object_hook=_with_time)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _with_time(value: Json) -> object:
    return datetime.fromisoformat(value[_TIME]) if value.keys() == {_TIME} else value
