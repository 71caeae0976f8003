"""Marks, adoption, orphans and their deletion."""

import json
from threading import Event

import pytest

from tests.modules.stack.conftest import CLUSTER, SHOP, definition, labels, service, services

API = "ECS service 'api' in cluster 'shop'"
WITH_API = [*SHOP, service("api")]
# As 0.3.0 writes it on the cluster 'shop' of the stack 'shop-prod'.
STORED_MARK = "1/shop-prod/e3ccdb5689929c6c"


def cluster_with(aws, name, mark):
    aws.client("ecs").create_cluster(clusterName=name, tags=[{"key": "gantry.aws:stack", "value": mark}])


def test_a_stored_mark_is_read(run, aws):
    cluster_with(aws, "shop", STORED_MARK)
    run.unchanged("stack", name="shop-prod", resources=[CLUSTER])


def test_a_copied_mark_counts_for_nothing(run, aws):
    cluster_with(aws, "copy", STORED_MARK)
    run.unchanged("stack", name="shop-prod", state="absent")


def test_a_mark_of_a_newer_format_is_another_owners(run, aws):
    cluster_with(aws, "shop", "2/whatever")
    run.refuses("stack", "a newer gantry.aws", name="shop", resources=[CLUSTER])


def test_what_exists_is_adopted_and_the_plan_says_so(run):
    for item in reversed(SHOP):
        ((module, options),) = item.items()
        run(module, **options)
    changed_too = [SHOP[0], definition("web", "shop:2"), CLUSTER]
    preview = run("stack", check=True, name="shop", resources=changed_too)
    assert [(entry["adopted"], entry["change"]["options"][0]) for entry in preview["resources"]] == [
        (True, "adopt")
    ] * 3
    assert run("stack", name="shop", resources=SHOP).applied == ["ecs:TagResource"] * 3
    assert not any("adopted" in entry for entry in run.unchanged("stack", name="shop", resources=SHOP)["resources"])


def test_what_cannot_carry_a_mark_is_named_and_never_adopted(run):
    providers = {"ecs_cluster_capacity_provider_associations": {"cluster": "shop", "capacity_providers": "FARGATE"}}
    run("stack", name="shop", resources=[CLUSTER, providers])
    providers["ecs_cluster_capacity_provider_associations"]["capacity_providers"] = "FARGATE_SPOT"
    result = run("stack", name="shop", resources=[{"ecs_cluster": {"name": "shop", "tags": {"a": "b"}}}, providers])
    assert result["not_owned"] == labels(result["resources"][1:])
    assert [(entry["changed"], "adopted" in entry) for entry in result["resources"]] == [(True, False)] * 2


def test_another_stacks_resource_is_refused_unless_adopted(run):
    run("stack", name="old", resources=[CLUSTER])
    run.refuses("stack", "ECS cluster 'shop' belongs to stack 'old'", "adopt: true", name="shop", resources=SHOP)
    run("stack", name="shop", resources=SHOP, adopt=True)
    run.unchanged("stack", name="old", state="absent")


def test_single_tasks_leave_the_mark_alone(run):
    run("stack", name="shop", resources=SHOP)
    run("ecs_cluster", name="shop", tags={"a": "b"})
    run("ecs_taskdefinition", **definition("web", "shop:2", tags={})["ecs_taskdefinition"])
    run("ecs_taskdefinition", family="copy", from_task_definition="web")
    orphans = run("stack", check=True, name="shop", state="absent")["orphans"]
    assert labels(orphans) == ["ECS cluster 'shop'", "ECS service 'web' in cluster 'shop'", "ECS task definition 'web'"]


def test_an_orphan_is_reported_and_only_prune_deletes_it(run, aws):
    run("stack", name="shop", resources=WITH_API)
    orphan = {"module": "gantry.aws.ecs_service", "resource": API, "deleted": False}
    assert run.unchanged("stack", name="shop", resources=SHOP)["orphans"] == [orphan]
    result = run.converges("stack", name="shop", resources=SHOP, prune=True)
    assert (result["orphans"], services(aws)) == ([orphan | {"deleted": True}], ["web"])
    assert result["resources"][-1]["change"]["action"] == "delete"


def test_nothing_is_pruned_after_a_failure(run, aws):
    run("stack", name="shop", resources=WITH_API)
    aws.refuse("ecs:CreateService", "InvalidParameterException", "No.")
    result = run.fails("stack", name="shop", resources=[*SHOP, service("next")], prune=True)
    assert (services(aws), result["orphans"][0]["deleted"]) == (["api", "web"], False)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"resources": []}, "resources is empty"),
        ({"resources": SHOP, "max_deletions": 0}, f"1 resources ({API}), and max_deletions is 0"),
        ({"resources": [*SHOP[:2], service("api")]}, "delete ECS cluster 'shop', which ECS service 'web'"),
        ({"resources": [{"ecs_service": {"cluster": "shop", "name": "web"}}, CLUSTER]}, "definition 'web', which"),
    ],
)
def test_pruning_is_refused_before_any_write(run, options, words):
    run("stack", name="shop", resources=WITH_API)
    more = [{"ecs_cluster": {"name": "new"}}] if options["resources"] else []
    run.refuses("stack", words, name="shop", prune=True, **options | {"resources": options["resources"] + more})


def test_an_orphan_that_a_listed_resource_moves_away_from_is_pruned(run):
    run("stack", name="shop", resources=SHOP)
    result = run("stack", name="shop", resources=[service("web", "next"), definition("next"), CLUSTER], prune=True)
    assert result.applied[-1] == "ecs:DeregisterTaskDefinition"


def test_ten_deletions_are_the_limit_of_prune_and_not_of_a_teardown(run):
    run("stack", name="shop", resources=[{"ecs_cluster": {"name": f"c{number}"}} for number in range(12)])
    run.refuses("stack", "11 resources", name="shop", prune=True, resources=[{"ecs_cluster": {"name": "c0"}}])
    run.refuses("stack", "12 resources", name="shop", state="absent", max_deletions=11)
    assert len(run("stack", name="shop", state="absent").applied) == 12


def test_a_failed_listing_stops_a_deletion_and_otherwise_makes_the_plan_incomplete(run, aws):
    run("stack", name="shop", resources=SHOP)
    run("stack", name="other", resources=[service("api")])
    aws.inject("denied", "ecs:ListServices", times=100)
    for deleting in ({"resources": SHOP, "prune": True}, {"state": "absent"}):
        run.refuses("stack", "which needs ecs:ListServices", name="shop", **deleting)
    result = run.unchanged("stack", name="shop", resources=SHOP)
    assert "ecs:ListServices" in result["incomplete"][0] and "ecs:ListServices" in result.warnings[0]
    run.refuses("stack", "belongs to stack 'other'", name="shop", resources=WITH_API)


@pytest.mark.parametrize("owner", ["other", None])
def test_a_cluster_that_holds_a_strangers_service_is_not_torn_down(run, owner):
    run("stack", name="shop", resources=SHOP)
    run("ecs_taskdefinition", **definition("theirs")["ecs_taskdefinition"])
    theirs = service("api", "theirs")
    run("stack", name=owner, resources=[theirs]) if owner else run("ecs_service", **theirs["ecs_service"])
    run.refuses("stack", "api", name="shop", state="absent", allow_disruption=True)


def test_images_are_deleted_only_with_consent(run, aws):
    run("stack", name="shop", resources=[{"ecs_ecr": {"name": "shop"}}])
    manifest = json.dumps({"mediaType": "application/vnd.docker.distribution.manifest.v2+json", "layers": []})
    aws.client("ecr").put_image(repositoryName="shop", imageManifest=manifest, imageTag="1")
    run.refuses("stack", "images", "In a stack, allow_disruption", name="shop", state="absent")
    assert run("stack", name="shop", state="absent", allow_disruption=True).applied == ["ecr:DeleteRepository"]


def test_an_eks_teardown_needs_only_the_name(run, platform):
    run("stack", name="prod", resources=platform)
    result = run.converges("stack", name="prod", state="absent")
    assert result.applied == ["eks:DeleteNodegroup", "eks:DeleteCluster"]
    assert [orphan["deleted"] for orphan in result["orphans"]] == [True] * 4


def test_exclusive_claims_what_people_added_to_its_own_clusters(run, aws, world, platform):
    run("stack", name="prod", resources=platform)
    run("eks_cluster", **platform[0]["eks_cluster"] | {"name": "other"})
    for cluster in ("prod", "other"):
        run("eks_access_entry", cluster_name=cluster, principal_arn=world.role("scheduler"))
        run("eks_addon", cluster_name=cluster, name="kube-proxy", wait=True)
    assert run.unchanged("stack", name="prod", resources=platform)["orphans"] == []
    result = run("stack", name="prod", resources=platform, exclusive="eks_access_entry", prune=True)
    assert {action for action, _request in result.writes} == {"eks:DeleteAccessEntry"}
    left = aws.client("eks").list_access_entries(clusterName="prod")["accessEntries"]
    assert sorted(arn for arn in left if "aws-service-role" not in arn) == [world.role("admin"), world.role("eks-node")]
    assert world.role("scheduler") in aws.client("eks").list_access_entries(clusterName="other")["accessEntries"]


def test_services_of_a_listed_cluster_are_read_once_and_without_waiting_for_the_clusters(run, aws):
    run("stack", name="shop", resources=SHOP)
    described, in_time = Event(), []
    aws.before("ecs:DescribeServices", described.set)
    aws.before("ecs:DescribeClusters", lambda: in_time.append(described.wait(20)))
    result = run("stack", check=True, name="shop", resources=SHOP)
    assert in_time == [True]
    assert result.actions.count("ecs:ListServices") == result.actions.count("ecs:DescribeServices") == 1
