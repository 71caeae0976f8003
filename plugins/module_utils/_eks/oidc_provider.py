"""A cluster's OpenID Connect provider in IAM, through which service accounts assume roles."""

from __future__ import annotations

import re
from dataclasses import replace

from .._core.aws.reader import Reader
from .._core.compare.fields import Field, Table
from .._core.compare.plan import Desired, Disruption, Harm, Plan, Policy, Step, retrying
from .._core.compare.planning import changes_in_place, plan_changes, plan_creation, plan_deletion, plan_tags
from .._core.compare.rules import Rule
from .._core.compare.tags import Tagging, as_pairs, from_pairs
from .._core.engine.resource import Kept, State
from .._core.engine.waiting import wait_options
from .._core.errors import Failure, KnownError
from .._core.iam.facts import Need, calls
from .._core.input.options import STATE, Option
from .._core.kinds.draft import Draft
from .._core.kinds.kind import Kind, Lifecycle
from .._core.preview.predictions import PLACEHOLDER
from .._core.trees import Json, Live, Request, Result, dig, given, without
from .cluster.kind import CLUSTER, read_cluster
from .common.reaching import reachable_cluster

AUDIENCE = "sts.amazonaws.com"
# Predictions are also kept under this id, by ARN, to be found once the cluster is gone.
_BY_ARN = "iam:oidc-provider by ARN"
_ISSUER = "identity.oidc.issuer"
_CLIENTS = "ClientIDList"
_MISSING = KnownError("NoSuchEntity")
_BUSY = KnownError("ConcurrentModification", retry_for=60)
# A new cluster's issuer takes a moment to answer IAM.
_UNREACHABLE = KnownError("OpenIdIdpCommunicationError", retry_for=120)
_EKS_ISSUER = r"(https://)?oidc[.-]eks\.[a-z0-9.-]+/id/\w+"
_SERVICE_ACCOUNT = re.compile(r"(?:system:serviceaccount:)?([a-z0-9*-]+)[/:]([a-z0-9.*-]+)")

TABLE = Table(
    "iam:CreateOpenIDConnectProvider",
    Field(
        "client_ids", [str], _CLIENTS, update="clients", rule=Rule(unordered=True, limit=(1, 100)), default=[AUDIENCE]
    ),
    tags=Tagging("iam"),
)


def plan(desired: Desired, current: Live | None) -> Plan:
    if current is None:
        return Plan() if desired.absent else _creation(desired)
    provider = {"OpenIDConnectProviderArn": current["arn"]}
    if desired.absent:
        step = Step(
            "iam:DeleteOpenIDConnectProvider",
            provider,
            ["state"],
            effects=[Disruption("cuts off the roles that trust it")],
        )
        return Plan(before={"url": current["Url"]}) + plan_deletion(TABLE, current, [step])
    tags = plan_tags(TABLE, desired, current)
    tags = replace(tags, steps=[_tag_step(provider, step) for step in tags.steps])
    changes = changes_in_place(TABLE, desired, current)
    wanted, live = set(desired.request.get(_CLIENTS, current[_CLIENTS])), set(current[_CLIENTS])
    # Adding goes first, so that the provider is never without an audience.
    steps = [
        Step(action, provider | {"ClientID": client}, ["client_ids"], retrying(_BUSY), _revoked(client, wanted))
        for action, clients in (
            ("iam:AddClientIDToOpenIDConnectProvider", wanted - live),
            ("iam:RemoveClientIDFromOpenIDConnectProvider", live - wanted),
        )
        for client in sorted(clients)
    ]
    return tags + plan_changes(changes, steps)


def _revoked(client: str, wanted: set[str]) -> list[Disruption]:
    if client in wanted:
        return []
    if client == AUDIENCE:
        return [Harm("cuts off every pod that has the default audience", way_out=f"Keep {AUDIENCE} in client_ids")]
    return [Disruption("revokes access")]


def _creation(desired: Desired) -> Plan:
    def steps(request: Request, options: list[str]) -> list[Step]:
        # Without thumbprints, IAM fetches the issuer's own.
        params = without(request, "tags") | given(Tags=as_pairs(request.get("tags", {})) or None)
        policy = Policy(retry_on=(_BUSY, _UNREACHABLE), once=True)
        return [Step(TABLE.action, params, ["cluster_name", *options], policy)]

    return Plan(after={"url": desired.request["Url"]}) + plan_creation(TABLE, desired, steps)


def _tag_step(provider: Json, step: Step) -> Step:
    """IAM has calls of its own for each kind of resource."""
    if "tags" in step.params:
        action, params = "iam:TagOpenIDConnectProvider", {"Tags": as_pairs(step.params["tags"])}
    else:
        action, params = "iam:UntagOpenIDConnectProvider", {"TagKeys": step.params["tagKeys"]}
    return Step(action, provider | params, step.options, retrying(_BUSY))


def _arn_of(aws: Reader, url: str) -> str:
    return aws.arn("iam", f"oidc-provider/{url.removeprefix('https://')}")


def _described(aws: Reader, url: str, cluster_name: str) -> list[Live]:
    arn = _arn_of(aws, url)
    reply = (
        None
        if PLACEHOLDER in arn
        else aws.find("iam:GetOpenIDConnectProvider", {"OpenIDConnectProviderArn": arn}, _MISSING)
    )
    if reply is None:
        return []
    clients, tags = reply.get(_CLIENTS, []), from_pairs(reply.get("Tags", []))
    return [Live({"cluster": cluster_name, "arn": arn, "Url": _url_of(arn), _CLIENTS: clients, "tags": tags})]


def _of_cluster(aws: Reader, cluster_name: str) -> list[Live]:
    issuer = dig(CLUSTER.read(aws, cluster_name), _ISSUER)
    return _described(aws, issuer, cluster_name) if issuer else []


_PROVIDER = "iam:oidc-provider/{OpenIDConnectProviderArn|Url=*}"
# It outlives its cluster, but only the cluster tells which one it is. So it has the cluster's name, too.
OIDC_PROVIDER = Kind(
    id="iam:oidc-provider",
    noun="OIDC provider of EKS cluster",
    table=TABLE,
    named_by=["cluster_name"],
    parent=CLUSTER,
    name="cluster",
    describe=lambda aws, _names, cluster_name: _of_cluster(aws, cluster_name),
    listing=_of_cluster,
    lifecycle=Lifecycle(races=(KnownError("EntityAlreadyExists"), _MISSING)),
    permissions=[
        calls(
            TABLE.action,
            _PROVIDER,
            also=[Need("iam:TagOpenIDConnectProvider", [_PROVIDER], when="Tags")],
            later="iam:GetOpenIDConnectProvider",
        ),
        calls(
            "iam:GetOpenIDConnectProvider DeleteOpenIDConnectProvider TagOpenIDConnectProvider"
            " UntagOpenIDConnectProvider AddClientIDToOpenIDConnectProvider RemoveClientIDFromOpenIDConnectProvider",
            _PROVIDER,
        ),
    ],
)


def _key(arn: str, cluster_name: str) -> str:
    """What its prediction is kept under. The providers of all predicted clusters have the same ARN."""
    return f"{PLACEHOLDER} of {cluster_name}" if PLACEHOLDER in arn else arn


def _url_of(arn: str) -> str:
    return "https://" + arn.partition("/")[2]


def trust_policy(provider_arn: str, service_accounts: list[str]) -> Json:
    issuer = provider_arn.partition("/")[2]
    subjects = sorted({_SERVICE_ACCOUNT.sub(r"system:serviceaccount:\1:\2", one) for one in service_accounts})
    condition: Json = {"StringEquals": {f"{issuer}:aud": AUDIENCE}}
    condition.setdefault("StringLike" if "*" in "".join(subjects) else "StringEquals", {})[f"{issuer}:sub"] = subjects
    statement = {
        "Effect": "Allow",
        "Principal": {"Federated": provider_arn},
        "Action": "sts:AssumeRoleWithWebIdentity",
        "Condition": condition,
    }
    return {"Version": "2012-10-17", "Statement": [statement]}


class OidcProvider(Kept):
    KIND = OIDC_PROVIDER
    OPTIONS = {
        "state": STATE,
        "cluster_name": Option(str, required=True, aliases=("name",)),
        "url": str,
        "service_accounts": [str],
        **TABLE.options(),
        **wait_options(1200),
    }
    plan = staticmethod(plan)

    @classmethod
    def exported(cls, draft: Draft) -> None:
        # It follows from the cluster.
        draft.lacks.remove("Url")

    @property
    def label(self) -> str:
        return f"{self.NOUN} '{self.name}'"

    def validate(self) -> None:
        if "url" in self.options and not re.fullmatch(_EKS_ISSUER, self.options["url"]):
            raise Failure("url must be an EKS cluster's issuer, such as https://oidc.eks.REGION.amazonaws.com/id/ID.")

    def request(self) -> Request:
        for account in self.options.get("service_accounts", []):
            if not _SERVICE_ACCOUNT.fullmatch(account):
                raise Failure(f"service_accounts takes namespace/name, in lower case, not '{account[:300]}'.")
        if self.options.get("service_accounts") == []:
            raise Failure("service_accounts needs at least one item. Omit it if no trust policy is wanted.")
        return super().request()

    def read(self, state: State) -> Live | None:
        issuer, url = self._issuer(), "https://" + self.options.get("url", "").removeprefix("https://")
        if "url" in self.options and issuer not in (url, None, PLACEHOLDER):
            raise Failure(f"url is not the cluster's issuer, which is {issuer}.")
        if issuer or not self.absent:
            return super().read(state)
        if "url" not in self.options:
            self._refuse_if_one_may_be_left()
            return None
        self.aws.remembered("issuers", lambda: self._refuse_if_in_use(url))
        found = next(iter(_described(self.aws, url, self.name)), None)
        return self.aws.predictions.one(_BY_ARN, _arn_of(self.aws, url), found)

    def _issuer(self) -> str | None:
        """None if there is no cluster. For a provider that is to be present, that can be so only in check mode."""
        reference = self.options["cluster_name"]

        def read() -> Live | None:
            return read_cluster(self.aws, reference) if self.absent else reachable_cluster(self, reference, _ISSUER)

        cluster = self.aws.remembered("cluster", read)
        return None if cluster is None else dig(cluster, _ISSUER) or PLACEHOLDER

    def _refuse_if_in_use(self, url: str) -> None:
        with self.guard("check that url is not the issuer of another cluster"):
            owners = [cluster["name"] for cluster in CLUSTER.all(self.aws) if dig(cluster, _ISSUER) == url]
        if owners:
            raise Failure(f"url is the issuer of cluster '{owners[0]}'. If you mean that one, give it as cluster_name.")

    def _refuse_if_one_may_be_left(self) -> None:
        """Only the cluster knew its issuer, so any provider that has lost its cluster may be the one."""
        with self.guard("see whether a provider is left, now that the cluster is gone"):
            listed = self.aws.call("iam:ListOpenIDConnectProviders", {}).get("OpenIDConnectProviderList", [])
            live = {one["Arn"]: Live(arn=one["Arn"]) for one in listed if f".{self.aws.region}." in one.get("Arn", "")}
            known = self.aws.predictions.merge(_BY_ARN, live, names=[*live, _key(PLACEHOLDER, self.name)])
            urls = {_url_of(one["arn"]) for one in known.values()}
            left = {url for url in urls if PLACEHOLDER in url or re.fullmatch(_EKS_ISSUER, url)}
            if left:
                left -= {dig(cluster, _ISSUER) for cluster in CLUSTER.all(self.aws)}
        if left:
            raise Failure(
                f"the cluster is gone, so it cannot tell whether its provider is among those without a cluster: "
                f"{', '.join(sorted(left)[:5])}. To delete one, give url. "
                "Otherwise skip this task once the cluster is gone."
            )

    def look_up(self, request: Request, current: Live | None) -> Desired:
        if AUDIENCE not in request.get(_CLIENTS, current[_CLIENTS] if current else [AUDIENCE]):
            if "service_accounts" in self.options:
                raise Failure(f"the policy for service_accounts would admit no pod. Add {AUDIENCE} to client_ids.")
            if current is None:
                self.warn(f"client_ids lacks {AUDIENCE}, the audience that EKS gives its pods' tokens by default.")
        return Desired(self.options, request | {"Url": _url_of(_arn_of(self.aws, self._issuer() or PLACEHOLDER))})

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        arn = _arn_of(self.aws, dig(after or state.current, "Url"))
        after = after and Live({"cluster": self.name, "arn": arn, "tags": {}} | after)
        self.aws.predictions.record(_BY_ARN, _key(arn, self.name), after)
        return super().predict(after, plan, state)

    def result(self, state: State) -> Result:
        if not (url := state.desired.request.get("Url")):
            return Result()
        arn, accounts = _arn_of(self.aws, url), self.options.get("service_accounts")
        return Result(
            given(
                arn=arn,
                url=url,
                issuer=url.removeprefix("https://"),
                client_ids=state.current and sorted(state.current[_CLIENTS]),
                tags=dig(state.current, "tags"),
                trust_policy=accounts and trust_policy(arn, accounts),
            )
        )
