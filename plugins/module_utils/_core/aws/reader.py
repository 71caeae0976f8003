"""What a resource sees of AWS: calls that read, and in a preview what earlier tasks predicted."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from copy import copy
from itertools import chain, islice
from threading import local
from typing import Any, TypeVar

from ..errors import AwsError, Disconnected, Failure, KnownError, Throttled
from ..preview.predictions import Predictions
from ..preview.read_ahead import ReadAhead
from ..preview.store import PredictionStore
from ..trees import Json, Live
from .arns import Arn
from .client import Client, is_write
from .model import operation_model, pages, paging_of
from .pacing import Pacer
from .retries import Attempts
from .snapshot import Snapshot

with suppress(ImportError):  # execute() reports a missing botocore.
    import botocore.exceptions
    import botocore.paginate

# The size of botocore's pool of connections.
OVERLAPPING_READS = 10
T = TypeVar("T")
R = TypeVar("R")


class _Mode(local):
    """How the reads of the block under way are made. Threads share a reader, so each has its own."""

    optional = afresh = False


class Reader:
    def __init__(
        self,
        client: Client,
        store: PredictionStore | None = None,
        pacer: Pacer | None = None,
        ahead: ReadAhead | None = None,
        snapshot: Snapshot | None = None,
    ) -> None:
        self._client, self._ahead, self._snapshot = client, ahead, snapshot
        self._pacer = pacer or Pacer()
        self.region = client.region
        self.profile = client.profile
        self.presign = client.presign
        # For a program of AWS's that makes calls on the task's behalf.
        self.credentials, self.endpoint = client.connection.credentials, client.endpoint
        self.identity = client.identity
        self.identity_if_known = client.identity_if_known
        self.predictions = Predictions(client, store)
        self.attempts_are_limited = client.connection.attempts_are_limited
        # Yields once for each try.
        self._tries: Callable[[], Iterable[None]] = lambda: [None]
        self._remembered: dict[Hashable, Any] = {}
        self._reused: set[Hashable] = set()
        self._skipped: Collection[str] = ()
        self._reached = self._never_polls = False
        self._mode = _Mode()

    def trying(self, tries: Callable[[], Iterable[None]]) -> Reader:
        """A reader that goes on trying as long as a task's deadline allows."""
        other = copy(self)
        other._tries = tries
        return other

    def within(self, store: PredictionStore | None, snapshot: Snapshot | None) -> Reader:
        """A reader that sees what the items of a stack have predicted and read."""
        return Reader(self._client, store, self._pacer, None, snapshot).trying(self._tries)

    def once(self, skipped: Collection[str]) -> Reader:
        """A reader that asks AWS for each thing only once, and finds the skipped services empty without asking."""
        other = copy(self)
        other._snapshot, other._never_polls, other._skipped = Snapshot(), True, skipped
        return other

    def in_region(self, region: str) -> Reader:
        """For what a resource refers to in another region. It sees no predictions."""
        if region == self.region:
            return self
        other = Reader(self._client.in_region(region), pacer=self._pacer).trying(self._tries)
        other._mode.optional = self._mode.optional
        return other

    def arn(self, service: str, resource: str) -> str:
        """The ARN of a resource in the task's own account and region."""
        partition, account = self.identity()
        return str(Arn(partition, service, "" if service == "iam" else self.region, account, resource))

    def call(self, action: str, params: Json) -> Json:
        """The reply of a call that does not page."""
        if pages(action):
            raise TypeError(f"{action} pages, so read it with items, first or page")
        return self.page(action, params)

    def page(self, action: str, params: Json, *missing: KnownError) -> Json:
        """One reply, even if there are more pages. It is empty for what is `missing`."""
        try:
            return self._answer(action, params)
        except AwsError as error:
            if error.among(missing):
                return {}
            raise

    def _answer(self, action: str, params: Json) -> Json:
        if is_write(action):
            raise Failure(f"{action} is a write, which only a step of the plan may make.")
        if action.partition(":")[0] in self._skipped:
            return {}
        key = self._snapshot and (action, json.dumps(params, sort_keys=True, default=str))
        if not (self._snapshot and self._may_reuse(key)):
            return self._fetch(action, params)
        self._snapshot.actions.add(action)
        reply = self._snapshot.answer(key, lambda: self._fetch(action, params))
        self._client.note(action.partition(":")[0], action, params, reply)
        return reply

    def _fetch(self, action: str, params: Json) -> Json:
        """Throttling is outlasted, and so is a lost connection to an endpoint that has answered before."""
        errors: list[AwsError] = []
        for _try in self._tries():
            self._pacer.await_turn(action)
            attempts = Attempts(optional=self._mode.optional, on_throttle=lambda: self._pacer.on_throttle(action))
            try:
                reply = self._client.call(action, params, attempts)
            except AwsError as error:
                errors.append(error)
                self._reached |= bool(error.code)
                if isinstance(error, Throttled) or (isinstance(error, Disconnected) and self._reached):
                    continue
                break
            self._reached = True
            return reply
        raise errors[-1]

    def _may_reuse(self, key: Hashable) -> bool:
        """Nothing changes during a preview. A real run may start from its answers, but then polls AWS."""
        is_first = key not in self._reused
        self._reused.add(key)
        return not self._mode.afresh and (is_first or self._never_polls or self.predictions.enabled)

    def inventory(self, key: tuple[str, str], read: Callable[[], dict[str, Live]]) -> dict[str, Live]:
        """All of a kind and parent. In a stack it is read once, and then answers for single ones too."""
        return self._snapshot.answer(key, read) if self._snapshot and self._may_reuse(key) else read()

    def from_inventory(self, key: tuple[str, str], names: Sequence[str]) -> dict[str, Live] | None:
        """Those of the names that exist, or None if the caller must ask AWS."""
        found = self._snapshot.peek(key, names) if self._snapshot else None
        if found is None or not self._may_reuse((key, *names)):
            return None
        self._client.note(key[0].partition(":")[0], "", {}, {"found": list(found.values())})
        return found

    def remembered(self, key: Hashable, read: Callable[[], T]) -> T:
        """For what cannot change during a task: it is read the first time only."""
        if key not in self._remembered:
            self._remembered[key] = read()
        return self._remembered[key]

    def recalled(self, key: Hashable) -> Any:
        """What `remembered` has read under this key so far, or None. Makes no call."""
        return self._remembered.get(key)

    def find(self, action: str, params: Json, *missing: KnownError) -> Json | None:
        """The reply, or None if AWS says that there is no such thing."""
        try:
            return self.call(action, params)
        except AwsError as error:
            if error.among(missing):
                return None
            raise

    def items(self, action: str, params: Json, key: str, *missing: KnownError) -> Iterator[Any]:
        """The items under `key` of every page, fetched as they are needed. There are none of what is `missing`."""
        # The stubs take the first argument for a name, but botocore calls it.
        fetch: Any = lambda **page: self.page(action, page)  # noqa: E731
        paginator: botocore.paginate.Paginator[Json] = botocore.paginate.Paginator(
            fetch, paging_of(action, key), operation_model(action)
        )
        try:
            for page in paginator.paginate(**params):
                yield from page.get(key, [])
        except botocore.exceptions.PaginationError as error:
            raise AwsError(f"{action} failed: {error}.", action, "", str(error), False) from error
        except AwsError as error:
            if not error.among(missing):
                raise

    def first(self, action: str, params: Json, key: str, *missing: KnownError) -> Any:
        """The first of `items`, or None. Even a call that names one thing may begin with an empty page."""
        return next(self.items(action, params, key, *missing), None)

    def overlap(self, read: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """`read` of each item, in order, with several under way at once, and while a listing still yields items."""
        rest = iter(items)
        first = list(islice(rest, 2))
        if len(first) < 2:
            yield from map(read, first)
            return
        mode = dict(vars(self._mode))
        pool = ThreadPoolExecutor(OVERLAPPING_READS, initializer=lambda: vars(self._mode).update(mode))
        try:
            yield from pool.map(read, chain(first, rest))
        finally:
            pool.shutdown(cancel_futures=True)

    def read_ahead(
        self,
        group: Hashable,
        name: str,
        listing: Callable[[], Iterator[str]],
        describe: Callable[[list[str]], Mapping[str, Live]],
        window: int,
    ) -> Live | None:
        """In the preview of a long loop, a resource that was read with others of its group. Otherwise None."""
        if self._ahead is None:
            return None
        return self._ahead.take((self._client.connection, group), name, listing, describe, window)

    @contextmanager
    def optional(self) -> Iterator[None]:
        """Reads in the block give up early on server errors. `Task.advisory` is its user."""
        before, self._mode.optional = self._mode.optional, True
        try:
            yield
        finally:
            self._mode.optional = before

    @contextmanager
    def afresh(self, wanted: bool = True) -> Iterator[None]:
        """Reads in the block go to AWS, whatever a stack has read before."""
        before, self._mode.afresh = self._mode.afresh, self._mode.afresh or wanted
        try:
            yield
        finally:
            self._mode.afresh = before
