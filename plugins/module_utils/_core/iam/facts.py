"""What IAM asks of each call, by AWS's Service Authorization Reference and each service's guide.

A resource is a template, "service:resource", which becomes an ARN of the task's partition, region and account.
`{a|b.c=x}` stands for each value at the request's paths a and b.c, or else for x. Without a value or an x, there is no
resource. A path that begins with `seen` points into the resources that the task has read. A value that is an ARN
replaces the whole template if it comes last, and otherwise gives its name.

Each kind declares the rows of its own calls. permissions.py judges a call that has none.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

ANY = "*"
# A role that the request names only through its instance profile.
PROFILE_ROLE = "profile-role"


class Need(NamedTuple):
    """What AWS checks on the caller's behalf, besides the call itself."""

    actions: str
    on: Sequence[str]
    # Only if the request has a value at one of these paths.
    when: str = ""
    # A condition key and the value that it must equal.
    condition: tuple[str, str] | None = None


class Fact(NamedTuple):
    on: Sequence[str] = (ANY,)
    also: Sequence[Need] = ()
    # Reads that a preview leaves out: those of waits and failures, and those about what does not exist yet.
    later: str = ""


FACTS: dict[str, Fact] = {}
# By the call that creates a parent: the reads of its children, which a preview spares while it does not exist.
CHILD_READS: dict[str, set[str]] = {}


def actions_in(text: str) -> list[str]:
    """ "ecs:A B eks:C" is ecs:A, ecs:B and eks:C."""
    service, actions = "", []
    for word in text.split():
        prefix, _colon, operation = word.rpartition(":")
        service = prefix or service
        actions.append(f"{service}:{operation}")
    return actions


def calls(actions: str, *on: str, also: Sequence[Need] = (), later: str = "") -> dict[str, Fact]:
    """One row of a kind's `permissions`."""
    return dict.fromkeys(actions_in(actions), Fact(on or (ANY,), also, later))


def declare(*rows: Mapping[str, Fact]) -> None:
    for row in rows:
        FACTS.update(row)


def passes(*paths: str, when: str = "") -> Need:
    return Need("iam:PassRole", [f"iam:role/{{{path}}}" for path in paths], when)


def passes_profile(paths: str) -> Need:
    return Need("iam:PassRole", [f"{PROFILE_ROLE}:{{{paths}}}"])


def linked_role(service: str, when: str = "", actions: str = "iam:CreateServiceLinkedRole") -> Need:
    return Need(actions, [f"iam:role/aws-service-role/{service}.amazonaws.com/*"], when)


def tags_at_creation(service: str, *on: str, when: str = "tags") -> Need:
    return Need(f"{service}:TagResource", on, when)
