"""The capacity providers attached to a cluster, and its default strategy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.compare.fields import Field, Table
from ..._core.compare.plan import Desired, Effect, Harm, Plan, Step
from ..._core.compare.planning import plan_changes
from ..._core.compare.references import Address
from ..._core.compare.rules import Rule
from ..._core.engine.resource import State
from ..._core.engine.waiting import wait_options
from ..._core.errors import AwsError, Failure
from ..._core.input.options import Option
from ..._core.kinds.draft import Draft
from ..._core.kinds.kind import Kind
from ..._core.trees import Json, Live, Options, Request, Result, dig, pick
from ..._shared.cloudcontrol import CloudResource, cloud_options
from ..common.rules import STRATEGY, STRATEGY_RULE, TO_ASSOCIATIONS, TO_CLUSTER
from . import attached_providers as providers
from .kind import (
    CLUSTER,
    DEFAULT_STRATEGY,
    PROVIDERS,
    PROVIDERS_RULE,
    PUT,
    amend_cluster,
    read_cluster,
    require_cluster,
)

_STRATEGY = "default_capacity_provider_strategy"
TABLE = Table(
    PUT,
    Field("cluster", Option(str, refuses_empty=True), rule=Rule(refers=TO_CLUSTER), compared=False),
    Field("capacity_providers", [str], update=PUT, rule=PROVIDERS_RULE),
    Field(_STRATEGY, STRATEGY, update=PUT, rule=STRATEGY_RULE),
    described_by=("ecs:DescribeClusters", "clusters"),
    arn="clusterArn",
)


def plan(desired: Desired, current: Live | None) -> Plan:
    cluster = current or {"clusterName": desired.options["cluster"]}
    managed = desired.facts["managed"]
    request = _remaining(desired.request, cluster, managed) if desired.absent else desired.request
    changes = TABLE.changes(request, cluster)
    if not changes:
        return Plan()
    update = plan_changes(changes, [providers.put_step(changes, cluster, managed)])
    return replace(update, kind="delete") if desired.absent and set(request[PROVIDERS]) <= set(managed) else update


def _remaining(request: Request, cluster: Json, managed: Sequence[str]) -> Request:
    """Both lists without the providers that `state: absent` names, or without any if it names none."""
    attached, strategy = cluster.get(PROVIDERS, []), cluster.get(DEFAULT_STRATEGY, [])
    if fixed := sorted(set(managed) & set(request.get(PROVIDERS, []))):
        raise Failure(
            f"'{fixed[0]}' is a Managed Instances provider, which cannot be detached."
            " Delete it with ecs_capacity_provider."
        )
    going = set(map(name_of, request.get(PROVIDERS, attached) or []))
    return Request(
        {
            PROVIDERS: [name for name in attached if name_of(name) not in going or name in managed],
            DEFAULT_STRATEGY: [item for item in strategy if name_of(item["capacityProvider"]) not in going],
        }
    )


def _with_providers(clusters: Iterable[Live]) -> list[Live]:
    return [cluster for cluster in clusters if cluster.get(PROVIDERS)]


# What is read is the cluster itself, since the association is only two of its members.
ASSOCIATIONS = Kind(
    id=TO_ASSOCIATIONS.kind,
    noun="Capacity providers of ECS cluster",
    table=TABLE,
    named_by=["cluster"],
    name="clusterName",
    describe=lambda aws, names, _parent: _with_providers(CLUSTER.named(aws, names, "cluster")),
    listing=lambda aws, _parent: _with_providers(CLUSTER.all(aws)),
    mark=lambda _cluster: None,
)


class Associations(CloudResource):
    KIND = ASSOCIATIONS
    TYPE_NAME = "AWS::ECS::ClusterCapacityProviderAssociations"
    OPTIONS = TABLE.options() | cloud_options() | wait_options(320)
    plan = staticmethod(plan)

    @classmethod
    def for_export(cls, aws: Reader, found: list[Live]) -> Iterable[Live]:
        """The cluster's own task has its providers, and any strategy that can be set with them."""
        return [cluster for cluster in found if providers.strategy_is_managed(aws, cluster)]

    @classmethod
    def exported(cls, draft: Draft) -> None:
        draft.options = {"cluster": draft.name} | pick(draft.options, _STRATEGY)

    @property
    def absent(self) -> bool:
        """To the loop, `absent` is an update that shortens both lists."""
        return False

    @classmethod
    def removal(cls, live: Live, parent: str, forced: bool) -> Json:
        return {"cluster": live["clusterName"], "state": "absent"}

    @classmethod
    def used_by(cls, live: Live, parent: str) -> Iterator[Address]:
        return TABLE.references(live | {"cluster": live["clusterName"]}, parent)

    def validate(self) -> None:
        super().validate()
        if self.options["state"] == "absent":
            self.refuse_blank("capacity_providers", "every provider would be detached")
            if self.options.get(_STRATEGY) and "capacity_providers" not in self.options:
                raise Failure(
                    f"state: absent would detach every provider, not only those of {_STRATEGY}."
                    " List them in capacity_providers, or change the strategy with state: present."
                )

    def read(self, state: State) -> Live | None:
        if self.options["state"] == "present":
            return require_cluster(self, self.options["cluster"])
        return read_cluster(self.aws, self.options["cluster"])

    def read_all(self) -> Iterable[Live]:
        return (
            _with_providers(CLUSTER.named(self.aws, [self.options["cluster"]], "cluster"))
            if self.name
            else ASSOCIATIONS.all(self.aws)
        )

    def request(self) -> Request:
        return providers.checked_providers(super().request(), _STRATEGY)

    def leaving_alone(self, paths: Sequence[str], current: Live) -> Options:
        """The association exists once the cluster has providers."""
        exists = self.options["state"] == "present" and current.get(PROVIDERS)
        return super().leaving_alone(paths, current) if exists else self.options

    def look_up(self, request: Request, current: Live | None) -> Desired:
        providers.check_provider_arns(self, current, _STRATEGY)
        if self.options["state"] == "absent":
            emptied: Json = {PROVIDERS: [], DEFAULT_STRATEGY: []}
            return Desired(self.options, request, {"managed": providers.managed_names(self, emptied, current)})
        managed = providers.managed_names(self, request, current)
        return Desired(self.options, providers.keeping_managed(request, managed), {"managed": managed})

    def check(self, plan: Plan, state: State) -> None:
        providers.check_providers(self, plan, state)

    def effects(self, step: Step, state: State) -> Iterable[Effect]:
        yield from providers.put_effects(self.aws, step, state)
        if state.desired.absent and state.current and (left := step.params.get(DEFAULT_STRATEGY)):
            had, has = (any(item.get("weight") for item in items) for items in (state.current[DEFAULT_STRATEGY], left))
            if had and not has:
                yield Harm("leaves the default strategy without a weight", way_out="Set another strategy first")

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        return amend_cluster(self.aws, self.name, lambda cluster: providers.settled_associations(cluster | plan.sets))

    def busy(self, state: State) -> str | None:
        if dig(state.current, "status") == "PROVISIONING":
            return "the cluster is PROVISIONING"
        return providers.attachments_progress(state.current)

    def recover(self, error: AwsError, step: Step, state: State) -> None:
        providers.name_the_user(self, error, step, state)

    def progress(self, state: State) -> str | None:
        if state.current:
            asked_for = not state.desired.absent and pick(state.desired.request, PROVIDERS, DEFAULT_STRATEGY)
            providers.check_attachments(self, state.current, bool(state.writes or asked_for))
        return providers.attachments_progress(state.current)

    def entry(self, current: Live) -> Json:
        properties = TABLE.in_snake_case(pick(current, PROVIDERS, DEFAULT_STRATEGY))
        return {"identifier": current["clusterName"], "properties": {"cluster": current["clusterName"], **properties}}

    def result(self, state: State) -> Result:
        emptied = self.options["state"] == "absent" and "capacity_providers" not in self.options
        return super().result(state) if dig(state.current, PROVIDERS) and not emptied else Result(result={})
