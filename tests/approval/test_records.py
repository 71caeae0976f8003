"""Whether a stored record covers a later proposal, without any module."""

import hashlib
from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from plugins.module_utils._core.approval.digests import Digester
from plugins.module_utils._core.approval.records import Proposal, about, objection, record_of, replaced_by
from plugins.module_utils._core.aws.client import Identity
from plugins.module_utils._core.compare.fields import Field
from plugins.module_utils._core.compare.plan import Desired, Harm, Plan, Policy, Step
from plugins.module_utils._core.engine.approved_plan import Approval
from plugins.module_utils._core.engine.resource import State, Write
from plugins.module_utils._core.engine.task import Context
from plugins.module_utils._core.errors import Failure
from plugins.module_utils._core.notes import Notes
from plugins.module_utils._core.preview.predictions import PLACEHOLDER

DIGESTER = Digester("salt", {})
FIRST, SECOND = (Step("eks:Update", {"version": version}, ["version"]) for version in ("2", "3"))
TAG = Step("eks:Tag", {"tags": "b"}, ["tags"])
MOVED = "changed in AWS after the preview"
SETS = "subnets subnetIds securityGroups securityGroupIds secrets capacityProviders environment tags"


def proposal(*steps, replaced=None, **more):
    paths = {(option,): value for option, value in (replaced or {}).items()}
    return Proposal("web", "1", "here", "update", steps, paths, **more)


def verdict(approved, later):
    return objection(record_of(approved, DIGESTER), later, DIGESTER)


@pytest.mark.parametrize(
    ("previewed", "value", "matches"),
    [
        (f"a/{PLACEHOLDER}/z", "a/id/z", True),
        (f"a/{PLACEHOLDER}/z", "a//z", False),
        (f"a/{PLACEHOLDER}", "a/", False),
        (f"{PLACEHOLDER}/z", ["x"], False),
        ({"a": "x", "b": PLACEHOLDER}, {"a": "x"}, False),
        ({"a": [PLACEHOLDER, "x"]}, {"a": 7}, False),
        ({"policy": '{"a": 1, "b": 2}'}, {"policy": '{"b":2,"a":1}'}, True),
        ({"policyText": '{"a": 1, "b": 2}'}, {"policyText": '{"b":2,"a":1}'}, True),
        ({"value": '{"a": 1, "b": 2}'}, {"value": '{"b":2,"a":1}'}, False),
        ({"Input": '{"a": 1, "b": 2}'}, {"Input": '{"b":2,"a":1}'}, True),
        ({"Input": "1.0"}, {"Input": "1.00"}, False),
        ({"value": 1}, {"value": "1"}, False),
        ({"value": None}, {"value": "None"}, False),
        ({"command": ["a", "b"]}, {"command": ["b", "a"]}, False),
        *(({member: ["a", "b"]}, {member: ["b", "a"]}, True) for member in SETS.split()),
        ({"at": datetime(2026, 1, 1, tzinfo=UTC)}, {"at": datetime(2026, 1, 2, tzinfo=UTC)}, False),
    ],
)
def test_digest_matches_only_values_of_the_same_form(previewed, value, matches):
    assert DIGESTER.matches(DIGESTER.of(previewed, slow=False), value) == matches


@pytest.mark.parametrize("member", ["ClientToken", "clientRequestToken"])
def test_token_and_time_of_a_request_may_differ(member):
    def step(token, start):
        return Step("scheduler:UpdateSchedule", {member: token, "StartDate": start}, from_clock=["StartDate"])

    assert verdict(proposal(step("a", 1)), proposal(step("b", 2))) is None


def test_replaced_value_that_is_hidden_has_a_slow_hash():
    record = record_of(proposal(TAG, replaced={"containers": "x"}, hidden_options=["containers"]), DIGESTER)
    assert [list(digest) for digest in record["replaces"].values()] == [["slow"]]


def test_replaced_values_are_compared_under_no_log_too():
    approved = proposal(TAG, replaced={"tags": "a"}, secret=True)
    assert verdict(approved, approved) is None
    assert verdict(approved, replace(approved, replaced={("tags",): "c"})) == f"tags {MOVED}"


@pytest.mark.parametrize(("previewed_live", "now_live"), [(True, True), (False, True), (True, False)])
def test_value_that_the_plan_did_not_replace_counts_only_if_both_saw_aws(previewed_live, now_live):
    found = verdict(proposal(TAG, all_live=previewed_live), proposal(TAG, replaced={"tags": "a"}, all_live=now_live))
    assert found == (f"tags {MOVED}" if previewed_live and now_live else None)


def test_value_between_two_hops_is_the_plans_own():
    approved = proposal(FIRST, SECOND, replaced={"version": "1"})
    assert verdict(approved, proposal(SECOND, replaced={"version": "2"})) is None
    assert verdict(approved, proposal(FIRST, SECOND, replaced={"version": "2"})) == f"version {MOVED}"


@pytest.mark.parametrize(
    ("done_for", "left_for", "value", "passes"),
    [
        ("policies", "policies", ["a", "b"], True),
        ("policies", "policies", "b", False),
        ("tags", "policies", ["a", "b"], False),
        ("cascade", "cascade", ["a", "b"], True),
    ],
)
def test_list_that_the_plan_edits_in_turns_is_its_own(done_for, left_for, value, passes):
    done, left = Step("eks:Add", {}, [done_for]), Step("eks:Remove", {}, [left_for])
    approved = proposal(done, left, replaced={"policies": ["a"]})
    assert (verdict(approved, proposal(left, replaced={"policies": value})) is None) == passes


def test_order_of_a_replaced_list_does_not_count():
    assert verdict(proposal(TAG, replaced={"tags": ["a", "b"]}), proposal(TAG, replaced={"tags": ["b", "a"]})) is None


@pytest.mark.parametrize(("member", "matches"), [("taskDefinition", True), ("image", False)])
def test_image_is_not_taken_for_a_revision(member, matches):
    digest = Digester("salt", {"web:2": "revision a"}).of({member: "web:2"}, slow=False)
    assert Digester("salt", {"web:3": "revision a"}).matches(digest, {member: "web:3"}) == matches


def test_run_is_counted_whatever_its_steps():
    assert record_of(replace(proposal(TAG), kind="run"), DIGESTER)["counted"]
    assert not record_of(proposal(TAG), DIGESTER)["counted"]


def test_records_of_a_resource_are_found_with_and_without_no_log():
    records = [record_of(proposal(TAG, secret=secret), DIGESTER) for secret in (False, True)]
    assert (about(records, "web", DIGESTER), about(records, "other", DIGESTER)) == (records, [])


@pytest.mark.parametrize(("kind", "why"), [("delete", None), ("update", f"tags {MOVED}")])
def test_values_that_a_deletion_has_changed_are_its_own(kind, why):
    approved = replace(proposal(FIRST, TAG, replaced={"tags": "a"}), kind=kind)
    assert verdict(approved, replace(approved, steps=[TAG], replaced={("tags",): "c"})) == why


def test_objection_names_the_first_step_that_is_not_approved():
    assert verdict(proposal(FIRST), proposal(TAG, SECOND)).startswith("it would call eks:Tag")
    assert verdict(proposal(FIRST), proposal(SECOND, TAG)).startswith("eks:Update would send other values")


def test_other_request_is_not_blamed_on_aws():
    assert "other values" in verdict(proposal(FIRST), proposal(SECOND, replaced={"version": "1"}))


def test_step_that_is_not_approved_shows_that_nothing_is_halfway():
    approved = proposal(FIRST, replaced={"version": "1"})
    assert verdict(approved, proposal(SECOND, replaced={"version": "2"})) == f"version {MOVED}"


@pytest.mark.parametrize("params", [{}, {"tags": "b", "more": 1}], ids=["left out", "added"])
def test_objection_names_a_member_that_only_one_side_has(params):
    assert verdict(proposal(TAG), proposal(replace(TAG, params=params))).endswith("in more" if params else "in tags")


def test_harm_that_the_record_lacks_is_an_objection():
    assert "it now ends jobs" in verdict(proposal(TAG), proposal(replace(TAG, effects=[Harm("ends jobs")])))


@pytest.mark.parametrize(("kind", "replaces"), [("update", True), ("delete", True), ("create", False), ("run", False)])
def test_only_updates_and_deletions_replace_values(kind, replaces):
    assert replaced_by(Plan([TAG], {"size": 1}, kind=kind)) == ({("size",): 1} if replaces else {})


def test_deletion_replaces_each_member_of_a_dictionary():
    assert replaced_by(Plan([TAG], {"tags": {"a": "1"}}, kind="delete")) == {("tags", "a"): "1"}


def test_stored_hashes_are_sha256_and_scrypt():
    slow = hashlib.scrypt(b"7", salt=b"salt", n=2**14, r=8, p=1, dklen=16).hex()
    fast = hashlib.sha256(b"salt 7").hexdigest()[:32]
    assert (DIGESTER.of(7, slow=True), DIGESTER.of(7, slow=False)) == ({"slow": slow}, {"fast": fast})


# One task's standing with a plan, on a stand-in for its resource.

NOTHING = State(Desired({}, {}))
ACTION = Policy(every_run=True)
RUN = Plan([Step("ecs:RunTask", {"count": 2}, policy=ACTION)], kind="run")
REGISTER = Plan([Step("ecs:Register", {})], kind="create")


def standing(notes=None, check=False, options=(), region="here", identity=None, predicted=None, absent=False, **terms):
    """`predicted` lists the predicted resources that it has read, if it has used any prediction."""
    resource = SimpleNamespace(
        label="web",
        options=dict(options),
        absent=absent,
        TABLE=SimpleNamespace(fields=[Field("count", int, moves_by_itself=True), Field("size", int)], arn="arn"),
        context=Context(check, False, print, notes=notes or Notes()),
        aws=SimpleNamespace(predictions=SimpleNamespace(used=predicted is not None, seen=predicted)),
    )
    return Approval(
        resource, SimpleNamespace(region=region, identity_if_known=lambda: identity), {"salt": "salt"} | terms
    )


def carried_out(plan, state=NOTHING, **task):
    approval = standing(**task)
    approval.judge(plan, state)
    return approval.finish(state, {"action": plan.kind} if plan.steps else None)


def recorded(plan, state=NOTHING, number=0, **task):
    return carried_out(plan, state, check=True, recording=True, **task)["record"] | {"id": number}


def refusal(approval, plan, state=NOTHING):
    try:
        approval.judge(plan, state)
    except Failure as failure:
        return failure.message
    return ""


def test_only_a_preview_that_makes_a_plan_records():
    assert carried_out(Plan([TAG]), check=True) == carried_out(Plan([TAG]), recording=True) == {}


def test_task_with_nothing_to_write_needs_no_record():
    assert refusal(standing(records=[]), Plan()) == ""


def test_change_that_is_no_action_may_be_made_again_by_another_host():
    records, notes = [recorded(Plan([TAG]), number=7)], Notes()
    assert [carried_out(Plan([TAG]), notes=notes, records=records) for _host in range(2)] == [{"id": 7}] * 2


@pytest.mark.parametrize("place", [{"region": "there"}, {"identity": Identity("aws", "2")}])
def test_record_holds_in_one_account_and_region(place):
    assert "another account or region" in refusal(standing(records=[recorded(Plan([TAG]))], **place), Plan([TAG]))


def test_refusal_speaks_of_the_record_that_is_most_like_the_change():
    records = [recorded(Plan([TAG])), recorded(Plan([FIRST]))]
    assert "would send other values" in refusal(standing(records=records), Plan([SECOND]))


def test_action_that_is_planned_again_is_counted_once():
    approval = standing(records=[recorded(RUN)])
    assert [refusal(approval, RUN) for _twice in range(2)] == ["", ""]


@pytest.mark.parametrize("rival", [True, False])
def test_action_runs_unless_another_host_has_claimed_it_first(rival):
    class Racing(Notes):
        def add(self, topic, note):
            # Without a rival, the notes have gone, as they do for a task that outlives its playbook.
            for claim in [note | {"by": "rival"}, note] if rival else []:
                super().add(topic, claim)

    assert ("more often than was planned" in refusal(standing(Racing(), records=[recorded(RUN)]), RUN)) == rival


def test_values_and_harms_are_the_tasks_own_once_it_has_written():
    plan = Plan([FIRST, TAG], {"size": 1}, {"size": 3})
    later = Plan([FIRST, replace(TAG, effects=[Harm("ends jobs")])], {"size": 2}, {"size": 3})
    approval = standing(records=[recorded(plan)])
    approval.judge(plan, NOTHING)
    assert f"size {MOVED}" in refusal(approval, later)
    assert refusal(approval, later, replace(NOTHING, writes=[Write(FIRST, {})])) == ""


@pytest.mark.parametrize(
    ("policy", "next_action", "passes"),
    [
        (Policy(every_run=True, plan_again=True), "ecs:RunTask", True),
        (Policy(every_run=True, plan_again=True), "ecs:StopTask", False),
        (Policy(every_run=True), "ecs:RunTask", False),
        (Policy(plan_again=True), "ecs:RunTask", False),
    ],
)
def test_only_the_rest_of_an_action_that_has_begun_may_differ_from_the_plan(policy, next_action, passes):
    first, rest = Step("ecs:RunTask", {"count": 2}, policy=policy), Step(next_action, {"count": 1}, policy=policy)
    approval = standing(records=[recorded(Plan([first]))])
    approval.judge(Plan([first]), NOTHING)
    assert (refusal(approval, Plan([rest]), replace(NOTHING, writes=[Write(first, {})])) == "") == passes


@pytest.mark.parametrize(("option", "passes"), [("count", True), ("size", False)])
def test_deletion_is_refused_if_a_value_has_moved_that_does_not_move_by_itself(option, passes):
    plan = Plan([TAG], {"count": 1, "size": 1}, kind="delete")
    moved = replace(plan, before=plan.before | {option: 2})
    assert (refusal(standing(records=[recorded(plan)]), moved) == "") == passes


@pytest.mark.parametrize(
    ("earlier", "check", "reads_prediction", "held"),
    [
        (Plan([FIRST], {"size": 0}, {"size": 1}), True, True, ["count"]),
        (Plan([FIRST], {}, {"size": 1}, kind="create"), True, True, []),
        (Plan([FIRST], {"size": 0}, {"size": 1}), False, False, ["count", "size"]),
        (Plan(), True, True, []),
        (Plan(), True, False, ["count", "size"]),
    ],
    ids=["updated", "created", "really updated", "predicted by another module", "only refers to a prediction"],
)
def test_values_that_a_preview_only_predicted_are_not_held_against_aws(earlier, check, reads_prediction, held):
    notes, live = Notes(), {"count": 1, "size": 1}
    plan = Plan([TAG], live, {"count": 2, "size": 2})
    carried_out(earlier, notes=notes, check=check)
    record = recorded(plan, replace(NOTHING, current=live), notes=notes, predicted=[live] if reads_prediction else [])
    moved = {option: replace(plan, before=live | {option: 5}) for option in live}
    assert [option for option in live if refusal(standing(records=[record]), moved[option])] == held


def revision(number, **more):
    return replace(NOTHING, current={"arn": f"task-definition/web:{number}", "revision": number}, **more)


def deploying(number):
    return Plan([Step("ecs:UpdateService", {"taskDefinition": f"web:{number}"})])


@pytest.mark.parametrize(
    ("plan", "state", "task", "is_open"),
    [
        (REGISTER, revision(2), {}, True),
        (REGISTER, revision(2), {"region": "there"}, False),
        (REGISTER, revision(2), {"absent": True}, False),
        (REGISTER, revision(2, before=revision(2).current), {}, False),
        (REGISTER, replace(NOTHING, current={"arn": "service/web:2"}), {}, False),
        (Plan([TAG]), revision(2), {}, False),
        (Plan(), revision(2), {}, False),
    ],
    ids=["registered", "other region", "removal", "not registered after all", "no revision", "only tagged", "found"],
)
def test_plan_leaves_open_only_the_number_of_a_revision_that_it_registers(plan, state, task, is_open):
    notes = Notes()
    carried_out(plan, state, notes=notes, check=True, **task)
    assert (recorded(deploying(2), notes=notes) != recorded(deploying(2))) == is_open


@pytest.mark.parametrize(
    ("plan", "role", "passes"),
    [(REGISTER, "role/a", True), (Plan(), "role/a", True), (Plan(), "other", False)],
    ids=["registers it", "finds its own", "finds another"],
)
def test_run_knows_a_revision_by_the_task_that_was_reviewed(plan, role, passes):
    previewed, real = Notes(), Notes()
    records = [recorded(REGISTER, revision(2), notes=previewed, options={"role": f"role/{PLACEHOLDER}"})]
    records.append(recorded(deploying(2), notes=previewed))
    carried_out(plan, revision(3), notes=real, options={"role": role}, records=records)
    assert (refusal(standing(real, records=records), deploying(3)) == "") == passes


def test_equal_revisions_are_told_apart_by_their_tasks():
    records = [recorded(REGISTER, revision(2), number, options={"task": number}) for number in range(2)]
    assert carried_out(REGISTER, options={"task": 1}, records=records) == {"id": 1}


def test_options_of_a_registration_under_no_log_have_a_slow_hash():
    assert list(recorded(REGISTER, revision(2), secret=True)["registers"]) == ["slow"]


@pytest.mark.parametrize(("option", "kind"), [("environment", "slow"), ("tags", "fast")])
def test_only_a_replaced_option_with_hidden_values_has_a_slow_hash(option, kind):
    (digest,) = recorded(Plan([TAG], {option: {"A": "a"}}))["replaces"].values()
    assert list(digest) == [kind]


def test_change_that_would_now_replace_one_more_value_is_refused():
    assert f"size {MOVED}" in refusal(standing(records=[recorded(Plan([TAG]))]), Plan([TAG], {"size": 1}, {"size": 2}))
