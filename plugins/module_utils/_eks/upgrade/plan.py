"""The plan for a whole cluster. It only orders the plans that the cluster, node group and add-on planners make."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..._core.compare.plan import Desired, Plan, Step
from ..._core.compare.planning import predicted_state
from ..._core.errors import Failure
from ..._core.kinds.kind import Kind
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Options, Request, given, pick
from ..addon.catalogue import Offer, order_of, stops_between
from ..addon.kind import ADDON, PURGE_ROLE
from ..addon.resource import OFFER
from ..addon.resource import plan as plan_addon
from ..cluster.kind import CLUSTER, SETTLED
from ..cluster.plan import plan as plan_cluster
from ..common.versions import minor_of, version_of
from ..nodegroup.kind import NODEGROUP
from ..nodegroup.plan import plan as plan_nodegroup
from ..nodegroup.rollout import predicted_rollout
from .addon_problems import has_no_build
from .insights import ADDONS, REFRESH, can_refresh, is_about, is_outdated, status_of
from .node_problems import why_it_stays
from .problems import IGNORE, Problem
from .survey import ORDER, is_behind, is_staying, names_in, versions_between

# In the survey: the task's last step was a refresh of the insights.
JUST_REFRESHED = "just refreshed"
# Likewise: the version that the task is bringing each of these node groups to, by name.
ROLLING = "rolling"
# In what a plan sets: the ids of the insights that it deals with, and the problems that planning has met.
ANSWERED, OBSTACLES = "answered", "obstacles"


def plan(desired: Desired, current: Live | None) -> Plan:
    if current is None:
        return Plan()
    target, start = desired.request["version"], version_of(current["cluster"])
    if start is None:
        raise Failure("the version that it runs now is not known.")
    if minor_of(target) < minor_of(start):
        raise Failure(f"it runs {start}, and {target} would be a downgrade. Only eks_cluster can roll back.")
    way = _Way(desired.options, current)
    # The first version is the present one, at which an interrupted run may have left work.
    for version in versions_between(start, target):
        if version != start:
            way.prepare_addons(version)
            way.move_control_plane(version)
        # New nodes need add-ons that run on their version. The other add-ons follow the nodes.
        way.move_addons(version, only_unfit=True)
        way.move_nodegroups(version)
        way.move_addons(version, only_unfit=False)
    if not way.steps:
        return Plan(sets={OBSTACLES: way.obstacles})
    sets = pick(way.state, "cluster", "nodegroups", "addons") | {ANSWERED: way.answered, OBSTACLES: way.obstacles}
    return Plan(way.steps, versions_in(current), versions_in(way.state), sets)


def versions_in(survey: Json) -> Json:
    return {
        "version": survey["cluster"].get("version"),
        "nodegroups": {group["nodegroupName"]: group.get("version") for group in survey["nodegroups"]},
        "addons": {addon["addonName"]: addon.get("addonVersion") for addon in survey["addons"]},
    }


def subjects_of(steps: Sequence[Step]) -> list[Json]:
    """What each step moves, and where to. Insights are refreshed for the version that follows."""
    subjects: list[Json] = []
    for step in reversed(steps):
        if step.action == REFRESH:
            subjects.append({"resource": "insights", "version": subjects[-1]["version"] if subjects else None})
        else:
            version = step.params.get("version") or step.params["addonVersion"]
            subjects.append({"resource": next(iter(_titles(step)), "control plane"), "version": version})
    return subjects[::-1]


def _titles(step: Step) -> list[str]:
    target = step.target
    return [f"{kind.short_noun} '{target.name}'" for kind in (NODEGROUP, ADDON) if target and target.kind == kind.id]


def addon_target(installed: str, offer: Offer, policy: str) -> str | None:
    """The version to move to, which is never an older one. None to stay."""
    fits = installed in offer.versions
    if fits and policy == "compatible":
        return None
    newer = [version for version in offer.versions if order_of(version) > order_of(installed)]
    wanted = offer.named("latest" if policy == "latest" else "default")
    if wanted in newer:
        return wanted
    return None if fits else next(iter(newer), None)


def _as_part_of_the_way(step: Step) -> Step:
    """It names what it moves. It can take an hour, so what follows is planned again from what is then there."""
    return replace(
        step,
        options=["addon_version" if step.target and step.target.kind == ADDON.id else "version"],
        policy=replace(step.policy, plan_again=True),
        effects=[replace(effect, names=_titles(step)) for effect in step.effects],
    )


class _Way:
    """The steps so far, and the survey as they would leave it."""

    def __init__(self, options: Options, survey: Live) -> None:
        self._options = options
        rolling, first = survey.get(ROLLING, {}), names_in(options, ORDER)
        groups = [one | given(version=rolling.get(one[NODEGROUP.key])) for one in survey["nodegroups"]]
        groups.sort(key=lambda one: [*first, one[NODEGROUP.key]].index(one[NODEGROUP.key]))
        self.state = survey | {"nodegroups": groups, "addons": list(survey["addons"])}
        self._ignored = options.get(IGNORE, [])
        self.steps: list[Step] = []
        self.answered: list[str] = []
        # One for each add-on, by its name.
        self.obstacles: dict[str, Problem] = {}

    def prepare_addons(self, version: str) -> None:
        """An add-on must run on a version before the control plane goes there, so it takes a build for both."""
        for index, addon in self._unfit_addons(version):
            now, then = (self._offer(addon, one) for one in (self.state["cluster"]["version"], version))
            shared = [one for one in now.versions if one in then.versions]
            default = next((one for one in (now.default, then.default) if one in shared), None)
            both = Offer(now.kubernetes, shared, default)
            if target := addon_target(addon["addonVersion"], both, self._options["addon_version"]):
                self._move_addon(index, target, now)
            elif not has_no_build(addon, then):
                self._obstacle(addon, f"has no build that runs on both {now.kubernetes} and {version}")

    def move_control_plane(self, version: str) -> None:
        errors = [
            one for one in self.state["insights"] if (one["kubernetesVersion"], status_of(one)) == (version, "ERROR")
        ]
        accepts_addons = "addons" in self._ignored and self._unfit_addons(version)
        accepted = [one for one in errors if accepts_addons and is_about(one, ADDONS)]
        outdated = [one for one in errors if one not in accepted and is_outdated(one, self.state)]
        is_fresh = self.state.get(JUST_REFRESHED) and not self.steps
        if outdated and can_refresh() and not is_fresh and "insights" not in self._ignored:
            self.steps.append(_as_part_of_the_way(Step(REFRESH, {"clusterName": self.state["cluster"]["name"]})))
            self.answered += [one.get("id") for one in outdated]
        self.answered += [one.get("id") for one in accepted]
        # EKS holds an upgrade to the same insights, unless it is forced.
        force = {"skip_readiness_checks": True} if accepted or "insights" in self._ignored else {}
        moved, _plan = self._move(CLUSTER, plan_cluster, self.state["cluster"], force, Request(version=version))
        self.state["cluster"] = moved | {"platformVersion": PLACEHOLDER}

    def move_nodegroups(self, version: str) -> None:
        options = {"allow_rollback": False, "force_update": self._options["force_update"]}
        for index, group in enumerate(self.state["nodegroups"]):
            if is_staying(group) and is_behind(group, version) and not why_it_stays(self.state, group, version):
                moved = self._move(NODEGROUP, plan_nodegroup, group, options, Request(version=version))
                self.state["nodegroups"][index] = predicted_rollout(*moved)

    def move_addons(self, version: str, only_unfit: bool) -> None:
        for index, addon in self._unfit_addons(version) if only_unfit else self._addons():
            offer = self._offer(addon, version)
            if target := addon_target(addon["addonVersion"], offer, self._options["addon_version"]):
                self._move_addon(index, target, offer)

    def _addons(self) -> list[tuple[int, Live]]:
        addons = enumerate(self.state["addons"])
        return [(index, addon) for index, addon in addons if is_staying(addon) and order_of(addon["addonVersion"])]

    def _unfit_addons(self, version: str) -> list[tuple[int, Live]]:
        return [
            (index, one)
            for index, one in self._addons()
            if one["addonVersion"] not in self._offer(one, version).versions
        ]

    def _offer(self, addon: Json, version: str) -> Offer:
        return self.state["offers"][addon["addonName"], version]

    def _move_addon(self, index: int, target: str, offer: Offer) -> None:
        addon = self.state["addons"][index]
        if stops_between(addon["addonName"], addon["addonVersion"], target, offer) is None:
            self._obstacle(
                addon,
                f"moves one minor version at a time, and AWS lacks one between {addon['addonVersion']} and {target}",
            )
            return
        request = Request(addonVersion=target, resolveConflicts=self._options["resolve_conflicts"])
        self.state["addons"][index], _plan = self._move(
            ADDON, plan_addon, addon, {PURGE_ROLE: False}, request, {OFFER: offer}
        )

    def _obstacle(self, addon: Json, text: str) -> None:
        self.obstacles.setdefault(addon["addonName"], Problem("addons", f"{ADDON.title(addon)} {text}."))

    def _move(
        self,
        kind: Kind,
        planner: Callable[[Desired, Live], Plan],
        current: Live,
        options: Json,
        request: Request,
        facts: Json | None = None,
    ) -> tuple[Live, Plan]:
        part = planner(Desired(Options(options), request, facts or {}), current)
        target = kind.address(kind.name_of(current), current["clusterName"]) if kind.parent else None
        self.steps += [_as_part_of_the_way(replace(step, target=target)) for step in part.steps]
        modified = {"modifiedAt": PLACEHOLDER} if "modifiedAt" in current else {}
        return (predicted_state(part, current) or current) | SETTLED | modified, part
