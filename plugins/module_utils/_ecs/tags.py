"""The tags of any ECS resource, apart from its other settings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from .._core.aws.arns import Arn, check_region, name_of
from .._core.aws.reader import Reader
from .._core.compare.fields import Table
from .._core.compare.plan import Desired, Plan
from .._core.compare.tags import checked_tags, tags_of
from .._core.engine.resource import Resource, State
from .._core.errors import Failure
from .._core.input.options import STATE, Option
from .._core.preview.predictions import PLACEHOLDER
from .._core.trees import Live, Options, Request, Result, dig, given, pick
from .._shared.revision_names import predict_revision
from .cluster import kind as clusters
from .common import container_instances as instances
from .common.rules import TAGGING
from .service import kind as services
from .service.lookups import read_service, require_service
from .task import reading as tasks
from .task_definition import kind as definitions


@dataclass(frozen=True)
class Taggable:
    # What its ARN calls it.
    in_arn: str
    # The member that holds its ARN.
    arn: str
    # Each takes the cluster, then the reference or the resource.
    read: Callable[[Reader, str, str], Live | None]
    record: Callable[[Reader, str, Live], object]


def _read_task(aws: Reader, cluster: str, reference: str) -> Live | None:
    return next(iter(tasks.describe_tasks(aws, cluster, [reference])), None)


def _record_definition(aws: Reader, _cluster: str, definition: Live) -> None:
    tagged, family = definition | {"tags": tags_of(definition)}, definition["family"]
    predict_revision(aws, definitions.TASK_DEFINITION, family, tagged)
    if dig(definitions.TASK_DEFINITION.read(aws, family), "revision") == definition["revision"]:
        definitions.TASK_DEFINITION.record(aws, family, "", tagged)


def _record_task(aws: Reader, cluster: str, task: Live) -> None:
    aws.predictions.record(tasks.KIND, name_of(task["taskArn"]), task, name_of(cluster))


def _record_service(aws: Reader, cluster: str, service: Live) -> None:
    services.SERVICE.record(aws, service["serviceName"], name_of(cluster), service)


TAGGABLE = {
    "cluster": Taggable(
        "cluster",
        "clusterArn",
        lambda aws, _cluster, reference: clusters.read_cluster(aws, reference),
        lambda aws, _cluster, cluster: clusters.CLUSTER.record(aws, cluster["clusterName"], "", cluster),
    ),
    "task": Taggable("task", "taskArn", _read_task, _record_task),
    "service": Taggable("service", "serviceArn", read_service, _record_service),
    "task_definition": Taggable(
        "task-definition",
        "taskDefinitionArn",
        lambda aws, _cluster, reference: definitions.read_task_definition(aws, reference),
        _record_definition,
    ),
    "container": Taggable("container-instance", instances.ARN, instances.read_instance, instances.record_instance),
}


def plan(desired: Desired, current: Live | None) -> Plan:
    """Only in check mode may the resource be missing for `state: present`."""
    options, live = desired.options, tags_of(current or {})
    if options["state"] == "absent" and "tags" in options:
        named = checked_tags(options["tags"], "tags")
        any_value = {str(key) for key, value in options["tags"].items() if value is None}
        staying = {
            key: value
            for key, value in live.items()
            if (key not in any_value and named[key] != value if key in named else not options["purge_tags"])
        }
        options = Options(tags=staying, purge_tags=True)
    arn = current[desired.facts["arn_member"]] if current else PLACEHOLDER
    tagging = TAGGING.plan(options, arn, live)
    if tagging.steps and services.has_short_arn(current or {}):
        raise Failure("its ARN has the old, short form, which AWS cannot tag. Migrate the service to a long ARN first.")
    return tagging


class ResourceTags(Resource):
    NOUN = "Tags of ECS resource"
    TABLE = Table("ecs:TagResource", tags=TAGGING)
    OPTIONS = TABLE.options() | {
        "state": STATE,
        "cluster_name": Option(str, aliases=("cluster",)),
        "resource": str,
        "resource_type": Option(str, default="cluster", choices=tuple(TAGGABLE)),
        "purge_tags": Option(bool, default=False),
    }
    plan = staticmethod(plan)

    @property
    def name(self) -> str:
        return self.options.get("resource") or self.options.get("cluster_name", "")

    @property
    def cluster(self) -> str:
        return self.options.get("cluster_name") or clusters.cluster_of(self.name)

    @property
    def absent(self) -> bool:
        """To the loop, `state: absent` is an update: the resource stays."""
        return False

    def validate(self) -> None:
        for option in ("resource", "resource_type", "cluster_name"):
            self.refuse_blank(option, "the tags of another resource might change")
        for option in ("resource", "cluster_name"):
            check_region(self.options.get(option, ""), self.aws.region, option)
        clusters.check_same_cluster(self.name, self.cluster, "resource")
        kind = self._resource_type()
        if kind == "cluster":
            if not self.name:
                raise Failure("give cluster_name, or an ARN in resource.")
            if "cluster_name" in self.options and name_of(self.name) != name_of(self.cluster):
                raise Failure("resource is not the cluster in cluster_name. Say what it is in resource_type.")
        elif "resource" not in self.options:
            raise Failure(f"resource_type: {kind} needs resource.")
        elif kind != "task_definition" and "cluster_name" not in self.options and self.name.count("/") != 2:
            raise Failure(f"resource_type: {kind} needs cluster_name.")
        if self.options["state"] == "absent" and "tags" not in self.options:
            raise Failure("state: absent needs tags, the ones to remove. To remove all, give tags: {} and purge_tags.")
        if self.options["purge_tags"] and "tags" not in self.options:
            raise Failure("purge_tags needs tags. To remove every tag, give tags: {}.")

    def read(self, state: State) -> Live | None:
        kind = self._resource_type()
        find = partial(TAGGABLE[kind].read, self.aws, self.cluster, self.name)
        if self.options["state"] == "absent":
            return find()
        if kind == "service":
            return require_service(self, "the service", self.cluster, self.name)
        return self.require(f"the {kind.replace('_', ' ')}", find)

    def look_up(self, request: Request, current: Live | None) -> Desired:
        return Desired(self.options, request, facts={"arn_member": TAGGABLE[self._resource_type()].arn})

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        taggable = TAGGABLE[self._resource_type()]
        if after and taggable.arn in after:
            taggable.record(self.aws, self.cluster, after)
        return after

    def result(self, state: State) -> Result:
        before, tags = tags_of(state.before or {}), tags_of(state.current or {})
        sent = {step.action: step.params for step in state.steps}
        added = tags_of(sent.get("ecs:TagResource", {}))
        removed = pick(before, *sent.get("ecs:UntagResource", {}).get("tagKeys", []))
        return Result(tags=tags) | given(added_tags=added or None, removed_tags=removed or None)

    def _resource_type(self) -> str:
        """An ARN says what it is, unless the task says otherwise."""
        declared = self.options["resource_type"]
        if not (arn := Arn.parse(self.name)) or "resource" not in self.options:
            return declared
        in_arn = arn.path[0]
        kind = next((name for name, taggable in TAGGABLE.items() if taggable.in_arn == in_arn), None)
        if kind is None or declared not in (kind, "cluster"):
            raise Failure(f"resource is the ARN of a {in_arn[:80]}, which is not what resource_type says ({declared}).")
        return kind
