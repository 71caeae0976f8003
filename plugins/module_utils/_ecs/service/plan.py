"""The plan for an ECS service, and its three write calls."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..._core.compare.fields import Change, options_of, request_of
from ..._core.compare.plan import Desired, Disruption, Plan, Policy, Step, retrying
from ..._core.compare.planning import plan_creation, plan_deletion, plan_update, refuse, refuse_create_only
from ..._core.compare.tags import STACK_TAG
from ..._core.errors import AwsError, Failure, KnownError
from ..._core.trees import Json, Live, Request, dig, given, pick, put, without
from ..cluster.kind import NO_CLUSTER
from ..common.launch import AWSVPC
from ..common.rules import NEW_LINKED_ROLE
from . import checks
from .attachments import CONNECT, DEPLOYMENT
from .checks import is_linked_role
from .kind import CONFIGURATION, PROVIDERS, TABLE, has_short_arn
from .reading import as_request, controller_of

CREATE, UPDATE, DELETE = "ecs:CreateService", "ecs:UpdateService", "ecs:DeleteService"

DEPLOYS = Disruption("starts a deployment")

_INVALID = "InvalidParameterException"
# A role or target group that was made a moment ago takes a while to reach ECS.
_NOT_YET = (
    NEW_LINKED_ROLE,
    KnownError(_INVALID, "verify that the ECS service role being passed"),
    KnownError(_INVALID, "unable to assume the configured ECS Infrastructure Role"),
    KnownError(_INVALID, "does not have an associated load balancer"),
)
# What a CodeDeploy deployment sets. It differs from the creating task as soon as there has been one.
CODE_DEPLOYED = (
    "task_definition",
    "network_configuration",
    "platform_version",
    "load_balancers",
    "capacity_provider_strategy",
)


def _create_step(request: Json, options: Sequence[str]) -> Step:
    # There is nothing to clear yet, and ECS takes even an empty strategy for a rival of the launch type.
    request = {name: value for name, value in request.items() if value not in ([], {"enabled": False})}
    if is_linked_role(request.get("role", "")):
        # A described service names it, but ECS uses it unasked and refuses to be given it.
        del request["role"]
    lagging = (KnownError(_INVALID, "still Draining"), KnownError(NO_CLUSTER.code, retry_for=30))
    return Step(CREATE, _without_cleared_logs(request), options, retrying(*_NOT_YET, *lagging))


def update_step(changes: list[Change], desired: Json, live: Json, force: bool) -> Step:
    """One call with what differs. `force` is the task's own force_new_deployment."""
    request = request_of(changes)
    if network := dig(request, AWSVPC):
        # ECS replaces the network configuration whole.
        put(request, AWSVPC, (dig(live, AWSVPC) or {}) | network)
    if dig(request, f"{CONFIGURATION}.strategy") not in (None, "ROLLING"):
        # The other strategies need their bake time in the same request.
        settings = live.get(CONFIGURATION, {}) | desired[CONFIGURATION]
        request[CONFIGURATION] |= pick(settings, "bakeTimeInMinutes")
    # ECS takes another capacity provider strategy only together with a new deployment.
    forced = force or PROVIDERS in request
    return Step(
        UPDATE,
        _identity(live) | _without_cleared_logs(request) | given(forceNewDeployment=forced or None),
        options_of(changes) + (["force_new_deployment"] if forced else []),
        Policy(retry_on=_NOT_YET, once=forced, every_run=force),
        [DEPLOYS] if forced or any(change.field.update == DEPLOYMENT for change in changes) else [],
    )


def _delete_step(live: Json, force: bool) -> Step:
    return Step(
        DELETE,
        _identity(live) | given(force=force or None),
        ["state", "force_deletion"] if force else ["state"],
        retrying(
            KnownError(_INVALID, "while deployments are active"), KnownError("DependencyViolation", "dependent object")
        ),
    )


def _identity(live: Json) -> Json:
    return {"cluster": live["cluster"], "service": live["serviceName"]}


def _without_cleared_logs(request: Json) -> Json:
    """Service Connect is replaced whole, so a member is cleared by leaving it out."""
    if CONNECT not in request:
        return request
    return request | {CONNECT: {name: value for name, value in request[CONNECT].items() if value != {}}}


def hint_at_rebalancing(error: AwsError) -> None:
    if error.among([KnownError(_INVALID, "zone rebalancing")]):
        error.message += " Set availability_zone_rebalancing to DISABLED in the same task."


def plan(desired: Desired, current: Live | None) -> Plan:
    if not desired.absent:
        return _plan_update(desired, current) if current else _plan_creation(desired)
    if current is None:
        return Plan()
    return plan_deletion(TABLE, current, [_delete_step(as_request(current), desired.options["force_deletion"])])


def _plan_creation(desired: Desired) -> Plan:
    if not desired.options["create"]:
        raise Failure("it does not exist, and create is false.")
    request = desired.request
    checks.check_creation(request)
    checks.check_fit(request, {})
    if request.get("schedulingStrategy") != "DAEMON" and controller_of(request) != "EXTERNAL":
        desired = replace(desired, request=Request({"desiredCount": 1} | request))
    return plan_creation(TABLE, desired, lambda request, options: [_create_step(request, options)])


def _plan_update(desired: Desired, current: Live) -> Plan:
    if has_short_arn(current):
        desired = replace(desired, options=without(desired.options, STACK_TAG))
    request, live = desired.request, as_request(current)
    changes = TABLE.changes(request, live)
    if live.get(PROVIDERS) and "launchType" not in live:
        way_out = "To return to its launch type, give capacity_provider_strategy: [] without launch_type."
        launch_type = [change for change in changes if change.field.option == "launch_type"]
        refuse(launch_type, "the service runs on capacity providers", way_out)
    refuse_create_only(TABLE, changes)
    if desired.options.get("network_configuration") == {} and dig(live, AWSVPC):
        raise Failure(f"network_configuration cannot be cleared. {TABLE.way_out}")
    checks.check_fit(request, live)
    changes = _within_reach(desired, changes, controller_of(live | request))
    force = desired.options["force_new_deployment"]
    update = [update_step(changes, request, live, force)] if changes or force else []
    forced = {"force_new_deployment": True} if any("forceNewDeployment" in step.params for step in update) else {}
    whole = plan_update(TABLE, desired, current, changes, update) + Plan(after=forced)
    if "tags" in whole.sets:
        checks.check_taggable(current)
    return whole


def _within_reach(desired: Desired, changes: list[Change], controller: str) -> list[Change]:
    """The changes to send. Fails over any that UpdateService cannot make under this controller."""
    if controller == "ECS":
        return changes
    if desired.options["force_new_deployment"]:
        raise Failure(f"force_new_deployment cannot be used: only the {controller} controller starts deployments.")
    changes = [change for change in changes if not _is_latest_platform(change)]
    if controller == "CODE_DEPLOY":
        owned = [change for change in changes if change.field.option.startswith(CODE_DEPLOYED)]
        refuse(owned, "only a CodeDeploy deployment can", f"To leave that to CodeDeploy, give {_create_only(owned)}.")
    fixed = ("enable_execute_command", "deployment_configuration") if controller == "EXTERNAL" else ()
    beyond = [item for item in changes if item.field.update == DEPLOYMENT or item.field.option.startswith(fixed)]
    way_out = f"Use a new task set and give {_create_only(beyond)}, or switch deployment_controller to ECS."
    refuse(beyond, f"ECS does not update it under the {controller} controller", way_out)
    return changes


def _create_only(changes: list[Change]) -> str:
    options = dict.fromkeys(change.field.option.partition(".")[0] for change in changes)
    return f"create_only: [{', '.join(options)}]"


def _is_latest_platform(change: Change) -> bool:
    """A service with task sets reports the number that LATEST stands for, which is none of the superseded ones."""
    superseded = ("1.0.0", "1.1.0", "1.2.0", "1.3.0")
    return change.field.option == "platform_version" and change.after == "LATEST" and change.before not in superseded
