"""Many resources as one: checked first, applied side by side, and pruned last."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from .._core.aws.model import upgrade_hint
from .._core.aws.reader import Reader
from .._core.aws.snapshot import Snapshot
from .._core.engine.failures import as_failure
from .._core.engine.resource import Kept
from .._core.engine.task import Context, Task
from .._core.engine.time_limit import Interruption
from .._core.errors import Failure
from .._core.input.limits import check_range
from .._core.input.options import STATE, Option, OptionType
from .._core.notes import Notes
from .._core.preview.store import CachedStore, ScratchStore
from .._core.trees import Result, given, without
from . import pruning
from .items import Expansion, Item, Results, in_order
from .ownership import Found, Scope, Survey, existing, orphans_of, survey
from .report import any_failed, entries, failures_in_words, gathered, orphan_entries, summary, way_back_in_words
from .runs import Order, Runs, unaffected_by

MAX_CONCURRENCY = 50
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
STACK_OPTIONS: dict[str, OptionType] = {
    "name": Option(str, required=True),
    "state": STATE,
    "prune": Option(bool, default=False),
    "max_deletions": Option(int, refuses_empty=True),
    "adopt": Option(bool, default=False),
    "concurrency": Option(int, default=10),
    "wait": Option(bool, default=True),
    "wait_timeout": int,
    "allow_disruption": bool,
}


def check_name(name: str, option: str) -> None:
    if not _NAME.fullmatch(name):
        raise Failure(f"{option} must be up to 64 letters, digits, hyphens, underscores and dots.")


class Stacked(Task):
    """A module whose work is a list of items."""

    # The modules whose resources it may own, with their names.
    MODULES: ClassVar[Mapping[type[Kept], str]]
    MAX_DELETIONS = 10
    # For its own listings, which go at the pace of AWS's rate limits. Each item has a deadline of its own.
    TIMEOUT = 3600
    CONVERGES = True

    @abstractmethod
    def items(self) -> list[Item]:
        """All that should exist, as far as that takes no call."""

    def expanded(self, items: list[Item], aws: Reader, seen: Survey) -> Expansion:
        """For a list that depends on the account."""
        return Expansion(items)

    def scope(self, task_class: type[Kept]) -> Scope:
        return Scope()

    def outdated(self, orphans: Sequence[Found]) -> Sequence[Found]:
        """The orphans that go without `prune`, because each is only an old setting of something that is listed."""
        return ()

    def exclusive(self) -> Collection[type[Kept]]:
        """The kinds of which its clusters may hold only what it lists."""
        return ()

    @property
    def stack_name(self) -> str:
        """As the marks have it."""
        return self.name

    def validate(self) -> None:
        check_name(self.name, "name")
        for module in self.exclusive():
            if not module.KIND.is_known():
                raise Failure(f"exclusive cannot cover any {module.NOUN}: {upgrade_hint()}")
        check_range(self.options["concurrency"], 1, MAX_CONCURRENCY, "concurrency")
        check_range(self.options.get("max_deletions", 0), 0, None, "max_deletions")

    @property
    def deletes(self) -> bool:
        return self.options["state"] == "absent" or self.options["prune"]

    def query(self) -> Result:
        runs = Runs(self, self.stack_name)
        try:
            return self._converge(runs)
        except (Exception, Interruption) as error:
            so_far = dict(runs.so_far)
            if not so_far or (isinstance(error, Failure) and "changed" in error.details):
                raise
            # Whatever ends the run, its result must say what was written.
            ending = error if isinstance(error, Interruption) else as_failure(error, ())
            ending.details |= summary(so_far, so_far) | {"resources": entries(so_far, so_far, ())}
            raise ending from None

    def _converge(self, runs: Runs) -> Result:
        is_present = self.options["state"] == "present"
        items = self.items() if is_present else []
        context = self._previewing()
        aws = self.aws.within(context.predictions, context.snapshot)
        seen = self._survey(aws, items)
        expansion = self.expanded(items, aws, seen) if is_present else Expansion([])
        holders = {module.KIND.parent.id for module in self.MODULES if module.KIND.parent}
        items, order = expansion.items, in_order(expansion.items, holders)
        present = existing(aws, items, seen)
        orphans = list(orphans_of(aws, self.stack_name, items, seen, self.exclusive()))
        superseded = [seen.found[old] for item in items for old in item.supersedes if old in seen.found]
        if not (is_present or orphans):
            self.warn(f"it owns nothing in account {aws.identity().account}, region {aws.region}.")
        pruning.refuse_others_orphans(self.stack_name, orphans)
        self.refuse_others([*present.values(), *orphans, *superseded])

        results = previews = runs.preview(order, context)
        if not any_failed(previews):
            pruning.refuse_coming_orphans(aws, items, present, self.exclusive())
        orphans = [orphan for orphan in orphans if orphan.remains(aws)]
        going = orphans if self.deletes else self.outdated(orphans)
        deletions = self.deletions(aws, items, going, seen) if going and not any_failed(previews) else []
        undoing = in_order(deletions, holders, reverse=True)
        everything = [*items, *undoing]
        previews |= runs.preview(undoing, context)
        if any_failed(previews):
            refused = {item: result for item, result in previews.items() if result.get("failed")}
            details = without(summary(refused, refused), "steps_done") | gathered(previews)
            details["resources"] = entries(refused, refused, ())
            message = failures_in_words(everything, previews, "refused") + pruning.way_out(orphans, refused)
            raise Failure(message, **details)

        way_back: Results = {}
        if not self.context.check_mode:
            real = replace(self.context, snapshot=context.snapshot)
            # What an orphan makes way for must work before the orphan goes.
            results = runs.apply(order, real, unaffected_by(order, previews), must_wait=bool(deletions))
            if any_failed(results):
                # No plan foresees a failure. This only takes back what the run was approved to write.
                way_back = runs.apply(in_order(expansion.way_back(results)), replace(real, approval=None), ())
            else:
                results |= self._prune(runs, undoing, real, seen, results)
        failures = failures_in_words(everything, results, "failed") + way_back_in_words(way_back)
        results, everything = results | way_back, [*everything, *way_back]

        marks = {item: found.task_class.KIND.mark(found.live) for item, found in present.items()}
        adopted = {item for item, mark in marks.items() if mark is not None and present[item].owner != self.stack_name}
        result = summary([*order, *undoing, *way_back], results) | gathered(previews, results)
        result["resources"] = entries(everything, results, adopted)
        result["orphans"] = orphan_entries(orphans, deletions, results)
        result |= given(not_owned=[item.label for item, mark in marks.items() if mark is None] or None)
        result |= expansion.values(results)
        if any_failed(results):
            raise Failure(failures, **result)
        return result

    def _prune(self, runs: Runs, undoing: Order, context: Context, seen: Survey, applied: Results) -> Results:
        """The items may have taken long enough for another stack to adopt an orphan, or a person to release it."""
        took_time = any(result["changed"] for result in applied.values())
        refused = pruning.changed_hands(self.aws, undoing, seen) if took_time else {}
        return refused or runs.apply(undoing, context, ())

    def _previewing(self) -> Context:
        """Items see each other's predictions. Before a real run the preview is silent, and takes nothing on trust."""
        context = replace(self.context, snapshot=Snapshot(), progress=None)
        if context.check_mode:
            return replace(context, predictions=CachedStore(context.predictions or ScratchStore()))
        return replace(
            context,
            check_mode=True,
            is_rehearsal=True,
            predictions=ScratchStore(),
            notes=Notes(context.notes.everything()),
            warn=lambda _text: None,
        )

    def _survey(self, aws: Reader, items: Sequence[Item]) -> Survey:
        seen = survey(aws, self.MODULES, self.scope, items)
        for gap, details in seen.gaps.items():
            if self.deletes or self.exclusive():
                raise Failure(f"will not go on unless it knows all that it owns, and it {gap}", **details)
            self.warn(f"there may be more orphans, because it {gap}")
            self.context.mark_incomplete(f"{self.label}: there may be more orphans, because it {gap}")
        for noun in seen.unknown if self.deletes else ():
            self.warn(f"it cannot see or delete any {noun}: {upgrade_hint()}")
        return seen

    def refuse_others(self, wanted: Sequence[Found]) -> None:
        for found in wanted:
            if found.owner not in (None, self.stack_name) and not self.options["adopt"]:
                raise Failure(f"{found.label} belongs to stack '{found.owner}'. To take it over, give adopt: true.")

    def deletions(self, aws: Reader, items: Sequence[Item], orphans: Sequence[Found], seen: Survey) -> list[Item]:
        # The default limit guards against a list that was cut short, and `state: absent` has no list.
        if self.options["state"] == "present" or "max_deletions" in self.options:
            pruning.refuse_too_many(orphans, self.options.get("max_deletions", self.MAX_DELETIONS))
        pruning.refuse_used(aws, orphans, items)
        pruning.refuse_others_users(self.stack_name, orphans, seen, items)
        return pruning.deletions_of(orphans, bool(self.options.get("allow_disruption")))
