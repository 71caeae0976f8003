"""The life that compute environments and job queues share: one change at a time, and disabled before deletion."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from ..._core.aws.arns import is_arn
from ..._core.compare.plan import Desired, Disruption, Effect, Harm, Plan, Policy, Step, retrying
from ..._core.engine.resource import Kept, State
from ..._core.engine.waiting import READ_LAG
from ..._core.errors import Failure, KnownError, Timeout
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Request, Result, dig
from .kinds import BEING_MODIFIED
from .workload import Count, Workload

# Added to the default deadline.
DRAIN_SECONDS = 3600


def removal_steps(update: str, delete: str, identity: Json, current: Live, *not_yet: KnownError) -> list[Step]:
    """Batch deletes only what is DISABLED."""
    # Jobs can arrive until it is disabled, so they are counted again after that.
    disable = Step(update, identity | {"state": "DISABLED"}, ["state"], Policy([BEING_MODIFIED], plan_again=True))
    deletion = Step(delete, identity, ["state"], retrying(BEING_MODIFIED, *not_yet))
    return [deletion] if current.get("state") == "DISABLED" else [disable, deletion]


@dataclass
class Watch:
    """What the waits remember between two polls."""

    # The jobs that `drain` waits for.
    jobs: Workload
    # Once it has been disabled, a stale read that says otherwise must not end the drain.
    is_disabled: bool = False
    is_drained: bool = False
    # Whether the last poll waited for a drain.
    is_draining: bool = False
    stale_since: float | None = None


class BatchResource(Kept):
    WORKLOAD: ClassVar[type[Workload]]
    DISABLING: ClassVar[Disruption]

    @property
    def drains(self) -> bool:
        return self.options.get("drain", False)

    def look_up(self, request: Request, current: Live | None) -> Desired:
        if current is None and is_arn(reference := self.options[self.KIND.named_by[0]]):
            raise Failure(f"these credentials find no {reference}. To create one, give its name, not an ARN.")
        waits_for_jobs = bool(self.drains and current and request.get("state") == "DISABLED")
        if waits_for_jobs:
            # Here, since one that is already disabled has no step to predict.
            self._workload(current).predict_end()
        return Desired(self.options, request, {"waits_for_jobs": waits_for_jobs})

    def ends_jobs(self, step: Step) -> bool:
        return step.action.startswith("batch:Delete")

    def stops_work(self, request: Json) -> bool:
        return request.get("state") == "DISABLED"

    def check(self, plan: Plan, state: State) -> Json:
        if state.findings.get("ends_jobs") or not (state.current and any(map(self.ends_jobs, plan.steps))):
            return {}
        self.refuse_blank("drain", "the task would not wait for jobs to finish")
        if self.drains:
            # A denial should come before it is disabled.
            with self.guard("see the jobs that drain waits for"):
                self._workload(state.current).count()
        return {"ends_jobs": True}

    def effects(self, step: Step, state: State) -> Iterable[Effect]:
        if not state.current:
            return
        if not self.absent and self.stops_work(step.params) and not self.stops_work(state.current):
            yield self.DISABLING
        if self.ends_jobs(step) and not self.drains:
            with self.guard("count the jobs that this would end"):
                count = self._workload(state.current).count()
            if count:
                yield self.loss_of(count, step, state)

    def loss_of(self, count: Count, step: Step, state: State) -> Disruption:
        """The effect of a step that ends so many jobs."""
        kind = f"{'ends' if count.exact else 'may end'} {self.WORKLOAD.ADJECTIVE} jobs"
        return Harm(kind, count.jobs, way_out="Give drain: true to let them finish")

    def timeout(self, plan: Plan, state: State) -> float:
        return self.TIMEOUT + (DRAIN_SECONDS if self.drains else 0)

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        if self.drains and state.findings.get("ends_jobs"):
            self._workload(state.current).predict_end()
        if after is not None and plan.kind == "create":
            after = Live({"state": "ENABLED", "tags": {}} | after | {"status": "VALID", "statusReason": PLACEHOLDER})
        return super().predict(after, plan, state)

    def watch(self, state: State) -> Watch:
        return Watch(self._workload(state.current))

    def waits(self, state: State) -> bool:
        return super().waits(state) or state.desired.facts.get("waits_for_jobs", False)

    def busy(self, state: State) -> str | None:
        watch = _watch_of(state)
        watch.is_draining = False
        if state.current is None and state.writes and not self.absent:
            return "not visible yet"
        if status := self._staleness(state) or super().busy(state):
            return status
        views = [state.current or {}, *(write.step.params for write in state.writes)]
        watch.is_disabled |= any(view.get("state") == "DISABLED" for view in views)
        if not (self.drains and watch.is_disabled and state.current):
            return None
        return _draining(watch, self.left_to_drain(state))

    def left_to_drain(self, state: State) -> str | None:
        """What the next step must wait for, once the resource is disabled."""
        return self._jobs_left(_watch_of(state)) if state.findings.get("ends_jobs") else None

    def progress(self, state: State) -> str | None:
        watch, current = _watch_of(state), state.current
        watch.is_draining = False
        if status := self._staleness(state):
            return status
        # Taking it out of use is how people stop the damage, so old trouble does not fail that.
        is_old_trouble = dig(current, "status") == dig(state.before, "status") == "INVALID"
        if current and is_old_trouble and self.stops_work(state.desired.request):
            self._warn_of_invalid(current)
        elif status := super().progress(state):
            return status
        return _draining(watch, self._jobs_left(watch)) if state.desired.facts.get("waits_for_jobs") else None

    def explain(self, failure: Failure, step: Step | None, state: State) -> None:
        if isinstance(failure, Timeout) and _watch_of(state).is_draining:
            failure.message += " It stays DISABLED, and no job was ended."

    def result(self, state: State) -> Result:
        steps = {step.action: step for step in state.steps}
        creation = steps.get(self.TABLE.action)
        deleted = any(action.startswith("batch:Delete") for action in steps)
        action = "added" if creation else "deleted" if deleted else "updated" if steps else "none"
        shown: Json | None = state.before if self.absent else state.current
        if creation and not state.predicted and (self.context.check_mode or not shown):
            shown = creation.params
        elif shown and not (self.absent or self.waits(state) or steps) and shown.get("status") == "INVALID":
            self._warn_of_invalid(shown)
        stem = self.KIND.named_by[0].removesuffix("_name")
        return Result({f"batch_{stem}_action": action, "response": shown and self.TABLE.in_snake_case(shown)})

    def _workload(self, current: Live | None) -> Workload:
        return self.WORKLOAD(self.aws, self.name, current or {})

    def _jobs_left(self, watch: Watch) -> str | None:
        if not watch.is_drained:
            with self.guard("see the jobs that drain waits for"):
                if count := watch.jobs.left():
                    return count.of(watch.jobs.ADJECTIVE)
        watch.is_drained = True
        return None

    def _warn_of_invalid(self, current: Json) -> None:
        self.warn(f'its status is INVALID. AWS reported: "{current.get("statusReason", "")}".')

    def _staleness(self, state: State) -> str | None:
        """Batch has no id for a change, so a status counts only in a read that shows our last write.

        Any read may be stale, even after a fresh one. The doubt is short, since Batch may really have undone the write.
        """
        watch, current, now = _watch_of(state), state.current, self.waiter.elapsed()
        at_rest = state.writes and current and not self.LIFECYCLE.in_transition(current)
        if not (at_rest and state.writes[-1].step in self.plan(state.desired, current).steps):
            watch.stale_since = None
            return None
        if watch.stale_since is None:
            watch.stale_since = now
        return "the change is not visible yet" if now - watch.stale_since < READ_LAG else None


def _watch_of(state: State) -> Watch:
    return next(watcher for watcher in state.watchers if isinstance(watcher, Watch))


def _draining(watch: Watch, left: str | None) -> str | None:
    watch.is_draining = bool(left)
    return left and f"draining, {left} left"
