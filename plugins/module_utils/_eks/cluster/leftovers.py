"""What outlives a cluster, and mostly goes on costing money."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ..._core.aws.reader import Reader
from ..._core.compare.plan import Leftover
from ..._core.compare.tags import from_pairs
from ..._core.engine.task import Task
from ..._core.trees import Json, batches, dig
from ..._shared.network import literal
from ..oidc_provider import OIDC_PROVIDER
from . import logs
from .kind import CLUSTER
from .nodes import AUTO_MODE_TAG, cluster_tag

_TAGS_IN_A_CALL = 20


def of_deletion(task: Task, cluster: Json) -> Iterator[Leftover]:
    yield from _found(task, cluster, "OIDC provider", _oidc_provider)
    if not CLUSTER.is_only_predicted(task.aws, cluster["name"]):
        yield from _found(task, cluster, "load balancers", _load_balancers)
        yield from volumes(task, cluster)
    if logs.enabled_types(cluster.get("logging")):
        yield Leftover("log group", names=[f"/aws/eks/{cluster['name']}/cluster"])


def volumes(task: Task, cluster: Json) -> Iterator[Leftover]:
    return _found(task, cluster, "volumes", _volumes)


def _found(task: Task, cluster: Json, noun: str, find: Callable[[Reader, Json], list[str]]) -> Iterator[Leftover]:
    names: list[str] = []
    with task.advisory(f"look for the {noun} that it would leave behind"):
        names = find(task.aws, cluster)
    if names:
        yield Leftover(noun, names=sorted(names))


def _oidc_provider(aws: Reader, cluster: Json) -> list[str]:
    provider = OIDC_PROVIDER.read(aws, cluster["name"], cluster["name"])
    return [provider["arn"]] if provider else []


def _volumes(aws: Reader, cluster: Json) -> list[str]:
    """Those that Kubernetes made for its claims. A node's own disks go with the node."""
    name = cluster["name"]
    filters = (("tag-key", cluster_tag(name)), ("tag:KubernetesCluster", name), (f"tag:{AUTO_MODE_TAG}", name))
    found = {
        volume["VolumeId"]
        for key, value in filters
        for volume in aws.items(
            "ec2:DescribeVolumes", {"Filters": [{"Name": key, "Values": [literal(value)]}]}, "Volumes"
        )
        if not any(attachment.get("DeleteOnTermination") for attachment in volume.get("Attachments", []))
    }
    return list(found)


def _load_balancers(aws: Reader, cluster: Json) -> list[str]:
    """Those that Kubernetes made for its services and ingresses. EKS deletes only those of Auto Mode."""
    vpc_id, found = dig(cluster, "resourcesVpcConfig.vpcId"), []
    for name, described in (*_tags_of_balancers(aws, vpc_id), *_tags_of_classic_balancers(aws, vpc_id)):
        tags = from_pairs(described.get("Tags", []))
        is_own = cluster_tag(cluster["name"]) in tags or tags.get("elbv2.k8s.aws/cluster") == cluster["name"]
        if is_own and AUTO_MODE_TAG not in tags:
            found.append(name)
    return found


def _tags_of_balancers(aws: Reader, vpc_id: str) -> Iterator[tuple[str, Json]]:
    balancers = aws.items("elbv2:DescribeLoadBalancers", {}, "LoadBalancers")
    names = {one["LoadBalancerArn"]: one["LoadBalancerName"] for one in balancers if one.get("VpcId") == vpc_id}
    for arns in batches(names, _TAGS_IN_A_CALL):
        for described in aws.call("elbv2:DescribeTags", {"ResourceArns": arns}).get("TagDescriptions", []):
            yield names[described["ResourceArn"]], described


def _tags_of_classic_balancers(aws: Reader, vpc_id: str) -> Iterator[tuple[str, Json]]:
    balancers = aws.items("elb:DescribeLoadBalancers", {}, "LoadBalancerDescriptions")
    for names in batches((one["LoadBalancerName"] for one in balancers if one.get("VPCId") == vpc_id), _TAGS_IN_A_CALL):
        for described in aws.call("elb:DescribeTags", {"LoadBalancerNames": names}).get("TagDescriptions", []):
            yield described["LoadBalancerName"], described
