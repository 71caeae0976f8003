"""An access entry: what one IAM principal is, and may do, in a cluster."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from ..._core.aws.arns import check_identity, check_region, is_arn
from ..._core.aws.reader import Reader
from ..._core.compare.fields import options_of, request_of
from ..._core.compare.plan import Desired, Effect, Plan, Step, retrying
from ..._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update
from ..._core.compare.references import Address
from ..._core.engine.resource import State
from ..._core.errors import AwsError, Failure, KnownError
from ..._core.kinds.draft import Draft
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Live, Request, Result, dig, pick, without
from ..cluster.kind import CLUSTER
from ..common.child import CHILD_OPTIONS, ClusterChild, cluster_in
from ..common.child_kind import CLUSTER_NOT_READY
from ..common.role_users import managed_statuses
from ..common.roles import lacks_path, same_role
from .kind import (
    ACCESS_ENTRY,
    DELETE,
    SERVICE_LINKED,
    TABLE,
    UPDATE,
    WITHOUT_POLICIES,
    is_standard,
    scopes_of,
    takes_entries,
)
from .lockout import ADMIN_POLICY, lockouts, of_creation
from .policies import (
    OPTION,
    POLICIES,
    REVOKES,
    SCOPES,
    check_policies_exist,
    partition_of,
    plan_policies,
    read_scopes,
    shown,
    wanted_scopes,
)

GROUPS = "kubernetesGroups"
_RESERVED_USERNAMES = ("system:", "eks:", "aws:", "amazon:", "iam:")
# IAM takes a while to spread a new role.
_NEW_PRINCIPAL = KnownError("InvalidParameterException", "invalid principal", retry_for=120)


def plan(desired: Desired, current: Live | None) -> Plan:
    identity = ACCESS_ENTRY.identity(current or desired.request)
    if desired.absent and current is None:
        return Plan()
    if SERVICE_LINKED in identity["principalArn"] and (current is None or desired.absent):
        raise Failure("principal_arn is a service-linked role, whose entry only AWS makes and deletes.")
    if desired.absent and current:
        return plan_deletion(TABLE, current, [Step(DELETE, identity, ["state"], effects=[REVOKES])])
    scopes = desired.request.get(SCOPES)
    entry_type = desired.request.get("type") or dig(current, "type") or "STANDARD"
    desired = replace(desired, request=_for_type(desired.request, entry_type))
    _refuse_reserved_names(desired.request, current or Live())
    if current is None:
        policies = plan_policies(identity, scopes or {}, {})
        return plan_creation(TABLE, desired, _create) + replace(policies, before={})
    changes = changes_in_place(TABLE, desired, current)
    # The call sets both members, so the one that does not change is sent too.
    request = identity | pick(current, "username", GROUPS) | request_of(changes)
    # Role bindings name the user and the groups, so losing either can lose rights.
    revokes = request.get("username") != current.get("username") or set(current.get(GROUPS, [])) - set(
        request.get(GROUPS, [])
    )
    steps = [Step(UPDATE, request, options_of(changes), effects=[REVOKES] if revokes else [])] if changes else []
    entry = plan_update(TABLE, desired, current, changes, steps)
    return entry if scopes is None else entry + plan_policies(identity, scopes, current[SCOPES])


def _create(request: Request, options: list[str]) -> list[Step]:
    return [Step(TABLE.action, request, options, retrying(_NEW_PRINCIPAL, CLUSTER_NOT_READY))]


class AccessEntry(ClusterChild):
    KIND = ACCESS_ENTRY
    OPTIONS = TABLE.options() | CHILD_OPTIONS | {OPTION: POLICIES}
    plan = staticmethod(plan)

    @classmethod
    def for_export(cls, aws: Reader, found: list[Live]) -> Iterable[Live]:
        return aws.overlap(lambda entry: entry | {SCOPES: scopes_of(aws, entry)}, found)

    @classmethod
    def exported(cls, draft: Draft) -> None:
        draft.omit(*(["type"] if is_standard(draft.live) else ["username", "kubernetes_groups"]))
        # EKS gives an entry such a name by itself.
        if re.match(r"arn:[a-z-]+:(sts|iam)::|system:|eks:", draft.live.get("username", "")):
            draft.omit("username")
        draft.options[OPTION] = shown(draft.live[SCOPES]) or None

    @property
    def name(self) -> str:
        return self.options["principal_arn"]

    @property
    def _principal(self) -> str:
        """A name is that of a role in the task's own account."""
        return self.name if is_arn(self.name) else self.aws.arn("iam", f"role/{self.name}")

    @property
    def address(self) -> Address:
        return ACCESS_ENTRY.address(self._principal, self.parent)

    def validate(self) -> None:
        check_region(self.options["cluster_name"], self.aws.region, "cluster_name")
        if not re.fullmatch(r"arn:[a-z-]+:iam::\d{12}:(root|(role|user)/.+)|[\w+=,.@-]+", self.name):
            raise Failure(
                "principal_arn must be the ARN of an IAM role or user, or a role's name. A session's will not do."
            )

    def request(self) -> Request:
        # `look_up` knows the partition, but bad policies should fail before any call.
        wanted_scopes(self.options.get(OPTION, []), "aws")
        return super().request()

    def read(self, state: State) -> Live | None:
        try:
            entry = self._find()
        except AwsError as error:
            # Even a read is refused until the cluster runs.
            if error.code != "InvalidRequestException" or not (error.among([CLUSTER_NOT_READY]) or self._is_unready()):
                raise
            return None
        if entry:
            cluster_arn = entry[TABLE.arn].replace(":access-entry/", ":cluster/").partition("/")[0]
            check_identity(self.options["cluster_name"], f"{cluster_arn}/{self.parent}", "cluster_name")
        if entry is None or self.absent or OPTION not in self.options or SCOPES in entry:
            return entry
        scopes = read_scopes(self.aws, self.parent, entry["principalArn"])
        return None if scopes is None else entry | {SCOPES: scopes}

    def _find(self) -> Live | None:
        entry = ACCESS_ENTRY.read(self.aws, self._principal, self.parent)
        if entry is None and lacks_path(self._principal):
            # The entries tell the path even if IAM no longer has the role.
            with self.advisory("look for the role's entry under another path"):
                principal = same_role(self._principal, ACCESS_ENTRY.listed(self.aws, self.parent))
                return ACCESS_ENTRY.read(self.aws, principal, self.parent) if principal else None
        return entry

    def _is_unready(self) -> bool:
        with self.advisory("look at the cluster"):
            cluster = CLUSTER.read(self.aws, self.parent) or Live()
            return cluster.get("status") not in ("ACTIVE", "UPDATING") or not takes_entries(cluster)
        return False

    def look_up(self, request: Request, current: Live | None) -> Desired:
        request = super().look_up(request, current).request
        if OPTION in self.options:
            request[SCOPES] = wanted_scopes(self.options[OPTION], partition_of(self._principal))
        return Desired(self.options, request)

    def incompatibility(self, cluster: Live, plan: Plan) -> str | None:
        if takes_entries(cluster):
            return None
        return (
            "the cluster's authentication mode is CONFIG_MAP, which has no access entries. "
            "Set its access_config.authentication_mode to API_AND_CONFIG_MAP first."
        )

    def check_further(self, plan: Plan, state: State, cluster: Live) -> None:
        with self.advisory("check the names of the access policies"):
            check_policies_exist(self.aws, plan)

    def effects(self, step: Step, state: State) -> Iterable[Effect]:
        if step.action == TABLE.action:
            return of_creation(self, step, cluster_in(state))
        return lockouts(self, step, state.current) if state.current else ()

    def busy(self, state: State) -> str | None:
        """Nodes need their entry while they drain."""
        if self.absent and state.current and not is_standard(state.current):
            for title, status in managed_statuses(self.aws, self.parent, state.current["principalArn"]).items():
                if status == "DELETING":
                    return f"{title} is DELETING"
        return super().busy(state)

    def completed(self, after: Live, plan: Plan, state: State) -> Live:
        if plan.kind == "create":
            groups = [] if is_standard(after) else [PLACEHOLDER]
            after = Live({"type": "STANDARD", "username": PLACEHOLDER, GROUPS: groups, SCOPES: {}} | after)
        return after | pick(state.desired.request, SCOPES)

    def snake(self, current: Live) -> Result:
        policies = {OPTION: shown(current[SCOPES])} if SCOPES in current and OPTION in self.options else {}
        return super().snake(current) | policies


def _refuse_reserved_names(request: Request, current: Live) -> None:
    """AWS gives such names itself, so those that the entry already has may be repeated."""
    username = request.get("username", "")
    if username.startswith(_RESERVED_USERNAMES) and username != current.get("username"):
        raise Failure(f"username must be a name that begins with none of {' '.join(_RESERVED_USERNAMES)}")
    for index, group in enumerate(request.get(GROUPS, [])):
        if group.startswith("system:") and group not in current.get(GROUPS, []):
            raise Failure(
                f"kubernetes_groups[{index}] must be a name that does not begin with system:."
                f" In place of system:masters, give {ADMIN_POLICY} in {OPTION}."
            )


def _for_type(desired: Request, entry_type: str) -> Request:
    """The members of the entry itself, once they are known to suit its type."""
    if entry_type == "STANDARD":
        return without(desired, SCOPES)
    # A description that was pasted has the names that EKS gave the entry.
    names = [desired.get("username", ""), *desired.get(GROUPS, [])]
    if any(name and not name.startswith(("system:", "eks:")) for name in names):
        raise Failure(f"an entry of type {entry_type} takes no username or kubernetes_groups: EKS sets them.")
    if desired.get(SCOPES) and entry_type in WITHOUT_POLICIES:
        raise Failure(f"an entry of type {entry_type} takes no {OPTION}.")
    return without(desired, SCOPES, GROUPS, "username")
