"""The revisions of an ECS task definition family."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.compare.plan import Desired, Disruption, Effect, Harm, Plan, Policy, Step
from ..._core.compare.references import Address
from ..._core.engine.options import create_only_paths
from ..._core.engine.resource import State
from ..._core.engine.task import Context
from ..._core.errors import Failure, KnownError
from ..._core.input.limits import check_range
from ..._core.input.options import Option
from ..._core.kinds.draft import Draft
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Options, Request, Result, dig, pick, without
from ..._shared.revision_names import Target, common_target, family_of, is_active, parse_target
from ..._shared.revision_plans import ACTIVE_ARNS, BASE, KEEPS_BASE, NAMES_REVISION, Revisions, base_options
from ..._shared.revisions import REVISION_OPTIONS, Revisioned, is_deregistration
from ..cluster.kind import cluster_of
from ..common.rules import TAGGING
from ..deployment.release_notes import note_described, note_release
from ..service.kind import SERVICE
from ..task.from_service import FROM_SERVICE, service_launch
from . import usage
from .checks import FARGATE_SIZES, check_definition
from .kind import (
    NO_MODE,
    PLATFORM_DEFAULTS,
    REGISTER,
    TABLE,
    TASK_DEFINITION,
    active_arns,
    comparable,
    from_reply,
    read_task_definition,
    require_definition,
    retired_numbers,
)
from .verify import verify

_FAMILY_BUSY = KnownError("ClientException", "Too many concurrent attempts", retry_for=60)


def _register(request: Request, options: list[str]) -> Step:
    params = without(request, "networkMode") if request["networkMode"] == NO_MODE else request
    return Step(REGISTER, params, options, Policy(retry_on=[_FAMILY_BUSY], once=True, per_second=1))


def _deregister(arn: str) -> Step:
    return Step("ecs:DeregisterTaskDefinition", {"taskDefinition": arn}, ["state"], Policy(per_second=1))


REVISIONS = Revisions(TABLE, TAGGING, 64, comparable, _register, _deregister, ("network_mode", "runtime_platform"))


def plan(desired: Desired, current: Live | None) -> Plan:
    revision = _plan_revision(desired, current)
    return revision + _plan_pruning(desired, current, revision.kind == "create") if current else revision


def _plan_revision(desired: Desired, current: Live | None) -> Plan:
    """The facts: the `newest` revision, which a named one that is missing follows, and the `superseded` number."""
    facts = desired.facts
    if facts.get(NAMES_REVISION) and current is None:
        return REVISIONS.plan_revision(desired, facts["newest"], ["revision"])
    if current and current["revision"] <= facts.get("superseded", 0):
        return REVISIONS.plan_revision(desired, current, ["force_create"])
    return REVISIONS.plan(desired, current)


def _plan_pruning(desired: Desired, current: Live, registering: bool) -> Plan:
    """Nothing is pruned without the fact `needed`: the revisions that services and schedules depend on."""
    if "needed" not in desired.facts:
        return Plan()
    active = current[ACTIVE_ARNS]
    own = [desired.facts.get(BASE), None if registering else current]
    spared = {*desired.facts["needed"], *(name_of(revision[TABLE.arn]) for revision in own if revision)}
    older = active[: max(0, len(active) + registering - desired.options["keep_revisions"])]
    surplus = [arn for arn in older if name_of(arn) not in spared]
    steps = [
        replace(_deregister(arn), options=["keep_revisions"], effects=[Disruption("deregisters revisions", 1)])
        for arn in surplus
    ]
    return Plan(steps, {"old_revisions": [*map(name_of, surplus)]}, {"old_revisions": []}) if steps else Plan()


def _target_of(options: Options) -> Target:
    naming: list[str] = [option for option in ("family", "arn") if option in options]
    targets = {option: parse_target(options[option], option, 255) for option in naming}
    if not targets and base_options(options) and options["state"] == "present":
        base = options.get("from_task_definition", PLACEHOLDER)
        family = "" if PLACEHOLDER in base else parse_target(base, "from_task_definition", 255).name
        return Target(family, options.get("revision"))
    if not targets:
        raise Failure("family or arn is required, unless state: present has from_service or from_task_definition.")
    if "revision" in options:
        check_range(options["revision"], 1, 2**31 - 1, "revision")
        targets["revision"] = Target(next(iter(targets.values())).name, options["revision"])
    return common_target(targets)


def _will_do(revision: Live, desired: Desired) -> bool:
    """A deregistered revision will do as it is, but its tags cannot change."""
    steps = REVISIONS.plan(desired, revision).steps
    return all(step.action != REGISTER for step in steps) and (is_active(revision) or not steps)


class TaskDefinition(Revisioned):
    REVISIONS = REVISIONS
    KIND = TASK_DEFINITION
    NAME = "family"
    CREATE_ONLY_MEMBERS = ("containers.image", "containers.environment", "containers.secrets")
    OPTIONS = (
        TABLE.options()
        | REVISION_OPTIONS
        | {
            "arn": Option(str, refuses_empty=True),
            "revision": Option(int, refuses_empty=True),
            "from_service": FROM_SERVICE,
            "from_task_definition": str,
            "as_run_by": FROM_SERVICE,
            "force_create": Option(bool, default=False),
            "keep_revisions": int,
            "verify": Option(bool, default=False),
        }
    )
    plan = staticmethod(plan)

    @classmethod
    def for_export(cls, aws: Reader, found: list[Live]) -> Iterable[Live]:
        return [Live(comparable(definition)) for definition in found]

    @classmethod
    def exported(cls, draft: Draft) -> None:
        # A task that gives no mode registers `bridge`, which equals no mode wherever that can run.
        on_windows = "WINDOWS" in (dig(draft.live, "runtimePlatform.operatingSystemFamily") or "")
        if (mode := draft.options.get("network_mode")) == "bridge" or (mode == NO_MODE and not on_windows):
            draft.omit("network_mode")

    def __init__(self, options: Options, aws: Reader, context: Context) -> None:
        super().__init__(options, aws, context)
        self.named = _target_of(options)

    def validate(self) -> None:
        if not self.absent and REVISIONS.is_described(self.options):
            note_release(self.context.notes, "" if "from_service" in self.options else self.name)
        super().validate()
        named = self.target.revision
        if self.absent and not (named or self.options["all_revisions"]):
            raise Failure(
                "state: absent needs revision, or an arn with one. "
                "To deregister every ACTIVE revision of the family, set all_revisions: true."
            )
        if self.absent:
            if not named:
                self.refuse_blank("revision", "all_revisions would deregister the whole family")
            return
        for option in ("force_create", *base_options(self.options)):
            if named and self.options[option]:
                raise Failure(f"{option} cannot be combined with revision {named}. Give one of them.")
        for option in (
            ("force_create", "revision", "arn", *base_options(self.options)) if "as_run_by" in self.options else ()
        ):
            if self.options.get(option):
                raise Failure(f"as_run_by cannot be combined with {option}. Give one of them.")
        if "keep_revisions" in self.options:
            check_range(self.options["keep_revisions"], 1, None, "keep_revisions")

    def uses(self) -> Iterator[Address]:
        yield from super().uses()
        # The service of from_service uses this family in turn, and must exist already.
        if (base := family_of(self.options.get("from_task_definition"))) not in ("", self.name):
            yield self.KIND.address(base)

    def completed(self, request: Request) -> Request:
        # A base that has no mode stays without one.
        request.setdefault("networkMode", NO_MODE if self.has_base else "bridge")
        if self.has_base:
            request.setdefault("containerDefinitions", [])
        if request.get("runtimePlatform"):
            request["runtimePlatform"] = PLATFORM_DEFAULTS | request["runtimePlatform"]
        return request

    def check_definition(self, request: Request) -> None:
        check_definition(request)

    def describe(self, target: Target) -> Live | None:
        return read_task_definition(self.aws, target.reference)

    def find_revision(self) -> Live | None:
        if running := self._running_revision():
            return self.describe(Target(self.target.base, running["revision"]))
        found = self.describe(self.target)
        if found and not (is_active(found) or self.absent):
            raise Failure(
                f"revision {found['revision']} is {found['status']}, and AWS cannot bring it back. "
                "Omit the revision to register a new one."
            )
        return found

    def _running_revision(self) -> Live | None:
        """The revision that a service runs, if the task is about that one and not the family's newest."""
        if "as_run_by" not in self.options or self.absent:
            return self._base_described_in_full()

        def read() -> Live | None:
            source = self.options["as_run_by"]
            cluster = name_of(source.get("cluster") or cluster_of(source["name"]))
            reference = dig(SERVICE.read(self.aws, name_of(source["name"]), cluster), "taskDefinition")
            return read_task_definition(self.aws, reference) if family_of(reference) == self.name else None

        running = self.aws.remembered("as_run_by", read)
        return running if running and _will_do(running, Desired(self.options, self.request())) else None

    def _base_described_in_full(self) -> Live | None:
        """The base of from_service, if the task spells it out. Format 1 of the exported playbook has such tasks."""
        base, options = self.base(), self.options_over_base()
        if not (base and "from_service" in options and base["family"] == self.named.name) or options["force_create"]:
            return None
        request = self.request()
        own = REVISIONS.changes(Desired(options, Request(pick(base, "networkMode")) | request), base)
        if any(change.field.option == "containers" for change in own):
            return None
        return base if _will_do(base, Desired(options, self.laid_over(base, request), {BASE: base})) else None

    def find_base(self) -> Live | None:
        if "from_service" in self.options:
            reference = dig(service_launch(self), "taskDefinition")
        elif PLACEHOLDER not in (reference := self.options["from_task_definition"]):
            reference = parse_target(reference, "from_task_definition", 255).reference
        return reference and require_definition(self, reference)

    def adapt_base(self, base: Request, request: Request) -> Request:
        known = [container.get("name") for container in base.get("containerDefinitions", [])]
        for container in request.get("containerDefinitions", []) if known else []:
            name = container.get("name")
            if name and name not in known:
                self.warn(f"container '{name}' is added, since the base has only {', '.join(map(str, known))}.")
            elif not without(container, "name"):
                self.warn(f"containers gives nothing to change in '{name or known[0]}'. Is a variable unset?")
        return base

    def active_arns(self) -> Iterable[str]:
        return active_arns(self.aws, self.name)

    def used_numbers(self) -> Iterable[int]:
        return retired_numbers(self.aws, self.name)

    def registered(self, state: State) -> Live | None:
        reply = state.reply_to(REGISTER)
        return from_reply(reply) if reply and dig(reply, "taskDefinition.taskDefinitionArn") else None

    def look_up(self, request: Request, current: Live | None) -> Desired:
        desired = super().look_up(request, current)
        facts = desired.facts
        facts |= {"newest": None, KEEPS_BASE: bool(self._running_revision())}
        described = REVISIONS.is_described(self.options)
        if not described and self.options["force_create"]:
            check_definition(desired.request)
        if described:
            self._note_meaning(desired, current)
        if current and self.options["force_create"]:
            facts["superseded"] = current["revision"]
        if self.target.revision and not current:
            facts["newest"] = self.describe(Target(self.target.base))
            self._check_is_next(self.target.revision, dig(facts, "newest.revision") or 0)
        if self.options["verify"]:
            verify(self, current if current and (self.target.revision or not described) else desired.request)
        if self._would_prune(desired, current):
            with self.guard("see which revisions are in use"):
                facts["needed"] = set(usage.users_by_revision(self.aws))
        return desired

    def _note_meaning(self, desired: Desired, current: Live | None) -> None:
        """Tell the services of this run what the bare family means."""
        if not (current := current or self._running_revision()):
            return
        base = self.base()
        is_older = self.target.revision or desired.facts[KEEPS_BASE]
        is_copy = base and base["family"] == self.name and not REVISIONS.changes(desired, base)
        twin = base[TABLE.arn] if base and is_copy and not self.options["force_create"] else None
        note_described(self.context.notes, current[TABLE.arn], bool(is_older), twin)

    def check(self, plan: Plan, state: State) -> None:
        # AWS adds sizes, so a real run leaves the verdict to it.
        if self.context.check_mode and "FARGATE" in plan.sets.get("requiresCompatibilities", []):
            cpu, memory = (int(plan.sets.get(member, 0)) for member in ("cpu", "memory"))
            if cpu and memory and memory not in FARGATE_SIZES.get(cpu, ()):
                self.warn(f"cpu {cpu} with memory {memory} is no known size of Fargate, so AWS may refuse it.")
        keeps_images = {"containers", "containers.image"} & {*create_only_paths(self)}
        if keeps_images and state.current and plan.kind == "create" and dig(self.base(), "family") != self.name:
            with self.guard("see which images the family's services run"):
                usage.check_images_are_live(self.aws, state.current)

    def effects(self, step: Step, state: State) -> Iterator[Effect]:
        current = state.current
        # The first step answers for all, so that the account is read once.
        if not (self.absent and current and step.params["taskDefinition"] == current[ACTIVE_ARNS][0]):
            return
        users, going = usage.users_by_revision(self.aws), [name_of(arn) for arn in current[ACTIVE_ARNS]]
        # Whatever names the bare family needs some revision to remain.
        if self.name in users and set(active_arns(self.aws, self.name)) <= set(current[ACTIVE_ARNS]):
            going.append(self.name)
        if names := list(dict.fromkeys(user for revision in going for user in users.get(revision, []))):
            yield Harm(
                "deregisters a revision that is in use",
                names=names,
                way_out="A schedule could not run it, and a service could not return to it. Move or delete them first",
            )

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        if after and plan.kind == "create":
            after |= {"registeredAt": PLACEHOLDER, "registeredBy": PLACEHOLDER}
        return super().predict(after, plan, state)

    def follow(self, step: Step, reply: Json, state: State) -> None:
        got = dig(reply, "taskDefinition.revision")
        if step.action == REGISTER and got and self.target.revision not in (None, got):
            raise Failure(f"AWS numbered the new revision {got}, not {self.target.revision}.")

    def result(self, state: State) -> Result:
        result = Result()
        if "keep_revisions" in self.options and not self.absent:
            result["pruned"] = [name_of(s.params["taskDefinition"]) for s in state.steps if is_deregistration(s)]
        if self.context.check_mode and not state.predicted and any(s.action == REGISTER for s in state.steps):
            # The old revision's ARN would make the tasks that use it look unchanged.
            return result
        definition = (state.before or state.lingering) if self.absent else self.latest(state)
        if definition:
            # Playbooks for community.aws read the platform, which it writes into every revision.
            result["taskdefinition"] = {"runtimePlatform": PLATFORM_DEFAULTS} | without(definition, ACTIVE_ARNS)
        return result

    def _check_is_next(self, revision: int, newest: int) -> None:
        # Deregistered revisions keep their numbers.
        if newest >= revision or (newest < revision - 1 and not self.describe(Target(self.target.base, revision - 1))):
            known = f"the newest ACTIVE one is {newest}" if newest else "the family has no ACTIVE one"
            raise Failure(f"revision {revision} does not exist and would not be the next: {known}.")

    def _would_prune(self, desired: Desired, current: Live | None) -> bool:
        """Whether anything would go if no service needed it. Only then are the services read."""
        if "keep_revisions" not in self.options:
            return False
        return any(map(is_deregistration, plan(replace(desired, facts=desired.facts | {"needed": ()}), current).steps))
