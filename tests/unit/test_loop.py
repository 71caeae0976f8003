"""The loop, its recoveries and the ledger, on a scripted account with no HTTP in between."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from plugins.module_utils._core.compare.fields import Field, Table
from plugins.module_utils._core.compare.plan import Desired, Disruption, Harm, Leftover, Plan, Policy, Step, retrying
from plugins.module_utils._core.engine.failures import failure_result
from plugins.module_utils._core.engine.ledger import Ledger
from plugins.module_utils._core.engine.loop import converge
from plugins.module_utils._core.engine.resource import Resource
from plugins.module_utils._core.engine.run import Run
from plugins.module_utils._core.engine.task import Context
from plugins.module_utils._core.engine.waiting import READ_LAG, Clock
from plugins.module_utils._core.errors import (
    AwsError,
    Disconnected,
    Failure,
    KnownError,
    NothingWritten,
    Throttled,
    TryAgain,
)
from plugins.module_utils._core.kinds.kind import Lifecycle
from tests.support.runner import FakeClock

# Real actions, because each request is checked against botocore's model.
ADD, CANCEL = "ecs:CreateCluster", "ecs:DeleteCluster"
NOT_YET, RACE, GONE = KnownError("NotYet", retry_for=30), KnownError("Race"), KnownError("Gone")


def refused(code, uncertain=False, kind=AwsError):
    return kind(f"{code}.", ADD, code, "", uncertain)


def step(name, policy=None, action=ADD, effects=()):
    return Step(action, {"clusterName" if action == ADD else "cluster": name}, [name], policy or Policy(), effects)


class Account:
    """Holds names. Each write takes the next of `answers`: an error, or a function that is given the account."""

    def __init__(self, *answers, lag=0):
        self.answers, self.lag = list(answers), lag
        self.names, self.sent, self.status = set(), [], "ACTIVE"
        self.reads = self.stale = 0
        self.shown = set()

    def call(self, action, params, attempts):
        (name,) = params.values()
        self.sent.append(name)
        answer = self.answers.pop(0) if self.answers else None
        error = answer(self) if callable(answer) else answer
        if error:
            attempts.uncertain = error.uncertain
            raise error
        self.names.add(name)
        self.stale = self.lag
        return {"name": name}

    def read(self):
        self.reads += 1
        self.stale -= 1
        if self.stale < 0:
            self.shown = set(self.names)
        return {"names": sorted(self.shown), "status": self.status} if self.status else None


def takes_effect(name, error):
    return lambda account: account.names.add(name) or error


def go(account, *steps, check=False, options=None, kind="update", **hooks):
    def plan(_desired, current):
        missing = [
            one for one in steps if one.policy.every_run or one.options[0] not in (current or {}).get("names", ())
        ]
        sides = [{one.options[0]: side for one in missing} for side in ("old", "new")]
        return Plan(missing, *sides, kind=kind)

    members = {
        "NOUN": "Thing",
        "LIFECYCLE": Lifecycle(busy=["BUSY"], leaving=["LEAVING"], failed=["FAILED"], races=[RACE]),
        "request": lambda self: {},
        "read": lambda self, state: account.read(),
        "plan": staticmethod(plan),
        "result": lambda self, state: {"before": state.before, "current": state.current},
        "predict": lambda self, after, plan, state: after,
        "TABLE": Table(ADD),
    }
    if "check_hook" in hooks:
        hooks["check"] = hooks.pop("check_hook")
    clock, warnings, progress = FakeClock(), [], []
    context = Context(check, True, warnings.append, progress.append, Clock(clock.now, clock.sleep))
    aws = SimpleNamespace(attempts_are_limited=False, predictions=SimpleNamespace(enabled=False))
    aws.afresh = lambda wanted: nullcontext()
    aws.trying = lambda tries: aws
    resource = type("Thing", (Resource,), members | hooks)(options or {}, aws, context)
    run = Run(resource, account, Ledger())
    try:
        result = converge(run) | run.ledger.report(resource.label, True)
    except Exception as error:
        result = failure_result(error, resource, run, [])
    names = {key: [one["options"][0] for one in result[key]] for key in ("plan", "steps_done") if key in result}
    return SimpleNamespace(
        **{"failed": False} | result | names, warnings=warnings, progress=progress, seconds=clock.time
    )


def test_steps_are_sent_in_order_and_reported():
    account = Account()
    result = go(account, step("a"), step("b", effects=[Disruption("hurts")]))
    assert (account.sent, result.plan, result.changed, result.warnings, result.progress) == (
        ["a", "b"],
        ["a", "b"],
        True,
        [],
        [],
    )
    assert (result.before["names"], result.current["names"]) == ([], ["a", "b"])
    assert result.change == {"resource": "Thing", "action": "update", "options": ["a", "b"], "disruptions": ["hurts"]}
    assert result.diff == {
        "before_header": "Thing",
        "after_header": "Thing",
        "before": {"a": "old", "b": "old"},
        "after": {"a": "new", "b": "new"},
    }


def test_nothing_to_do_reads_once_and_waits_for_nothing():
    account = Account()
    account.names.add("a")
    account.status = "BUSY"
    result = go(account, step("a"), steps_before=pytest.fail)
    assert (result.changed, result.plan, account.reads) == (False, [], 1)
    assert not hasattr(result, "diff") and not hasattr(result, "change")


def test_check_mode_plans_everything_and_sends_nothing():
    account = Account()
    result = go(account, step("a"), check=True, kind="delete", steps_before=lambda self: [step("c", action=CANCEL)])
    assert (result.changed, result.plan, account.sent, result.change["disruptions"]) == (
        True,
        ["c", "a"],
        [],
        ["deletes"],
    )


def test_check_of_a_lone_task_predicts_nothing():
    assert go(Account(), step("a"), check=True, predict=lambda *_arguments: {"names": ["a"]}).current["names"] == []


def test_invalid_request_of_a_later_step_stops_the_first():
    account = Account()
    result = go(account, step("a"), Step(ADD, {"clusterName": 7}, ["b"]))
    assert result.failed and account.sent == [] and result.msg.endswith("Nothing was changed.")


@pytest.mark.parametrize(("lag", "warned"), [(3, 0), (1000, 1)])
def test_reads_that_lag_are_waited_for_but_not_for_ever(lag, warned):
    account = Account(lag=lag)
    result = go(account, step("a"))
    assert (account.sent, len(result.warnings), result.current["names"]) == (["a"], warned, [] if warned else ["a"])
    assert result.seconds <= READ_LAG


def test_busy_resource_is_waited_for_before_each_write_and_then_planned_again():
    account, looks = Account(), []

    def busy(_self, current):
        looks.append(list(account.sent))
        if len(looks) == 1:
            account.names.add("a")
        return "BUSY" if len(looks) in (1, 3) else None

    result = go(account, step("a"), step("b"), step("c"), busy=busy)
    assert (result.plan, result.before["names"], looks) == (["b", "c"], ["a"], [[], [], ["b"], ["b"]])


def test_resource_that_is_leaving_is_planned_as_gone():
    account = Account()
    account.names.add("a")
    account.status = "LEAVING"
    assert go(account, step("a"), check=True).plan == ["a"]


@pytest.mark.parametrize(("wait", "followed"), [(False, ["a"]), (True, ["a", "b"])])
def test_only_the_last_wait_is_optional(wait, followed):
    seen = []
    result = go(
        Account(),
        step("a"),
        step("b"),
        options={"wait": wait},
        follow=lambda self, _step, reply, _state: lambda: seen.append(reply["name"]),
    )
    assert (seen, result.current["names"]) == (followed, ["a", "b"])


def test_failed_work_is_reported_with_what_it_left_behind():
    def probe():
        raise Failure("it broke.", extra=1)

    result = go(Account(), step("a"), step("b"), follow=lambda *_arguments: probe)
    assert (result.changed, result.plan, result.steps_done, result.extra) == (True, ["a", "b"], ["a"], 1)
    assert (result.msg, result.current["names"]) == (f"Thing: it broke. Already done: {ADD}.", ["a"])
    assert (result.diff["before"], result.diff["after"], result.change["options"]) == (
        {"a": "old"},
        {"a": "new"},
        ["a"],
    )


def test_write_that_was_accepted_without_effect_is_taken_back():
    def follow(_self, _step, reply, _state):
        if reply["name"] == "b":
            raise NothingWritten("no room.")

    result = go(Account(), step("a"), step("b"), step("c"), follow=follow)
    assert (result.plan, result.steps_done) == (["a", "b", "c"], ["a"])


def test_wait_fails_on_a_failed_status_and_warns_of_a_write_that_never_showed():
    account = Account(lambda account: setattr(account, "status", "FAILED"))
    assert "its status is FAILED" in go(account, step("a"), options={"wait": True}).msg
    result = go(Account(lag=10**6), step("a"), step("b", Policy(every_run=True)), options={"wait": True})
    assert result.warnings[-1] == "Thing: it has settled, but differs from the task in a."


def test_long_plan_reports_progress():
    result = go(Account(), *(step(f"s{index}") for index in range(21)))
    assert result.progress == [f"Thing: {done} of 21 steps done, 0 s" for done in (0, 10, 20)]


def test_step_that_asks_for_it_is_followed_by_a_new_plan():
    account = Account(takes_effect("b", None))
    assert go(account, step("a", Policy(plan_again=True)), step("b"), step("c")).plan == account.sent == ["a", "c"]


def test_steps_that_clear_the_way_come_first_and_may_be_needless():
    account, followed = Account(refused("Gone"), takes_effect("a", None)), []
    first = [step(name, Policy(skip_on=[GONE]), CANCEL) for name in "xy"]
    result = go(
        account,
        step("a"),
        step("b"),
        steps_before=lambda self: first,
        follow=lambda self, one, _reply, _state: lambda: followed.append(one.options[0]),
    )
    assert (account.sent, result.plan, followed, result.before["names"]) == (
        ["x", "y", "b"],
        ["y", "b"],
        ["y"],
        ["a", "y"],
    )


# Recoveries.


def test_unknown_error_ends_the_task_at_once():
    account = Account(None, refused("Denied"))
    result = go(account, step("a"), step("b", retrying(NOT_YET)))
    assert (account.sent, result.steps_done, result.seconds, result.failed) == (["a", "b"], ["a"], 0, True)


def test_not_yet_is_resent_for_its_own_time():
    account = Account(refused("NotYet"), refused("NotYet"))
    assert go(account, step("a", retrying(NOT_YET))).plan == ["a"] and len(account.sent) == 3
    result = go(Account(*[refused("NotYet")] * 100), step("a", retrying(NOT_YET)))
    assert not result.changed and 30 <= result.seconds < 40


def test_deadline_ends_every_resending():
    result = go(Account(*[refused("Slow", kind=Throttled)] * 100), step("a"), options={"wait_timeout": 25})
    assert (result.msg, result.seconds) == ("Thing: Slow. Nothing was changed.", pytest.approx(25))


@pytest.mark.parametrize("error", [refused("NotYet"), refused("Race")], ids=["not yet", "race"])
def test_step_that_another_run_made_is_not_ours(error):
    account = Account(takes_effect("a", error))
    result = go(account, step("a", retrying(NOT_YET)), step("b"))
    assert (account.sent, result.plan, result.before["names"], result.diff["after"]) == (
        ["a", "b"],
        ["b"],
        ["a"],
        {"b": "new"},
    )


def test_race_that_no_read_confirms_is_a_failure():
    account = Account(refused("Race"))
    assert go(account, step("a")).failed and account.sent == ["a"]


def test_lost_reply_of_a_write_that_landed_is_credited_and_not_resent():
    account = Account(None, takes_effect("b", refused("", uncertain=True)))
    result = go(account, step("a"), step("b", Policy(once=True)), step("c"), kind="create")
    assert (account.sent, result.plan, result.before["names"], result.change["action"]) == (
        ["a", "b", "c"],
        ["a", "b", "c"],
        [],
        "create",
    )
    assert (result.diff["before"], result.diff["after"]) == (dict.fromkeys("abc", "old"), dict.fromkeys("abc", "new"))


def test_lost_reply_is_resent_only_after_a_read_and_only_so_often():
    account = Account(refused("", uncertain=True))
    assert go(account, step("a", Policy(once=True))).plan == ["a"] and account.sent == ["a", "a"]
    account = Account(*[refused("", uncertain=True)] * 100)
    assert go(account, step("a", Policy(once=True))).failed and len(account.sent) == 5


@pytest.mark.parametrize("policy", [Policy(), Policy(once=True, every_run=True)], ids=["resent by botocore", "action"])
def test_lost_reply_that_cannot_be_resent_may_have_changed_something(policy):
    account = Account(refused("", uncertain=True, kind=Disconnected))
    result = go(account, step("a", policy))
    assert (account.sent, result.changed, result.steps_done) == (["a"], True, [])
    assert result.msg.endswith(f"{ADD} went unanswered and may have taken effect.")


def test_recovery_sees_each_refusal_and_may_end_the_retries():
    seen = []

    def recover(_self, error, refused_step, _state):
        seen.append(refused_step.options[0])
        if len(seen) == 2:
            raise Failure("hopeless.")

    result = go(Account(*[refused("NotYet")] * 100), step("a", retrying(NOT_YET)), recover=recover)
    assert (seen, result.msg) == (["a", "a"], "Thing: hopeless. Nothing was changed.")


def test_wait_that_brings_up_more_to_write_goes_on_after_it():
    account, polls = Account(), iter([True])

    def progress(_self, _current):
        if next(polls, False):
            account.names.clear()
            return "paused"
        return None

    result = go(
        account, step("a"), options={"wait": True}, progress=progress, LIFECYCLE=Lifecycle(writes_as_it_waits=True)
    )
    assert (account.sent, result.plan, result.warnings) == (["a", "a"], ["a", "a"], [])


def test_write_that_did_nothing_for_a_passing_reason_is_planned_again_and_counted_once():
    account, refusals = Account(), iter([True])

    def follow(_self, _step, _reply, _state):
        if next(refusals, False):
            account.names.clear()
            raise TryAgain("no room yet.")

    assert (go(account, step("a"), follow=follow).plan, account.sent) == (["a"], ["a", "a"])


def shows_late(name, error):
    def answer(account):
        account.names.add(name)
        account.stale = 3
        return error

    return answer


@pytest.mark.parametrize(
    ("error", "ours"),
    [(refused("", uncertain=True), ["a"]), (refused("NotYet", uncertain=True), ["a"]), (refused("Race"), [])],
    ids=["lost reply", "lost, then not yet", "race"],
)
def test_read_that_lags_does_not_cause_a_second_write(error, ours):
    account = Account(shows_late("a", error))
    result = go(account, step("a", Policy(retry_on=[NOT_YET], once=True)))
    assert (account.sent, result.plan, result.failed) == (["a"], ours, False)


def test_rival_that_is_still_at_work_is_waited_for_before_the_new_plan():
    account = Account(lambda account: setattr(account, "status", "BUSY") or refused("Race"))

    def busy(_self, state):
        if state.current["status"] != "BUSY":
            return None
        account.status, account.names = "ACTIVE", {"a"}
        return "BUSY"

    result = go(account, step("a"), step("b"), busy=busy)
    assert (account.sent, result.plan) == (["a", "b"], ["b"])


def test_resource_that_keeps_changing_ends_the_task():
    names = [f"s{index}" for index in range(9)]
    account = Account(*(takes_effect(name, refused("Race")) for name in names))
    assert go(account, *map(step, names)).failed and account.sent == names[:5]


def test_dropped_step_is_not_in_the_plan_of_a_later_failure():
    account = Account(refused("Gone"), refused("Denied"))
    result = go(account, step("a", Policy(skip_on=[GONE])), step("b"))
    assert result.plan == ["b"] and not hasattr(result, "diff")


@pytest.mark.parametrize(
    ("status", "absent", "seen"),
    [
        (None, False, "not visible yet"),
        (None, True, None),
        ("BUSY", False, "BUSY"),
        ("ACTIVE", False, None),
        ("FAILED", True, "FAILED"),
        ("LEAVING", True, "LEAVING"),
        ("", True, "not deleted yet"),
    ],
)
def test_progress_by_status(status, absent, seen):
    lifecycle = Lifecycle(busy=["BUSY"], leaving=["LEAVING"], failed=["FAILED"])
    assert lifecycle.progress(None if status is None else {"status": status}, absent) == seen


@pytest.mark.parametrize(("status", "absent"), [("FAILED", False), ("LEAVING", False), ("STUCK", True)])
def test_wait_in_vain_fails_with_the_reason(status, absent):
    lifecycle = Lifecycle(leaving=["LEAVING"], failed=["FAILED"], delete_failed=["STUCK"])
    with pytest.raises(Failure, match=f'^its status is {status}. AWS reported: "why".$'):
        lifecycle.progress({"status": status, "statusReason": "why"}, absent)


def test_missing_reference_gets_a_moment_in_a_real_run_and_a_warning_in_a_preview():
    def needing(find):
        return {"look_up": lambda self, request, _current: (self.require("it", find, GONE), Desired({}, request))[1]}

    def gone():
        raise AwsError("Gone.", ADD, "Gone", "", False, error={"code": "Gone"})

    result = go(Account(), step("a"), **needing(gone))
    assert (result.msg, result.error, result.seconds) == (
        "Thing: it does not exist. Nothing was changed.",
        {"code": "Gone"},
        pytest.approx(READ_LAG / 4),
    )
    result = go(Account(), step("a"), check=True, **needing(gone))
    assert (result.warnings, result.seconds) == (["Thing: it does not exist yet. A real run needs it."], 0)
    assert go(Account(), step("a"), **needing(iter([None, None, "there"]).__next__)).plan == ["a"]


HARM = Harm("ends running jobs", 7, ["a", "b"], way_out="Give drain: true")


@pytest.mark.parametrize("check", [False, True])
def test_harm_in_a_later_step_is_refused_before_the_first_write(check):
    account = Account()
    result = go(account, step("a"), step("b", effects=[HARM]), check=check)
    assert (result.failed, account.sent) == (True, [])
    assert result.msg == (
        "Thing: refused, because this ends running jobs (a, b and 5 more). Give drain: true."
        " To accept that, give allow_disruption: true. Nothing was changed."
    )


def test_harm_that_a_read_finds_is_refused_too():
    account = Account()
    assert go(account, step("a"), effects=lambda self, step, current: [HARM]).failed
    assert account.sent == []


def test_consent_lets_harm_through_and_the_plan_sums_it_up():
    effects = [Harm("ends running jobs", 2), Leftover("disks", names=["vol-1"])]
    result = go(Account(), step("a", effects=effects), step("b", effects=effects), options={"allow_disruption": True})
    assert (result.change["disruptions"], result.left_behind) == (["ends running jobs (4)"], ["disks (vol-1)"])


@pytest.mark.parametrize("mask", ["********", "(hidden)", "(hidden, changed)"])
def test_a_mask_in_the_options_is_never_sent(mask):
    account = Account()
    assert "stands for a hidden value" in go(account, step(mask), options={"name": mask}).msg
    assert account.sent == []


def test_a_lost_reply_that_the_resource_recovers_counts_as_the_write():
    account = Account(takes_effect("a", refused("", uncertain=True)))
    once = step("a", Policy(once=True, every_run=True))
    result = go(account, once, recover=lambda *_arguments: {"name": "a"})
    assert (result.failed, result.plan, account.sent) == (False, ["a"], ["a"])


def test_the_last_word_knows_the_refused_step_and_the_findings_of_check():
    def explain(_self, failure, refused_step, state):
        failure.message += f" {refused_step.options[0]} {state.findings['seen']}."

    result = go(Account(refused("No")), step("a"), explain=explain, check_hook=lambda *_arguments: {"seen": 3})
    assert result.msg == "Thing: No. a 3. Nothing was changed."


@pytest.mark.parametrize("moves", [False, True])
def test_an_option_overwritten_during_the_wait_fails_unless_it_moves_by_itself(moves):
    account, polls = Account(), iter(["BUSY"])
    result = go(
        account,
        step("a"),
        options={"wait": True},
        progress=lambda *_: account.names.clear() or next(polls, None),
        TABLE=Table(ADD, Field("a", str, moves_by_itself=moves)),
    )
    assert (result.failed, result.changed, bool(result.warnings)) == (not moves, True, moves)


@pytest.mark.parametrize(
    ("code", "consent", "sent"),
    [("AccessDeniedException", False, []), ("AccessDeniedException", True, ["a"]), ("ServerException", True, [])],
)
def test_only_consent_goes_on_when_the_search_for_harm_is_denied(code, consent, sent):
    def effects(*_arguments):
        raise refused(code)

    account = Account()
    result = go(account, step("a"), effects=effects, options={"allow_disruption": consent})
    assert (account.sent, result.failed) == (sent, not sent)
    assert not sent or result.change["disruptions"] == [f"may do harm that could not be checked ({ADD})"]
