"""The steps around an update that must wait for the jobs on the instances."""

from __future__ import annotations

from dataclasses import replace

from ..._core.compare.plan import Desired, Plan, Step, retrying
from ..._core.compare.tags import tags_of
from ..._core.trees import Json, Live, without
from ..common.kinds import BEING_MODIFIED
from .kind import TABLE, UPDATE

# A run that ends during the drain leaves the environment disabled. This tag tells the next run to enable it again.
MARK = "gantry.aws:draining"


def is_marked(current: Json) -> bool:
    return MARK in tags_of(current)


def resumes(desired: Desired, current: Live) -> bool:
    """Another task, such as one that only sets a size, must not end a drain that is under way."""
    return is_marked(current) and bool(desired.options.get("drain") or "state" in desired.request)


def around(update: Step, desired: Desired, current: Live) -> list[Step]:
    """Disable, and then update and enable in one call. The resource waits for the jobs between the two."""
    enabled = current.get("state") != "DISABLED"
    marks = enabled and "state" not in desired.request
    params = without(update.params, "state")
    if marks or desired.request.get("state") == "ENABLED":
        params["state"] = "ENABLED"
    steps = [replace(update, params=params)]
    if enabled:
        disable = {"computeEnvironment": params["computeEnvironment"], "state": "DISABLED"}
        steps.insert(0, Step(UPDATE, disable, ["drain"], retrying(BEING_MODIFIED)))
    if marks:
        mark = {"resourceArn": current[TABLE.arn], "tags": {MARK: "enable afterwards"}}
        steps = [Step("batch:TagResource", mark, ["drain"]), *steps, _unmark(current)]
    return steps


def with_mark_removed(plan: Plan, current: Live) -> Plan:
    return plan + Plan([_unmark(current)], sets={"tags": without(plan.sets.get("tags", tags_of(current)), MARK)})


def _unmark(current: Live) -> Step:
    return Step("batch:UntagResource", {"resourceArn": current[TABLE.arn], "tagKeys": [MARK]}, ["drain"])
