"""Running, starting and stopping one-off ECS tasks. These are actions, so every run writes."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from ..._core.aws.arns import check_region, name_of
from ..._core.aws.reader import Reader
from ..._core.compare.plan import Desired, Disruption, Plan, Policy, Step
from ..._core.compare.planning import plan_creation
from ..._core.engine.resource import Resource, State
from ..._core.engine.task import Context
from ..._core.engine.waiting import Waiter, wait_options
from ..._core.errors import Failure, KnownError, Timeout, TryAgain
from ..._core.iam.facts import calls, declare, passes, tags_at_creation
from ..._core.input.options import Option
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Options, Request, Result, dig, pick, without
from ..._shared.logs import LOG_OPTIONS, check_log_lines
from ..._shared.network import resolve_security_groups
from ..._shared.variables import with_variables
from ..cluster.kind import TASKS, cluster_of, read_cluster, require_cluster
from ..common.container_logs import container_logs, quote_logs
from ..common.launch import GROUPS, SUBNETS
from ..common.rules import DEFINITION_ROLES, NEW_LINKED_ROLE, WHY_TASKS_STOPPED
from ..task_definition.kind import require_definition
from . import endings
from .fields import (
    RUN,
    START,
    STOP,
    STOP_OPTIONS,
    TABLE,
    checked_launch,
    container_overrides,
    incompatibilities,
    inherit,
)
from .from_service import FROM_SERVICE, service_cluster, service_launch
from .reading import describe_tasks, predict_launch, predict_stop

# A new role takes a moment to be usable. A wrong trust policy reads the same, hence the short retry.
_NEW_ROLE = (
    KnownError("ClientException", "unable to assume the role", retry_for=60),
    NEW_LINKED_ROLE,
)
# How long, and how often, to try again to place a task. A failure that outlasts this is unlikely to pass soon.
PLACEMENT_SECONDS = 120
PLACEMENT_PAUSE = 5
# community.aws's default for these, and so no more than "not set".
_UNSET_IF_EMPTY = ("container_instances", "capacity_provider_strategy")


def plan(desired: Desired, current: Live | None) -> Plan:
    """`current` holds the `tasks` placed so far, the number of `tries`, and the `failures` of the last."""
    operation = desired.options["operation"]
    if operation == "stop":
        options = list(pick(desired.options, *STOP_OPTIONS))
        step = Step(STOP, desired.request, options, Policy(every_run=True), [Disruption("stops a task")])
        return Plan([step], {"task": desired.request["task"]}, {}, kind="run")
    if current and not current["failures"]:
        return Plan()
    # StartTask has no token, so a repeat of an unanswered call could launch twice.
    policy = Policy(retry_on=_NEW_ROLE, once=operation == "start", every_run=True, plan_again=True)
    action = START if operation == "start" else RUN

    def steps(request: Json, options: list[str]) -> list[Step]:
        causes = [*options, *pick(desired.options, "from_service")]
        return [Step(action, _remainder(request, current) if current else request, causes, policy)]

    return replace(plan_creation(TABLE, desired, steps), kind="run")


def _remainder(request: Json, current: Live) -> Json:
    """The request for the tasks that are not placed yet."""
    placed = current["tasks"]
    if "containerInstances" in request:
        taken = {name_of(task["containerInstanceArn"]) for task in placed}
        return request | {"containerInstances": [i for i in request["containerInstances"] if name_of(i) not in taken]}
    remainder = request | ({"count": request["count"] - len(placed)} if "count" in request else {})
    if "clientToken" in request:
        # The same token would get the same failure. A derived one lets a rerun retrace these tries and launch nothing.
        remainder["clientToken"] = hashlib.sha256(f"{request['clientToken']} {current['tries']}".encode()).hexdigest()
    return remainder


declare(
    calls(STOP, "ecs:task/{cluster=default}/{task}", later=WHY_TASKS_STOPPED),
    calls(
        "ecs:RunTask StartTask",
        "ecs:task-definition/{taskDefinition}",
        also=[
            tags_at_creation("ecs", TASKS, when="tags|propagateTags|enableECSManagedTags"),
            DEFINITION_ROLES,
            passes(
                "overrides.taskRoleArn", "overrides.executionRoleArn", "volumeConfigurations.managedEBSVolume.roleArn"
            ),
        ],
        later=WHY_TASKS_STOPPED,
    ),
)


def _cluster_of(options: Options) -> str:
    if "cluster" in options:
        return options["cluster"]
    if options["operation"] == "stop":
        return cluster_of(options.get("task", ""))
    return service_cluster(options) if "from_service" in options else "default"


def _tasks(state: State) -> list[Json]:
    """The tasks of the writes' replies, each as last seen."""
    replies = [write.reply for write in state.writes]
    replied = [task for reply in replies for task in ([reply["task"]] if "task" in reply else reply.get("tasks", []))]
    return _as_seen(replied, dig(state.current, "tasks") or [])


def _as_seen(tasks: list[Json], newer: Sequence[Json]) -> list[Json]:
    by_arn = {task["taskArn"]: task for task in newer if "taskArn" in task}
    return [by_arn.get(task.get("taskArn"), task) for task in tasks]


class _PlacementTries:
    def __init__(self, waiter: Waiter) -> None:
        self._waiter = waiter
        # The time counts from the first pause, and the first poll is the try that has just failed.
        self._later_tries = islice(waiter.polls(PLACEMENT_SECONDS, PLACEMENT_PAUSE), 1, None)

    def pause(self, failures: list[Json]) -> bool:
        """Wait before another try at placing. False when the time for that is up."""
        self._waiter.report(f"{len(failures)} not placed yet ({endings.reasons(failures)})")
        return any(True for _try in self._later_tries)


class OneOffTasks(Resource):
    """What is read is the tasks that this run has launched or stopped, and what kept others from being placed."""

    NOUN = "ECS task"
    TABLE = TABLE
    OPTIONS = (
        {"operation": Option(str, required=True, choices=("run", "start", "stop"))}
        | without(TABLE.options(), "purge_tags")
        | STOP_OPTIONS
        | wait_options(600)
        | LOG_OPTIONS
        | {
            "from_service": FROM_SERVICE,
            "wait_complete": Option(bool, default=False),
            "fail_on_exit_code": bool,
            "exit_code_containers": [str],
        }
    )
    plan = staticmethod(plan)

    def __init__(self, options: Options, aws: Reader, context: Context) -> None:
        super().__init__(without(options, *(name for name in _UNSET_IF_EMPTY if not options.get(name))), aws, context)
        self._stopping = options["operation"] == "stop"
        self._until_stopped = options["wait_complete"] or options.get("fail_on_exit_code", False)
        self._judges = options.get("fail_on_exit_code", True)
        self._waits = options["wait"] or self._until_stopped
        self._cluster = _cluster_of(options)

    @property
    def name(self) -> str:
        service = self.options.get("from_service", {}).get("name", "")
        return name_of(self.options.get("task", "") if self._stopping else self.options.get("task_definition", service))

    def validate(self) -> None:
        check_log_lines(self.options)
        if "from_service" in self.options and not self._stopping:
            self.refuse_blank("task_definition", "the revision that the service runs would be launched instead")

    def request(self) -> Request:
        if self._stopping:
            return self._stop_request()
        if "exit_code_containers" in self.options and not (self._waits and self._judges):
            raise Failure("exit_code_containers needs fail_on_exit_code: true, or a wait without it.")
        for option in pick(self.options, *STOP_OPTIONS):
            # community.aws's own example of a start passes `task`.
            if (option, self.options["operation"]) != ("task", "start"):
                raise Failure(f"{option} is used only by operation: stop. Remove it.")
            self.warn("task is used only by operation: stop.")
        request = TABLE.request(with_variables(TABLE, self.options, self.warn)) | {"cluster": self._cluster}
        return request if "from_service" in self.options else checked_launch(request, self.options)

    def read(self, state: State) -> Live | None:
        if not state.writes:
            return None
        tasks = _tasks(state)
        if self.waits(state):
            # A task that was just launched may be reported as missing, and then stays as last seen.
            tasks = _as_seen(tasks, describe_tasks(self.aws, self._cluster, [task["taskArn"] for task in tasks]))
        return Live(tasks=tasks, tries=len(state.writes), failures=state.writes[-1].reply.get("failures", []))

    def look_up(self, request: Request, current: Live | None) -> Desired:
        if self._stopping:
            return Desired(self.options, request)
        if "from_service" in self.options:
            request = self._from_service(request)
        resolve_security_groups(self, request, None, GROUPS, SUBNETS)
        facts: Json = {"containers": [], "judged": [], "sidecars": []}
        if definition := self._definition(request["taskDefinition"]):
            if definition.get("networkMode") != "awsvpc" and "network_configuration" not in self.options:
                # The service's network was for another task definition.
                request.pop("networkConfiguration", None)
            facts = self._containers_of(definition, request)
            # The revision that was checked is the one to run, whatever is registered meanwhile.
            request["taskDefinition"] = definition["taskDefinitionArn"]
        return Desired(self.options, request, facts)

    def check(self, plan: Plan, state: State) -> None:
        if self._stopping and self.context.check_mode:
            with self.advisory("check the task"):
                task = self.options["task"]
                if PLACEHOLDER not in task and not describe_tasks(self.aws, self._cluster, [task]):
                    raise Failure(f"it does not exist in cluster '{name_of(self._cluster)}'.")
        elif not (self._stopping or state.writes):
            with self.advisory("check the cluster"):
                cluster = require_cluster(self, self._cluster)
                if cluster and cluster.get("status") == "PROVISIONING" and not self.context.check_mode:
                    self.waiter.until(self._cluster_progress)

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        request = plan.steps[0].params
        if self._stopping:
            with self.advisory("check the task"):
                return Live(tasks=predict_stop(self.aws, request))
            return None
        # A preview assumes success, as it does of every write.
        succeeding = state.desired.facts["judged"] if self._judges else []
        codes = {name: 0 if name in succeeding else PLACEHOLDER for name in state.desired.facts["containers"]}
        return Live(tasks=predict_launch(self.aws, request, codes, self._until_stopped))

    def watch(self, state: State) -> _PlacementTries:
        return _PlacementTries(self.waiter)

    def waits(self, state: State) -> bool:
        return self._waits

    def follow(self, step: Step, reply: Json, state: State) -> None:
        """ECS reports tasks that found no room in a successful reply."""
        if not (failures := reply.get("failures")):
            return
        tries = state.watcher(_PlacementTries)
        if not (tries and all(map(endings.may_pass, failures)) and tries.pause(failures)):
            raise endings.not_placed(reply, len(_tasks(state)))
        if not reply.get("tasks"):
            raise TryAgain("no task could be placed yet.")

    def progress(self, state: State) -> str | None:
        if not (tasks := _tasks(state)):
            raise Failure("AWS's reply names no task, so there is none to wait for.")
        enough = () if self._stopping or self._until_stopped else ("RUNNING",)
        if not all(endings.has_ended(task) or task.get("lastStatus") in enough for task in tasks):
            return endings.summary(tasks)
        if self._stopping:
            return None
        judge = endings.Judge(state.desired.facts["judged"], state.desired.facts["sidecars"], self._judges)
        if failed := [task for task in tasks if judge.has_failed(task)]:
            message = " Also ".join(endings.ending(task, judge.judged_in(task)) for task in failed)
            logs = [log for task in failed for log in container_logs(self, task, judge.failed_in(task))]
            first = [log for log in logs if log["task_arn"] == logs[0]["task_arn"]]
            raise Failure(message + judge.way_on(failed[0], self.options) + quote_logs(first), logs=logs)
        return None

    def explain(self, failure: Failure, step: Step | None, state: State) -> None:
        if outlines := [endings.outline(task) for task in _tasks(state)]:
            failure.details["task"] = outlines[0] if self._stopping else outlines
        if isinstance(failure, Timeout) and outlines and not self._stopping:
            # The usual advice, to run it again, would launch more tasks.
            failure.message = (
                f"timed out after {self.options['wait_timeout']} s. Last seen: {endings.summary(_tasks(state))}."
                " Nothing was stopped, and another run would launch again."
            )

    def result(self, state: State) -> Result:
        tasks = state.current["tasks"] if state.predicted and state.current else _tasks(state)
        if self._stopping:
            return Result(task=tasks[0]) if tasks else Result()
        return Result(task=tasks) if tasks or state.writes else Result()

    def _stop_request(self) -> Request:
        if "task" not in self.options:
            raise Failure("operation: stop needs task, the id or ARN of the task to stop.")
        if self.options.get("fail_on_exit_code") or "exit_code_containers" in self.options:
            raise Failure("fail_on_exit_code and exit_code_containers cannot be used with operation: stop.")
        check_region(self.options["task"], self.aws.region, "task")
        return Request(cluster=self._cluster, **pick(self.options, "task", "reason"))

    def _from_service(self, request: Request) -> Request:
        if service := service_launch(self):
            return checked_launch(inherit(request, service, self.options["operation"] == "start"), self.options)
        return Request(taskDefinition=PLACEHOLDER) | request

    def _definition(self, reference: str) -> Live | None:
        # Only the choice of exit codes cannot do without it.
        needed = self.options.get("fail_on_exit_code")
        with self.guard("tell which exit codes count") if needed else self.advisory("check the task definition"):
            return require_definition(self, reference)
        return None

    def _cluster_progress(self) -> str | None:
        cluster = read_cluster(self.aws, self._cluster)
        return "the cluster is PROVISIONING" if cluster and cluster.get("status") == "PROVISIONING" else None

    def _containers_of(self, definition: Json, request: Json) -> Json:
        """Check the request against the definition, and choose the containers whose exit codes count."""
        chosen = self.options.get("exit_code_containers", [])
        for problem in incompatibilities(request, definition, chosen):
            self.refuse_obstacle(problem)
        containers = {item["name"]: item for item in definition.get("containerDefinitions", [])}
        # ECS kills the other containers when an essential one exits, so their codes say nothing.
        essential = [name for name, item in containers.items() if item.get("essential", True)]
        commanded = [item["name"] for item in container_overrides(request) if item.get("command")]
        knows_the_work = not chosen and set(commanded) & set(essential)
        return {
            "containers": list(containers),
            "judged": chosen or [name for name in containers if name in essential or name in commanded],
            "sidecars": [name for name in essential if knows_the_work and name not in commanded],
        }
