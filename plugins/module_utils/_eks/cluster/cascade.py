"""What a cluster holds when it is deleted. With cascade, each child is deleted by its own module's plan."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..._core.compare.plan import Desired, Disruption, Leftover, Plan, Step
from ..._core.engine.task import Task
from ..._core.errors import Failure
from ..._core.trees import Json, Live, Options, Request
from ..catalog import CHILDREN
from ..common.child_kind import ChildKind
from .kind import NOT_FOUND, health_issues

_ABSENT = Desired(Options(state="absent"), Request())


def child_kinds() -> list[ChildKind]:
    """Those that the installed botocore knows."""
    return [module.KIND for module in CHILDREN.values() if module.KIND.is_known()]


def obstacles_progress(task: Task, cluster_name: str) -> str | None:
    """Without cascade: what is still being deleted, or None. Anything that is not on its way out is an obstacle."""
    statuses = {}
    for kind in child_kinds():
        with task.advisory(f"list its {kind.short_nouns}"):
            for child in [] if kind.goes_with_parent else kind.all(task.aws, cluster_name):
                statuses[kind.title(child)] = child.get("status")
    if staying := [f"{title} ({status})" for title, status in statuses.items() if status != "DELETING"]:
        raise Failure(f"it cannot be deleted while it has {', '.join(staying)}. Delete those first, or set cascade.")
    return f"{', '.join(statuses)} still DELETING" if statuses else None


def read_children(task: Task, cluster_name: str) -> Json:
    """By the plural of each kind. Those that cascade leaves to AWS are read only once."""

    def read(kind: ChildKind) -> list[Live]:
        # One that is not seen goes with the cluster all the same.
        with (task.advisory if kind.goes_with_parent else task.guard)(f"list its {kind.short_nouns}"):
            return kind.all(task.aws, cluster_name)
        return []

    return {
        kind.plural: read(kind) if _is_deleted_first(kind) else task.aws.remembered(kind, partial(read, kind))
        for kind in child_kinds()
    }


def names_of(children: Json) -> Json:
    return {kind.plural: [kind.name_of(child) for child in children[kind.plural]] for kind in child_kinds()}


def plan_children(children: Json) -> Plan:
    steps = [
        replace(
            step,
            options=["cascade"],
            policy=replace(step.policy, skip_on=NOT_FOUND),
            effects=[
                Disruption(f"deletes {kind.short_nouns}", names=[kind.name_of(child)]),
                *(effect for effect in step.effects if isinstance(effect, Leftover)),
            ],
            target=kind.address(kind.name_of(child), child["clusterName"]),
        )
        for kind, child, step in _deletions(children)
        if child.get("status") != "DELETING"
    ]
    return Plan(steps, {plural: names for plural, names in names_of(children).items() if names}, kind="delete")


def progress(children: Json, done: Sequence[Step]) -> str | None:
    """What must be gone before the next deletion."""
    leaving: list[tuple[ChildKind, Live]] = []
    upcoming = []
    for kind, child, step in _deletions(children):
        if step in done and child.get("status") == "DELETE_FAILED":
            raise Failure(f"{kind.title(child)} is DELETE_FAILED. {health_issues(child)}".strip())
        if step in done or child.get("status") == "DELETING":
            leaving.append((kind, child))
        else:
            upcoming.append(kind)
    titles = [kind.title(child) for kind, child in leaving if not upcoming or _waits_for(upcoming[0], kind)]
    return f"{', '.join(titles)} still DELETING" if titles else None


def _waits_for(upcoming: ChildKind, leaving: ChildKind) -> bool:
    """What stands in the cluster's way goes side by side. The rest follows, since nodes need it while they drain."""
    if upcoming is leaving:
        return upcoming.one_at_a_time
    return upcoming.goes_with_parent


def _is_deleted_first(kind: ChildKind) -> bool:
    return kind.deleted_by_cascade or not kind.goes_with_parent


def _deletions(children: Json) -> Iterator[tuple[ChildKind, Live, Step]]:
    for module in CHILDREN.values():
        for child in children.get(module.KIND.plural, []) if _is_deleted_first(module.KIND) else []:
            yield from ((module.KIND, child, step) for step in module.plan(_ABSENT, child).steps)
