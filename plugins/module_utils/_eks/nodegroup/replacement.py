"""`replaces`: a new group takes over the settings and size of an old one, which goes once the new one is healthy."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ..._core.compare.plan import Desired, Disruption, Harm, Plan, Policy, Step
from ..._core.compare.tags import is_reserved, tags_of
from ..._core.engine.task import Task
from ..._core.errors import Failure
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Options, Request, UserMap, dig, pick, put, without
from ..cluster.kind import NOT_FOUND, health_issues
from ..common.child_kind import NOT_YET
from .config import fitted_config, with_unpurged, without_displaced
from .group_tags import GROUP_TAGS, OPTION, group_name, own_tags
from .kind import DELETE, NODEGROUP, TABLE

# Our addition to the live group, and a fact for its creation: the group that it replaces, while that exists.
OLD = "replacedGroup"
# The fact that holds the create request. What is inherited is used only there, and never compared afterwards.
INHERITED = "inherited"
_SIZE = "scalingConfig.desiredSize"
_VERSIONS = ("version", "releaseVersion")


def inherited_template(options: Options, request: Request, old: Live) -> Json:
    """The launch template of the new group, if it is to have one."""
    wanted, live = request.get("launchTemplate", {}), old.get("launchTemplate", {})
    if options.get("launch_template") == {}:
        return {}
    if not live or any(wanted[member] != live.get(member) for member in wanted.keys() & {"id", "name"}):
        return pick(request, "launchTemplate")
    if clash := next((option for option in ("disk_size", "remote_access") if options.get(option)), None):
        raise Failure(
            f"{clash} cannot be given beside the launch template of '{old['nodegroupName']}'. Set it in a new version"
            " of that template, or drop the template with launch_template: {}."
        )
    identity = pick(live, "name" if live.get("id") in (None, PLACEHOLDER) else "id")
    return {"launchTemplate": identity | pick(live | wanted, "version")}


def inherited_request(desired: Desired, old: Live, template_data: Json, cluster_version: str | None) -> Request:
    """The create request: the old group's settings, changed as the task would change them in place if AWS could."""
    wanted = desired.request
    request = Request()
    for field, value in TABLE.values(without(old, "launchTemplate")):
        put(request, field.path, value)
    request = without(request, *_not_inherited(desired, old, template_data, cluster_version))
    if "labels" in request:
        request["labels"] = UserMap(_renamed(request["labels"], old, wanted))
    changed = without(wanted, "launchTemplate") | fitted_config(wanted, request) | with_unpurged(desired, request)
    for change in TABLE.changes(changed, request):
        put(request, change.field.path, without_displaced(change, changed).after)
    return request | pick(wanted, "clusterName", "nodegroupName", "launchTemplate")


def _not_inherited(desired: Desired, old: Live, template_data: Json, cluster_version: str | None) -> Iterator[str]:
    wanted = desired.request
    if "launchTemplate" in wanted:
        yield from ("diskSize", "remoteAccess")
    if desired.options.get("remote_access") == {}:
        yield "remoteAccess"
    if template_data.get("InstanceType"):
        yield "instanceTypes"
    if template_data.get("ImageId") or old.get("amiType") == "CUSTOM":
        yield from ("amiType", *_VERSIONS)
    # A new group gets the cluster's version by default, and a release belongs to one version and kind of image.
    if wanted.get("version", cluster_version) != old.get("version"):
        yield from _VERSIONS
    if wanted.get("amiType", old.get("amiType")) != old.get("amiType"):
        yield "releaseVersion"


def _renamed(values: Mapping[str, str], old: Live, new: Json) -> dict[str, str]:
    """eksctl notes a group's name in its labels and tags."""
    return {
        key: new["nodegroupName"] if key.endswith("/nodegroup-name") and value == old["nodegroupName"] else value
        for key, value in values.items()
    }


def with_inherited_tags(desired: Desired, old: Live, new: Live | None) -> Options:
    """The options with the old group's tags. Those of the Auto Scaling group may be left for a rerun to add."""
    options = desired.options
    lacking = without(old.get(GROUP_TAGS, {}), *dig(new, GROUP_TAGS) or {})
    inherited = {OPTION: own_tags(lacking, old["clusterName"]), "tags": {} if new else tags_of(old)}
    for option, tags in inherited.items():
        own = {key: value for key, value in _renamed(tags, old, desired.request).items() if not is_reserved(key)}
        if own and not (option in options and options[f"purge_{option}"]):
            options = options | {option: own | options.get(option, {}), f"purge_{option}": False}
    return options


def catching_up(desired: Desired, current: Live) -> Json:
    """The sizes with which an existing group can take over from the old one, as far as the task leaves them open."""
    given = desired.request.get("scalingConfig", {})
    old = NODEGROUP.lifecycle.unless_deleting(current.get(OLD))
    size = dig(old, _SIZE) or 0
    if "desiredSize" in given or size <= (dig(current, _SIZE) or 0):
        return {}
    high = given.get("maxSize", max(size, dig(current, "scalingConfig.maxSize") or 0))
    return {"scalingConfig": given | {"maxSize": high, "desiredSize": min(size, high)}}


def plan_retirement(desired: Desired, old: Live | None, new_size: int) -> Plan:
    if not (old := NODEGROUP.lifecycle.unless_deleting(old)):
        return Plan()
    name, size = old["nodegroupName"], dig(old, _SIZE) or 0
    effects = [Disruption("deletes the node group that it replaces", names=[name])]
    if size:
        # EKS ends each node of a deleted group after a few minutes, drained or not.
        effects += [Disruption("terminates nodes", size), Disruption("overrides pod disruption budgets")]
    if new_size < size and dig(desired.options, "scaling_config.desired_size") is None:
        way_out = f"'{name}' runs {size} nodes. Raise max_size, or ask for fewer with desired_size: {new_size}"
        effects.append(Harm("leaves fewer nodes than before", size - new_size, way_out=way_out))
    elif new_size < size:
        effects.append(Disruption("leaves fewer nodes than before", size - new_size))
    policy = Policy(retry_on=NOT_YET, skip_on=NOT_FOUND)
    target = NODEGROUP.address(name, old["clusterName"])
    return Plan(
        [Step(DELETE, NODEGROUP.identity(old), ["replaces"], policy, effects, target=target)], {"replaces": name}
    )


def refuse_unhealthy(new: Live, old_name: str) -> None:
    if new.get("status") in NODEGROUP.lifecycle.failed or health_issues(new):
        raise Failure(
            f"it is {new.get('status')} and not healthy ({health_issues(new) or 'no reason given'}), so '{old_name}'"
            " stays. Mend it, or delete it, and run the task again."
        )


def nodes_in_service(task: Task, group: Live) -> int | None:
    """None if AWS does not say. EKS reports a change of size as done before the nodes have started."""
    with task.guard("count the nodes that are in service"):
        params = {"AutoScalingGroupNames": [group_name(group) or group["nodegroupName"]]}
        found = task.aws.first("autoscaling:DescribeAutoScalingGroups", params, "AutoScalingGroups")
    if not found:
        return None
    states = [(one.get("LifecycleState"), one.get("HealthStatus")) for one in found.get("Instances", [])]
    return states.count(("InService", "Healthy"))


def takeover_progress(task: Task, new: Live | None, old_name: str) -> str | None:
    """What the deletion of the old group still waits for."""
    if new is None or new.get("status") in (None, *NODEGROUP.lifecycle.busy, *NODEGROUP.lifecycle.leaving):
        return dig(new, "status") or "not visible yet"
    refuse_unhealthy(new, old_name)
    ready, size = nodes_in_service(task, new), dig(new, _SIZE) or 0
    return f"{ready} of {size} nodes in service, so '{old_name}' stays" if ready is not None and ready < size else None
