"""For what lives outside EKS and points at a cluster: a kubeconfig, an OIDC provider."""

from __future__ import annotations

from ..._core.aws.arns import name_of
from ..._core.engine.task import Task
from ..._core.errors import Failure
from ..._core.trees import Live, dig
from ..cluster.kind import read_cluster

_STARTING = ("CREATING", "PENDING")


def reachable_cluster(task: Task, reference: str, *members: str) -> Live | None:
    """The cluster, once AWS has given it the dotted members. Check mode does not wait, and may find no cluster."""
    found: list[Live | None] = []

    def starting() -> str | None:
        found.append(task.require(f"cluster '{name_of(reference)}'", lambda: read_cluster(task.aws, reference)))
        status = dig(found[-1], "status")
        return f"the cluster is {status}" if status in _STARTING and not task.context.check_mode else None

    task.waiter.until(starting)
    cluster = found[-1]
    if cluster is None or cluster.get("status") in _STARTING:
        return cluster
    if cluster.get("status") in ("DELETING", "FAILED"):
        task.fail_or_warn(f"the cluster is {cluster['status']}.")
    elif missing := [member for member in members if not dig(cluster, member)]:
        raise Failure(f"EKS describes the cluster without its {' and '.join(missing)}.")
    return cluster
