"""The changes to an environment that AWS would refuse, or would accept without their having any effect."""

from __future__ import annotations

from ..._core.compare.fields import Change
from ..._core.compare.planning import refuse
from ..._core.errors import Failure
from ..._core.trees import Json, Options, dig
from .checks import SERVICE_LINKED_ROLE, is_service_linked, strategy_of
from .kind import DESCRIBE, EC2, LATEST_IMAGE, REFRESH, RESOURCES, TABLE, image_configurations, pinned_by, type_of

_ALWAYS_SET = ("instance_types", "instance_role", "subnets")
_LEAVE_THE_COUNT = "Remove desiredv_cpus, or give create_only: [desiredv_cpus] to leave it to Batch after the creation."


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
