"""What a submission needs of its queue, its definition and the jobs that it depends on."""

from __future__ import annotations

from ..._core.compare.tags import MAX_TAGS
from ..._core.engine.task import Task
from ..._core.engine.waiting import READ_LAG
from ..._core.errors import Failure
from ..._core.names import camel
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, dig
from ..job_queue.kind import QUEUE
from .fields import OVERRIDES
from .reading import describe_jobs


def find_queue(task: Task, reference: str) -> Live | None:
    return next(iter(QUEUE.named(task.aws, [reference], "job_queue")), None)


def find_job(task: Task, job_id: str) -> Live | None:
    return next(iter(describe_jobs(task.aws, [job_id])), None)


def existing_job(task: Task, job_id: str, what: str) -> Live | None:
    """None for one that an earlier task of a preview would submit. No later run can give a job any other id."""
    for _poll in task.waiter.polls(0 if task.context.check_mode else READ_LAG / 4):
        if (job := find_job(task, job_id)) or (PLACEHOLDER in job_id and task.context.check_mode):
            return job
    raise Failure(f"{what} does not exist.")


def check_queue(task: Task, request: Json, queue: Live) -> None:
    name = f"job queue '{QUEUE.name_of(queue)}'"
    if queue.get("state") == "DISABLED" or queue.get("status") == "DELETING":
        task.refuse_obstacle(f"{name} is DISABLED, and takes no jobs.")
    if queue.get("serviceEnvironmentOrder"):
        raise Failure(f"{name} is for SageMaker training jobs.")
    if "schedulingPolicyArn" in queue and "shareIdentifier" not in request:
        raise Failure(f"{name} has a fair-share policy, so the job needs share_identifier.")
    for option in ("share_identifier", "scheduling_priority_override"):
        if "schedulingPolicyArn" not in queue and camel(option) in request:
            raise Failure(f"{name} has no fair-share policy, so it does not take {option}. Remove it.")


def check_definition(request: Json, definition: Json) -> None:
    fitting = [option for option, member in OVERRIDES.items() if member in definition]
    for option in OVERRIDES:
        if fitting and request.get(camel(option)) and option not in fitting:
            raise Failure(f"{option} does not apply to this job definition. Use {fitting[0]}.")
    if "nodeProperties" in definition and "arrayProperties" in request:
        raise Failure("a multi-node job cannot be an array.")
    tags = definition.get("tags", {}) | request.get("tags", {})
    if request.get("propagateTags", definition.get("propagateTags")) and len(tags) > MAX_TAGS:
        raise Failure(
            f"the job and its definition have {len(tags)} tags, and Batch fails a job that propagates more than"
            f" {MAX_TAGS}. Give fewer tags, or propagate_tags: false."
        )


def check_dependencies(task: Task, request: Json) -> None:
    items = [item for item in request.get("dependsOn", []) if "jobId" in item]
    found = {job["jobId"]: job for job in describe_jobs(task.aws, [item["jobId"] for item in items])}
    for item in items:
        what = f"job '{item['jobId']}' of depends_on"
        if PLACEHOLDER in item["jobId"] and item["jobId"] not in found:
            continue
        job = found.get(item["jobId"]) or existing_job(task, item["jobId"], what)
        size = dig(job, "arrayProperties.size")
        if job and item.get("type") == "N_TO_N" and size != dig(request, "arrayProperties.size"):
            raise Failure(f"N_TO_N needs two arrays of one size, but {what} has {size or 'no'} children.")
        if dig(job, "status") == "FAILED":
            raise Failure(f"{what} has failed, so this one would never run. Submit that job again first.")
