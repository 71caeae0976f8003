"""What task definitions and job definitions share: numbered revisions that never change."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

from .._core.aws.arns import account_of, is_arn
from .._core.aws.model import input_shape
from .._core.compare.plan import Desired, Plan, Step
from .._core.compare.shapes import restrict
from .._core.compare.tags import tags_of, without_marks
from .._core.engine.options import create_only_paths
from .._core.engine.resource import Kept, State
from .._core.errors import AwsError, Failure
from .._core.input.options import STATE, Option, OptionType
from .._core.preview.predictions import PLACEHOLDER
from .._core.trees import Json, Live, Options, Request, without
from .bases import keep, lay_over, remove
from .revision_names import Target, is_active, predict_revision, predicted_revisions, revision_of
from .revision_plans import ACTIVE_ARNS, BASE, BASE_OPTIONS, NAMES_REVISION, Revisions, base_options
from .variables import with_variables

REVISION_OPTIONS: dict[str, OptionType] = {
    "state": STATE,
    "all_revisions": Option(bool, default=False),
    "remove": [str],
}
# ECS lets an account deregister about one revision a second, and other runs may share that.
_SECONDS_PER_STEP = 3


def is_deregistration(step: Step) -> bool:
    return ":Deregister" in step.action


class Revisioned(Kept):
    """The task describes a whole revision, or what to change in a base. Only tags change in place."""

    REVISIONS: ClassVar[Revisions]
    # The member of the request that holds the name.
    NAME: ClassVar[str]

    # What the options name. The name is empty if the task leaves it to the base.
    named: Target

    # What each service supplies.

    @abstractmethod
    def describe(self, target: Target) -> Live | None:
        """The revision that the target names, in any status, or else the newest ACTIVE one."""

    @abstractmethod
    def find_base(self) -> Live | None:
        """The revision that the task's options are laid over. It may be missing only in check mode."""

    @abstractmethod
    def active_arns(self) -> Iterable[str]:
        """Of every ACTIVE revision, in any order."""

    @abstractmethod
    def used_numbers(self) -> Iterable[int]:
        """Numbers of revisions in any status, among them the highest."""

    @abstractmethod
    def completed(self, request: Request) -> Request:
        """The request of a whole revision, with the defaults of the module."""

    @abstractmethod
    def check_definition(self, request: Request) -> None:
        """Refuse a whole revision that AWS would refuse."""

    @abstractmethod
    def registered(self, state: State) -> Live | None:
        """The revision that this task registered, from AWS's reply."""

    def find_revision(self) -> Live | None:
        """The revision that the task is about."""
        return self.describe(self.target)

    def adapt_base(self, base: Request, request: Request) -> Request:
        """The base, ready to have the request laid over it."""
        return base

    # The contract of a resource.

    @property
    def name(self) -> str:
        return self.target.name

    @property
    def target(self) -> Target:
        base = self.aws.recalled(BASE)
        return self.named if self.named.base or base is None else Target(base.get(self.NAME, PLACEHOLDER))

    def base(self) -> Live | None:
        """None for a task without one. Empty where a preview goes on without it."""
        return self.aws.remembered(BASE, lambda: self.find_base() or Live()) if self.has_base else None

    @classmethod
    def removal(cls, live: Live, parent: str, forced: bool) -> Json:
        return super().removal(live, parent, forced) | {"all_revisions": True}

    @property
    def has_base(self) -> bool:
        return bool(base_options(self.options)) and not self.absent

    def validate(self) -> None:
        if self.absent:
            if self.target.revision and self.options["all_revisions"]:
                raise Failure(
                    f"all_revisions cannot be combined with revision {self.target.revision}. Give one of them."
                )
            return
        if len(bases := base_options(self.options)) > 1:
            raise Failure(f"give only one of {' and '.join(bases)}.")
        for option in () if bases else BASE_OPTIONS:
            self.refuse_blank(option, "the new revision would hold nothing but what the task gives")
        if self.options.get("remove") and not bases:
            raise Failure("remove needs a base revision. Without one, leave out what the revision should not have.")
        settings = {field.option for field in self.TABLE.fields} | {"tags"}
        if others := [path for path in create_only_paths(self) if path.partition(".")[0] not in settings]:
            raise Failure(f"create_only cannot name '{others[0]}', which is not a setting of a revision.")

    def request(self) -> Request:
        request = self.TABLE.request(with_variables(self.TABLE, self.options, self.warn))
        self.REVISIONS.check_size(request)
        return request if self.has_base else self.completed(request | {self.NAME: self.name})

    def read(self, state: State) -> Live | None:
        last, known = state.writes[-1].step if state.writes else None, state.current
        if last and known and is_deregistration(last):
            # Listing a long history again after each call would cost calls by its square.
            rest = [arn for arn in known[ACTIVE_ARNS] if arn not in last.params.values()]
            if rest and rest != known[ACTIVE_ARNS]:
                return known | {ACTIVE_ARNS: rest}
        if not (current := self._read_revision(state)):
            return None
        lists = not self.target.revision if self.absent else "keep_revisions" in self.options
        arns = {*(self.active_arns() if lists else ()), *([current[self.TABLE.arn]] if is_active(current) else ())}
        # The newest goes last, so that the bare name never falls back to an older revision.
        return current | {ACTIVE_ARNS: sorted(arns, key=revision_of)}

    def leaving_alone(self, paths: Sequence[str], current: Live) -> Options:
        """Any other option would be dropped from the next revision, so `look_up` gives it its live value."""
        return without(self.options, "tags") if "tags" in paths else self.options

    def look_up(self, request: Request, current: Live | None) -> Desired:
        base = self.base()
        if base is not None:
            request = self.laid_over(base, request)
        # The base is what runs. The newest revision may be one that was rolled back.
        live = base if base and base.get(self.NAME) == self.name else current
        if live and self.REVISIONS.is_described(self.options):
            for path in set(create_only_paths(self)) - {"tags"}:
                keep(self.TABLE, request, self._as_request(live), path)
        facts = {NAMES_REVISION: bool(self.target.revision)} | ({} if base is None else {BASE: base})
        desired = Desired(self.options_over_base(), request, facts)
        # AWS has accepted a base that stays as it is, whatever our checks would say.
        is_whole = base is None and self.REVISIONS.is_described(self.options)
        if is_whole or (base and self.REVISIONS.changes(desired, base)):
            self.REVISIONS.check_size(request)
            self.check_definition(request)
        return desired

    def options_over_base(self) -> Options:
        """Tags are laid over those of the base, like all else."""
        adds = self.has_base and self.options.get("tags") != {} and "purge_tags" not in self.context.given
        return self.options | {"purge_tags": False} if adds else self.options

    def timeout(self, plan: Plan, state: State) -> float:
        return self.TIMEOUT + _SECONDS_PER_STEP * len(plan.steps)

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        if after and self.base() == {}:
            return after | {self.TABLE.arn: PLACEHOLDER, "revision": PLACEHOLDER}
        if after:
            after = self._as_registered(after, state) if plan.kind == "create" else after
            after = without(after, ACTIVE_ARNS) | {"tags": tags_of(after)}
            predict_revision(self.aws, self.KIND, self.name, after)
        for step in filter(is_deregistration, plan.steps):
            (arn,) = step.params.values()
            number = revision_of(arn)
            known = predicted_revisions(self.aws, self.KIND, Target(self.name, number)).get(number, Live())
            gone = known | {self.TABLE.arn: arn, "revision": number, "status": "INACTIVE"}
            predict_revision(self.aws, self.KIND, self.name, gone)
        if plan.kind == "create" or (self.absent and not self.target.revision):
            self.KIND.record(self.aws, self.name, "", after)
        else:
            self._predict_newest(after)
        return after

    def explain(self, failure: Failure, step: Step | None, state: State) -> None:
        if not (step and step.action == self.TABLE.action and isinstance(failure, AwsError)):
            return
        carried = sorted(without_marks(tags_of(step.params)).keys() - self.options.get("tags", {}).keys())
        if carried and "TagResource" in failure.text:
            failure.message += (
                f" The tags {', '.join(carried)} came from the {'base' if self.has_base else 'last'} revision."
                f" Allow {step.action.partition(':')[0]}:TagResource, or set tags: {{}} to register without tags."
            )

    def latest(self, state: State) -> Live | None:
        """The revision to return, even where reads do not show ours yet."""
        ours, current = self.registered(state), state.current or state.lingering
        latest = ours if ours and not (current and current["revision"] == ours["revision"]) else current
        return latest and without(latest, ACTIVE_ARNS)

    def _read_revision(self, state: State) -> Live | None:
        if self.base() == {}:
            return None
        current, ours = self.find_revision(), self.registered(state)
        reference = self.target.base
        if not current and is_arn(reference) and account_of(reference) != (own := self.aws.identity().account):
            raise Failure(f"it is {reference}, but these credentials reach account {own}.")
        # Another run may have registered a revision on top of ours.
        return ours if ours and current and current["revision"] > ours["revision"] else current

    def _as_request(self, revision: Live) -> Request:
        return restrict(without(revision, "tags"), input_shape(self.TABLE.action))

    def laid_over(self, base: Live, request: Request) -> Request:
        start = self.adapt_base(self._as_request(base), request)
        for path in self.options.get("remove", []):
            remove(self.TABLE, start, path)
        return self.completed(lay_over(start, request | {self.NAME: self.name}))

    def _as_registered(self, request: Live, state: State) -> Live:
        newest = state.current or state.desired.facts.get("newest")
        used = [*predicted_revisions(self.aws, self.KIND, Target(self.name)), newest["revision"] if newest else 0]
        with self.advisory("see which revision numbers are used up"):
            used += self.used_numbers()
        number = max(used) + 1
        arn = self.KIND.new_arn(self.aws, f"{self.name}:{number}")
        return request | {self.TABLE.arn: arn, "revision": number, "status": "ACTIVE"}

    def _predict_newest(self, retagged: Live | None) -> None:
        """After a task about one revision, which may or may not be the newest."""
        newest = self.KIND.read(self.aws, self.name)
        if newest and retagged and newest["revision"] == retagged["revision"]:
            self.KIND.record(self.aws, self.name, "", retagged)
        elif newest and self.absent and newest["revision"] == self.target.revision:
            with self.advisory("see which revision would be the newest"):
                number = max(map(revision_of, self.active_arns()), default=None)
                self.KIND.record(self.aws, self.name, "", self.describe(Target(self.name, number)) if number else None)
