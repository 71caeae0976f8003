"""Custom attributes of a container instance, which placement constraints can name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from .._core.aws.arns import check_region, name_of
from .._core.aws.reader import Reader
from .._core.compare.fields import Field, Table
from .._core.compare.plan import Desired, Disruption, Effect, Harm, Plan, Step
from .._core.compare.rules import Rule
from .._core.engine.resource import Resource, State
from .._core.errors import Failure
from .._core.input.options import STATE, Option, Text
from .._core.input.respell import as_list
from .._core.names import fold
from .._core.preview.predictions import PLACEHOLDER
from .._core.trees import Json, Live, Request, Result, batches, dig, given, pick, without
from .cluster.kind import check_same_cluster
from .common.container_instances import ARN, predicted_instances, read_instance, record_instance
from .service.kind import SERVICE, is_active
from .task_definition.kind import read_task_definition

PUT = "ecs:PutAttributes"
DELETE = "ecs:DeleteAttributes"
# For one instance, and for one call.
MAX_CUSTOM = 10
_BUILT_IN = ("ecs.", "com.amazonaws.ecs.")
_RULE = Rule(
    members={
        "name": Rule(pattern=(r"[A-Za-z0-9_./\\-]{1,128}", "up to 128 letters, digits and _ - . / \\")),
        "value": Rule(pattern=(r"[A-Za-z0-9_.@:/\\ -]{1,128}", "up to 128 letters, digits, spaces and _ - . @ : / \\")),
    }
)
Attributes = Mapping[str, str | None]

# The tests of the cluster query language that an instance passes by having an attribute.
_TEST = re.compile(
    r"attribute:(?P<name>[\w./\\-]+)\s*"
    r"(?:exists\b|(?P<operator>==|=~|equals\b|matches\b|in\b)\s*(?P<argument>\[[^\]]*\]|'[^']*'|\"[^\"]*\"|[^\s()]+))"
)
_NOT_ONLY_AND = re.compile(r"\bor\b|\|\||(?:\bnot|!)\s*\(")
_WAY_OUT = "Give another instance the attribute, or change the placement constraints, first"


def _stripped(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value


def _as_pairs(value: Any) -> list[Any]:
    """Also from a bare name, and from a dict of names and values."""
    pairs: list[Any] = []
    for item in as_list(value, "attributes"):
        if isinstance(item, dict) and {fold(key) for key in item} not in ({"name"}, {"name", "value"}):
            pairs += [{"name": name, "value": text} for name, text in item.items()]
        elif isinstance(item, str) and item.strip():
            name, _equals, text = item.partition("=")
            pairs.append(given(name=name, value=text or None))
        else:
            pairs.append(item)
    return pairs


TABLE = Table(
    PUT,
    Field("cluster", Option(str, required=True), compared=False),
    Field(
        "attributes",
        Option(
            [{"name": Option(str, required=True), "value": Option(Text, prepare=_stripped)}],
            required=True,
            prepare=_as_pairs,
        ),
        update=PUT,
        rule=_RULE,
    ),
    arn=ARN,
)


def _by_name(attributes: list[Json]) -> dict[str, str | None]:
    return {item["name"]: item.get("value") or None for item in attributes}


def _listed(attributes: dict[str, str | None]) -> list[Json]:
    return [given(name=name, value=value) for name, value in sorted(attributes.items())]


def plan(desired: Desired, current: Live | None) -> Plan:
    """Only in check mode may the instance be missing for `state: present`."""
    wanted, live = _by_name(desired.request["attributes"]), _by_name((current or Live()).get("attributes", []))
    if desired.absent:
        changed = {name: live[name] for name, value in wanted.items() if name in live and value in (None, live[name])}
        after, sent = without(live, *changed), dict.fromkeys(changed)
    else:
        sent = changed = {name: value for name, value in wanted.items() if name not in live or live[name] != value}
        after = live | changed
    if not changed:
        return Plan()
    if not desired.absent and (count := sum(not name.startswith(_BUILT_IN) for name in after)) > MAX_CUSTOM:
        raise Failure(f"it would have {count} custom attributes, and ECS allows {MAX_CUSTOM}.")
    target = {"targetType": "container-instance", "targetId": name_of(current[ARN]) if current else PLACEHOLDER}
    steps = [
        Step(
            DELETE if desired.absent else PUT,
            {"cluster": desired.options["cluster"], "attributes": [item | target for item in batch]},
            ["attributes"],
        )
        for batch in batches(_listed(sent), MAX_CUSTOM)
    ]
    before, shown = ({"attributes": _listed(pick(side, *changed))} for side in (live, after))
    return Plan(steps, before, shown, {"attributes": _listed(after)})


class InstanceAttributes(Resource):
    NOUN = "Attributes of ECS container instance"
    TABLE = TABLE
    OPTIONS = TABLE.options() | {"state": STATE, "ec2_instance_id": Option(str, required=True)}
    plan = staticmethod(plan)

    @property
    def name(self) -> str:
        return self.options["ec2_instance_id"]

    @property
    def absent(self) -> bool:
        """To the loop, `absent` is an update: the instance stays."""
        return False

    def validate(self) -> None:
        check_region(self.options["cluster"], self.aws.region, "cluster")
        check_same_cluster(self.name, self.options["cluster"], "ec2_instance_id")

    def request(self) -> Request:
        for item in self.options["attributes"]:
            if item.get("value") == "":
                # Without a value, absent would remove the attribute whatever it holds.
                raise Failure(f"the value of '{item['name']}' is empty. Is a variable unset? Omit it for no value.")
        request = super().request()
        for item in request["attributes"]:
            if item["name"].startswith(_BUILT_IN):
                raise Failure(f"'{item['name']}' is one of ECS's own attributes. Choose a name of your own.")
            if _by_name(request["attributes"])[item["name"]] != item.get("value"):
                raise Failure(f"attributes gives '{item['name']}' two values.")
        return request

    def read(self, state: State) -> Live | None:
        find = partial(read_instance, self.aws, self.options["cluster"], self.name)
        if self.options["state"] == "absent":
            return find()
        return self.require(f"its registration with cluster '{self.options['cluster']}'", find)

    def effects(self, step: Step, state: State) -> Iterable[Effect]:
        current = state.current
        live, sent = _by_name(dig(current, "attributes") or []), _by_name(step.params["attributes"])
        if not (current and current.get("status") == "ACTIVE" and live.keys() & sent.keys()):
            return []
        after = without(live, *sent) if step.action == DELETE else live | sent
        return _placement_effects(self.aws, self.options["cluster"], current, after)

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        return record_instance(self.aws, self.options["cluster"], after) if after and ARN in after else None

    def result(self, state: State) -> Result:
        named = pick(self.options, "cluster", "ec2_instance_id")
        return Result(attributes=[named | {"attributes": self.options["attributes"]}])


def _placement_effects(aws: Reader, cluster: str, instance: Live, after: Attributes) -> Iterator[Effect]:
    """What follows for the cluster's services when the instance has the attributes `after`."""
    before = _by_name(instance.get("attributes", []))
    others = [
        _by_name(other.get("attributes", []))
        for other in predicted_instances(aws, cluster)
        if other[ARN] != instance[ARN] and other.get("status") == "ACTIVE"
    ]
    for service in filter(is_active, SERVICE.all(aws, name_of(cluster))):
        names = [service["serviceName"]]
        for expression in _expressions(aws, service):
            lost = [test for test in _TEST.finditer(expression) if _passes(test, before) and not _passes(test, after)]
            if not lost:
                continue
            certain = not _NOT_ONLY_AND.search(expression)
            if certain and service.get("schedulingStrategy") == "DAEMON":
                yield Harm("stops the instance's daemon tasks", names=names, way_out="Drain the instance first")
            elif certain and not any(all(_passes(test, other) for test in lost) for other in others):
                yield Harm("leaves services no instance to start tasks on", names=names, way_out=_WAY_OUT)
            else:
                yield Disruption("changes where services may start tasks", names=names)


def _expressions(aws: Reader, service: Json) -> list[str]:
    """Of a service that wants tasks: its own constraints, and those of its task definition."""
    if not service.get("desiredCount"):
        return []
    definition = read_task_definition(aws, service["taskDefinition"]) if "taskDefinition" in service else None
    constraints = [*service.get("placementConstraints", []), *(definition or Live()).get("placementConstraints", [])]
    return [item["expression"] for item in constraints if item.get("expression")]


def _passes(test: re.Match[str], attributes: Attributes) -> bool:
    if test["name"] not in attributes:
        return False
    if not test["operator"]:
        return True
    value = attributes[test["name"]] or ""
    wanted = [item.strip(" '\"") for item in test["argument"].strip("[]").split(",")]
    if test["operator"] in ("=~", "matches"):
        # AWS's patterns are Java's regular expressions. Only the usual wildcard is understood here.
        return fnmatchcase(value, wanted[0].replace(".*", "*"))
    return value in wanted
