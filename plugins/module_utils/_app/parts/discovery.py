"""The private DNS names by which an application's services reach each other, in Cloud Map."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from ..._core.aws.reader import Reader
from ..._core.compare.plan import Desired, Step, retrying
from ..._core.engine.resource import State
from ..._core.errors import Failure, KnownError
from ..._core.iam.facts import ANY, Need, calls
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, dig
from ..names import namespace_name
from .part import RELEASE_SECONDS, Part, is_marked_by, mark_in, mark_tags, part_kind

# Tasks come and go, so clients must ask again soon.
_TTL = 10
_IN_USE = retrying(KnownError("ResourceInUse", retry_for=RELEASE_SECONDS))
_TAGS = Need("servicediscovery:TagResource ListTagsForResource ListServices", [ANY])


def _mark(aws: Reader, arn: str) -> str:
    reply = aws.find(
        "servicediscovery:ListTagsForResource", {"ResourceARN": arn}, KnownError("ResourceNotFoundException")
    )
    return mark_in(dig(reply, "Tags"))


def _find_namespace(aws: Reader, app: str, _names: Collection[str] | None) -> Iterator[Live]:
    """Another VPC may have a namesake, which is no obstacle."""
    for namespace in aws.items("servicediscovery:ListNamespaces", {}, "Namespaces"):
        if namespace.get("Name") == namespace_name(app) and is_marked_by(app, mark := _mark(aws, namespace["Arn"])):
            yield Live(name=namespace["Name"], arn=namespace["Arn"], id=namespace["Id"], mark=mark, settings={})


class Namespace(Part):
    KIND = part_kind(
        "servicediscovery:namespace",
        "DNS namespace",
        _find_namespace,
        calls(
            "servicediscovery:CreatePrivateDnsNamespace",
            # Cloud Map makes the private zone with the caller's rights.
            also=[
                _TAGS,
                Need("route53:CreateHostedZone GetHostedZone ListHostedZonesByName", [ANY]),
                Need("ec2:DescribeVpcs DescribeRegions", [ANY]),
            ],
            later="servicediscovery:GetOperation",
        ),
        calls(
            "servicediscovery:DeleteNamespace",
            "servicediscovery:namespace/{Id}",
            also=[Need("route53:DeleteHostedZone", [ANY])],
            later="servicediscovery:GetOperation",
        ),
        calls("servicediscovery:GetOperation", "servicediscovery:namespace/*", "servicediscovery:service/*"),
        races=("NamespaceAlreadyExists", "NamespaceNotFound", "DuplicateRequest"),
    )
    # Cloud Map never reports the VPC, so it is no setting.
    OPTIONS = Part.OPTIONS | {"vpc": str}
    ARN = ("servicediscovery", "namespace/{id}")
    CHOSEN_BY_AWS = {"id": PLACEHOLDER}

    @staticmethod
    def creation(name: str, desired: Desired) -> Step:
        params = {"Name": name, "Vpc": desired.options["vpc"], "Tags": mark_tags(desired)}
        return Step("servicediscovery:CreatePrivateDnsNamespace", params)

    @staticmethod
    def deletion(live: Live) -> Iterator[Step]:
        yield Step("servicediscovery:DeleteNamespace", {"Id": live["id"]}, policy=_IN_USE)

    def follow(self, step: Step, reply: Json, state: State) -> object | None:
        def probe() -> str | None:
            operation = self.aws.call("servicediscovery:GetOperation", {"OperationId": reply["OperationId"]})
            if (status := dig(operation, "Operation.Status")) == "FAIL":
                raise Failure(f'Cloud Map reported: "{dig(operation, "Operation.ErrorMessage")}".')
            return None if status == "SUCCESS" else status or "no status"

        return probe


def _find_names(aws: Reader, app: str, _names: Collection[str] | None) -> Iterator[Live]:
    for namespace in _find_namespace(aws, app, None):
        params = {"Filters": [{"Name": "NAMESPACE_ID", "Values": [namespace["id"]]}]}
        services = list(aws.items("servicediscovery:ListServices", params, "Services"))
        for service, mark in zip(services, aws.overlap(lambda one: _mark(aws, one["Arn"]), services), strict=True):
            name, settings = f"{service['Name']}.{namespace['name']}", {"namespace": namespace["id"]}
            yield Live(name=name, arn=service["Arn"], id=service["Id"], mark=mark, settings=settings)


class ServiceName(Part):
    KIND = part_kind(
        "servicediscovery:service",
        "DNS name",
        _find_names,
        calls(
            "servicediscovery:CreateService",
            "servicediscovery:namespace/{NamespaceId}",
            "servicediscovery:service/*",
            also=[_TAGS],
        ),
        calls("servicediscovery:DeleteService", "servicediscovery:service/{Id}"),
        races=("ServiceAlreadyExists", "ServiceNotFound"),
    )
    ARN = ("servicediscovery", "service/{id}")
    CHOSEN_BY_AWS = {"id": PLACEHOLDER}

    @staticmethod
    def creation(name: str, desired: Desired) -> Step:
        params = {
            "Name": name.partition(".")[0],
            "NamespaceId": desired.request["namespace"],
            "DnsConfig": {"RoutingPolicy": "MULTIVALUE", "DnsRecords": [{"Type": "A", "TTL": _TTL}]},
            # With this, ECS takes an unhealthy task's address out.
            "HealthCheckCustomConfig": {"FailureThreshold": 1},
        }
        return Step("servicediscovery:CreateService", params | {"Tags": mark_tags(desired)})

    @staticmethod
    def deletion(live: Live) -> Iterator[Step]:
        yield Step("servicediscovery:DeleteService", {"Id": live["id"]}, policy=_IN_USE)
