"""The interface that amazon.cloud's playbooks expect: reading states, `result` and `force`."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from .._core.aws.arns import name_of
from .._core.compare.plan import Desired, Disruption, Policy, Step
from .._core.engine.resource import Kept, State
from .._core.errors import Failure, KnownError
from .._core.iam.facts import calls, declare
from .._core.input.options import Option, OptionType
from .._core.trees import Json, Live, Request, Result

declare(calls("cloudcontrol:CancelResourceRequest", later="cloudcontrol:GetResourceRequestStatus"))

_CANCEL = "cloudcontrol:CancelResourceRequest"
_CANCELS = Disruption("cancels a Cloud Control request")
_ENDED = (KnownError("ConcurrentModificationException"), KnownError("RequestTokenNotFoundException"))


def cloud_options(*more_states: str) -> dict[str, OptionType]:
    states = ("present", "absent", "list", "describe", "get", *more_states)
    return {"state": Option(str, default="present", choices=states), "force": Option(bool, default=False)}


class CloudResource(Kept):
    # Cloud Control's name for it, such as "AWS::EKS::Cluster".
    TYPE_NAME: ClassVar[str]

    @abstractmethod
    def read_all(self) -> Iterable[Live]:
        """What `state: list` returns."""

    @abstractmethod
    def entry(self, current: Live) -> Json:
        """The resource as {identifier, properties}."""

    @property
    def identifier(self) -> str:
        return name_of(self.name)

    def validate(self) -> None:
        if not self.name and self.options["state"] != "list":
            raise Failure(f"{self.KIND.named_by[-1]} is required, except with state: list.")

    def query(self) -> Result | None:
        state = self.options["state"]
        if state == "list":
            return Result(result=[self.entry(resource) for resource in self.read_all()])
        if state in ("describe", "get"):
            nothing_yet = State(Desired(self.options, Request()))
            current = self.LIFECYCLE.unless_gone(self.read(nothing_yet))
            return self.result(replace(nothing_yet, before=current, current=current))
        return None

    def steps_before(self) -> Sequence[Step]:
        """With `force`, cancel the Cloud Control requests that are at work on this resource."""
        if not self.options["force"]:
            return []
        params = {"ResourceRequestStatusFilter": {"OperationStatuses": ["PENDING", "IN_PROGRESS"]}}
        return [
            Step(_CANCEL, {"RequestToken": request["RequestToken"]}, ["force"], Policy(skip_on=_ENDED), [_CANCELS])
            for request in self.aws.items("cloudcontrol:ListResourceRequests", params, "ResourceRequestStatusSummaries")
            if request.get("TypeName") == self.TYPE_NAME and name_of(request.get("Identifier", "")) == self.identifier
        ]

    def follow(self, step: Step, reply: Json, state: State) -> object | None:
        return (
            partial(self._cancellation, step.params) if step.action == _CANCEL else super().follow(step, reply, state)
        )

    def _cancellation(self, params: Json) -> str | None:
        status = self.aws.call("cloudcontrol:GetResourceRequestStatus", params)["ProgressEvent"]["OperationStatus"]
        return None if status in ("CANCEL_COMPLETE", "SUCCESS", "FAILED") else f"Cloud Control request {status}"

    def result(self, state: State) -> Result:
        return Result(result=self.entry(state.current) if state.current and not self.absent else {})
