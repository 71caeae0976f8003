"""The one loop: read, plan, apply, wait, read. What happens when a call fails is in recovery.py."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..compare.plan import Desired, Plan, Step
from ..compare.planning import predicted_state
from ..errors import Failure, TryAgain
from ..trees import Result
from .options import create_only_paths, refuse_blank_purges, with_arns
from .recovery import send_with_recovery
from .run import Run
from .waiting import Probe

# A plan with more steps than this reports its progress.
LONG_PLAN = 10


def converge(run: Run) -> Result:
    _read_and_look_up(run)
    resource, ledger = run.resource, run.ledger
    run.adopt(plan := run.plan())
    refuse_blank_purges(resource, plan, run.state.desired, run.existing)
    first = run.admitted(resource.steps_before()) if plan.steps else []
    ledger.pending[:0] = first
    run.have_approved(replace(plan, steps=list(ledger.pending)))
    if resource.context.check_mode:
        return _preview(run, plan)
    run.keep(resource.watch(run.state))
    ledger.begun = True
    if plan.steps:
        _clear_the_way(run, first)
    while ledger.pending or (resource.waits(run.state) and _settle(run)):
        _apply(run, ledger.pending[0])
    return run.result(ledger.done)


def _read_and_look_up(run: Run) -> None:
    resource = run.resource
    left_alone = create_only_paths(resource)
    if not resource.absent:
        run.update(desired=Desired(resource.options, resource.request()))
    run.read()
    run.start_over()
    if resource.absent:
        return
    request = run.state.desired.request
    if left_alone and run.existing:
        resource = run.resource = resource.with_options(resource.leaving_alone(left_alone, run.existing))
        request = resource.request()
    request = with_arns(resource, resource.TABLE, request, lambda: run.existing and resource.TABLE.view(run.existing))
    run.update(desired=resource.look_up(request, run.state.current))


def _preview(run: Run, plan: Plan) -> Result:
    resource, steps = run.resource, run.ledger.pending
    if steps and resource.aws.predictions.enabled:
        after = resource.predict(predicted_state(plan, run.state.current), plan, run.state)
        run.update(current=resource.LIFECYCLE.unless_gone(after), predicted=True)
    return run.result(steps)


def _clear_the_way(run: Run, first: Sequence[Step]) -> None:
    for step in first:
        reply = send_with_recovery(run, step)
        if reply is not None and (probe := run.keep(run.resource.follow(step, reply, run.state))):
            run.waiter.until(probe)
        run.read()
    if run.wait_while(run.resource.busy) or first:
        run.start_over()
        run.adopt(run.plan())


def _apply(run: Run, step: Step) -> None:
    resource, ledger = run.resource, run.ledger
    if (total := len(ledger.done) + len(ledger.pending)) > LONG_PLAN and len(ledger.done) % LONG_PLAN == 0:
        run.waiter.report(f"{len(ledger.done)} of {total} steps done")
    reply = send_with_recovery(run, step)
    if reply is None:
        return
    try:
        probe = run.keep(resource.follow(step, reply, run.state))
    except TryAgain:
        ledger.take_back()
        run.read()
        run.adopt(run.plan())
        return
    if probe:
        if not (ledger.pending or resource.waits(run.state)):
            run.read()
            return
        _await(run, probe)
    if not run.waiter.allow_for_lag(lambda: run.write_is_visible(step)):
        resource.warn(f"AWS accepted {step.action}, but does not show its effect yet.")
    if step.policy.plan_again and run.state.current and (ledger.pending or run.plan().steps):
        run.wait_while(resource.busy)
        run.adopt(run.plan())
    elif ledger.pending:
        run.wait_while(resource.busy)


def _await(run: Run, probe: Probe) -> None:
    try:
        run.waiter.until(probe)
    except Failure:
        # The result should show what the failure left behind.
        with suppress(Failure):
            run.read()
        raise


def _settle(run: Run) -> bool:
    """The last wait. True if it brought up more to write."""
    run.update(settling=True)
    at_first = _differing(run)
    waited = run.wait_while(run.resource.progress)
    if run.resource.LIFECYCLE.writes_as_it_waits and (plan := run.plan()).steps:
        run.adopt(plan)
        return True
    at_last = _differing(run) if waited else at_first
    moving = {field.option for field in run.resource.TABLE.fields if field.moves_by_itself}

    def was_only_stale() -> bool:
        nonlocal at_last
        run.read()
        run.wait_while(run.resource.progress)
        at_last = _differing(run)
        return at_last <= at_first | moving

    if at_last - at_first - moving and not run.waiter.allow_for_lag(was_only_stale):
        overwritten = sorted(at_last - at_first - moving)
        raise Failure(f"something else changed {' and '.join(overwritten)} during the wait. Run the task again.")
    if at_last:
        run.resource.warn(f"it has settled, but differs from the task in {' and '.join(sorted(at_last))}.")
    return False


def _differing(run: Run) -> set[str]:
    """The dotted options that a new run would write."""
    with suppress(Failure):
        return {option for step in run.plan().steps if not step.policy.every_run for option in step.options}
    return set()
