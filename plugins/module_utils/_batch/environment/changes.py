"""What differs in a compute environment, and the request that changes it."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import replace

from ..._core.aws.model import input_shape, shape_at
from ..._core.compare.fields import Change, request_of
from ..._core.compare.rules import Rule, matches, overlay
from ..._core.compare.shapes import restrict
from ..._core.trees import Json, dig, without
from .checks import strategy_of
from .kind import (
    EC2,
    FIELDS,
    INFRASTRUCTURE,
    ORDERED_STRATEGIES,
    ORDERED_TABLE,
    PROVIDER,
    RESOURCES,
    TABLE,
    UPDATE,
    type_of,
)
from .launch_templates import check_template, completed_template

_PROVIDER_RULE = Rule(members={"instanceLaunchTemplate": Rule(members={"capacityReservations": Rule(whole=True)})})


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
