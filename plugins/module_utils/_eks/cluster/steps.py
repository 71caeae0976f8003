"""The calls that update a cluster, in an order in which each is possible."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.compare.fields import Change, by_update, options_of, request_of
from ..._core.compare.plan import Step
from ..._core.compare.planning import refuse
from ..._core.compare.rules import overlay
from ..._core.errors import Failure
from ..._core.trees import Json, Options, dig, pick, without
from ..common.versions import minor_of, version_of
from ..upgrade.problems import IGNORE
from . import logs
from .disruptions import disruptions_of
from .kind import AUTO_MODE_SWITCHES, CHANGE_VERSION, CONFIGURE, TABLE, VERSION_TABLE

_SWITCHES = [field.option for field in TABLE.fields if field.path in AUTO_MODE_SWITCHES]
_BEHIND = "Correct the version in the task, or give create_only: [version] if eks_upgrade or AWS moves it."
_MODES = ["CONFIG_MAP", "API_AND_CONFIG_MAP", "API"]
# Auto Mode and remote networks need the access mode. The version takes longest, so it comes late,
# but before the components, which older versions cannot configure.
_ORDER = (
    *("protection", "logging", "access", "endpoint", "placement", "egress", "zonal shift", "remote networks"),
    *("auto mode", "tier", "encryption", "support", "version", "components"),
)


def update_steps(options: Options, changes: list[Change], live: Json) -> Iterator[Step]:
    groups = by_update(changes)
    order = sorted(groups, key=_ORDER.index)
    if "support" in groups and groups["support"][0].after == "STANDARD":
        # A cluster can leave extended support only once it runs a version that does not need it.
        order.sort(key=lambda kind: kind == "support")
    for kind in order:
        for action, request in _requests(options, kind, groups[kind], live):
            name = "name" if action in (CONFIGURE, CHANGE_VERSION) else "clusterName"
            yield Step(
                action,
                {name: live["name"], **request},
                options_of(groups[kind]),
                effects=list(disruptions_of(options, request, live)),
            )


def _requests(options: Options, kind: str, changes: list[Change], live: Json) -> list[tuple[str, Json]]:
    change, request = changes[0], request_of(changes)
    after = overlay(request, live)
    match kind:
        case "version":
            return [(CHANGE_VERSION, request) for request in _versions(options, change)]
        case "access":
            return [(CONFIGURE, {"accessConfig": {"authenticationMode": mode}}) for mode in _modes(change)]
        case "encryption":
            if change.before:
                refuse(changes, "a cluster's key can be neither replaced nor removed", TABLE.way_out)
            return [("eks:AssociateEncryptionConfig", request)]
        case "logging":
            request = {"logging": logs.switches(change.before, change.after)}
        case "placement":
            request = {"resourcesVpcConfig": pick(after["resourcesVpcConfig"], "subnetIds", "securityGroupIds")}
        case "endpoint":
            request = {"resourcesVpcConfig": _endpoint(request["resourcesVpcConfig"], after["resourcesVpcConfig"])}
        case "egress" if change.after == "AWS_MANAGED":
            refuse(changes, "AWS has no way back to it", TABLE.way_out)
        case "auto mode":
            fixed = [c for c in changes if c.field.path == "computeConfig.nodeRoleArn" and c.before]
            if dig(live, "computeConfig.enabled"):
                refuse(fixed, "it is fixed while Auto Mode is on", "Turn Auto Mode off first.")
                if not dig(after, "computeConfig.enabled") and not all(dig(options, one) is False for one in _SWITCHES):
                    raise Failure(
                        "turning Auto Mode off terminates its nodes and deletes its load balancers, and AWS does it "
                        f"only as a whole. Set all three to false: {', '.join(_SWITCHES)}."
                    )
            request = _auto_mode(after)
    return [(CONFIGURE, request)]


def _versions(options: Options, change: Change) -> list[Json]:
    """EKS moves one minor version per call."""
    if not version_of({"version": change.before}):
        raise Failure(f"cannot go to version {change.after}: the version that it runs now is not known.")
    old, new = minor_of(change.before), minor_of(change.after)
    # EKS holds an upgrade to its insights, unless it is forced.
    force = {"force": True} if "insights" in options.get(IGNORE, []) and new > old else {}
    steering = force | VERSION_TABLE.request(options)
    if new < old - 1:
        refuse([change], "AWS can roll back only one minor version", _BEHIND)
    if new < old:
        if not options["allow_rollback"]:
            way_out = f"{_BEHIND} To undo the last upgrade, set allow_rollback."
            refuse([change], "that would start a rollback", way_out)
        return [{"version": change.after, **steering}]
    if new > old + 1 and not options["allow_multiple_upgrades"]:
        way_out = f"Upgrade to 1.{old + 1} first, or set allow_multiple_upgrades."
        refuse([change], f"that is {new - old} upgrades, which cannot be undone", way_out)
    return [{"version": f"1.{minor}", **without(steering, "rollbackConfig")} for minor in range(old + 1, new + 1)]


def _modes(change: Change) -> list[str]:
    """The mode moves forward only, one step per call."""
    before = change.before or _MODES[0]
    if before not in _MODES or change.after not in _MODES:
        return [change.after]
    modes = _MODES[_MODES.index(before) + 1 : _MODES.index(change.after) + 1]
    if not modes:
        refuse([change], f"the mode moves only forward, through {', '.join(_MODES)}", TABLE.way_out)
    return modes


def _endpoint(changed: Json, after: Json) -> Json:
    """The allowed networks are restated, so that no default can open the endpoint to everyone."""
    request = pick(after, "endpointPublicAccess", "endpointPrivateAccess") | changed
    if after.get("endpointPublicAccess") and after.get("publicAccessCidrs"):
        request["publicAccessCidrs"] = after["publicAccessCidrs"]
    return request


def _auto_mode(after: Json) -> Json:
    """EKS wants all three parts in each call, and pools and their role only together."""
    compute = after.get("computeConfig", {})
    switch = {"enabled": bool(compute.get("enabled"))}
    balancing: Json = {}
    if switch["enabled"]:
        balancing = dig(after, "kubernetesNetworkConfig.elasticLoadBalancing") or {}
        compute = compute if compute.get("nodePools") else without(compute, "nodeRoleArn")
    return {
        "computeConfig": compute if switch["enabled"] else switch,
        "storageConfig": {"blockStorage": switch},
        "kubernetesNetworkConfig": {"elasticLoadBalancing": balancing | switch},
    }
