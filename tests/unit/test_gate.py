"""The gate's rules, one at a time."""

import pytest

from plugins.module_utils._core.compare.plan import Harm, Plan, Step, summed
from plugins.module_utils._core.engine import gate
from plugins.module_utils._core.engine.ledger import Ledger
from plugins.module_utils._core.engine.masking import MASK
from plugins.module_utils._core.engine.task import Context
from plugins.module_utils._core.errors import Failure


def test_mask_is_refused_only_if_the_task_brought_it():
    steps = [Step("ecs:TagResource", {"tags": MASK})]
    gate.admit(steps, {"tags": "other"})
    gate.admit([Step("ecs:TagResource", {"tags": "other"})], {"description": MASK})
    with pytest.raises(Failure, match="stands for a hidden value"):
        gate.admit(steps, {"tags": MASK})


def test_refusal_names_each_harm_and_the_ways_out_that_there_are():
    steps = [Step("ecs:StopTask", {}, effects=[Harm("ends tasks"), Harm("ends jobs", way_out="Drain them")])]
    with pytest.raises(Failure) as refusal:
        gate.admit(steps, {})
    assert refusal.value.message == (
        "refused, because this ends tasks and ends jobs. Drain them. To accept that, give allow_disruption: true."
    )


def test_no_write_starts_once_the_playbook_has_gone():
    step = Step("ecs:CreateCluster", {})
    gate.clear(step, Context(False, False, print))
    with pytest.raises(Failure, match="no longer running"):
        gate.clear(step, Context(False, False, print, may_write=lambda: False))


@pytest.mark.parametrize(("count", "words"), [(None, "ends jobs"), (2, "ends jobs (4)")])
def test_harms_of_one_kind_are_told_once(count, words):
    assert [harm.in_words() for harm in summed([Harm("ends jobs", count)] * 2, Harm)] == [words]


@pytest.mark.parametrize(("no_log", "words"), [(False, "ends jobs (payroll)"), (True, "ends jobs (1)")])
def test_plan_names_nothing_under_no_log(no_log, words):
    ledger = Ledger(no_log)
    ledger.adopt(Plan([Step("batch:TerminateJob", {}, effects=[Harm("ends jobs", 1, ["payroll"])])]))
    assert ledger.report("", False)["change"]["disruptions"] == [words]
