"""The plan for a task definition."""

from __future__ import annotations

from dataclasses import replace

from ..._core.aws.arns import name_of
from ..._core.compare.effects import Disruption
from ..._core.compare.plan import Desired, Plan, Policy, Step
from ..._core.errors import KnownError
from ..._core.trees import Live, Request, without
from ..._shared.revision_plans import ACTIVE_ARNS, BASE, NAMES_REVISION, Revisions
from .kind import NO_MODE, REGISTER, TABLE, TAGS, comparable

_FAMILY_BUSY = KnownError("ClientException", "Too many concurrent attempts", retry_for=60)


def _register(request: Request, options: list[str]) -> Step:
    params = without(request, "networkMode") if request["networkMode"] == NO_MODE else request
    return Step(REGISTER, params, options, Policy(retry_on=[_FAMILY_BUSY], once=True, per_second=1))


def _deregister(arn: str) -> Step:
    return Step("ecs:DeregisterTaskDefinition", {"taskDefinition": arn}, ["state"], Policy(per_second=1))


REVISIONS = Revisions(TABLE, TAGS, 64, comparable, _register, _deregister, ("network_mode", "runtime_platform"))


def plan(desired: Desired, current: Live | None) -> Plan:
    revision = _plan_revision(desired, current)
    return revision + _plan_pruning(desired, current, revision.kind == "create") if current else revision


def _plan_revision(desired: Desired, current: Live | None) -> Plan:
    """The facts: the `newest` revision, which a named one that is missing follows, and the `superseded` number."""
    facts = desired.facts
    if facts.get(NAMES_REVISION) and current is None:
        return REVISIONS.plan_revision(desired, facts["newest"], ["revision"])
    if current and current["revision"] <= facts.get("superseded", 0):
        return REVISIONS.plan_revision(desired, current, ["force_create"])
    return REVISIONS.plan(desired, current)


def _plan_pruning(desired: Desired, current: Live, registering: bool) -> Plan:
    """Nothing is pruned without the fact `needed`: the revisions that services and schedules depend on."""
    if "needed" not in desired.facts:
        return Plan()
    active = current[ACTIVE_ARNS]
    own = [desired.facts.get(BASE), None if registering else current]
    spared = {*desired.facts["needed"], *(name_of(revision[TABLE.arn]) for revision in own if revision)}
    older = active[: max(0, len(active) + registering - desired.options["keep_revisions"])]
    surplus = [arn for arn in older if name_of(arn) not in spared]
    steps = [
        replace(_deregister(arn), options=["keep_revisions"], effects=[Disruption("deregisters revisions", 1)])
        for arn in surplus
    ]
    return Plan(steps, {"old_revisions": [*map(name_of, surplus)]}, {"old_revisions": []}) if steps else Plan()
