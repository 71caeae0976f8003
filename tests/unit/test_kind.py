"""How a kind lays a preview's predictions over what AWS has."""

from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from plugins.module_utils._core.kinds.kind import Kind, Lifecycle
from plugins.module_utils._core.preview.predictions import Predictions
from plugins.module_utils._core.preview.store import CachedStore, PredictionStore, ScratchStore

OLD, NEW = {"name": "old"}, {"name": "new", "at": datetime(2026, 1, 1, tzinfo=UTC)}


def describe(aws, names, _parent):
    aws.asked += names
    return [OLD] if "old" in names else []


ALIKE = {"noun": "", "table": None, "named_by": (), "name": "name", "describe": describe, "listing": lambda *_: ["old"]}
CLUSTER = Kind(id="eks:cluster", **ALIKE)
ADDON = Kind(id="eks:addon", parent=CLUSTER, **ALIKE)


def reader(store, region="here", account="1"):
    place = SimpleNamespace(region=region, endpoint=str, identity=lambda: ("aws", account))
    return SimpleNamespace(
        predictions=Predictions(place, store),
        asked=[],
        overlap=map,
        inventory=lambda _key, read: read(),
        from_inventory=lambda *_: None,
    )


@pytest.fixture(params=["files", "memory", "cached"])
def store(request, tmp_path):
    files = PredictionStore(tmp_path)
    return {"files": files, "memory": ScratchStore(), "cached": CachedStore(files)}[request.param]


def test_stack_reads_a_group_of_predictions_once_and_leaves_its_own_to_later_tasks(tmp_path):
    files = PredictionStore(tmp_path)
    CLUSTER.record(reader(files), "new", "", NEW, is_new=True)
    cached = CachedStore(files)
    assert CLUSTER.all(reader(cached)) == [NEW, OLD]
    files.records = None
    CLUSTER.record(reader(cached), "old", "", None)
    assert [CLUSTER.read(reader(cached), name) for name in ("new", "old")] == [NEW, None]
    assert CLUSTER.all(reader(PredictionStore(tmp_path))) == [NEW]


def test_prediction_answers_in_the_place_of_aws(store):
    CLUSTER.record(reader(store), "new", "", NEW, is_new=True)
    CLUSTER.record(reader(store), "old", "", None)
    later = reader(store)
    assert (CLUSTER.read(later, "old"), later.predictions.seen) == (None, [])
    assert (CLUSTER.read(later, "new"), later.predictions.seen, later.asked) == (NEW, [NEW], [])
    assert CLUSTER.all(later) == [NEW]


def test_real_run_records_nothing():
    aws = reader(None)
    assert (CLUSTER.record(aws, "new", "", NEW), CLUSTER.all(aws), aws.predictions.enabled) == (NEW, [OLD], False)


@pytest.mark.parametrize("elsewhere", [{"region": "there"}, {"account": "2"}])
def test_only_the_prediction_of_a_file_holds_elsewhere(store, elsewhere):
    for kind in ("eks:cluster", "file:kubeconfig"):
        reader(store).predictions.record(kind, "new", NEW)
    other = reader(store, **elsewhere).predictions
    assert (other.one("eks:cluster", "new", None), other.one("file:kubeconfig", "new", None)) == (None, NEW)


@pytest.mark.parametrize(
    ("history", "children"),
    [(["update"], [NEW, OLD]), (["delete"], []), (["delete", "create"], []), (["delete", "create", "update"], [])],
)
def test_children_follow_their_parent(store, history, children):
    aws = reader(store)
    ADDON.record(aws, "new", "old", NEW, is_new=True)
    for change in history:
        CLUSTER.record(aws, "old", "", None if change == "delete" else OLD, is_new=change == "create")
    assert ADDON.all(aws, "old") == children
    assert list(ADDON.find_many(aws, ["new", "old"], "old")) == [child["name"] for child in reversed(children)]
    assert CLUSTER.is_only_predicted(aws, "old") == ("create" in history)


def test_deleted_one_that_aws_still_shows_is_found_but_does_not_exist():
    kind, aws = replace(CLUSTER, lifecycle=Lifecycle(gone=[""])), reader(None)
    assert (kind.find(aws, "old"), kind.read(aws, "old"), kind.all(aws)) == (OLD, None, [])


def test_only_a_whole_listing_answers_for_single_ones():
    kind, aws, kept = replace(CLUSTER, listing=lambda *_: ["old", "other", NEW]), reader(None), {}
    aws.inventory = lambda key, read: kept.setdefault(key, read())
    aws.from_inventory = lambda key, _names: kept.get(key)
    assert (kind.all(aws, containing="ol"), aws.asked, kept) == ([NEW, OLD], ["old"], {})
    kind.all(aws)
    aws.asked.clear()
    assert (kind.read(aws, "new"), aws.asked) == (NEW, [])


def test_only_a_single_read_is_served_from_the_names_that_were_read_ahead():
    kind, aws = replace(CLUSTER, batch=2, listing=lambda *_: ["old", NEW]), reader(None)
    aws.read_ahead = lambda _group, _name, listing, *_rest: {"neighbours": list(listing())}
    assert (kind.read(aws, "old"), kind.find_many(aws, ["new", "old"])) == ({"neighbours": ["old"]}, {"old": OLD})


def test_prediction_of_one_name_is_read_without_the_others(store):
    CLUSTER.record(reader(store), "new", "", NEW)
    later = reader(store)
    assert (CLUSTER.find_many(later, ["old"]), later.predictions.used) == ({"old": OLD}, False)
