"""The action plugin behind every module: builds the task's context, and runs it on the fastest safe route."""

from __future__ import annotations

import json
import multiprocessing
import os
import signal
from collections.abc import Callable
from contextlib import chdir
from functools import cache
from pathlib import Path
from typing import ClassVar

from ansible import constants
from ansible import context as cli
from ansible.errors import AnsibleActionFail
from ansible.module_utils.common.json import Direction, get_module_encoder
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.utils.display import Display

from ..module_utils._core.engine.execute import collect_garbage_rarely, execute
from ..module_utils._core.engine.gate import PlaybookProcess
from ..module_utils._core.engine.resource import Resource
from ..module_utils._core.engine.task import Context, Task
from ..module_utils._core.notes import Notes
from ..module_utils._core.preview.read_ahead import ReadAhead
from ..module_utils._core.preview.store import ScratchStore
from ..module_utils._core.trees import Json
from . import approved_file, run_folder
from .ansible_internals import Action, declared, task_id
from .bytecode import cached_bytecode
from .group_defaults import with_group_defaults
from .ordinary import environment_with, run_as_module
from .preload import preload
from .reporting import report
from .routing import SWITCH, Circumstances, Route, asked_for, route_of, worth_preloading
from .spawn import command_of, run_spawned

display = Display()
PREDICT = "gantry_aws_predict"
# The seconds that a task gets, after its `timeout`, to say what it has written.
GRACE = 10


class DirectAction(Action):
    _task_class: ClassVar[type[Task]]

    def __init_subclass__(cls, task: type[Task], service: str) -> None:
        # Ansible imports a task's action plugin before it forks the worker. That is why each module has a file.
        super().__init_subclass__()
        cls._task_class = task
        if worth_preloading():
            preload(service)

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        _tune_worker()
        task_vars = task_vars or {}
        result = super().run(tmp, task_vars)
        module = self._module
        host = str(task_vars.get("inventory_hostname"))
        playbook = self._playbook()
        if not playbook.allows_writes():
            raise AnsibleActionFail("The task was not started, because the playbook is no longer running.")
        environment = self.task_environment()
        # A module's arguments get the same encoding. It decrypts vaulted values and keeps text from being templated.
        encoder = get_module_encoder("legacy", Direction.CONTROLLER_TO_MODULE)
        arguments = json.loads(json.dumps(with_group_defaults(self.task, self.templar), cls=encoder))
        if approved_file.VARIABLE in environment:
            raise AnsibleActionFail(
                f"{approved_file.VARIABLE} binds a whole run, so export it in the shell, not in `environment`."
            )
        circumstances = self._circumstances(task_vars, environment)
        route, reason = route_of(circumstances)
        display.vvv(f"{self.task.action} runs {route.value}{f', because {reason}' if reason else ''}", host=host)
        counts = not self._only_ever_checks(task_vars)

        def do() -> Json:
            context = self._context(task_vars, environment, playbook, counts)
            if route is Route.ORDINARY:
                return run_as_module(self, module, arguments, task_vars, context, playbook)
            if route is Route.SPAWNED:
                return run_spawned(command_of(str(circumstances.interpreter)), self._task_class, arguments, context)
            # botocore takes its settings and the working folder from the process.
            with environment_with(environment), chdir(context.folder), cached_bytecode():
                return execute(self._task_class, arguments, context)

        result |= self._in_turn(do, task_vars, [arguments, environment], route)
        if result.get("timedout"):
            result["timedout"] = {"period": self.task.timeout}
        if not _repeats_arguments(task_vars):
            result.pop("invocation", None)
        if counts and self.task.check_mode and result.get("changed") and not self._predicts(task_vars):
            result["incomplete"] = [
                *result.get("incomplete", []),
                f"{PREDICT} is false, so later tasks do not see this.",
            ]
        report(result, module, self.task, host, counts)
        return result

    @property
    def _module(self) -> str:
        return f"gantry.aws.{type(self).__module__.rpartition('.')[2]}"

    def _playbook(self) -> PlaybookProcess:
        main = multiprocessing.parent_process() or multiprocessing.current_process()
        outlives = self.task.async_val and not self.task.poll
        return PlaybookProcess(main.pid or os.getpid(), constants.DEFAULT_LOCAL_TMP if outlives else None)

    def _only_ever_checks(self, task_vars: Json) -> bool:
        """Whether a real run would leave the task in check mode or skip it, so that what it foresees is never done."""
        if not (self.task.check_mode and cli.CLIARGS.get("check")):
            return bool(self.task.check_mode)
        if "ansible_check_mode" in [str(condition).strip() for condition in self.task.when]:
            return True
        keyword = declared(self.task, "check_mode")
        if not isinstance(keyword, str):
            return bool(keyword)
        in_real_run = self.templar.copy_with_new_env(available_variables=task_vars | {"ansible_check_mode": False})
        # In a list, `omit` leaves nothing.
        return any(boolean(value, strict=False) for value in in_real_run.template([keyword]))

    def _in_turn(self, do: Callable[[], Json], task_vars: Json, work: Json | list[Json], route: Route) -> Json:
        """Hosts that describe one resource alike would each find it missing, and each create it."""
        # Modules on other hosts cannot see each other's claims on an approved action.
        one_by_one = route is Route.ORDINARY and approved_file.setting() is not None
        if len(task_vars.get("ansible_play_batch", ())) > 1 and (one_by_one or self._task_class.CONVERGES):
            return run_folder.first_goes_alone([task_id(self.task), work], do, others_too=one_by_one)
        return do()

    def _context(self, task_vars: Json, environment: Json, playbook: PlaybookProcess, counts: bool) -> Context:
        """A task that does not count sees the run's predictions and notes, and leaves none."""
        task, notes = self.task, run_folder.notes()
        previewing = cli.CLIARGS.get("check") and task.check_mode and self._predicts(task_vars)
        store = run_folder.predictions() if previewing else None
        # The summary takes its short values from the diff, unless the playbook says `diff: false`.
        diff_for_plan = run_folder.CHANGES.is_open and not task.async_val and declared(task, "diff") is None
        return Context(
            bool(task.check_mode),
            bool(task.diff or diff_for_plan),
            display.warning,
            _show_progress,
            no_log=bool(task.no_log),
            predictions=store if counts or store is None else ScratchStore(store),
            notes=notes if counts else Notes(notes.everything()),
            permissions=run_folder.PERMISSIONS.is_open,
            environment={**os.environ, **{name: str(value) for name, value in environment.items()}},
            folder=Path(self.playbook_folder()).absolute(),
            may_write=playbook.allows_writes,
            approval=self._approval() if counts else None,
            read_ahead=_read_ahead(task_id(task)) if task.check_mode and "ansible_loop_var" in task_vars else None,
            seconds_left=_take_over_timeout() if task.timeout and not task.async_val else None,
        )

    def _approval(self) -> Json | None:
        approved = approved_file.approved_plan()
        recording = self.task.check_mode and run_folder.DIGESTS.is_open
        if approved is None and not recording:
            return None
        records = approved and approved_file.records()
        if records and issubclass(self._task_class, Resource):
            # They may go to another host. Only a stack needs those of other modules.
            records = [record for record in records if record["module"] == self._module]
        return {
            "salt": approved_file.salt(),
            "recording": bool(recording),
            "secret": bool(self.task.no_log) or declared(self.task, "diff") is False,
            "records": records,
            "only_checks": bool(cli.CLIARGS.get("check")),
        }

    def _circumstances(self, task_vars: Json, environment: Json) -> Circumstances:
        delegate = self.task.delegate_to
        return Circumstances(
            asked_for=asked_for(self.templar.template(task_vars.get(SWITCH))),
            connection=self.connection.transport,
            become=bool(self.connection.become),
            is_async=bool(self.task.async_val),
            interpreter=self._interpreter(task_vars["ansible_delegated_vars"][delegate] if delegate else task_vars),
            environment=environment,
        )

    def _predicts(self, task_vars: Json) -> bool:
        value = self.templar.template(task_vars.get(PREDICT, os.environ.get(PREDICT.upper()) or True))
        try:
            return boolean(value)
        except TypeError:
            raise AnsibleActionFail(f"{PREDICT} must be true or false, not '{value}'.") from None

    def _interpreter(self, host_vars: Json) -> str | None:
        configured = self.templar.template(constants.config.get_config_value("INTERPRETER_PYTHON", variables=host_vars))
        if configured and not configured.startswith("auto"):
            return configured.strip()
        return host_vars.get("ansible_facts", {}).get("discovered_interpreter_python")


def _repeats_arguments(task_vars: Json) -> bool:
    """Newer Ansible leaves a module's arguments out of its result unless this setting asks for them."""
    setting, config = "INJECT_INVOCATION", constants.config
    return not config.get_configuration_definition(setting) or config.get_config_value(setting, variables=task_vars)


# Once, and not for each item of a loop, whose garbage would then stay too.
_tune_worker = cache(collect_garbage_rarely)


@cache
def _read_ahead(task: str) -> ReadAhead:
    """A worker runs one task for one host, so the items of its loop share this."""
    return ReadAhead()


def _take_over_timeout() -> float | None:
    """The seconds until Ansible's alarm, which would discard the result. It is put off, and stays as a backstop."""
    seconds, _interval = signal.getitimer(signal.ITIMER_REAL)
    if seconds:
        signal.setitimer(signal.ITIMER_REAL, seconds + GRACE)
    return seconds or None


def _show_progress(line: str) -> None:
    # On stderr, so that a callback which prints JSON keeps stdout to itself.
    display.display(line, stderr=True)
