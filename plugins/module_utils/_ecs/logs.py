"""The logs of a service's tasks, or of one task, merged in time order."""

from __future__ import annotations

import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from typing import NamedTuple

from .._core.aws.arns import name_of
from .._core.aws.reader import Reader
from .._core.engine.task import Task
from .._core.errors import AwsError, Failure, KnownError
from .._core.input.limits import check_range
from .._core.input.options import Option, Text
from .._core.names import printable
from .._core.preview.predictions import PLACEHOLDER
from .._core.trees import Json, Live, Result, batches, dig, given
from .._shared.logs import CLOCK_SKEW_MS
from .cluster.kind import require_cluster
from .common.container_logs import log_stream
from .service.lookups import require_service
from .task.reading import describe_tasks, list_tasks
from .task.subject import (
    SUBJECT_OPTIONS,
    check_container,
    check_membership,
    check_subject,
    subject_cluster,
    subject_name,
)
from .task_definition.kind import read_task_definition

# FilterLogEvents' limits.
STREAMS_IN_A_CALL = 100
_LARGEST_PAGE = 10_000
_LONGEST_PATTERN = 1000

MOST_LINES = 10_000
LONGEST_EVENT = 16_000
# A span with no more events than this is read whole, whatever the limit.
_SMALL_SPAN = 2000
# ECS shows this many of a service's events.
_EVENTS_SHOWN = 100

_NO_GROUP = KnownError("ResourceNotFoundException")
_NO_STREAM = KnownError("ResourceNotFoundException", "stream")
# By region and log group: each stream, with the task and the container that write to it.
Sources = dict[tuple[str, str], dict[str, str]]

HOUR = 3_600_000
_UNITS = {
    spelling: size
    for spellings, size in (
        ("s sec secs second seconds", 1000),
        ("m min mins minute minutes", 60_000),
        ("h hr hrs hour hours", HOUR),
        ("d day days", 24 * HOUR),
        ("w week weeks", 7 * 24 * HOUR),
    )
    for spelling in spellings.split()
}
_AMOUNT = r"(\d{1,9}(?:\.\d{1,9})?) *([a-z]+) *"


class Event(NamedTuple):
    """Sorts by time, and keeps AWS's order within a millisecond."""

    time: int
    position: int
    stream: str
    message: str


@dataclass(frozen=True)
class Search:
    # Milliseconds since the epoch. Both are included.
    start: int
    end: int
    text: str
    count: int


def _newest_events(aws: Reader, group: str, streams: list[str], search: Search) -> list[Event]:
    """The last `count` that hold the text, newest first. The cost follows that count, not how many there are."""
    try:
        return _newest(aws, {"logGroupName": group, "logStreamNames": streams}, search)
    except AwsError as error:
        if not error.among([_NO_STREAM]):
            raise
    # A container that never started has no stream, which must not hide the others.
    half = len(streams) // 2
    parts = [_newest_events(aws, group, some, search) for some in (streams[:half], streams[half:]) if half]
    return heapq.nlargest(search.count, (event for part in parts for event in part))


def _newest(aws: Reader, source: Json, search: Search) -> list[Event]:
    """AWS reads from the oldest event on. So a span that holds too many is halved, and its later half read first."""
    most = max(2 * search.count, _SMALL_SPAN)
    params = source | given(filterPattern=_pattern(search.text), limit=min(most + 1, _LARGEST_PAGE))
    found: list[Event] = []
    spans = [(search.start, search.end)]
    while spans and len(found) < search.count:
        start, end = spans.pop()
        events = aws.items("logs:FilterLogEvents", params | {"startTime": start, "endTime": end}, "events")
        matches = _matches(events, search.text)
        sample = list(islice(matches, most + 1)) if start < end else []
        if len(sample) > most:
            middle = (start + end) // 2
            spans += [(start, middle), (middle + 1, end)]
        else:
            found += heapq.nlargest(search.count - len(found), filter(None, sample or matches))
    return found


def _matches(events: Iterable[Json], text: str) -> Iterator[Event | None]:
    """None for an event that AWS found, but that lacks the whole text."""
    for position, event in enumerate(events):
        message = event.get("message", "")
        kept = Event(event.get("timestamp", 0), position, event.get("logStreamName", ""), message[: LONGEST_EVENT + 1])
        yield kept if text in message else None


def _pattern(text: str) -> str | None:
    """The text as a phrase or, if it holds CloudWatch's pattern syntax, its words. AWS demands all of them."""
    if text.strip() and not re.search(r'["\\%*\n]', text):
        return f'"{text.strip()[:_LONGEST_PATTERN]}"'
    return " ".join(re.findall("[A-Za-z0-9]+", text))[:_LONGEST_PATTERN].strip() or None


class LogsInfo(Task):
    NOUN = "Logs of"
    OPTIONS = SUBJECT_OPTIONS | {"since": str, "until": str, "filter": Text, "limit": Option(int, default=200)}

    @property
    def name(self) -> str:
        return subject_name(self.options)

    @property
    def label(self) -> str:
        return f"Logs of ECS {'task' if 'task' in self.options else 'service'} '{self.name}'" if self.name else "Logs"

    def validate(self) -> None:
        check_subject(self)
        check_range(self.options["limit"], 1, MOST_LINES, "limit")

    def query(self) -> Result:
        now, limit = milliseconds(datetime.now(UTC)), self.options["limit"]
        start, end = self._span(now)
        tasks = self._tasks(start, now)
        if "task" in self.options and "since" not in self.options and tasks and "createdAt" in tasks[0]:
            start = min(milliseconds(tasks[0]["createdAt"]) - HOUR, end)
        sources, unread = self._sources(tasks)
        # One more than the limit shows whether there are more.
        events = self._events(sources, Search(start, end, self.options.get("filter", ""), limit + 1))
        lines: list[str] = []
        for event in events:
            if len(lines) <= limit:
                lines += reversed(list(self._lines(event)))
        for container, reason in unread.items():
            self.warn(f"container '{container}' {reason}, so its log is left out.")
        if len(lines) > limit:
            self.warn(f"only the last {limit} lines are shown. For more, raise limit, or give until or filter.")
        return Result(
            lines=lines[:limit][::-1],
            truncated=len(lines) > limit,
            log_groups=sorted({group for _region, group in sources}),
            containers_left_out=sorted(unread),
        )

    def _span(self, now: int) -> tuple[int, int]:
        until = parse_time(self.options.get("until", "now"), now, "until")
        start = 0 if "task" in self.options else max(until - HOUR, 0)
        if "since" in self.options:
            start = parse_time(self.options["since"], now, "since")
        if start > until:
            raise Failure(f"since ({in_words(start)}) is later than until ({in_words(until)}).")
        return start, until if "until" in self.options else until + CLOCK_SKEW_MS

    def _tasks(self, start: int, now: int) -> list[Json]:
        cluster, service = subject_cluster(self.options), None
        if not require_cluster(self, cluster):
            return []
        if "service" in self.options:
            what = f"service '{name_of(self.options['service'])}'"
            if not (service := require_service(self, what, cluster, self.options["service"], draining=True)):
                return []
        if "task" in self.options:
            return self._named_task(cluster, service)
        if not service:
            return []
        tasks = list_tasks(self.aws, cluster, {"serviceName": service["serviceName"]}, ("RUNNING", "STOPPED"))
        return [*tasks, *self._forgotten(service, tasks, start, now)]

    def _named_task(self, cluster: str, service: Live | None) -> list[Json]:
        reference = self.options["task"]
        if tasks := describe_tasks(self.aws, cluster, [reference]):
            check_membership(tasks[0], self.options)
            return [*tasks]
        if service:
            self.warn("ECS does not know the task, so its log is sought where the service logs today.")
            return [_like_the_service(service, reference)]
        self.fail_or_warn(
            f"cluster '{name_of(cluster)}' has no such task. ECS forgets a task about an hour after it stops."
            " To find the log of an older one, give its service too."
        )
        return []

    def _forgotten(self, service: Live, known: list[Live], start: int, now: int) -> list[Json]:
        """ECS forgets a task about an hour after it stops, but the service's events may still name it."""
        events = service.get("events", [])
        if start >= now - HOUR:
            return []
        oldest = min((milliseconds(event["createdAt"]) for event in events if "createdAt" in event), default=0)
        if len(events) >= _EVENTS_SHOWN and start < oldest:
            self.warn(
                f"tasks that stopped before {in_words(min(oldest, now - HOUR))} may be missing, as ECS forgets them."
            )
        named = {name for event in events for name in re.findall(r"\(task ([\w-]+)\)", event.get("message", ""))}
        return [
            _like_the_service(service, name) for name in sorted(named - {name_of(task["taskArn"]) for task in known})
        ]

    def _sources(self, tasks: list[Json]) -> tuple[Sources, dict[str, str]]:
        """Also gives the containers whose logs are elsewhere, each with the reason."""
        arns = sorted({task.get("taskDefinitionArn", "") for task in tasks} - {""})
        definitions = dict(zip(arns, self.aws.overlap(partial(read_task_definition, self.aws), arns), strict=True))
        containers = {arn: dig(definition, "containerDefinitions") or [] for arn, definition in definitions.items()}
        if names := {container["name"] for some in containers.values() for container in some}:
            check_container(self.options, names)
        elif not tasks and not self.context.check_mode:
            self.warn("it has no tasks, running or lately stopped.")
        for arn in (arn for arn in arns if not definitions[arn] and PLACEHOLDER not in arn):
            self.warn(f"task definition {name_of(arn)} is gone, so the logs of its tasks are left out.")
        sources: Sources = {}
        unread = {}
        for task in (task for task in tasks if PLACEHOLDER not in task["taskArn"]):
            for container in containers.get(task.get("taskDefinitionArn", ""), []):
                name, driver = container["name"], dig(container, "logConfiguration.logDriver")
                if self.options.get("container", name) != name:
                    continue
                if stream := log_stream(container, task):
                    streams = sources.setdefault((stream.region or self.aws.region, stream.group), {})
                    streams[stream.name] = f"{name_of(task['taskArn'])} {name}"
                elif driver != "awslogs":
                    unread[name] = f"logs with {driver}, not awslogs" if driver else "does not log to CloudWatch"
        return sources, unread

    def _events(self, sources: Sources, search: Search) -> list[Event]:
        """Newest first, each with its task and container in place of its stream."""
        events: list[Event] = []
        for (region, group), streams in sources.items():
            aws = self.aws.in_region(region)
            try:
                for some in batches(streams, STREAMS_IN_A_CALL):
                    found = _newest_events(aws, group, some, search)
                    marked = [event._replace(stream=streams.get(event.stream, event.stream)) for event in found]
                    events = heapq.nlargest(search.count, [*events, *marked])
            except AwsError as error:
                if not error.among([_NO_GROUP]):
                    raise
                self.warn(f"log group {group} does not exist in {region}.")
        return events

    def _lines(self, event: Event) -> Iterator[str]:
        message = event.message
        if len(message) > LONGEST_EVENT:
            # A secret that was cut in two would not be known, so the last word goes whole.
            kept = message[:LONGEST_EVENT]
            message = f"{kept.rpartition(' ')[0] or kept} [cut]"
        for line in message.rstrip("\r\n").split("\n"):
            text = printable(line.rstrip("\r"))
            if not self.options.get("show_hidden_values") or self.context.holds_credential(text):
                text = self.context.mask_log_line(text)
            yield f"{in_words(event.time)} {printable(event.stream)} | {text}"


def _like_the_service(service: Live, task: str) -> Json:
    """What is known of a task that ECS has forgotten."""
    return {"taskArn": task, "taskDefinitionArn": service.get("taskDefinition", "")}


def milliseconds(time: datetime) -> int:
    return round(time.timestamp() * 1000)


def parse_time(text: str, now: int, option: str) -> int:
    """From an age such as 15m or 1h30m, or from a time, which is in UTC unless it says otherwise."""
    age = text.lower().removeprefix("-").removesuffix(" ago")
    if re.fullmatch(f"(?:{_AMOUNT})+", age):
        amounts = re.findall(_AMOUNT, age)
        if all(unit in _UNITS for _number, unit in amounts):
            return max(now - round(sum(float(number) * _UNITS[unit] for number, unit in amounts)), 0)
    if age == "now":
        return now
    try:
        time = datetime.fromisoformat(text.upper().removesuffix(" UTC"))
        time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise Failure(
            f"{option} must be an age such as 15m, 2h or 1d, or a time such as 2026-03-04T12:00:00Z, not '{text[:80]}'."
        ) from None
    return max(milliseconds(time), 0)


def in_words(time: int) -> str:
    return datetime.fromtimestamp(time / 1000, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
