"""An EKS cluster."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy

from ..._core.aws.model import reply_shape, shape_at, upgrade_hint
from ..._core.compare.plan import Desired, Effect, Plan, Step
from ..._core.compare.rules import overlay
from ..._core.engine.resource import State
from ..._core.engine.task import Task
from ..._core.engine.waiting import wait_options
from ..._core.errors import Failure
from ..._core.input.options import Option
from ..._core.kinds.draft import Draft
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Options, Request, Result, dig, given, put, without
from ..._shared.cloudcontrol import CloudResource, cloud_options
from ..access_entry.lockout import predict_creator
from ..common.updates import UpdateWatch, update_progress
from ..common.versions import version_of
from ..upgrade.problems import IGNORE_OPTION
from . import cascade, effects, leftovers, lookups, readiness, results
from .effects import turns_auto_mode_off
from .history import History
from .kind import CHILDREN, CLUSTER, COMING, DELETE, FLAT_OPTIONS, HISTORY, SETTLED, TABLE, VERSION_TABLE, read_cluster
from .lookups import default_version
from .plan import plan, versions_in
from .request import cluster_request, with_twins

# In the findings: the deletion or version for which no child is in the way, and whether readiness has been checked.
_CLEAR_FOR, _IS_READY = "clear for", "is ready"


def _predicted_cluster(task: Task, after: Live, plan: Plan) -> Live:
    # The update in progress would end first.
    cluster = Live(deepcopy(without(TABLE.view(after), COMING, HISTORY)))
    for path, value in plan.sets.items():
        put(cluster, path, deepcopy(value))
    if plan.kind == "create":
        cluster = Live(overlay(without(cluster, "bootstrapSelfManagedAddons"), _new_cluster(task, cluster)))
        cluster["accessConfig"].pop("bootstrapClusterCreatorAdminPermissions", None)
    elif "version" in plan.sets:
        cluster["platformVersion"] = PLACEHOLDER
    vpc = cluster.get("resourcesVpcConfig", {})
    if vpc.get("endpointPublicAccess") and vpc.get("publicAccessCidrs") == []:
        is_ipv6 = dig(cluster, "kubernetesNetworkConfig.ipFamily") == "ipv6"
        vpc["publicAccessCidrs"] = ["0.0.0.0/0", "::/0"] if is_ipv6 else ["0.0.0.0/0"]
    if dig(cluster, "computeConfig.enabled") is False:
        cluster["computeConfig"] = {"enabled": False, "nodePools": []}
    return cluster | {"status": SETTLED["status"]}


def _gives_creator_an_entry(request: Json) -> bool:
    access = request.get("accessConfig", {})
    takes_entries = access.get("authenticationMode", "CONFIG_MAP") != "CONFIG_MAP"
    return takes_entries and access.get("bootstrapClusterCreatorAdminPermissions", True)


def _new_cluster(task: Task, request: Json) -> Json:
    """What AWS adds to a create request."""
    added = SETTLED | {
        "version": request.get("version") or default_version(task) or PLACEHOLDER,
        "resourcesVpcConfig": {
            "endpointPublicAccess": True,
            "endpointPrivateAccess": False,
            "publicAccessCidrs": [],
            "securityGroupIds": [],
        },
        "tags": {},
    }
    for field in TABLE.fields:
        if field.rule.default is not None and TABLE.shape(field):
            put(added, field.path, field.rule.default)
    for path in (
        *("createdAt", "platformVersion", "endpoint", "certificateAuthority.data", "identity.oidc.issuer"),
        *("resourcesVpcConfig.vpcId", "resourcesVpcConfig.clusterSecurityGroupId"),
    ):
        put(added, path, PLACEHOLDER)
    return added


class Cluster(CloudResource):
    KIND = CLUSTER
    TYPE_NAME = "AWS::EKS::Cluster"
    OPTIONS = {
        **TABLE.options(),
        **VERSION_TABLE.options(),
        **{flat: [str] for flat in FLAT_OPTIONS},
        "allow_multiple_upgrades": Option(bool, default=False),
        "allow_lagging_nodes": Option(bool, default=False),
        "allow_rollback": Option(bool, default=False),
        **IGNORE_OPTION,
        "cascade": Option(bool, default=False),
        **cloud_options(),
        **wait_options(1200),
    }
    plan = staticmethod(plan)

    @classmethod
    def exported(cls, draft: Draft) -> None:
        if "connectorConfig" in draft.live:
            draft.dropped = "which is only registered"

    def request(self) -> Request:
        VERSION_TABLE.request(self.options)
        return cluster_request(self.options, self.context.warn)

    def read_all(self) -> Iterable[Live]:
        return filter(None, [read_cluster(self.aws, self.options["name"])]) if self.name else CLUSTER.all(self.aws)

    def read(self, state: State) -> Live | None:
        # The cluster is read after its updates, so that it shows the effect of any that has ended.
        history = (dig(state.current, HISTORY) or History(self.name)).refreshed(self.aws)
        cluster = super().read(state)
        # Another run, or our own unanswered call, may have started the update that a refusal met.
        refusals = sum(one.step.action.startswith(("eks:Update", "eks:Associate")) for one in state.refusals)
        is_first = state.current is None and not state.writes
        if cluster and (is_first or refusals > history.refusals) and self._minds_updates(cluster, state):
            history, known = history._replace(refusals=refusals), history.seen
            with self.advisory("look for an update in progress"):
                history = history.searched(self.aws, thorough=bool(refusals) or cluster.get("status") == "UPDATING")
            if history.seen != known:
                cluster = super().read(state)
        if cluster is None:
            return None
        cluster = cluster | {HISTORY: history, COMING: history.settings() if history.in_progress else {}}
        if self.absent and self.options["cascade"] and cluster.get("status") != "DELETING":
            cluster[CHILDREN] = cascade.read_children(self, self.name)
        return cluster

    def _minds_updates(self, cluster: Live, state: State) -> bool:
        """The search costs a call for each past update, which a task with nothing to do or await is spared."""
        # A predicted cluster is settled, whatever AWS is doing.
        if self.options["state"] not in ("present", "absent") or self.aws.predictions.of(CLUSTER.id, "", [self.name]):
            return False
        if cluster.get("status") != "ACTIVE":
            return cluster.get("status") == "UPDATING"
        return self.waits(state) or self.absent or bool(TABLE.changes(state.desired.request, TABLE.view(cluster)))

    def leaving_alone(self, paths: Sequence[str], current: Live) -> Options:
        return super().leaving_alone(with_twins(paths), current)

    def look_up(self, request: Request, current: Live | None) -> Desired:
        live = self.LIFECYCLE.unless_deleting(current) or Live()
        was_public = dig(live, "resourcesVpcConfig.endpointPublicAccess")
        if not was_public and request.get("resourcesVpcConfig", {}).get("endpointPublicAccess", not live):
            for option in ("", ".endpoint_public_access", ".public_access_cidrs"):
                self.refuse_blank(f"resources_vpc_config{option}", "the Kubernetes API could be opened to the internet")
        return Desired(self.options, lookups.resolved(self, request, live))

    def check(self, plan: Plan, state: State) -> Json | None:
        if not (current := self.LIFECYCLE.unless_deleting(state.current)):
            lookups.check_creation(self, plan.sets)
            return None
        if self.absent and TABLE.view(current).get("deletionProtection"):
            raise Failure("it has deletion protection. Turn that off first, in a task with deletion_protection: false.")
        if CHILDREN in current and not shape_at(reply_shape(*TABLE.described_by), "deletionProtection"):
            raise Failure(f"cascade cannot be used, because deletion protection would go unseen: {upgrade_hint()}")
        lookups.check_update(self, plan.sets, current)
        if (targets := versions_in(plan)) and _IS_READY not in state.findings:
            readiness.check_readiness(self, Live(TABLE.view(current)), targets)
        is_clear = not self._children_progress(plan, state, current)
        return {_IS_READY: True, _CLEAR_FOR: self._goal(plan) if is_clear else None}

    def _goal(self, plan: Plan) -> str | None:
        return DELETE if self.absent else next(iter(versions_in(plan)), None)

    def _children_progress(self, plan: Plan, state: State, current: Live) -> str | None:
        if CHILDREN in current:
            return cascade.progress(current[CHILDREN], [write.step for write in state.writes])
        goal = self._goal(plan)
        if goal is None or goal == state.findings.get(_CLEAR_FOR):
            return None
        if self.absent:
            return cascade.obstacles_progress(self, self.name)
        with self.advisory("look at its node groups"):
            version = version_of(TABLE.view(current))
            return version and readiness.nodes_progress(self, self.name, version, goal)
        return None

    def effects(self, step: Step, state: State) -> Iterator[Effect]:
        if not (current := self.LIFECYCLE.unless_deleting(state.current)):
            return
        cluster = TABLE.view(current)
        if step.action == DELETE:
            yield from effects.of_deletion(self, cluster)
            yield from leftovers.of_deletion(self, cluster)
        elif dig(step.params, "accessConfig.authenticationMode") == "API":
            yield from effects.of_leaving_aws_auth(self, cluster)
        elif turns_auto_mode_off(step.params, cluster):
            yield from leftovers.volumes(self, cluster)
        elif "computeConfig" in step.params:
            yield from effects.of_dropping_pools(self, cluster, step.params["computeConfig"].get("nodePools", []))

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        predicted = super().predict(after and _predicted_cluster(self, after, plan), plan, state)
        if plan.kind == "create" and _gives_creator_an_entry(plan.sets):
            predict_creator(self.aws, self.name)
        return predicted

    def busy(self, state: State) -> str | None:
        if state.current is None:
            return None
        if busy := self._earlier_update(state) or super().busy(state):
            return busy
        return self._children_progress(self.plan(state.desired, state.current), state, state.current)

    def follow(self, step: Step, reply: Json, state: State) -> object | None:
        if "update" in reply:
            return UpdateWatch(self, state, step, reply["update"])
        return super().follow(step, reply, state)

    def progress(self, state: State) -> str | None:
        return self._earlier_update(state) or super().progress(state)

    def _earlier_update(self, state: State) -> str | None:
        """Follow an earlier run's update. Its failure is this task's only if the task asks for what it was to set."""
        history: History | None = dig(state.current, HISTORY)
        if not (state.current and history and history.update):
            return None
        try:
            return update_progress(history.update)
        except Failure as failure:
            missing = TABLE.changes(state.desired.request, TABLE.view(state.current))
            if any(dig(history.settings(), change.field.path) is not None for change in missing):
                raise
            self.warn(failure.message)
            return None

    def entry(self, current: Live) -> Json:
        return {"identifier": current["name"], "properties": results.properties(current)}

    def result(self, state: State) -> Result:
        cluster = state.current
        if cluster is None or self.absent:
            children = dig(state.before, CHILDREN)
            return super().result(state) | given(children=children and cascade.names_of(children))
        # Health is a warning only, because AWS may list an issue for hours after it was mended.
        if (issues := self.LIFECYCLE.reason(cluster)) or cluster.get("status") == "FAILED":
            self.context.warn(f"{self.label} is {cluster.get('status')} and not healthy. {issues}".strip())
        return results.described(cluster) | super().result(state)
