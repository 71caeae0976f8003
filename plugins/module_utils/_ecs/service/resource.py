"""An ECS service.

What only a change or a wait needs is imported where it is used, since an ordinary module compiles all its imports.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ..._core.aws.arns import check_region, is_arn, name_of
from ..._core.aws.reader import Reader
from ..._core.compare.plan import Desired, Effect, Plan, Step
from ..._core.compare.planning import predicted_state
from ..._core.compare.references import Address
from ..._core.compare.rules import overlay
from ..._core.engine.resource import Kept, State
from ..._core.engine.waiting import READ_LAG, wait_options
from ..._core.errors import AwsError, Failure
from ..._core.input.options import STATE, Option
from ..._core.names import suggestion
from ..._core.trees import Json, Live, Options, Request, Result, dig, given, pick, without
from ..._shared.logs import LOG_OPTIONS, check_log_lines
from ..._shared.network import resolve_security_groups
from ..cluster.kind import check_same_cluster, cluster_of, read_cluster
from ..common.launch import GROUPS, SUBNETS
from ..common.namespaces import namespace_name
from ..common.rules import TO_ASSOCIATIONS, checked_strategy
from ..deployment.release_notes import described_revision, note_deployment, note_release
from . import checks, reading
from .attachments import CONNECT, DEPLOYMENT
from .checks import is_linked_role
from .kind import CONFIGURATION, EARLY_SUCCESS_DEFAULTS, OVERTAKEN, PROVIDERS, SERVICE, TABLE, is_active
from .plan import CODE_DEPLOYED, CREATE, DELETE, DEPLOYS, UPDATE, hint_at_rebalancing, plan
from .reading import (
    LOOKED_UP,
    ON_REVISION,
    as_request,
    as_result,
    controller_of,
    describe_revisions,
    primary_of,
    revision_arn,
)
from .rollout import USUAL_TIMEOUT, Aim, Rollout, default_timeout, unfinished_deployment

if TYPE_CHECKING:
    from ..._core.kinds.draft import Draft

# Members that AWS demands of a structure, for a task that gives only the others.
_IMPLIED: dict[str, Json] = {
    f"{CONFIGURATION}.deploymentCircuitBreaker": {"enable": True, "rollback": False},
    f"{CONFIGURATION}.alarms": {"enable": True, "rollback": False, "alarmNames": []},
    f"{CONFIGURATION}.earlySuccessCriteria": {"enable": True, **EARLY_SUCCESS_DEFAULTS},
}
# The whole description would bury the message.
_IN_A_FAILURE = ("serviceName", "status", "taskDefinition", "desiredCount", "runningCount")


class Service(Kept):
    KIND = SERVICE
    TIMEOUT = USUAL_TIMEOUT
    OPTIONS = {
        **TABLE.options(),
        **wait_options(None),
        "state": replace(STATE, choices=(*STATE.choices, "deleting")),
        **LOG_OPTIONS,
        "create": Option(bool, default=True),
        "delay": int,
        "repeat": int,
        "force_new_deployment": Option(bool, default=False),
        "force_deletion": Option(bool, default=False),
        "purge_placement_constraints": bool,
        "purge_placement_strategy": bool,
    }
    plan = staticmethod(plan)

    @classmethod
    def for_export(cls, aws: Reader, found: list[Live]) -> Iterable[Live]:
        """With the settings that only their revisions hold."""
        arns = [revision_arn(service, primary_of(service)) or "" for service in found]
        revisions = describe_revisions(aws, list(filter(None, arns)))
        for service, arn in zip(found, arns, strict=True):
            yield service | {LOOKED_UP: pick(revisions.get(arn, {}), *ON_REVISION)}

    @classmethod
    def exported(cls, draft: Draft) -> None:
        service, configuration = draft.live, draft.live.get("deploymentConfiguration", {})
        if configuration.get("strategy") in (None, "ROLLING") and not configuration.get("bakeTimeInMinutes"):
            draft.omit("deployment_configuration.bake_time_in_minutes")
        if is_linked_role(service.get("roleArn", "")):
            draft.omit("role")
        if controller_of(service) == "CODE_DEPLOY":
            draft.left_alone.update(CODE_DEPLOYED)
        if controller_of(service) == "EXTERNAL" and service.get("taskSets"):
            draft.lacks.append("the task sets")

    @property
    def cluster(self) -> str:
        return self.options.get("cluster") or cluster_of(self.options["name"])

    @property
    def parent(self) -> str:
        return name_of(self.cluster)

    @classmethod
    def removal(cls, live: Live, parent: str, forced: bool) -> Json:
        return super().removal(live, parent, forced) | {"force_deletion": True}

    @classmethod
    def used_by(cls, live: Live, parent: str) -> Iterator[Address]:
        yield from super().used_by(live, parent)
        yield Address(TO_ASSOCIATIONS.kind, parent)

    def uses(self) -> Iterator[Address]:
        yield from super().uses()
        yield Address(TO_ASSOCIATIONS.kind, self.parent)

    def validate(self) -> None:
        if self._releases():
            note_release(self.context.notes)
        check_region(self.options["name"], self.aws.region, "name")
        check_region(self.cluster, self.aws.region, "cluster")
        check_same_cluster(self.options["name"], self.cluster, "name")
        check_log_lines(self.options)
        if self.absent and self.cluster == "default":
            self.refuse_blank("cluster", "the service of that name in the cluster 'default' would be deleted")

    def _releases(self) -> bool:
        """Whether the task says anything that takes a deployment."""
        options = self.options
        given_fields = (field for field in TABLE.fields if dig(options, field.option) is not None)
        deploys = options["force_new_deployment"] or any(field.update == DEPLOYMENT for field in given_fields)
        return options["state"] == "present" and deploys

    def query(self) -> Result | None:
        if self.options["state"] != "deleting":
            return None
        find = partial(SERVICE.find, self.aws, self.name, self.parent)
        service = find()
        if SERVICE.lifecycle.unless_gone(service) and not self.context.check_mode:
            self.waiter.until(lambda: _status(SERVICE.lifecycle.unless_gone(find())))
            service = find()
        return Result(changed=True, service=as_result(service)) if service else Result()

    # Reading.

    def read(self, state: State) -> Live | None:
        service = super().read(state)
        if service is None or self.absent or not is_active(service):
            return service
        return service | {LOOKED_UP: self._details(service, state.watcher(Rollout))}

    def _details(self, service: Live, rollout: Rollout | None) -> Json:
        """What DescribeServices does not tell, where the task asks about it."""
        found: Json = {OVERTAKEN: bool(rollout and rollout.is_displaced(service))}
        if "monitoring" in self.options or "gateway_connectors" in self.options:
            found |= reading.revision_settings(self.aws, service)
        wanted = dig(self.options, "service_connect_configuration.namespace")
        connect = reading.primary_of(service).get(CONNECT, {})
        if wanted and not is_arn(wanted) and (live := connect.get("namespace")):
            found[CONNECT] = connect | {"namespace": namespace_name(self.aws, live, service["clusterArn"])}
        return found

    def request(self) -> Request:
        options = self.options | {"cluster": self.cluster}
        for option in ("placement_constraints", "placement_strategy"):
            purge = options.get(f"purge_{option}")
            if purge is not None and not options.get(option):
                options[option] = [] if purge else None
        if options.get("launch_type") and options.get("capacity_provider_strategy") == []:
            # community.aws's default, which playbooks pass beside a launch type.
            del options["capacity_provider_strategy"]
        request = TABLE.request(options)
        if PROVIDERS in request:
            request[PROVIDERS] = checked_strategy(request[PROVIDERS], "capacity_provider_strategy")
        if connect := request.get(CONNECT):
            request[CONNECT] = {"enabled": True} | connect if connect.get("enabled", True) else {"enabled": False}
        checks.check_options(request)
        return request

    def leaving_alone(self, paths: Sequence[str], current: Live) -> Options:
        """A purge option clears what is omitted, so it goes with its list."""
        return super().leaving_alone([*paths, *(f"purge_{path}" for path in paths)], current)

    def look_up(self, request: Request, current: Live | None) -> Desired:
        live = as_request(current) if current and is_active(current) else {}
        if not (live or self.options["create"]):
            raise Failure(f"it does not exist, and create is false.{self._nearest_name()}")
        for path, implied in _IMPLIED.items():
            if wanted := dig(request, path):
                wanted |= {
                    name: value for name, value in implied.items() if name not in wanted | (dig(live, path) or {})
                }
        resolve_security_groups(self, request, live, GROUPS, SUBNETS)
        family, definition = request.get("taskDefinition"), None
        if family and ":" not in name_of(family):
            from ..task_definition.kind import require_definition

            definition = require_definition(self, family)
        if definition:
            newest = definition["taskDefinitionArn"]
            request["taskDefinition"] = described_revision(self.context.notes, newest, live.get("taskDefinition"))
            definition = definition if request["taskDefinition"] == newest else None
        if live and self._releases() and not _undeployed(request, live):
            # The run finishes what an interrupted one began, so its rollback covers that too.
            note_deployment(self.context.notes, live, unfinished_deployment(live))
        return Desired(self.options, request, {"definition": definition})

    def _nearest_name(self) -> str:
        with self.advisory("look for a similar name"):
            return suggestion(self.name, (name_of(str(arn)) for arn in SERVICE.listing(self.aws, self.parent)))
        return ""

    # Before the first write.

    def timeout(self, plan: Plan, state: State) -> float:
        live = dig(state.current, CONFIGURATION)
        return default_timeout({CONFIGURATION: overlay(state.desired.request.get(CONFIGURATION, {}), live)})

    def check(self, plan: Plan, state: State) -> None:
        from . import references

        current = state.current
        if self.absent:
            if current and plan.steps and SERVICE.made_by_aws(self.aws, current):
                raise Failure("it is an Express service. Delete it with ecs_express_service, so that its parts go too.")
            self._check_scaled_down(current)
            return
        if plan.kind == "create":
            references.check_cluster(self, self.cluster, state.desired.request)
        service: Json = predicted_state(plan, current and Live(as_request(current))) or {}
        checks.check_written(service, plan.after)
        if _deploys(plan.steps):
            references.check_deployment(self, service, plan, state.desired.facts["definition"])

    def _check_scaled_down(self, current: Live | None) -> None:
        # The task before this one may have scaled it down a moment ago.
        for _poll in self.waiter.polls(0 if self.context.check_mode else READ_LAG / 4):
            if self.options["force_deletion"] or not current or current.get("schedulingStrategy") == "DAEMON":
                return
            if not (count := current.get("desiredCount")):
                return
            current = SERVICE.read(self.aws, self.name, self.parent)
        raise Failure(f"its desired count is {count}. Set desired_count to 0 first, or give force_deletion: true.")

    def effects(self, step: Step, state: State) -> Iterable[Effect]:
        from . import effects

        current = state.current
        if current and step.action == UPDATE:
            return effects.of_update(self, step.params, current)
        return effects.of_deletion(self, current) if current and step.action == DELETE else ()

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        from ..autoscaling.kind import AUTOSCALING, target_name
        from .prediction import new_service, settled

        if after is not None:
            before: Json = {} if plan.kind == "create" else state.current or {}
            if plan.kind == "create":
                cluster = None
                with self.advisory("check the cluster"):
                    cluster = read_cluster(self.aws, self.cluster)
                after = new_service(self.aws, after, cluster or {})
            started = {
                "status": "SUCCESSFUL" if self.waits(state) else "IN_PROGRESS",
                "sets": plan.sets,
                "released": True,
            }
            after = settled(self.aws, after, before, started if _deploys(plan.steps) else None)
        else:
            # Application Auto Scaling deregisters the target of a service that is gone.
            AUTOSCALING.record(self.aws, target_name(self.cluster, self.name), "", None)
        return super().predict(after, plan, state)

    # Waiting.

    def watch(self, state: State) -> Rollout | None:
        return self._new_rollout() if self.waits(state) else None

    def _new_rollout(self) -> Rollout:
        from .diagnosis import StopReasons

        return Rollout(self.warn, StopReasons(self).tell)

    def follow(self, step: Step, reply: Json, state: State) -> Rollout | None:
        """The deployment is followed by `progress`, as it is for a task that wrote nothing."""
        if step.action not in (CREATE, UPDATE) or not (service := reply.get("service")):
            return None
        if _deploys([step]):
            note_deployment(self.context.notes, service, reading.primary_of(service))
        rollout = self._new_rollout()
        rollout.begin(service, _aim(state))
        return rollout

    def busy(self, state: State) -> str | None:
        return "its namesake is DRAINING" if _status(state.current) == "DRAINING" else None

    def progress(self, state: State) -> str | None:
        if self.absent:
            return _status(state.current)
        service, rollout = state.current or state.lingering, state.watcher(Rollout)
        if not (service and rollout):
            return "not visible yet"
        if not rollout.has_begun:
            rollout.begin(service, _aim(state))
        return rollout.progress(service, _undeployed(state.desired.request, as_request(service)))

    def explain(self, failure: Failure, step: Step | None, state: State) -> None:
        from .diagnosis import add_status_reason, diagnose, say_what_was_deployed

        if last := state.current or state.lingering:
            failure.details["service"] = pick(last, *_IN_A_FAILURE)
        service, rollout = state.current, state.watcher(Rollout)
        if isinstance(failure, AwsError):
            hint_at_rebalancing(failure)
        elif state.settling and service and rollout and rollout.has_begun:
            # The service deployment would only repeat what the circuit breaker has said.
            if "circuit breaker" not in rollout.reason:
                add_status_reason(self, failure, service, rollout.deployment)
            deployment = rollout.deployment or next(iter(service.get("taskSets", [])), {})
            if not rollout.has_failed:
                say_what_was_deployed(failure, deployment, rollout.previous)
            diagnose(self, failure, service, deployment, rollout.previous)

    # The result.

    def result(self, state: State) -> Result:
        if self.absent:
            if not (last := state.current or state.lingering or state.before):
                return Result()
            service = as_result(last)
            # Ansible reserves the name "tags".
            facts = without(service, "deployments", "events", "tags") | {"service": service}
            return Result(service=service, ansible_facts=facts)
        created = next((step.params for step in state.steps if step.action == CREATE), None)
        if self.context.check_mode and created and not state.predicted:
            return Result(service=as_result(without(created, "cluster", "clientToken")))
        found = state.current or dig(state.reply_to(CREATE), "service")
        if found and _deploys(state.steps) and not (self.context.check_mode or _has_deployment_reply(state)):
            # The reply was lost, so only the read after it tells which deployment is ours.
            rollout = state.watcher(Rollout)
            note_deployment(self.context.notes, found, (rollout and rollout.deployment) or reading.primary_of(found))
        return Result(given(service=as_result(found) if found else None))


def _aim(state: State) -> Aim:
    request = state.desired.request
    kinds = {field.update for field, _value in TABLE.values(request) if field.compared}
    # A task that gives nothing but `wait` asks about the deployment.
    asks = DEPLOYMENT in kinds or not (kinds or "tags" in state.desired.options)
    # Scaling to zero is how people stop the damage of a deployment, whatever else their task says.
    deployment = _has_deployment_reply(state) or (asks and request.get("desiredCount") != 0)
    return Aim(request.get("taskDefinition"), deployment, "desiredCount" in request)


def _has_deployment_reply(state: State) -> bool:
    return _deploys([write.step for write in state.writes])


def _undeployed(request: Json, live: Json) -> list[str]:
    return [change.field.option for change in TABLE.changes(request, live) if change.field.update == DEPLOYMENT]


def _status(service: Live | None) -> str | None:
    return None if service is None else service.get("status", "still there")


def _deploys(planned: Sequence[Step]) -> bool:
    return any(step.action == CREATE or DEPLOYS in step.effects for step in planned)
