"""Reading a service, whose settings AWS spreads over the service, its deployment and its revision."""

from __future__ import annotations

from functools import partial

from ..._core.aws.arns import name_of
from ..._core.aws.reader import Reader
from ..._core.compare.tags import tags_of
from ..._core.trees import Json, batches, dig, given, pick, without
from ..cluster.kind import describe
from .attachments import CONNECT

ON_DEPLOYMENT = (CONNECT, "volumeConfigurations", "vpcLatticeConfigurations")
ON_REVISION = ("gatewayConnectors", "monitoring")
# Our own member of a service that was read, for what took further calls.
LOOKED_UP = "lookedUp"
# Our own member of a service that a preview has deployed: the ARN of its last real `revision`, and the `deployments`
# since then, each with its `status` and the values that it `sets`.
PREDICTED = "predictedDeployments"
REVISIONS_LIMIT = 20


def controller_of(service: Json) -> str:
    return dig(service, "deploymentController.type") or "ECS"


def primary_of(service: Json) -> Json:
    """The PRIMARY deployment. Empty for a service that has task sets instead."""
    return next((item for item in service.get("deployments", []) if item.get("status") == "PRIMARY"), {})


def revision_arn(service: Json, deployment: Json) -> str | None:
    """A service revision has the number of its deployment, ecs-svc/NUMBER."""
    if not (deployment.get("id") and service.get("clusterArn") and service.get("serviceName")):
        return None
    prefix, _kind, cluster = service["clusterArn"].partition(":cluster/")
    return f"{prefix}:service-revision/{cluster}/{service['serviceName']}/{deployment['id'].rpartition('/')[2]}"


def describe_revisions(aws: Reader, arns: list[str]) -> dict[str, Json]:
    """Those that AWS still has, by ARN."""
    requests = ({"serviceRevisionArns": batch} for batch in batches(dict.fromkeys(arns), REVISIONS_LIMIT))
    parts = aws.overlap(partial(describe, aws, "ecs:DescribeServiceRevisions", key="serviceRevisions"), requests)
    return {revision["serviceRevisionArn"]: revision for part in parts for revision in part}


def revision_settings(aws: Reader, service: Json) -> Json:
    predicted = service.get(PREDICTED, {})
    arn = predicted["revision"] if predicted else revision_arn(service, primary_of(service))
    revision = describe_revisions(aws, [arn]).get(arn, {}) if arn else {}
    for deployment in predicted.get("deployments", []):
        revision |= deployment["sets"]
    return pick(revision, *ON_REVISION)


def as_request(service: Json) -> Json:
    """The live service in the shape of CreateService."""
    renamed = given(role=service.get("roleArn"), cluster=name_of(service.get("clusterArn", "")) or None)
    if service.get("schedulingStrategy") == "DAEMON":
        # ECS reports the number of instances, and takes no count.
        service = without(service, "desiredCount")
    return service | pick(primary_of(service), *ON_DEPLOYMENT) | renamed | service.get(LOOKED_UP, {})


def as_result(service: Json) -> Json:
    return without(service, LOOKED_UP, PREDICTED) | {"tags": tags_of(service)}
