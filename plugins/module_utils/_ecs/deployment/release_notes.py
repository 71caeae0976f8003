"""What this run of the playbook has deployed, so that its rollback undoes that and nothing else."""

from __future__ import annotations

from ..._core.notes import UNHEARD, Notes
from ..._core.trees import Json
from ..._shared.revision_names import without_revision

_RELEASE, _FAMILY, _DEPLOYMENT, _DESCRIBED = "ecs:release", "ecs:family", "ecs:deployment", "ecs:described"
_DEPLOYERS = {"ecs_service", "ecs_express_service"}


def note_release(notes: Notes, family: str = "") -> None:
    """The run has set out to release. It may still fail, or find nothing to do, before its first deployment."""
    if family:
        notes.add(_FAMILY, {"family": family})
    elif not notes.read(_RELEASE):
        notes.add(_RELEASE, {"family": ""})


def note_deployment(notes: Notes, service: Json, deployment: Json) -> None:
    if service.get("serviceArn") and deployment.get("id"):
        notes.add(_DEPLOYMENT, {"service": service["serviceArn"], "deployment": deployment["id"]})


def deployments_of_run(notes: Notes) -> dict[str, list[str]] | None:
    """The ids of its deployments by the ARN of their service, oldest first. None if the run has not released."""
    if not (released_families(notes) or _unheard(notes) & {*_DEPLOYERS, "ecs_taskdefinition"}):
        return None
    found: dict[str, list[str]] = {}
    for note in notes.read(_DEPLOYMENT):
        found.setdefault(note["service"], []).append(note["deployment"])
    return found


def released_families(notes: Notes) -> set[str]:
    """Holds "" if a task was about a service, whatever its family."""
    return {note["family"] for topic in (_RELEASE, _FAMILY) for note in notes.read(topic)}


def note_described(notes: Notes, arn: str, is_older: bool, twin: str | None) -> None:
    """A task has described its family's newest revision, or the older `arn`. `twin` is one with the same content."""
    notes.add(f"{_DESCRIBED} {without_revision(arn)}", {"older": arn if is_older else None, "twin": twin})


def described_revision(notes: Notes, newest: str, running: str | None) -> str:
    """What a bare family means to a service. One that already runs the described content need not restart."""
    described = notes.read(f"{_DESCRIBED} {without_revision(newest)}")
    if not described:
        return newest
    return running if running and running == described[-1]["twin"] else described[-1]["older"] or newest


def has_unheard_deployments(notes: Notes) -> bool:
    return bool(_DEPLOYERS & _unheard(notes))


def _unheard(notes: Notes) -> set[str]:
    return {note["module"].rpartition(".")[2] for note in notes.read(UNHEARD)}
