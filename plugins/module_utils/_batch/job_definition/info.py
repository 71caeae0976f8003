"""Reports on job definitions."""

from __future__ import annotations

from ..._core.engine.task import Task
from ..._core.input.options import Option
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Live, Result
from ..._shared.revision_names import parse_target
from .kind import LONGEST_NAME, TABLE, all_revisions, read_revisions


class JobDefinitionInfo(Task):
    NOUN = "Batch job definitions"
    OPTIONS = {
        "job_definitions": Option([str], aliases=("name", "names", "job_definition_name")),
        "status": Option(str, choices=("ACTIVE", "INACTIVE", "ALL")),
        "latest": Option(bool, default=False),
    }

    def query(self) -> Result:
        references = self.options.get("job_definitions")
        if references is None:
            found = all_revisions(self.aws, self._status("ACTIVE"))
        else:
            found = [item for part in self.aws.overlap(self._read, dict.fromkeys(references)) for item in part]
        revisions = {(item["jobDefinitionName"], item["revision"]): item for item in found}
        ordered = [revisions[key] for key in sorted(revisions)]
        if self.options["latest"]:
            ordered = list({item["jobDefinitionName"]: item for item in ordered}.values())
        return Result(job_definitions=[TABLE.in_snake_case(item) for item in ordered])

    def _read(self, reference: str) -> list[Live]:
        if PLACEHOLDER in reference:
            return []
        target = parse_target(reference, "job_definitions", LONGEST_NAME)
        return read_revisions(self.aws, target, self._status("ALL" if target.revision else "ACTIVE"))

    def _status(self, default: str) -> str | None:
        status = self.options.get("status", default)
        return None if status == "ALL" else status
