"""The launch template of a node group, and what EKS demands of it."""

from __future__ import annotations

import re
from functools import partial

from ..._core.engine.task import Task
from ..._core.errors import Failure, KnownError
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, dig, pick
from .kind import TABLE

_MOVING_VERSIONS = {"latest": "LatestVersionNumber", "default": "DefaultVersionNumber"}
_NO_TEMPLATE = (
    KnownError("InvalidLaunchTemplateName.NotFoundException"),
    KnownError("InvalidLaunchTemplateId.NotFound"),
)
_NO_VERSION = KnownError("InvalidLaunchTemplateId.VersionNotFound")


def resolved_template(task: Task, template: Json, live: Json) -> Json:
    """The template as a request may name it: by either id or name, and with a number for $Latest and $Default."""
    if {"id", "name"} <= template.keys():
        # AWS describes a group with both, and takes only one.
        known = live.get("name") if live.get("id") == template["id"] else _named(task, template["id"])
        if known != template["name"]:
            raise Failure("launch_template.id and name can be given together only if they are of the same template.")
        template = pick(template, "id", "version")
    return template | {"version": _version_number(task, template, live)} if "version" in template else template


def _named(task: Task, template_id: str) -> str | None:
    params = {"LaunchTemplateIds": [template_id]}
    missing = (*_NO_TEMPLATE, KnownError("InvalidLaunchTemplateId.Malformed"))
    return dig(task.aws.first("ec2:DescribeLaunchTemplates", params, "LaunchTemplates", *missing), "LaunchTemplateName")


def _version_number(task: Task, template: Json, live: Json) -> str:
    version = template["version"]
    if re.fullmatch(r"[1-9][0-9]*", version) or version == PLACEHOLDER:
        return version
    member = _MOVING_VERSIONS.get(version.lower().removeprefix("$"))
    if member is None:
        raise Failure(f"launch_template.version must be a number, $Latest or $Default, not '{version[:80]}'.")
    known = pick(template, "id", "name") or pick(live, "id")
    if not known:
        # Planning says what is lacking.
        return version
    ((key, reference),) = known.items()
    params = {"LaunchTemplateIds" if key == "id" else "LaunchTemplateNames": [reference]}

    def find() -> Json | None:
        return task.aws.first("ec2:DescribeLaunchTemplates", params, "LaunchTemplates")

    found = task.require(f"launch template '{reference}'", find, *_NO_TEMPLATE)
    return str(found[member]) if found else version


def check_template(task: Task, template: Json, group: Json, is_new: bool) -> None:
    """`group` is the create request or the live group. A rollout comes last, so AWS would refuse after other writes."""
    if not _can_be_read(template):
        return
    what = (
        f"version {template.get('version', '$Default')} of launch template '{template.get('id') or template['name']}'"
    )
    find = partial(_described, task, template)
    with task.advisory("check the launch template"):
        found = find() if is_new and not task.context.check_mode else task.require(what, find)
        if found and (problem := _conflict(found.get("LaunchTemplateData", {}), group, is_new)):
            task.fail_or_warn(f"{what} {problem}")


def template_data(task: Task, template: Json) -> Json:
    """Empty if there is no such template."""
    return dig(_described(task, template), "LaunchTemplateData") or {} if _can_be_read(template) else {}


def _can_be_read(template: Json) -> bool:
    """A preview may hold a template, or a version of one, that it could not look up."""
    is_named = (template.get("id") or template.get("name")) not in (None, PLACEHOLDER)
    return is_named and template.get("version", "1").isdigit()


def _described(task: Task, template: Json) -> Json | None:
    params = {"LaunchTemplateId": template["id"]} if "id" in template else {"LaunchTemplateName": template["name"]}
    params["Versions"] = [template.get("version", "$Default")]
    action = "ec2:DescribeLaunchTemplateVersions"
    return task.aws.first(action, params, "LaunchTemplateVersions", *_NO_TEMPLATE, _NO_VERSION)


def _conflict(data: Json, group: Json, is_new: bool) -> str | None:
    if data.get("IamInstanceProfile"):
        return "has an instance profile, which EKS makes from node_role. Remove it from the template."
    if any(interface.get("SubnetId") for interface in data.get("NetworkInterfaces", [])):
        return "names a subnet, which EKS takes from subnets. Remove it from the template."
    if is_new and data.get("InstanceType") and group.get("instanceTypes"):
        return "has an instance type, and so has the node group. Only one of the two may."
    has_image, is_custom = bool(data.get("ImageId")), group.get("amiType") == "CUSTOM"
    if not is_new and has_image != is_custom:
        return f"would switch between a custom AMI and one of EKS, which a group cannot do. {TABLE.way_out}"
    if (
        is_new
        and has_image
        and (group.keys() & {"version", "releaseVersion"} or ("amiType" in group and not is_custom))
    ):
        return "names an AMI, which rules out ami_type, version and release_version. Leave those out."
    return None
