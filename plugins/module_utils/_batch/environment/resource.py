"""A Batch compute environment."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from ..._core.aws.arns import check_region, is_arn, same_resource
from ..._core.aws.reader import Reader
from ..._core.compare.plan import Desired, Disruption, Harm, Plan, Step
from ..._core.compare.rules import overlay
from ..._core.engine.resource import State
from ..._core.engine.task import Task
from ..._core.engine.waiting import wait_options
from ..._core.errors import AwsError, Failure, KnownError
from ..._core.input.options import STATE, Option
from ..._core.kinds.draft import Draft
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Options, Request, Result, dig, pick, put, without
from ..._shared.network import resolve_security_groups
from ..common.resource import BatchResource
from ..common.workload import Count, PlacedJobs
from ..job_queue.kind import QUEUE, environments_of
from .changes import default_images, refuse_pinned_image, vcpus_above_maximum
from .checks import PROVIDER_NETWORK, SERVICE_LINKED_PATH, SERVICE_LINKED_ROLE, grace_minutes, is_service_linked
from .draining import is_marked
from .kind import (
    CLEARABLE,
    EC2,
    ENVIRONMENT,
    FARGATE,
    FIELDS,
    INSTANCE_OPTIONS,
    LATEST_IMAGE,
    REFRESH,
    RESOURCES,
    TABLE,
    image_configurations,
    type_of,
)
from .launch_templates import NO_TEMPLATE, adopt_live_references
from .plan import HAS_QUEUE, REFRESHED, REPLACES_INSTANCES, TO_LATEST, plan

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


def _check_references(task: Task, request: Json) -> None:
    """Batch takes a wrong reference in a create or update request, and only later turns INVALID."""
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


class ComputeEnvironment(BatchResource):
    KIND = ENVIRONMENT
    OPTIONS = (
        TABLE.options()
        | {"state": STATE, "clear": Option([str], choices=CLEARABLE), LATEST_IMAGE: bool, REFRESH: bool, "drain": bool}
        | wait_options(None)
    )
    TIMEOUT = 1800
    WORKLOAD = PlacedJobs
    DISABLING = Disruption("stops starting jobs")
    plan = staticmethod(plan)

    @classmethod
    def for_export(cls, aws: Reader, found: list[Live]) -> Iterable[Live]:
        """One that is being drained is disabled only until the drain ends."""
        return [environment | {"state": "ENABLED"} if is_marked(environment) else environment for environment in found]

    @classmethod
    def exported(cls, draft: Draft) -> None:
        # Batch moves the count as jobs come and go.
        draft.omit("desiredv_cpus")
        if draft.live.get("type") != "UNMANAGED" and is_service_linked(draft.live.get("serviceRole")):
            draft.omit("service_role")
        if dig(draft.options, "launch_template.launch_template_name"):
            draft.omit("launch_template.launch_template_id")

    def validate(self) -> None:
        if self.absent:
            return
        if self.options.get(REFRESH) and self.options.get(LATEST_IMAGE) is False:
            raise Failure(f"{REFRESH}: true contradicts {LATEST_IMAGE}: false.")
        may_replace = self.options.get(REFRESH) or pick(self.options, *INSTANCE_OPTIONS, "clear")
        if self.options.get(LATEST_IMAGE) and not may_replace:
            raise Failure(
                f"{LATEST_IMAGE} has no effect, since no option of this task could replace instances."
                f" Give {REFRESH}: true to move them to the newest image."
            )

    def request(self) -> Request:
        request = TABLE.request(self.options)
        cluster = "eks_configuration.eks_cluster_arn"
        check_region(dig(self.options, cluster) or "", self.aws.region, cluster)
        for name in self.options.get("clear", []):
            if name in self.options:
                raise Failure(f"{name} is both given and listed in clear.")
            put(request, FIELDS[name].path, "")
        return request

    def read(self, state: State) -> Live | None:
        current = super().read(state)
        if not (current and self.options.get(REFRESH)):
            return current
        sent = [write.step for write in state.writes] + [step for step, error in state.refusals if error.uncertain]
        has_begun = self.LIFECYCLE.in_transition(current) and any(map(_asks_for_latest_image, sent))
        return current | {REFRESHED: True} if has_begun or REFRESHED in (state.current or {}) else current

    def leaving_alone(self, paths: Sequence[str], current: Live) -> Options:
        options = super().leaving_alone(paths, current)
        return options | {"clear": [name for name in options.get("clear", []) if name not in paths]}

    def look_up(self, request: Request, current: Live | None) -> Desired:
        for subnets, groups in (("subnets", "security_group_ids"), PROVIDER_NETWORK):
            resolve_security_groups(self, request, current, FIELDS[groups].path, FIELDS[subnets].path)
        path = FIELDS["launch_template"].path
        adopt_live_references(self, dig(request, path) or {}, dig(current, path) or {})
        desired = super().look_up(request, current)
        if current is None and type_of(request) in EC2:
            refuse_pinned_image(self.options, request)
            # A new environment gets the newest image.
            return replace(desired, options=without(self.options, REFRESH))
        return desired

    def check(self, plan: Plan, state: State) -> Json:
        leaving = self.absent and self._check_queues()
        for step in plan.steps:
            _check_references(self, step.params)
        return super().check(plan, state) | {"queue_is_leaving": bool(leaving)}

    def ends_jobs(self, step: Step) -> bool:
        return super().ends_jobs(step) or REPLACES_INSTANCES in step.effects

    def stops_work(self, request: Json) -> bool:
        return super().stops_work(request) or dig(request, f"{RESOURCES}.maxvCpus") == 0

    def loss_of(self, count: Count, step: Step, state: State) -> Disruption:
        current = state.current or Live()
        if self.absent:
            if type_of(current) in FARGATE and count.exact:
                raise Failure(
                    f"it has {count.of('running')}, and on Fargate a deletion would only turn it INVALID."
                    " Give drain: true to let them finish, or terminate them first."
                )
            return super().loss_of(count, step, state)
        if dig(state.desired.request, "updatePolicy.terminateJobsOnUpdate"):
            return Disruption("ends running jobs", count.jobs)
        causes = [name for name in step.options if name in INSTANCE_OPTIONS]
        cause = f"Changing {', '.join(causes)}" if causes else REFRESH
        grace = grace_minutes(current | pick(step.params, "updatePolicy"))
        when = f"ends the jobs that still run after {grace} minutes" if grace else "ends their jobs at once"
        way_out = f"{cause} replaces the instances, which {when}. Give drain: true to let them finish"
        return Harm(super().loss_of(count, step, state).kind, count.jobs, way_out=way_out)

    def timeout(self, plan: Plan, state: State) -> float:
        # An update ends only when the jobs on the old instances have had their time.
        on_ec2 = not self.absent and type_of(state.current or {}) in EC2
        grace = grace_minutes(overlay(pick(state.desired.request, "updatePolicy"), state.current)) if on_ec2 else 0
        return super().timeout(plan, state) + 60 * grace

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        return super().predict(after and _as_aws_would_show(self.aws, after, plan), plan, state)

    def busy(self, state: State) -> str | None:
        return super().busy(state) or (self._check_queues() if state.findings.get("queue_is_leaving") else None)

    def left_to_drain(self, state: State) -> str | None:
        count = vcpus_above_maximum(state.desired.request, state.current or {})
        return super().left_to_drain(state) or (f"{count} vCPUs" if count else None)

    def recover(self, error: AwsError, step: Step, state: State) -> None:
        if error.among([HAS_QUEUE]):
            self._check_queues()

    def explain(self, failure: Failure, step: Step | None, state: State) -> None:
        super().explain(failure, step, state)
        is_disabled = state.writes and state.writes[-1].step.params.get("state") == "DISABLED"
        if step and is_disabled and not self.absent and state.desired.request.get("state") != "DISABLED":
            failure.message += " It stays DISABLED. To enable it again, give compute_environment_state: ENABLED."

    def result(self, state: State) -> Result:
        return super().result(replace(state, current=state.current and without(state.current, REFRESHED)))

    def _check_queues(self) -> str | None:
        """Fail over queues that use the environment. Those that are being deleted are something to wait for."""
        users = {}
        # AWS itself refuses to delete one that is in use.
        with self.advisory("check whether a job queue uses it"):
            users = {
                QUEUE.name_of(queue): queue.get("status")
                for queue in QUEUE.all(self.aws)
                if any(same_resource(self.name, reference) for reference in environments_of(queue))
            }
        if staying := ", ".join(f"'{name}'" for name, status in users.items() if status != "DELETING"):
            self.refuse_obstacle(
                f"it is used by job queue {staying}. Delete the queue, or move it to another environment."
            )
        return f"job queue '{min(users)}' is DELETING" if users else None


def _asks_for_latest_image(step: Step) -> bool:
    return bool(dig(step.params, f"{RESOURCES}.{TO_LATEST}"))


def _as_aws_would_show(aws: Reader, after: Live, plan: Plan) -> Live:
    on_eks = "eksConfiguration" in after
    role = after.get("serviceRole", SERVICE_LINKED_ROLE)
    if not is_arn(role):
        path = SERVICE_LINKED_PATH if role == SERVICE_LINKED_ROLE else role
        after["serviceRole"] = aws.arn("iam", f"role/{path.lstrip('/')}")
    if plan.kind == "create":
        after |= {"uuid": PLACEHOLDER, "containerOrchestrationType": "EKS" if on_eks else "ECS"}
        after |= {} if on_eks else {"ecsClusterArn": PLACEHOLDER}
    elif after.get("status") == "INVALID" and plan.sets.keys() - {"state", "tags"}:
        # An update is how one is repaired. Whether it works shows only in the real run.
        after |= {"status": "VALID", "statusReason": ""}
    if "updatePolicy" in after:
        after["updatePolicy"] = FIELDS["update_policy"].cleared | after["updatePolicy"]
    if type_of(after) in EC2:
        after[RESOURCES] = _instances(after)
    if any(map(_asks_for_latest_image, plan.steps)):
        for image in image_configurations(after):
            image |= {"batchImageStatus": "LATEST"} if "batchImageStatus" in image else {}
    return after


def _instances(environment: Json) -> Json:
    kept = {member: value for member, value in environment[RESOURCES].items() if value not in ("", NO_TEMPLATE)}
    resources: Json = {"minvCpus": 0, "tags": {}, "ec2Configuration": default_images(environment)} | kept
    desired = max(resources.get("desiredvCpus", 0), resources["minvCpus"])
    return resources | {"desiredvCpus": min(desired, resources.get("maxvCpus", desired))}
