"""What differs in a compute environment, the request that changes it, and the changes that must be refused."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import replace

from ..._core.aws.model import input_shape, shape_at
from ..._core.compare.fields import Change, request_of
from ..._core.compare.planning import refuse
from ..._core.compare.rules import Rule, matches, overlay
from ..._core.compare.shapes import restrict
from ..._core.errors import Failure
from ..._core.trees import Json, Options, dig, without
from .checks import SERVICE_LINKED_ROLE, is_service_linked, strategy_of
from .kind import (
    DESCRIBE,
    EC2,
    FIELDS,
    INFRASTRUCTURE,
    LATEST_IMAGE,
    ORDERED_STRATEGIES,
    ORDERED_TABLE,
    PROVIDER,
    REFRESH,
    RESOURCES,
    TABLE,
    UPDATE,
    image_configurations,
    pinned_by,
    type_of,
)
from .launch_templates import check_template, completed_template

_PROVIDER_RULE = Rule(members={"instanceLaunchTemplate": Rule(members={"capacityReservations": Rule(whole=True)})})
_ALWAYS_SET = ("instance_types", "instance_role", "subnets")
_LEAVE_THE_COUNT = "Remove desiredv_cpus, or give create_only: [desiredv_cpus] to leave it to Batch after the creation."


def differences(desired: Json, current: Json) -> list[Change]:
    desired = deepcopy(desired)
    wanted, live = desired.get(RESOURCES, {}), current.get(RESOURCES, {})
    if wanted.get("ec2Configuration") == [] and live.get("ec2Configuration"):
        # AWS never shows none: it fills in its default.
        wanted["ec2Configuration"] = default_images(current)
    _keep_image_shown_as_override(wanted, live)
    table = ORDERED_TABLE if strategy_of(overlay(desired, current)) in ORDERED_STRATEGIES else TABLE
    return [_completed(change) for change in table.changes(desired, current)]


def default_images(environment: Json) -> list[Json]:
    return [{"imageType": "EKS_AL2023" if "eksConfiguration" in environment else "ECS_AL2023"}]


def replacing_instances(changes: list[Change], current: Json) -> list[Change]:
    return [change for change in changes if change.field.update == INFRASTRUCTURE and type_of(current) in EC2]


def vcpus_above_maximum(request: Json, current: Json) -> int | None:
    """Batch's desired count, if the request lowers the maximum below it. AWS refuses that, and a lower count too."""
    most, live = dig(request, f"{RESOURCES}.maxvCpus"), current.get(RESOURCES, {})
    count = live.get("desiredvCpus", 0)
    return (
        count if most is not None and type_of(current) in EC2 and most < min(count, live.get("maxvCpus", 0)) else None
    )


def update_request(changes: list[Change], current: Json, instructions: Json) -> Json:
    """`instructions` are members of the compute resources that AWS acts on and does not keep."""
    request = request_of(changes)
    if instructions:
        request[RESOURCES] = request.get(RESOURCES, {}) | instructions
    if provider := dig(request, f"{RESOURCES}.{PROVIDER}"):
        # AWS does not say which of its parts are merged, so it gets all that an update can carry.
        shape = shape_at(input_shape(UPDATE), f"{RESOURCES}.{PROVIDER}")
        whole = overlay(provider, dig(current, f"{RESOURCES}.{PROVIDER}"), _PROVIDER_RULE)
        request[RESOURCES][PROVIDER] = restrict(whole, shape)
    if entry := dig(request, "eksConfiguration.accessEntry"):
        request["eksConfiguration"]["accessEntry"] = without(entry, "status")
    if "state" in current and not request.keys() & {"state", RESOURCES, "serviceRole", "unmanagedvCpus"}:
        # Some regions refuse an update that has none of these.
        request["state"] = current["state"]
    return request


def _completed(change: Change) -> Change:
    if change.field.option == "launch_template":
        template = completed_template(change.after, change.before or {})
        check_template(template)
        return replace(change, after=template)
    if change.field.option == "update_policy":
        return replace(change, after=change.field.cleared | change.after)
    return change


def _keep_image_shown_as_override(wanted: Json, live: Json) -> None:
    """An override that only repeats imageId selects the same image, so it is no reason to replace instances."""
    image = live.get("imageId")
    if image and wanted.get("imageId", image) == image and "ec2Configuration" in wanted:
        ours, theirs = (
            [{"imageIdOverride": image} | item for item in side.get("ec2Configuration", [])] for side in (wanted, live)
        )
        if matches(ours, theirs, FIELDS["ec2_configuration"].rule):
            del wanted["ec2Configuration"]


def refuse_fixed(changes: list[Change], current: Json) -> None:
    on_eks = "eksConfiguration" in current
    for change in changes:
        option, before, after = change.field.option, change.before, change.after
        if option == "compute_resource_type" and before and not {before, after} <= set(EC2):
            refuse([change], "AWS switches only between EC2 and SPOT", TABLE.way_out)
        if option == "service_role" and is_service_linked(before) != is_service_linked(after):
            refuse([change], "AWS does not switch between the service-linked role and another", TABLE.way_out)
        if option == "desiredv_cpus" and after < (before or 0):
            refuse([change], "only Batch lowers it, as jobs end", _LEAVE_THE_COUNT)
        if option == "desiredv_cpus" and on_eks:
            refuse([change], "on EKS only Batch moves it", f"Raise minv_cpus instead. {_LEAVE_THE_COUNT}")
    fixed = [
        change
        for change in changes
        if not change.field.update or (change.field.path.startswith("eksConfiguration") and not on_eks)
    ]
    refuse(fixed, "AWS sets it only at creation", TABLE.way_out)


def refuse_ineffective(changes: list[Change], after: Json) -> None:
    by_option = {change.field.option: change for change in changes}
    if type_of(after) == "EC2":
        spot = [by_option[option] for option in ("bid_percentage", "spot_iam_fleet_role") if option in by_option]
        refuse(spot, "that has no effect on On-Demand instances", "Remove it, or give compute_resource_type: SPOT.")
    overrides = {item.get("imageIdOverride") for item in image_configurations(after)}
    image = by_option.get("image_id")
    # AWS may show imageId as an override too, and such a one follows it.
    if image and image.after and overrides and not overrides & {None, image.before, image.after}:
        refuse([image], "it has no effect while ec2_configuration.image_id_override is set", "Change that instead.")


def refuse_pinned_image(options: Options, environment: Json) -> None:
    for option in (REFRESH, LATEST_IMAGE):
        if options.get(option) and (pin := pinned_by(environment)):
            raise Failure(
                f"{option} would keep the same image, which {pin} sets. Remove {option}, and change {pin} instead."
            )


def refuse_shrinking(changes: list[Change], count: int, current: Json, drain: bool) -> None:
    """For a maximum below the desired `count`. A drain brings the count down, but only as far as the minimum."""
    lowered = [change for change in changes if change.field.option == "maxv_cpus"]
    because = f"Batch's desired count is {count} vCPUs, and AWS takes no maximum below it"
    if (dig(current, f"{RESOURCES}.minvCpus") or 0) > lowered[0].after:
        refuse(lowered, because, "Lower minv_cpus in a task of its own first, so that Batch can scale in.")
    if not drain:
        refuse(lowered, because, "Give drain: true to disable it until Batch has scaled in, or try when it is idle.")


def refuse_replacement(changes: list[Change], current: Json) -> None:
    # Every environment on EC2 has these, so without them the reply is incomplete rather than different.
    if unseen := [c.field.option for c in changes if c.before is None and c.field.option in _ALWAYS_SET]:
        raise Failure(f"the reply to {DESCRIBE} lacks {' and '.join(unseen)}, so no instance is replaced.")
    if obstacle := why_irreplaceable(current, changes):
        refuse(changes, obstacle, TABLE.way_out)


def why_irreplaceable(current: Json, changes: list[Change]) -> str | None:
    lacks = []
    if not is_service_linked(current.get("serviceRole")):
        lacks.append(f"its service role is {current['serviceRole']}")
    if strategy_of(current) == "BEST_FIT":
        lacks.append("its allocation strategy is BEST_FIT")
    elif any(change.field.option == "allocation_strategy" and change.after == "BEST_FIT" for change in changes):
        lacks.append("the task asks for BEST_FIT")
    if not lacks:
        return None
    return (
        f"that replaces instances, which AWS does only with the service-linked role {SERVICE_LINKED_ROLE}"
        f" and an allocation strategy other than BEST_FIT, but {' and '.join(lacks)}"
    )
