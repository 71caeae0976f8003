"""One task's run: it calls the resource's methods, and keeps the state that they are given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ..aws.client import Client, check_request
from ..aws.model import iam_name
from ..aws.retries import Attempts
from ..compare.plan import Desired, Effect, Harm, Plan, Step
from ..errors import AwsError, Failure
from ..trees import Json, Live, Request, Result
from . import gate
from .ledger import Ledger
from .resource import Resource, State, Write
from .waiting import Probe


class Run:
    def __init__(self, resource: Resource, client: Client, ledger: Ledger) -> None:
        self.resource = resource
        self.waiter = resource.waiter
        self.ledger = ledger
        self._client = client
        self.state = State(Desired(resource.options, Request()))
        # How often the resource has changed under us, or an unanswered call was resent.
        self.recovery_attempts = 0
        # The step whose refusal ended the task.
        self.refused: Step | None = None
        self.approval = None
        if terms := resource.context.approval:
            # An ordinary module compiles what it imports, and most runs have no plan file.
            from .approved_plan import Approval

            self.approval = Approval(resource, client, terms)

    def update(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)

    def read(self) -> Live | None:
        found = self.resource.read(self.state)
        current = self.resource.LIFECYCLE.unless_gone(found)
        self.update(current=current, lingering=None if current else found)
        return current

    def start_over(self) -> None:
        """Nothing of ours is written yet, so what was last read is what the task starts from."""
        self.update(before=self.state.current)

    @property
    def existing(self) -> Live | None:
        """To a planner, a resource that is being deleted is gone."""
        return self.resource.LIFECYCLE.unless_deleting(self.state.current)

    def plan(self) -> Plan:
        return self.resource.plan(self.state.desired, self.existing)

    def adopt(self, plan: Plan) -> None:
        """Make this the plan to carry out, after every check that can be made before a write."""
        resource = self.resource
        for warning in plan.warnings:
            resource.warn(warning)
        for step in plan.steps:
            if not step.perform:
                check_request(step.action, step.params)
        if plan.steps and (found := resource.check(plan, self.state)):
            self.update(findings=self.state.findings | found)
        if not resource.options.keys() & {"wait_timeout", "repeat"}:
            self.waiter.timeout = max(self.waiter.timeout, resource.timeout(plan, self.state))
        steps = self.admitted(plan.steps)
        # The loop has the first plan judged together with the steps that clear its way.
        if self.ledger.begun:
            self.have_approved(replace(plan, steps=steps))
        self.ledger.adopt(replace(plan, steps=steps))

    def have_approved(self, plan: Plan) -> None:
        if self.approval:
            self.approval.judge(plan, self.state)

    def admitted(self, steps: Sequence[Step]) -> list[Step]:
        """The steps with all their effects, if the gate lets them through."""
        steps = [replace(step, effects=[*step.effects, *self._effects(step)]) for step in steps]
        gate.admit(steps, self.resource.options)
        return steps

    def _effects(self, step: Step) -> list[Effect]:
        """A role that may not look for harm can still consent to it. An outage waives nothing."""
        effects: list[Effect] = []
        try:
            effects.extend(self.resource.effects(step, self.state))
        except AwsError as error:
            if not error.is_denial:
                raise
            if not self.resource.options.get(gate.CONSENT):
                error.message += f" To go on without knowing, give {gate.CONSENT}: true."
                raise
            effects.append(Harm("may do harm that could not be checked", names=[iam_name(error.action)]))
        return effects

    def send(self, step: Step) -> Json:
        attempts = Attempts(once=step.policy.once)
        if pacer := self.resource.context.pacer:
            pacer.await_turn(step.action, step.policy.per_second)
            attempts.on_throttle = partial(pacer.on_throttle, step.action, step.policy.per_second)
        gate.clear(step, self.resource.context)
        try:
            if step.perform:
                step.perform(step.params)
            reply = {} if step.perform else self._client.call(step.action, step.params, attempts)
        except BaseException as error:
            if attempts.uncertain or not isinstance(error, Failure):
                self.ledger.unsure = step
            raise
        return self.record(step, reply)

    def record(self, step: Step, reply: Json) -> Json:
        self.ledger.record(step)
        self.update(writes=(*self.state.writes, Write(step, reply)))
        return reply

    def keep(self, watcher: object | None) -> Probe | None:
        """Keep what `watch` or `follow` returned. A probe is handed back, to be polled."""
        if watcher is not None:
            self.update(watchers=(*self.state.watchers, watcher))
        return watcher if callable(watcher) else None

    def write_is_visible(self, step: Step) -> bool:
        """Read again, and tell whether the step has left its mark."""
        current = self.read()
        if step.policy.every_run or (current and self.resource.LIFECYCLE.in_transition(current)):
            return True
        # A plan may hold the same step several times; only the copies still to come may remain.
        to_come = sum(other == step and other is not step for other in self.ledger.pending)
        try:
            return list(self.plan().steps).count(step) <= to_come
        except Failure:
            # A state halfway through the plan need not be one that we would start from.
            return current is not None

    def wait_while(self, probe: Callable[[State], str | None]) -> bool:
        """Read until the probe is content, starting with what was last read. True if that took a wait."""
        polls = 0

        def look() -> str | None:
            nonlocal polls
            polls += 1
            if polls > 1:
                self.read()
            return probe(self.state)

        self.waiter.until(look)
        return polls > 1

    def result(self, steps: Sequence[Step]) -> Result:
        return self.resource.result(replace(self.state, steps=steps))
