"""An add-on, with the pod identity associations that it owns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.compare.fields import Change, options_of, request_of
from ..._core.compare.plan import Desired, Disruption, Harm, Leftover, Plan, Step, retrying
from ..._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update
from ..._core.engine.resource import State
from ..._core.errors import Failure, KnownError
from ..._core.input.options import Option
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Options, Request, dig, pick, without
from ..cluster.kind import NOT_FOUND, health_issues
from ..common.child import CHILD_OPTIONS, ClusterChild, cluster_in
from ..common.child_kind import NOT_YET
from ..common.versions import version_of
from ..pod_identity import POD_IDENTITY
from .catalogue import KEYWORDS, offered_version, order_of, read_offer, skips_a_minor, stops_between
from .configuration import configuration_problem
from .kind import ADDON, DESCRIBED, IDENTITIES, PURGE_ROLE, ROLE, TABLE, UPDATE

# IAM takes a while to spread a new role.
_NOT_YET = (*NOT_YET, KnownError("InvalidParameterException", "does not exist", retry_for=60))
# The fact that holds what AWS offers, where the add-on has to pass through other versions.
OFFER = "offer"
_RESTART = Disruption("may restart pods")
_WITHOUT_IT = {
    "vpc-cni": "leaves new pods without a network",
    "coredns": "ends DNS in the cluster",
    "kube-proxy": "stops the routing of services",
    "eks-pod-identity-agent": "leaves pods without the roles of their pod identities",
}
_OFF = Option(bool, default=False)


def plan(desired: Desired, current: Live | None) -> Plan:
    if desired.absent:
        return plan_deletion(TABLE, current, [_delete(desired, current)]) if current else Plan()
    if current is None:
        return plan_creation(TABLE, desired, _create)
    changes = changes_in_place(TABLE, desired, current)
    update = plan_update(TABLE, desired, current, changes, _update(desired, changes, current))
    is_updated = any(step.action == UPDATE for step in update.steps)
    if current.get("status") in ("CREATE_FAILED", "DELETE_FAILED") and not is_updated:
        remedy = "Give resolve_conflicts" if _failed_on_conflict(current) else "Delete it and create it again"
        raise Failure(f"it is {current['status']}: {health_issues(current) or 'no reason given'}. {remedy}.")
    if not _has_unwanted_role(desired.options, current):
        return update
    return update + Plan(
        [], {"service_account_role_arn": current[ROLE]}, {"service_account_role_arn": None}, {ROLE: None}
    )


def _has_unwanted_role(options: Options, current: Live) -> bool:
    return options[PURGE_ROLE] and "service_account_role_arn" not in options and bool(current.get(ROLE))


def _create(request: Request, options: list[str]) -> list[Step]:
    return [Step(TABLE.action, request, options, retrying(*_NOT_YET), _overwriting(request))]


def _update(desired: Desired, changes: list[Change], current: Live) -> list[Step]:
    conflicts = pick(desired.request, "resolveConflicts")
    overrules = conflicts.get("resolveConflicts", "NONE") != "NONE" and _failed_on_conflict(current)
    purge = [PURGE_ROLE] if _has_unwanted_role(desired.options, current) else []
    if not (changes or overrules or purge):
        return []
    # Without the role AWS falls back to the node's, and it does not promise to keep the configuration.
    kept = {member: current[member] for member in (ROLE, "configurationValues") if current.get(member)}
    request = _identity(current) | (without(kept, ROLE) if purge else kept) | request_of(changes) | conflicts
    options = [*options_of(changes), *purge] or ["resolve_conflicts"]
    effects = [_RESTART, *_overwriting(request), *_losses(request, current)]
    # The other changes go with the last version, whose schema they were written for.
    passing = [_identity(current) | kept | conflicts | {"addonVersion": stop} for stop in _stops(desired, current)]
    return [
        *(Step(UPDATE, params, ["addon_version"], retrying(*_NOT_YET), [_RESTART]) for params in passing),
        Step(UPDATE, request, options, retrying(*_NOT_YET), effects),
    ]


def _stops(desired: Desired, current: Live) -> list[str]:
    if OFFER not in desired.facts:
        return []
    old, new, offer = current["addonVersion"], desired.request["addonVersion"], desired.facts[OFFER]
    stops = stops_between(current["addonName"], old, new, offer)
    if stops is None:
        raise Failure(
            f"cannot go from {old} to {new}: it moves one minor version at a time, and AWS does not offer each of "
            f"those between for Kubernetes {offer.kubernetes}. Delete it with preserve: true, then create it again."
        )
    return stops


def _overwriting(request: Json) -> list[Disruption]:
    is_overwriting = request.get("resolveConflicts") == "OVERWRITE"
    return [Disruption("resets settings that were made through Kubernetes")] if is_overwriting else []


def _losses(request: Json, current: Live) -> Iterator[Disruption]:
    old, new = current.get("addonVersion", ""), request.get("addonVersion", "")
    if order_of(new) and order_of(new) < order_of(old):
        way_out = "Raise addon_version, or give create_only: [addon_version] if eks_upgrade or another tool moves it"
        yield Harm("downgrades the add-on", names=[f"{old} to {new}"], way_out=way_out)
    if current.get(ROLE) and ROLE not in request:
        yield Disruption("takes roles from its pods", names=[name_of(current[ROLE])])
    if IDENTITIES in request:
        staying = {item["serviceAccount"] for item in request[IDENTITIES]}
        lost = [item for item in current.get(DESCRIBED, []) if item.get("serviceAccount") not in staying]
        if lost:
            yield Disruption("takes roles from its pods", names=[name_of(item.get("roleArn", "")) for item in lost])


def _failed_on_conflict(current: Live) -> bool:
    codes = [issue.get("code") for issue in dig(current, "health.issues") or []]
    return current.get("status") in ("CREATE_FAILED", "UPDATE_FAILED") and "ConfigurationConflict" in codes


def _delete(desired: Desired, current: Live) -> Step:
    preserve = {"preserve": True} if desired.options.get("preserve") else {}
    removal = Disruption(_WITHOUT_IT.get(current["addonName"], "removes its software from the cluster"))
    effects = [Leftover("its software in the cluster") if preserve else removal]
    return Step("eks:DeleteAddon", _identity(current) | preserve, ["state", *preserve], retrying(*NOT_YET), effects)


def _identity(current: Live) -> Json:
    return pick(current, "clusterName", "addonName")


class Addon(ClusterChild):
    KIND = ADDON
    OPTIONS = TABLE.options() | CHILD_OPTIONS | {"preserve": _OFF, PURGE_ROLE: _OFF}
    plan = staticmethod(plan)

    @classmethod
    def for_export(cls, aws: Reader, found: list[Live]) -> Iterable[Live]:
        return [_with_identities(aws, addon) for addon in found]

    def read(self, state: State) -> Live | None:
        addon = super().read(state)
        if addon is None or self.absent or "pod_identity_associations" not in self.options:
            return addon
        return _with_identities(self.aws, addon)

    def request(self) -> Request:
        request = super().request()
        for account, count in Counter(item["serviceAccount"] for item in request.get(IDENTITIES, [])).items():
            if count > 1:
                raise Failure(f"pod_identity_associations names service account '{account}' more than once.")
        return request

    def look_up(self, request: Request, current: Live | None) -> Desired:
        request = super().look_up(request, current).request
        installed, wanted = dig(current, "addonVersion") or "", request.get("addonVersion", "")
        if wanted not in KEYWORDS and not skips_a_minor(self.name, installed, wanted):
            return Desired(self.options, request)
        # An upgrade under way changes what is on offer.
        cluster = self.settled_cluster()
        if not (kubernetes := version_of(cluster)):
            # Only a preview may go on without knowing it.
            return Desired(self.options, request | {"addonVersion": cluster["version"]} if cluster else request)
        offer = read_offer(self.aws, self.name, kubernetes)
        named = offered_version(self.aws, self.name, offer, wanted)
        # A keyword never asks to go back from a build that runs, or that AWS has withdrawn as the newest.
        runs = wanted == "latest" or (wanted == "default" and installed in offer.versions)
        version = installed if runs and order_of(installed) > order_of(named) else named
        return Desired(self.options, request | {"addonVersion": version}, {OFFER: offer} if installed else {})

    def check(self, plan: Plan, state: State) -> Json | None:
        if self.absent:
            self.refuse_blank("preserve", "the add-on's software would be removed from the cluster")
        return super().check(plan, state)

    def incompatibility(self, cluster: Live, plan: Plan) -> str | None:
        wanted = plan.sets.get("addonVersion", "latest" if plan.kind == "create" else None)
        if wanted and (kubernetes := version_of(cluster)):
            try:
                with self.advisory("check its name and version"):
                    offered_version(self.aws, self.name, read_offer(self.aws, self.name, kubernetes), wanted)
            except Failure as failure:
                return failure.message
        return None

    def check_further(self, plan: Plan, state: State, cluster: Live) -> None:
        with self.advisory("check its configuration"):
            for request in (step.params for step in plan.steps if "configurationValues" in step.params):
                version = request.get("addonVersion") or dig(state.current, "addonVersion") or self._default(cluster)
                if problem := configuration_problem(self.aws, self.name, version, request["configurationValues"]):
                    raise Failure(f"{problem}. Give configuration_values that it takes.")

    def _default(self, cluster: Live) -> str:
        """The version that AWS installs if none is asked for."""
        with self.advisory("check its name and version"):
            if kubernetes := version_of(cluster):
                return read_offer(self.aws, self.name, kubernetes).default or PLACEHOLDER
        return PLACEHOLDER

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        # EKS deletes the associations of an add-on with it, and those that a new list leaves out.
        own = dig(state.current, IDENTITIES)
        if own and (IDENTITIES in plan.sets or (self.absent and not self.options["preserve"])):
            staying = {item["serviceAccount"] for item in plan.sets.get(IDENTITIES, [])}
            with self.advisory("look at its pod identities"):
                for one in POD_IDENTITY.all(self.aws, self.parent):
                    if one.get("associationArn") in own and one["serviceAccount"] not in staying:
                        POD_IDENTITY.record(self.aws, POD_IDENTITY.name_of(one), self.parent, None)
        return super().predict(after, plan, state)

    def completed(self, after: Live, plan: Plan, state: State) -> Live:
        after = Live(
            {member: value for member, value in without(after, "resolveConflicts").items() if value is not None}
        )
        if IDENTITIES in plan.sets:
            after |= {DESCRIBED: after[IDENTITIES], IDENTITIES: [PLACEHOLDER] * len(after[IDENTITIES])}
        if "addonVersion" in plan.sets:
            return after | {"modifiedAt": PLACEHOLDER}
        return after | {"addonVersion": self._default(cluster_in(state))} if plan.kind == "create" else after

    def busy(self, state: State) -> str | None:
        """The pods of one version must have started before the next is asked for."""
        is_starting = state.reply_to(UPDATE) is not None and dig(state.before, "status") != "DEGRADED"
        return super().busy(state) or (self._degraded(state.current) if is_starting else None)

    def _degraded(self, current: Live | None) -> str | None:
        """An add-on is DEGRADED until its pods have started, so this may pass."""
        if current and not self.absent and self.LIFECYCLE.status(current) == "DEGRADED":
            return f"DEGRADED ({self.LIFECYCLE.reason(current) or 'no reason given'})"
        return None

    def progress(self, state: State) -> str | None:
        waiting = self._degraded(state.current) or super().progress(state)
        if state.current and not (waiting or self.absent) and _has_unwanted_role(self.options, state.current):
            raise Failure("AWS kept its role. Delete the add-on with preserve: true, then create it again.")
        return waiting


def _with_identities(aws: Reader, addon: Live) -> Live:
    """AWS gives only the ARNs of the add-on's pod identity associations."""
    if DESCRIBED in addon:
        return addon
    identities = (
        {"clusterName": addon["clusterName"], "associationId": name_of(arn)} for arn in addon.get(IDENTITIES, [])
    )
    replies = (aws.find("eks:DescribePodIdentityAssociation", identity, *NOT_FOUND) for identity in identities)
    return addon | {DESCRIBED: [reply["association"] for reply in replies if reply]}
