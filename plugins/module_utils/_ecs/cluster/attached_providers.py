"""Changing the capacity providers of a cluster."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ..._core.aws.arns import account_of, check_region, is_arn, name_of
from ..._core.aws.reader import Reader
from ..._core.compare.fields import Change, options_of, request_of
from ..._core.compare.plan import Effect, Plan, Step, retrying
from ..._core.compare.rules import matches
from ..._core.engine.resource import State
from ..._core.engine.task import Task
from ..._core.errors import AwsError, Failure, KnownError
from ..._core.trees import Json, Live, Request, dig, pick
from ..capacity_provider.kind import PROVIDER, managed_providers
from ..common.dependents import stranded_schedules
from ..common.rules import BUILT_IN, NEW_LINKED_ROLE, STRATEGY_RULE, checked_strategy, provider_name, providers_of
from ..service.kind import SERVICE
from ..task.reading import list_tasks
from .kind import CLUSTER_BUSY, DEFAULT_STRATEGY, PROVIDERS, PROVIDERS_RULE, PUT

# The tasks of a service that has just moved or been deleted hold its provider until they have stopped.
_STILL_IN_USE = KnownError("ResourceInUseException", retry_for=120)


def checked_providers(request: Request, strategy_option: str) -> Request:
    if PROVIDERS in request:
        request[PROVIDERS] = list(dict.fromkeys(map(provider_name, request[PROVIDERS])))
    if DEFAULT_STRATEGY in request:
        request[DEFAULT_STRATEGY] = checked_strategy(request[DEFAULT_STRATEGY], strategy_option)
    return request


def check_provider_arns(task: Task, cluster: Json | None, strategy_option: str) -> None:
    """Only names are sent, so a namesake here must not stand in for a provider elsewhere."""
    strategy = [item["capacity_provider"] for item in task.options.get(strategy_option, [])]
    for reference in filter(is_arn, task.options.get("capacity_providers", []) + strategy):
        check_region(reference, task.aws.region, "a capacity provider")
        if cluster and account_of(reference) != account_of(cluster["clusterArn"]):
            raise Failure(f"capacity provider {reference} is of another account than the cluster.")


def managed_names(task: Task, request: Json, cluster: Json | None) -> list[str]:
    """The cluster's Managed Instances providers. They are looked up only if the request differs from it."""
    rules = {PROVIDERS: PROVIDERS_RULE, DEFAULT_STRATEGY: STRATEGY_RULE}
    if cluster and not all(matches(request.get(name), cluster.get(name), rule) for name, rule in rules.items()):
        with task.advisory("look for Managed Instances providers"):
            return [provider["name"] for provider in managed_providers(task.aws, cluster.get(PROVIDERS, []))]
    return []


def keeping_managed(request: Request, managed: Sequence[str]) -> Request:
    """A cluster lists its Managed Instances providers, but they cannot be detached."""
    if PROVIDERS not in request:
        return request
    named = set(map(name_of, request[PROVIDERS]))
    return request | {PROVIDERS: request[PROVIDERS] + [name for name in managed if name not in named]}


def check_strategy_is_attached(request: Json) -> None:
    attached = {name_of(provider) for provider in request.get(PROVIDERS, [])}
    for item in request.get(DEFAULT_STRATEGY, []):
        if name_of(item["capacityProvider"]) not in attached:
            raise Failure(
                f"the default strategy names '{item['capacityProvider']}', which would not be attached to the cluster."
                " Add it to capacity_providers, or give a strategy without it."
            )


def put_step(changes: list[Change], cluster: Json, managed: Sequence[str]) -> Step:
    """AWS wants both lists in every call, so the one that does not change is sent back."""
    live: Json = {PROVIDERS: [], DEFAULT_STRATEGY: []} | pick(cluster, PROVIDERS, DEFAULT_STRATEGY)
    params = {"cluster": cluster["clusterName"], **live, **request_of(changes)}
    check_strategy_is_attached(params)
    # A Managed Instances provider stays attached when left out, and ECS has been known to refuse its name.
    # AWS's guide lists one only to make it the default.
    unsent = set(managed) - {name_of(item["capacityProvider"]) for item in params[DEFAULT_STRATEGY]}
    params[PROVIDERS] = [provider for provider in params[PROVIDERS] if name_of(provider) not in unsent]
    return Step(PUT, params, options_of(changes), retrying(*CLUSTER_BUSY, _STILL_IN_USE, NEW_LINKED_ROLE))


def name_the_user(task: Task, error: AwsError, step: Step, state: State) -> None:
    """Explain a refusal to detach, and end the retries if an active service is the cause."""
    if state.current and step.action == PUT and error.among([_STILL_IN_USE]):
        detached = detached_by([step], state)
        error.message += f" The task detaches {', '.join(sorted(detached))}."
        with task.advisory("look for services on the providers"):
            if problem := service_on(task.aws, detached, state.current):
                raise Failure(f"{error.message} The {problem}", **error.details)


def check_providers(task: Task, plan: Plan, state: State) -> None:
    """Look at the providers that the plan attaches, and at the users of those that it detaches."""
    cluster = state.current or Live()
    attached, managed = set(map(name_of, cluster.get(PROVIDERS, []))), state.desired.facts.get("managed", ())
    for step in plan.steps:
        strategy = step.params.get(DEFAULT_STRATEGY, []) if DEFAULT_STRATEGY in plan.sets else []
        _check_usable(task, strategy)
        names = [name_of(item["capacityProvider"]) for item in strategy]
        names += [name for name in step.params.get(PROVIDERS, []) if name_of(name) not in attached]
        with task.advisory("check the capacity providers"):
            for name in dict.fromkeys(names):
                if name not in BUILT_IN and (name not in attached or name in managed):
                    _require_ready(task, name, step.params.get("cluster") or step.params["clusterName"])
    if detached := detached_by(plan.steps, state):
        with task.advisory("look for services and tasks on the providers"):
            if problem := service_on(task.aws, detached, cluster):
                task.refuse_obstacle(problem)
            elif task.context.check_mode and (running := tasks_on(task.aws, detached, cluster)):
                task.fail_or_warn(f"task {running[0]} runs on a provider that would be detached.")


def put_effects(aws: Reader, step: Step, state: State) -> list[Effect]:
    """ECS protects the services on a provider, but knows nothing of schedules."""
    if step.action != PUT or not state.current:
        return []
    detached = detached_by([step], state)
    loses_default = bool(state.current.get(DEFAULT_STRATEGY)) and not step.params[DEFAULT_STRATEGY]
    if not (detached or loses_default):
        return []
    return stranded_schedules(aws, state.current, detached, loses_default)


def detached_by(steps: Sequence[Step], state: State) -> set[str]:
    attached = set(map(name_of, dig(state.current, PROVIDERS) or [])) - set(state.desired.facts.get("managed", ()))
    return next((attached - set(map(name_of, step.params[PROVIDERS])) for step in steps if step.action == PUT), set())


def settled_associations(cluster: Json) -> Json:
    """The cluster's two lists as AWS shows them once they are attached."""
    strategy = [
        {"weight": 0, "base": 0} | item | {"capacityProvider": name_of(item["capacityProvider"])}
        for item in cluster.get(DEFAULT_STRATEGY, [])
    ]
    settled = {"attachmentsStatus": "UPDATE_COMPLETE"} if attachments_progress(cluster) else {}
    return {PROVIDERS: list(map(name_of, cluster.get(PROVIDERS, []))), DEFAULT_STRATEGY: strategy, **settled}


def attachments_progress(cluster: Json | None) -> str | None:
    updating = cluster and cluster.get("attachmentsStatus") == "UPDATE_IN_PROGRESS"
    return "updating capacity providers" if updating else None


def check_attachments(task: Task, cluster: Json, asked_for: bool) -> None:
    """The status outlives the update that failed, so it fails only a task that is about the providers."""
    if cluster.get("attachmentsStatus") == "UPDATE_FAILED":
        failed = [item for item in cluster.get("attachments", []) if item.get("status") == "FAILED"]
        details = [f"{pair.get('name')}={pair.get('value')}" for item in failed for pair in item.get("details", [])]
        reported = f" AWS reported: {', '.join(details)}." if details else ""
        problem = f"the last update of its capacity providers ended in UPDATE_FAILED.{reported}"
        if asked_for:
            raise Failure(problem)
        task.warn(problem)


def _check_usable(task: Task, strategy: list[Json]) -> None:
    if len({name_of(item["capacityProvider"]) in BUILT_IN for item in strategy}) > 1:
        raise Failure("the default strategy cannot mix Fargate with other capacity providers.")
    if strategy and not any(item.get("weight") for item in strategy):
        task.warn("no provider in the default strategy has a weight above 0, so ECS may refuse what relies on it.")


def _require_ready(task: Task, name: str, cluster_name: str) -> None:
    read = partial(PROVIDER.read, task.aws, name)
    provider = task.require_own(f"capacity provider '{name}'", read) or Live()
    if name_of(owner := provider.get("cluster", cluster_name)) != name_of(cluster_name):
        raise Failure(f"capacity provider '{name}' belongs to cluster '{name_of(owner)}'.")
    # ECS refuses a Managed Instances provider until it is ACTIVE.
    if provider.get("status") == "PROVISIONING" and not task.context.check_mode:
        task.waiter.until(lambda: f"'{name}' is PROVISIONING" if dig(read(), "status") == "PROVISIONING" else None)


def service_on(aws: Reader, detached: set[str], cluster: Json) -> str | None:
    """Names an active service on one of these providers. AWS only says that one is in use."""
    for service in SERVICE.all(aws, cluster["clusterName"]):
        used = detached & providers_of(service.get("capacityProviderStrategy"))
        if used and service.get("status") == "ACTIVE":
            return f"service '{service['serviceName']}' runs on '{min(used)}'. Move it to another provider first."
    return None


def tasks_on(aws: Reader, names: set[str], cluster: Json) -> list[str]:
    """The ids of the one-off tasks on these providers. ECS moves or stops a service's tasks itself."""
    return [
        name_of(task["taskArn"])
        for task in list_tasks(aws, cluster["clusterName"], {})
        if task.get("capacityProviderName") in names and not task.get("group", "").startswith("service:")
    ]


def strategy_is_managed(aws: Reader, cluster: Json) -> bool:
    """Whether the default strategy uses a Managed Instances provider."""
    return bool(
        managed_providers(aws, [name_of(item["capacityProvider"]) for item in cluster.get(DEFAULT_STRATEGY, [])])
    )
