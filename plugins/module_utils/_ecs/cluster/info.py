"""Describing ECS clusters."""

from __future__ import annotations

from ..._core.compare.tags import tags_of
from ..._core.engine.task import Task
from ..._core.input.options import Option
from ..._core.trees import Result
from .kind import CLUSTER


class ClusterInfo(Task):
    NOUN = "ECS clusters"
    OPTIONS = {"name": Option([str], aliases=("names", "cluster"), refuses_empty=True)}

    @property
    def name(self) -> str:
        return ""

    def query(self) -> Result:
        names = self.options.get("name")
        if "name" in self.context.blank:
            self.warn("name is null, so every cluster is returned. Is a variable unset?")
        found = CLUSTER.all(self.aws) if names is None else CLUSTER.named(self.aws, names, "cluster")
        return Result(clusters=[CLUSTER.table.in_snake_case(cluster) | {"tags": tags_of(cluster)} for cluster in found])
