"""The plan for an ECS service."""

from __future__ import annotations

from dataclasses import replace

from ..._core.compare.fields import Change
from ..._core.compare.plan import Desired, Plan
from ..._core.compare.planning import plan_creation, plan_deletion, plan_update, refuse, refuse_create_only
from ..._core.compare.tags import STACK_TAG
from ..._core.errors import Failure
from ..._core.trees import Live, Request, dig, without
from ..common.launch import AWSVPC
from . import checks, steps
from .attachments import DEPLOYMENT
from .kind import PROVIDERS, TABLE, has_short_arn
from .reading import as_request, controller_of

# What a CodeDeploy deployment sets. It differs from the creating task as soon as there has been one.
CODE_DEPLOYED = (
    "task_definition",
    "network_configuration",
    "platform_version",
    "load_balancers",
    "capacity_provider_strategy",
)


def plan(desired: Desired, current: Live | None) -> Plan:
    if not desired.absent:
        return _plan_update(desired, current) if current else _plan_creation(desired)
    if current is None:
        return Plan()
    return plan_deletion(TABLE, current, [steps.delete_step(as_request(current), desired.options["force_deletion"])])


def _plan_creation(desired: Desired) -> Plan:
    if not desired.options["create"]:
        raise Failure("it does not exist, and create is false.")
    request = desired.request
    checks.check_creation(request)
    checks.check_fit(request, {})
    if request.get("schedulingStrategy") != "DAEMON" and controller_of(request) != "EXTERNAL":
        desired = replace(desired, request=Request({"desiredCount": 1} | request))
    return plan_creation(TABLE, desired, lambda request, options: [steps.create_step(request, options)])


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
    update = [steps.update_step(changes, request, live, force)] if changes or force else []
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
