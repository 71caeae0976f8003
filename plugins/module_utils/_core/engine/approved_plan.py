"""The gate's part in approved plans: a preview records each change, and a bound run makes only recorded ones."""

from __future__ import annotations

import uuid
from dataclasses import replace

from ..approval.digests import Digester, hash_of
from ..approval.records import Proposal, about, is_in_place, objection, record_of, replaced_by
from ..aws.client import Client
from ..compare.hiding import hidden_in
from ..compare.plan import Plan
from ..errors import Failure
from ..input.connection import CONNECTION_OPTIONS
from ..notes import UNHEARD
from ..trees import Json, Live, given, without
from .resource import Resource, State

_CLAIMS, _REVISIONS, _FORESEEN = "approval:claim", "approval:revision", "approval:foreseen"


class Approval:
    """One run's standing with `Context.approval`."""

    def __init__(self, resource: Resource, client: Client, terms: Json) -> None:
        self._resource = resource
        self._client = client
        self._terms = terms
        self._notes = resource.context.notes
        self._secret = bool(terms.get("secret"))
        self._claimant = uuid.uuid4().hex
        # The approved record that covers the task, and the one that a preview makes for the next plan.
        self._covering: Json | None = None
        self._recorded: Json | None = None

    def judge(self, plan: Plan, state: State) -> None:
        """Fails unless the plan is approved, or there is no approved plan."""
        if not plan.steps:
            return
        proposal, digester = self._proposal(plan, state), self._digester()
        if self._covering:
            self._judge_again(self._covering, proposal, digester, state)
        elif self._terms.get("records") is not None:
            self._covering = self._cover(proposal, digester)
        if self._resource.context.check_mode and self._terms.get("recording"):
            self._recorded = record_of(proposal, digester)
        if self._resource.context.check_mode:
            written = None if plan.kind != "update" else [*plan.before, *plan.after]
            self._notes.add(self._foreseen_topic(), {"written": written})

    def finish(self, state: State, change: Json | None) -> Json:
        """What the task's `change` should carry. `change` is None if nothing was written or planned."""
        if self._covering and not change:
            self._notes.add(_CLAIMS, {"id": self._covering["id"], "by": self._claimant, "withdrawn": True})
        self._note_revision(state, change)
        return given(record=self._recorded, id=self._covering["id"] if self._covering else None)

    def _cover(self, proposal: Proposal, digester: Digester) -> Json:
        if self._terms.get("only_checks") and not self._resource.context.check_mode:
            raise Failure("it has check_mode: false, but a run that checks an approved plan writes nothing.")
        named = self._about_it(digester)
        if not named:
            raise _refusal(f"the plan has no change for it, and the task would call {proposal.steps[0].action}")
        here = [record for record in named if is_in_place(record, proposal, digester)]
        if not here:
            place = f"account {proposal.account}, region {proposal.region}"
            raise _refusal(f"its change was approved for another account or region than {place}")
        # The record that is most like the proposal gives the most telling objection.
        actions = {step.action for step in proposal.steps}
        here.sort(key=lambda record: len(actions - {step["action"] for step in record["steps"]}))
        objections = [objection(record, proposal, digester) for record in here]
        fitting = [record for record, why in zip(here, objections, strict=True) if why is None]
        if not fitting:
            raise _refusal(str(objections[0]))
        # Two tasks may register equal revisions, and later steps know each by the task that registered it.
        if len(fitting) > 1:
            fitting.sort(key=lambda record: not self._is_registered_by_task(record, digester))
        if covering := next((record for record in fitting if not proposal.is_action or self._claim(record)), None):
            return covering
        raise _refusal(f"it would run more often than was planned, which is {len(fitting)} in a run")

    def _is_registered_by_task(self, record: Json, digester: Digester) -> bool:
        options = without(self._resource.options, *CONNECTION_OPTIONS)
        return bool(record.get("registers")) and digester.matches(record["registers"], options)

    def _judge_again(self, record: Json, proposal: Proposal, digester: Digester, state: State) -> None:
        """A later plan of the same task. Once that has written, the live values and their effects are its own."""
        if state.writes:
            # An action that AWS has carried out in part asks again for the rest.
            begun = {write.step.action for write in state.writes if write.step.policy.every_run}
            rest = [step for step in proposal.steps if not (step.policy.plan_again and step.action in begun)]
            proposal = replace(proposal, steps=[replace(step, effects=()) for step in rest], replaced={})
        if why := objection(record, proposal, digester):
            raise _refusal(why)

    def _claim(self, record: Json) -> bool:
        """Hosts run side by side, so each adds its claim and then looks whose came first."""
        if any(note.get("acts") for note in self._notes.read(UNHEARD)):
            raise _refusal("an earlier action ran in the background on another host, so actions cannot be counted")
        if self._holder(record):
            return False
        self._notes.add(_CLAIMS, {"id": record["id"], "by": self._claimant})
        # A task with `poll: 0` may have outlived the notes.
        return self._holder(record) in (self._claimant, None)

    def _holder(self, record: Json) -> str | None:
        claims = [claim for claim in self._notes.read(_CLAIMS) if claim["id"] == record["id"]]
        withdrawals = [index for index, claim in enumerate(claims) if claim.get("withdrawn")]
        return next((claim["by"] for claim in claims[withdrawals[-1] + 1 if withdrawals else 0 :]), None)

    def _proposal(self, plan: Plan, state: State) -> Proposal:
        resource = self._resource
        replaced = replaced_by(plan)
        if plan.kind == "delete":
            moving = {field.option for field in resource.TABLE.fields if field.moves_by_itself}
            replaced = {path: value for path, value in replaced.items() if ".".join(path) not in moving}
        foreseen = self._foreseen_options(state)
        identity = self._client.identity_if_known()
        return Proposal(
            resource.label,
            identity.account if identity else None,
            self._client.region,
            plan.kind,
            plan.steps,
            {path: value for path, value in replaced.items() if foreseen is not None and path[0] not in foreseen},
            [option for option, value in plan.before.items() if hidden_in({option: value})],
            all_live=foreseen == set(),
            secret=self._secret,
        )

    def _foreseen_options(self, state: State) -> set[str] | None:
        """The options whose present values are predictions, and so cannot be held against AWS. None stands for all."""
        predictions = self._resource.aws.predictions
        if not predictions.used:
            return set()
        earlier = [note["written"] for note in self._notes.read(self._foreseen_topic())]
        if None in earlier or (not earlier and state.current in predictions.seen):
            return None
        return {option for written in earlier for option in written}

    def _note_revision(self, state: State, change: Json | None) -> None:
        """A preview guesses a new revision's number, so later steps know it by the task that registers it."""
        resource, current = self._resource, state.current or Live()
        if "revision" not in current or resource.absent or (change and change["action"] != "create"):
            return
        digester, options = self._digester(), without(resource.options, *CONNECTION_OPTIONS)
        if not change:
            # An interrupted run may have registered it.
            own = (record for record in self._about_it(digester) if self._is_registered_by_task(record, digester))
            registers = next(own, {}).get("registers")
        elif self._covering:
            registers = self._covering.get("registers")
        else:
            registers = digester.of(options, self._secret or bool(hidden_in(options)))
        if registers and self._recorded:
            self._recorded["registers"] = registers
        if registers and (not change or current != state.before):
            name = str(current.get(resource.TABLE.arn)).rpartition("/")[2]
            stand_in = f"revision {hash_of(registers)}"
            self._notes.add(_REVISIONS, {"region": self._client.region, "name": name, "stand_in": stand_in})

    def _about_it(self, digester: Digester) -> list[Json]:
        return about(self._terms.get("records") or [], self._resource.label, digester)

    def _foreseen_topic(self) -> str:
        name = Digester(self._terms["salt"], {}).of([self._resource.label, self._client.region], self._secret)
        return f"{_FORESEEN} {hash_of(name)}"

    def _digester(self) -> Digester:
        notes = [note for note in self._notes.read(_REVISIONS) if note["region"] == self._client.region]
        # The task that registered a revision names it, and not a later one that finds it.
        return Digester(self._terms["salt"], {note["name"]: note["stand_in"] for note in reversed(notes)})


def _refusal(why: str) -> Failure:
    return Failure(f"refused by the approved plan: {why}. Preview again, and have the new plan approved.")
