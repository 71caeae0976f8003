"""Makes the items of an application's stack. Their options may hold values that only earlier items can tell."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from .._core.compare.references import Address
from .._core.engine.resource import Kept, Resource
from .._core.trees import Json, dig
from .._ecs.autoscaling.resource import Autoscaling
from .._ecs.cluster.resource import Cluster
from .._ecs.scheduled_task.resource import ScheduledTask
from .._ecs.service.resource import Service
from .._ecs.task_definition.resource import TaskDefinition
from .._stack.items import Item, Results, parent_of
from .parts.balancer import LoadBalancer, TargetGroup
from .parts.certificate import Certificate
from .parts.discovery import Namespace, ServiceName
from .parts.dns import DnsRecord
from .parts.listeners import Listener, Rule
from .parts.log_group import LogGroup
from .parts.part import Part
from .parts.role import Role
from .parts.security_group import SecurityGroup

# The module that a private kind is reported under.
OWN_MODULE = "ecs_app"
MODULES: dict[type[Kept], str] = {
    Cluster: "ecs_cluster",
    TaskDefinition: "ecs_taskdefinition",
    Service: "ecs_service",
    Autoscaling: "ecs_service_autoscaling",
    ScheduledTask: "ecs_scheduled_task",
}
# Every kind that an application may own, in the order of a teardown. Those of one row go side by side.
TEARDOWN: Sequence[Sequence[type[Kept]]] = (
    (DnsRecord, Autoscaling, ScheduledTask),
    (Rule, Service),
    (Listener, ServiceName, TaskDefinition),
    (LoadBalancer, Namespace, Cluster),
    (Certificate, TargetGroup, Role, LogGroup),
    (SecurityGroup,),
)


@dataclass(frozen=True, eq=False)
class Late:
    """A value that is known once some items have run, or have been previewed."""

    needs: Sequence[Item]
    value: Callable[[Results], Any]

    @classmethod
    def of(cls, function: Callable[..., Any], *arguments: Any) -> Late:
        return cls(list(_needs([*arguments])), lambda results: function(*resolved([*arguments], results)))


def output(item: Item, path: str) -> Late:
    """A value of the item's result."""
    return Late([item], lambda results: dig(results[item], path))


def resolved(value: Any, results: Results) -> Any:
    if isinstance(value, dict):
        return {key: resolved(item, results) for key, item in value.items()}
    if isinstance(value, list):
        return [resolved(item, results) for item in value]
    return value.value(results) if isinstance(value, Late) else value


def _needs(value: Any) -> Iterator[Item]:
    if isinstance(value, Late):
        yield from value.needs
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _needs(item)


def kept(task_class: type[Kept], name: str, parent: str, options: Json, after: Sequence[Item] = ()) -> Item:
    address = task_class.KIND.address(name, parent)
    item = action(MODULES.get(task_class, OWN_MODULE), task_class, task_class.KIND.label(name, parent), options, after)
    return replace(item, address=address, uses=parent_of(task_class, address))


def part(app: str, task_class: type[Part], name: str, settings: Json, after: Sequence[Item] = (), **more: Any) -> Item:
    return kept(task_class, name, app, {"app": app, "name": name, "settings": settings, **more}, after)


def action(module: str, task_class: type[Resource], label: str, options: Json, after: Sequence[Item] = ()) -> Item:
    earlier = list(dict.fromkeys([*after, *_needs(options)]))
    return Item(module, task_class, {}, Address(module, label), label, after=earlier, late=partial(resolved, options))
