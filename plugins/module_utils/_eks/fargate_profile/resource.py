"""A Fargate profile, of which only the tags can change."""

from __future__ import annotations

from ..._core.aws.arns import check_region
from ..._core.aws.reader import Reader
from ..._core.compare.plan import Desired, Disruption, Plan, Step, retrying
from ..._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update
from ..._core.engine.resource import State
from ..._core.engine.task import Context
from ..._core.errors import Failure, KnownError
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Options, Request, Result, dig, given, pick
from ..._shared.cloudcontrol import CloudResource, cloud_options
from ..common.child import CHILD_OPTIONS, cluster_in, refuse_failed
from ..common.child_kind import NOT_YET
from ..common.node_owner import NodeOwner
from ..common.roles import preview_trust
from ..common.subnets import preview_fargate_subnets
from .kind import FARGATE_PROFILE, TABLE

# IAM takes a while to spread a new role.
_NEW_ROLE = KnownError("InvalidParameterException", "Misconfigured PodExecutionRole Trust Policy", retry_for=120)


def plan(desired: Desired, current: Live | None) -> Plan:
    if current is None:
        return Plan() if desired.absent else plan_creation(TABLE, desired, _create)
    if desired.absent:
        identity = FARGATE_PROFILE.identity(current)
        step = Step("eks:DeleteFargateProfile", identity, ["state"], retrying(*NOT_YET), [Disruption("stops its pods")])
        return plan_deletion(TABLE, current, [step])
    refuse_failed(current)
    return plan_update(TABLE, desired, current, changes_in_place(TABLE, desired, current), [])


def _create(request: Request, options: list[str]) -> list[Step]:
    if request["fargateProfileName"].startswith("eks-"):
        raise Failure("name cannot begin with eks-, which AWS reserves.")
    return [Step(TABLE.action, request, options, retrying(*NOT_YET, _NEW_ROLE))]


class FargateProfile(NodeOwner, CloudResource):
    KIND = FARGATE_PROFILE
    ROLE_MEMBER = "podExecutionRoleArn"
    TYPE_NAME = "AWS::EKS::FargateProfile"
    OPTIONS = TABLE.options() | CHILD_OPTIONS | cloud_options() | {"identifier": str}
    plan = staticmethod(plan)

    def __init__(self, options: Options, aws: Reader, context: Context) -> None:
        cluster, _bar, name = options.get("identifier", "").partition("|")
        named = given(cluster_name=cluster.strip() or None, name=name.strip() or None)
        super().__init__(Options(named | options), aws, context)

    @property
    def identifier(self) -> str:
        return f"{self.parent}|{self.name}"

    def validate(self) -> None:
        if identifier := self.options.get("identifier"):
            parts = [part.strip() for part in identifier.split("|")]
            if len(parts) != 2 or not all(parts):
                raise Failure(f"identifier must have the form cluster|profile, not '{identifier[:300]}'.")
            if parts != [self.parent, self.name]:
                raise Failure(f"identifier is '{identifier}', but cluster_name and name say '{self.identifier}'.")
        if not self.parent:
            raise Failure("cluster_name or identifier is required.")
        if not self.name and self.options["state"] != "list":
            raise Failure("name or identifier is required, except with state: list.")

    def read_all(self) -> list[Live]:
        check_region(self.options["cluster_name"], self.aws.region, "cluster_name")
        return FARGATE_PROFILE.all(self.aws, self.parent)

    def look_up(self, request: Request, current: Live | None) -> Desired:
        is_missing = self.LIFECYCLE.unless_deleting(current) is None
        if is_missing and self.options.keys() & {"identifier", "role_arn", "selectors"} == {"identifier"}:
            raise Failure("it does not exist, and identifier alone only finds one.")
        if request.get("subnets") == []:
            # AWS would fill in the cluster's, and the next run would then see a difference.
            raise Failure("subnets cannot be empty. Omit it to use the cluster's subnets.")
        return super().look_up(request, current)

    def check_further(self, plan: Plan, state: State, cluster: Live) -> None:
        if plan.kind == "create" and self.context.check_mode:
            vpc = cluster.get("resourcesVpcConfig", {})
            preview_trust(self, plan.sets["podExecutionRoleArn"], "eks-fargate-pods.amazonaws.com")
            preview_fargate_subnets(self, plan.sets.get("subnets") or vpc.get("subnetIds", []), vpc.get("vpcId"))

    def completed(self, after: Live, plan: Plan, state: State) -> Live:
        if plan.kind == "create":
            self.predict_entry(after, "FARGATE_LINUX", state)
        return Live({"subnets": dig(cluster_in(state), "resourcesVpcConfig.subnetIds") or [PLACEHOLDER]} | after)

    def entry(self, current: Live) -> Json:
        profile = self.snake(current)
        properties = pick(profile, "cluster_name", "fargate_profile_name", "pod_execution_role_arn", "subnets", "tags")
        selectors = [_with_label_pairs(selector) for selector in profile.get("selectors", [])]
        return {
            "identifier": f"{current['clusterName']}|{current[self.KIND.key]}",
            "properties": properties | {"arn": current.get(self.TABLE.arn), "selectors": selectors},
        }

    def result(self, state: State) -> Result:
        return super().result(state) | CloudResource.result(self, state)


def _with_label_pairs(selector: Json) -> Json:
    pairs = [{"key": key, "value": value} for key, value in selector.get("labels", {}).items()]
    return pick(selector, "namespace") | ({"labels": pairs} if pairs else {})
