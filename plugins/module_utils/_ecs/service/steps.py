"""The three write calls of a service."""

from __future__ import annotations

from collections.abc import Sequence

from ..._core.compare.effects import Disruption
from ..._core.compare.fields import Change, options_of, request_of
from ..._core.compare.plan import Policy, Step, retrying
from ..._core.errors import AwsError, KnownError
from ..._core.trees import Json, dig, given, pick, put
from ..cluster.kind import NO_CLUSTER
from ..common.launch import AWSVPC
from ..common.rules import NEW_LINKED_ROLE
from .attachments import CONNECT, DEPLOYMENT
from .checks import is_linked_role
from .kind import CONFIGURATION, PROVIDERS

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


def create_step(request: Json, options: Sequence[str]) -> Step:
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


def delete_step(live: Json, force: bool) -> Step:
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
