"""Runs a module from its raw arguments to its result. Both execution paths call this."""

from __future__ import annotations

import gc
from dataclasses import replace
from functools import cache
from importlib.util import find_spec

from ..aws.client import Client
from ..aws.model import iam_name, upgrade_hint
from ..aws.pacing import Pacer
from ..aws.reader import Reader
from ..compare.pasted import from_aws_json
from ..compare.tags import STACK_TAG
from ..errors import Failure
from ..input.connection import CONNECTION_OPTIONS, records_actions, resolve
from ..input.options import OptionType
from ..input.respell import completed, respell
from ..trees import Json, Options, given
from .failures import bare_result, failure_result
from .gate import check_account
from .ledger import Ledger
from .loop import converge
from .masking import Secrets, masked
from .options import warn_of_blanks
from .resource import Kept, Resource
from .run import Run
from .task import Context, Task
from .time_limit import time_limit

# These say which account a task acts on, and as whom.
ACCOUNT_OPTIONS: dict[str, OptionType] = CONNECTION_OPTIONS | {"allowed_account_ids": [str]}


@cache
def options_of_module(task_class: type[Task]) -> dict[str, OptionType]:
    shared = ACCOUNT_OPTIONS | {"show_hidden_values": bool}
    if issubclass(task_class, Resource):
        shared |= {"allow_disruption": bool} | ({"create_only": [str]} if task_class.HAS_CREATE_ONLY else {})
    return shared | task_class.OPTIONS


def collect_garbage_rarely() -> None:
    """For a process that exists to run tasks, once its imports are done."""
    # What it holds by now will stay. Models and results are many more objects, and little garbage.
    gc.freeze()
    gc.set_threshold(200_000)
    gc.enable()


def execute(task_class: type[Task], arguments: Json, context: Context) -> Json:
    """The one boundary: whatever goes wrong inside comes out as a result that says what was written."""
    execution = _Execution(task_class, context)
    try:
        try:
            execution.parse(arguments)
            task, client = execution.connect()
            values = execution.run(task, client, arguments)
        except Exception as error:
            # What an item of a stack has read may have been fetched for another.
            actions = execution.actions | (context.snapshot.actions if context.snapshot else set())
            values = failure_result(error, execution.task, execution.running, actions)
        return execution.render(values)
    except Exception as error:
        return bare_result(error, task_class.NOUN, execution.running)


def parse(task_class: type[Task], arguments: Json, context: Context) -> tuple[Options, Context]:
    """The options, validated, and a context that knows which were given and which were blank."""
    execution = _Execution(task_class, context)
    execution.parse(arguments)
    return execution.options, execution.context


class _Execution:
    """The four stages of one call of `execute`. It holds what they have reached, so that a failure can be told."""

    def __init__(self, task_class: type[Task], context: Context) -> None:
        self.task_class = task_class
        self.secrets = Secrets(context.environment)
        self.incomplete: list[str] = []
        self.context = replace(_with_masked_output(context, self.secrets), mark_incomplete=self.incomplete.append)
        self.options = Options()
        self.actions: set[str] = set()
        self.records_actions = False
        self.client: Client | None = None
        self.task: Task | None = None
        self.running: Run | None = None

    def parse(self, arguments: Json) -> None:
        context, types = self.context, options_of_module(self.task_class)
        self.records_actions = records_actions({}, context.environment)
        if not find_spec("botocore"):
            # It takes a tenth of a spawned task's time to import.
            from ansible.module_utils.basic import missing_required_lib

            raise Failure(missing_required_lib("boto3 and botocore"))
        if issubclass(self.task_class, Kept) and not self.task_class.KIND.is_known():
            raise Failure(f"{self.task_class.NOUN} cannot be used: {upgrade_hint()}")
        if issubclass(self.task_class, Resource):
            arguments = from_aws_json(arguments, self.task_class.TABLE, types)
        typed = respell(arguments, types, context.warn)
        self.options = typed.options
        self.secrets.learn(typed.options)
        self.records_actions = records_actions(typed.options, context.environment)
        self.options = completed(typed.options, types)
        self.context = replace(context, blank=typed.blank, given=tuple(typed.options))

    def connect(self) -> tuple[Task, Client]:
        context = self.context
        settings = context.settings or resolve(self.options, context.environment, context.folder, context.warn)
        client = self.client = Client(settings, context.check_mode, self.actions, context.notes)
        client.trace = self.secrets.calls
        pacer = context.pacer or Pacer(context.clock.now, context.clock.sleep)
        store, ahead = (context.predictions, context.read_ahead) if context.check_mode else (None, None)
        self.task = self.task_class(
            self.options | given(**{STACK_TAG: context.mark or None}),
            Reader(client, store, pacer, ahead, context.snapshot),
            # The time limit is a signal, which only this thread can take.
            replace(context, settings=settings, pacer=pacer, seconds_left=None),
        )
        return self.task, client

    def run(self, task: Task, client: Client, arguments: Json) -> Json:
        with time_limit(self.context.seconds_left):
            task.validate()
            check_account(task)
            values: Json | None = task.query()
            if values is None and isinstance(task, Resource):
                warn_of_blanks(task, arguments)
                self.running = Run(task, client, Ledger(self.context.no_log))
                values = converge(self.running)
                values = self.running.ledger.report(task.label, self.context.diff) | values
        values = values or {}
        incomplete = list(dict.fromkeys([*self.incomplete, *values.get("incomplete", ())]))
        return values | given(predicted=task.aws.predictions.used or None, incomplete=incomplete or None)

    def render(self, values: Json) -> Json:
        """A stack's `values` already hold the actions and permissions of its items."""
        result: Json = {"changed": False, "plan": []} | values
        task, client = self.task, self.client
        if client and "change" in result:
            identity = client.identity_if_known()
            result["change"] |= {"account": identity and identity.account, "region": client.region}
        if self.running and self.running.approval:
            approval = self.running.approval.finish(self.running.state, result.get("change"))
            if approval and "change" in result:
                result["change"]["approval"] = approval
        if self.records_actions:
            result["resource_actions"] = sorted({*map(iam_name, self.actions), *result.get("resource_actions", ())})
        if task and client and self.context.permissions:
            # An ordinary module compiles what it imports, and few runs ask for a policy.
            from ..iam.permissions import required_permissions

            planned = [(step.action, step.params) for step in self.running.ledger.pending] if self.running else []
            own = required_permissions(client, planned, task.aws.predictions.seen, self.options)
            result["required_permissions"] = [*result.get("required_permissions", ()), *own]
        return masked(result, self.options, self.secrets)


def _with_masked_output(context: Context, secrets: Secrets) -> Context:
    """The context with secrets masked in what it prints, and each warning given once."""
    warned: set[str] = set()

    def warn(text: str) -> None:
        # Ansible prints warnings under no_log too, and they quote options.
        text = "A task with no_log has a warning, which is hidden." if context.no_log else text
        if text not in warned:
            warned.add(text)
            context.warn(secrets.line(text))

    progress = None if context.no_log else context.progress
    return replace(
        context,
        warn=warn,
        progress=progress and (lambda text: progress(secrets.line(text))),
        mask_log_line=secrets.log_line,
        holds_credential=secrets.holds_credential,
    )
