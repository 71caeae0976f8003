"""The settings that replace nodes: the Kubernetes version, the AMI release and the launch template's version."""

from __future__ import annotations

import re

from ..._core.compare.fields import Change, request_of
from ..._core.compare.plan import Plan
from ..._core.errors import Failure
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, dig
from ..common.versions import version_of
from .kind import VERSION
from .releases import is_retired

# EKS refuses to update a group that has any other issue.
_PASSABLE_ISSUES = (
    *("AsgInstanceLaunchFailures", "InstanceLimitExceeded", "InsufficientFreeAddresses"),
    *("ClusterUnreachable", "Ec2LaunchTemplateVersionMismatch"),
)


def barring_issue(group: Json) -> str | None:
    """The code of a health issue that rules out a rollout."""
    issues = dig(group, "health.issues") or [] if group.get("status") == "DEGRADED" else []
    return next((issue["code"] for issue in issues if issue.get("code") not in (*_PASSABLE_ISSUES, None)), None)


def check_image(desired: Json, current: Json) -> None:
    """Refuse versions that the node group's AMI rules out. `current` is empty for a new group."""
    group = current | desired
    ami_type, release = group.get("amiType", ""), desired.get("releaseVersion")
    if ami_type == "CUSTOM":
        for option, member in (("version", "version"), ("release_version", "releaseVersion")):
            if group.get(member) != current.get(member):
                raise Failure(f"{option} cannot be set with a custom AMI. Name the AMI in a launch template version.")
        return
    version = version_of(group)
    if version and version != current.get("version") and is_retired(ami_type, version):
        raise Failure(f"AWS has no {ami_type} image for Kubernetes {version}. Use a group of AL2023 or Bottlerocket.")
    built_for = re.match(r"\d+\.\d+", release or "")
    # Bottlerocket numbers its releases apart from Kubernetes.
    if version and built_for and built_for[0] != version and not ami_type.startswith("BOTTLEROCKET"):
        raise Failure(f"release_version {release} is for Kubernetes {built_for[0]}, but version is {version}.")


def rollout_request(changes: list[Change], current: Json, release_given: bool) -> Json:
    if issue := barring_issue(current):
        raise Failure(f"EKS does not replace the nodes of a group that has the issue {issue}. Mend that first.")
    request = request_of(changes)
    if "launchTemplate" in request:
        template_id = dig(current, "launchTemplate.id")
        if template_id is None:
            raise Failure("launch_template.version cannot be set: the node group was created without a template.")
        request["launchTemplate"]["id"] = template_id
    if current.get("amiType") == "CUSTOM" or ("version" in request and not release_given):
        return request
    # Left out, these two would move the nodes to the cluster's version and to the newest AMI.
    return {member: current[member] for member in ("version", "releaseVersion") if member not in request} | request


def predicted_rollout(after: Live, plan: Plan) -> Live:
    """A rollout that names no release gets one of AWS's choosing."""
    is_open = any(step.action == VERSION and "releaseVersion" not in step.params for step in plan.steps)
    return after | {"releaseVersion": PLACEHOLDER} if is_open else after
