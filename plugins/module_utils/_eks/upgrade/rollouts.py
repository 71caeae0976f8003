"""Which node groups replace their nodes at the same time. Those of nodegroup_order go first, and each goes alone."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ..._core.compare.plan import Step
from ..._core.engine.resource import State
from ..._core.engine.waiting import Probe
from ..._core.errors import Failure
from ..._core.names import suggestion
from ..._core.trees import Live, Options
from ..cluster.kind import health_issues
from ..common.updates import MAX_MISSES
from ..nodegroup.kind import NODEGROUP
from .node_problems import why_it_stays
from .problems import Problem
from .survey import ORDER, SKIP, is_behind, names_in


@dataclass
class Rollout:
    """Watches one group's update. It is no probe itself, so that the next step may begin beside it."""

    name: str
    version: str
    probe: Probe
    has_ended: bool = False
    # Polls since the update succeeded.
    polls: int = 0

    def poll(self, survey: Live) -> str | None:
        try:
            if status := None if self.polls else self.probe():
                return status
        except Failure:
            self.has_ended = True
            raise
        group = next((one for one in survey["nodegroups"] if NODEGROUP.name_of(one) == self.name), Live())
        # Only a read that follows the update tells how the group has come out, and even that may lag.
        if self.polls and not (is_behind(group, self.version) or group.get("status") == "UPDATING"):
            self.has_ended = True
            return None
        self.polls += 1
        self.has_ended = self.polls > MAX_MISSES
        return f"node group '{self.name}' has its new nodes"


def under_way(state: State) -> list[Rollout]:
    return [one for one in state.watchers if isinstance(one, Rollout) and not one.has_ended]


def holding_back(state: State, survey: Live, upcoming: Step | None) -> str | None:
    """Why the upcoming step, or the end of the task, has to wait for rollouts. Raises if one has failed."""
    statuses = [(rollout, rollout.poll(survey)) for rollout in under_way(state)]
    options, running = state.desired.options, [rollout for rollout, status in statuses if status]
    if upcoming and upcoming.target and upcoming.target.kind == NODEGROUP.id and len(running) < options["concurrency"]:
        names = {upcoming.target.name, *(rollout.name for rollout in running)}
        if names.isdisjoint(names_in(options, ORDER)):
            return None
    return "; ".join(status for _rollout, status in statuses if status) or None


def check_names(options: Options, survey: Live) -> None:
    """A misspelt name would let the group that it meant go with all the others."""
    known = [NODEGROUP.name_of(group) for group in survey["nodegroups"]]
    for option in (ORDER, SKIP):
        for name in names_in(options, option):
            if name not in known:
                raise Failure(f"{option} names '{name}', which is none of its node groups.{suggestion(name, known)}")
    if both := [name for name in names_in(options, ORDER) if name in survey[SKIP]]:
        raise Failure(f"node group '{both[0]}' is in both {ORDER} and {SKIP}. Remove it from one.")


def check_canaries_move(options: Options, survey: Live, moving: Collection[str], version: str) -> None:
    """A group that cannot go first would hold nothing back."""
    for group in survey["nodegroups"] if moving else []:
        name = NODEGROUP.name_of(group)
        is_left = name in names_in(options, ORDER) and name not in moving and is_behind(group, version)
        if is_left and (why := why_it_stays(survey, group, version)):
            raise Failure(f"{ORDER} names '{name}', which cannot go first: {why}. Move it yourself, or name another.")


def problems_of_canaries(options: Options, survey: Live, moving: Collection[str]) -> Iterator[Problem]:
    """A group that an earlier run moved first, and that came out badly, still holds the others back."""
    for group in survey["nodegroups"] if moving else []:
        name = NODEGROUP.name_of(group)
        has_moved = name not in moving and not is_behind(group, survey["cluster"]["version"])
        if name in names_in(options, ORDER) and has_moved and group.get("status") == "DEGRADED":
            reason = health_issues(group) or "no reason given"
            yield Problem("node_health", f"{NODEGROUP.title(group)} went first and is DEGRADED: {reason}.")
