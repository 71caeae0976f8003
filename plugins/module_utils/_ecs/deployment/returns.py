"""Tells from a service's history where a rollback leads, and whether the service has already gone there.

ECS rolls back only a deployment that is under way. To undo a finished one takes a new deployment, which its history
does not mark as a rollback. So a return is known by its shape: it deploys again what worked before.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..._core.aws.arns import name_of
from ..._core.compare.fields import Change
from ..._core.trees import Json, put
from ..._shared.containers import repository_of
from ..service.attachments import DEPLOYMENT
from ..service.kind import TABLE

UNDER_WAY = ("PENDING", "IN_PROGRESS")
WORKED = "SUCCESSFUL"


@dataclass(frozen=True)
class Deployed:
    status: str
    # What the deployment set out to run, in the shape of CreateService.
    settings: Json
    # ECS's record of each container's `image` and `imageDigest`, by name, where it has resolved the tag.
    images: dict[str, Json] = field(default_factory=dict)
    # Whether this run of the playbook started it.
    ours: bool = False


@dataclass(frozen=True)
class WayBack:
    # The settings of the latest deployment, and of the one that a rollback restores, if there is one.
    latest: Json
    target: Json | None
    # Whether the latest deployment is itself a return.
    taken: bool
    # The containers whose tag has moved since it worked, each with that image by its digest.
    moved: dict[str, str] = field(default_factory=dict)
    # Whether those are all that a return would have restored.
    futile: bool = False
    # Whether someone else has deployed over this run's deployment.
    overtaken: bool = False


def images_of(revision: Json) -> dict[str, Json]:
    return {item.get("containerName"): item for item in revision.get("containerImages", []) if item.get("imageDigest")}


def settings_of(revision: Json) -> Json:
    settings: Json = {}
    for row, value in TABLE.values(revision):
        if row.update == DEPLOYMENT:
            put(settings, row.path, value)
    return settings


def differences(wanted: Json, live: Json) -> list[Change]:
    """What UpdateService must send to turn one revision's settings into another's."""
    changes = []
    for change in TABLE.changes(wanted, live, whole=True):
        cleared = [] if isinstance(change.before, list) else change.field.cleared
        after = cleared if change.after is None else change.after
        if change.field.update == DEPLOYMENT and after is not None:
            changes.append(replace(change, after=after))
    return changes


def way_back(history: Sequence[Deployed]) -> WayBack:
    """One release back. `history` is oldest first."""
    # The releases that stand. A return to one of them takes off those above it, so to deploy one of those is a release.
    stack: list[Deployed] = []
    # The release that the latest deployment returned to, if it did.
    restored: Deployed | None = None
    last_worked = True
    for deployed in history:
        worked = deployed.status == WORKED
        depth = _depth(stack, deployed, last_worked)
        if not (0 < depth == len(stack) and last_worked):
            restored = stack[depth - 1] if depth else None
        elif not worked:
            # A forced deployment of what already runs is neither a release nor a return, unless it fails.
            restored = None
        if worked:
            images = (stack[depth - 1].images if depth else {}) | deployed.images
            stack = [*(stack[: depth - 1] if depth else stack), replace(deployed, images=images)]
        last_worked = worked
    standing = stack[:-1] if last_worked else stack
    return _way(history, restored or (standing[-1] if standing else None), taken=restored is not None)


def way_back_of_run(history: Sequence[Deployed]) -> WayBack | None:
    """Back from this run's last release, and never past what the run found. None if it has changed nothing."""
    last = max((index for index, deployed in enumerate(history) if deployed.ours), default=None)
    if last is None:
        return None
    ours, target = history[last], None
    for deployed in reversed(history[:last]):
        if deployed.status != WORKED:
            continue
        if ours.status != WORKED or not _is_same_release(deployed, ours):
            target = deployed
            break
        if not deployed.ours:
            return None
    if ours is history[-1]:
        return _way(history, target, taken=False)
    returned = target is not None and _same(target.settings, history[-1].settings)
    return replace(_way(history, target, taken=returned), overtaken=not returned)


def _depth(stack: list[Deployed], deployed: Deployed, last_worked: bool) -> int:
    """How many releases stand once this one has been deployed again. 0 if it is new."""
    alike = [index + 1 for index, item in enumerate(stack) if _same(item.settings, deployed.settings)]
    if exact := [depth for depth in alike if _is_same_release(stack[depth - 1], deployed)]:
        return exact[-1]
    # A new image under the running tag is a release. Under an older release's tag, it is a return that missed.
    return 0 if not alike or (alike[-1] == len(stack) and last_worked) else alike[-1]


def _way(history: Sequence[Deployed], target: Deployed | None, taken: bool) -> WayBack:
    latest = history[-1]
    if target is None:
        return WayBack(latest.settings, None, taken)
    # A new deployment resolves each tag again, and gets what the last one that used the tag got.
    seen = [latest] if taken else history
    digests = {item.get("image"): item["imageDigest"] for deployed in seen for item in deployed.images.values()}
    moved = {
        name: f"{repository_of(item.get('image', ''))}@{item['imageDigest']}"
        for name, item in target.images.items()
        if digests.get(item.get("image"), item["imageDigest"]) != item["imageDigest"]
    }
    futile = bool(moved) and (len(moved) == len(target.images) or _same(target.settings, latest.settings))
    return WayBack(latest.settings, target.settings, taken, moved, futile)


def _is_same_release(one: Deployed, other: Deployed) -> bool:
    known = one.images.keys() & other.images.keys()
    same_images = all(one.images[name]["imageDigest"] == other.images[name]["imageDigest"] for name in known)
    return same_images and _same(one.settings, other.settings)


def _same(one: Json, other: Json) -> bool:
    names = {name_of(settings.get("taskDefinition", "")) for settings in (one, other)}
    return len(names) == 1 and not differences(one, other)


def moved_tags(way: WayBack) -> str:
    """Why a return does not restore the images that worked, and what does."""
    definition = name_of((way.target or {}).get("taskDefinition", ""))
    containers = ", ".join(f'{{name: {name}, image: "{image}"}}' for name, image in way.moved.items())
    return (
        f"the image tag of container {' and '.join(map(repr, way.moved))} has moved since {definition} worked, and a"
        " new deployment takes the tag's new image. To run the one that worked, give ecs_taskdefinition"
        f" from_task_definition: {definition} and containers: [{containers}], and deploy that."
    )
