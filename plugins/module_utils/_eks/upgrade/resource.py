"""The upgrade of a whole cluster. What it reads and plans from is a survey."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ..._core.compare.fields import Field, Table
from ..._core.compare.plan import Desired, Plan, Step
from ..._core.engine.resource import Resource, State
from ..._core.engine.waiting import Probe
from ..._core.errors import Failure
from ..._core.input.limits import check_range
from ..._core.input.options import Option, Raw
from ..._core.kinds.kind import Lifecycle
from ..._core.trees import Json, Live, Request, Result
from ..addon.catalogue import order_of
from ..addon.kind import ADDON
from ..cluster.kind import CHANGE_VERSION, CLUSTER, health_issues, read_cluster
from ..cluster.lookups import check_offered
from ..common.child_kind import CHILD_LIFECYCLE
from ..common.updates import UpdateWatch
from ..common.versions import kubernetes_version
from ..nodegroup.kind import NODEGROUP
from . import addon_problems, node_problems, readiness, rollouts
from .insights import REFRESH, refresh_progress
from .plan import ANSWERED, JUST_REFRESHED, OBSTACLES, ROLLING, plan, subjects_of, versions_in
from .problems import IGNORE, IGNORE_OPTION, Checker, Problem
from .survey import ORDER, SKIP, is_behind, is_staying, read_survey

SECONDS_FOR_A_STEP = 3600
_KINDS = (NODEGROUP, ADDON)


def _at_work(survey: Live, besides: Sequence[str] = ()) -> str | None:
    """`besides` are the titles of children that do not count."""
    if CLUSTER.lifecycle.in_transition(survey["cluster"]):
        return f"the control plane is {survey['cluster']['status']}"
    for kind in _KINDS:
        for child in filter(kind.lifecycle.in_transition, survey[kind.plural]):
            if kind.title(child) not in besides:
                return f"{kind.title(child)} is {child['status']}"
    return None


def _titled(title: str, watch: Probe) -> str | None:
    try:
        status = watch()
    except Failure as failure:
        failure.message = f"{title}: {failure.message}"
        raise
    return status and f"{title}: {status}"


class Upgrade(Resource):
    NOUN = "EKS cluster"
    TIMEOUT = SECONDS_FOR_A_STEP
    TABLE = Table(
        CHANGE_VERSION,
        Field("name", Option(str, required=True, aliases=("cluster_name",))),
        Field("version", Option(Raw, required=True, refuses_empty=True)),
    )
    OPTIONS = {
        **TABLE.options(),
        "addon_version": Option(str, default="default", choices=("default", "latest", "compatible")),
        "resolve_conflicts": Option(str, default="PRESERVE", choices=("PRESERVE", "OVERWRITE", "NONE")),
        "force_update": Option(bool, default=False),
        ORDER: [str],
        SKIP: [str],
        "concurrency": Option(int, default=1),
        **IGNORE_OPTION,
        "wait": Option(bool, default=True),
        "wait_timeout": int,
    }
    LIFECYCLE = Lifecycle(
        busy=("UPDATING",),
        races=(*CLUSTER.lifecycle.races, *CHILD_LIFECYCLE.races),
        status=lambda survey: "UPDATING" if _at_work(survey) else "ACTIVE",
        # Another run may overtake any of the steps.
        max_recovery_attempts=100,
    )
    plan = staticmethod(plan)

    @property
    def _checker(self) -> Checker:
        return Checker(self, self.options.get(IGNORE, []))

    def validate(self) -> None:
        check_range(self.options["concurrency"], 1, None, "concurrency")
        self.refuse_blank(SKIP, "every node group would be replaced")
        self.refuse_blank(ORDER, "no node group would go first")

    def request(self) -> Request:
        return Request(version=kubernetes_version(self.options["version"], self.context.warn))

    def read(self, state: State) -> Live | None:
        cluster, target = read_cluster(self.aws, self.name), state.desired.request["version"]
        if not (cluster := CLUSTER.lifecycle.unless_deleting(cluster)):
            raise Failure("it has been deleted meanwhile." if state.current else "it does not exist.")
        if state.current is None and is_behind(cluster, target):
            # Before the survey, which would look up builds for every version up to a mistyped one.
            check_offered(self, target, cluster)
        return read_survey(self._checker, cluster, target) | {
            JUST_REFRESHED: bool(state.writes) and state.writes[-1].step.action == REFRESH,
            ROLLING: {one.name: one.version for one in rollouts.under_way(state)},
        }

    def look_up(self, request: Request, current: Live | None) -> Desired:
        survey = current or Live()
        rollouts.check_names(self.options, survey)
        unmanaged = node_problems.find_unmanaged(self, survey, request["version"])
        desired = Desired(self.options, request, {"unmanaged": unmanaged})
        if not (way := self.plan(desired, survey)).steps:
            # An add-on that cannot be moved leaves nothing to do, which is no success.
            self._checker.refuse(list(way.sets[OBSTACLES].values()), f"to {request['version']}", steps=[], not_moved=[])
        return desired

    def check(self, plan: Plan, state: State) -> Json | None:
        done, first = [write.step for write in state.writes], plan.steps[0]
        if first in done and first.action != REFRESH:
            # Planning again would otherwise replace the same nodes until the deadline.
            subject = subjects_of(plan.steps)[0]
            raise Failure("AWS took the step to {version} for {resource}, but does not show it.".format(**subject))
        found: Json = {"steps": [*done, *plan.steps]}
        # Once it has begun, it stops only where everything runs one version.
        if state.current and (not done or first.action == CHANGE_VERSION):
            found["problems"] = self._find_problems(plan, state, state.current)
            goal = f"from {state.current['cluster']['version']} to {state.desired.request['version']}"
            report = self._report_of(state.current | plan.sets, found["steps"], state)
            self._checker.refuse(found["problems"], goal, **report)
        return found

    def _find_problems(self, plan: Plan, state: State, current: Live) -> list[Problem]:
        checker, target = self._checker, state.desired.request["version"]
        insights = [one for one in current["insights"] if one.get("id") not in plan.sets[ANSWERED]]
        survey = current | {"insights": insights}
        moving = {step.target.name for step in plan.steps if step.target and step.target.kind == NODEGROUP.id}
        if not state.writes:
            rollouts.check_canaries_move(self.options, survey, moving, target)
        # Once the control plane has moved, other nodes lag because of this task, which has allowed for that.
        has_moved = state.reply_to(CHANGE_VERSION) is not None
        return readiness.in_order(
            readiness.of_control_plane(checker, survey, target, plan.sets["nodegroups"], lag=1),
            () if has_moved else node_problems.of_other_kubelets(checker, survey, target, lag=1),
            readiness.of_rollouts(checker, (one for one in survey["nodegroups"] if one[NODEGROUP.key] in moving)),
            rollouts.problems_of_canaries(self.options, survey, moving),
            plan.sets[OBSTACLES].values(),
            addon_problems.of_updates(checker, survey, plan.steps),
        )

    def timeout(self, plan: Plan, state: State) -> float:
        return self.waiter.elapsed() + SECONDS_FOR_A_STEP * len(plan.steps)

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        cluster, before = plan.sets["cluster"], state.before or Live()
        if cluster != before["cluster"]:
            CLUSTER.record(self.aws, cluster["name"], "", cluster)
        for kind in _KINDS:
            for child in plan.sets[kind.plural]:
                if child not in before[kind.plural]:
                    kind.record(self.aws, kind.name_of(child), cluster["name"], child)
        return after

    def busy(self, state: State) -> str | None:
        if not (survey := state.current):
            return None
        upcoming = next(iter(self.plan(state.desired, survey).steps), None) if survey.get(ROLLING) else None
        own = [NODEGROUP.title({NODEGROUP.key: name}) for name in survey.get(ROLLING, ())]
        return (
            rollouts.holding_back(state, survey, upcoming) or _at_work(survey, own) or self._recovering(survey, state)
        )

    def _recovering(self, survey: Live, state: State) -> str | None:
        """What was updated may be DEGRADED until its pods or nodes start. One that was so before is not awaited."""
        updated = {write.step.target for write in state.writes}
        for kind in _KINDS:
            first = (state.before or survey)[kind.plural]
            healthy = {kind.name_of(child) for child in first if child.get("status") != "DEGRADED"}
            for child in survey[kind.plural]:
                name = kind.name_of(child)
                is_new_trouble = child.get("status") == "DEGRADED" and name in healthy
                if is_new_trouble and kind.address(name, child["clusterName"]) in updated:
                    return f"{kind.title(child)} is DEGRADED ({health_issues(child) or 'no reason given'})"
        return None

    def follow(self, step: Step, reply: Json, state: State) -> object | None:
        watch: Probe = UpdateWatch(self, state, step, reply.get("update", {}))
        if step.action == REFRESH:
            watch = partial(refresh_progress, self.aws, step.params["clusterName"])
        number, steps = len(state.writes), state.findings["steps"]
        subject = subjects_of([step, *steps[number:]])[0]
        probe = partial(_titled, "step {} of {}, {resource} to {version}".format(number, len(steps), **subject), watch)
        if step.target and step.target.kind == NODEGROUP.id:
            return rollouts.Rollout(step.target.name, subject["version"], probe)
        return probe

    def progress(self, state: State) -> str | None:
        return self.busy(state)

    def explain(self, failure: Failure, step: Step | None, state: State) -> None:
        if running := [f"'{one.name}'" for one in rollouts.under_way(state)]:
            failure.message += f" EKS goes on replacing the nodes of {', '.join(running)}."
        if state.writes and state.before and state.current and self.context.diff:
            # The plan's diff is of the whole way.
            sides = {"before": versions_in(state.before), "after": versions_in(state.current)}
            failure.details["diff"] = {"before_header": self.label, "after_header": self.label, **sides}

    def result(self, state: State) -> Result:
        survey = state.current or Live()
        end = survey | self.plan(state.desired, survey).sets
        # A plan that another run has carried out is no part of this one.
        report = self._report_of(end, state.findings["steps"] if state.steps else [], state)
        skipped = [NODEGROUP.title({NODEGROUP.key: name}) for name in survey[SKIP]]
        for item in report["not_moved"]:
            if item["resource"] not in skipped and (state.steps or item not in state.desired.facts["unmanaged"]):
                self.warn(f"does not move {item['resource']}: {item['reason']}.")
        for kind in _KINDS:
            for child in survey[kind.plural]:
                if child.get("status") in kind.lifecycle.failed:
                    self.warn(f"{kind.title(child)} is {child['status']}. {health_issues(child)}".strip())
        problems = self._checker.shown(state.findings.get("problems", []))
        return Result(name=survey["cluster"]["name"], problems=problems, **versions_in(survey), **report)

    def _report_of(self, end: Json, steps: Sequence[Step], state: State) -> Json:
        """`end` is the survey as the plan would leave it."""
        target = state.desired.request["version"]
        left = [
            (NODEGROUP.title(group), node_problems.why_it_stays(end, group, target))
            for group in filter(is_staying, end["nodegroups"])
            if is_behind(group, target) and group[NODEGROUP.key] not in end.get(ROLLING, ())
        ]
        for addon in filter(is_staying, end["addons"]):
            version, offer = addon.get("addonVersion", ""), end["offers"][addon[ADDON.key], target]
            if order_of(version) and version not in offer.versions:
                left.append((ADDON.title(addon), f"it cannot reach a build for {target}"))
        return {
            "steps": [subject | {"done": at < len(state.writes)} for at, subject in enumerate(subjects_of(steps))],
            "not_moved": [*({"resource": one, "reason": why} for one, why in left), *state.desired.facts["unmanaged"]],
        }
