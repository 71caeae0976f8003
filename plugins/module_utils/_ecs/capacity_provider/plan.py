"""The plan for a capacity provider."""

from __future__ import annotations

from copy import deepcopy
from functools import partial

from ..._core.aws.arns import is_arn, name_of
from ..._core.aws.model import input_shape
from ..._core.compare.effects import Disruption, Effect, Leftover
from ..._core.compare.fields import Change, options_of
from ..._core.compare.plan import Desired, Plan, Step, retrying
from ..._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update
from ..._core.compare.shapes import restrict
from ..._core.errors import Failure, KnownError
from ..._core.trees import Json, Live, Options, Request, dig, pick, put, without
from ..cluster.kind import CLUSTER_BUSY
from ..common.rules import NEW_LINKED_ROLE, NO_LINKED_ROLE
from .kind import GROUP, KINDS, MANAGED, SCALING_DEFAULTS, TABLE, UPDATE

DELETE = "ecs:DeleteCapacityProvider"
_NEW_INFRASTRUCTURE_ROLE = KnownError("ClientException", "ServiceAccessDeniedException", retry_for=120)
_NOT_YET = retrying(*CLUSTER_BUSY, NEW_LINKED_ROLE, NO_LINKED_ROLE, _NEW_INFRASTRUCTURE_ROLE)
_GROUP_DEFAULTS = {"managedTerminationProtection": "DISABLED", "managedDraining": "ENABLED"}
_PROTECTIONS = (f"{GROUP}.managedTerminationProtection", f"{GROUP}.managedDraining")
_NEEDED = {
    GROUP: ("auto_scaling_group_arn",),
    MANAGED: (
        "infrastructure_role_arn",
        "instance_launch_template.ec2_instance_profile_arn",
        "instance_launch_template.network_configuration.subnets",
    ),
}


def plan(desired: Desired, current: Live | None) -> Plan:
    if desired.absent:
        return plan_deletion(TABLE, current, [_delete(current)]) if current else Plan()
    if current is None:
        return plan_creation(TABLE, desired, partial(_create, desired.options))
    live, wanted = (next(iter(pick(tree, *KINDS)), None) for tree in (current, desired.request))
    if live and wanted and live != wanted:
        raise Failure(
            f"cannot change from {KINDS[live]} to {KINDS[wanted]}: AWS sets the kind only at creation. {TABLE.way_out}"
        )
    changes = changes_in_place(TABLE, desired, _with_cluster_as_given(desired, current))
    return plan_update(TABLE, desired, current, changes, [_update(changes, current)] if changes else [])


def predicted_provider(after: Live) -> Live:
    """The provider as AWS would describe it once the plan has settled."""
    kind = "EC2_AUTOSCALING" if GROUP in after else "MANAGED_INSTANCES"
    provider = Live({"type": kind, "tags": []} | _without_cleared(after) | {"status": "ACTIVE"})
    if GROUP in after:
        scaling = SCALING_DEFAULTS | after[GROUP].get("managedScaling", {})
        provider[GROUP] = _GROUP_DEFAULTS | after[GROUP] | {"managedScaling": scaling}
    if "cluster" in provider:
        provider["cluster"] = name_of(provider["cluster"])
    return without(provider, "updateStatus", "updateStatusReason")


def _with_cluster_as_given(desired: Desired, current: Live) -> Live:
    """The cluster as an ARN where the task gives one, so that a namesake elsewhere is no match."""
    cluster = current.get("cluster")
    if cluster and not is_arn(cluster) and is_arn(desired.options.get("cluster", "")):
        return current | {"cluster": f"{current[TABLE.arn].rpartition(':')[0]}:cluster/{cluster}"}
    return current


def _create(given: Options, request: Request, options: list[str]) -> list[Step]:
    kind = next(iter(pick(request, *KINDS)), None)
    if kind is None:
        missing = [" or ".join(KINDS.values())]
    else:
        needed = [f"{KINDS[kind]}.{name}" for name in _NEEDED[kind]] + (["cluster"] if kind == MANAGED else [])
        missing = [option for option in needed if dig(given, option) is None]
    if missing:
        raise Failure(f"it does not exist, and creating it needs {' and '.join(missing)}.")
    _check_group(request.get(GROUP, {}))
    return [Step(TABLE.action, _without_cleared(request), options, _NOT_YET)]


def _update(changes: list[Change], current: Live) -> Step:
    # AWS does not say which members an update keeps, so all are sent.
    params = deepcopy(pick(current, "name", "cluster", *KINDS))
    for change in changes:
        put(params, change.field.path, change.after)
    if dig(params, f"{GROUP}.managedScaling") == {}:
        params[GROUP]["managedScaling"] = SCALING_DEFAULTS
    _check_group(params.get(GROUP, {}))
    params = restrict(_without_cleared(params), input_shape(UPDATE))
    unprotects = any(change.field.path in _PROTECTIONS and change.after == "DISABLED" for change in changes)
    effects = [Disruption("lets scale-in end running tasks")] if unprotects else []
    return Step(UPDATE, params, options_of(changes), _NOT_YET, effects)


def _delete(current: Live) -> Step:
    params = {"capacityProvider": current["name"], **pick(current, "cluster")}
    effects: list[Effect] = [Disruption("terminates instances")] if MANAGED in current else []
    if group := dig(current, f"{GROUP}.autoScalingGroupArn"):
        effects.append(Leftover("Auto Scaling group", names=[name_of(group)]))
    return Step(DELETE, params, ["state"], retrying(*CLUSTER_BUSY), effects)


def _check_group(group: Json) -> None:
    scaling: Json = SCALING_DEFAULTS | group.get("managedScaling", {})
    if group.get("managedTerminationProtection") == "ENABLED" and scaling["status"] != "ENABLED":
        raise Failure("managed_termination_protection needs managed_scaling.status: ENABLED.")
    least, most = scaling["minimumScalingStepSize"], scaling["maximumScalingStepSize"]
    if least > most:
        raise Failure(f"minimum_scaling_step_size ({least}) is above maximum_scaling_step_size ({most}).")


def _without_cleared(request: Json) -> Json:
    """A structure is cleared by leaving it out, since an empty one would lack the members that AWS requires."""
    return {
        name: _without_cleared(value) if isinstance(value, dict) else value
        for name, value in request.items()
        if value != {}
    }
