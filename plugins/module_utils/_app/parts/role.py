"""An application's IAM roles, each with one inline policy."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator

from ..._core.aws.reader import Reader
from ..._core.compare.plan import Desired, Step
from ..._core.engine.resource import State
from ..._core.errors import KnownError
from ..._core.iam.facts import Need, calls
from ..._core.trees import Json, Live, dig
from ..names import role_name
from .part import Part, mark_in, mark_tags, part_kind

PURPOSES = ("execution", "task", "scheduler")
POLICY_NAME = "gantry-aws-app"
# IAM takes a few seconds to spread a policy, and gives no sign when it has.
SPREAD_SECONDS = 10
_PUT = "iam:PutRolePolicy"
_NO_ROLE = KnownError("NoSuchEntity")
_ROLE = "iam:role/{RoleName}"


def _find(aws: Reader, app: str, names: Collection[str] | None) -> Iterator[Live]:
    names = names or [role_name(app, purpose, aws.region) for purpose in PURPOSES]
    return filter(None, aws.overlap(lambda name: _read(aws, name), names))


def _read(aws: Reader, name: str) -> Live | None:
    role = dig(aws.find("iam:GetRole", {"RoleName": name}, _NO_ROLE), "Role")
    if role is None:
        return None
    policy = aws.find("iam:GetRolePolicy", {"RoleName": name, "PolicyName": POLICY_NAME}, _NO_ROLE)
    # botocore has parsed both documents.
    settings = {
        "trust": dig(role, "AssumeRolePolicyDocument.Statement"),
        "permissions": dig(policy, "PolicyDocument.Statement"),
    }
    return Live(name=name, arn=role["Arn"], mark=mark_in(role.get("Tags")), settings=settings)


def document(statements: list[Json]) -> str:
    return json.dumps({"Version": "2012-10-17", "Statement": statements}, separators=(",", ":"))


class Role(Part):
    KIND = part_kind(
        "iam:role",
        "IAM role",
        _find,
        calls("iam:CreateRole", _ROLE, also=[Need("iam:TagRole", [_ROLE])], later="iam:GetRole GetRolePolicy"),
        calls(f"{_PUT} GetRolePolicy DeleteRolePolicy UpdateAssumeRolePolicy DetachRolePolicy", _ROLE),
        calls("iam:DeleteRole ListRolePolicies", _ROLE),
        races=("EntityAlreadyExists", "NoSuchEntity"),
    )
    # `used_at_once` says that a one-off task follows, which would not be started again as a service's tasks are.
    OPTIONS = Part.OPTIONS | {"used_at_once": bool}
    ARN = ("iam", "role/{name}")
    SET_AFTERWARDS = ("permissions",)

    def read(self, state: State) -> Live | None:
        """IAM deletes no role that has a policy, so a deletion must know those that others have added."""
        live = super().read(state)
        if not (live and self.absent):
            return live
        role = {"RoleName": self.name}
        attached = self.aws.items("iam:ListAttachedRolePolicies", role, "AttachedPolicies", _NO_ROLE)
        inline = self.aws.items("iam:ListRolePolicies", role, "PolicyNames", _NO_ROLE)
        # In a preview, IAM does not list a policy that an earlier task would put.
        own = [POLICY_NAME] if dig(live, "settings.permissions") else []
        names = sorted({*own, *(name for name in inline if name != POLICY_NAME)})
        return live | {"attached": [policy["PolicyArn"] for policy in attached], "inline": names}

    @staticmethod
    def creation(name: str, desired: Desired) -> Step:
        trust = document(desired.request["trust"])
        return Step("iam:CreateRole", {"RoleName": name, "AssumeRolePolicyDocument": trust, "Tags": mark_tags(desired)})

    @staticmethod
    def changes(live: Live, desired: Desired, differing: Collection[str]) -> Iterator[Step]:
        role, wanted = {"RoleName": live["name"]}, desired.request
        if "trust" in differing:
            yield Step("iam:UpdateAssumeRolePolicy", role | {"PolicyDocument": document(wanted["trust"])}, ["trust"])
        if "permissions" in differing and wanted["permissions"]:
            policy = {"PolicyName": POLICY_NAME, "PolicyDocument": document(wanted["permissions"])}
            yield Step(_PUT, role | policy, ["permissions"])
        elif "permissions" in differing:
            yield Step("iam:DeleteRolePolicy", role | {"PolicyName": POLICY_NAME}, ["permissions"])

    @staticmethod
    def deletion(live: Live) -> Iterator[Step]:
        role = {"RoleName": live["name"]}
        yield from (Step("iam:DetachRolePolicy", role | {"PolicyArn": arn}) for arn in live["attached"])
        yield from (Step("iam:DeleteRolePolicy", role | {"PolicyName": name}) for name in live["inline"])
        yield Step("iam:DeleteRole", role)

    def follow(self, step: Step, reply: Json, state: State) -> object | None:
        if step.action != _PUT or not (self.options.get("used_at_once") and self.options.get("wait")):
            return super().follow(step, reply, state)
        spread = self.waiter.elapsed() + SPREAD_SECONDS
        return lambda: "IAM is spreading its policy" if self.waiter.elapsed() < spread else None
