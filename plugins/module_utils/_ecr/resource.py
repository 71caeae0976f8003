"""An ECR repository, with the options and results of community.aws."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from .._core.aws.arns import Arn, check_identity, check_region, same_resource
from .._core.aws.reader import Reader
from .._core.compare.fields import Change, by_update, options_of, request_of
from .._core.compare.plan import Desired, Disruption, Effect, Harm, Plan, Policy, Step, retrying
from .._core.compare.planning import changes_in_place, plan_creation, plan_deletion, plan_update
from .._core.compare.tags import from_pairs, tags_of
from .._core.engine.resource import Kept, State
from .._core.errors import Failure, KnownError
from .._core.input.options import STATE, Option
from .._core.kinds.draft import Draft
from .._core.preview.predictions import PLACEHOLDER
from .._core.trees import Json, Live, Options, Request, Result, dig, given, pick, put, without
from .images import taken_by, users_of
from .kind import (
    EXCLUSIONS,
    KEY,
    LIFECYCLE,
    MUTABILITY,
    NO_LIFECYCLE,
    NO_POLICY,
    NO_REPOSITORY,
    POLICY,
    PUT_LIFECYCLE,
    PUT_MUTABILITY,
    REPOSITORY,
    SET_POLICY,
    TABLE,
    TAGGING,
    UNTAGGED,
    identity_of,
    with_parts,
)
from .policies import drops_a_grant, parsed

# ECR says the same of a principal that IAM has only just made as of a policy that is wrong, so the wait is short.
_NEW_PRINCIPAL = KnownError("InvalidParameterException", "Invalid repository policy provided", retry_for=30)
_PURGES = {"policy": POLICY, "lifecycle_policy": LIFECYCLE}
# Options that would change what `create_only` leaves alone.
_TWINS = {
    "policy": "purge_policy",
    "lifecycle_policy": "purge_lifecycle_policy",
    "image_tag_mutability": "image_tag_mutability_exclusions",
}
_DOMAINS = {"aws": "amazonaws.com", "aws-us-gov": "amazonaws.com", "aws-cn": "amazonaws.com.cn"}
_NEW: Json = {
    MUTABILITY: "MUTABLE",
    "imageScanningConfiguration": {"scanOnPush": False},
    "encryptionConfiguration": {"encryptionType": "AES256"},
    POLICY: "",
    LIFECYCLE: "",
    "tags": [],
}


def plan(desired: Desired, current: Live | None) -> Plan:
    if desired.absent:
        force = desired.options["force_absent"]
        params = identity_of(desired.options) | {"force": force}
        step = Step("ecr:DeleteRepository", params, ["state"], effects=[Disruption("deletes images")] if force else [])
        return plan_deletion(TABLE, current, [step]) if current else Plan()
    if current is None:
        request = Request({name: value for name, value in desired.request.items() if value not in ("", [])})
        return plan_creation(TABLE, replace(desired, request=request), partial(_create, desired))
    changes = changes_in_place(TABLE, desired, current)
    steps = [_update(desired, action, group, current) for action, group in by_update(changes).items()]
    return plan_update(TABLE, desired, current, changes, steps)


def _create(desired: Desired, request: Request, options: list[str]) -> list[Step]:
    _check_exclusions(request)
    own = [option for option in options if option not in ("policy", "lifecycle_policy")]
    steps = [Step(TABLE.action, without(request, POLICY, LIFECYCLE), own)]
    steps += [_policy_step(desired, request[POLICY])] if POLICY in request else []
    return steps + ([_lifecycle_step(desired, request[LIFECYCLE])] if LIFECYCLE in request else [])


def _update(desired: Desired, action: str, changes: list[Change], current: Live) -> Step:
    params = request_of(changes)
    if action == SET_POLICY:
        withdraws = drops_a_grant(params[POLICY], current.get(POLICY, ""))
        effects = [Disruption("may withdraw access to its images")] if withdraws else []
        return replace(_policy_step(desired, params[POLICY]), effects=effects)
    if action == PUT_LIFECYCLE:
        return _lifecycle_step(desired, params[LIFECYCLE])
    if action == PUT_MUTABILITY:
        params = {name: value for name, value in (pick(current, MUTABILITY, EXCLUSIONS) | params).items() if value}
        _check_exclusions(params)
    return Step(action, identity_of(desired.options) | params, options_of(changes))


def _policy_step(desired: Desired, text: str) -> Step:
    if not text:
        cause = "purge_policy" if desired.options.get("purge_policy") else "policy"
        return Step("ecr:DeleteRepositoryPolicy", identity_of(desired.options), [cause], Policy(skip_on=[NO_POLICY]))
    params = identity_of(desired.options) | {POLICY: text, "force": desired.options["force_set_policy"]}
    return Step(SET_POLICY, params, ["policy"], retrying(_NEW_PRINCIPAL))


def _lifecycle_step(desired: Desired, text: str) -> Step:
    if not text:
        cause = "purge_lifecycle_policy" if desired.options.get("purge_lifecycle_policy") else "lifecycle_policy"
        return Step("ecr:DeleteLifecyclePolicy", identity_of(desired.options), [cause], Policy(skip_on=[NO_LIFECYCLE]))
    params = identity_of(desired.options) | {LIFECYCLE: text}
    return Step(PUT_LIFECYCLE, params, ["lifecycle_policy"], effects=[Disruption("may expire images")])


def _check_exclusions(settings: Json) -> None:
    if settings.get(MUTABILITY, "").endswith("_WITH_EXCLUSION") != bool(settings.get(EXCLUSIONS)):
        raise Failure(
            "image_tag_mutability_exclusions goes with an image_tag_mutability of immutable_with_exclusion or"
            " mutable_with_exclusion, and each of those needs it."
        )


class Repository(Kept):
    KIND = REPOSITORY
    OPTIONS = TABLE.options() | {
        "state": STATE,
        "force_absent": Option(bool, default=False),
        "force_set_policy": Option(bool, default=False),
        "purge_policy": bool,
        "purge_lifecycle_policy": bool,
    }
    plan = staticmethod(plan)

    @classmethod
    def for_export(cls, aws: Reader, found: list[Live]) -> Iterable[Live]:
        return aws.overlap(lambda repository: with_parts(aws, repository, (POLICY, LIFECYCLE)), found)

    @classmethod
    def exported(cls, draft: Draft) -> None:
        draft.omit("registry_id")

    @property
    def name(self) -> str:
        """A name may hold slashes."""
        arn = Arn.parse(self.options["name"])
        return arn.resource.removeprefix("repository/") if arn else self.options["name"]

    @property
    def parent(self) -> str:
        registry = identity_of(self.options).get("registryId")
        return registry if registry and registry != self.aws.identity().account else ""

    @classmethod
    def removal(cls, live: Live, parent: str, forced: bool) -> Json:
        return super().removal(live, parent, forced) | given(registry_id=parent or None, force_absent=forced or None)

    def validate(self) -> None:
        if self.absent:
            self.refuse_blank("registry_id", "a namesake in this account's own registry would be deleted")
        identity_of(self.options)

    def request(self) -> Request:
        request = super().request() | identity_of(self.options)
        for option, member in _PURGES.items():
            if self.options.get(f"purge_{option}"):
                if request.get(member):
                    raise Failure(f"give only one of {option} and purge_{option}.")
                request[member] = ""
        if request.get(MUTABILITY) in ("MUTABLE", "IMMUTABLE"):
            request.setdefault(EXCLUSIONS, [])
        if dig(request, KEY) and request["encryptionConfiguration"].setdefault("encryptionType", "KMS") == "AES256":
            raise Failure("encryption_configuration.kms_key needs an encryption_type of KMS or KMS_DSSE.")
        return request

    def read(self, state: State) -> Live | None:
        """Each policy and the tags cost a call, so they are read only where the task or its result needs them."""
        check_region(self.options["name"], self.aws.region, "name")
        repository = UNTAGGED.find(self.aws, self.name, self.parent)
        if repository:
            check_identity(self.options["name"], repository.get(TABLE.arn, self.options["name"]), "name")
        if repository is None or self.absent:
            return repository
        parts = [member for option, member in _PURGES.items() if self.options.keys() & {option, f"purge_{option}"}]
        repository = with_parts(self.aws, repository, [*parts, *(["tags"] if TAGGING.is_given(self.options) else [])])
        with self.advisory("read the policy for the result"):
            return with_parts(self.aws, repository, [POLICY])
        return repository

    def leaving_alone(self, paths: Sequence[str], current: Live) -> Options:
        return super().leaving_alone([*paths, *(_TWINS[path] for path in paths if path in _TWINS)], current)

    def look_up(self, request: Request, current: Live | None) -> Desired:
        key, live = dig(request, KEY), dig(current, KEY)
        if key and (not same_resource(key, live) if live else current is None and "alias/" in key):
            # ECR reports the key that an alias stood for, so only KMS can tell whether the two are the same.
            with nullcontext() if live else self.advisory("look up encryption_configuration.kms_key"):
                find = partial(self.aws.call, "kms:DescribeKey", {"KeyId": key})
                found = self.require(f"KMS key '{key}'", find, KnownError("NotFoundException"))
                put(request, KEY, dig(found, "KeyMetadata.Arn") or live or key)
        return Desired(self.options, request)

    def check(self, plan: Plan, state: State) -> None:
        if self.absent and not self.options["force_absent"]:
            # ECR itself refuses too, so this look is only for the preview and the message.
            with self.advisory("look for images"):
                if self.aws.first(
                    "ecr:ListImages", identity_of(self.options) | {"maxResults": 1}, "imageIds", NO_REPOSITORY
                ):
                    raise Failure("it holds images. To delete them with it, give force_absent: true.")

    def effects(self, step: Step, state: State) -> Iterable[Effect]:
        current = state.current
        if current and step.action == PUT_LIFECYCLE:
            return self._expiry(step, current)
        if current and self.absent and step.params["force"]:
            return self._loss_of_images(current)
        return []

    def predict(self, after: Live | None, plan: Plan, state: State) -> Live | None:
        if after is not None and plan.kind == "create":
            partition, own = self.aws.identity()
            arn = Arn(partition, "ecr", self.aws.region, self.parent or own, f"repository/{self.name}")
            uri = f"{arn.account}.dkr.ecr.{arn.region}.{_DOMAINS.get(partition, PLACEHOLDER)}/{self.name}"
            after = Live(_NEW | after | {TABLE.arn: str(arn), "registryId": arn.account, "repositoryUri": uri})
        if after and "tags" in after:
            after["tags"] = from_pairs(after["tags"])
        return super().predict(after, plan, state)

    def result(self, state: State) -> Result:
        created = any(step.action == TABLE.action for step in state.steps)
        result = Result(state=self.options["state"], name=self.name, created=created)
        if self.absent or (repository := state.current) is None:
            return result
        result["repository"] = without(repository, POLICY, LIFECYCLE, "tags")
        result |= {option: parsed(repository[member]) for option, member in _PURGES.items() if member in repository}
        return result | ({"tags": tags_of(repository)} if "tags" in self.options else {})

    def _images(self) -> list[Json]:
        params = identity_of(self.options) | {"maxResults": 1000}
        return list(self.aws.items("ecr:DescribeImages", params, "imageDetails", NO_REPOSITORY))

    def _loss_of_images(self, repository: Live) -> Iterator[Effect]:
        with self.guard("see whether its images are in use"):
            users = users_of(self.aws, repository, images) if (images := self._images()) else []
        if users:
            yield Harm("deletes images that are in use", names=users, way_out="Delete or move those first")

    def _expiry(self, step: Step, repository: Live) -> Iterator[Effect]:
        """What the new policy takes and the live one does not."""
        images, now = self._images(), datetime.now(UTC)
        new, old = (taken_by(parsed(side.get(LIFECYCLE, "")), images, now) for side in (step.params, repository))
        if not (
            going := [image for image in images if image["imageDigest"] in new and image["imageDigest"] not in old]
        ):
            return
        yield Disruption("expires images within a day", len(going))
        if users := users_of(self.aws, repository, going):
            way_out = "Keep more images, or give theirs a tag that a rule of higher priority keeps"
            yield Harm("expires images that are in use", names=users, way_out=way_out)
