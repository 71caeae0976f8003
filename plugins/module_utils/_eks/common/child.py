"""What the modules for a cluster's children share: waiting for the cluster, checking against it, and predicting."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

from ..._core.aws.arns import Arn, check_identity
from ..._core.aws.model import reply_shape
from ..._core.compare.plan import Desired, Plan, Step
from ..._core.engine.resource import Kept, State
from ..._core.engine.waiting import READ_LAG, wait_options
from ..._core.errors import Failure
from ..._core.input.options import STATE
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Request, Result, dig, pick
from ..cluster.kind import CLUSTER, SETTLED, health_issues, read_cluster
from .child_kind import ChildKind
from .roles import with_role_paths
from .updates import UpdateWatch

CHILD_OPTIONS = {"state": STATE} | wait_options(1200)


def label_text(value: Any) -> Any:
    """A label or taint value in Kubernetes's spelling, where YAML has read `true` as a boolean."""
    return str(value).lower() if isinstance(value, bool) else value


def label_texts(labels: Any) -> Any:
    return {key: label_text(value) for key, value in labels.items()} if isinstance(labels, dict) else labels


def child_name(reference: str) -> str:
    """The path of a child's ARN is kind/cluster/name/id. Some kinds have a type before the name."""
    arn = Arn.parse(reference)
    return arn.path[-2] if arn and len(arn.path) in (4, 5) else reference


def refuse_failed(current: Live) -> None:
    """For a child that is to be present, and that no update can mend."""
    if (status := current.get("status")) in ("CREATE_FAILED", "DELETE_FAILED"):
        reason = health_issues(current) or "no reason given"
        raise Failure(f"its status is {status} ({reason}). Delete it and create it again.")


def cluster_in(state: State) -> Live:
    """The cluster as `check` last read it. Empty for a deletion, and if it is missing or may not be read."""
    return state.findings.get("cluster", Live())


def _work_of(cluster: Live | None) -> str | None:
    status = dig(cluster, "status")
    return f"the cluster is {status}" if status in CLUSTER.lifecycle.busy else None


@dataclass
class _ClusterWatch:
    # What the cluster was last seen doing.
    work: str | None


class ClusterChild(Kept):
    KIND: ClassVar[ChildKind]

    @property
    def name(self) -> str:
        return child_name(self.options.get("name", ""))

    def request(self) -> Request:
        return self.TABLE.request(self.options | {"cluster_name": self.parent, "name": self.name})

    def read(self, state: State) -> Live | None:
        arn = Arn.parse(self.options.get("name"))
        if arn and (arn.path[1:2] != [self.parent] or self.name == str(arn)):
            raise Failure(f"name is {arn}, which is not the ARN of anything in this cluster.")
        current = super().read(state)
        if arn and current:
            check_identity(str(arn), current[self.TABLE.arn], "name")
        elif arn and self.options["state"] == "present":
            raise Failure("name is an ARN, but nothing has it. To create one, give a plain name.")
        return current

    def look_up(self, request: Request, current: Live | None) -> Desired:
        return Desired(self.options, with_role_paths(self, request, self.TABLE.view(current) if current else {}))

    def cluster(self) -> Live | None:
        """It may be missing only in check mode."""
        return self.require(f"cluster '{self.parent}'", lambda: read_cluster(self.aws, self.options["cluster_name"]))

    def settled_cluster(self) -> Live | None:
        """Likewise. A real run waits until it is at rest."""
        found = []

        def work() -> str | None:
            found.append(self.cluster())
            return None if self.context.check_mode else _work_of(found[-1])

        self.waiter.until(work)
        return found[-1]

    def _cluster_if_readable(self) -> Live:
        """A policy need not allow reading the cluster."""
        with self.advisory("look at the cluster"):
            return self.cluster() or Live()
        return Live()

    def check(self, plan: Plan, state: State) -> Json | None:
        if self.absent:
            return None
        # An update that the previous task started, and did not wait for, shows late in the cluster's status.
        for _poll in self.waiter.polls(0 if self.context.check_mode else READ_LAG):
            cluster = self._cluster_if_readable()
            # A busy cluster is waited for, and then this runs again.
            is_at_rest = cluster and cluster.get("status") not in (*CLUSTER.lifecycle.busy, "DELETING", "FAILED")
            if not (problem := is_at_rest and self.incompatibility(cluster, plan)):
                break
        else:
            raise Failure(str(problem))
        if cluster.get("status") in ("DELETING", "FAILED"):
            self.fail_or_warn(f"the cluster is {cluster['status']}.")
        self.check_further(plan, state, cluster)
        return {"cluster": cluster}

    def incompatibility(self, cluster: Live, plan: Plan) -> str | None:
        """Why the cluster at rest cannot take the plan, or None."""
        return None

    def check_further(self, plan: Plan, state: State, cluster: Live) -> None:
        """The kind's own checks of a plan that is no deletion. `cluster` is empty if it is not known."""

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        if after is not None:
            members = reply_shape(*self.TABLE.described_by).members
            if plan.kind == "create":
                times = pick(dict.fromkeys(("createdAt", "modifiedAt"), PLACEHOLDER), *members)
                after = Live(times | {"tags": {}} | after)
            if any(step.action == self.TABLE.action or step.action.startswith("eks:Update") for step in plan.steps):
                after |= pick(SETTLED, *members)
            after = self.completed(after, plan, state)
        # AWS's name for it, which for an access entry may have a path that the task left out.
        name = self.KIND.name_of(after or state.current or Live())
        after = after and Live({self.TABLE.arn: self.KIND.new_arn(self.aws, name, self.parent)} | after)
        return self.KIND.record(self.aws, name, self.parent, after, is_new=plan.kind == "create")

    def completed(self, after: Live, plan: Plan, state: State) -> Live:
        """A prediction with what AWS would add to it, besides its ARN, times and status."""
        return after

    def watch(self, state: State) -> object | None:
        return _ClusterWatch(_work_of(cluster_in(state)))

    def busy(self, state: State) -> str | None:
        watch = state.watcher(_ClusterWatch)
        if watch and (work := watch.work):
            watch.work = _work_of(self._cluster_if_readable())
            return work
        return super().busy(state) or self._busy_sibling(state)

    def _busy_sibling(self, state: State) -> str | None:
        """Without this wait, the creation or deletion would be refused and sent again."""
        if self.KIND.one_at_a_time and self.absent != (state.current is None):
            with self.advisory("see whether another one is busy"):
                for other in filter(self.LIFECYCLE.in_transition, self.KIND.all(self.aws, self.parent)):
                    if self.KIND.name_of(other) != self.name:
                        return f"{self.KIND.title(other)} is {other['status']}"
        return None

    def follow(self, step: Step, reply: Json, state: State) -> object | None:
        if "update" in reply:
            return UpdateWatch(self, state, step, reply["update"])
        return super().follow(step, reply, state)

    def snake(self, current: Live) -> Result:
        return self.KIND.snake(current)

    def result(self, state: State) -> Result:
        current = state.current
        if current is None or self.absent:
            return Result()
        if not (self.waits(state) or state.steps) and self.LIFECYCLE.status(current) in self.LIFECYCLE.failed:
            self.warn(f"its status is {self.LIFECYCLE.status(current)}. {self.LIFECYCLE.reason(current)}".strip())
        return self.snake(current)
