"""Reading container instances."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..._core.aws.arns import check_region, name_of
from ..._core.aws.reader import Reader
from ..._core.iam.facts import calls, declare
from ..._core.trees import Json, Live, batches
from ..cluster.kind import NO_CLUSTER, describe

KIND = "ecs:container-instance"
ARN = "containerInstanceArn"
DESCRIBE_LIMIT = 100

declare(
    calls("ecs:DescribeContainerInstances PutAttributes DeleteAttributes", "ecs:container-instance/{cluster=default}/*")
)


def read_instance(aws: Reader, cluster: str, reference: str) -> Live | None:
    """By its id or ARN in ECS, or by the id of its machine. One that was deregistered is none."""
    check_region(reference, aws.region, "the container instance")
    if re.fullmatch(r"m?i-[0-9a-f]+", reference):
        listed = all_instances(aws, cluster, {"filter": f"ec2InstanceId == {reference}"})
        found = (instance for instance in listed if instance.get("ec2InstanceId") == reference)
    else:
        found = (instance for instance in _describe(aws, cluster, [reference]))
    live = next((instance for instance in found if instance.get("status") != "INACTIVE"), None)
    return live and aws.predictions.one(KIND, name_of(live[ARN]), live, name_of(cluster))


def all_instances(aws: Reader, cluster: str, filters: Json) -> Iterator[Live]:
    arns = aws.items("ecs:ListContainerInstances", {"cluster": cluster, **filters}, "containerInstanceArns", NO_CLUSTER)
    return _describe(aws, cluster, arns)


def predicted_instances(aws: Reader, cluster: str) -> list[Live]:
    """The registered instances, with the attributes that earlier tasks of a preview would give them."""
    live = {name_of(instance[ARN]): instance for instance in all_instances(aws, cluster, {})}
    return list(aws.predictions.merge(KIND, live, name_of(cluster)).values())


def record_instance(aws: Reader, cluster: str, instance: Live) -> Live | None:
    return aws.predictions.record(KIND, name_of(instance[ARN]), instance, name_of(cluster))


def _describe(aws: Reader, cluster: str, references: Iterable[str]) -> Iterator[Live]:
    for batch in batches(references, DESCRIBE_LIMIT):
        params = {"cluster": cluster, "containerInstances": batch, "include": ["TAGS"]}
        yield from describe(aws, "ecs:DescribeContainerInstances", params, "containerInstances", NO_CLUSTER)
