"""Every rule about whether a write may happen. Each step of each module passes here."""

from __future__ import annotations

from collections.abc import Sequence

from ..compare.hiding import HIDDEN, HIDDEN_AND_CHANGED
from ..compare.plan import Harm, Step, summed
from ..errors import Failure
from ..preview.predictions import PLACEHOLDER
from ..trees import Options
from .masking import MASK
from .task import Context, Task

CONSENT = "allow_disruption"
ACCOUNTS = "allowed_account_ids"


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
