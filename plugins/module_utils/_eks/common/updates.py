"""Following the updates of a cluster and of its children. Only the update tells whether it failed."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..._core.aws.model import input_shape
from ..._core.aws.reader import Reader
from ..._core.compare.plan import Step
from ..._core.compare.shapes import snake_reply
from ..._core.engine.resource import Resource, State
from ..._core.errors import Failure, KnownError
from ..._core.trees import pick, without
from ..cluster.kind import NOT_FOUND

if TYPE_CHECKING:
    from types_boto3_eks.type_defs import UpdateTypeDef

# EKS runs one update at a time, and one can take an hour, so only the task's deadline ends the retries.
BUSY = (KnownError("ResourceInUseException", retry_for=math.inf),)
# IAM takes a while to show a new role and its policies to EKS. A missing subnet "does not exist" without the comma.
NEW_ROLE = tuple(
    KnownError("InvalidParameterException", text, retry_for=120)
    for text in (
        *("could not be assumed", ", does not exist", "Error in role params"),
        *("role doesn't have", "role's policy must include"),
    )
)
# Polls for which a new update may leave no trace.
MAX_MISSES = 8


def read_update(aws: Reader, cluster_name: str, update_id: str, **owner: str) -> UpdateTypeDef | None:
    """`owner` names the child, as nodegroupName does, for an update that is not the cluster's own."""
    reply = aws.find("eks:DescribeUpdate", {"name": cluster_name, "updateId": update_id, **owner}, *NOT_FOUND)
    return None if reply is None else {"id": update_id} | reply.get("update", {})


@dataclass
class UpdateWatch:
    """A probe of the update that a step started."""

    resource: Resource
    state: State
    step: Step
    # As the reply to the step gave it.
    started: UpdateTypeDef
    misses: int = 0

    def __call__(self) -> str | None:
        if "id" in self.started:
            with self.resource.advisory("follow the update"):
                return self._by_update()
        return self._by_effect()

    def _by_update(self) -> str | None:
        params = self.step.params
        cluster_name = params.get("clusterName") or params["name"]
        owner = without(pick(params, *input_shape("eks:DescribeUpdate").members), "name", "updateId")
        update = read_update(self.resource.aws, cluster_name, self.started["id"], **owner)
        if update is None:
            return self._miss(
                f"AWS does not know {_title(self.started)}. The resource may have been deleted meanwhile."
            )
        return update_progress(update) if "status" in update else self._by_effect()

    def _by_effect(self) -> str | None:
        """Without the update to read, it has succeeded once the resource is at rest and needs the step no more."""
        resource = self.resource
        current = resource.read(self.state)
        if current is None and resource.absent:
            return None
        if current is None:
            return self._miss("it cannot be found. It may have been deleted meanwhile.")
        if resource.LIFECYCLE.in_transition(current):
            return resource.LIFECYCLE.status(current)
        if self.step not in resource.plan(self.state.desired, current).steps:
            return None
        return self._miss(f"{self.step.action} has had no effect. Only eks:DescribeUpdate can tell why.")

    def _miss(self, in_the_end: str) -> str:
        self.misses += 1
        if self.misses > MAX_MISSES:
            raise Failure(in_the_end)
        return f"{_title(self.started)} is not visible yet"


def update_progress(update: UpdateTypeDef) -> str | None:
    """What the update is doing, or None once it has succeeded. Raises if it ended otherwise."""
    status = update.get("status", "InProgress")
    if status == "Successful":
        return None
    if status not in ("Failed", "Cancelled"):
        return f"{_title(update)} is {status}"
    reasons = [f'{error.get("errorCode")}: "{error.get("errorMessage", "")}"' for error in update.get("errors", [])]
    if reason := update.get("cancellation", {}).get("reason"):
        reasons.append(f'"{reason}"')
    ending = "failed" if status == "Failed" else "was cancelled"
    reported = f" AWS reported {'; '.join(reasons)}." if reasons else ""
    raise Failure(
        f"{_title(update)} {ending}.{reported}", update=snake_reply("eks:DescribeUpdate", "update", {**update})
    )


def _title(update: UpdateTypeDef) -> str:
    return f"{update.get('type', 'update')} {update.get('id', '')}".strip()
