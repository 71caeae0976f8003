"""The revisions of a Batch job definition."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..._core.aws.arns import check_region
from ..._core.aws.reader import Reader
from ..._core.compare.plan import Desired, Plan, Policy, Step
from ..._core.compare.references import Address
from ..._core.engine.resource import State
from ..._core.engine.task import Context
from ..._core.errors import Failure
from ..._core.kinds.draft import Draft
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Options, Request, Result, dig
from ..._shared.revision_names import Target, common_target, family_of, parse_target
from ..._shared.revision_plans import Revisions, base_options
from ..._shared.revisions import REVISION_OPTIONS, Revisioned
from .kind import CONTAINER_OPTIONS, JOB_DEFINITION, LONGEST_NAME, REGISTER, TABLE, TAGS, comparable, read_revisions

REVISIONS = Revisions(
    TABLE,
    TAGS,
    max_kib=24,
    comparable=comparable,
    register=lambda request, options: Step(REGISTER, request, options, Policy(once=True)),
    deregister=lambda arn: Step("batch:DeregisterJobDefinition", {"jobDefinition": arn}, ["state"]),
)


_SIZES = {"vcpus": "VCPU", "memory": "MEMORY"}


def _target_of(options: Options, region: str) -> Target:
    absent = options["state"] == "absent"
    if "job_definition_name" not in options:
        if absent or not base_options(options):
            raise Failure("job_definition_name is required, unless state: present has from_job_definition.")
        base = options["from_job_definition"]
        return Target("" if PLACEHOLDER in base else parse_target(base, "from_job_definition", LONGEST_NAME).name)
    naming = ["job_definition_name", *(["job_definition_arn"] if "job_definition_arn" in options else [])]
    target = common_target({option: parse_target(options[option], option, LONGEST_NAME) for option in naming})
    for option in naming:
        check_region(options[option], region, option)
    # A revision in the name does not keep a task from describing the next one.
    describes_next = not absent and REVISIONS.is_described(options) and "job_definition_arn" not in options
    return Target(target.base) if describes_next else target


class JobDefinition(Revisioned):
    REVISIONS = REVISIONS
    KIND = JOB_DEFINITION
    NAME = "jobDefinitionName"
    OPTIONS = TABLE.options() | REVISION_OPTIONS | {"job_definition_arn": str, "from_job_definition": str}
    plan = staticmethod(REVISIONS.plan)

    @classmethod
    def exported(cls, draft: Draft) -> None:
        draft.omit("type")
        # Batch wants the attempts beside rules for retrying, even their default.
        if "evaluate_on_exit" in draft.options:
            draft.options["attempts"] = dig(draft.live, "retryStrategy.attempts")

    def __init__(self, options: Options, aws: Reader, context: Context) -> None:
        super().__init__(options, aws, context)
        self.named = _target_of(options, aws.region)

    def validate(self) -> None:
        super().validate()
        if self.has_base and "job_definition_arn" in self.options:
            raise Failure("from_job_definition cannot be combined with job_definition_arn. Give one of them.")
        if self.absent and self.options["all_revisions"]:
            self.refuse_blank("job_definition_arn", "all_revisions would deregister every revision")

    def uses(self) -> Iterator[Address]:
        yield from super().uses()
        base = family_of(self.options.get("from_job_definition"))
        if base not in ("", self.name):
            yield JOB_DEFINITION.address(base)

    def completed(self, request: Request) -> Request:
        if dig(request, "containerProperties.logConfiguration") == {}:
            # {} means none, but AWS takes no log configuration without a driver.
            del request["containerProperties"]["logConfiguration"]
        request.setdefault("type", "multinode" if "nodeProperties" in request else "container")
        return request

    def check_definition(self, request: Request) -> None:
        check_definition(request)

    def describe(self, target: Target) -> Live | None:
        return next(reversed(read_revisions(self.aws, target, None if target.revision else "ACTIVE")), None)

    def find_revision(self) -> Live | None:
        return next(reversed(read_revisions(self.aws, self.target)), None)

    def find_base(self) -> Live | None:
        reference = self.options["from_job_definition"]
        target = None if PLACEHOLDER in reference else parse_target(reference, "from_job_definition", LONGEST_NAME)
        return self.require_own(f"job definition '{reference}'", lambda: self.describe(target) if target else None)

    def adapt_base(self, base: Request, request: Request) -> Request:
        """A container's size has two forms, and the task's replaces the base's whichever that is."""
        old, new = base.get("containerProperties", {}), request.get("containerProperties", {})
        for member, kind in _SIZES.items():
            if any(item.get("type") == kind for item in new.get("resourceRequirements", [])):
                old.pop(member, None)
            elif member in new and "resourceRequirements" in old:
                old["resourceRequirements"] = [item for item in old["resourceRequirements"] if item["type"] != kind]
        return base

    def active_arns(self) -> Iterable[str]:
        return [item[self.TABLE.arn] for item in read_revisions(self.aws, Target(self.target.base))]

    def used_numbers(self) -> Iterable[int]:
        return [item["revision"] for item in read_revisions(self.aws, Target(self.target.base), None)]

    def registered(self, state: State) -> Live | None:
        """The reply holds only the name, ARN and number."""
        for step, reply in state.writes:
            if step.action == REGISTER:
                return Live(step.params | reply, status="ACTIVE")
        return None

    def look_up(self, request: Request, current: Live | None) -> Desired:
        if not current and self.target.revision:
            raise Failure(f"it has no ACTIVE revision {self.target.revision}. Name no revision to register a new one.")
        if not current and not self.has_base:
            check_definition(request)
        return super().look_up(request, current)

    def check(self, plan: Plan, state: State) -> None:
        current = state.current
        if plan.kind == "create" and "instance_type" in self.options:
            raise Failure("instance_type has no effect on a single container. Leave it out, or use node_properties.")
        # Checked this late because older playbooks may give only the name of one that does not exist.
        if self.absent and current and not (self.target.revision or self.options["all_revisions"]):
            raise Failure(
                f"state: absent needs a revision, as in job_definition_arn: {current[TABLE.arn]}. "
                "To deregister every ACTIVE revision, set all_revisions: true."
            )

    def result(self, state: State) -> Result:
        definition = None if self.absent else self.latest(state)
        return Result(
            batch_job_definition_action=self._action(state), response=definition and TABLE.in_snake_case(definition)
        )

    def _action(self, state: State) -> str:
        if not state.steps:
            return "none"
        if self.absent:
            return "deregistered"
        if state.steps[0].action != REGISTER:
            return "updated"
        return "updated with new version" if state.before else "added"


def check_definition(request: Json) -> None:
    options = {field.option: value for field, value in TABLE.values(request)}
    flat = [option for option in CONTAINER_OPTIONS if option in options]
    kinds = flat[:1] + [
        option for option in ("ecs_properties", "eks_properties", "node_properties") if option in options
    ]
    if not kinds:
        raise Failure(
            "a revision needs image, ecs_properties, eks_properties or node_properties: "
            "the task describes a whole revision, and nothing is kept from the last."
        )
    if len(kinds) > 1:
        raise Failure(f"{' and '.join(kinds)} cannot be combined, since each describes the job's containers.")
    if (request["type"] == "multinode") != ("nodeProperties" in request):
        raise Failure("type multinode and node_properties go together.")
    if dig(request, "retryStrategy.evaluateOnExit") and "attempts" not in options:
        raise Failure("evaluate_on_exit needs attempts.")
    nodes = request.get("nodeProperties", {})
    if nodes.keys() >= {"mainNode", "numNodes"} and nodes["mainNode"] >= nodes["numNodes"]:
        raise Failure(f"main_node counts from 0, so it must be less than num_nodes, which is {nodes['numNodes']}.")
    if "eksProperties" in request and request.get("propagateTags"):
        raise Failure("eks_properties takes no propagate_tags.")
    if "FARGATE" in request.get("platformCapabilities", []):
        _check_fargate(request, options)
    if flat:
        _check_container(request["containerProperties"])


def _check_fargate(request: Json, options: Json) -> None:
    excluded = ("vcpus", "memory", "ulimits", "privileged", "node_properties", "eks_properties")
    if found := [option for option in excluded if options.get(option)]:
        hint = " Give the size in resource_requirements." if {"vcpus", "memory"} & {*found} else ""
        raise Failure(f"platform_capabilities FARGATE takes no {' or '.join(found)}.{hint}")
    if "containerProperties" in request and "execution_role_arn" not in options:
        raise Failure("platform_capabilities FARGATE needs execution_role_arn.")


def _check_container(container: Json) -> None:
    if "image" not in container:
        raise Failure("image is required: the task describes a whole revision, and nothing is kept from the last.")
    required = {requirement.get("type") for requirement in container.get("resourceRequirements", [])}
    for option, kind in (("vcpus", "VCPU"), ("memory", "MEMORY")):
        if option not in container and kind not in required:
            raise Failure(f"a revision needs {option}, or an item of type {kind} in resource_requirements.")
