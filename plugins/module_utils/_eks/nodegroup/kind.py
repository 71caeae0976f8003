"""The kind "managed node group", and the rules between its options."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from ..._core.compare.fields import Field, Table
from ..._core.compare.rules import NAME_OR_ARN, UNORDERED, Rule
from ..._core.errors import Failure
from ..._core.iam.facts import ANY, Need, calls, linked_role
from ..._core.input.options import Option, Raw
from ..._core.names import spelled_as
from ..._core.trees import Json, dig
from ..._shared.references import ROLE
from ..cluster.kind import UPDATE_READS
from ..common.child import label_text, label_texts
from ..common.child_kind import CLUSTER_NAME, NAME_PATTERN, TAGS, child_kind, on_child
from .releases import LATEST

CONFIG = "eks:UpdateNodegroupConfig"
VERSION = "eks:UpdateNodegroupVersion"
DELETE = "eks:DeleteNodegroup"
MAX_TAINTS = 50
_WORD = r"[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?"
_RESERVED_LABEL = re.compile(r"(([^/]*\.)?(kubernetes|k8s)\.io|eks\.amazonaws\.com)/")
# The parts of Kubernetes's own domain in which a kubelet may label its node.
_KUBELET_LABEL = re.compile(r"(([^/]*\.)?(node|kubelet)|topology|beta|failure-domain\.beta)\.kubernetes\.io/")

_RELEASED, _COUNT = Option(str, refuses_empty=True), Option(int, refuses_empty=True)
_TAINT = {
    "key": Option(str, required=True),
    "value": Option(str, prepare=label_text),
    "effect": Option(str, required=True),
}
_REPAIR_OVERRIDE = {
    "node_monitoring_condition": Option(str, required=True),
    "node_unhealthy_reason": Option(str, required=True),
    "min_repair_wait_time_mins": Option(int, required=True),
    "repair_action": Option(str, required=True),
}

TABLE = Table(
    "eks:CreateNodegroup",
    CLUSTER_NAME,
    Field(
        "name",
        Option(str, required=True, aliases=("nodegroup_name",)),
        "nodegroupName",
        rule=Rule(limit=(1, 63), pattern=NAME_PATTERN),
        compared=False,
    ),
    Field("node_role", str, rule=replace(NAME_OR_ARN, refers=ROLE), required=True),
    Field("subnets", [str], rule=Rule(unordered=True, limit=(1, None)), required=True),
    Field("instance_types", [str], rule=UNORDERED),
    Field("ami_type", str),
    Field("capacity_type", str, initial="ON_DEMAND"),
    Field("disk_size", int, rule=Rule(limit=(1, None))),
    Field("remote_access.ec2_ssh_key", str),
    Field(
        "remote_access.source_sg",
        Option([str], aliases=("source_security_groups",)),
        "remoteAccess.sourceSecurityGroups",
        rule=UNORDERED,
    ),
    Field("launch_template.id", str),
    Field("launch_template.name", str),
    Field("scaling_config.min_size", _COUNT, update=CONFIG),
    Field("scaling_config.max_size", _COUNT, update=CONFIG),
    Field("scaling_config.desired_size", _COUNT, update=CONFIG, moves_by_itself=True),
    Field("labels", Option(dict, prepare=label_texts), update=CONFIG),
    Field("taints", [_TAINT], update=CONFIG, rule=Rule(unordered=True, limit=(None, MAX_TAINTS))),
    Field(
        "update_config",
        {"max_unavailable": int, "max_unavailable_percentage": int, "update_strategy": str},
        update=CONFIG,
        rule=Rule(members={"maxUnavailable": Rule(limit=(1, 100)), "updateStrategy": Rule(default="DEFAULT")}),
        cleared={"maxUnavailable": 1, "updateStrategy": "DEFAULT"},
        initial={"maxUnavailable": 1},
    ),
    Field(
        "node_repair_config",
        {
            "enabled": bool,
            "max_unhealthy_node_threshold_count": int,
            "max_unhealthy_node_threshold_percentage": int,
            "max_parallel_nodes_repaired_count": int,
            "max_parallel_nodes_repaired_percentage": int,
            "node_repair_config_overrides": [_REPAIR_OVERRIDE],
        },
        update=CONFIG,
        rule=Rule(members={"nodeRepairConfigOverrides": UNORDERED}),
        cleared={"enabled": False},
    ),
    Field(
        "warm_pool_config",
        {
            "enabled": bool,
            "min_size": int,
            "max_group_prepared_capacity": int,
            "pool_state": str,
            "reuse_on_scale_in": bool,
        },
        update=CONFIG,
        rule=Rule(members={"minSize": Rule(default=0), "poolState": Rule(default="STOPPED")}),
        cleared={"enabled": False},
    ),
    Field("version", Option(Raw, refuses_empty=True), update=VERSION),
    Field("release_version", _RELEASED, update=VERSION, encode=lambda release: spelled_as(release, [LATEST])),
    Field("launch_template.version", _RELEASED, update=VERSION),
    described_by=("eks:DescribeNodegroup", "nodegroup"),
    arn="nodegroupArn",
    tags=TAGS,
    way_out="Give a new name, and this one as replaces. That keeps its size and its other settings.",
)

_EXCLUSIVE = (
    ("launch_template", "disk_size"),
    ("launch_template", "remote_access"),
    ("update_config.max_unavailable", "update_config.max_unavailable_percentage"),
    *(
        (f"node_repair_config.{limit}_count", f"node_repair_config.{limit}_percentage")
        for limit in ("max_unhealthy_node_threshold", "max_parallel_nodes_repaired")
    ),
)


def check_options(options: Json) -> None:
    for one, other in _EXCLUSIVE:
        if dig(options, one) and dig(options, other):
            raise Failure(f"{one} and {other} cannot be given together.")


def check_labels(labels: Mapping[str, str]) -> None:
    for key, value in labels.items():
        if _RESERVED_LABEL.match(key) and not _KUBELET_LABEL.match(key):
            raise Failure(f"labels cannot have '{key}': EKS or the kubelet refuses that prefix. Use one of your own.")
        _check_syntax("labels", key, value)


def _check_syntax(option: str, key: str, value: str) -> None:
    """A label or taint that Kubernetes refuses would keep new nodes from joining."""
    if not (re.fullmatch(rf"([a-z0-9.-]+/)?{_WORD}", key) and re.fullmatch(f"({_WORD})?", value)):
        raise Failure(
            f"{option} cannot have '{key}={value}'. Kubernetes takes letters and digits, with - _ and . between them,"
            " and a key may have a prefix such as example.com/."
        )


def check_taints(taints: list[Json]) -> None:
    seen: dict[tuple[str, str], Json] = {}
    for taint in taints:
        _check_syntax("taints", taint["key"], taint.get("value", ""))
        if seen.setdefault(taint_id(taint), taint) is not taint:
            raise Failure(f"taints has key '{taint['key']}' twice with effect {taint['effect']}.")


def taint_id(taint: Json) -> tuple[str, str]:
    return taint["key"], taint["effect"]


_GROUP = on_child("nodegroup", "nodegroupName")
_FROM_TEMPLATE = Need(
    "ec2:RunInstances CreateTags DescribeLaunchTemplates DescribeLaunchTemplateVersions", [ANY], when="launchTemplate"
)

NODEGROUP = child_kind(
    "nodegroup",
    "EKS node group",
    TABLE,
    key="nodegroupName",
    listed_by=("eks:ListNodegroups", "nodegroups"),
    plural="nodegroups",
    creating_needs=[
        Need("iam:PassRole GetRole ListAttachedRolePolicies", ["iam:role/{nodeRole}"]),
        Need("ec2:DescribeSubnets", [ANY]),
        linked_role("eks-nodegroup", actions="iam:CreateServiceLinkedRole GetRole"),
        _FROM_TEMPLATE,
    ],
    creating_reads="DescribeAccessEntry",
    permissions=[
        calls("eks:DescribeNodegroup", on_child("nodegroup"), later=UPDATE_READS),
        calls("eks:UpdateNodegroupConfig UpdateNodegroupVersion", _GROUP, also=[_FROM_TEMPLATE], later=UPDATE_READS),
        calls(
            "eks:DeleteNodegroup",
            _GROUP,
            later=f"{UPDATE_READS} DescribeAccessEntry ListNodegroups DescribeNodegroup ec2:DescribeInstances"
            " autoscaling:DescribeTags DescribeAutoScalingGroups",
        ),
        calls(
            "autoscaling:CreateOrUpdateTags DeleteTags",
            "autoscaling:autoScalingGroup:*:autoScalingGroupName/{Tags.ResourceId}",
        ),
    ],
)
