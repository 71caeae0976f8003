"""What node groups and Fargate profiles share: EKS makes an access entry for their role, which outlives them."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import timedelta
from typing import ClassVar

from ..._core.aws.arns import is_arn
from ..._core.compare.plan import Effect, Harm, Leftover, Step
from ..._core.compare.references import Address
from ..._core.engine.resource import State
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live
from ..access_entry.kind import ACCESS_ENTRY, predict_own_entry, takes_entries
from ..cluster.kind import CLUSTER
from ..nodegroup.kind import NODEGROUP
from .child import ClusterChild, cluster_in
from .role_users import unmanaged_users
from .roles import read_role

# The two times come from the clocks of two services.
_CLOCK_SKEW = timedelta(minutes=1)


def predates(entry: Json, role: Json) -> bool:
    """An entry is tied to the role's hidden id, so it does not serve a role that was made anew under the same name."""
    return "createdAt" in entry and "CreateDate" in role and role["CreateDate"] > entry["createdAt"] + _CLOCK_SKEW


class NodeOwner(ClusterChild):
    # The member that holds the role of its nodes.
    ROLE_MEMBER: ClassVar[str]

    @classmethod
    def used_by(cls, live: Live, parent: str) -> Iterator[Address]:
        yield from (*super().used_by(live, parent), ACCESS_ENTRY.address(live.get(cls.ROLE_MEMBER, ""), parent))

    def uses(self) -> Iterator[Address]:
        return self.used_by(Live(self.request()), self.parent)

    def _entry(self, cluster: Live, role: str) -> Live | None:
        has_entries = takes_entries(cluster) and cluster.get("status") in ("ACTIVE", "UPDATING")
        return ACCESS_ENTRY.read(self.aws, role, self.parent) if has_entries and is_arn(role) else None

    def check_entry_is_current(self, cluster: Live, role: str) -> None:
        with self.advisory("look for the role's access entry"):
            entry = self._entry(cluster, role)
            if entry and entry.get("createdAt") != PLACEHOLDER and predates(entry, read_role(self.aws, role) or {}):
                self.refuse_obstacle(
                    f"its nodes could not join: the access entry of {role} is older than the role, so it belongs to an "
                    "earlier role of that name. Delete it with eks_access_entry, and EKS makes a new one."
                )

    def predict_entry(self, after: Live, entry_type: str, state: State) -> None:
        cluster, role = cluster_in(state), after[self.ROLE_MEMBER]
        with self.advisory("look for the role's access entry"):
            if cluster and takes_entries(cluster) and not self._entry(cluster, role):
                predict_own_entry(self.aws, self.parent, role, {"type": entry_type})

    def effects(self, step: Step, state: State) -> Iterator[Effect]:
        if self.absent and state.current:
            yield from self.effects_of_deleting(state.current)

    def effects_of_deleting(self, child: Live) -> Iterator[Effect]:
        """What becomes of the role's access when the last one that has the role goes."""
        role, cluster = child.get(self.ROLE_MEMBER), None
        # Only the deletion of a node group can cut off other nodes.
        with (self.guard if self.KIND is NODEGROUP else self.advisory)("read the cluster's authentication mode"):
            cluster = CLUSTER.read(self.aws, self.parent)
        if not (cluster and role):
            return
        if takes_entries(cluster):
            with self.advisory("see what else has its role"):
                if self._is_last_with_its_role(child) and self._entry(cluster, role):
                    yield Leftover("access entry", names=[role])
        elif self.KIND is NODEGROUP:
            # EKS removes the role from aws-auth, whoever else relies on it.
            with self.guard("see whether other nodes have its role"):
                others = unmanaged_users(self.aws, cluster, role) if self._is_last_with_its_role(child) else []
            if others:
                way_out = (
                    "Give their role an access entry first, which needs the authentication mode API_AND_CONFIG_MAP"
                )
                yield Harm("cuts off other nodes that have its role", len(others), others, way_out=way_out)

    def _is_last_with_its_role(self, child: Live) -> bool:
        staying = filter(self.LIFECYCLE.unless_deleting, self.KIND.all(self.aws, self.parent))
        others = [one for one in staying if one[self.KIND.key] != child[self.KIND.key]]
        return child[self.ROLE_MEMBER] not in [one.get(self.ROLE_MEMBER) for one in others]
