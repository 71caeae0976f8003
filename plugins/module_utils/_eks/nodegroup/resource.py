"""A managed node group."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.aws.arns import check_identity
from ..._core.compare.plan import Desired, Disruption, Effect, Plan, Step
from ..._core.compare.references import Address
from ..._core.engine.options import create_only_paths
from ..._core.engine.resource import State
from ..._core.errors import AwsError, Failure
from ..._core.input.options import Option
from ..._core.kinds.draft import Draft
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Request, Result, dig, given, without, without_paths
from ..._shared.network import resolve_security_groups
from ..common.child import CHILD_OPTIONS, child_name, cluster_in
from ..common.node_owner import NodeOwner
from ..common.subnets import check_public_addresses, check_subnets
from ..common.versions import MAX_SKEW, kubernetes_version, minor_of, version_of
from .config import fitted_config, lowers_count
from .group_tags import GROUP_TAGS, OPTION, TAGGING, own_tags, read_group_tags, values_of
from .kind import DELETE, NODEGROUP, TABLE, VERSION, check_options, check_taints
from .plan import NEW_LINKED_ROLE, plan
from .releases import LATEST, default_ami_type, is_older, newest_release
from .replacement import (
    INHERITED,
    OLD,
    inherited_request,
    inherited_template,
    nodes_in_service,
    refuse_unhealthy,
    takeover_progress,
    with_inherited_tags,
)
from .rollout import check_image, predicted_rollout
from .template import check_template, resolved_template, template_data

_OFF, _ON = Option(bool, default=False), Option(bool, default=True)
# The fact that the task leaves a group that was DEGRADED with fewer nodes or none.
_STOPS_DAMAGE = "stops damage"


class Nodegroup(NodeOwner):
    KIND = NODEGROUP
    ROLE_MEMBER = "nodeRole"
    OPTIONS = {
        **TABLE.options(),
        **CHILD_OPTIONS,
        **TAGGING.options(),
        "replaces": Option(str, refuses_empty=True),
        "force_update": _OFF,
        "allow_rollback": _OFF,
        "purge_labels": _ON,
        "purge_taints": _ON,
    }
    plan = staticmethod(plan)

    @classmethod
    def exported(cls, draft: Draft) -> None:
        group, sizes = draft.live, draft.live.get("scalingConfig", {})
        # EKS tags every group for the cluster autoscaler, so room to move is the only sign that one may own the size.
        if sizes.get("minSize") != sizes.get("maxSize"):
            draft.omit("scaling_config.desired_size")
        if group.get("amiType") == "CUSTOM":
            draft.omit("version", "release_version")
        if group.get("launchTemplate") or group.get("diskSize") == (
            50 if "WINDOWS" in group.get("amiType", "") else 20
        ):
            draft.omit("disk_size")
        if dig(group, "launchTemplate.name"):
            draft.omit("launch_template.id")
        draft.options[OPTION] = own_tags(read_group_tags(draft.aws, group), draft.parent)

    @property
    def _old_name(self) -> str:
        return "" if self.absent else child_name(self.options.get("replaces", ""))

    def validate(self) -> None:
        if self._old_name and self._old_name == self.name:
            raise Failure("replaces names the group itself. Give the new group another name.")

    def supersedes(self) -> Iterator[Address]:
        """What the task itself deletes, so that a stack does not."""
        if self._old_name:
            yield NODEGROUP.address(self._old_name, self.parent)

    def read(self, state: State) -> Live | None:
        group = super().read(state)
        # A rollout under way changes the version that the latest release must suit. `look_up` then replaces the word.
        awaits_rollout = state.desired.request.get("releaseVersion") == LATEST and not self.context.check_mode
        if awaits_rollout and group and group.get("status") == "UPDATING":
            self.waiter.until(self._rollout)
            group = super().read(state)
        if group is None or self.absent:
            return group
        old = self._read_old()
        return (self._with_group_tags(group) if old or OPTION in state.desired.options else group) | given(**{OLD: old})

    def _read_old(self) -> Live | None:
        old = NODEGROUP.read(self.aws, self._old_name, self.parent) if self._old_name else None
        if old:
            check_identity(self.options["replaces"], old[TABLE.arn], "replaces")
        return old

    def _with_group_tags(self, group: Live) -> Live:
        return group if GROUP_TAGS in group else group | {GROUP_TAGS: read_group_tags(self.aws, group)}

    def _rollout(self) -> str | None:
        status = dig(NODEGROUP.read(self.aws, self.name, self.parent), "status")
        return status if status == "UPDATING" else None

    def request(self) -> Request:
        check_options(self.options)
        request = super().request()
        check_taints(request.get("taints", []))
        if "version" in request:
            request["version"] = kubernetes_version(self.options["version"], self.context.warn)
        return request

    def look_up(self, request: Request, current: Live | None) -> Desired:
        desired = super().look_up(request, current)
        if self._old_name:
            desired = self._taking_over(desired, self.LIFECYCLE.unless_deleting(current))
        live, request = current or Live(), desired.request
        if current is None and "remoteAccess" in request:
            self.refuse_blank("remote_access.source_sg", "everyone could connect to the nodes")
        resolve_security_groups(self, request, live, "remoteAccess.sourceSecurityGroups", "subnets")
        if "launchTemplate" in request:
            request["launchTemplate"] = resolved_template(
                self, request["launchTemplate"], live.get("launchTemplate", {})
            )
        if request.get("releaseVersion") == LATEST:
            request = without(request, "releaseVersion") | given(releaseVersion=self._newest_release(request, current))
        sizes = fitted_config(request, live) if live.get("status") == "DEGRADED" else {}
        stops_damage = lowers_count(sizes, live) or dig(sizes, "scalingConfig.desiredSize") == 0
        facts = desired.facts | {_STOPS_DAMAGE: stops_damage}
        if OLD in facts and self.LIFECYCLE.unless_deleting(current) is None:
            facts[INHERITED] = request
            request = without_paths(
                request, *(one.path for one in TABLE.fields if dig(desired.options, one.option) is None)
            )
        return Desired(desired.options, request, facts)

    def _taking_over(self, desired: Desired, new: Live | None) -> Desired:
        """The task, completed from the group that it replaces."""
        old = new.get(OLD) if new else self._read_old()
        if old is None:
            if new is None and not self.options.keys() >= {"node_role", "subnets"}:
                raise Failure(f"replaces names '{self._old_name}', which does not exist. Check that name.")
            if new is None:
                self.warn(f"there is no group '{self._old_name}' to replace, so it has only what the task gives.")
            return desired
        old = self._with_group_tags(old)
        if new is None:
            # What the task leaves to another owner, such as the size to an autoscaler, is as that owner has set it.
            paths = create_only_paths(self)
            owned = [
                one
                for one in TABLE.fields
                if one.update and any(f"{one.option}.".startswith(f"{path}.") for path in paths)
            ]
            options = without_paths(self.options, *(field.option for field in owned))
            request = without_paths(desired.request, *(field.path for field in owned))
            request = without(request, "launchTemplate") | inherited_template(options, request, old)
            if "launchTemplate" in request:
                request["launchTemplate"] = resolved_template(self, request["launchTemplate"], {})
            data, version = template_data(self, request.get("launchTemplate", {})), version_of(self.settled_cluster())
            desired = Desired(options, inherited_request(Desired(options, request), old, data, version))
        return Desired(with_inherited_tags(desired, old, new), desired.request, {OLD: old})

    def _newest_release(self, request: Request, current: Live | None) -> str | None:
        """None leaves it to AWS, which gives new nodes the newest too."""
        live = self.LIFECYCLE.unless_deleting(current) or Live()
        version = version_of((live or self.settled_cluster() or {}) | request)
        ami_type = _ami_type(live | request, version) if not live else live["amiType"]
        if version is None or ami_type == PLACEHOLDER:
            return None
        newest = newest_release(self.aws, ami_type, version)
        release = live.get("releaseVersion", "")
        # EKS may hand out a release before SSM names it, and AWS may withdraw one.
        is_current = version == live.get("version") and (release == PLACEHOLDER or is_older(newest, release))
        return None if is_current else newest

    def incompatibility(self, cluster: Live, plan: Plan) -> str | None:
        version, limit = plan.sets.get("version"), version_of(cluster)
        if version and limit and minor_of(version) > minor_of(limit):
            return f"version {version} is newer than the cluster's {limit}. Upgrade that first."
        if version and limit and plan.kind == "create" and minor_of(version) < minor_of(limit) - MAX_SKEW:
            return f"version {version} is more than {MAX_SKEW} behind the cluster's {limit}. Raise it, or omit version."
        return None

    def check_further(self, plan: Plan, state: State, cluster: Live) -> None:
        if plan.kind == "create" and cluster:
            if version := version_of(cluster | plan.sets):
                check_image(Request(plan.sets) | {"version": version}, {})
            check_subnets(self, plan.sets["subnets"], dig(cluster, "resourcesVpcConfig.vpcId"))
            self.check_entry_is_current(cluster, plan.sets["nodeRole"])
            # A launch template can ask for public addresses itself, and an IPv6 cluster's nodes may need none.
            if "launchTemplate" not in plan.sets and dig(cluster, "kubernetesNetworkConfig.ipFamily") != "ipv6":
                check_public_addresses(self, plan.sets["subnets"])
        for step in plan.steps:
            if template := step.params.get("launchTemplate"):
                is_new = step.action != VERSION
                check_template(self, template, step.params if is_new else state.current or {}, is_new)
        if plan.steps[-1].action == DELETE and not state.writes:
            # A missing permission should show before the first write.
            nodes_in_service(self, state.desired.facts.get(OLD) or dig(state.current, OLD))
        if plan.steps[0].action == DELETE and state.current and not self.LIFECYCLE.in_transition(state.current):
            refuse_unhealthy(state.current, self._old_name)

    def effects(self, step: Step, state: State) -> Iterator[Effect]:
        yield from super().effects(step, state)
        if not (old := state.desired.facts.get(OLD)):
            return
        new = state.current or state.desired.facts.get(INHERITED, {})
        if step.action == TABLE.action and old.get("amiType") != "CUSTOM":
            versions = version_of(old), version_of(cluster_in(state) | step.params)
            if all(versions) and versions[0] != versions[1]:
                yield Disruption("moves the nodes to the cluster's version", names=[f"{versions[0]} to {versions[1]}"])
        if step.action == DELETE and old.get("nodeRole") != new.get("nodeRole"):
            yield from self.effects_of_deleting(old)

    def busy(self, state: State) -> str | None:
        if (busy := super().busy(state)) or not self._old_name:
            return busy
        written = [write.step for write in state.writes]
        steps = self.plan(state.desired, self.LIFECYCLE.unless_deleting(state.current)).steps
        left = [step.action for step in steps if step not in written]
        return takeover_progress(self, state.current, self._old_name) if left[:1] == [DELETE] else None

    def completed(self, after: Live, plan: Plan, state: State) -> Live:
        after = without(after, OLD)
        if plan.steps[-1].action == DELETE:
            NODEGROUP.record(self.aws, self._old_name, self.parent, None)
        if plan.kind == "create":
            self.predict_entry(after, "EC2_WINDOWS" if "WINDOWS" in after.get("amiType", "") else "EC2_LINUX", state)
            version = version_of(after) or version_of(cluster_in(state))
            added: Json = {
                "version": version or PLACEHOLDER,
                "releaseVersion": PLACEHOLDER,
                "amiType": _ami_type(after, version),
                "capacityType": "ON_DEMAND",
                "updateConfig": {"maxUnavailable": 1},
                "resources": {"autoScalingGroups": [{"name": PLACEHOLDER}]},
            }
            if "launchTemplate" in after:
                after["launchTemplate"] = (
                    dict.fromkeys(("id", "name", "version"), PLACEHOLDER) | after["launchTemplate"]
                )
            else:
                added |= {
                    "instanceTypes": ["t3.medium"],
                    "diskSize": 50 if "WINDOWS" in after.get("amiType", "") else 20,
                }
            return Live(added | after)
        return predicted_rollout(after, plan)

    def progress(self, state: State) -> str | None:
        current = state.current
        if current and state.desired.facts.get(_STOPS_DAMAGE) and self.LIFECYCLE.status(current) == "DEGRADED":
            # Scaling down is how people stop the damage, so the old trouble is no failure of this task.
            self.warn(f"it is still DEGRADED. {self.LIFECYCLE.reason(current)}".strip())
            return None
        if old := dig(current, OLD):
            try:
                return f"'{self._old_name}' is {self.LIFECYCLE.progress(old, absent=True)}"
            except Failure as failure:
                raise Failure(f"could not delete '{self._old_name}': {failure.message}") from None
        return super().progress(state)

    def explain(self, failure: Failure, step: Step | None, state: State) -> None:
        if not isinstance(failure, AwsError) and NEW_LINKED_ROLE in failure.message:
            failure.message += " That role is made with an account's first node group. Delete this one and try again."

    def snake(self, current: Live) -> Result:
        tags = {OPTION: values_of(current[GROUP_TAGS])} if OPTION in self.options and GROUP_TAGS in current else {}
        return super().snake(current) | tags

    def result(self, state: State) -> Result:
        values = super().result(state)
        if not values:
            return values
        values = Result(labels={}, taints=[]) | values
        return values | {"nodegroup": values}


def _ami_type(request: Json, version: str | None) -> str:
    """Of a new group. A launch template may hold an image of its own."""
    default = default_ami_type(version) if version and "launchTemplate" not in request else PLACEHOLDER
    return request.get("amiType", default)
