"""Each option of ecs_service on its own, with the request written out."""

import pytest

from plugins.module_utils._core.trees import put
from plugins.module_utils._ecs.service.kind import TABLE
from tests.export.accounts import tasks_of

MODULE = "ecs_service"
SHOP = {"cluster": "yard", "name": "shop"}
ROLE = "arn:aws:iam::123456789012:role/infrastructure"
GROUP = "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/shop/1"
REGISTRY = "arn:aws:servicediscovery:us-east-1:123456789012:service/srv-1"
LATTICE = "arn:aws:vpc-lattice:us-east-1:123456789012:targetgroup/tg-1"
FUNCTION = "arn:aws:lambda:us-east-1:123456789012:function:check"
BALANCER = {"targetGroupArn": GROUP, "containerName": "web", "containerPort": 80}
ON = {"enable": True, "rollback": True}
OFF = {"enable": False, "rollback": False}
EARLY = {"enable": True, "healthyPercent": 50, "sourceServiceRevisionCleanup": "BLOCKING"}


def row(option, value, request, live=None, fargate=False, new=False):
    marks = [pytest.mark.locked_botocore] if new else []
    return pytest.param(option, value, request, live or {}, fargate, id=option, marks=marks)


def deployment(option, value, request, live=None, new=False):
    live = live and {"deploymentConfiguration": live}
    return row(f"deployment_configuration.{option}", value, {"deploymentConfiguration": request}, live, new=new)


UPDATES = [
    row("task_definition", "shop:2", {"taskDefinition": "shop:2"}),
    row("desired_count", 0, {"desiredCount": 0}),
    row(
        "capacity_provider_strategy",
        [{"capacity_provider": "pool-a", "weight": 1}],
        {"capacityProviderStrategy": [{"capacityProvider": "pool-a", "weight": 1}], "forceNewDeployment": True},
    ),
    row("platform_version", "1.3.0", {"platformVersion": "1.3.0"}, fargate=True),
    row(
        "placement_constraints",
        [{"type": "distinctInstance", "expression": ""}],
        {"placementConstraints": [{"type": "distinctInstance"}]},
        {"placementConstraints": [{"type": "memberOf", "expression": "attribute:tier == front"}]},
    ),
    row(
        "placement_strategy",
        [{"type": "binpack", "field": "memory"}, {"type": "spread", "field": "host"}],
        {"placementStrategy": [{"type": "binpack", "field": "memory"}, {"type": "spread", "field": "host"}]},
    ),
    row("load_balancers", [BALANCER | {"containerPort": "80"}], {"loadBalancers": [BALANCER]}),
    row("service_registries", [{"registry_arn": REGISTRY}], {"serviceRegistries": [{"registryArn": REGISTRY}]}),
    row(
        "service_connect_configuration",
        {"namespace": "inner", "services": [{"port_name": "http", "client_aliases": [{"port": 80}]}]},
        {
            "serviceConnectConfiguration": {
                "enabled": True,
                "namespace": "inner",
                "services": [{"portName": "http", "clientAliases": [{"port": 80}]}],
            }
        },
    ),
    row(
        "volume_configurations",
        [{"name": "data", "managed_ebs_volume": {"role_arn": ROLE, "size_in_gib": 20}}],
        {"volumeConfigurations": [{"name": "data", "managedEBSVolume": {"roleArn": ROLE, "sizeInGiB": 20}}]},
        fargate=True,
    ),
    row(
        "vpc_lattice_configurations",
        [{"role_arn": ROLE, "target_group_arn": LATTICE, "port_name": "http"}],
        {"vpcLatticeConfigurations": [{"roleArn": ROLE, "targetGroupArn": LATTICE, "portName": "http"}]},
    ),
    row("gateway_connectors", [{"port_name": "http"}], {"gatewayConnectors": [{"portName": "http"}]}, new=True),
    row(
        "monitoring",
        {"metric_configurations": [{"metric_names": "CPUUtilization", "resolution_seconds": 20}]},
        {"monitoring": {"metricConfigurations": [{"metricNames": ["CPUUtilization"], "resolutionSeconds": 20}]}},
        new=True,
    ),
    row(
        "deployment_controller.type",
        "code_deploy",
        {"deploymentController": {"type": "CODE_DEPLOY"}},
        {"loadBalancers": [BALANCER]},
    ),
    deployment("maximum_percent", "150", {"maximumPercent": 150}),
    deployment("minimum_healthy_percent", 0, {"minimumHealthyPercent": 0}),
    deployment("deployment_circuit_breaker", {"enable": True}, {"deploymentCircuitBreaker": OFF | {"enable": True}}),
    deployment("alarms", {"alarm_names": ["5xx"]}, {"alarms": {"alarmNames": ["5xx"], **OFF, "enable": True}}),
    deployment("strategy", "blue_green", {"strategy": "BLUE_GREEN", "bakeTimeInMinutes": 0}),
    deployment("bake_time_in_minutes", 5, {"bakeTimeInMinutes": 5}),
    deployment(
        "lifecycle_hooks",
        [{"hook_target_arn": FUNCTION, "role_arn": ROLE, "lifecycle_stages": ["pre_scale_up"]}],
        {"lifecycleHooks": [{"hookTargetArn": FUNCTION, "roleArn": ROLE, "lifecycleStages": ["PRE_SCALE_UP"]}]},
    ),
    deployment(
        "linear_configuration",
        {"step_percent": 25},
        {"linearConfiguration": {"stepPercent": 25.0, "stepBakeTimeInMinutes": 2}},
        {"strategy": "LINEAR", "linearConfiguration": {"stepBakeTimeInMinutes": 2}},
        new=True,
    ),
    deployment(
        "canary_configuration",
        {"canary_bake_time_in_minutes": 1},
        {"canaryConfiguration": {"canaryPercent": 20.0, "canaryBakeTimeInMinutes": 1}},
        {"strategy": "CANARY", "canaryConfiguration": {"canaryPercent": 20.0}},
        new=True,
    ),
    deployment(
        "early_success_criteria",
        {"healthy_percent": 50},
        {"earlySuccessCriteria": EARLY},
        {"minimumHealthyPercent": 50},
        new=True,
    ),
    row("availability_zone_rebalancing", False, {"availabilityZoneRebalancing": "DISABLED"}),
    row("health_check_grace_period_seconds", 30, {"healthCheckGracePeriodSeconds": 30}),
    row("enable_ecs_managed_tags", True, {"enableECSManagedTags": True}),
    row("propagate_tags", "service", {"propagateTags": "SERVICE"}),
    row("enable_execute_command", "yes", {"enableExecuteCommand": True}),
]
CLEARED = [
    row("load_balancers", [], {"loadBalancers": []}, {"loadBalancers": [BALANCER]}),
    row("placement_strategy", [], {"placementStrategy": []}, {"placementStrategy": [{"type": "random"}]}),
    row(
        "service_connect_configuration",
        {},
        {"serviceConnectConfiguration": {"enabled": False}},
        {"serviceConnectConfiguration": {"enabled": True, "namespace": "inner"}},
    ),
    deployment("deployment_circuit_breaker", {}, {"deploymentCircuitBreaker": OFF}, {"deploymentCircuitBreaker": ON}),
    deployment("alarms", {}, {"alarms": {"alarmNames": [], **OFF}}, {"alarms": {"alarmNames": ["5xx"], **ON}}),
]
NETWORK = {
    "subnets": lambda world: (world.subnets[1:], {"subnets": world.subnets[1:]}),
    "security_groups": lambda world: (["db"], {"securityGroups": world.security_groups[1:]}),
    "assign_public_ip": lambda world: (True, {"assignPublicIp": "ENABLED"}),
}
CREATE_ONLY = {"launch_type": ("EXTERNAL", "EC2"), "scheduling_strategy": ("DAEMON", "REPLICA"), "role": ("own", "ECS")}


def update(request):
    return [("ecs:UpdateService", {"cluster": "yard", "service": "shop", **request})]


@pytest.mark.parametrize(("option", "value", "sent", "live", "fargate"), UPDATES + CLEARED)
def test_option_is_updated_alone(run, yard, option, value, sent, live, fargate):
    (yard.create_on_fargate if fargate else yard.create)(**live)
    options = dict(SHOP, wait=True)
    put(options, option, value)
    run.updates(MODULE, option, update(sent), **options)


@pytest.mark.parametrize("option", NETWORK)
def test_network_is_completed_from_the_live_one(run, yard, world, option):
    yard.create_on_fargate()
    value, member = NETWORK[option](world)
    sent = {"networkConfiguration": {"awsvpcConfiguration": yard.network | {"assignPublicIp": "DISABLED"} | member}}
    run.updates(MODULE, f"network_configuration.{option}", update(sent), **SHOP, network_configuration={option: value})


@pytest.mark.parametrize("option", CREATE_ONLY)
def test_create_only_option_is_refused(run, yard, option):
    yard.create()
    wanted, live = CREATE_ONLY[option]
    run.refuses(MODULE, option, wanted, live, "only at creation", **SHOP, tags={"a": "b"}, **{option: wanted})


def test_tables_cover_every_field():
    updated = {row.values[0] for row in UPDATES} | {f"network_configuration.{option}" for option in NETWORK}
    assert updated == {field.option for field in TABLE.fields if field.update}
    assert set(CREATE_ONLY) == {field.option for field in TABLE.fields if field.compared and not field.update}


@pytest.mark.locked_botocore
def test_creation_with_everything_converges(run, yard, world):
    options = {}
    for option, value, *_rest in (row.values for row in UPDATES):
        if not option.startswith(("placement", "deployment_controller", "deployment_configuration.canary")):
            put(options, option, value)
    shift = {"alternate_target_group_arn": GROUP + "2", "production_listener_rule": "rule", "role_arn": ROLE}
    options["deployment_configuration"] |= {"strategy": "LINEAR", "early_success_criteria": {}}
    options["deployment_configuration"]["lifecycle_hooks"] = [
        {"target_type": "pause", "lifecycle_stages": "post_scale_up", "hook_details": {"my_Key": 1}}
    ]
    volume = {
        "role_arn": ROLE,
        "size_in_gib": 20,
        "tag_specifications": [{"resource_type": "volume", "tags": {"A": 1}}],
    }
    options |= {
        "task_definition": "api",
        "desired_count": 1,
        "client_token": "first",
        "capacity_provider_strategy": [{"capacity_provider": "fargate", "weight": 1}],
        "network_configuration": {"subnets": world.subnets, "security_groups": ["web", world.security_groups[1]]},
        "load_balancers": [BALANCER | {"advanced_configuration": shift}],
        "volume_configurations": [{"name": "data", "managed_ebs_volume": volume}],
        "tags": {"CostCenter": 7},
    }
    result = run.converges(MODULE, **SHOP, **options, wait=True)
    ((_action, sent),) = result.writes
    assert sent["deploymentConfiguration"]["lifecycleHooks"] == [
        {"targetType": "PAUSE", "lifecycleStages": ["POST_SCALE_UP"], "hookDetails": {"my_Key": 1}}
    ]
    assert sent["volumeConfigurations"][0]["managedEBSVolume"]["tagSpecifications"][0]["tags"] == [
        {"key": "A", "value": "1"}
    ]
    assert (result["service"]["runningCount"], result["service"]["tags"]) == (1, {"CostCenter": "7"})


def test_service_connect_is_completed_from_the_live_one(run, yard):
    logs = {"logDriver": "awslogs", "options": {"awslogs-group": "proxy"}}
    yard.create(serviceConnectConfiguration={"enabled": True, "namespace": "inner", "logConfiguration": logs})
    namespace = yard.describe()["deployments"][0]["serviceConnectConfiguration"]["namespace"]
    result = run.converges(MODULE, **SHOP, service_connect_configuration={"services": [{"port_name": "http"}]})
    sent = {"enabled": True, "namespace": namespace, "logConfiguration": logs, "services": [{"portName": "http"}]}
    assert result.writes == update({"serviceConnectConfiguration": sent})
    result = run.converges(MODULE, **SHOP, service_connect_configuration={"log_configuration": {}})
    assert "logConfiguration" not in result.writes[0][1]["serviceConnectConfiguration"]
    run.converges(MODULE, **SHOP, service_connect_configuration={"namespace": "outer"})


def test_log_token_is_hidden_in_the_diff(run, yard):
    yard.create()
    logs = {"log_driver": "splunk", "options": {"splunk-token": "hunter2"}}
    result = run.converges(MODULE, **SHOP, service_connect_configuration={"namespace": "in", "log_configuration": logs})
    assert "hunter2" not in str(result["diff"])


@pytest.mark.parametrize(
    ("options", "cleared"),
    [
        ({}, False),
        ({"purge_placement_strategy": True}, True),
        ({"purge_placement_strategy": False, "placement_strategy": []}, False),
    ],
)
def test_purging_a_placement_list(run, yard, options, cleared):
    yard.create(placementStrategy=[{"type": "random"}])
    assert run(MODULE, **SHOP, **options).writes == (update({"placementStrategy": []}) if cleared else [])


@pytest.mark.parametrize(("live", "changed"), [("LATEST", False), ("1.4.0", True), ("1.3.0", True)])
def test_latest_platform_unpins_once(run, yard, live, changed):
    yard.create_on_fargate(platformVersion=live)
    assert run(MODULE, **SHOP, platform_version="latest")["changed"] is changed
    run.unchanged(MODULE, **SHOP, platform_version="LATEST")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task_definition": None}, "needs task_definition"),
        ({"task_definition": "shop:9"}, "task definition 'shop:9' does not exist"),
        ({"task_definition": "shpo"}, "task definition 'shpo' does not exist"),
        ({"cluster": "dock"}, "cluster 'dock' does not exist"),
        ({"name": "my shop"}, "name must be up to 255"),
        ({"name": "arn:aws:ecs:eu-west-1:123456789012:service/yard/shop"}, "region eu-west-1"),
        ({"desired_count": -1}, "desired_count must be at least 0"),
        ({"launch_type": "FARGATE"}, "needs network_configuration"),
        ({"launch_type": "EC2", "capacity_provider_strategy": [{"capacity_provider": "pool-a"}]}, "exclude each other"),
        ({"network_configuration": {"assign_public_ip": True}}, "needs subnets"),
        ({"placement_strategy": [{"type": "random"}] * 6}, "at most 5"),
        ({"load_balancers": [{"containerName": "web", "containerPort": 80}]}, "either target_group_arn or"),
        ({"deployment_configuration": {"maximum_precent": 150}}, "'maximum_percent'"),
        ({"scheduling_strategy": "DAEMON", "deployment_controller": {"type": "EXTERNAL"}}, "EXTERNAL"),
    ],
)
def test_bad_input_is_refused_before_any_write(run, yard, options, message):
    run.refuses(MODULE, message, **SHOP | {"task_definition": "shop:1"} | options)


@pytest.mark.locked_botocore
def test_early_success_must_fit_the_strategy_and_the_minimum(run, yard):
    yard.create(deploymentConfiguration={"minimumHealthyPercent": 50, "earlySuccessCriteria": EARLY})
    for change, text in (({"strategy": "BLUE_GREEN"}, "no early success"), ({"minimum_healthy_percent": 51}, "(51)")):
        run.refuses(MODULE, text, check=True, **SHOP, deployment_configuration=change)
    run.converges(MODULE, **SHOP, deployment_configuration={"strategy": "BLUE_GREEN", "early_success_criteria": {}})


@pytest.mark.locked_botocore
def test_export_leaves_out_the_deployment_settings_that_ecs_fills_in(run, yard):
    yard.create(deploymentConfiguration={"deploymentCircuitBreaker": ON, "earlySuccessCriteria": {"enable": False}})
    (service,) = (options for module, options in tasks_of(run("export_info")) if module == MODULE)
    assert service["deployment_configuration"] == {"deployment_circuit_breaker": ON}
