"""A fleet as a stack knows it: the instances that carry its marks."""

from __future__ import annotations

from collections.abc import Iterator

from .._core.aws.reader import Reader
from .._core.compare.tags import MARK_PREFIX, STACK_TAG, Tags, checked_tags
from .._core.iam.facts import Need, calls, linked_role, passes_profile
from .._core.kinds.kind import Kind, Lifecycle
from .._core.trees import Json, Live, dig
from .fields import RUN, TABLE
from .instances import COUNTED_STATES, describe, instance_tags
from .selector import MAX_SUBNETS, fleet_name, selector_of

# A stack's mark does not say which fleet an instance is in, so this tag does. Its value is `1/<name>`.
FLEET_TAG = f"{MARK_PREFIX}fleet"
_FORMAT = "1/"


def marks_for(options: Json) -> Tags:
    """The tags that say that an instance is of this item of a stack. Empty for any other task."""
    # An orphan's removal has its marks for a count_tag, and is no item.
    if STACK_TAG not in options or STACK_TAG in selector_of(options).tags:
        return {}
    marks = {STACK_TAG: options[STACK_TAG], FLEET_TAG: _FORMAT + fleet_name(options)}
    return checked_tags(marks, "the stack's spelling of count_tag")


def _marked_fleets(aws: Reader, _parent: str = "") -> Iterator[Live]:
    filters = [{"Name": "tag-key", "Values": [FLEET_TAG]}, {"Name": "instance-state-name", "Values": [*COUNTED_STATES]}]
    tagged = map(instance_tags, describe(aws, filters).values())
    for name, mark in sorted({(tags.get(FLEET_TAG, ""), tags.get(STACK_TAG, "")) for tags in tagged}):
        if name.startswith(_FORMAT):
            yield Live(name=name.removeprefix(_FORMAT), marks={STACK_TAG: mark, FLEET_TAG: name}, mark=mark)


# A launch template may hold any of the things that an instance is made from.
_MADE = [f"ec2:{kind}/*" for kind in ("instance", "volume", "network-interface", "spot-instances-request")]
_ONLY_FROM_A_TEMPLATE = [
    "resource-groups:group/*",
    "arn:{partition}:license-manager:{region}:*:license-configuration:*",
    "ec2:secondary-interface/*",
    "ec2:secondary-subnet/*",
]
_LAUNCHING = calls(
    RUN,
    *_MADE,
    "arn:{partition}:ec2:{region}:*:subnet/{SubnetId|NetworkInterfaces.SubnetId=*}",
    "arn:{partition}:ec2:{region}:*:security-group/{SecurityGroupIds|NetworkInterfaces.Groups=*}",
    "arn:{partition}:ec2:{region}::image/{ImageId=*}",
    "arn:{partition}:ec2:{region}::snapshot/*",
    "ec2:key-pair/{KeyName=*}",
    "ec2:placement-group/{Placement.GroupName=*}",
    "ec2:launch-template/{LaunchTemplate.LaunchTemplateId=*}",
    "ec2:capacity-reservation/*",
    also=[
        Need("ec2:CreateTags", _MADE, when="TagSpecifications", condition=("ec2:CreateAction", "RunInstances")),
        Need(RUN, _ONLY_FROM_A_TEMPLATE, when="LaunchTemplate"),
        Need(
            "kms:CreateGrant Decrypt DescribeKey GenerateDataKeyWithoutPlaintext ReEncryptFrom ReEncryptTo",
            ["kms:key/{BlockDeviceMappings.Ebs.KmsKeyId}"],
        ),
        passes_profile("IamInstanceProfile.Arn|IamInstanceProfile.Name"),
        linked_role("spot", when="InstanceMarketOptions"),
    ],
    later="ec2:DescribeInstanceAttribute DescribeInstanceStatus",
)

FLEET = Kind(
    id="ec2:exact-count",
    noun="EC2 instances",
    table=TABLE,
    named_by=["count_tag"],
    name="name",
    describe=lambda aws, names, _parent: [fleet for fleet in _marked_fleets(aws) if fleet["name"] in names],
    listing=_marked_fleets,
    # Each subnet without room makes for a new plan.
    lifecycle=Lifecycle(max_recovery_attempts=MAX_SUBNETS),
    mark=lambda fleet: dig(fleet, "mark") or "",
    permissions=[
        _LAUNCHING,
        calls(
            "ec2:TerminateInstances ModifyInstanceAttribute DescribeInstanceAttribute CreateTags",
            "ec2:instance/{InstanceId|InstanceIds|Resources=*}",
        ),
        calls("ec2:CancelSpotInstanceRequests", "ec2:spot-instances-request/{SpotInstanceRequestIds}"),
    ],
)
