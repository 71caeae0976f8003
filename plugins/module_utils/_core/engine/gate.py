"""Every rule about whether a write may happen. Each step of each module passes here."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..compare.hiding import HIDDEN, HIDDEN_AND_CHANGED
from ..compare.plan import Harm, Step, summed
from ..errors import Failure
from ..preview.predictions import PLACEHOLDER
from ..trees import Options
from .masking import MASK
from .task import Context, Task

CONSENT = "allow_disruption"
ACCOUNTS = "allowed_account_ids"


@dataclass(frozen=True)
class PlaybookProcess:
    """Whether ansible-playbook is still there. Its workers have their own sessions, and survive it and its terminal."""

    pid: int
    # For a task with `poll: 0`, which is meant to outlive the playbook: a folder that only an orderly exit removes.
    folder: str | None = None

    def allows_writes(self) -> bool:
        return _is_running(self.pid) or (self.folder is not None and not os.path.exists(self.folder))


def _is_running(pid: int) -> bool:
    try:
        # Signal 0 sends nothing. Under `become` the process may be another user's.
        with suppress(PermissionError):
            os.kill(pid, 0)
    except ProcessLookupError:
        return False
    # A killed process keeps its id until its parent collects it, which the first process of a container may never do.
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[0] != b"Z"
    return True


def check_account(task: Task) -> None:
    """Keeps a task from acting on whatever account its credentials happen to be of. It runs before any read."""
    task.refuse_blank(ACCOUNTS, "any account would do")
    if ACCOUNTS not in task.options:
        return
    # The console shows an id with hyphens, and a number in JSON has lost its leading zeros.
    allowed = [account.replace("-", "").zfill(12) for account in task.options[ACCOUNTS]]
    if not (identity := task.aws.identity_if_known()):
        raise Failure(f"cannot check {ACCOUNTS}, because sts:GetCallerIdentity failed. Check the credentials.")
    if (account := identity.account) not in allowed:
        raise Failure(
            f"the credentials are of account {account}, but {ACCOUNTS} allows {', '.join(allowed) or 'none'}."
            " Use that account's profile. To act on this account on purpose, change the option;"
            f" for an exported playbook, add -e target_account={account}."
        )


def admit(steps: Sequence[Step], options: Options) -> None:
    """Judges a whole plan before its first write, in a preview too."""
    for mask in (MASK, HIDDEN, HIDDEN_AND_CHANGED):
        # What AWS already holds may be sent back as it is.
        if (step := next((step for step in steps if mask in str(step.params)), None)) and mask in str(options):
            raise Failure(f"{step.action} would send '{mask}', which stands for a hidden value. Give the value itself.")
    harms = summed((effect for step in steps for effect in step.effects), Harm)
    if harms and not options.get(CONSENT):
        ways_out = "".join(f"{way.rstrip('.')}. " for way in dict.fromkeys(harm.way_out for harm in harms) if way)
        raise Failure(
            f"refused, because this {' and '.join(harm.in_words() for harm in harms)}."
            f" {ways_out}To accept that, give {CONSENT}: true."
        )


def clear(step: Step, context: Context) -> None:
    """Judges one write at the moment that it would be sent."""
    if PLACEHOLDER in str(step.params):
        raise Failure(f"{step.action} would send '{PLACEHOLDER}', which a preview returned in place of a value.")
    if not context.may_write():
        raise Failure(f"{step.action} was not sent, because the playbook is no longer running.")
