"""Finds the resources to export: all of a region, or some clusters and services with what they need."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from .._catalog import MODULES
from .._core.aws.arns import is_arn, name_of, same_resource
from .._core.aws.reader import OVERLAPPING_READS, Reader
from .._core.compare.references import Address
from .._core.errors import Failure
from .._core.kinds.draft import Draft
from .._core.kinds.kind import Kind
from .._core.trees import Live
from .._ecs.autoscaling.kind import TARGET, target_name
from .._ecs.cluster.kind import cluster_of

MODULE_OF = {module.KIND.id: name for name, module in MODULES.items()}
_KINDS = {module.KIND.id: module.KIND for module in MODULES.values()}
_ECS_CLUSTER, _SERVICE, _AUTOSCALING = _KINDS["ecs:cluster"], _KINDS["ecs:service"], _KINDS[TARGET.id]
_EXPRESS = _KINDS["ecs:express-service"]
_CLUSTERS = (_ECS_CLUSTER, _KINDS["eks:cluster"])
# These name a cluster without having it as their parent.
_BESIDE_A_CLUSTER = ("ecs:capacity-provider", "ecs:capacity-provider-associations", "scheduler:schedule")
_PROVIDER, _DEFINITION = _KINDS["ecs:capacity-provider"], _KINDS["ecs:task-definition"]
# No task could keep a resource in one of these statuses.
_FAILED = ("FAILED", "CREATE_FAILED", "DELETE_FAILED")


def draft_of(aws: Reader, kind: Kind, live: Live, parent: str = "") -> Draft:
    draft = Draft(aws, kind, live, parent)
    if (status := kind.lifecycle.status(live)) in _FAILED:
        draft.dropped = f"which is {status}"
    else:
        MODULES[MODULE_OF[kind.id]].exported(draft)
        draft.try_options()
    return draft


def uses(draft: Draft) -> list[Address]:
    """What must exist before the resource."""
    parent = [draft.kind.parent.address(draft.parent)] if draft.kind.parent else []
    return [*parent, *MODULES[MODULE_OF[draft.kind.id]].used_by(draft.live, draft.parent)]


class Selection:
    def __init__(self, aws: Reader, skipped: Collection[str]) -> None:
        self._aws, self._skipped = aws, skipped
        # Those that get no task are among them.
        self.drafts: dict[Address, Draft] = {}
        # The nouns of the kinds that it would have read, but that the installed botocore lacks.
        self.unknown: set[str] = set()

    def add_region(self) -> None:
        for kind in _KINDS.values():
            # Instances come and go, so a count of them is nothing to adopt.
            if not kind.parent and not kind.id.startswith("ec2:") and self._reads(kind):
                found = kind.all(self._aws)
                self._add(kind, self._unless_of_batch(found) if kind is _ECS_CLUSTER else found)

    def _unless_of_batch(self, clusters: list[Live]) -> list[Live]:
        """Most of Batch's clusters are known by their names, but only Batch can tell of all."""
        of_batch = {live.get("ecsClusterArn") for live in _KINDS["batch:compute-environment"].all(self._aws)}
        return [cluster for cluster in clusters if cluster["clusterArn"] not in of_batch]

    def _add(self, kind: Kind, found: Iterable[Live], parent: str = "") -> None:
        """With all that they hold."""
        module, lifecycle = MODULES[MODULE_OF[kind.id]], kind.lifecycle
        staying = [live for live in found if lifecycle.unless_deleting(lifecycle.unless_gone(live))]
        own = [live for live in staying if not kind.made_by_aws(self._aws, live)]
        self._foresee(address for live in own for address in module.used_by(live, parent))
        for live in module.for_export(self._aws, own):
            draft = draft_of(self._aws, kind, live, parent)
            self.drafts[kind.address(draft.name, parent)] = draft
            for child in _KINDS.values() if draft.dropped is None else ():
                if child.parent is kind and self._reads(child):
                    self._add(child, child.all(self._aws, draft.name), draft.name)

    def _foresee(self, used: Iterable[Address]) -> None:
        """A whole region has all that its resources use."""

    def _reads(self, kind: Kind) -> bool:
        if kind.id.partition(":")[0] in self._skipped:
            return False
        if not kind.is_known():
            self.unknown.add(kind.noun)
        return kind.noun not in self.unknown


class PartialSelection(Selection):
    """Some clusters and services, with the capacity providers and task definitions that they use."""

    def __init__(self, aws: Reader, skipped: Collection[str]) -> None:
        super().__init__(aws, skipped)
        # Each definition takes a call of a tight rate limit, so they are read while the rest goes on.
        self._readers = ThreadPoolExecutor(OVERLAPPING_READS)
        self._definitions: dict[str, Future[Live | None]] = {}

    def add_named(self, clusters: list[str], services: list[str]) -> None:
        try:
            self._add_clusters(clusters)
            self._add_services(services)
            self._add_autoscaling()
            used = {address for draft in self.drafts.values() for address in uses(draft)} - self.drafts.keys()
            self._add_by_name(_PROVIDER, sorted(address.name for address in used if address.kind == _PROVIDER.id))
            for reading in self._definitions.values():
                self._add(_DEFINITION, filter(None, [reading.result()]))
        finally:
            self._readers.shutdown(cancel_futures=True)

    def _foresee(self, used: Iterable[Address]) -> None:
        for address in used:
            if address.kind == _DEFINITION.id and address.name not in self._definitions:
                self._definitions[address.name] = self._readers.submit(_DEFINITION.find, self._aws, address.name)

    def _add_clusters(self, clusters: list[str]) -> None:
        for reference in clusters:
            self._add_cluster(reference)
        if inside := {address for address in self.drafts if address.kind == _ECS_CLUSTER.id}:
            for kind in filter(self._reads, map(_KINDS.__getitem__, _BESIDE_A_CLUSTER)):
                module = MODULES[MODULE_OF[kind.id]]
                self._add(kind, [live for live in kind.all(self._aws) if inside & {*module.used_by(live, "")}])

    def _add_cluster(self, reference: str) -> None:
        """A name may be an ECS cluster's, an EKS cluster's, or both."""
        kinds = filter(self._reads, _CLUSTERS)
        found = list(self._aws.overlap(lambda kind: (kind, kind.read(self._aws, name_of(reference))), kinds))
        meant = [(kind, live) for kind, live in found if live and same_resource(reference, live[kind.table.arn])]
        if not meant:
            skipped = "" if len(found) == len(_CLUSTERS) else ", apart from what skip leaves out"
            raise Failure(f"neither ECS nor EKS has a cluster '{reference}' in {self._aws.region}{skipped}.")
        for kind, live in meant:
            self._add(kind, [live])

    def _add_services(self, references: list[str]) -> None:
        by_cluster: dict[str, list[str]] = {}
        for reference in references:
            *path, name = reference.split("/")
            by_cluster.setdefault(cluster_of(reference) if is_arn(reference) or not path else path[-1], []).append(name)
        for cluster, names in by_cluster.items():
            self._add_by_name(_SERVICE, names, cluster)
            others = [name for name in names if _SERVICE.address(name, cluster) not in self.drafts]
            express = _EXPRESS.all(self._aws, cluster) if others else []
            self._add(_EXPRESS, [live for live in express if _EXPRESS.name_of(live) in others], cluster)
            for missing in (name for name in others if _EXPRESS.address(name, cluster) not in self.drafts):
                raise Failure(f"cluster '{cluster}' has no service '{missing}'. Give each as cluster/name.")

    def _add_autoscaling(self) -> None:
        """Few services are scaled, so the targets are first found without their parts, many to a call."""
        names = [target_name(address.parent, address.name) for address in self.drafts if address.kind == _SERVICE.id]
        self._add_by_name(_AUTOSCALING, list(replace(TARGET, batch=50).find_many(self._aws, names)))

    def _add_by_name(self, kind: Kind, names: list[str], parent: str = "") -> None:
        self._add(kind, kind.find_many(self._aws, names, parent).values(), parent)
