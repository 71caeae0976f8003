"""The record of a task's steps, from which `changed`, `plan` and the diff are told."""

from __future__ import annotations

from collections.abc import Iterable

from ..compare.plan import MOST_NAMES, Disruption, Leftover, Plan, Step, summed
from ..trees import Json, given, without


def causes_of(steps: Iterable[Step]) -> set[str]:
    """The top-level options that caused the steps."""
    return {option.partition(".")[0] for step in steps for option in step.options}


class Ledger:
    def __init__(self, no_log: bool = False) -> None:
        self._no_log = no_log
        self.done: list[Step] = []
        self.pending: list[Step] = []
        # The step whose call went unanswered, until a read shows what became of it.
        self.unsure: Step | None = None
        self.plan = Plan()
        # Whether the task got past its checks, to where it writes and waits.
        self.begun = False

    def adopt(self, plan: Plan) -> None:
        """Go on from a new plan. An option that was already written keeps its first "before"."""
        written = self._written()
        steps = [*(step for step in self.plan.steps if step in self.done), *plan.steps]
        kind = self.plan.kind if len(steps) > len(plan.steps) else plan.kind
        # The defaults that AWS gave a new resource were never the user's.
        is_new = self.plan.kind == kind == "create" and len(steps) > len(plan.steps)
        before = self.plan.before if is_new else plan.before | written.before
        self.plan = Plan(steps, before, written.after | plan.after, kind=kind)
        self.pending = list(plan.steps)

    def record(self, step: Step) -> None:
        self._strike(step)
        self.done.append(step)
        self.unsure = None

    def drop(self, step: Step) -> None:
        """The step's effect is there. If our call went unanswered, it is taken to have caused it."""
        if self.unsure:
            self.record(step)
        else:
            self._strike(step)

    def _strike(self, step: Step) -> None:
        if step in self.pending:
            self.pending.remove(step)

    def take_back(self) -> None:
        """The last call was accepted but did nothing."""
        self.pending.insert(0, self.done.pop())

    def report(self, label: str, with_diff: bool) -> Json:
        """For a task that ended well. In check mode every step is still pending."""
        steps = [*self.done, *self.pending]
        result = {"changed": bool(steps), "plan": _summaries(steps)} | self._change(steps, label)
        return result | (_diff(self.plan, label) if with_diff and steps else {})

    def report_failure(self, label: str, with_diff: bool) -> Json:
        result = {
            "changed": bool(self.done or self.unsure),
            "plan": _summaries([*self.done, *self.pending]),
            "steps_done": _summaries(self.done),
        }
        result |= self._change([*self.done, self.unsure] if self.unsure else self.done, label)
        return result | (_diff(self._written(), label) if with_diff and self.done else {})

    def _change(self, steps: list[Step], label: str) -> Json:
        """The steps as one line of a summary."""
        if not steps:
            return {}
        effects = [effect for step in steps for effect in step.effects]
        if self.plan.kind == "delete":
            effects.insert(0, Disruption("deletes"))
        # The plan shows these under no_log too.
        most_names = 0 if self._no_log else MOST_NAMES
        leftovers = summed(effects, Leftover)
        return {
            "change": {
                "resource": label,
                "action": self.plan.kind,
                "options": list(dict.fromkeys(option for step in steps for option in step.options)),
                "disruptions": [effect.in_words(most_names) for effect in summed(effects, Disruption)],
            }
            | given(left_behind=[effect.in_words(most_names) for effect in leftovers] or None)
        } | given(left_behind=[effect.in_words(None) for effect in leftovers] or None)

    def in_words(self) -> str:
        """What a failure's message should add."""
        done = f" Already done: {', '.join(dict.fromkeys(step.action for step in self.done))}." if self.done else ""
        return done + (f" {self.unsure.action} went unanswered and may have taken effect." if self.unsure else "")

    def _written(self) -> Plan:
        """The part of the diff that the steps done so far account for."""
        if not any(step in self.plan.steps for step in self.done):
            return Plan()
        untouched = causes_of(self.plan.steps) - causes_of(self.done)
        return Plan((), without(self.plan.before, *untouched), without(self.plan.after, *untouched))


def _summaries(steps: list[Step]) -> list[Json]:
    return [{"action": step.action, "options": list(step.options)} for step in steps]


def _diff(plan: Plan, label: str) -> Json:
    return {"diff": {"before_header": label, "after_header": label, "before": plan.before, "after": plan.after}}
