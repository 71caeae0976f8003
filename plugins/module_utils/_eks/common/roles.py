"""IAM roles as EKS needs them: with their path, which aws-auth leaves out, and trusting the right service."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..._core.aws.arns import account_of, is_arn, name_of
from ..._core.aws.reader import Reader
from ..._core.compare.fields import each_reference, references_in
from ..._core.compare.references import Reference
from ..._core.engine.resource import Resource
from ..._core.engine.task import Task
from ..._core.errors import Failure, KnownError
from ..._core.trees import Json, Request
from ..._shared.references import ROLE

ROLE_ARN = r"arn:[a-z-]+:iam::\d{12}:role/\S+"


def read_role(aws: Reader, arn: str) -> Json | None:
    """The role of that name in the caller's account."""
    reply = aws.find("iam:GetRole", {"RoleName": name_of(arn)}, KnownError("NoSuchEntity"))
    return None if reply is None else reply.get("Role", {})


def without_path(principal: str) -> str:
    return re.sub(r":role/.*/", ":role/", principal)


def lacks_path(reference: str) -> bool:
    return bool(re.fullmatch(ROLE_ARN, reference)) and reference == without_path(reference)


def same_role(role: str, others: Iterable[str]) -> str | None:
    """Of the other ARNs, the one of that account and name. IAM's names are unique whatever their path and case."""
    return next((arn for arn in others if without_path(arn).lower() == role.lower()), None)


def with_role_paths(task: Resource, request: Request, live: Json) -> Request:
    """The request with each role's ARN as IAM has it. One that cannot be looked up stays, for EKS to judge."""

    def completed(reference: Reference, role: str) -> str:
        # An ARN that the task does not hold has come from IAM.
        if reference is not ROLE or not lacks_path(role) or role not in str(task.options):
            return role
        if in_use := same_role(role, (value for _reference, value in references_in(task.TABLE, live))):
            return in_use
        with task.advisory("look up the role's path"):
            found = read_role(task.aws, role) or {}
            return same_role(role, [found.get("Arn", "")]) or role
        return role

    return each_reference(task.TABLE, request, completed)


def check_role_account(role: str, cluster: Json, way_out: str = "") -> None:
    if is_arn(role) and "arn" in cluster and account_of(role) != account_of(cluster["arn"]):
        raise Failure(f"role_arn must be in the cluster's account. {way_out}".strip())


def preview_trust(task: Task, role_arn: str, service: str) -> None:
    """Only check mode looks: a real run gets EKS's own verdict, and another collection may mend the role first."""
    if not (task.context.check_mode and re.fullmatch(ROLE_ARN, role_arn)):
        return
    name = name_of(role_arn)
    with task.advisory("check the role's trust policy"):
        role = task.require(f"role '{name}'", lambda: read_role(task.aws, role_arn)) or {}
        if role.get("Arn", role_arn) != role_arn:
            task.fail_or_warn(f"the role is given as {role_arn}, but IAM has {role['Arn']}.")
        elif service not in str(role.get("AssumeRolePolicyDocument") or service):
            task.fail_or_warn(f"role '{name}' does not trust {service}. A real run needs that.")
