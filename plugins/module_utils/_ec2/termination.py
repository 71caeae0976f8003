"""What stands between a surplus and its termination."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from .._core.compare.plan import Disruption, Effect, Harm, Leftover
from .._core.compare.tags import Tags
from .._core.engine.task import Task
from .._core.errors import Failure, KnownError
from .._core.trees import Json, dig, pick
from .instances import Instances, instance_tags, is_predicted, listed
from .selector import Selector

NOT_VISIBLE_YET = KnownError("InvalidInstanceID.NotFound", retry_for=30)
# Stop protection, too, makes EC2 refuse a termination.
_PROTECTIONS = {"disableApiTermination": "termination protection", "disableApiStop": "stop protection"}
_REPORT_EVERY = 50
# AWS puts these on the instances that it manages. Batch and EKS launch theirs through such a group or fleet.
_MANAGED_BY = {"aws:autoscaling:groupName", "aws:ec2:fleet-id", "aws:ec2spot:fleet-request-id"}


def effects_of(doomed: Instances, selector: Selector) -> Iterator[Effect]:
    yield Disruption("terminates instances", len(doomed))
    managed = sorted(key for key, instance in doomed.items() if _MANAGED_BY & instance_tags(instance).keys())
    if managed and not _MANAGED_BY & selector.tags.keys():
        way_out = "It may only launch others. Scale it instead, or give a count_tag that its instances lack"
        yield Harm("terminates instances of an Auto Scaling group or EC2 fleet", len(managed), managed, way_out=way_out)
    for kind, member, attachment, identity in (
        ("volumes", "BlockDeviceMappings", "Ebs", "Ebs.VolumeId"),
        ("network interfaces", "NetworkInterfaces", "Attachment", "NetworkInterfaceId"),
    ):
        parts = [part for instance in doomed.values() for part in instance.get(member, [])]
        staying = [dig(part, identity) for part in parts if dig(part, f"{attachment}.DeleteOnTermination") is False]
        if staying:
            yield Leftover(kind, len(staying), sorted(filter(None, staying)))


def mixed_values(selector: Selector, new_tags: Tags, counted: Instances) -> Iterator[Effect]:
    """Null is also what an unset variable looks like, and a key in instance_tags suggests that one value is meant."""
    for key in (key for key, value in selector.tags.items() if value is None):
        values = {instance_tags(instance)[key] for instance in counted.values()} | {*pick(new_tags, key).values()}
        if len(values) < 2:
            continue
        pairs = [f"{key}={value}" for value in sorted(values)]
        if key in selector.bare_keys and key not in new_tags:
            yield Disruption("chooses among several values of a tag", names=pairs)
            continue
        example = f"{{{key}: {new_tags.get(key) or 'VALUE'}}}"
        way_out = f"count_tag has no value for '{key}', so every value counts. To count only one, write {example}"
        yield Harm("terminates instances without regard to a tag's value", names=pairs, way_out=way_out)


def check_intent(task: Task, selector: Selector, counted: Instances, doomed: Instances) -> None:
    """Refuse a termination that the task may not have meant."""
    _check_blanks(task, selector, chooses=len(doomed) < len(counted))
    for key in selector.bare_keys:
        if len({instance_tags(instance)[key] for instance in counted.values()}) > 1:
            task.refuse_blank("instance_tags", f"instances with any value of '{key}' could be terminated")
    if len(doomed) > task.options.get("max_terminations", len(doomed)):
        raise Failure(
            f"it would terminate {len(doomed)} of {len(counted)}, and"
            f" max_terminations is {task.options['max_terminations']}. Check exact_count and count_tag, or raise it."
        )


def _check_blanks(task: Task, selector: Selector, chooses: bool) -> None:
    if not (selector.subnets or selector.zone or task.options["count_scope"] == "region"):
        for option in ("vpc_subnet_id", "zone"):
            if option in task.context.blank:
                raise Failure(
                    f"will not terminate across the whole region while {option} is empty. Is a variable unset?"
                    " Give a value, or set count_scope: region."
                )
    task.refuse_blank("id", "instances of any launch could be terminated")
    task.refuse_blank("max_terminations", "any number of instances could be terminated")
    if chooses:
        task.refuse_blank("termination_policy", "instances would be terminated whatever their age or state")


def check_unprotected(task: Task, doomed: Instances) -> None:
    """EC2 tells of protection only by instance and attribute, and would by then have emptied other zones."""
    # A Spot Instance can have neither kind.
    instances = [doomed[key] for key in sorted(doomed) if "SpotInstanceRequestId" not in doomed[key]]
    protected: dict[str, list[str]] = {}
    waiter = task.waiter
    time_left = waiter.timeout - waiter.elapsed()
    with task.guard("see that no instance to terminate is protected"):
        for done, found in enumerate(task.aws.overlap(partial(_protections, task), instances), 1):
            for protection in found:
                protected.setdefault(protection, []).append(instances[done - 1]["InstanceId"])
            # While these reads advance they are no wait, so a large fleet does not use up wait_timeout.
            waiter.timeout = waiter.elapsed() + time_left
            if done % _REPORT_EVERY == 0:
                waiter.report(f"{done} of {len(instances)} checked for protection")
    if protected:
        reasons = "; ".join(f"{listed(ids)}: {protection} is on" for protection, ids in protected.items())
        raise Failure(
            f"cannot terminate {reasons}. Turn it off, or change the instance's tags so that it does not count."
        )


def _protections(task: Task, instance: Json) -> list[str]:
    return [name for attribute, name in _PROTECTIONS.items() if _is_on(task, instance, attribute)]


def _is_on(task: Task, instance: Json, attribute: str) -> bool:
    member, instance_id = attribute[0].upper() + attribute[1:], instance["InstanceId"]
    if is_predicted(instance):
        return instance.get(member, False)
    read = partial(task.aws.call, "ec2:DescribeInstanceAttribute", {"InstanceId": instance_id, "Attribute": attribute})
    return bool(dig(task.require(f"instance {instance_id}", read, NOT_VISIBLE_YET), f"{member}.Value"))
