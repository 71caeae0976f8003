"""No read can fail and leave the export shorter, unless `skip` says so."""

import time
from threading import Event

import pytest

from plugins.module_utils._export.info import SKIPPABLE
from tests.export.accounts import fill_account, options_in
from tests.modules.stack.conftest import CLUSTER
from tests.modules.stack.conftest import definition as item_definition
from tests.modules.stack.conftest import service as item_service
from tests.support.catalog import iam_actions

MODULE = "export_info"


def test_two_server_errors_change_nothing(run, aws, shop):
    whole = run(MODULE)
    for action in set(whole.actions):
        aws.inject("server_error", action, times=2)
    assert run(MODULE)["playbook"] == whole["playbook"]


@pytest.mark.parametrize("fault", ["denied", "server_error"])
@pytest.mark.parametrize("scope", [{}, {"clusters": ["yard"]}])
def test_lasting_fault_fails_and_names_the_way_on(run, aws, shop, fault, scope):
    aws.inject(fault, "ecs:ListServices", times=99)
    result = run.refuses(MODULE, "incomplete without ecs:ListServices", "skip=batch,ecs", skip="batch", **scope)
    assert "playbook" not in result


@pytest.mark.slow
@pytest.mark.locked_botocore
def test_each_denied_read_fails_and_its_skip_gets_past_it(run, aws, world):
    fill_account(run, world)
    reads = set(run(MODULE).actions)
    assert reads >= iam_actions(MODULE) - {"eks:ListAssociatedAccessPolicies"}
    for action in sorted(reads - {"sts:GetCallerIdentity"}):
        aws.inject("denied", action)
        run.refuses(MODULE, f"skip={action.partition(':')[0].replace('ec2', 'ecs')}.")
    for service, what in SKIPPABLE.items():
        result = run(MODULE, skip=[service])
        assert not [action for action in result.actions if action.startswith(f"{service}:")]
        assert f"# Not exported: {what} (skip={service}).\n" in result["playbook"]


def test_skipped_services_are_not_read_and_the_header_says_so(run, aws, shop):
    result = run(MODULE, skip="EKS, batch")
    assert not [action for action in result.actions if action.startswith(("eks:", "batch:"))]
    assert "# Not exported: Batch (skip=batch).\n# Not exported: EKS (skip=eks).\n" in result["playbook"]
    assert options_in(result, "ecs_service") and result.warnings == []
    run.refuses(MODULE, "skip", "eks", skip=["ekz"])
    run.refuses(MODULE, "which skip leaves out", skip=["ecs"], services=["yard/shop"])
    run.refuses(MODULE, "apart from what skip leaves out", skip=["ecs"], clusters=["yard"])


def test_count_is_only_for_creation_if_autoscaling_is_skipped(run, aws, shop):
    (options,) = options_in(run(MODULE, skip=["application-autoscaling"]), "ecs_service")
    assert options["desired_count"] == 2
    aws.client("ecs").update_service(cluster="yard", service="shop", desiredCount=9)
    run.unchanged("ecs_service", **options)


def test_definitions_of_a_cluster_are_read_once_while_the_rest_goes_on(run, aws, shop):
    described, in_time = Event(), []
    aws.before("ecs:DescribeTaskDefinition", described.set)
    aws.before("scheduler:ListSchedules", lambda: in_time.append(described.wait(20)))
    result = run(MODULE, clusters=["yard"])
    assert in_time == [True] and result.actions.count("ecs:DescribeTaskDefinition") == 1
    assert [options["family"] for options in options_in(result, "ecs_taskdefinition")] == ["shop"]


def test_definition_that_cannot_be_read_fails_the_export_of_a_cluster(run, aws, shop):
    aws.inject("denied", "ecs:DescribeTaskDefinition")
    run.refuses(MODULE, "incomplete without ecs:DescribeTaskDefinition", clusters=["yard"])


TAGS_OF_SCALING = "application-autoscaling:ListTagsForResource"


def scaled_services(run, count, scaled):
    names = [f"s{number:02}" for number in range(count)]
    run("stack", name="shop", resources=[CLUSTER, *map(item_definition, names), *map(item_service, names, names)])
    for name in names[:scaled]:
        run("ecs_service_autoscaling", cluster="shop", service=name, min_capacity=0, max_capacity=2)


def test_read_beside_an_optional_one_outlasts_server_errors(run, aws):
    """Ten definitions are read at once, so the eleventh is held back until the tags are being read."""
    scaled_services(run, 11, scaled=1)
    reading_tags, resent = Event(), Event()
    for nth in range(1, 11):
        aws.before("ecs:DescribeTaskDefinition", lambda: reading_tags.wait(5), nth=nth)
    aws.before("ecs:DescribeTaskDefinition", resent.set, nth=12)
    aws.before(TAGS_OF_SCALING, lambda: (reading_tags.set(), resent.wait(5)))
    aws.inject("server_error", "ecs:DescribeTaskDefinition", nth=11, times=2)
    assert run("export_info", clusters=["shop"])["resource_count"] == 24


def test_overlapping_optional_reads_leave_later_ones_persistent(run, aws):
    scaled_services(run, 2, scaled=2)
    both = Event()
    aws.before(TAGS_OF_SCALING, lambda: both.wait(5), nth=1)
    aws.before(TAGS_OF_SCALING, lambda: (both.set(), time.sleep(0.5)), nth=2)
    aws.inject("server_error", "eks:ListClusters", times=2)
    assert run("export_info")["resource_count"] == 7
