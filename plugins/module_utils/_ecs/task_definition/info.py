"""Reads one task definition for ecs_taskdefinition_info."""

from __future__ import annotations

from ..._core.engine.task import Task
from ..._core.input.options import Option
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Result
from ..._shared.revision_names import parse_target
from .kind import TABLE, read_task_definition


class TaskDefinitionInfo(Task):
    NOUN = "ECS task definition"
    OPTIONS = {"task_definition": Option(str, required=True)}

    def query(self) -> Result:
        reference = self.options["task_definition"]
        if PLACEHOLDER not in reference:
            reference = parse_target(reference, "task_definition", 255).reference
        found = read_task_definition(self.aws, reference)
        return TABLE.in_snake_case(found) if found else Result()
