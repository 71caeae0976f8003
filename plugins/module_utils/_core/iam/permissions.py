"""The IAM permissions that one task needs, from the calls that it made and planned."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any

from ..._services import REVISIONED_TYPES
from ..aws.arns import is_arn, name_of
from ..aws.client import Client, Identity, is_write
from ..aws.model import Shape, iam_name, input_shape, service_model
from ..aws.retries import Attempts
from ..errors import Failure
from ..preview.predictions import PLACEHOLDER
from ..trees import Json, given
from .facts import ANY, CHILD_READS, FACTS, PROFILE_ROLE, Fact, Need, actions_in, passes, passes_profile

_VERB = re.compile(r"^[A-Z][a-z]+")
_PROFILE = re.compile(r"(?i)instance(role|profile)")
_ROLE = re.compile(r"(?i)role(arn)?$")
# Any other state is one to wait for, even without `wait`.
_PLAIN_STATES = ("present", "absent", "list", "get")
# IAM has no say in who may ask for their own identity, or over local files.
_NEVER_DENIED = ("sts:GetCallerIdentity", "file:")
_VARIABLE = re.compile(r"\{([^{}=]+)(?:=([^{}]*))?\}")
_UNKNOWN = re.compile(rf"[^/:]*{re.escape(PLACEHOLDER)}.*")
_REVISION = re.compile(rf"(.*:(?:{'|'.join(REVISIONED_TYPES)})/[^:]+)(:[\d*]+)?")


def _default_fact(action: str, params: Json) -> Fact:
    """For a call that has no row. It errs on the wide side, so that a new module's policy works at once."""
    service, operation = action.split(":")
    # The calls that tag, in most services.
    if "resourceArn" in params:
        return Fact([f"{service}:{{resourceArn}}"])
    if not is_write(action):
        return Fact()
    noun = _VERB.sub("", operation)
    offered = service_model(service).operation_names
    paths = set(_text_paths(params, input_shape(action)))
    profiles = {path for path in paths if _PROFILE.search(path)}
    also = [passes(*filter(_ROLE.search, paths - profiles)), *map(passes_profile, profiles)]
    tagging = [name for name in ("TagResource", f"Tag{noun}", "CreateTags", "AddTags") if name in offered]
    if tagging and not re.search("Tag|Untag", operation):
        also.append(Need(f"{service}:{tagging[0]}", [ANY], when="tags|Tags|TagSpecifications"))
    # Not every Get, since some of those return secrets.
    reads = [start for start in ("Describe", "List", f"Get{noun}") if any(name.startswith(start) for name in offered)]
    return Fact(also=also, later=" ".join(f"{service}:{start}*" for start in reads))


def _text_paths(value: Any, shape: Shape, path: str = "") -> Iterator[str]:
    """The dotted paths of a request's strings. A map's keys are the user's, so a tag called "role" is left out."""
    if shape.type_name == "structure" and isinstance(value, dict):
        for name in value.keys() & shape.members.keys():
            yield from _text_paths(value[name], shape.members[name], f"{path}.{name}")
    elif shape.type_name == "list":
        for item in value:
            yield from _text_paths(item, shape.member, path)
    elif shape.type_name == "string":
        yield path.removeprefix(".")


def required_permissions(
    client: Client, planned: Sequence[tuple[str, Json]], predicted: Iterable[Json], options: Json
) -> list[Json]:
    """Each has `action`, `resource` and perhaps `condition`. `predicted` is what the task read of earlier previews."""
    trace = list(client.trace or [])
    # A wait repeats its calls many times.
    distinct = {str(call): call for call in [*((action, params) for action, params, _reply in trace), *planned]}
    calls = [call for call in distinct.values() if call[0] and not call[0].startswith(_NEVER_DENIED)]
    if not calls:
        return []
    arns = _Arns(client, [*predicted, *(member for _action, _params, reply in trace for member in reply.values())])
    waits = bool(options.get("wait")) or options.get("state", "present") not in _PLAIN_STATES
    goes_on = waits or any(is_write(action) for action, _params in calls)
    found = {
        (iam_name(action), resource, need.condition)
        for called, params in calls
        for need in _needs(called, params, goes_on)
        if not need.when or _values(params, need.when)
        for resource in arns.of(need.on, params)
        for action in actions_in(need.actions)
    }
    if role := options.get("assume_role"):
        found.add(("sts:AssumeRole", _literal(role["role_arn"]), None))
    return [
        given(action=action, resource=resource, condition=condition and list(condition))
        for action, resource, condition in sorted(found, key=str)
    ]


def _needs(action: str, params: Json, goes_on: bool) -> list[Need]:
    fact = FACTS.get(action) or _default_fact(action, params)
    later = [*actions_in(fact.later), *CHILD_READS.get(action, ())] if goes_on else []
    return [Need(action, fact.on), *(Need(name, FACTS.get(name, Fact()).on) for name in later), *fact.also]


class _Arns:
    """Fills in the templates that facts.py describes."""

    def __init__(self, client: Client, seen: list[Any]) -> None:
        self._client = client
        identity = client.identity_if_known() or Identity(PLACEHOLDER, PLACEHOLDER)
        self._known = {"seen": seen, "region": client.region} | identity._asdict()

    def of(self, templates: Iterable[str], params: Json) -> Iterator[str]:
        for template in templates:
            service, _colon, resource = template.partition(":")
            if template == ANY:
                yield ANY
            elif service == PROFILE_ROLE:
                for profile in _values(params, resource.strip("{}")):
                    yield from self._roles_of(profile)
            else:
                region = "" if service == "iam" else "{region}"
                whole = template if is_arn(template) else f"arn:{{partition}}:{service}:{region}:{{account}}:{resource}"
                for arn in _filled(whole, params | self._known):
                    yield from _spellings(arn)

    def _roles_of(self, profile: str) -> Iterable[str]:
        try:
            request = {"InstanceProfileName": name_of(profile)}
            reply = self._client.call("iam:GetInstanceProfile", request, Attempts(optional=True))
        except Failure:
            reply = {}
        # The console, and most people, name a profile after its role.
        roles = _values(reply, "InstanceProfile.Roles.Arn") or [name_of(profile)]
        return self.of(["iam:role/{roles}"], {"roles": roles})


def _filled(template: str, tree: Json) -> Iterator[str]:
    variables = list(_VARIABLE.finditer(template))
    choices = [
        [_literal(str(value)) for value in _values(tree, variable[1])] or ([variable[2]] if variable[2] else [])
        for variable in variables
    ]
    for values in product(*(dict.fromkeys(choice) for choice in choices)):
        rest = template[variables[-1].end() :]
        if ":key/" in template and "alias/" in values[-1]:
            # IAM checks the key behind an alias, and only KMS knows which that is.
            yield _VARIABLE.sub("{}", template).format(*values[:-1], "*")
        elif is_arn(values[-1]) and rest in ("", "*"):
            yield values[-1] + rest
        else:
            yield _VARIABLE.sub("{}", template).format(*map(name_of, values))


def _values(tree: Any, paths: str) -> list[Any]:
    """What is set at any of the dotted paths, through lists."""
    found = []
    for path in paths.split("|"):
        level = [tree]
        for key in path.split("."):
            members = [item.get(key) for item in level if isinstance(item, dict)]
            level = list(_flat(members))
        found += [value for value in level if value]
    return found


def _flat(items: list[Any]) -> Iterator[Any]:
    for item in items:
        yield from _flat(item) if isinstance(item, list) else [item]


def _literal(text: str) -> str:
    """Text that IAM takes as it is, but for a wildcard where a preview could not know the value."""
    escaped = re.sub(r"[*?$]", r"${\g<0>}", text.removeprefix("https://"))
    return _UNKNOWN.sub("*", escaped)


def _spellings(arn: str) -> list[str]:
    """AWS checks a definition with or without its revision, by the call. The next run's revision is another anyway."""
    revision = _REVISION.fullmatch(arn)
    return [revision[1], f"{revision[1]}:*"] if revision else [arn]
