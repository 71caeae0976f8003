"""An exact number of tagged instances."""

from __future__ import annotations

import uuid
from collections.abc import Iterable, Sequence
from dataclasses import replace

from .._core.aws.reader import Reader
from .._core.compare.plan import Desired, Effect, Harm, Leftover, Plan, Step
from .._core.compare.tags import STACK_TAG, as_pairs, checked_tags
from .._core.engine.options import create_only_paths
from .._core.engine.resource import Kept, State
from .._core.engine.task import Context
from .._core.errors import AwsError, Failure, NothingWritten, Timeout
from .._core.trees import Json, Live, Options, Request, Result, given, pick, without
from . import fleet, launch, references, replacement, termination
from .distribution import superseded, surplus
from .fields import OPTIONS, RUN, check_options
from .instances import (
    COUNTED_STATES,
    PENDING,
    TERMINATED,
    Instances,
    by_id,
    describe_ids,
    flatten,
    ids_by,
    in_state,
    instance_tags,
    is_predicted,
    listed,
)
from .kind import FLEET, FLEET_TAG, marks_for
from .plan import CANCEL, TAG, TERMINATE, Decision, count_steps, plan, terminated_by
from .selector import fleet_name, selector_of, subnets_of

_IDLE = ("stopping", "stopped")


class ExactCount(Kept):
    KIND = FLEET
    OPTIONS = OPTIONS
    plan = staticmethod(plan)

    def __init__(self, options: Options, aws: Reader, context: Context) -> None:
        check_options(options)
        self._seconds = options["wait_timeout"] + (options["spot_wait_timeout"] if launch.is_spot(options) else 0)
        super().__init__(options | {"wait_timeout": self._seconds}, aws, context)
        if "wait_timeout" not in context.given:
            # A limit that the task did not set grows with the replacements.
            self.options = without(self.options, "wait_timeout")
        self.selector = selector_of(options)
        self._spread = "subnets" in options
        self._tags = launch.launch_tags(options, self.selector.tags)

    @property
    def name(self) -> str:
        return fleet_name(self.options)

    @property
    def label(self) -> str:
        return f"{self.NOUN} tagged {self.selector}"

    @classmethod
    def removal(cls, live: Live, parent: str, forced: bool) -> Json:
        return {"exact_count": 0, "count_tag": live["marks"], "count_scope": "region"}

    def request(self) -> Request:
        return launch.base_request(self.options)

    def read(self, state: State) -> Live:
        """Reads lag behind writes, so each one also has what the task has launched, and has seen leaving."""
        if state.current is None:
            first = fleet.count_steadily(self, self.selector, self._spread)
            return first | {"launched": {}, "done": [], "without_room": []}
        found, decision = fleet.count(self.aws, self.selector, self._spread), _decision(state)
        shown = without(found["instances"] | found["leaving"], *decision.counted).values()
        launched = _launched(state) | by_id(
            instance for instance in shown if instance.get("ClientToken", "").startswith(decision.token)
        )
        # One that fails to start never shows in the count.
        for key, instance in describe_ids(self.aws, launched.keys() - found["instances"].keys()).items():
            launched[key] = instance | pick(launched[key], "ClientToken")
        refused = (launch.subnet_of(step.params) for step, error in state.refusals if _lacks_room(step, error))
        return found | {
            "leaving": state.current["leaving"] | found["leaving"],
            "launched": launched,
            "done": [write.step for write in state.writes],
            "without_room": list(dict.fromkeys(refused)),
        }

    def leaving_alone(self, paths: Sequence[str], current: Live) -> Options:
        """A fleet exists once it has an instance. The launch options stay, for the instances that are still to come."""
        count = len(current["instances"])
        return self.options | ({"exact_count": count} if count and "exact_count" in paths else {})

    # Deciding.

    def look_up(self, request: Request, current: Live | None) -> Desired:
        counted, elsewhere = (current or Live())["instances"], (current or Live())["elsewhere"]
        decision = self._decide(request, counted)
        if doomed := decision.surplus | decision.replaced:
            termination.check_intent(self, self.selector, counted, doomed)
            termination.check_unprotected(self, doomed)
        if elsewhere:
            self.warn(f"{listed(elsewhere)} have these tags outside subnets, so they stay and do not count.")
        return Desired(self.options, request, {"decision": self._with_launches(decision, request)})

    def _decide(self, request: Request, counted: Instances) -> Decision:
        options, left_alone = self.options, create_only_paths(self)
        traits = self._traits(request, counted)
        outdated = replacement.outdated_among(counted, without(traits, *replacement.traits_named(left_alone)))
        replacing = outdated if options.get("replace_outdated") else {}
        with self.guard("see that an instance is ready before the one that it replaces goes"):
            unready = replacement.unready(self.aws, (key for key, one in replacing.items() if not is_predicted(one)))
        # An interrupted replacement leaves one too many in a subnet, and that may be a replacement that failed.
        extra, policy = len(counted) - options["exact_count"], options["termination_policy"]
        first = [pick(replacing, *unready), superseded(counted, replacing, extra, policy), replacing]
        going = surplus(counted, extra, policy, self._spread or bool(replacing), first)
        staying, marks = without(counted, *going, *replacing), marks_for(options)
        forwards = options.get("source_dest_check") is False and "source_dest_check" not in left_alone
        return Decision(
            counted=counted,
            token=options.get("id") or uuid.uuid4().hex,
            tags=self._tags,
            marks=marks,
            traits=traits,
            outdated=outdated,
            surplus=going,
            replaced=without(replacing, *going),
            unmarked=by_id(one for one in staying.values() if not marks.items() <= instance_tags(one).items()),
            # EC2 refuses the call for an instance with several interfaces.
            unforwarding=by_id(
                one
                for _key, one in sorted(staying.items())
                if forwards and one.get("SourceDestCheck") and len(one.get("NetworkInterfaces", [])) <= 1
            ),
        )

    def _traits(self, request: Request, counted: Instances) -> Json:
        if not (self.options["exact_count"] and (counted or self.aws.predictions.enabled)):
            return {}
        purpose = "tell which instances are outdated"
        with self.guard(purpose) if self.options.get("replace_outdated") else self.advisory(purpose):
            return replacement.traits_of(self, request, must_exist=bool(self.options.get("replace_outdated")))
        return {}

    def _with_launches(self, decision: Decision, request: Request) -> Decision:
        missing = max(self.options["exact_count"] - len(decision.counted), 0)
        if not (missing or decision.replaced):
            return decision
        launch.check_launchable(self.options, request, self._tags, missing + len(decision.replaced))
        if launch.is_spot(self.options):
            self.refuse_blank("spot_price", "the Spot price would have no limit of yours")
        if "id" in self.options:
            references.check_token_unused(self, self.options["id"], decision.counted)
        places = {
            subnet: [subnet] if subnet.startswith("subnet-") else [] for subnet in ids_by(decision.replaced, "SubnetId")
        }
        requests: dict[str, Json] = {}
        zones: dict[str, str] = {}
        for place, subnet_ids in (places | ({"": subnets_of(self.options)} if missing else {})).items():
            requests[place] = launch.with_group_ids(self, request, subnet_ids)
            subnets = references.checked_subnets(self, requests[place], subnet_ids)
            zones |= {key: subnet.get("AvailabilityZone", "") for key, subnet in subnets.items()}
            if self.context.check_mode:
                references.preview_references(self, requests[place], subnets)
        return replace(decision, requests=requests, zones=zones)

    def effects(self, step: Step, state: State) -> Iterable[Effect]:
        decision = _decision(state)
        ids = step.params.get("InstanceIds") or step.params.get("Resources", [])
        if step.action == TERMINATE:
            yield from termination.effects_of(pick(decision.counted, *ids), self.selector)
            named = checked_tags(self.options.get("instance_tags", {}), "instance_tags")
            yield from termination.mixed_values(self.selector, named, decision.counted)
            yield from replacement.effects_of(pick(decision.replaced, *ids))
        if step.action in (TAG, TERMINATE) and (foreign := _of_other_stacks(pick(decision.counted, *ids), decision)):
            way_out = "Give a count_tag that they lack, or take them out of that stack first"
            yield Harm("takes instances from another stack", len(foreign), foreign, way_out=way_out)
        yield from _strays(state)

    def timeout(self, plan: Plan, state: State) -> float:
        decision = _decision(state)
        rounds = len(decision.batches(self.options)) + bool(decision.surplus and self._awaits_readiness(decision))
        return self._seconds + replacement.SECONDS_PER_BATCH * rounds

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        decision = _decision(state)
        traits = decision.traits | {"SourceDestCheck": self.options.get("source_dest_check") is not False}
        for step in plan.steps:
            if step.action == RUN:
                fleet.predict_launch(self.aws.predictions, step.params, traits, decision.zones)
        changed = {key: instance | {"SourceDestCheck": False} for key, instance in decision.unforwarding.items()}
        for key, instance in decision.unmarked.items():
            tags = as_pairs(instance_tags(instance) | decision.marks)
            changed[key] = changed.get(key, instance) | {"Tags": tags}
        fleet.predict_instances(self.aws.predictions, changed, terminated_by(plan.steps))
        return state.current

    # Following the writes.

    def waits(self, state: State) -> bool:
        """Even a task that does not wait follows its writes until they show in the count."""
        return True

    def busy(self, state: State) -> str | None:
        decision, found = _decision(state), state.current or Live()
        if (status := _unseen_writes(state)) or not self._awaits_readiness(decision):
            return status
        steps = (step for step in count_steps(self.options, decision, found) if step not in found["done"])
        if next((step.action for step in steps if step.action in (RUN, CANCEL, TERMINATE)), RUN) == RUN:
            return None
        fleet.refuse_failed_starts(in_state(found["launched"], *_IDLE))
        earlier = in_state(without(decision.counted, *decision.outdated, *decision.surplus), "pending", "running")
        return replacement.readiness(self.aws, earlier | found["launched"])

    def _awaits_readiness(self, decision: Decision) -> bool:
        return bool(self.options.get("replace_outdated") and decision.outdated)

    def recover(self, error: AwsError, step: Step, state: State) -> None:
        decision = _decision(state)
        if _lacks_room(step, error) and state.current:
            subnet, full = launch.subnet_of(step.params), state.current["without_room"]
            later = state.current | {"without_room": list(dict.fromkeys([*full, subnet]))}
            if step not in count_steps(self.options, decision, later):
                self.warn(f"{subnet} has no room, so the other subnets are tried. {error.message}")

    def follow(self, step: Step, reply: Json, state: State) -> None:
        if step.action != RUN:
            return
        instances = _in_reply(step, reply)
        if "id" in self.options and not in_state(instances, *COUNTED_STATES):
            raise NothingWritten(f"AWS launched nothing for id '{self.options['id']}'. {launch.TOKEN_ADVICE}")
        if len(instances) < step.params["MaxCount"]:
            raise Failure("AWS filled a launch only in part.")

    def progress(self, state: State) -> str | None:
        if status := _unseen_writes(state):
            return status
        decision, found = _decision(state), state.current or Live()
        doomed = decision.surplus | decision.replaced
        if self.options["wait"]:
            starting = (in_state(decision.counted, "pending") | found["launched"]).keys() - doomed.keys()
            fleet.refuse_failed_starts(in_state(pick(found["instances"], *starting), *_IDLE))
            unseen = describe_ids(self.aws, starting - found["instances"].keys())
            fleet.refuse_failed_starts(in_state(unseen, "shutting-down", "terminated"))
            if pending := in_state(found["instances"] | unseen, "pending"):
                return f"{listed(pending)} pending"
            # Read by id, because an instance loses its subnet on the way out.
            if left := in_state(describe_ids(self.aws, found["leaving"] | doomed), *COUNTED_STATES, "shutting-down"):
                return f"{listed(left)} not terminated yet"
        count = len(without(found["instances"], *doomed))
        if count != self.options["exact_count"]:
            raise Failure(
                f"{count} match now, not {self.options['exact_count']}. Something else changed them meanwhile,"
                " such as this task on another host. Run it again, with run_once if the play has several hosts."
            )
        return None

    def explain(self, failure: Failure, step: Step | None, state: State) -> None:
        decision = _decision(state)
        if step and step.action == RUN and isinstance(failure, AwsError):
            launch.advise(failure)
        if launched := _launched(state):
            wanted = max(self.options["exact_count"] - len(decision.counted), 0) + len(decision.replaced)
            failure.message += f" Launched {len(launched)} of {wanted}: {listed(launched)}."
        if isinstance(failure, Timeout) and self._awaits_readiness(decision):
            failure.message += " No outdated instance goes until the others pass. To give up, restore the old settings."

    def result(self, state: State) -> Result:
        decision, launched = _decision(state), _launched(state)
        terminated = {key: decision.counted[key] | {"State": TERMINATED} for key in terminated_by(state.steps)}
        # All that count after the task, whether or not the latest query has caught up.
        remaining = without(in_state((state.current or Live())["instances"] | launched, *COUNTED_STATES), *terminated)
        if stopped := in_state(remaining, *_IDLE):
            self.warn(f"stopped instances count, and are not started: {listed(stopped)}.")
        changed = self._flattened(launched | terminated)
        after = self.options["exact_count"] if self.context.check_mode else len(remaining)
        # The engine reports what the steps leave behind, but a subnet can be dropped without any step.
        strays = [] if state.steps else [leftover.in_words(None) for leftover in _strays(state)]
        return Result(
            tagged_instances=self._flattened(remaining),
            instances=changed,
            instance_ids=[instance["id"] for instance in changed] if changed or state.steps else None,
            outdated=self._flattened(pick(remaining, *decision.outdated)),
            counted=self.selector.summary() | {"before": len(decision.counted), "after": after},
            **given(left_behind=strays or None),
        )

    def _flattened(self, instances: Instances) -> list[Json]:
        """Plays hand these to add_host and the like, so an instance that is only predicted stays out."""
        return [flatten(one, self.aws.region) for _key, one in sorted(instances.items()) if not is_predicted(one)]


def _decision(state: State) -> Decision:
    return state.desired.facts["decision"]


def _in_reply(step: Step, reply: Json) -> Instances:
    return by_id({"State": PENDING} | instance | pick(step.params, "ClientToken") for instance in reply["Instances"])


def _launched(state: State) -> Instances:
    """Each as last seen."""
    replied = [_in_reply(step, reply) for step, reply in state.writes if step.action == RUN]
    return {key: one for instances in replied for key, one in instances.items()} | (state.current or Live())["launched"]


def _lacks_room(step: Step, error: AwsError) -> bool:
    """After an unanswered attempt, the instances may exist."""
    return step.action == RUN and bool(error.among(launch.NO_ROOM)) and not error.uncertain


def _unseen_writes(state: State) -> str | None:
    found = state.current or Live()
    unseen = without(found["launched"], *found["instances"])
    fleet.refuse_failed_starts(in_state(unseen, "shutting-down", "terminated"))
    if unseen:
        return f"{listed(unseen)} not visible yet"
    counted = found["instances"].keys() & terminated_by(found["done"])
    return f"{listed(counted)} still counted" if counted else None


def _strays(state: State) -> list[Leftover]:
    ids = sorted((state.before or Live())["elsewhere"])
    return [Leftover("instances in other subnets", names=ids)] if ids else []


def _of_other_stacks(instances: Instances, decision: Decision) -> list[str]:
    """Those in another stack's fleet of another name. The stack itself decides about one of the same name."""
    if not decision.marks:
        return []
    # A mark ends in a digest of the fleet's name.
    stack = decision.marks[STACK_TAG].rpartition("/")[0]
    tagged = ((key, decision.marks | instance_tags(instance)) for key, instance in instances.items())
    return sorted(
        key
        for key, tags in tagged
        if tags[STACK_TAG].rpartition("/")[0] != stack and tags[FLEET_TAG] != decision.marks[FLEET_TAG]
    )
