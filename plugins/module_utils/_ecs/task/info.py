"""Lists and describes the tasks of an ECS cluster."""

from __future__ import annotations

from ..._core.aws.arns import check_region, name_of
from ..._core.compare.tags import tags_of
from ..._core.engine.task import Task
from ..._core.input.options import Option
from ..._core.trees import Json, Live, Result, given
from ..._shared.revision_names import family_of
from ..cluster.kind import cluster_of, require_cluster
from ..service.lookups import read_service
from .reading import STARTING, describe_tasks, fits, list_tasks

# The desired statuses that each value of `status` covers. ECS never desires PENDING.
_DESIRED = {"RUNNING": ["RUNNING"], "PENDING": ["RUNNING"], "STOPPED": ["STOPPED"], "ALL": ["RUNNING", "STOPPED"]}


class TaskInfo(Task):
    NOUN = "ECS tasks in cluster"
    OPTIONS = {
        "cluster": Option(str, refuses_empty=True),
        "service": Option(str, aliases=("service_name",)),
        "family": str,
        "started_by": str,
        "status": Option(str, default="ALL", choices=tuple(_DESIRED), aliases=("desired_status",)),
        "tasks": Option([str], aliases=("task",)),
    }

    @property
    def cluster(self) -> str:
        return self.options.get("cluster") or cluster_of(next(iter(self._references()), ""))

    @property
    def name(self) -> str:
        return name_of(self.cluster)

    def validate(self) -> None:
        for reference in (self.cluster, *self._references()):
            check_region(reference, self.aws.region, f"'{name_of(reference)}'")
        # The list commonly feeds a loop that stops them.
        for option in ("service", "family", "started_by", "tasks"):
            self.refuse_blank(option, "other tasks would be listed too")

    def query(self) -> Result:
        filters = given(
            serviceName=name_of(self.options.get("service", "")) or None,
            family=family_of(self.options.get("family")) or None,
            startedBy=self.options.get("started_by"),
        )
        if "tasks" in self.options:
            tasks = describe_tasks(self.aws, self.cluster, list(dict.fromkeys(self.options["tasks"])))
        else:
            # ListTasks does not promise to combine filters, and takes startedBy with no status.
            first = [name for name in ("serviceName", "family") if name in filters][:1]
            sent: Json = {name: filters.pop(name) for name in first}
            tasks = list_tasks(self.aws, self.cluster, sent, _DESIRED[self.options["status"]])
        if not tasks:
            self._check_parents()
        chosen = [task for task in tasks if fits(task, filters) and self._has_status(task) and self._has_revision(task)]
        return Result(tasks=[task | {"tags": tags_of(task)} for task in sorted(chosen, key=_age)])

    def _references(self) -> list[str]:
        return [*filter(None, [self.options.get("service")]), *self.options.get("tasks", [])]

    def _has_status(self, task: Json) -> bool:
        status = self.options["status"]
        desired = _DESIRED[status]
        starting = task.get("lastStatus") in STARTING
        return task.get("desiredStatus", desired[0]) in desired and (status != "PENDING" or starting)

    def _has_revision(self, task: Json) -> bool:
        wanted = name_of(self.options.get("family", ""))
        return ":" not in wanted or wanted == name_of(task.get("taskDefinitionArn", ""))

    def _check_parents(self) -> None:
        """A mistyped name must not pass for a place where nothing runs."""
        with self.advisory("check that the cluster and the service exist"):
            if require_cluster(self, self.cluster) and (service := self.options.get("service")):
                self.require(
                    f"service '{name_of(service)}'",
                    lambda: read_service(self.aws, self.cluster, service, draining=True),
                )


def _age(task: Live) -> float:
    """The newest first. A predicted task has no time, and is newer than any."""
    return -task["createdAt"].timestamp() if "createdAt" in task else -float("inf")
