"""Reads a region, or a part of it, into a playbook."""

from __future__ import annotations

from collections.abc import Iterator

from .._core.aws.arns import check_region
from .._core.engine.task import Task
from .._core.errors import AwsError, Failure
from .._core.input.options import Option
from .._core.kinds.draft import Draft
from .._core.trees import Result
from .._stack.items import MAX_ITEMS
from .._stack.marks import owner_in
from .._stack.stack import check_name
from .arrangement import arranged, leave_counts_to_autoscaling, leave_generated_definitions_to_express
from .playbook import Playbook
from .selection import MODULE_OF, PartialSelection, Selection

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
        leave_generated_definitions_to_express(selection.drafts)
        leave_counts_to_autoscaling(selection.drafts, is_known="application-autoscaling" not in skip)
        return arranged(aws, selection.drafts, one_for_each_family="stack" in self.options), selection.unknown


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
