"""An ECS task that EventBridge Scheduler runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import deepcopy
from datetime import UTC, datetime
from functools import partial

from ..._core.aws.arns import Arn, check_region, is_arn, name_of
from ..._core.aws.model import operation_model
from ..._core.compare.plan import Desired, Plan
from ..._core.compare.references import Address
from ..._core.compare.shapes import to_snake
from ..._core.compare.tags import STACK_TAG
from ..._core.engine.options import create_only_paths, with_arns
from ..._core.engine.resource import Kept, State
from ..._core.errors import Failure
from ..._core.input.options import STATE
from ..._core.kinds.draft import Draft
from ..._core.names import suggestion
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Options, Request, Result, dig, given, pick, put, without, without_paths
from ..._shared.network import resolve_security_groups
from ..._shared.variables import with_variables
from ..cluster.kind import cluster_of, require_cluster
from ..common.cron import check_time_zone, utc_time
from ..common.launch import AWSVPC
from ..common.rules import BUILT_IN, TO_SERVICE, checked_strategy, providers_of
from ..task.fields import check_overrides
from ..task.from_service import FROM_SERVICE, service_cluster, service_launch
from ..task_definition.kind import read_task_definition
from .kind import (
    DEFINITION,
    ECS,
    GET,
    LAUNCH_TYPE,
    NETWORK,
    NOT_FOUND,
    OVERRIDES,
    PLATFORM,
    PROVIDERS,
    REMOVABLE,
    SCHEDULE,
    TABLE,
    holds_only_overrides,
    with_mark_apart,
)
from .plan import plan

_CAPACITY = ("launch_type", "capacity_provider_strategy")
_ABOUT_THE_DEFINITION = (DEFINITION, OVERRIDES, f"{NETWORK}.Subnets")
# What Scheduler fills in.
_RETRIES = {"MaximumEventAgeInSeconds": 86400, "MaximumRetryAttempts": 185}


def _schedule_request(options: Options) -> Request:
    """A member that is to be removed is ""."""
    removed = [name for name in REMOVABLE if options.get(name, "").lower() == "none"]
    request = TABLE.request(without(options, *removed))
    for field in TABLE.fields:
        if field.option in removed:
            put(request, field.path, "")
    if strategy := dig(request, PROVIDERS):
        if dig(request, LAUNCH_TYPE):
            raise Failure("give only one of launch_type and capacity_provider_strategy.")
        put(request, PROVIDERS, checked_strategy(strategy, "capacity_provider_strategy"))
        put(request, LAUNCH_TYPE, "")
    elif dig(request, LAUNCH_TYPE):
        put(request, PROVIDERS, [])
    if dig(request, f"{ECS}.PropagateTags") not in (None, "", "TASK_DEFINITION"):
        raise Failure("propagate_tags must be TASK_DEFINITION or NONE.")
    check_overrides(request.get(OVERRIDES, {}))
    return request


def _with_removals(request: Request, options: Options, current: Live | None) -> Request:
    """Marks what goes with the network, and what a schedule that leaves Fargate cannot keep."""
    paths = []
    if dig(request, LAUNCH_TYPE) in ("EC2", "EXTERNAL"):
        paths += [PLATFORM, f"{NETWORK}.AssignPublicIp"]
    if options.get("network_configuration") == {}:
        put(request, NETWORK, {"Subnets": [], "SecurityGroups": []})
        paths += [f"{NETWORK}.AssignPublicIp"]
    for path in paths:
        if dig(request, path) is None and dig(current, path):
            put(request, path, "")
    return request


def _over_service(options: Options, launch: Json) -> Options:
    """The task's options, laid over what a service launches its tasks with."""
    borrowed = given(task_definition=launch.get("taskDefinition"))
    if "launch_type" not in options and "capacity_provider_strategy" not in options:
        strategy = launch.get("capacityProviderStrategy")
        borrowed |= given(capacity_provider_strategy=strategy, launch_type=launch.get("launchType"))
    may_be_fargate = (borrowed | options).get("launch_type", "").upper() not in ("EC2", "EXTERNAL")
    if may_be_fargate:
        borrowed |= given(platform_version=launch.get("platformVersion"))
    if (network := dig(launch, AWSVPC)) and options.get("network_configuration") != {}:
        own = {
            "subnets": network["subnets"],
            "security_groups": network.get("securityGroups", []),
            "assign_public_ip": may_be_fargate and network.get("assignPublicIp") == "ENABLED",
        }
        options = options | {"network_configuration": own | options.get("network_configuration", {})}
    return Options(borrowed | options)


class ScheduledTask(Kept):
    KIND = SCHEDULE
    OPTIONS = TABLE.options() | {"state": STATE, "from_service": FROM_SERVICE}
    plan = staticmethod(plan)

    @classmethod
    def exported(cls, draft: Draft) -> None:
        if (group := draft.live["GroupName"]) == "default":
            draft.omit("group_name")
        else:
            draft.lacks.append(f"the group '{group}'")
        if draft.options.get("schedule", "").startswith("at("):
            # AWS keeps them, and ignores them.
            draft.omit("start_date", "end_date")
        if not holds_only_overrides(TABLE.view(draft.live)):
            draft.omit("overrides")
        elif "Target.Input" in draft.lacks:
            draft.lacks.remove("Target.Input")

    @property
    def group(self) -> str:
        """A schedule's ARN ends in its group and its name, as a service's does in its cluster and its name."""
        return name_of(self.options.get("group_name") or cluster_of(self.options["name"]))

    @property
    def address(self) -> Address:
        return SCHEDULE.address(f"{self.group}/{self.name}")

    def uses(self) -> Iterator[Address]:
        yield from super().uses()
        if source := self.options.get("from_service"):
            yield Address(TO_SERVICE.kind, name_of(source["name"]), name_of(service_cluster(self.options)))

    def validate(self) -> None:
        self.refuse_blank("group_name", "the task would act on a namesake in the group 'default'")
        for option in ("cluster", "task_definition"):
            check_region(self.options.get(option, ""), self.aws.region, option)
        if is_arn(self.options["name"]) and (group := cluster_of(self.options["name"])) != self.group:
            raise Failure(f"the ARN in name is of group '{group}', not '{self.group}'.")

    def request(self) -> Request:
        if "from_service" in self.options:
            for option in ("cluster", "from_service.cluster", "task_definition"):
                self.refuse_blank(option, "the schedule might run another task than the one meant")
        return _schedule_request(self._with_variables())

    def leaving_alone(self, paths: Sequence[str], current: Live) -> Options:
        return _leaving_alone(self.options, paths)

    def look_up(self, request: Request, current: Live | None) -> Desired:
        if "from_service" in self.options:
            options = Options({"cluster": service_cluster(self.options)} | self._with_variables())
            options = _over_service(options, service_launch(self) or _unknown_launch(current))
            request = _schedule_request(_leaving_alone(options, create_only_paths(self)) if current else options)
            request = with_arns(self, TABLE, request, lambda: current and TABLE.view(current))
        request = _with_removals(request | {"GroupName": self.group}, self.options, current)
        subnets = f"{NETWORK}.Subnets"
        if PLACEHOLDER not in (dig(request, subnets) or dig(current, subnets) or []):
            resolve_security_groups(self, request, current, f"{NETWORK}.SecurityGroups", subnets)
        self._complete_arns(request, current)
        return Desired(self.options, request, {"now": utc_time(datetime.now(UTC), "now")})

    def check(self, plan: Plan, state: State) -> None:
        """Scheduler does not look at the cluster or the definition. Each run would fail, with nobody watching."""
        if self.absent:
            return
        check_time_zone(self, plan.sets.get("ScheduleExpressionTimezone"))
        schedule, current = plan.steps[0].params, state.current
        if current is None and self.group != "default":
            with self.advisory("check the schedule group"):
                find = partial(self.aws.call, "scheduler:GetScheduleGroup", {"Name": self.group})
                self.require(f"schedule group '{self.group}'", find, NOT_FOUND)
        if current is None or plan.sets.keys() & _ABOUT_THE_DEFINITION:
            with self.advisory("check the task definition"):
                self._check_definition(TABLE.view(Live(schedule)))
        if current is None or plan.sets.keys() & {"Target.Arn", PROVIDERS}:
            with self.advisory("check the cluster"):
                self._check_cluster(schedule)

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        """Each write holds the whole schedule."""
        sent = deepcopy(plan.steps[0].params)
        written = with_mark_apart({"State": "ENABLED", "ScheduleExpressionTimezone": "UTC"} | sent)
        put(written, "Target.RetryPolicy", _RETRIES | (dig(written, "Target.RetryPolicy") or {}))
        return super().predict(None if after is None else written, plan, state)

    def result(self, state: State) -> Result:
        schedule = (state.before if self.absent else state.current) or Live()
        return Result(schedule=to_snake(without(schedule, STACK_TAG), operation_model(GET).output_shape))

    def _with_variables(self) -> Options:
        return self.options | with_variables(TABLE, Options(pick(self.options, "overrides")), self.warn)

    def _complete_arns(self, request: Request, current: Live | None) -> None:
        """Scheduler takes only ARNs. A name means one in the account that its role is in."""
        role = Arn.parse(dig(request, "Target.RoleArn") or dig(current, "Target.RoleArn"))
        for path, kind in (("Target.Arn", "cluster"), (DEFINITION, "task-definition")):
            if role and (name := dig(request, path)) and not is_arn(name):
                put(request, path, role._replace(region=self.aws.region).beside(f"{kind}/{name}", "ecs"))

    def _check_cluster(self, schedule: Json) -> None:
        cluster = require_cluster(self, schedule["Target"]["Arn"])
        chooses = dig(schedule, LAUNCH_TYPE) or dig(schedule, PROVIDERS) or PLACEHOLDER in dig(schedule, DEFINITION)
        fallbacks = pick(cluster or {}, "defaultCapacityProviderStrategy", "registeredContainerInstancesCount")
        if cluster and not (chooses or any(fallbacks.values())):
            self.fail_or_warn(
                "its runs would fail, because they need a container instance and the cluster has none."
                " Give launch_type: FARGATE, or launch_type: EC2 if instances will be there in time."
            )
        usable = {*BUILT_IN, *map(name_of, dig(cluster, "capacityProviders") or [])}
        if cluster and (missing := providers_of(dig(schedule, PROVIDERS)) - usable):
            self.refuse_obstacle(
                f"capacity provider '{min(missing)}' is not attached to the cluster. Attach it with ecs_cluster."
            )

    def _check_definition(self, schedule: Json) -> None:
        reference = dig(schedule, DEFINITION)
        if PLACEHOLDER in reference:
            return
        what = f"task definition '{name_of(reference)}'"
        # DescribeTaskDefinition takes a bare family by name only.
        asked = reference if ":" in name_of(reference) else name_of(reference)
        definition = self.require_own(what, partial(read_task_definition, self.aws, asked)) or Live()
        if definition.get("status", "ACTIVE") != "ACTIVE":
            raise Failure(f"{what} is {definition['status']}, so it cannot be run.")
        subnets = dig(schedule, f"{NETWORK}.Subnets") or []
        mode = definition.get("networkMode")
        if mode and (mode == "awsvpc") != bool(subnets) and PLACEHOLDER not in subnets:
            needs = "network_configuration or from_service" if mode == "awsvpc" else "network_configuration: {}"
            raise Failure(f"{what} has network mode {mode}, which needs {needs}.")
        names = [container.get("name", "") for container in definition.get("containerDefinitions", [])]
        for override in dig(schedule, f"{OVERRIDES}.containerOverrides") or []:
            if names and all(names) and (name := override.get("name")) not in names:
                raise Failure(f"overrides names the container '{name}', which {what} lacks.{suggestion(name, names)}")


def _leaving_alone(options: Options, paths: Sequence[str]) -> Options:
    """A launch type and a strategy replace each other, so neither is left alone without the other."""
    return without_paths(options, *paths, *(_CAPACITY if set(paths) & set(_CAPACITY) else ()))


def _unknown_launch(current: Live | None) -> Json:
    """For check mode, while the service is missing: enough to show that a schedule would be created."""
    launch: Json = {}
    if current is None:
        launch["taskDefinition"] = PLACEHOLDER
        put(launch, f"{AWSVPC}.subnets", [PLACEHOLDER])
    return launch
