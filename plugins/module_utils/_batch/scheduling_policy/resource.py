"""A Batch scheduling policy, which shares out the capacity of a job queue."""

from __future__ import annotations

from itertools import pairwise

from ..._core.aws.arns import is_arn
from ..._core.compare.fields import options_of, request_of
from ..._core.compare.plan import Desired, Plan, Step
from ..._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update, refuse
from ..._core.engine.resource import Kept, State
from ..._core.errors import Failure
from ..._core.input.options import STATE, Option
from ..._core.kinds.draft import Draft
from ..._core.trees import Json, Live, Request, Result, dig
from ..job_queue.kind import QUEUE
from .kind import CREATE, FAIR_SHARE, NAME, POLICY, SHARES, TABLE, UPDATE


def plan(desired: Desired, current: Live | None) -> Plan:
    if current is None:
        if desired.absent:
            return Plan()
        return plan_creation(TABLE, desired, lambda request, options: [Step(CREATE, request, options)])
    identity = {"arn": current["arn"]}
    if desired.absent:
        return plan_deletion(TABLE, current, [Step("batch:DeleteSchedulingPolicy", identity, ["state"])])
    changes = changes_in_place(TABLE, desired, current)
    if not changes:
        return plan_update(TABLE, desired, current, [], [])
    if "quotaSharePolicy" in current:
        refuse(changes, "AWS cannot turn a quota share policy into a fair-share policy", TABLE.way_out)
    # AWS does not say that an update keeps the settings that it omits, so all are sent.
    settings = current.get(FAIR_SHARE, {}) | request_of(changes)[FAIR_SHARE]
    step = Step(UPDATE, identity | {FAIR_SHARE: settings}, options_of(changes))
    return plan_update(TABLE, desired, current, changes, [step])


class SchedulingPolicy(Kept):
    KIND = POLICY
    OPTIONS = TABLE.options() | {"state": STATE, "wait_timeout": Option(int, default=600)}
    plan = staticmethod(plan)

    @classmethod
    def exported(cls, draft: Draft) -> None:
        if "quotaSharePolicy" in draft.live:
            draft.dropped = "which shares by quota"

    def validate(self) -> None:
        if is_arn(reference := self.options[NAME]) and ":scheduling-policy/" not in reference:
            raise Failure(f"{NAME} must be a name or the ARN of a scheduling policy, not '{reference}'.")

    def request(self) -> Request:
        request = super().request()
        _refuse_overlaps([share["shareIdentifier"] for share in dig(request, SHARES) or []])
        return request

    def look_up(self, request: Request, current: Live | None) -> Desired:
        if current is None and is_arn(reference := self.options[NAME]):
            raise Failure(f"these credentials find no {reference}. To create one, give its name, not an ARN.")
        return super().look_up(request, current)

    def check(self, plan: Plan, state: State) -> Json:
        return {"queue_is_leaving": self.absent and state.current and self._check_queues(state.current["arn"])}

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        if after is not None and plan.kind == "create":
            settings: Json = {"shareDecaySeconds": 0, "computeReservation": 0, "shareDistribution": []}
            after = Live({"tags": {}} | after | {FAIR_SHARE: settings | after.get(FAIR_SHARE, {})})
        return super().predict(after, plan, state)

    def busy(self, state: State) -> str | None:
        current = state.current
        return self._check_queues(current["arn"]) if current and state.findings.get("queue_is_leaving") else None

    def _check_queues(self, arn: str) -> str | None:
        """AWS deletes no policy that a queue uses. Fail over queues that stay, and name one to wait for."""
        queues = []
        with self.advisory("look for job queues that use it"):
            queues = [queue for queue in QUEUE.all(self.aws) if queue.get("schedulingPolicyArn") == arn]
        if staying := [f"'{QUEUE.name_of(queue)}'" for queue in queues if queue.get("status") != "DELETING"]:
            self.refuse_obstacle(
                f"it cannot be deleted while job queues use it: {', '.join(staying)}."
                " Delete them, or give them another scheduling_policy_arn.",
            )
        return f"job queue '{QUEUE.name_of(queues[0])}' is DELETING" if queues else None

    def result(self, state: State) -> Result:
        shown: Json | None = None if self.absent else state.current
        shown = shown or next((step.params for step in state.steps if step.action == CREATE), None)
        return Result({"scheduling_policy": shown and TABLE.in_snake_case(shown)})


def _refuse_overlaps(identifiers: list[str]) -> None:
    # In this order, a prefix comes just before the first identifier that it covers.
    ordered = sorted(identifiers, key=lambda identifier: (identifier.removesuffix("*"), not identifier.endswith("*")))
    for one, other in pairwise(ordered):
        if one == other or (one.endswith("*") and other.startswith(one[:-1])):
            raise Failure(f"the share identifiers '{one}' and '{other}' of share_distribution overlap.")
