"""The latest deployments of several ECS services: waiting for them, continuing them and rolling them back."""

from __future__ import annotations

from dataclasses import replace

from ..._core.aws.arns import name_of
from ..._core.aws.model import has_operation, upgrade_hint
from ..._core.compare.fields import Table
from ..._core.compare.plan import Desired, Plan, Step
from ..._core.compare.planning import predicted_state
from ..._core.engine.resource import Resource, State
from ..._core.engine.waiting import READ_LAG
from ..._core.errors import AwsError, Failure, KnownError
from ..._core.input.limits import check_range
from ..._core.input.options import Option
from ..._core.kinds.kind import Lifecycle
from ..._core.trees import Json, Live, Request, Result, dig
from ..._shared.logs import LOG_OPTIONS, check_log_lines
from ..._shared.revision_names import family_of
from ..service.diagnosis import StopReasons
from ..service.kind import SERVICE
from ..service.lookups import ServicesTask
from ..service.plan import UPDATE
from ..service.prediction import settled
from ..service.reading import PREDICTED, controller_of, primary_of
from ..service.rollout import USUAL_TIMEOUT, default_timeout
from ..task_definition.kind import read_task_definition
from .plan import CONTINUE, check_way_back, plan, plan_release, restored
from .release_notes import deployments_of_run, has_unheard_deployments, note_deployment, released_families
from .releases import Release, ReleaseReader, interpreted, releases_in
from .returns import UNDER_WAY, WORKED
from .verdicts import ROLLED_BACK, STAGES, account_for, judge, report, some

# ECS's quota for one cluster.
MAX_SERVICES = 5000
# Ten DescribeServices calls a second, which is half of what ECS allows the whole account.
SERVICES_PER_SECOND = 100


class Deployments(ServicesTask, Resource):
    NOUN = "ECS deployments in cluster"
    # No request creates a deployment, so there are no fields.
    TABLE = Table("")
    LIFECYCLE = Lifecycle(
        # The deployment has moved on since it was read. ECS documents no text for that.
        races=(KnownError("ConflictException"), KnownError("InvalidParameterException")),
        writes_as_it_waits=True,
    )
    TIMEOUT = USUAL_TIMEOUT
    OPTIONS = {
        "cluster": str,
        "services": Option([str], required=True, aliases=("service", "name")),
        "state": Option(str, default="completed", choices=("completed", "rolled_back")),
        "stage": Option(str, choices=STAGES),
        "resume": Option(bool, default=False),
        "wait": Option(bool, default=True),
        "wait_timeout": int,
        "delay": int,
        **LOG_OPTIONS,
    }
    plan = staticmethod(plan)

    @property
    def _rolling_back(self) -> bool:
        return self.options["state"] == "rolled_back"

    def validate(self) -> None:
        options = self.options
        check_range(options["services"], None, MAX_SERVICES, "services")
        check_log_lines(options)
        super().validate()
        if self.cluster == "default" and (self._rolling_back or options["resume"]):
            self.refuse_blank("cluster", "the deployments of the cluster 'default' would be changed")
        if options["resume"]:
            self.refuse_blank("stage", "every pause would be continued")
        if self._rolling_back and "stage" in options:
            raise Failure("stage needs state: completed.")
        if options["resume"] and not has_operation(CONTINUE):
            raise Failure(f"resume cannot be used: {upgrade_hint()}")
        if not options["services"]:
            self.warn("services is empty, so there is nothing to wait for or roll back.")

    def request(self) -> Request:
        return Request()

    # Reading.

    def read(self, state: State) -> Live:
        """Holds the `releases`, and for the next read how many `writes` it has seen and when it last polled."""
        if not (known := state.current):
            return self._read_first()
        releases = dict(releases_in(known))
        if written := [write.step.target.name for write in state.writes[known["writes"] :] if write.step.target]:
            # The service of the last write is all that this read needs to cover.
            names = written
        else:
            names = [name for name, one in releases.items() if not (state.settling and judge(one, self.options).final)]
            rest = known["polled_at"] + len(names) / SERVICES_PER_SECOND - self.waiter.elapsed()
            self.context.clock.sleep(max(0, min(rest, self.waiter.timeout - self.waiter.elapsed())))
            known = known | {"polled_at": self.waiter.elapsed()}
        current = self._refreshed(known | {"writes": len(state.writes)}, names)
        answered = {write.step.params.get("hookId") for write in state.writes}
        return current | {
            "releases": {name: self._answered(one, answered) for name, one in releases_in(current).items()}
        }

    def _read_first(self) -> Live:
        """A service or a deployment that the task before this one made may take a moment to show."""
        self.check_own_account()
        names = list(dict.fromkeys(map(name_of, self.options["services"])))
        current = Live(releases={name: Release(name) for name in names}, writes=0, has_records=True)
        lag = READ_LAG if self._rolling_back else READ_LAG / 4
        for _poll in self.waiter.polls(0 if self.context.check_mode else lag):
            current = self._refreshed(current | {"polled_at": self.waiter.elapsed()}, names)
            if not (names := [name for name in names if self._lags(releases_in(current)[name])]):
                break
        awaits_completion = self.options["wait"] and not (self._rolling_back or "stage" in self.options)
        return self._predict_completion(current) if awaits_completion else current

    def _refreshed(self, current: Live, names: list[str]) -> Live:
        reader = ReleaseReader(self, self.name, self._rolling_back)
        releases = reader.services([releases_in(current)[name] for name in names])
        # A plain wait can go on without the records.
        is_essential = self._rolling_back or self.options["resume"] or "stage" in self.options
        reading = self.guard if is_essential else self.advisory
        recorded = None
        if current["has_records"]:
            with reading("read the services' deployment history"):
                recorded = reader.records(releases)
        releases = recorded or [replace(release, record={}) for release in releases]
        with reading("name the revision that failed"):
            releases = reader.revisions(releases)
        of_run = deployments_of_run(self.context.notes)
        fresh = {release.name: interpreted(release, self._rolling_back, of_run) for release in releases}
        return current | {"releases": releases_in(current) | fresh, "has_records": recorded is not None}

    def _lags(self, release: Release) -> bool:
        has_history = self._rolling_back and controller_of(release.service) == "ECS"
        return not release.service or (has_history and not (release.way_back or release.spared))

    def _answered(self, release: Release, hooks: set[str | None]) -> Release:
        """A read may still show a hook that this task has answered."""
        if not release.paused_at or release.paused_at not in hooks:
            return release
        returning = release.way_back and release.way_back.taken
        status = {"status": "ROLLBACK_REQUESTED"} if self._rolling_back and not returning else {}
        return replace(release, record=release.record | {"lifecycleHookDetails": []} | status)

    def _predict_completion(self, current: Live) -> Live:
        """In a preview, a deployment that an earlier task would leave under way is finished after this one."""
        under_way = [
            one for one in releases_in(current).values() if one.status in UNDER_WAY and PREDICTED in one.service
        ]
        for release in under_way:
            release.service[PREDICTED]["deployments"][-1]["status"] = WORKED
            SERVICE.record(self.aws, release.name, self.name, Live(release.service))
        return self._refreshed(current, [release.name for release in under_way])

    # Before the first write.

    def look_up(self, request: Request, current: Live | None) -> Desired:
        desired, releases = Desired(self.options, request), releases_in(current)
        if missing := [name for name, release in releases.items() if not release.service]:
            raise Failure(f"there is no service {some(list(map(repr, missing)), ' or ')}.")
        self._check_spared(list(releases.values()))
        for release in releases.values():
            if self._rolling_back and not release.spared:
                check_way_back(release)
        if self.context.check_mode or not self.options["wait"]:
            # No wait follows that would report them.
            failed = [one for one in releases.values() if judge(one, self.options).failed]
            if count := sum(not plan_release(desired, release).steps for release in failed):
                failure = Failure(f"{count} of {len(releases)} failed.")
                account_for(self, failure, releases)
                raise failure
        return desired

    def _check_spared(self, releases: list[Release]) -> None:
        notes, names = self.context.notes, [release.name for release in releases if release.spared]
        way_out = "To go back one release regardless, roll back in a run that releases nothing."
        if names and has_unheard_deployments(notes):
            raise Failure(
                f"cannot tell whether this run deployed {some(list(map(repr, names)), ' or ')}, because an ecs_service"
                f" task ran in the background on another host or as another user, or lost its connection. {way_out}"
            )
        if not names or len(names) < len(releases):
            return
        families = {"", *(family_of(release.service.get("taskDefinition")) for release in releases)}
        if families.isdisjoint(released_families(notes) or {""}):
            raise Failure(f"this run has released only task definitions that these services do not run. {way_out}")
        self.warn(f"this run has deployed none of these services, so there is nothing to undo. {way_out}")

    def timeout(self, plan: Plan, state: State) -> float:
        return max((default_timeout(one.service) for one in releases_in(state.current).values()), default=self.TIMEOUT)

    def check(self, plan: Plan, state: State) -> None:
        with self.advisory("check the task definitions"):
            for step in plan.steps:
                if not (reference := step.params.get("taskDefinition")):
                    continue
                status = dig(read_task_definition(self.aws, reference), "status") or "deleted"
                if status != "ACTIVE":
                    raise Failure(
                        f"service '{step.params['service']}' cannot be rolled back: task definition"
                        f" '{name_of(reference)}' is {status}. Register it again with from_task_definition, and"
                        " deploy that."
                    )

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        changed = []
        for name, release in releases_in(state.current).items():
            steps = plan_release(state.desired, release).steps
            if not steps or steps[0].params.get("action") == "CONTINUE":
                continue
            sets = {change.field.path: change.after for change in restored(release)}
            status = (WORKED if self.waits(state) else "IN_PROGRESS") if steps[0].action == UPDATE else ROLLED_BACK
            service = predicted_state(Plan(sets=sets), Live(release.service)) or Live()
            predicted = settled(self.aws, service, release.service, {"status": status, "sets": sets})
            SERVICE.record(self.aws, name, self.name, predicted)
            changed.append(name)
        return state.current and self._refreshed(state.current, changed)

    # Waiting.

    def watch(self, state: State) -> StopReasons:
        return StopReasons(self)

    def follow(self, step: Step, reply: Json, state: State) -> None:
        if step.target and step.params.get("action") == "CONTINUE" and not self._rolling_back:
            release = releases_in(state.current)[step.target.name]
            note_deployment(self.context.notes, release.service, release.target)

    def progress(self, state: State) -> str | None:
        verdicts = {name: judge(release, self.options) for name, release in releases_in(state.current).items()}
        waiting = {name: verdict for name, verdict in verdicts.items() if not verdict.final}
        failures = sum(verdict.failed for verdict in verdicts.values())
        if failures and not waiting:
            raise Failure(f"{failures} of {len(verdicts)} failed.")
        # A pause to continue ends this wait, and the next begins after the write.
        steps = plan(state.desired, state.current).steps if waiting else []
        if not waiting or any(step.params.get("action") == "CONTINUE" for step in steps):
            return None
        if stop_reasons := state.watcher(StopReasons):
            for name in waiting:
                service = releases_in(state.current)[name].service
                stop_reasons.tell(service, primary_of(service))
        summary = f"{len(verdicts) - len(waiting) - failures} of {len(verdicts)} done"
        if failures:
            summary += f", {failures} failed"
        return f"{summary}; {some([f'{name}: {verdict.words}' for name, verdict in waiting.items()], '; ')}"

    def explain(self, failure: Failure, step: Step | None, state: State) -> None:
        if not isinstance(failure, AwsError):
            account_for(self, failure, releases_in(state.current))

    def result(self, state: State) -> Result:
        return Result(services=[report(release, self.options) for release in releases_in(state.current).values()])
