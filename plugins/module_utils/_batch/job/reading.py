"""Reading jobs, and finding the one that a SubmitJob made when its reply was lost."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.compare.shapes import snake_reply
from ..._core.engine.task import Task
from ..._core.errors import Failure
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Result, batches, dig, pick
from ..common.kinds import DESCRIBE_LIMIT

if TYPE_CHECKING:
    from types_boto3_batch.type_defs import JobSummaryTypeDef

DESCRIBE = "batch:DescribeJobs"
LIST = "batch:ListJobs"
KIND = "batch:job"

# In the order of a job's life, so that one that moves on between two listings is not missed.
WAITING = ("SUBMITTED", "PENDING", "RUNNABLE")
STARTED = ("STARTING", "RUNNING")
ENDED = ("SUCCEEDED", "FAILED")
STATUSES = (*WAITING, *STARTED, *ENDED)
_SUMMARY = ("jobId", "jobArn", "jobName", "jobDefinition", "status", "statusReason", "createdAt", "arrayProperties")
# Seconds that a job gets to show in the listing before it is taken not to exist. Submitting twice is the worse mistake.
PATIENCE = 60
# Of the newest jobs of a name.
_REMEMBERED, _SEARCHED = 100, 1000


def describe_jobs(aws: Reader, ids: Iterable[str]) -> list[Live]:
    """Those that exist, in the order of the ids."""
    wanted = list(dict.fromkeys(ids))
    parts = batches([job_id for job_id in wanted if PLACEHOLDER not in job_id], DESCRIBE_LIMIT)
    replies = aws.overlap(lambda part: aws.call(DESCRIBE, {"jobs": part}), parts)
    live = {job["jobId"]: job for reply in replies for job in reply.get("jobs", [])}
    found = aws.predictions.merge(KIND, live, names=wanted)
    return [found[job_id] for job_id in wanted if job_id in found]


def list_jobs(aws: Reader, scope: Json, statuses: Iterable[str]) -> Iterator[JobSummaryTypeDef]:
    """Summaries of the jobs of a queue, or of a job's children or nodes. Pages are fetched as they are needed."""
    for status in statuses:
        for job in aws.items(LIST, scope | {"jobStatus": status}, "jobSummaryList"):
            yield {"status": status} | job


def list_by_name(aws: Reader, queue: str, name: str) -> Iterator[JobSummaryTypeDef]:
    """Newest first, in any status. AWS ignores the letter case."""
    return aws.items(LIST, {"jobQueue": queue, "filters": [{"name": "JOB_NAME", "values": [name]}]}, "jobSummaryList")


def with_predictions(aws: Reader, queue: str, listed: Iterable[Mapping[str, Any]]) -> list[Json]:
    """A queue's summaries, each job once, as the earlier tasks of a preview would leave them."""
    jobs = {job["jobId"]: dict(job) for job in listed}
    for job_id, job in aws.predictions.merge(KIND, {}).items():
        if name_of(job.get("jobQueue", "")) == name_of(queue):
            jobs[job_id] = pick(job, *_SUMMARY)
    return list(jobs.values())


def is_array(job: Json) -> bool:
    """True of the parent. A child has an index."""
    return bool(dig(job, "arrayProperties.size")) and dig(job, "arrayProperties.index") is None


def is_being_stopped(job: Json) -> bool:
    """A cancellation does nothing to a job that has started, nor to the children of an array that have."""
    has_started = job.get("status") in STARTED or children_in(job, *STARTED)
    return bool(job.get("isTerminated") or (job.get("isCancelled") and not has_started))


def nodes_of(job: Json) -> list[Json]:
    """The ranges of a multi-node job or definition. Any other is its own only node."""
    return dig(job, "nodeProperties.nodeRangeProperties") or [job]


def containers_of(job: Json) -> list[Json]:
    """Those that run together on one instance."""
    tasks = dig(job, "ecsProperties.taskProperties") or []
    return (
        [container for task in tasks for container in task.get("containers", [])]
        or dig(job, "eksProperties.podProperties.containers")
        or [job[member] for member in ("container", "containerProperties") if job.get(member)]
    )


def children_in(job: Json, *statuses: str) -> int:
    summary = dig(job, "arrayProperties.statusSummary") or {}
    return sum(summary.get(status, 0) for status in statuses)


def job_in_snake_case(job: Json) -> Result:
    return Result(snake_reply(DESCRIBE, "jobs", job))


def summary_in_snake_case(job: Json) -> Result:
    return Result(snake_reply(LIST, "jobSummaryList", job))


class Namesakes:
    """The newest jobs of the name before the submission. Unlike a time, they need no clock that agrees with AWS's."""

    def __init__(self, task: Task, request: Json) -> None:
        self._task = task
        self._request = request
        earlier = list(islice(list_by_name(task.aws, request["jobQueue"], request["jobName"]), _REMEMBERED))
        self._ids = {job["jobId"] for job in earlier}
        self._since = max((job.get("createdAt", 0) for job in earlier), default=0)

    def newcomer(self) -> Live | None:
        """The one job that has appeared since and fits the request."""
        aws, request = self._task.aws, self._request
        for _poll in self._task.waiter.polls(PATIENCE):
            listed = islice(list_by_name(aws, request["jobQueue"], request["jobName"]), _SEARCHED)
            recent = [job for job in listed if job.get("createdAt", self._since) >= self._since]
            new = {job["jobId"]: {**job} for job in recent if job["jobId"] not in self._ids}
            new |= {job["jobId"]: job for job in describe_jobs(aws, new)}
            fitting = [Live(job) for job in new.values() if not _differs(job, request)]
            if len(fitting) > 1:
                ids = ", ".join(job["jobId"] for job in fitting[:10])
                raise Failure(f"cannot tell whether one of the new jobs {ids} is this one, and will not submit again.")
            if fitting:
                return fitting[0]
        return None


def _differs(job: Json, request: Json) -> bool:
    """Only what AWS shows otherwise counts against a job, never what it leaves out."""
    ours, theirs = _traits(request, request.get("containerOverrides", {})), _traits(job, job.get("container", {}))
    return any(theirs.get(trait, value) != value for trait, value in ours.items())


def _traits(job: Json, container: Json) -> dict[object, object]:
    traits: dict[object, object] = {"name": job.get("jobName"), "size": dig(job, "arrayProperties.size")}
    if (command := container.get("command")) and "Ref::" not in str(command):
        traits["command"] = command
    traits |= {("variable", item.get("name")): item.get("value") for item in container.get("environment", [])}
    traits |= {(member, key): value for member in ("parameters", "tags") for key, value in job.get(member, {}).items()}
    return {trait: value for trait, value in traits.items() if value}
