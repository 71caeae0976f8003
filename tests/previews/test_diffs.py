"""What a reviewer sees of a change: as few lines as are true, and whose they are."""

import difflib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._core.compare.diff import finished, show_changes, trimmed
from plugins.module_utils._core.compare.fields import Change, Field
from plugins.module_utils._core.compare.rules import UNORDERED, VARIABLE, Rule

ENVIRONMENT = Rule(unordered=True, members={"value": VARIABLE})
CONTAINERS = Rule(unordered=True, members={"environment": ENVIRONMENT})


def container(name, image="app:1", **variables):
    variables = {f"V{number}": "same" for number in range(9)} | variables
    return {
        "name": name,
        "image": image,
        "environment": [{"name": key, "value": value} for key, value in variables.items() if value],
        "logConfiguration": {"logDriver": "awslogs", "options": {"awslogs-group": "g", "awslogs-region": "r"}},
        "memory": 64,
    }


def lines(diff):
    """As Ansible prints it: the lines that differ, and all that is shown."""
    sides = (json.dumps(diff[side], sort_keys=True, indent=4).splitlines() for side in ("before", "after"))
    shown = [" ".join(line.split()) for line in list(difflib.unified_diff(*sides))[2:]]
    return [line.rstrip(",") for line in shown if line.startswith(("+", "-"))], "\n".join(shown)


def diff_of(before, after, rule=CONTAINERS, reveal=False):
    sides = show_changes([Change(Field("items", [dict], rule=rule), before, after)])
    return finished(dict(zip(("before", "after"), sides, strict=True)), reveal)


@pytest.mark.parametrize(
    ("edited", "expected"),
    [
        (container("app", "app:2"), ['- "image": "app:1"', '+ "image": "app:2"']),
        (container("app", V3="new"), ['- "value": "(hidden)"', '+ "value": "(hidden, changed)"']),
        (container("app", V3=None), ["- }", "- {", '- "name": "V3"', '- "value": "(hidden)"']),
    ],
)
def test_one_edit_shows_alone_and_names_its_container(edited, expected):
    live = [container("proxy"), container("app"), container("logs")]
    changed, shown = lines(diff_of(live, [live[2], edited, live[0]]))
    assert sorted(changed) == sorted(expected)
    assert '"name": "app"' in shown


def test_item_without_a_name_stays_in_the_place_of_the_one_most_like_it():
    live = [{"key": key, "value": "1", "effect": "NO_SCHEDULE"} for key in "abc"]
    changed, _shown = lines(diff_of(live, [live[2], live[1] | {"value": "2"}, live[0] | {"value": "3"}], UNORDERED))
    assert changed == ['- "value": "1"', '+ "value": "3"', '- "value": "1"', '+ "value": "2"']


def test_hidden_values_are_shown_on_request():
    arguments = [container("app", V3="old")], [container("app", V3="new")]
    assert "old" not in str(diff_of(*arguments)) and "new" not in str(diff_of(*arguments))
    assert lines(diff_of(*arguments, reveal=True))[0] == ['- "value": "old"', '+ "value": "new"']


def named(members):
    item = st.fixed_dictionaries({"name": st.sampled_from("abc")}, optional={"x": members, "y": members})
    return st.lists(item, max_size=3)


TREES = named(st.booleans() | named(st.booleans() | st.dictionaries(st.sampled_from("pq"), st.booleans())))


@settings(max_examples=60)
@given(TREES, TREES)
def test_trimming_never_hides_that_something_differs(before, after):
    old, new = trimmed(before, after)
    assert (old == new) == (before == after)
    assert [[item["name"] for item in side] for side in (old, new)] == [
        [item["name"] for item in side] for side in (before, after)
    ]
