"""The kind "ECR repository". What stands for its parent is the id of its registry, or "" for the caller's own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from .._core.aws.arns import account_of, is_arn, same_resource
from .._core.aws.reader import Reader
from .._core.compare.fields import Field, Table
from .._core.compare.rules import UNORDERED, Rule
from .._core.compare.tags import Tagging, Tags, as_pairs, from_pairs
from .._core.errors import KnownError
from .._core.iam.facts import Need, calls, tags_at_creation
from .._core.input.options import Option, Raw
from .._core.kinds.kind import Kind, Lifecycle
from .._core.trees import Json, Live, Options, Request, dig, given, pick
from .policies import access_text, lifecycle_text, parsed, same_access, same_lifecycle

SET_POLICY = "ecr:SetRepositoryPolicy"
PUT_LIFECYCLE = "ecr:PutLifecyclePolicy"
PUT_MUTABILITY = "ecr:PutImageTagMutability"
# With tags, our additions to a repository that was read. "" means that there is no such policy.
POLICY = "policyText"
LIFECYCLE = "lifecyclePolicyText"
MUTABILITY = "imageTagMutability"
EXCLUSIONS = "imageTagMutabilityExclusionFilters"
KEY = "encryptionConfiguration.kmsKey"

_PART = r"[a-z0-9]+(?:(?:\.|__?|-+)[a-z0-9]+)*"


class _RepositoryTagging(Tagging):
    def to_api(self, tags: Tags) -> list[Tags]:
        return as_pairs(tags)


TAGGING = _RepositoryTagging("ecr")


def _view(repository: Live) -> Json:
    return {name: value for name, value in repository.items() if value != ""}


TABLE = Table(
    "ecr:CreateRepository",
    Field(
        "name",
        Option(str, required=True),
        "repositoryName",
        rule=Rule(pattern=(rf"{_PART}(?:/{_PART})*", "lower-case letters and digits, with . _ - or / between them")),
        compared=False,
        encode=lambda name: name.partition(":repository/")[2] if is_arn(name) else name,
    ),
    Field("registry_id", str, rule=Rule(pattern=(r"\d{12}", "an account id of 12 digits, in quotes")), compared=False),
    Field("image_tag_mutability", str, update=PUT_MUTABILITY, rule=Rule(default="MUTABLE"), decode=str.lower),
    Field(
        "image_tag_mutability_exclusions",
        [str],
        EXCLUSIONS,
        PUT_MUTABILITY,
        UNORDERED,
        encode=lambda patterns: [{"filterType": "WILDCARD", "filter": pattern} for pattern in patterns],
        decode=lambda filters: [item.get("filter") for item in filters],
    ),
    Field("scan_on_push", bool, "imageScanningConfiguration.scanOnPush", "ecr:PutImageScanningConfiguration"),
    Field("encryption_configuration.encryption_type", str, rule=Rule(default="AES256")),
    Field("encryption_configuration.kms_key", str, rule=Rule(same=same_resource)),
    Field(
        "policy", Raw, POLICY, SET_POLICY, Rule(same=same_access), encode=access_text, decode=parsed, action=SET_POLICY
    ),
    Field(
        "lifecycle_policy",
        Raw,
        LIFECYCLE,
        PUT_LIFECYCLE,
        Rule(same=same_lifecycle),
        cleared="",
        encode=lifecycle_text,
        decode=parsed,
        action=PUT_LIFECYCLE,
    ),
    described_by=("ecr:DescribeRepositories", "repositories"),
    arn="repositoryArn",
    tags=TAGGING,
    view=_view,
    way_out="Create a repository under a new name, and copy the images to it.",
)


def identity_of(options: Options) -> Request:
    """What names the repository in every call. An ARN also names its registry."""
    name = options["name"]
    registry = {"registry_id": account_of(name)} if is_arn(name) else {}
    return TABLE.request(Options(registry | pick(options, "name", "registry_id")))


NO_REPOSITORY = KnownError("RepositoryNotFoundException")
NO_POLICY = KnownError("RepositoryPolicyNotFoundException")
NO_LIFECYCLE = KnownError("LifecyclePolicyNotFoundException")
_POLICIES = {POLICY: "ecr:GetRepositoryPolicy", LIFECYCLE: "ecr:GetLifecyclePolicy"}
_REPOSITORY = "ecr:repository/{repositoryName|repositoryNames=*}"


def with_parts(aws: Reader, repository: Live, parts: Iterable[str] = ("tags",)) -> Live:
    """The repository with those that it lacks of the parts: its tags and its two policies. Each takes a call."""
    return repository | {part: _read_part(aws, repository, part) for part in parts if part not in repository}


def _read_part(aws: Reader, repository: Live, part: str) -> object:
    if part == "tags":
        reply = aws.find("ecr:ListTagsForResource", {"resourceArn": repository[TABLE.arn]}, NO_REPOSITORY)
        return from_pairs(dig(reply, "tags") or [])
    identity = pick(repository, "registryId", "repositoryName")
    return dig(aws.find(_POLICIES[part], identity, NO_POLICY, NO_LIFECYCLE, NO_REPOSITORY), part) or ""


def _repositories(aws: Reader, names: list[str] | None, registry: str) -> Iterator[Live]:
    params = given(repositoryNames=names, registryId=registry or None)
    return aws.items("ecr:DescribeRepositories", params, "repositories", NO_REPOSITORY)


REPOSITORY = Kind(
    id="ecr:repository",
    noun="ECR repository",
    table=TABLE,
    named_by=["name"],
    name="repositoryName",
    describe=lambda aws, names, registry: [with_parts(aws, found) for found in _repositories(aws, names, registry)],
    listing=lambda aws, registry: aws.overlap(partial(with_parts, aws), _repositories(aws, None, registry)),
    lifecycle=Lifecycle(races=(NO_REPOSITORY, KnownError("RepositoryAlreadyExistsException"))),
    permissions=[
        calls(
            "ecr:DescribeRepositories ListImages DeleteRepository PutImageScanningConfiguration"
            " PutImageTagMutability GetRepositoryPolicy SetRepositoryPolicy DeleteRepositoryPolicy"
            " GetLifecyclePolicy PutLifecyclePolicy DeleteLifecyclePolicy",
            _REPOSITORY,
            "arn:{partition}:ecr:{region}:{registryId}:repository/{repositoryName|repositoryNames=*}",
        ),
        calls(
            "ecr:CreateRepository",
            _REPOSITORY,
            also=[
                tags_at_creation("ecr", _REPOSITORY),
                Need("kms:DescribeKey CreateGrant RetireGrant", ["kms:key/{encryptionConfiguration.kmsKey}"]),
            ],
            later="ecr:GetRepositoryPolicy GetLifecyclePolicy ListTagsForResource",
        ),
        calls("ecr:ListTagsForResource", "ecr:repository/{resourceArn|repositoryName}"),
    ],
)
# Reads one repository without its tags, in one call.
UNTAGGED = replace(REPOSITORY, describe=_repositories)
