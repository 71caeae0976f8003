"""Turns orphans into deletions, and refuses those that would take more than was asked."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from .._core.aws.reader import Reader
from .._core.compare.plan import Effect
from .._core.engine.resource import Kept
from .._core.errors import Failure
from .items import Item, Results, parent_of
from .ownership import Found, Survey, current_of


def deletions_of(orphans: Sequence[Found], forced: bool) -> list[Item]:
    going = {orphan.address for orphan in orphans}
    return [
        Item(
            orphan.module,
            orphan.task_class,
            orphan.task_class.removal(orphan.live, orphan.address.parent, forced),
            orphan.address,
            orphan.label,
            orphan.uses,
        )
        for orphan in orphans
        if orphan.goes_with not in going
    ]


def way_out(orphans: Sequence[Found], refused: Collection[Item]) -> str:
    """A module's refusal may name an option of its own, which an orphan has no task to give."""
    forcible = {
        orphan.address: orphan.task_class.removal(orphan.live, orphan.address.parent, True) for orphan in orphans
    }
    if any(forcible.get(item.address, item.arguments) != item.arguments for item in refused):
        return " In a stack, allow_disruption: true deletes an orphan with what it holds."
    return ""


def refuse_too_many(orphans: Sequence[Found], most: int) -> None:
    labels = [orphan.label for orphan in orphans if not orphan.is_leaving]
    if len(labels) > most:
        listed = Effect(f"{len(labels)} resources", names=labels).in_words()
        raise Failure(f"it would delete {listed}, and max_deletions is {most}. If that is meant, raise max_deletions.")


def refuse_used(aws: Reader, orphans: Sequence[Found], items: Sequence[Item]) -> None:
    """An omitted option leaves a resource using what it uses today, so its predicted state counts too."""
    going = {orphan.address: orphan for orphan in orphans}
    for item in items if going else ():
        predicted = current_of(aws, item)
        for address in sorted(going.keys() & {*item.uses, *(predicted.uses if predicted else ())}):
            raise Failure(
                f"it would delete {going[address].label}, which {item.label} still uses. Put it back on the list."
            )


def refuse_others_orphans(stack: str, orphans: Sequence[Found]) -> None:
    """`exclusive` claims only what no stack owns. `adopt` takes over what is listed, and is no consent to delete."""
    for orphan in orphans:
        if orphan.owner not in (None, stack):
            raise Failure(
                f"exclusive would claim {orphan.label}, which belongs to stack '{orphan.owner}'."
                " Remove it there, or list it here with adopt: true."
            )


def refuse_coming_orphans(
    aws: Reader, items: Sequence[Item], present: Collection[Item], exclusive: Collection[type[Kept]]
) -> None:
    """A new cluster may come with what `exclusive` rules out. The preview has predicted that."""
    listed = {item.address for item in items}
    for kind in (task_class.KIND for task_class in exclusive):
        for new in (
            item for item in items if item not in present and kind.parent and item.address.kind == kind.parent.id
        ):
            for live in kind.all(aws, new.address.name):
                if kind.address(kind.name_of(live), new.address.name) not in listed and not kind.made_by_aws(aws, live):
                    raise Failure(
                        f"{new.label} would come with {kind.noun} '{kind.name_of(live)}', which exclusive rules out."
                        " List it. Or, for the creator's entry, give the cluster"
                        " access_config.bootstrap_cluster_creator_admin_permissions: false."
                    )


def refuse_others_users(stack: str, orphans: Sequence[Found], seen: Survey, items: Sequence[Item]) -> None:
    """A cluster takes its add-ons with it, and a service its autoscaling, whoever owns them."""
    going, listed = {orphan.address: orphan for orphan in orphans}, {item.address for item in items}
    for user in seen.found.values() if going else ():
        if user.owner in (None, stack) or user.is_leaving or user.address in listed:
            continue
        for address in sorted(going.keys() & user.uses):
            relation = "holds" if address in parent_of(user.task_class, user.address) else "is used by"
            raise Failure(
                f"it would delete {going[address].label}, which {relation} {user.label} of stack '{user.owner}'."
                " Remove that first."
            )


def changed_hands(aws: Reader, deletions: Collection[Item], seen: Survey) -> Results:
    """A failed result for each orphan that has another owner now than when it was found, or cannot be read."""

    def objection(item: Item) -> Failure | None:
        try:
            now = current_of(aws, item)
        except Failure as failure:
            return failure
        if now and now.owner != seen.found[item.address].owner:
            return Failure("its owner changed during the run, so no orphan was deleted. Run the task again.")
        return None

    return {
        item: why.details | {"changed": False, "failed": True, "plan": [], "msg": f"{item.label}: {why.message}"}
        for item, why in zip(deletions, aws.overlap(objection, deletions), strict=True)
        if why
    }
