"""An application's records in Route 53.

A record cannot be tagged, so a TXT record beside it holds the mark. That is a stored format: its name is
`_gantry-aws.<name>`, and its text `<region> <mark>`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from ..._core.aws.reader import Reader
from ..._core.compare.plan import Desired, Disruption, Policy, Step
from ..._core.compare.tags import STACK_TAG
from ..._core.engine.resource import State
from ..._core.errors import Failure, KnownError
from ..._core.iam.facts import calls
from ..._core.trees import Json, Live, Result, dig
from .listeners import find_rules
from .part import Part, part_kind

CHANGE = "route53:ChangeResourceRecordSets"
MARK_LABEL = "_gantry-aws"
TTL = 300
# Route 53 takes one change of a zone at a time.
_ZONE_BUSY = Policy(retry_on=[KnownError("PriorRequestNotComplete")])
# More than the types that one name can have.
_RECORDS_READ = "20"


def zone_for(aws: Reader, name: str) -> str | None:
    """The id of the account's public zone that holds the name."""
    zones = [
        zone
        for zone in aws.remembered("zones", lambda: list(aws.items("route53:ListHostedZones", {}, "HostedZones")))
        if not dig(zone, "Config.PrivateZone") and f".{name}.".endswith(f".{zone['Name']}")
    ]
    nearest = [zone for zone in zones if len(zone["Name"]) == max(len(other["Name"]) for other in zones)]
    if len(nearest) > 1:
        raise Failure(f"the account has {len(nearest)} public zones named {nearest[0]['Name']}. Delete the unused one.")
    return nearest[0]["Id"].rpartition("/")[2] if nearest else None


def is_delegated(aws: Reader, zone: str, name: str) -> bool:
    """Whether the zone hands the name to other name servers, so that nobody would see a record for it there."""
    while "." in name:
        types = {record["Type"] for record in _named(aws, zone, name)}
        if "NS" in types:
            # Only the zone's own name has an SOA record.
            return "SOA" not in types
        name = name.partition(".")[2]
    return False


def _named(aws: Reader, zone: str, name: str) -> list[Json]:
    params = {"HostedZoneId": zone, "StartRecordName": name, "MaxItems": _RECORDS_READ}
    found = aws.call("route53:ListResourceRecordSets", params).get("ResourceRecordSets", [])
    return [record for record in found if record["Name"].lower() == f"{name}."]


@dataclass(frozen=True)
class Records:
    """What a zone has under one name."""

    own: list[Json]
    marker: list[Json]
    # Empty if there is none. That of a namesake in another region is given whole, so that it matches no stack's.
    mark: str


def read_records(aws: Reader, zone: str, name: str, *types: str) -> Records:
    own, beside = aws.overlap(lambda wanted: _named(aws, zone, wanted), [name, f"{MARK_LABEL}.{name}"])
    marker = [record for record in beside if record["Type"] == "TXT"]
    text = "".join(value_of(record) for record in marker).strip('"')
    return Records([record for record in own if record["Type"] in types], marker, text.removeprefix(f"{aws.region} "))


def value_of(record: Json) -> str:
    return "".join(item["Value"] for item in record.get("ResourceRecords", []))


def marker_for(name: str, desired: Desired) -> Json:
    text = f'"{desired.facts["region"]} {desired.options[STACK_TAG]}"'
    return {"Name": f"{MARK_LABEL}.{name}.", "Type": "TXT", "TTL": TTL, "ResourceRecords": [{"Value": text}]}


def change(zone: str, action: str, records: list[Json], *options: str) -> Step:
    """Route 53 makes all of the changes or none, so a record is never without its mark."""
    changes = [{"Action": action, "ResourceRecordSet": record} for record in records]
    return Step(CHANGE, {"HostedZoneId": zone, "ChangeBatch": {"Changes": changes}}, options, _ZONE_BUSY)


def _find(aws: Reader, app: str, names: Collection[str] | None) -> Iterator[Live]:
    """A record is made after its rule and deleted before it, so the rules tell where to look."""
    names = names or sorted({rule["name"].partition("/")[0] for rule in find_rules(aws, app, None)} - {""})
    for name in names:
        if not (zone := zone_for(aws, name)):
            continue
        records = read_records(aws, zone, name, "A", "AAAA", "CNAME")
        # Only the alias is ours. Someone may have added an IPv6 record beside it.
        alias = [record for record in records.own if record["Type"] == "A"]
        target: Json = next((record["AliasTarget"] for record in alias if "AliasTarget" in record), {})
        settings = {
            "zone": zone,
            "alias": target.get("DNSName", "").rstrip("."),
            "alias_zone": target.get("HostedZoneId"),
        }
        if records.own or records.marker:
            yield Live(name=name, mark=records.mark, records=[*alias, *records.marker], settings=settings)


def _alias(name: str, settings: Json) -> Json:
    target = {"DNSName": f"{settings['alias']}.", "HostedZoneId": settings["alias_zone"], "EvaluateTargetHealth": False}
    return {"Name": f"{name}.", "Type": "A", "AliasTarget": target}


class DnsRecord(Part):
    KIND = part_kind(
        "route53:record",
        "DNS record",
        _find,
        calls(
            f"{CHANGE} ListResourceRecordSets",
            "arn:{partition}:route53:::hostedzone/{HostedZoneId}",
            later="route53:ListResourceRecordSets",
        ),
        races=("InvalidChangeBatch",),
    )
    ARN = ("route53", "record/{name}")
    WAY_OUT = "Delete it, or give manage_dns: false and point it at the load balancer yourself."

    def read(self, state: State) -> Live | None:
        """What others have under the name stays, and does not keep a deletion waiting."""
        live = super().read(state)
        return None if self.absent and live and live.get("records") == [] else live

    @staticmethod
    def creation(name: str, desired: Desired) -> Step:
        return change(desired.request["zone"], "CREATE", [_alias(name, desired.request), marker_for(name, desired)])

    @staticmethod
    def changes(live: Live, desired: Desired, differing: Collection[str]) -> Iterator[Step]:
        step = change(desired.request["zone"], "UPSERT", [_alias(live["name"], desired.request)], *differing)
        yield replace(step, effects=[Disruption("points a domain elsewhere")])

    @staticmethod
    def deletion(live: Live) -> Iterator[Step]:
        records = live.get("records") or [_alias(live["name"], live["settings"])]
        yield change(live["settings"]["zone"], "DELETE", records)

    def result(self, state: State) -> Result:
        return Result()
