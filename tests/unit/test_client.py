from pathlib import Path

import pytest

from plugins.module_utils._core.aws.client import Client
from plugins.module_utils._core.aws.pacing import Pacer
from plugins.module_utils._core.aws.reader import Reader
from plugins.module_utils._core.aws.retries import Attempts
from plugins.module_utils._core.aws.snapshot import Snapshot
from plugins.module_utils._core.errors import Failure, KnownError
from plugins.module_utils._core.input.connection import resolve
from plugins.module_utils._core.notes import Notes
from plugins.module_utils._core.preview.read_ahead import SINGLE_READS, ReadAhead
from plugins.module_utils._core.preview.store import ScratchStore
from tests.support.catalog import task_class


def client(aws, read_only=False):
    return Client(resolve({"validate_certs": True}, aws.environment(), Path(), pytest.fail), read_only, set(), Notes())


def reader(aws):
    return Reader(client(aws))


def test_reader_refuses_a_write_in_a_real_run_too(aws):
    with pytest.raises(Failure, match="only a step of the plan"):
        reader(aws).call("ecs:CreateCluster", {"clusterName": "yard"})
    assert aws.calls == []


def test_client_itself_refuses_a_write_in_check_mode(aws):
    with pytest.raises(Failure, match="check mode"):
        client(aws, read_only=True).call("ecs:CreateCluster", {"clusterName": "yard"}, Attempts())
    assert aws.calls == []


def test_every_page_is_followed_even_an_empty_one(aws):
    for index in range(5):
        aws.client("ecs").create_cluster(clusterName=f"yard{index}")
    aws.inject("empty_page", "ecs:ListClusters")
    assert len(set(reader(aws).items("ecs:ListClusters", {"maxResults": 2}, "clusterArns"))) == 5
    assert len(aws.calls) == 4


def test_one_named_thing_is_found_past_an_empty_page_and_a_missing_one_is_none(aws):
    aws.client("ecr").create_repository(repositoryName="shop")
    aws.inject("empty_page", "ecr:DescribeRepositories")
    missing = KnownError("RepositoryNotFoundException")
    found, lacking = (
        reader(aws).first("ecr:DescribeRepositories", {"repositoryNames": [name]}, "repositories", missing)
        for name in ("shop", "gone")
    )
    assert (found["repositoryName"], lacking) == ("shop", None)


def test_resent_create_carries_the_same_token_although_botocore_makes_none(aws):
    aws.client("ecs").create_cluster(clusterName="default")
    aws.inject("lost_reply", "ecs:CreateService")
    client(aws).call(
        "ecs:CreateService", {"serviceName": "web", "deploymentController": {"type": "EXTERNAL"}}, Attempts()
    )
    first, second = aws.calls
    assert first.params["clientToken"] == second.params["clientToken"]
    assert (first.took_effect, second.took_effect) == (True, False)


def test_list_that_pages_by_marker_is_read_to_its_end(aws):
    for index in range(3):
        aws.client("iam").create_role(RoleName=f"paged{index}", Path="/paged/", AssumeRolePolicyDocument="{}")
    roles = reader(aws).items("iam:ListRoles", {"PathPrefix": "/paged/", "MaxItems": 1}, "Roles")
    assert {role["RoleName"] for role in roles} >= {"paged0", "paged1", "paged2"}
    assert len(aws.calls) >= 3


@pytest.mark.parametrize("back_off", [0, 0.03, 0.07, 0.9])
def test_reads_go_at_once_until_one_is_throttled_and_then_keep_to_the_limit(aws, monkeypatch, back_off):
    monkeypatch.setattr("botocore.endpoint.time.sleep", lambda _random_seconds: aws.clock.skip(back_off))
    paced = Reader(client(aws), pacer=Pacer(aws.clock.now, aws.clock.skip))
    aws.limit_rates()
    began = aws.clock.now()
    for _ in range(50):
        paced.page("ecs:ListClusters", {})
    assert aws.clock.now() == began
    while not any(call.throttled for call in aws.calls):
        paced.page("ecs:ListClusters", {})
    aws.calls.clear()
    began = aws.clock.now()
    for _ in range(101):
        paced.page("ecs:ListClusters", {})
    assert not any(call.throttled for call in aws.calls)
    assert aws.clock.now() - began == pytest.approx(5, abs=1)


def test_listing_that_goes_in_a_circle_fails(aws, monkeypatch):
    monkeypatch.setattr(aws.ecs, "list_clusters", lambda _params: {"clusterArns": [], "nextToken": "again"})
    with pytest.raises(Failure, match="ecs:ListClusters failed"):
        list(reader(aws).items("ecs:ListClusters", {}, "clusterArns"))


@pytest.mark.parametrize("action", ["ecs:ListClusters", "iam:ListRoles"])
def test_call_that_pages_cannot_be_read_as_if_it_did_not(aws, action):
    with pytest.raises(TypeError, match="pages"):
        reader(aws).call(action, {})


def test_reader_for_an_export_asks_once_and_never_a_skipped_service(aws):
    once = reader(aws).once(["eks"])
    for service in ("eks", "ecs", "ecs"):
        once.page(f"{service}:ListClusters", {})
    assert [call.action for call in aws.calls] == ["ecs:ListClusters"]


def cluster_names(reader):
    return {arn.rpartition("/")[2]: {} for arn in reader.items("ecs:ListClusters", {}, "clusterArns")}


@pytest.mark.parametrize(
    "read",
    [
        cluster_names,
        lambda reader: reader.inventory(("ecs:cluster", ""), lambda: {"new": {}}),
        lambda reader: {"new": {}} if reader.from_inventory(("ecs:cluster", ""), ["new"]) is None else {},
    ],
    ids=["reply", "inventory", "one of an inventory"],
)
@pytest.mark.parametrize("is_preview", [False, True])
def test_item_of_a_stack_starts_from_what_the_stack_has_read_and_then_asks_aws(aws, read, is_preview):
    snapshot, store = Snapshot(), ScratchStore() if is_preview else None
    earlier, item, other = (Reader(client(aws), store, snapshot=snapshot) for _reader in range(3))
    earlier.inventory(("ecs:cluster", ""), lambda: cluster_names(earlier))
    aws.client("ecs").create_cluster(clusterName="new")
    assert [list(read(item)) for _twice in range(2)] == [[], [] if is_preview else ["new"]]
    with other.afresh():
        assert list(read(other)) == ["new"]
    assert snapshot.actions == {"ecs:ListClusters"}


def test_what_an_item_does_to_a_reply_stays_its_own():
    snapshot = Snapshot()
    fetched = snapshot.answer("key", lambda: {"web": {"tags": [{}]}})
    for reply in (fetched, snapshot.answer("key", dict), snapshot.peek("key", ["web"])):
        reply["web"]["tags"][0]["key"] = "changed"
    assert snapshot.peek("key", ["web", "api"]) == {"web": {"tags": [{}]}}


def test_masking_gets_each_reply_whoever_fetched_it_but_no_log(aws):
    snapshot, own = Snapshot(), client(aws)
    own.trace, item = [], Reader(own, snapshot=snapshot)
    aws.client("ecs").create_cluster(clusterName="yard")
    snapshot.answer(("ecs:cluster", ""), lambda: {"yard": {"name": "yard"}})
    listing = Reader(client(aws), snapshot=snapshot).page("ecs:ListClusters", {})
    item.page("ecs:ListClusters", {})
    item.from_inventory(("ecs:cluster", ""), ["yard"])
    for action in ("eks:ListClusters", "logs:DescribeLogGroups"):
        Reader(own).page(action, {})
    assert [reply for *_call, reply in own.trace] == [listing, {"found": [{"name": "yard"}]}, {"clusters": []}, {}]


def test_long_loop_of_a_preview_describes_in_batches(aws):
    names, ahead, kind = [f"yard{index}" for index in range(9)], ReadAhead(), task_class("ecs_cluster").KIND
    for name in names:
        aws.client("ecs").create_cluster(clusterName=name)
    assert [kind.read(Reader(client(aws), ahead=ahead), name)["clusterName"] for name in names] == names
    assert [call.action for call in aws.calls].count("ecs:DescribeClusters") == SINGLE_READS + 1
