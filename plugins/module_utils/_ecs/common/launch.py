"""Networking and placement of tasks, as services and one-off tasks take them."""

from __future__ import annotations

from typing import Any

from ..._core.compare.fields import Field
from ..._core.compare.rules import Rule
from ..._core.input.options import Option
from ..._core.names import fold

AWSVPC = "networkConfiguration.awsvpcConfiguration"
GROUPS, SUBNETS = f"{AWSVPC}.securityGroups", f"{AWSVPC}.subnets"


def _unwrap_awsvpc(value: Any) -> Any:
    """AWS's JSON has one more level than the option."""
    if isinstance(value, dict) and [fold(key) for key in value] == ["awsvpcconfiguration"]:
        return next(iter(value.values()))
    return value


def _same_placement_field(wanted: str, live: str) -> bool:
    """AWS answers `host` with `instanceId`, and may put `cpu` and `memory` in upper case."""
    synonyms = {"host": "instanceId", "instanceid": "instanceId", "cpu": "cpu", "memory": "memory"}
    return synonyms.get(wanted.lower(), wanted) == synonyms.get(live.lower(), live)


LAUNCH_GROUPS = {"network_configuration": Option(None, prepare=_unwrap_awsvpc)}


def launch_fields(update: str = "") -> tuple[Field, ...]:
    return (
        Field("network_configuration.subnets", [str], SUBNETS, update, Rule(unordered=True, limit=(1, 16))),
        Field("network_configuration.security_groups", [str], GROUPS, update, Rule(unordered=True, limit=(None, 5))),
        Field(
            "network_configuration.assign_public_ip",
            bool,
            f"{AWSVPC}.assignPublicIp",
            update,
            Rule(default="DISABLED"),
            decode=lambda value: value == "ENABLED",
        ),
        Field(
            "placement_constraints",
            [{"type": str, "expression": str}],
            update=update,
            rule=Rule(unordered=True, limit=(None, 10)),
        ),
        Field(
            "placement_strategy",
            [{"type": str, "field": str}],
            update=update,
            rule=Rule(limit=(None, 5), members={"field": Rule(same=_same_placement_field)}),
        ),
    )
