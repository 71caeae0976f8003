"""The plan for a managed node group."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..._core.compare.fields import Change, by_update, options_of
from ..._core.compare.plan import Desired, Disruption, Harm, Plan, Step, retrying
from ..._core.compare.planning import plan_creation, plan_deletion, plan_update, refuse, refuse_create_only
from ..._core.errors import Failure, KnownError
from ..._core.trees import Json, Live, Options, dig, pick
from ..common.child import refuse_failed
from ..common.child_kind import NOT_YET
from ..common.updates import NEW_ROLE
from .config import config_request, fitted_config, initial_config, lowers_count, with_unpurged, without_displaced
from .group_tags import plan_group_tags
from .kind import CONFIG, DELETE, NODEGROUP, TABLE, VERSION, check_labels
from .releases import is_older
from .replacement import INHERITED, OLD, catching_up, plan_retirement, refuse_unhealthy
from .rollout import check_image, rollout_request

_POLICY = retrying(*NOT_YET)
# EKS makes this role for an account's first node group, and IAM takes a while to spread it.
NEW_LINKED_ROLE = "unable to assume the service-linked role"
_CREATION = retrying(
    *NOT_YET,
    *NEW_ROLE,
    *(
        KnownError(code, NEW_LINKED_ROLE, retry_for=120)
        for code in ("InvalidRequestException", "AccessDeniedException")
    ),
)


def plan(desired: Desired, current: Live | None) -> Plan:
    if not desired.absent:
        return _plan_update(desired, current) if current else _plan_creation(desired)
    if current is None:
        return Plan()
    size = dig(current, "scalingConfig.desiredSize")
    effects = [] if size == 0 else [Disruption("terminates nodes", size)]
    return plan_deletion(TABLE, current, [Step(DELETE, NODEGROUP.identity(current), ["state"], _POLICY, effects)])


def _plan_creation(desired: Desired) -> Plan:
    request = desired.facts.get(INHERITED, desired.request)
    if "launchTemplate" in request and not pick(request["launchTemplate"], "id", "name"):
        raise Failure("launch_template needs id or name to create a node group.")
    if "remoteAccess" in request and "ec2SshKey" not in request["remoteAccess"]:
        raise Failure("remote_access needs ec2_ssh_key to create a node group.")
    if request.get("amiType") == "CUSTOM" and "launchTemplate" not in request:
        raise Failure("ami_type CUSTOM needs a launch_template that names the AMI.")
    check_image(request, {})
    check_labels(request.get("labels", {}))
    desired = replace(desired, request=request | initial_config(request))
    old = desired.facts.get(OLD)
    rest = plan_group_tags(desired.options, request, old) + plan_retirement(
        desired, old, desired.request["scalingConfig"]["desiredSize"]
    )
    # The Auto Scaling group has a name only once the node group is there, and the old group may grow meanwhile.
    policy = replace(_CREATION, plan_again=bool(rest.steps))
    return plan_creation(TABLE, desired, lambda params, options: [Step(TABLE.action, params, options, policy)]) + rest


def _plan_update(desired: Desired, current: Live) -> Plan:
    old = current.get(OLD)
    if old and current.get("status") == "CREATE_FAILED":
        refuse_unhealthy(current, old["nodegroupName"])
    refuse_failed(current)
    desired = replace(desired, request=desired.request | catching_up(desired, current))
    for option, member in (("remote_access", "remoteAccess"), ("launch_template", "launchTemplate")):
        if desired.options.get(option) == {} and current.get(member):
            raise Failure(f"cannot remove {option}: AWS sets it only at creation. {TABLE.way_out}")
    request = desired.request | fitted_config(desired.request, current) | with_unpurged(desired, current)
    changes = [without_displaced(change, request) for change in TABLE.changes(request, current)]
    refuse_create_only(TABLE, changes)
    live_labels = current.get("labels", {})
    check_labels({key: value for key, value in request.get("labels", {}).items() if live_labels.get(key) != value})
    check_image(request, current)
    if not desired.options["allow_rollback"]:
        refuse(
            [change for change in changes if _is_downgrade(change)],
            "that would be a downgrade",
            "Raise it in the task, or list it in create_only if eks_upgrade moves it. "
            "To undo the last upgrade, set allow_rollback.",
        )
    steps = _update(desired.options, changes, current)
    size = dig(current | request, "scalingConfig.desiredSize")
    own = plan_group_tags(desired.options, current, desired.facts.get(OLD)) + plan_update(
        TABLE, desired, current, changes, steps
    )
    return own + plan_retirement(desired, old, size or 0)


def _is_downgrade(change: Change) -> bool:
    return change.field.path in ("version", "releaseVersion") and is_older(change.after, change.before or "")


def _update(options: Options, changes: list[Change], current: Live) -> list[Step]:
    groups = by_update(changes)
    steps = []
    # The configuration goes first, so that a new update_config governs the rollout.
    if config := groups.get(CONFIG):
        request = NODEGROUP.identity(current) | config_request(config, current)
        steps.append(Step(CONFIG, request, options_of(config), _POLICY, list(_disruptions(options, request, current))))
    if rollout := groups.get(VERSION):
        force = {"force": True} if options["force_update"] else {}
        request = NODEGROUP.identity(current) | rollout_request(rollout, current, "release_version" in options) | force
        effects = [Disruption("replaces nodes"), *([Disruption("overrides pod disruption budgets")] if force else [])]
        steps.append(Step(VERSION, request, options_of(rollout), _POLICY, effects))
    return steps


def _disruptions(options: Options, request: Json, current: Live) -> Iterator[Disruption]:
    if lowers_count(request, current):
        size, wanted = (group["scalingConfig"]["desiredSize"] for group in (current, request))
        if dig(options, "scaling_config.desired_size") is None:
            way_out = (
                f"The group runs {size} nodes, and scaling in ignores pod disruption budgets. Keep max_size at {size}"
                f" or more, or ask for fewer nodes with desired_size: {wanted}"
            )
            yield Harm("terminates nodes", size - wanted, way_out=way_out)
        else:
            yield Disruption("terminates nodes", size - wanted)
    if any(taint["effect"] == "NO_EXECUTE" for taint in dig(request, "taints.addOrUpdateTaints") or []):
        yield Disruption("evicts pods")
    if dig(request, "warmPoolConfig.enabled") is False:
        yield Disruption("terminates the warm pool")
