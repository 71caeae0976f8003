"""Reads a region, or a part of it, into a playbook."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from .._core.aws.arns import check_region, name_of
from .._core.aws.reader import Reader
from .._core.compare.references import Address
from .._core.engine.task import Task
from .._core.errors import AwsError, Failure
from .._core.input.options import Option
from .._core.kinds.draft import Draft
from .._core.trees import Result
from .._ecs.autoscaling.kind import AUTOSCALING, target_name
from .._ecs.express_service.kind import EXPRESS_SERVICE
from .._ecs.service.kind import SERVICE
from .._ecs.task_definition.kind import TASK_DEFINITION, read_task_definition
from .._ecs.task_definition.resource import TaskDefinition
from .._shared.revision_names import family_of
from .._stack.items import MAX_ITEMS
from .._stack.marks import owner_in
from .._stack.stack import check_name
from .playbook import Playbook
from .selection import MODULE_OF, PartialSelection, Selection, draft_of, uses

Drafts = dict[Address, Draft]
_RUN_REVISIONS = (SERVICE.id, EXPRESS_SERVICE.id)
# What `skip` can leave out, by the prefix of the IAM actions that read it.
SKIPPABLE = {
    "application-autoscaling": "the autoscaling of ECS services",
    "autoscaling": "the tags of node groups' Auto Scaling groups",
    "batch": "Batch",
    "ecr": "ECR repositories",
    "ecs": "ECS",
    "eks": "EKS",
    "iam": "the OIDC providers of EKS clusters",
    "scheduler": "scheduled tasks",
}


def _leave_generated_definitions_to_express(drafts: Drafts) -> None:
    named = {family_of(draft.options.get("task_definition")) for draft in drafts.values()}
    for address, draft in drafts.items():
        for used in uses(draft) if address.kind == EXPRESS_SERVICE.id else ():
            if used.kind == TASK_DEFINITION.id and used in drafts and used.name not in named:
                drafts[used].dropped = ""


def _leave_counts_to_autoscaling(drafts: Drafts, is_known: bool) -> None:
    for address, draft in drafts.items():
        if address.kind == SERVICE.id and not is_known:
            draft.left_alone.add("desired_count")
        elif address.kind == SERVICE.id and AUTOSCALING.address(target_name(address.parent, address.name)) in drafts:
            draft.omit("desired_count")


def _arranged(aws: Reader, drafts: Drafts, one_for_each_family: bool) -> list[Draft]:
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


class ExportInfo(Task):
    NOUN = "Export"
    # A large account is read at the pace of AWS's rate limits.
    TIMEOUT = 3600
    OPTIONS = {
        "clusters": [str],
        "services": [str],
        "skip": Option([str], choices=tuple(SKIPPABLE)),
        "stack": Option(str, refuses_empty=True),
        "values_file": Option(str, default="site.vars.yml"),
    }

    def validate(self) -> None:
        if "services" in self.options and "ecs" in self.options.get("skip", []):
            raise Failure("services names ECS services, which skip leaves out.")
        for option in ("clusters", "services"):
            self.refuse_blank(option, "the whole region would be exported")
            for reference in self.options.get(option, []):
                check_region(reference, self.aws.region, option)
        if "stack" in self.options:
            check_name(self.options["stack"], "stack")

    def query(self) -> Result:
        skip, stack = self.options.get("skip", []), self.options.get("stack")
        account = self.aws.identity().account
        try:
            drafts, unknown = self._drafts(skip)
        except AwsError as error:
            error.message = f"it would be incomplete without {error.action}. {error.message}{_ways_on(error, skip)}"
            raise
        playbook = Playbook(self.context.holds_credential)
        for draft in drafts:
            if stack and (owner := _owner_of(draft)) not in (None, stack):
                draft.dropped = f"which stack '{owner}' owns"
            if draft.dropped is None:
                playbook.add(_title(draft), draft.name, MODULE_OF[draft.kind.id], draft.finished())
        if stack and len(playbook.items) > MAX_ITEMS:
            raise Failure(
                f"there are {len(playbook.items):,} resources, and a stack takes at most {MAX_ITEMS:,}."
                " Export several stacks, each with its own clusters."
            )
        lacking = list(dict.fromkeys(_lacking(drafts)))
        # Under no_log a warning loses its text. The collection's playbook prints `left_out` instead.
        if lacking and not self.context.no_log:
            self.warn(f"the playbook lacks {'; '.join(lacking)}.")
        left_out = [f"{what} (skip={name})" for name, what in SKIPPABLE.items() if name in skip] + lacking
        left_out += [f"any {noun}, which the installed botocore does not know" for noun in sorted(unknown)]
        return Result(
            playbook=playbook.text(account, self.aws.region, self.options["values_file"], left_out, stack),
            values_text=playbook.values_text(),
            left_out=left_out,
            account=account,
            region=self.aws.region,
            resource_count=len(playbook.items),
        )

    def _drafts(self, skip: list[str]) -> tuple[list[Draft], set[str]]:
        aws = self.aws.once(skip)
        selection: Selection
        if self.options.keys() & {"clusters", "services"}:
            selection = PartialSelection(aws, skip)
            selection.add_named(list(dict.fromkeys(self.options.get("clusters", []))), self.options.get("services", []))
        else:
            selection = Selection(aws, skip)
            selection.add_region()
        _leave_generated_definitions_to_express(selection.drafts)
        _leave_counts_to_autoscaling(selection.drafts, is_known="application-autoscaling" not in skip)
        return _arranged(aws, selection.drafts, one_for_each_family="stack" in self.options), selection.unknown


def _owner_of(draft: Draft) -> str | None:
    return owner_in(draft.kind.mark(draft.live), draft.kind.address(draft.name, draft.parent))


def _title(draft: Draft) -> str:
    if service := draft.options.get("as_run_by"):
        return f"{draft.kind.noun} {draft.name}, as {service['name']} runs it"
    return f"{draft.kind.noun} {draft.name}" + (f" in {draft.parent}" if draft.parent not in ("", draft.name) else "")


def _lacking(drafts: list[Draft]) -> Iterator[str]:
    for draft in drafts:
        resource = f"{draft.kind.noun} '{draft.name}'"
        if draft.dropped:
            yield f"{resource}, {draft.dropped}"
        elif draft.dropped is None and draft.lacks:
            yield f"{', '.join(draft.lacks)} of {resource}"


def _ways_on(error: AwsError, skip: list[str]) -> str:
    service = error.action.partition(":")[0]
    # Security groups are read to tell an Express service's own from the user's: it cannot be exported without.
    service = "ecs" if service == "ec2" else service
    if service not in SKIPPABLE:
        return ""
    option = f"skip={','.join([*skip, service])}"
    return f" Run it again once that call works, or leave out {SKIPPABLE[service]} with {option}."
