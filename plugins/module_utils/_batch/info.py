"""Reports on compute environments and job queues."""

from __future__ import annotations

from .._core.engine.task import Task
from .._core.input.options import Option
from .._core.kinds.kind import Kind
from .._core.trees import Result
from .environment.kind import ENVIRONMENT
from .job_queue.kind import QUEUE


def _report(task: Task, kind: Kind, option: str) -> Result:
    if option in task.context.blank:
        task.warn(f"{option} is empty, so all are returned. Is a variable unset?")
    found = kind.named(task.aws, task.options[option], option) if option in task.options else kind.all(task.aws)
    return Result({option: [kind.table.in_snake_case(resource) for resource in found]})


class ComputeEnvironmentInfo(Task):
    NOUN = "Batch compute environments"
    OPTIONS = {
        "compute_environments": Option([str], aliases=("name", "names", "compute_environment_name"), refuses_empty=True)
    }

    def query(self) -> Result:
        return _report(self, ENVIRONMENT, "compute_environments")


class JobQueueInfo(Task):
    NOUN = "Batch job queues"
    OPTIONS = {"job_queues": Option([str], aliases=("name", "names", "job_queue_name"), refuses_empty=True)}

    def query(self) -> Result:
        return _report(self, QUEUE, "job_queues")
