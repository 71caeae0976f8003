"""What would stop an upgrade at something that runs a kubelet."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._core.aws.reader import Reader
from ..._core.engine.task import Task
from ..._core.errors import KnownError
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, dig
from ..cluster.kind import health_issues
from ..cluster.nodes import counted_by_owner, self_managed_nodes
from ..common.versions import MAX_SKEW, minor_of, version_of
from ..fargate_profile.kind import FARGATE_PROFILE
from ..nodegroup.group_tags import group_name
from ..nodegroup.kind import NODEGROUP
from ..nodegroup.rollout import barring_issue
from .insights import KUBELETS, is_about, status_of
from .problems import Checker, Problem
from .survey import SKIP, is_behind, is_staying

_BATCH_REMEDY = "its image_kubernetes_version"
# EKS installs these with a new cluster, and keeps them up to date only as add-ons.
_BUILT_IN = ("vpc-cni", "kube-proxy", "coredns")
_NO_TEMPLATE = (
    KnownError("InvalidLaunchTemplateId.NotFound"),
    KnownError("InvalidLaunchTemplateId.VersionNotFound"),
)


def _of_batch_skew(task: Task, cluster: Json, target: str) -> Iterator[Problem]:
    """EKS judges only the kubelets that run, so an idle environment is no problem."""
    for title, version, has_nodes in _batch_environments(task, cluster):
        if has_nodes and version and minor_of(target) - minor_of(version) > MAX_SKEW:
            limit = f"so the cluster cannot pass 1.{minor_of(version) + MAX_SKEW}"
            yield Problem("node_skew", f"{title} has nodes of {version}, {limit}. Raise {_BATCH_REMEDY}.")


def _batch_not_moved(task: Task, cluster: Json, target: str) -> Iterator[tuple[str, str]]:
    for title, version, _has_nodes in _batch_environments(task, cluster):
        if not version:
            yield title, "Batch launches its nodes, and their version is not known"
        elif (behind := minor_of(target) - minor_of(version)) > 0:
            unsupported = f", which {target} does not support," if behind > MAX_SKEW else ""
            yield title, f"Batch launches nodes of {version}{unsupported} until you raise {_BATCH_REMEDY}"


def _batch_environments(task: Task, cluster: Json) -> Iterator[tuple[str, str | None, bool]]:
    """Each has a Kubernetes version of its own. Gives its title, its oldest version, and whether it has nodes."""
    with task.advisory("look for Batch compute environments"):
        found = task.aws.items("batch:DescribeComputeEnvironments", {}, "computeEnvironments")
        live = {one.get("computeEnvironmentName", ""): Live(one) for one in found if one.get("status") != "DELETED"}
        for name, one in sorted(task.aws.predictions.merge("batch:compute-environment", live).items()):
            if dig(one, "eksConfiguration.eksClusterArn") == cluster["arn"] and one.get("status") != "DELETING":
                resources = one.get("computeResources", {})
                has_nodes = bool(resources.get("desiredvCpus"))
                yield f"Batch compute environment '{name}'", _batch_version(resources), has_nodes


def _batch_version(resources: Json) -> str | None:
    """None where the user may have chosen the image, and with it the kubelet."""
    if resources.get("imageId") or resources.get("launchTemplate"):
        return None
    images = [one for one in resources.get("ec2Configuration", []) if not one.get("imageIdOverride")]
    versions = (version_of({"version": one.get("imageKubernetesVersion")}) for one in images)
    return min(filter(None, versions), key=minor_of, default=None)


def why_it_stays(survey: Json, group: Json, version: str) -> str | None:
    """Why a node group cannot be moved to the version, or None."""
    if group[NODEGROUP.key] in survey[SKIP]:
        return f"{SKIP} names it"
    if group.get("amiType") == "CUSTOM":
        return "it has a custom image, which only a new version of its launch template changes"
    if survey["images"].get((group.get("amiType"), version)) is False:
        return f"AWS has no {group['amiType']} image for {version}"
    if group.get("status") in ("CREATE_FAILED", "DELETE_FAILED"):
        return f"it is {group['status']}"
    if issue := barring_issue(group):
        return f"EKS does not update a group that has the issue {issue}"
    return None


def of_nodegroups(survey: Live, way: list[str]) -> Iterator[Problem]:
    for group in survey["nodegroups"]:
        if group[NODEGROUP.key] in survey[SKIP] or not (is_staying(group) and is_behind(group, way[-1])):
            continue
        title, ami_type = NODEGROUP.title(group), group.get("amiType")
        if group.get("status") in ("DEGRADED", "CREATE_FAILED", "DELETE_FAILED"):
            yield Problem("node_health", f"{title} is {group['status']}: {health_issues(group) or 'no reason given'}.")
        lacking = [v for v in way if is_behind(group, v) and survey["images"].get((ami_type, v)) is False]
        if lacking:
            yield Problem("images", f"{title} uses {ami_type}, which has no image for {', '.join(lacking)}.")


def of_template(aws: Reader, group: Json) -> Iterator[Problem]:
    """EKS launches from a copy, so a group stays healthy until an update reads the original again."""
    template_id, version = dig(group, "launchTemplate.id"), dig(group, "launchTemplate.version")
    if not (template_id and version) or PLACEHOLDER in (template_id, version):
        return
    params = {"LaunchTemplateId": template_id, "Versions": [version]}
    if not aws.first("ec2:DescribeLaunchTemplateVersions", params, "LaunchTemplateVersions", *_NO_TEMPLATE):
        message = f"{NODEGROUP.title(group)} uses version {version} of launch template {template_id}, which is gone."
        yield Problem("node_health", message)


def of_suspensions(aws: Reader, group: Json) -> Iterator[Problem]:
    """EKS replaces nodes through the Auto Scaling group. While it is at work there, it may suspend processes itself."""
    name = group_name(group)
    if name in (None, PLACEHOLDER) or group.get("status") == "UPDATING":
        return
    found = aws.first("autoscaling:DescribeAutoScalingGroups", {"AutoScalingGroupNames": [name]}, "AutoScalingGroups")
    suspended = {one.get("ProcessName") for one in dig(found, "SuspendedProcesses") or []}
    if needed := " and ".join(process for process in ("Launch", "Terminate") if process in suspended):
        message = f"{NODEGROUP.title(group)} cannot replace its nodes until you resume {needed} in Auto Scaling group"
        yield Problem("node_health", f"{message} {name}.")


def of_skew(groups: Sequence[Json], target: str, lag: int, skipped: Sequence[str]) -> Iterator[Problem]:
    for group in filter(is_staying, groups):
        version, allowed = version_of(group), MAX_SKEW if group[NODEGROUP.key] in skipped else lag
        if version and (behind := minor_of(target) - minor_of(version)) > allowed:
            limit = minor_of(version) + (MAX_SKEW if behind > MAX_SKEW else lag)
            message = f"{NODEGROUP.title(group)} stays at {version}, so the cluster cannot pass 1.{limit}."
            yield Problem("node_skew", message, is_final=behind > MAX_SKEW)


def of_other_kubelets(checker: Checker, survey: Live, target: str, lag: int) -> Iterator[Problem]:
    """Fargate pods and nodes outside managed groups. The task cannot move them, and only Batch tells their version."""
    cluster, aws = survey["cluster"], checker.task.aws
    start = minor_of(cluster["version"])
    jump = minor_of(target) - start
    if jump:
        yield from _of_batch_skew(checker.task, cluster, target)
    if jump < 2:
        return
    kubelets = [status_of(one) for one in survey["insights"] if is_about(one, KUBELETS)]
    # Only this insight tells that they run the control plane's version, and so have the whole skew to spare.
    spare = MAX_SKEW if {*kubelets} == {"PASSING"} else lag
    found: list[tuple[str, int, str]] = []
    with checker.reading("node_skew", "look for Fargate profiles"):
        for profile in filter(is_staying, FARGATE_PROFILE.all(aws, cluster["name"])):
            found.append((f"pods of {FARGATE_PROFILE.title(profile)}", lag, "restart them"))
    with checker.reading("node_skew", "look for self-managed nodes"):
        found += [
            (nodes, spare, "upgrade them") for nodes in counted_by_owner(self_managed_nodes(aws, cluster["name"]))
        ]
    if dig(cluster, "remoteNetworkConfig.remoteNodeNetworks"):
        found.append(("hybrid nodes", spare, "upgrade them"))
    if dig(cluster, "computeConfig.enabled"):
        found.append(("Auto Mode nodes", MAX_SKEW, "let EKS replace them"))
    for title, most, remedy in found:
        if jump > most:
            yield Problem(
                "node_skew", f"{title} would fall too far behind. Go to 1.{start + most} first, and {remedy}."
            )


def find_unmanaged(task: Task, survey: Live, target: str) -> list[Json]:
    """What runs a Kubernetes version of its own, and EKS's API cannot move."""
    cluster = survey["cluster"]
    found: list[tuple[str, str]] = []
    with task.advisory("look for self-managed nodes"):
        for nodes in counted_by_owner(self_managed_nodes(task.aws, cluster["name"])):
            found.append((nodes, "EKS does not manage their image"))
    if dig(cluster, "remoteNetworkConfig.remoteNodeNetworks"):
        found.append(("hybrid nodes", "they are upgraded on their own hosts"))
    with task.advisory("look for Fargate profiles"):
        for profile in FARGATE_PROFILE.all(task.aws, cluster["name"]):
            found.append((f"pods of {FARGATE_PROFILE.title(profile)}", "they keep their version until they restart"))
    found += _batch_not_moved(task, cluster, target)
    managed = {addon["addonName"] for addon in survey["addons"]}
    if not dig(cluster, "computeConfig.enabled"):
        found += [
            (name, "if the cluster runs it, it is not an EKS add-on") for name in _BUILT_IN if name not in managed
        ]
    return [{"resource": resource, "reason": reason} for resource, reason in found]
