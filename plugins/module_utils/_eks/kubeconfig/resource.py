"""A cluster's entries in a kubeconfig on the host that runs the task."""

from __future__ import annotations

import re
import socket
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from pathlib import Path

from ..._core.aws.arns import is_arn, name_of
from ..._core.compare.fields import Field, Table
from ..._core.compare.plan import Desired, Disruption, Harm, Plan, Step
from ..._core.compare.rules import Rule
from ..._core.engine.options import create_only_paths, with_arns
from ..._core.engine.resource import Resource, State
from ..._core.errors import Failure
from ..._core.input.options import STATE, Option
from ..._core.preview.predictions import PLACEHOLDER
from ..._core.trees import Json, Live, Options, Request, Result, dig, given, pick
from ..._shared.references import ROLE
from ..common.child_kind import NAME_PATTERN
from ..common.reaching import reachable_cluster
from ..common.roles import ROLE_ARN
from . import files
from .entries import CURRENT, contexts_of, edited, named, summary
from .users import fetches_token, role_of, signs_in_alike

WRITE = "file:WriteKubeconfig"
# The prediction is the list of edits, so that none of the file's credentials is copied.
_EDITS = "file:kubeconfig"
_REFERENCES = Table(WRITE, Field("role_arn", str, "role", rule=Rule(refers=ROLE)))


def plan(desired: Desired, current: Live | None) -> Plan:
    """`current` has the `edit` that names the file and the cluster, and the file's `content`."""
    current = current or Live()
    edit, content = current["edit"] | desired.request, current["content"]
    changed = edited(content, edit)
    if not desired.absent:
        _check_assumed_role(desired, changed)
    if changed == content:
        return Plan()
    before, after = summary(content, edit["arn"]), summary(changed, edit["arn"])
    if desired.absent:
        step = Step(WRITE, edit, ["state"], perform=_write)
        return Plan([step], before, after, kind="update" if "cluster" in after else "delete")
    name = after["contexts"][edit["context"]]["user"]
    user = named(changed, "users")[name]
    effects = list(_disruptions(content, edit["context"], name, user))
    step = Step(WRITE, edit, _causes(desired, before, after), effects=effects, perform=_write)
    return Plan([step], before, after, kind="update" if "cluster" in before else "create")


def _check_assumed_role(desired: Desired, content: Json) -> None:
    """The same task must not give kubectl one identity in a new file, and another in a file that exists."""
    name = named(content, "contexts")[desired.request["context"]]["user"]
    role, own = desired.facts["assumed_role"], role_of(named(content, "users")[name])
    if not role or role == own:
        return
    cause = f"user '{name}' exists and assumes {own or 'no role'}"
    way_out = "Give role_arn to say which role kubectl assumes"
    if dig(desired.options, "assume_role.external_id"):
        cause, way_out = "aws eks get-token cannot send an external id", "Give a profile that assumes the role instead"
    raise Failure(
        f"kubectl would not sign in as {role} of assume_role, because {cause}. {way_out}."
        " If assume_role is only for this task's own calls, give create_only: [role_arn]."
    )


def _disruptions(content: Json, context: str, name: str, user: Json) -> Iterator[Disruption]:
    old = named(content, "users").get(name)
    if not old or signs_in_alike(old, user):
        return
    if others := [str(one) for one in contexts_of(content, "user", name) if one != context]:
        yield Harm("changes whom other contexts sign in as", names=others, way_out="Give each context its own user")
    if not fetches_token(old):
        yield Disruption("replaces a stored credential")


def _causes(desired: Desired, before: Json, after: Json) -> list[str]:
    name = desired.request["context"]

    def values(shown: Json) -> Json:
        context = shown.get("contexts", {}).get(name, {})
        user = shown.get("users", {}).get(str(context.get("user")), {})
        own = {"context": bool(context), "current": shown.get("current_context") == name}
        return shown.get("cluster", {}) | user | context | own

    old, new = values(before), values(after)
    options = ("context", "current", "namespace", "user", "role_arn", "profile", "proxy_url")
    return [option for option in options if option in desired.options and old.get(option) != new.get(option)] or [
        "name"
    ]


def _write(edit: Json) -> None:
    files.rewrite(Path(edit["path"]), partial(edited, edit=edit))


class Kubeconfig(Resource):
    NOUN = "Kubeconfig of EKS cluster"
    TABLE = Table(WRITE)
    HAS_CREATE_ONLY = True
    OPTIONS = {
        "state": STATE,
        "name": Option(str, required=True, aliases=("cluster_name",)),
        "path": Option(Path, aliases=("kubeconfig",)),
        "context": Option(str, aliases=("context_name", "alias")),
        "current": bool,
        "namespace": str,
        "user": Option(str, aliases=("user_alias",)),
        "role_arn": Option(str, aliases=("role",)),
        "proxy_url": str,
        "wait_timeout": Option(int, default=1200),
    }
    plan = staticmethod(plan)

    def validate(self) -> None:
        if not re.fullmatch(rf"(arn:[a-z-]+:eks:[\w-]+:\d{{12}}:cluster/)?{NAME_PATTERN[0]}", self.name):
            raise Failure(f"name must be a cluster's ARN, or {NAME_PATTERN[1]}.")
        self.refuse_blank("path", "the default kubeconfig would be changed")
        if self.absent:
            self.refuse_blank("context", "every context of the cluster would be removed")
        else:
            self.refuse_blank("role_arn", "kubectl could act with the caller's own rights")

    def request(self) -> Request:
        if not re.fullmatch(r"(https?|socks5)://\S+", self.options.get("proxy_url", "http://unset")):
            raise Failure("proxy_url must be a URL that begins with http://, https:// or socks5://.")
        if is_arn(role := self.options.get("role_arn", "")) and not re.fullmatch(ROLE_ARN, role):
            raise Failure("role_arn must be the name or ARN of an IAM role.")
        # What the task only connects with serves a new user, and never changes one that exists.
        defaults = given(profile=self.aws.profile, role=dig(self.options, "assume_role.role_arn"))
        profile = self.aws.profile if self.options.get("profile", "").strip() else None
        return Request(
            pick(self.options, "current", "namespace", "user")
            | given(role=role or None, proxy=self.options.get("proxy_url"), profile=profile, defaults=defaults or None)
        )

    def _context_name(self, current: Live) -> str:
        return self.options.get("context") or self.options.get("user") or current["edit"]["arn"]

    def _cluster(self) -> Live:
        """Entries must be removable after their cluster is gone, so a removal does not read it."""
        read = partial(reachable_cluster, self, self.name, "endpoint", "certificateAuthority.data")
        cluster = None if self.absent else self.aws.remembered("cluster", read)
        return cluster or Live(arn=self.name if is_arn(self.name) else self.aws.arn("eks", f"cluster/{self.name}"))

    def _paths(self) -> list[Path]:
        return files.candidates(self.options.get("path"), self.context.environment, self.context.folder)

    def _path_for(self, arn: str) -> Path:
        """Of several files, the first that has the cluster, or else the first."""
        paths = self._paths()
        having = (path for path in paths if arn in named(self._content(path), "clusters"))
        return paths[0] if len(paths) == 1 else next(having, paths[0])

    def _earlier_edits(self, path: Path) -> list[Json]:
        return dig(self.aws.predictions.one(_EDITS, str(path), None, socket.gethostname()), "edits") or []

    def _content(self, path: Path) -> Json:
        return reduce(edited, self._earlier_edits(path), files.load(path))

    def read(self, state: State) -> Live:
        arn = self._cluster()["arn"]
        # The file stays the same once a removal has taken the cluster out of it.
        path = Path(state.before["edit"]["path"]) if state.before else self._path_for(arn)
        removal = {"remove": True} | pick(self.options, "context") if self.absent else {}
        return Live(edit={"path": str(path), "arn": arn} | removal, content=self._content(path))

    def leaving_alone(self, paths: Sequence[str], current: Live) -> Options:
        if {"path", "context"} & set(paths):
            raise Failure("create_only cannot name path or context, which say where the entries are.")
        if self._context_name(current) not in named(current["content"], "contexts"):
            return self.options
        return super().leaving_alone(paths, current) | {"context": self._context_name(current)}

    def look_up(self, request: Request, current: Live | None) -> Desired:
        cluster, current = self._cluster(), current or Live()
        # A cluster whose control plane runs on an Outpost knows itself by its id.
        local = "outpostConfig" in cluster and not dig(cluster, "outpostConfig.etcdInstanceType")
        request |= {
            "context": self._context_name(current),
            "server": cluster.get("endpoint") or PLACEHOLDER,
            "certificate": dig(cluster, "certificateAuthority.data") or PLACEHOLDER,
            "target": ["--cluster-id", cluster.get("id", PLACEHOLDER)]
            if local
            else ["--cluster-name", name_of(self.name)],
        }
        if dig(self.options, "assume_role.external_id"):
            # `aws eks get-token` cannot send one, so the role would not work.
            request["defaults"].pop("role", None)
        self._refuse_shadowed(request, Path(current["edit"]["path"]))
        is_settled = "role_arn" in (*self.options, *create_only_paths(self))
        facts = {"assumed_role": None if is_settled else dig(self.options, "assume_role.role_arn")}
        return Desired(self.options, with_arns(self, _REFERENCES, request), facts)

    def _refuse_shadowed(self, request: Request, own: Path) -> None:
        """Of the files in KUBECONFIG, kubectl believes the first that sets a name or the current context."""
        paths, context = self._paths(), request["context"]
        for path in paths[: paths.index(own)]:
            content = self._content(path)
            is_outvoted = request.get("current") and (content.get(CURRENT) or context) != context
            if is_outvoted or context in named(content, "contexts"):
                what = "the current context" if is_outvoted else f"context '{context}'"
                raise Failure(
                    f"kubectl takes {what} from {path}, which comes before {own} in KUBECONFIG. "
                    "Give the file to change as path."
                )

    def check(self, plan: Plan, state: State) -> None:
        if problem := files.obstacle(Path(plan.steps[0].params["path"])):
            self.fail_or_warn(problem)

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live:
        edit = plan.steps[0].params
        edits = [*self._earlier_edits(Path(edit["path"])), edit]
        self.aws.predictions.record(_EDITS, edit["path"], Live(edits=edits), socket.gethostname())
        return self.read(state)

    def result(self, state: State) -> Result:
        content, request = dig(state.current, "content") or {}, state.desired.request
        return Result(
            given(
                # Not `path`, beside which Ansible adds the facts of the file on the ordinary path only.
                kubeconfig=dig(state.current, "edit.path"),
                cluster_arn=dig(state.current, "edit.arn"),
                current_context=str(content.get(CURRENT) or ""),
                context=request.get("context"),
                server=request.get("server"),
            )
        )
