"""What a plan stores of one change, and whether a later run's change is that one. This is a stored format."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..compare.hiding import hidden_in
from ..compare.plan import Harm, Plan, Step, summed
from ..names import fold
from ..trees import Json
from .digests import Digester, hash_of

VERSION = 1
_TOKENS = ("clienttoken", "clientrequesttoken")
_WHOLE_REQUEST = "its request"
Path = tuple[str, ...]


@dataclass(frozen=True)
class Proposal:
    """A change that a task is about to make, or in a preview would."""

    label: str
    account: str | None
    region: str
    kind: str
    steps: Sequence[Step]
    # The live values that it replaces, by their paths in the diff.
    replaced: dict[Path, Any]
    # The top-level options among them that hold hidden values.
    hidden_options: Collection[str] = ()
    # False if earlier tasks of a preview have a hand in the resource, so that some of its values are not live ones.
    all_live: bool = True
    # Under no_log every value is hidden, and so are the names.
    secret: bool = False

    @property
    def harms(self) -> list[str]:
        """Only their kinds, since counts and names move by themselves."""
        return [harm.kind for harm in summed((effect for step in self.steps for effect in step.effects), Harm)]

    @property
    def is_action(self) -> bool:
        return self.kind == "run" or any(step.policy.every_run for step in self.steps)


def replaced_by(plan: Plan) -> dict[Path, Any]:
    """A creation replaces nothing, and an action's subject moves by itself."""
    return dict(_differences(plan.before, plan.after, ())) if plan.kind in ("update", "delete") else {}


def record_of(proposal: Proposal, digester: Digester) -> Json:
    secret = proposal.secret
    return {
        "resource": digester.of(proposal.label, secret),
        "place": digester.of([proposal.account, proposal.region], secret),
        "kind": proposal.kind,
        "steps": [_step_record(step, secret, digester) for step in proposal.steps],
        "replaces": {
            _key(path, secret, digester): digester.of(value, secret or path[0] in proposal.hidden_options, False)
            for path, value in proposal.replaced.items()
        },
        "all_live": proposal.all_live,
        "harms": proposal.harms,
        "counted": proposal.is_action,
    }


def about(records: Iterable[Json], label: str, digester: Digester) -> list[Json]:
    """A plan may have thousands of records, and few ways of hashing a name. Each way is tried once."""
    hashes: dict[str, set[str]] = {}
    found = []
    for record in records:
        name = record["resource"]
        way = f"{'slow' in name} {name.get('unknown')}"
        if way not in hashes:
            hashes[way] = set(digester.hashes_like(name, label))
        if hash_of(name) in hashes[way]:
            found.append(record)
    return found


def is_in_place(record: Json, proposal: Proposal, digester: Digester) -> bool:
    return digester.matches(record["place"], [proposal.account, proposal.region])


def objection(record: Json, proposal: Proposal, digester: Digester) -> str | None:
    """Why the record does not cover the proposal. Steps that the proposal no longer has are taken to be done."""
    unclaimed = list(record["steps"])
    unapproved = None
    for step in proposal.steps:
        alike = [approved for approved in unclaimed if approved["action"] == step.action]
        same = next((approved for approved in alike if not _differing(approved, step, digester)), None)
        if same:
            unclaimed.remove(same)
        elif not unapproved and alike:
            members = min((_differing(approved, step, digester) for approved in alike), key=len)
            unapproved = f"{step.action} would send other values than were approved, in {' and '.join(members)}"
        elif not unapproved:
            unapproved = f"it would call {step.action}, which the plan does not have for it"
    # A value that has moved often alters the request too, and is then the cause.
    moved = _moved(record, proposal, [] if unapproved else unclaimed, digester, only_known=bool(unapproved))
    if moved or unapproved:
        return f"{' and '.join(moved)} changed in AWS after the preview" if moved else unapproved
    harms = [kind for kind in proposal.harms if kind not in record["harms"]]
    return f"it now {' and '.join(harms)}, which the plan did not show" if harms else None


def _moved(record: Json, proposal: Proposal, done: list[Json], digester: Digester, only_known: bool) -> list[str]:
    # Halfway through a creation or a deletion, the values are what the plan's own steps have left.
    if done and record["kind"] != "update":
        return []
    moved = []
    for path, value in proposal.replaced.items():
        approved = record["replaces"].get(_key(path, "slow" in record["resource"], digester))
        if approved is None and (only_known or not (record["all_live"] and proposal.all_live)):
            continue
        if not (approved and digester.matches(approved, value, False)) and not _halfway(path, value, done, proposal):
            moved.append(path[0])
    return list(dict.fromkeys(moved))


def _halfway(path: Path, value: Any, done: list[Json], proposal: Proposal) -> bool:
    """Whether the plan's own steps may have left this value: a list that they edit in turns, or one of several hops."""
    pending = {step.action for step in proposal.steps}
    named = {option.partition(".")[0] for step in proposal.steps for option in step.options}
    related = [step for step in done if path[0] in step["options"] or path[0] not in named]
    return any(isinstance(value, list) or step["action"] in pending for step in related)


def _step_record(step: Step, secret: bool, digester: Digester) -> Json:
    members = {_WHOLE_REQUEST: _sent(step)} if secret else _sent(step)
    return {
        "action": step.action,
        "options": sorted({option.partition(".")[0] for option in step.options}),
        "sends": {
            name: digester.of({name: value}, secret or bool(hidden_in({name: value})))
            for name, value in members.items()
        },
    }


def _differing(approved: Json, step: Step, digester: Digester) -> list[str]:
    digests = approved["sends"]
    members = {_WHOLE_REQUEST: _sent(step)} if _WHOLE_REQUEST in digests else _sent(step)
    return [
        name
        for name in sorted(members.keys() | digests.keys())
        if not (name in members and name in digests and digester.matches(digests[name], {name: members[name]}))
    ]


def _sent(step: Step) -> Json:
    return {
        name: value for name, value in step.params.items() if fold(name) not in _TOKENS and name not in step.from_clock
    }


def _key(path: Path, secret: bool, digester: Digester) -> str:
    return hash_of(Digester(digester.salt, {}).of(path, secret))


def _differences(before: Any, after: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    """Of a dictionary, only the members that change are replaced."""
    if all(side is None or isinstance(side, dict) for side in (before, after)):
        for key in (before or {}).keys() | (after or {}).keys():
            yield from _differences((before or {}).get(key), (after or {}).get(key), (*path, str(key)))
    elif before != after:
        yield path, before
