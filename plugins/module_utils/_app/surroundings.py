"""All that an application's expansion must know of the account. It is read before anything is planned."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from .._core.aws.arns import Arn, check_region, is_arn, name_of
from .._core.compare.references import Address
from .._core.engine.task import Task
from .._core.errors import Failure
from .._core.preview.predictions import PLACEHOLDER
from .._core.trees import Json, Live, dig
from .._ecs.scheduled_task.kind import DEFINITION
from .._ecs.scheduled_task.resource import ScheduledTask
from .._ecs.service.resource import Service
from .._ecs.task_definition.kind import read_task_definition
from .._shared.references import ROLE, TARGET_GROUP
from .._stack.ownership import Found
from .names import target_group_name
from .options import App
from .parts.balancer import describe_balancer, reduced_balancer
from .parts.certificate import ISSUED, Certificate, describe_certificate, mark_of, summaries
from .parts.dns import is_delegated, zone_for
from .parts.listeners import HTTP, HTTPS, STANDBY_HOST, Rule, certificates_of, listeners_of
from .parts.part import Part
from .parts.security_group import EVERYWHERE

# ACM's limit for the first name of a certificate.
_LONGEST_COMMON_NAME = 64
# Fargate's guide names this zone as one without ARM64.
_LIMITED_ZONE = "use1-az3"


@dataclass(frozen=True)
class Network:
    vpc: str
    for_tasks: list[str]
    # In a public subnet, a task reaches its registry and its logs only with an address of its own.
    tasks_are_public: bool
    # One in each zone.
    for_balancer: list[str]


@dataclass(frozen=True)
class Running:
    """One of the application's services or schedules, with the revision that it runs."""

    found: Found
    definition: Live
    # The revisions of a service's other deployments, while one is under way.
    outgoing: list[Live]

    @property
    def is_job(self) -> bool:
        return self.found.task_class is ScheduledTask

    @property
    def balanced_ports(self) -> list[int]:
        """Those at which a load balancer reaches its tasks."""
        targets = {one["containerName"]: one["containerPort"] for one in self.found.live.get("loadBalancers", [])}
        containers = [one for definition in self.outgoing for one in definition["containerDefinitions"]]
        mappings = [each for one in containers if one["name"] in targets for each in one.get("portMappings", [])[:1]]
        return [*targets.values(), *(mapping["containerPort"] for mapping in mappings)]


@dataclass(frozen=True)
class SharedBalancer:
    live: Live
    # Their ARNs by port.
    listeners: dict[int, str]
    certificates: list[str]
    zones: list[str]


@dataclass(frozen=True)
class Surroundings:
    # An ARN of the task's partition, account and region.
    here: Arn
    network: Network
    running: list[Running]
    balancer: SharedBalancer | None
    task_role: str | None
    # By domain. A domain without a zone is left out, and so is one whose certificate is the application's own.
    zones: dict[str, str]
    certificates: dict[str, str]
    # The domain whose certificate is the default of its own listener today.
    default_domain: str | None
    # That default, if a domain that is no longer listed needs it until the release is through.
    lasting_default: str | None
    # Whether a service that is no longer listed keeps a domain until it is pruned.
    has_unpruned_domain: bool
    # What each of its private resources has today.
    settings: dict[Address, Json]


def look_around(task: Task, app: App, owned: list[Found]) -> Surroundings:
    """`task` reads through the stack's preview. `owned` is what the application has today."""
    aws, balancer = task.aws, _shared_balancer(task, app)
    reads: list[Callable[[], Any]] = [
        lambda: _network(task, app, balancer.zones if balancer else []),
        lambda: list(aws.overlap(lambda found: _running(task, found), _runners(owned))),
        lambda: _task_role(task, app),
        lambda: {domain: zone for domain in app.domains if (zone := _zone(task, domain))},
    ]
    network, running, task_role, zones = aws.overlap(lambda read: read(), reads)
    if balancer and balancer.live["settings"]["vpc"] != network.vpc:
        raise Failure(f"load_balancer is in {balancer.live['settings']['vpc']}. Give subnets of that VPC.")
    for option, arn in (("load_balancer", balancer and balancer.live["arn"]), ("task_role", task_role)):
        if arn and any(found.live.get("arn") == arn for found in owned):
            raise Failure(f"{option} names the one that the application made itself. Leave the option out.")
    in_use = [dig(found.live, "settings.certificate") for found in owned]
    default = next(filter(None, in_use), None)
    own = {found.address.name: found.live["arn"] for found in owned if found.task_class is Certificate}
    preferred = balancer.certificates if balancer else [default or ""]
    chosen = {domain: _certificate(task, app, domain, own, preferred, domain in zones) for domain in app.domains}
    certificates = {domain: arn for domain, arn in chosen.items() if arn}
    default_domain = next((domain for domain, arn in chosen.items() if (arn or own.get(domain, "")) == default), None)
    here = Arn(aws.identity().partition, "ecs", aws.region, aws.identity().account, "")
    served = {domain_of(found) for found in owned if found.task_class is Rule}
    lasts = served - {"", *app.domains} and not default_domain
    return Surroundings(
        here=here,
        network=network,
        running=list(filter(None, running)),
        balancer=balancer,
        task_role=task_role,
        zones=zones,
        certificates=certificates,
        default_domain=default_domain,
        lasting_default=default if lasts else None,
        has_unpruned_domain=any(map(domain_of, unpruned_rules(app, owned))),
        settings={found.address: found.live["settings"] for found in owned if issubclass(found.task_class, Part)},
    )


def unpruned_rules(app: App, owned: Iterable[Found]) -> list[Found]:
    """Those of services that are no longer listed. Such a service goes on serving, unless another takes its route."""
    groups = {target_group_name(app.name, service.name) for service in app.services}
    routes = {service.route for service in app.routed}
    return [
        found
        for found in owned
        if found.task_class is Rule and not app.options["prune"] and found.address.name not in routes
        if found.live["settings"]["host"] != STANDBY_HOST
        if TARGET_GROUP.name_in(found.live["settings"]["target_group"]) not in groups
    ]


def domain_of(rule: Found) -> str:
    return rule.address.name.partition("/")[0]


def _network(task: Task, app: App, served: list[str]) -> Network:
    """`served` has the zones of a shared load balancer, which sends no request to a task in another."""
    ids = app.options.get("subnets")
    subnets = _given_subnets(task, ids) if ids else _default_subnets(task, served)
    subnets = sorted(subnets, key=lambda subnet: subnet["SubnetId"])
    if len(vpcs := sorted({subnet["VpcId"] for subnet in subnets})) > 1:
        raise Failure(f"subnets are in {' and '.join(vpcs)}. Give those of one VPC.")
    public, private = _public_and_private(task, subnets) if ids else (subnets, [])
    for_tasks, for_balancer = private or public, list(_by_zone(public).values())
    if len(zones := _by_zone(for_tasks)) < 2:
        which = "the private subnets" if private and public else "subnets"
        raise Failure(f"{which} are all in {''.join(zones)}. Give subnets in at least two zones.")
    if served and (beyond := sorted(zones.keys() - set(served))):
        raise Failure(f"subnets has one in {' and '.join(beyond)}, which load_balancer does not serve. Leave it out.")
    unserved = sorted(zones.keys() - _by_zone(public).keys())
    if unserved and app.routed and "load_balancer" not in app.options:
        raise Failure(
            f"subnets has no public subnet in {' or '.join(unserved)}, where the load balancer would need one."
            " Add one that has a route to an internet gateway."
        )
    return Network(vpcs[0], [subnet["SubnetId"] for subnet in for_tasks], not private, sorted(for_balancer))


def _by_zone(subnets: list[Json]) -> dict[str, str]:
    return {subnet["AvailabilityZone"]: subnet["SubnetId"] for subnet in reversed(subnets)}


def _given_subnets(task: Task, ids: list[str]) -> list[Json]:
    subnets = list(
        task.aws.items("ec2:DescribeSubnets", {"Filters": [{"Name": "subnet-id", "Values": ids}]}, "Subnets")
    )
    if missing := sorted(set(ids) - {subnet["SubnetId"] for subnet in subnets}):
        raise Failure(f"subnets names {' and '.join(missing)}, which {task.aws.region} does not have.")
    return subnets


def _default_subnets(task: Task, served: list[str]) -> list[Json]:
    params = {"Filters": [{"Name": "default-for-az", "Values": ["true"]}]}
    subnets = list(task.aws.items("ec2:DescribeSubnets", params, "Subnets"))
    if not subnets:
        raise Failure(f"{task.aws.region} has no default VPC. Give subnets.")
    usable = [subnet for subnet in subnets if subnet.get("AvailabilityZoneId") != _LIMITED_ZONE]
    return [subnet for subnet in usable if subnet["AvailabilityZone"] in served] or usable


def _public_and_private(task: Task, subnets: list[Json]) -> tuple[list[Json], list[Json]]:
    params = {"Filters": [{"Name": "vpc-id", "Values": [subnets[0]["VpcId"]]}]}
    tables = list(task.aws.items("ec2:DescribeRouteTables", params, "RouteTables"))
    if not any(_way_out(table) for table in tables):
        # The tasks can only use VPC endpoints. AWS itself refuses a load balancer if there is no internet gateway.
        return subnets, subnets
    by_subnet = {
        "main" if association.get("Main") else association.get("SubnetId"): table
        for table in tables
        for association in table.get("Associations", [])
    }
    public = [
        subnet
        for subnet in subnets
        if _way_out(by_subnet.get(subnet["SubnetId"], by_subnet.get("main", {}))).startswith("igw-")
    ]
    return public, [subnet for subnet in subnets if subnet not in public]


def _way_out(table: Json) -> str:
    """The internet gateway of the table's default route, "other" for any other target, or "" without that route."""
    routes = [route for route in table.get("Routes", []) if route.get("DestinationCidrBlock") == EVERYWHERE]
    return next((route.get("GatewayId") or "other" for route in routes), "")


def _zone(task: Task, domain: str) -> str | None:
    zone = zone_for(task.aws, domain)
    return None if zone and is_delegated(task.aws, zone, domain) else zone


def _runners(owned: list[Found]) -> list[Found]:
    return [found for found in owned if found.task_class in (Service, ScheduledTask) and not found.is_leaving]


def _running(task: Task, found: Found) -> Running | None:
    arn = found.live.get("taskDefinition") or dig(found.live, DEFINITION)
    others = sorted({one.get("taskDefinition", arn) for one in found.live.get("deployments", [])} - {arn})
    definition, *outgoing = (read_task_definition(task.aws, one) for one in (arn, *others))
    return Running(found, definition, list(filter(None, outgoing))) if definition else None


def _task_role(task: Task, app: App) -> str | None:
    role = app.options.get("task_role")
    if role is None or is_arn(role) or not (find := ROLE.arn_of):
        return role
    found = task.require(f"task_role '{role}'", lambda: find(task.aws, role), *ROLE.missing)
    return found or task.aws.arn("iam", f"role/{name_of(role)}")


def _shared_balancer(task: Task, app: App) -> SharedBalancer | None:
    if not (reference := app.options.get("load_balancer")):
        return None
    check_region(reference, task.aws.region, "load_balancer")
    if not (balancer := describe_balancer(task.aws, reference)):
        raise Failure(f"load_balancer '{reference}' does not exist.")
    if balancer.get("Type", "application") != "application" or not balancer.get("SecurityGroups"):
        raise Failure("load_balancer must be an Application Load Balancer with a security group.")
    listeners = {
        listener["Port"]: listener["ListenerArn"]
        for listener in listeners_of(task.aws, balancer["LoadBalancerArn"])
        if (listener.get("Protocol"), listener.get("Port")) in (("HTTP", HTTP), ("HTTPS", HTTPS))
    }
    for service in app.routed:
        protocol, port = ("HTTPS", HTTPS) if "domain" in service.options else ("HTTP", HTTP)
        if port not in listeners:
            raise Failure(f"load_balancer has no {protocol} listener on port {port}, which {service.key} needs.")
    attached = certificates_of(task.aws, listeners[HTTPS]) if app.domains else []
    zones = [zone["ZoneName"] for zone in balancer.get("AvailabilityZones", []) if "ZoneName" in zone]
    return SharedBalancer(reduced_balancer(balancer), listeners, [one["CertificateArn"] for one in attached], zones)


def _certificate(task: Task, app: App, domain: str, own: dict[str, str], preferred: list[str], has_zone: bool) -> str:
    """The ARN of one that covers the domain, or "" where the application has or requests its own."""
    if reference := app.options.get("certificate"):
        arn = _given_certificate(task, reference, domain, preferred)
        return "" if arn == own.get(domain) else arn
    if domain in own:
        return ""
    covering = _issued(task, preferred, lambda summary: _covers(_names_in(summary), domain))
    # Another application's would be deleted with it.
    lasting = (arn for arn in covering if not (has_zone and mark_of(task.aws, arn)))
    if (arn := next(lasting, "")) or (has_zone and len(domain) <= _LONGEST_COMMON_NAME):
        return arn
    key = next(service.key for service in app.services if service.options.get("domain") == domain)
    if has_zone:
        raise Failure(
            f"{key}.domain has {len(domain)} characters, and a certificate's first name takes {_LONGEST_COMMON_NAME}."
            " Get one from ACM that covers it as a further name or by a wildcard."
        )
    raise Failure(
        f"{key}.domain is {domain}, but {task.aws.region} has no issued certificate that covers it, and the account has"
        " no public Route 53 zone in which to validate one. Create the zone, or get a certificate from ACM first."
    )


def _given_certificate(task: Task, reference: str, domain: str, preferred: list[str]) -> str:
    check_region(reference, task.aws.region, "certificate")
    if PLACEHOLDER in reference:
        return reference
    named = (
        [reference] if is_arn(reference) else _issued(task, preferred, lambda one: one.get("DomainName") == reference)
    )
    certificate = describe_certificate(task.aws, named[0]) if named else None
    if certificate is None or certificate.get("Status") != ISSUED:
        raise Failure(f"certificate '{reference}' is not an issued certificate of ACM in {task.aws.region}.")
    if not _covers(names := _names_in(certificate), domain):
        raise Failure(f"certificate is for {', '.join(names)}, which does not cover {domain}.")
    return named[0]


def _issued(task: Task, preferred: list[str], fits: Callable[[Json], bool]) -> list[str]:
    """One that is in use comes first, and then the one that lasts longest. Browsers do not trust a private one."""
    found = [one for one in summaries(task.aws) if one.get("Status") == ISSUED and one.get("Type") != "PRIVATE"]
    found.sort(key=lambda one: (one["CertificateArn"] in preferred, str(one.get("NotAfter", ""))), reverse=True)
    return [summary["CertificateArn"] for summary in found if fits(summary)]


def _names_in(certificate: Json) -> list[str]:
    others = certificate.get("SubjectAlternativeNames") or certificate.get("SubjectAlternativeNameSummaries") or []
    return list(dict.fromkeys(name.lower() for name in (certificate.get("DomainName", ""), *others)))


def _covers(names: Iterable[str], domain: str) -> bool:
    """A wildcard stands for one label."""
    return not {domain, f"*.{domain.partition('.')[2]}"}.isdisjoint(names)
