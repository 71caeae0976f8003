"""What an environment refers to. Batch takes a wrong reference, and only later turns INVALID."""

from __future__ import annotations

from functools import partial

from ..._core.aws.arns import is_arn
from ..._core.engine.task import Task
from ..._core.errors import Failure, KnownError
from ..._core.trees import Json, dig
from .checks import PROVIDER_NETWORK, SERVICE_LINKED_PATH, is_service_linked
from .kind import FIELDS, RESOURCES

_NO_ENTITY = KnownError("NoSuchEntity")
_TEMPLATE_FILTERS = {"launchTemplateId": "LaunchTemplateIds", "launchTemplateName": "LaunchTemplateNames"}
_NO_TEMPLATE = tuple(
    KnownError(f"InvalidLaunchTemplate{code}")
    for code in ("Id.NotFound", "Id.Malformed", "Name.NotFoundException", "Name.MalformedException")
)
_IAM_OPTIONS = {
    "service_role": "role",
    "spot_iam_fleet_role": "role",
    "instance_role": "instance-profile",
    "managed_instances_provider.infrastructure_role_arn": "role",
    "managed_instances_provider.instance_launch_template.ec2_instance_profile_arn": "instance-profile",
}


def check_references(task: Task, request: Json) -> None:
    """Check those that a create or update request holds."""
    for option, kind in _IAM_OPTIONS.items():
        reference = dig(request, FIELDS[option].path)
        if not is_service_linked(reference):
            with task.advisory(f"check {option}"):
                _check_identity(task, option, kind, reference)
        # Batch makes its own role when it is missing, so only the path can be wrong.
        elif reference and is_arn(reference) and not reference.endswith(SERVICE_LINKED_PATH):
            raise Failure(f"{option} lacks the role's path: its ARN ends in :role{SERVICE_LINKED_PATH}.")
    for options in (("subnets", "security_group_ids"), PROVIDER_NETWORK):
        with task.advisory("check the subnets and security groups"):
            _check_network(task, *(dig(request, FIELDS[option].path) or [] for option in options))
    template = dig(request, f"{RESOURCES}.launchTemplate") or {}
    with task.advisory("check launch_template"):
        for item in (template, *template.get("overrides", [])):
            _check_template(task, item)


def _check_identity(task: Task, option: str, kind: str, reference: str) -> None:
    noun = kind.replace("-", " ")
    if is_arn(reference) and f":{kind}/" not in reference:
        raise Failure(f"{option} must name an IAM {noun}, and {reference} is none.")
    name = reference.rpartition("/")[2]
    action, member = ("iam:GetRole", "Role") if kind == "role" else ("iam:GetInstanceProfile", "InstanceProfile")
    reply = task.require(f"{noun} '{name}'", partial(task.aws.call, action, {f"{member}Name": name}), _NO_ENTITY)
    arn = dig(reply, f"{member}.Arn")
    # Batch builds a role's ARN from the name as it is given, so the path must be in it.
    fits = arn == reference or (arn or "").endswith(f":{kind}/{reference.lstrip('/')}")
    if arn and not fits and (is_arn(reference) or option == "service_role"):
        raise Failure(f"{option} is {reference}, but the {noun} of that name is {arn}. Give that ARN.")


def _check_network(task: Task, subnets: list[str], groups: list[str]) -> None:
    # A name is left only in a preview, which has already warned that it is missing.
    group_ids = [group for group in groups if group.startswith("sg-")]
    vpcs = _vpcs(task, "subnet", "ec2:DescribeSubnets", "Subnets", "Subnet", subnets)
    vpcs |= _vpcs(task, "security group", "ec2:DescribeSecurityGroups", "SecurityGroups", "Group", group_ids)
    examples = {vpc: item for item, vpc in reversed(vpcs.items()) if vpc}
    if len(examples) > 1:
        places = " and ".join(f"{item} is in {vpc}" for vpc, item in sorted(examples.items()))
        raise Failure(f"subnets and security groups must be in one VPC, but {places}.")


def _vpcs(task: Task, noun: str, action: str, key: str, stem: str, ids: list[str]) -> dict[str, str]:
    """The VPC of each id. A filter, unlike a list of ids, tells which of them is missing."""
    found: dict[str, str] = {}

    def find(wanted: str) -> str | None:
        if wanted not in found:
            params = {"Filters": [{"Name": f"{stem.lower()}-id", "Values": ids}]}
            found.update({item[f"{stem}Id"]: item.get("VpcId", "") for item in task.aws.items(action, params, key)})
        return found.get(wanted)

    return {item: task.require(f"{noun} {item}", partial(find, item)) or "" for item in ids}


def _check_template(task: Task, template: Json) -> None:
    for member, parameter in _TEMPLATE_FILTERS.items():
        if reference := template.get(member):
            what = f"launch template '{reference}'"
            found = task.require(what, partial(_find_template, task, {parameter: [reference]}), *_NO_TEMPLATE)
            version, newest = template.get("version", ""), dig(found, "LatestVersionNumber")
            if newest and version.isdigit() and int(version) > newest:
                task.fail_or_warn(f"{what} has no version {version}. Its newest is {newest}.")


def _find_template(task: Task, params: Json) -> Json | None:
    return task.aws.first("ec2:DescribeLaunchTemplates", params, "LaunchTemplates")
