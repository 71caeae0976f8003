"""Finding the services that a task names, for the modules that do not keep them."""

from __future__ import annotations

from typing import ClassVar

from ..._core.aws.arns import account_of, check_region, name_of
from ..._core.aws.reader import Reader
from ..._core.engine.task import Task
from ..._core.errors import Failure
from ..._core.trees import Live
from ..cluster.kind import CLUSTER, NO_CLUSTER, check_same_cluster, cluster_of
from .kind import SERVICE, is_active, listed_services


def check_cluster_exists(aws: Reader, cluster: str) -> None:
    """To the kind, a missing cluster merely holds nothing. Asked directly, ECS refuses."""
    if not CLUSTER.is_only_predicted(aws, name_of(cluster)):
        next(listed_services(aws, cluster), None)


def read_service(aws: Reader, cluster: str, reference: str, draining: bool = False) -> Live | None:
    """By name or ARN. A namesake here does not stand in for the service of another account."""
    service = SERVICE.read(aws, name_of(reference), name_of(cluster))
    if not (service and (draining or is_active(service))):
        return None
    own = account_of(service.get("serviceArn"))
    for given in (cluster, reference):
        if own and account_of(given) not in (None, own):
            raise Failure(f"the task names {given}, but these credentials reach account {own}.")
    return service


def require_service(task: Task, what: str, cluster: str, reference: str, draining: bool = False) -> Live | None:
    """The service. A preview goes on without it only if the cluster is missing too, as before a stack is built."""

    def cluster_exists() -> bool:
        # This call needs no further permission.
        params = {"cluster": cluster, "services": [reference]}
        return CLUSTER.is_only_predicted(task.aws, name_of(cluster)) or bool(
            task.aws.find("ecs:DescribeServices", params, NO_CLUSTER)
        )

    def find() -> Live | None:
        service = read_service(task.aws, cluster, reference, draining)
        if not service and task.aws.predictions.enabled and cluster_exists():
            raise Failure(f"{what} does not exist, and no earlier task would create it.")
        return service

    return task.require(what, find)


class ServicesTask(Task):
    """A task about several services of one cluster."""

    # The option that lists them.
    SERVICES: ClassVar[str] = "services"

    @property
    def cluster(self) -> str:
        return self.options.get("cluster") or cluster_of(next(iter(self.options.get(self.SERVICES, [])), ""))

    @property
    def name(self) -> str:
        return name_of(self.cluster)

    def validate(self) -> None:
        check_region(self.cluster, self.aws.region, "cluster")
        for reference in self.options.get(self.SERVICES, []):
            check_region(reference, self.aws.region, self.SERVICES)
            check_same_cluster(reference, self.cluster, self.SERVICES)

    def check_own_account(self) -> None:
        """The calls take names, so a namesake must not stand in for the cluster or service of another account."""
        for reference in (self.cluster, *self.options.get(self.SERVICES, [])):
            if (account := account_of(reference)) and account != (own := self.aws.identity().account):
                raise Failure(f"it names {reference}, but these credentials reach account {own}.")
