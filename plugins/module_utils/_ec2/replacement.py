"""Which instances are outdated, and whether those that take their place are ready."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from .._core.aws.reader import Reader
from .._core.compare.plan import Effect, Harm
from .._core.engine.task import Task
from .._core.errors import KnownError
from .._core.trees import Json, batches, dig, pick
from .instances import Instances, listed
from .references import template_data
from .termination import NOT_VISIBLE_YET

# Added to the default deadline for each batch. Status checks take a few minutes.
SECONDS_PER_BATCH = 900
_TRAITS = ("ImageId", "InstanceType")
_PARAMETER = "resolve:ssm:"
_MOST_IDS = 100


def traits_of(task: Task, request: Json, must_exist: bool) -> Json:
    """The image and the type that a launch would give an instance, as far as the task settles them."""
    traits = pick(request, *_TRAITS)
    if len(traits) < len(_TRAITS) and "LaunchTemplate" in request:
        traits = pick(template_data(task, request["LaunchTemplate"], must_exist), *_TRAITS) | traits
    if traits.get("ImageId", "").startswith(_PARAMETER):
        name = traits.pop("ImageId").removeprefix(_PARAMETER)
        find = partial(task.aws.find, "ssm:GetParameter", {"Name": name}, KnownError("ParameterNotFound"))
        if found := task.require(f"parameter '{name}'", find) if must_exist else find():
            traits["ImageId"] = found["Parameter"]["Value"]
    return traits


def traits_named(options: Iterable[str]) -> list[str]:
    by_option = {"image": ["ImageId"], "instance_type": ["InstanceType"], "launch_template": _TRAITS}
    return [trait for option in options for trait in by_option.get(option.partition(".")[0], ())]


def outdated_among(instances: Instances, traits: Json) -> Instances:
    """What a reply leaves out is no difference, since that must not cost an instance."""
    return {key: one for key, one in sorted(instances.items()) if pick(traits, *one) != pick(one, *traits)}


def unready(aws: Reader, ids: Iterable[str]) -> dict[str, str]:
    """Those that are not running with their status checks passed, each with how it stands."""
    standing = dict.fromkeys(sorted(ids), "not reported yet")
    for batch in batches(list(standing), _MOST_IDS):
        params = {"InstanceIds": batch, "IncludeAllInstances": True}
        for status in aws.items("ec2:DescribeInstanceStatus", params, "InstanceStatuses", NOT_VISIBLE_YET):
            standing[status["InstanceId"]] = _standing(status)
    return {key: word for key, word in standing.items() if word != "ok"}


def readiness(aws: Reader, ids: Iterable[str]) -> str | None:
    """What a termination still waits for. A check may fail for a while during a boot, so that ends no wait."""
    waiting = unready(aws, ids)
    return f"status checks of {listed(f'{key} ({word})' for key, word in waiting.items())}" if waiting else None


def effects_of(replaced: Instances) -> Iterator[Effect]:
    """An address that someone attached by hand is how others reach the instance, and a new one will not have it."""
    addresses = [
        interface["Association"]["PublicIp"]
        for instance in replaced.values()
        for interface in instance.get("NetworkInterfaces", [])
        if (dig(interface, "Association.IpOwnerId") or "").isdecimal()
    ]
    if addresses:
        way_out = "Launch a replacement with a higher exact_count, and move the address to it first"
        yield Harm("leaves Elastic IP addresses without an instance", len(addresses), addresses, way_out=way_out)


def _standing(status: Json) -> str:
    if (state := dig(status, "InstanceState.Name")) != "running":
        return state or "not reported yet"
    # Only some instances have a check of their volumes, so it counts only if it fails.
    if dig(status, "AttachedEbsStatus.Status") == "impaired":
        return "impaired"
    words = (dig(status, f"{check}.Status") or "not reported yet" for check in ("SystemStatus", "InstanceStatus"))
    return next((word for word in words if word != "ok"), "ok")
