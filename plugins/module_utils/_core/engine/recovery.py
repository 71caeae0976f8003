"""What happens when a write fails. RECOVERIES is the whole of it; an error that fits no row ends the task."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ..compare.plan import Step
from ..errors import AwsError, Disconnected, Throttled
from ..trees import Json
from .resource import Refusal
from .run import Run


class Next(Enum):
    RESEND = auto()
    # The step is no longer pending: it was dropped, or there is a new plan.
    GO_ON = auto()
    FAIL = auto()


class FailedCall(NamedTuple):
    run: Run
    step: Step
    error: AwsError
    # Since the step was first sent.
    seconds: float


def _drop(call: FailedCall) -> Next:
    call.run.ledger.drop(call.step)
    return Next.GO_ON


def _wait_and_resend(call: FailedCall) -> Next:
    if _overtaken(call, lagging=call.error.uncertain):
        return Next.GO_ON
    known = call.error.among(call.step.policy.retry_on)
    return Next.RESEND if known and call.seconds < known.retry_for else Next.FAIL


def _resend_if_missing(call: FailedCall) -> Next:
    if _overtaken(call, lagging=True):
        return Next.GO_ON
    # botocore has already repeated any call that is safe to repeat.
    policy = call.step.policy
    return Next.RESEND if policy.once and not policy.every_run and _may_go_on(call.run) else Next.FAIL


def _plan_again(call: FailedCall) -> Next:
    return Next.GO_ON if _overtaken(call, lagging=True) else Next.FAIL


def _never_arrived(call: FailedCall) -> bool:
    return isinstance(call.error, Throttled | Disconnected) and not call.run.resource.aws.attempts_are_limited


# The first row that fits decides. The task's deadline ends every row's resending.
RECOVERIES: Sequence[tuple[str, Callable[[FailedCall], object], Callable[[FailedCall], Next]]] = (
    ("no longer needed", lambda call: call.error.among(call.step.policy.skip_on), _drop),
    ("not yet", lambda call: call.error.among(call.step.policy.retry_on), _wait_and_resend),
    ("reply lost", lambda call: call.error.uncertain, _resend_if_missing),
    ("throttled or never sent", _never_arrived, lambda _call: Next.RESEND),
    ("overtaken", lambda call: call.error.among(call.run.resource.LIFECYCLE.races), _plan_again),
)


def send_with_recovery(run: Run, step: Step) -> Json | None:
    """The reply, or None if the step turned out not to be needed as it stands."""
    started = run.waiter.elapsed()
    for _try in run.waiter.polls():
        try:
            return run.send(step)
        except AwsError as error:
            call = FailedCall(run, step, error, run.waiter.elapsed() - started)
        run.update(refusals=(*run.state.refusals, Refusal(step, call.error)))
        if (reply := run.resource.recover(call.error, step, run.state)) is not None:
            return run.record(step, reply)
        outcome = next((recover(call) for _kind, fits, recover in RECOVERIES if fits(call)), Next.FAIL)
        if outcome is Next.GO_ON:
            return None
        if outcome is Next.FAIL:
            break
    run.refused = step
    raise call.error


def _overtaken(call: FailedCall, lagging: bool) -> bool:
    """Whether the step is no longer needed as it stands. If so, the run goes on from a new plan."""
    run, step, resource = call.run, call.step, call.run.resource
    if step.policy.every_run:
        return False
    if not (run.waiter.allow_for_lag(lambda: run.write_is_visible(step)) if lagging else run.write_is_visible(step)):
        return False
    plan = run.plan()
    if step in plan.steps:
        run.wait_while(resource.busy)
        plan = run.plan()
    if step in plan.steps or not _may_go_on(run):
        return False
    if run.state.current is None and not resource.absent:
        # The step is gone because the resource is, which our call cannot have caused.
        run.ledger.unsure = None
    run.ledger.drop(step)
    if not run.ledger.done:
        run.start_over()
    if plan.steps and run.wait_while(resource.busy):
        plan = run.plan()
    run.adopt(plan)
    return True


def _may_go_on(run: Run) -> bool:
    run.recovery_attempts += 1
    return run.recovery_attempts <= run.resource.LIFECYCLE.max_recovery_attempts
