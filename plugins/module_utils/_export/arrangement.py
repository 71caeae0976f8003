"""What the tasks of an export owe to each other: their order, and which revision and count a service gets."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from .._core.aws.arns import name_of
from .._core.aws.reader import Reader
from .._core.compare.references import Address
from .._core.kinds.draft import Draft
from .._ecs.autoscaling.kind import AUTOSCALING, target_name
from .._ecs.express_service.kind import EXPRESS_SERVICE
from .._ecs.service.kind import SERVICE
from .._ecs.task_definition.kind import TASK_DEFINITION, read_task_definition
from .._ecs.task_definition.resource import TaskDefinition
from .._shared.revision_names import family_of
from .selection import MODULE_OF, draft_of, uses

Drafts = dict[Address, Draft]
_RUN_REVISIONS = (SERVICE.id, EXPRESS_SERVICE.id)


def leave_generated_definitions_to_express(drafts: Drafts) -> None:
    named = {family_of(draft.options.get("task_definition")) for draft in drafts.values()}
    for address, draft in drafts.items():
        for used in uses(draft) if address.kind == EXPRESS_SERVICE.id else ():
            if used.kind == TASK_DEFINITION.id and used in drafts and used.name not in named:
                drafts[used].dropped = ""


def leave_counts_to_autoscaling(drafts: Drafts, is_known: bool) -> None:
    for address, draft in drafts.items():
        if address.kind == SERVICE.id and not is_known:
            draft.left_alone.add("desired_count")
        elif address.kind == SERVICE.id and AUTOSCALING.address(target_name(address.parent, address.name)) in drafts:
            draft.omit("desired_count")


def arranged(aws: Reader, drafts: Drafts, one_for_each_family: bool) -> list[Draft]:
    """In an order that works on an empty account, with a task for each older revision that a service runs."""
    drafts, needs = dict(drafts), {address: uses(draft) for address, draft in drafts.items()}
    older = _users_of_older_revisions(drafts)
    revisions = aws.overlap(lambda reference: read_task_definition(aws, reference), older)
    for (reference, users), live in zip(older.items(), revisions, strict=True):
        family, own = TASK_DEFINITION.address(family_of(reference)), TASK_DEFINITION.address(reference)
        services = [address for address in users if address.kind in _RUN_REVISIONS]
        has_task = live and services and family in drafts and not one_for_each_family
        for address in users:
            if not (has_task and address in services):
                drafts[address].lacks.append(f"the task definition {reference}")
        if not (live and has_task):
            continue
        drafts[own] = draft = draft_of(aws, TASK_DEFINITION, next(iter(TaskDefinition.for_export(aws, [live]))))
        draft.options["as_run_by"] = {"cluster": services[0].parent, "name": services[0].name}
        # A bare family means what the last task for it described. So the services follow their revision's task,
        # and the family's next task follows them.
        needs[own], needs[family] = [*uses(draft), *needs[family]], [*needs[family], *services]
        for address in services:
            drafts[address].options["task_definition"] = family.name
            needs[address] = [*(need for need in needs[address] if need != family), own]
    return list(_in_order(drafts, needs))


def _users_of_older_revisions(drafts: Drafts) -> dict[str, list[Address]]:
    """By family:revision, oldest first. A service on the newest revision is given the bare family here."""
    users = defaultdict(list)
    for address, draft in drafts.items():
        reference = name_of(draft.options.get("task_definition", ""))
        if ":" not in reference:
            continue
        newest = drafts.get(TASK_DEFINITION.address(family_of(reference)))
        is_newest = newest and name_of(newest.live[TASK_DEFINITION.table.arn]) == reference
        is_bare = is_newest and address.kind in _RUN_REVISIONS
        draft.options["task_definition"] = family_of(reference) if is_bare else reference
        if not is_newest:
            users[reference].append(address)
    return {reference: users[reference] for reference in sorted(users, key=lambda one: (len(one), one))}


def _in_order(drafts: Drafts, needs: dict[Address, list[Address]]) -> Iterator[Draft]:
    """By kind and name, except that each comes after what it needs."""
    rank = {kind: index for index, kind in enumerate(MODULE_OF)}
    waiting = dict(drafts)

    def visit(address: Address) -> Iterator[Draft]:
        if draft := waiting.pop(address, None):
            for need in needs[address]:
                yield from visit(need)
            yield draft

    first = [address for address in drafts if ":" not in address.name or address.kind != TASK_DEFINITION.id]
    for address in sorted(first, key=lambda address: (rank[address.kind], address.parent, address.name)):
        yield from visit(address)
