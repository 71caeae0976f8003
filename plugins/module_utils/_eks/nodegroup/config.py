"""The settings that change without replacing nodes: sizes, labels, taints, and update, repair and pool settings."""

from __future__ import annotations

from dataclasses import replace

from ..._core.compare.fields import Change, request_of
from ..._core.compare.plan import Desired
from ..._core.errors import Failure
from ..._core.input.limits import check_range
from ..._core.trees import Json, UserMap, dig, without
from .kind import MAX_TAINTS, taint_id

# A count and the percentage that stands in its place.
_RIVALS = (
    ("maxUnavailable", "maxUnavailablePercentage"),
    ("maxUnhealthyNodeThresholdCount", "maxUnhealthyNodeThresholdPercentage"),
    ("maxParallelNodesRepairedCount", "maxParallelNodesRepairedPercentage"),
)


def initial_config(desired: Json) -> Json:
    """The settings to create with. AWS wants all three sizes, and a limit in any update configuration."""
    given = desired.get("scalingConfig", {})
    low = given.get("minSize", min(1, given.get("desiredSize", 1)))
    size = given.get("desiredSize", max(1, low))
    config = {"scalingConfig": {"minSize": low, "maxSize": given.get("maxSize", max(2, size)), "desiredSize": size}}
    _check_sizes(config["scalingConfig"])
    if desired.get("updateConfig", {}).keys() == {"updateStrategy"}:
        config["updateConfig"] = {"maxUnavailable": 1} | desired["updateConfig"]
    _check_warm_pool(desired, {})
    return config


def fitted_config(desired: Json, current: Json) -> Json:
    """The sizes to update to. An omitted desired size moves only as far as new bounds force it, as AWS demands."""
    _check_warm_pool(desired, current)
    given = desired.get("scalingConfig")
    if not given:
        return {}
    live = current["scalingConfig"]
    sizes = live | given
    fitted = min(max(live["desiredSize"], sizes["minSize"]), sizes["maxSize"])
    scaling = {"desiredSize": fitted} | given
    _check_sizes(live | scaling)
    return {"scalingConfig": scaling}


def with_unpurged(desired: Desired, current: Json) -> Json:
    """The labels and taints to end with, where those of other programs are to stay."""
    request = desired.request
    kept: Json = {}
    if "labels" in request and not desired.options["purge_labels"]:
        kept["labels"] = UserMap(current.get("labels", {}) | request["labels"])
    if "taints" in request and not desired.options["purge_taints"]:
        taints = {taint_id(taint): taint for taint in (*current.get("taints", []), *request["taints"])}
        check_range(list(taints), None, MAX_TAINTS, "taints, with those that stay,")
        kept["taints"] = list(taints.values())
    return kept


def lowers_count(request: Json, current: Json) -> bool:
    wanted, live = (dig(group, "scalingConfig.desiredSize") for group in (request, current))
    return wanted is not None and live is not None and wanted < live


def _check_sizes(sizes: Json) -> None:
    low, size, high = sizes["minSize"], sizes["desiredSize"], sizes["maxSize"]
    if low > high:
        raise Failure(f"scaling_config.min_size ({low}) cannot be above max_size ({high}).")
    if not low <= size <= high:
        raise Failure(f"scaling_config.desired_size ({size}) must lie between min_size ({low}) and max_size ({high}).")


def _check_warm_pool(desired: Json, current: Json) -> None:
    pool = desired.get("warmPoolConfig", {})
    if without(pool, "enabled") and not pool.get("enabled", dig(current, "warmPoolConfig.enabled")):
        raise Failure("warm_pool_config has settings for a pool that is off. Set enabled: true, or leave them out.")
    is_bottlerocket = (current | desired).get("amiType", "").startswith("BOTTLEROCKET")
    if is_bottlerocket and (pool.get("poolState") == "HIBERNATED" or pool.get("reuseOnScaleIn")):
        raise Failure("warm_pool_config of a Bottlerocket group takes neither HIBERNATED nor reuse_on_scale_in.")


def without_displaced(change: Change, desired: Json) -> Change:
    """The change without the live members that the given ones push out."""
    if change.field.path not in ("updateConfig", "nodeRepairConfig", "warmPoolConfig"):
        return change
    given = desired[change.field.path]
    if given.get("enabled") is False:
        return replace(change, after=given)
    displaced = [member for pair in _RIVALS if given.keys() & pair for member in pair if member not in given]
    return replace(change, after=without(change.after, *displaced))


def config_request(changes: list[Change], current: Json) -> Json:
    request = request_of(changes)
    if "labels" in request:
        request["labels"] = _label_edits(request["labels"], current.get("labels", {}))
    if "taints" in request:
        request["taints"] = _taint_edits(request["taints"], current.get("taints", []))
    return request


def _label_edits(wanted: Json, live: Json) -> Json:
    added = {key: value for key, value in wanted.items() if live.get(key) != value}
    return _filled(addOrUpdateLabels=added, removeLabels=sorted(live.keys() - wanted.keys()))


def _taint_edits(wanted: list[Json], live: list[Json]) -> Json:
    values = {taint_id(taint): taint.get("value", "") for taint in live}
    kept = {taint_id(taint) for taint in wanted}
    return _filled(
        addOrUpdateTaints=[taint for taint in wanted if values.get(taint_id(taint)) != taint.get("value", "")],
        removeTaints=sorted((taint for taint in live if taint_id(taint) not in kept), key=taint_id),
    )


def _filled(**edits: object) -> Json:
    """AWS refuses an edit with nothing in it."""
    return {name: edit for name, edit in edits.items() if edit}
