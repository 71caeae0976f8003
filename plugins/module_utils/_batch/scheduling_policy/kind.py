"""The kind of a scheduling policy, and its options."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from dataclasses import replace

from ..._core.aws.arns import is_arn, name_of
from ..._core.aws.reader import Reader
from ..._core.compare.fields import Field, Table
from ..._core.compare.rules import Rule
from ..._core.compare.tags import Tagging
from ..._core.iam.facts import calls, tags_at_creation
from ..._core.input.options import Option
from ..._core.kinds.kind import Kind, Lifecycle
from ..._core.trees import Live
from ..common.kinds import DESCRIBE_LIMIT, GONE, NAME_TAKEN, name_field

CREATE = "batch:CreateSchedulingPolicy"
DESCRIBE = "batch:DescribeSchedulingPolicies"
UPDATE = "batch:UpdateSchedulingPolicy"
_KEY = "schedulingPolicies"
NAME = "scheduling_policy_name"
FAIR_SHARE = "fairsharePolicy"
SHARES = f"{FAIR_SHARE}.shareDistribution"
_DEFAULT_DECAY = 600


def _same_decay(wanted: int, live: int) -> bool:
    return (wanted or _DEFAULT_DECAY) == (live or _DEFAULT_DECAY)


def _same_weight(wanted: float, live: float) -> bool:
    """The API's type is a 32-bit float, so a weight such as 1/3 may come back with fewer digits."""
    return struct.pack("f", wanted) == struct.pack("f", live)


TABLE = Table(
    CREATE,
    replace(name_field(NAME), api="name"),
    Field(
        "share_decay_seconds",
        int,
        api=f"{FAIR_SHARE}.shareDecaySeconds",
        update=UPDATE,
        rule=Rule(default=0, same=_same_decay, limit=(0, 604800)),
    ),
    Field(
        "compute_reservation",
        int,
        api=f"{FAIR_SHARE}.computeReservation",
        update=UPDATE,
        rule=Rule(default=0, limit=(0, 99)),
    ),
    Field(
        "share_distribution",
        [{"share_identifier": Option(str, required=True), "weight_factor": Option(float, default=1.0)}],
        api=SHARES,
        update=UPDATE,
        rule=Rule(
            unordered=True,
            limit=(None, 500),
            members={
                "shareIdentifier": Rule(
                    limit=(1, None),
                    pattern=(r"[^*\s]{0,255}\*?", "up to 255 characters without spaces, with * only at the end"),
                ),
                "weightFactor": Rule(default=1.0, same=_same_weight, limit=(0.0001, 999.9999)),
            },
        ),
    ),
    described_by=(DESCRIBE, _KEY),
    tags=Tagging("batch"),
)


def _all_arns(aws: Reader, _parent: str = "") -> Iterator[str]:
    return (item["arn"] for item in aws.items("batch:ListSchedulingPolicies", {}, _KEY))


def _describe(aws: Reader, names: list[str], _parent: str) -> list[Live]:
    """AWS describes policies only by ARN."""
    arns = names if all(map(is_arn, names)) else [arn for arn in _all_arns(aws) if name_of(arn) in names]
    return aws.call(DESCRIBE, {"arns": arns}).get(_KEY, []) if arns else []


_ITSELF = "batch:scheduling-policy/{name|arn}"
POLICY = Kind(
    id="batch:scheduling-policy",
    noun="Batch scheduling policy",
    table=TABLE,
    named_by=[NAME],
    name="name",
    describe=_describe,
    batch=DESCRIBE_LIMIT,
    listing=_all_arns,
    lifecycle=Lifecycle(races=(NAME_TAKEN, GONE)),
    permissions=[
        calls(CREATE, _ITSELF, also=[tags_at_creation("batch", _ITSELF)], later=DESCRIBE),
        calls("batch:UpdateSchedulingPolicy DeleteSchedulingPolicy", _ITSELF),
    ],
)
