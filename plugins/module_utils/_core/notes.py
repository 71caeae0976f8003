"""What a task leaves for the later tasks of the same run of ansible-playbook, such as the deployments it started."""

from __future__ import annotations

import fcntl
import json
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from .trees import Json

# The topic under which the action plugin lists each task whose own notes could not come back: {"module": name}.
UNHEARD = "unheard"


class Notes:
    """Notes are sent to other hosts, so they hold identifiers and never a secret."""

    def __init__(self, earlier: Iterable[tuple[str, Json]] = ()) -> None:
        self._by_topic: dict[str, list[Json]] = {}
        self.added: list[tuple[str, Json]] = []
        for topic, note in earlier:
            self._by_topic.setdefault(topic, []).append(note)

    def add(self, topic: str, note: Json) -> None:
        self.added.append((topic, note))
        self._by_topic.setdefault(topic, []).append(note)

    def read(self, topic: str) -> list[Json]:
        """Oldest first."""
        return list(self._by_topic.get(topic, ()))

    def everything(self) -> list[tuple[str, Json]]:
        return [(topic, note) for topic, notes in list(self._by_topic.items()) for note in notes]


class NotesInFile(Notes):
    """Each note is saved at once, so it survives a task that is cut short."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self._bytes_read = 0
        self._reading = threading.Lock()

    def add(self, topic: str, note: Json) -> None:
        # A background task can outlive the run and its folder.
        with suppress(FileNotFoundError), self.path.open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.write(json.dumps([topic, note]) + "\n")

    def read(self, topic: str) -> list[Json]:
        self._catch_up()
        return super().read(topic)

    def everything(self) -> list[tuple[str, Json]]:
        self._catch_up()
        return super().everything()

    def _catch_up(self) -> None:
        with suppress(FileNotFoundError):
            # Each item of a stack asks, and there is seldom news.
            if self.path.stat().st_size == self._bytes_read:
                return
            with self._reading, self.path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH)
                file.seek(self._bytes_read)
                for line in file:
                    super().add(*json.loads(line))
                self._bytes_read = file.tell()
