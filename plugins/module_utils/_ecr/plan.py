"""The plan for an ECR repository."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from .._core.compare.effects import Disruption
from .._core.compare.fields import Change, by_update, options_of, request_of
from .._core.compare.plan import Desired, Plan, Policy, Step, retrying
from .._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update
from .._core.errors import Failure, KnownError
from .._core.trees import Json, Live, Request, pick, without
from .kind import (
    EXCLUSIONS,
    LIFECYCLE,
    MUTABILITY,
    NO_LIFECYCLE,
    NO_POLICY,
    POLICY,
    PUT_LIFECYCLE,
    PUT_MUTABILITY,
    SET_POLICY,
    TABLE,
    identity_of,
)
from .policies import drops_a_grant

# ECR says the same of a principal that IAM has only just made as of a policy that is wrong, so the wait is short.
_NEW_PRINCIPAL = KnownError("InvalidParameterException", "Invalid repository policy provided", retry_for=30)


def plan(desired: Desired, current: Live | None) -> Plan:
    if desired.absent:
        force = desired.options["force_absent"]
        params = identity_of(desired.options) | {"force": force}
        step = Step("ecr:DeleteRepository", params, ["state"], effects=[Disruption("deletes images")] if force else [])
        return plan_deletion(TABLE, current, [step]) if current else Plan()
    if current is None:
        request = Request({name: value for name, value in desired.request.items() if value not in ("", [])})
        return plan_creation(TABLE, replace(desired, request=request), partial(_create, desired))
    changes = changes_in_place(TABLE, desired, current)
    steps = [_update(desired, action, group, current) for action, group in by_update(changes).items()]
    return plan_update(TABLE, desired, current, changes, steps)


def _create(desired: Desired, request: Request, options: list[str]) -> list[Step]:
    _check_exclusions(request)
    own = [option for option in options if option not in ("policy", "lifecycle_policy")]
    steps = [Step(TABLE.action, without(request, POLICY, LIFECYCLE), own)]
    steps += [_policy_step(desired, request[POLICY])] if POLICY in request else []
    return steps + ([_lifecycle_step(desired, request[LIFECYCLE])] if LIFECYCLE in request else [])


def _update(desired: Desired, action: str, changes: list[Change], current: Live) -> Step:
    params = request_of(changes)
    if action == SET_POLICY:
        withdraws = drops_a_grant(params[POLICY], current.get(POLICY, ""))
        effects = [Disruption("may withdraw access to its images")] if withdraws else []
        return replace(_policy_step(desired, params[POLICY]), effects=effects)
    if action == PUT_LIFECYCLE:
        return _lifecycle_step(desired, params[LIFECYCLE])
    if action == PUT_MUTABILITY:
        params = {name: value for name, value in (pick(current, MUTABILITY, EXCLUSIONS) | params).items() if value}
        _check_exclusions(params)
    return Step(action, identity_of(desired.options) | params, options_of(changes))


def _policy_step(desired: Desired, text: str) -> Step:
    if not text:
        cause = "purge_policy" if desired.options.get("purge_policy") else "policy"
        return Step("ecr:DeleteRepositoryPolicy", identity_of(desired.options), [cause], Policy(skip_on=[NO_POLICY]))
    params = identity_of(desired.options) | {POLICY: text, "force": desired.options["force_set_policy"]}
    return Step(SET_POLICY, params, ["policy"], retrying(_NEW_PRINCIPAL))


def _lifecycle_step(desired: Desired, text: str) -> Step:
    if not text:
        cause = "purge_lifecycle_policy" if desired.options.get("purge_lifecycle_policy") else "lifecycle_policy"
        return Step("ecr:DeleteLifecyclePolicy", identity_of(desired.options), [cause], Policy(skip_on=[NO_LIFECYCLE]))
    params = identity_of(desired.options) | {LIFECYCLE: text}
    return Step(PUT_LIFECYCLE, params, ["lifecycle_policy"], effects=[Disruption("may expire images")])


def _check_exclusions(settings: Json) -> None:
    if settings.get(MUTABILITY, "").endswith("_WITH_EXCLUSION") != bool(settings.get(EXCLUSIONS)):
        raise Failure(
            "image_tag_mutability_exclusions goes with an image_tag_mutability of immutable_with_exclusion or"
            " mutable_with_exclusion, and each of those needs it."
        )
