import pytest

from plugins.module_utils._eks.capability import TABLE
from plugins.module_utils._eks.common.child_kind import ChildKind
from tests.export.accounts import tasks_of
from tests.scenarios.eks_parent import create_cluster, parent_cluster

pytestmark = pytest.mark.locked_botocore

MODULE, UPDATE = "eks_capability", "eks:UpdateCapability"
ONE = {"cluster_name": "quay", "name": "one", "wait": True}
IDS = {"clusterName": "quay", "capabilityName": "one"}
INSTANCE = "arn:aws:sso:::instance/ssoins-0123456789abcdef"
OTHER_ROLE = "arn:aws:iam::123456789012:role/admin"


def mapping(role, *groups):
    return {"role": role, "identities": [{"id": group, "type": "SSO_GROUP"} for group in groups]}


def argo(**settings):
    return {"configuration": {"argo_cd": settings}}


def sent(**settings):
    return {"configuration": {"argoCd": settings}}


SETTINGS = {
    "ARGOCD": argo(
        aws_idc={"idc_instance_arn": INSTANCE},
        rbac_role_mappings=[mapping("ADMIN", "ops")],
        network_access={"vpce_ids": ["vpce-1"]},
    ),
    "ACK": {"configuration": {"ack": {"enable_cross_namespace": True}}},
    "KRO": {},
}
# The type, the task, the request and a disruption that the plan shows.
UPDATES = {
    "role_arn": ("KRO", {"role_arn": "admin"}, {"roleArn": OTHER_ROLE}, "changes the rights of its controllers"),
    "configuration.argo_cd.rbac_role_mappings": (
        "ARGOCD",
        argo(rbac_role_mappings=[mapping("viewer", "all"), mapping("ADMIN", "ops")]),
        sent(rbacRoleMappings={"addOrUpdateRoleMappings": [mapping("VIEWER", "all")]}),
        "may restart its controllers",
    ),
    "configuration.argo_cd.network_access.vpce_ids": (
        "ARGOCD",
        argo(network_access={"vpce_ids": []}),
        sent(networkAccess={"vpceIds": []}),
        "opens Argo CD to the internet",
    ),
    "configuration.ack.enable_cross_namespace": (
        "ACK",
        {"configuration": {"ack": {"enable_cross_namespace": False}}},
        {"configuration": {"ack": {"enableCrossNamespace": False}}},
        "stops resolving references across namespaces",
    ),
    "configuration.ack.disabled_services": (
        "ACK",
        {"configuration": {"ack": {"disabled_services": ["s3"]}}},
        {"configuration": {"ack": {"disabledServices": ["s3"]}}},
        "stops ACK controllers (s3)",
    ),
}
CREATE_ONLY = {
    "type": {"type": "KRO"},
    "configuration.argo_cd.namespace": argo(namespace="other"),
    "configuration.argo_cd.endpoint_prefix": argo(endpoint_prefix="other"),
    "configuration.argo_cd.aws_idc.idc_instance_arn": argo(aws_idc={"idc_instance_arn": "ssoins-ffffffffffffffff"}),
    "configuration.argo_cd.aws_idc.idc_region": argo(aws_idc={"idc_region": "eu-west-1"}),
}


@pytest.fixture
def new(aws, world):
    create_cluster(aws, world)
    return lambda kind: ONE | {"type": kind, "role_arn": world.role("eks-capability")} | SETTINGS[kind]


def test_argo_cd_from_names_and_loose_spelling(run, world, new):
    idc = {"idc_instance_arn": "ssoins-0123456789abcdef", "idc_region": "eu-west-1"}
    roles = [mapping("admin", "b"), mapping("ADMIN", "a"), mapping("VIEWER")]
    settings = argo(namespace="cd", endpoint_prefix="shop", aws_idc=idc, rbac_role_mappings=roles)
    result = run.converges(MODULE, **ONE, type="argocd", role_arn="eks-capability", **settings)
    request = sent(
        namespace="cd",
        endpointPrefix="shop",
        awsIdc={"idcInstanceArn": INSTANCE, "idcRegion": "eu-west-1"},
        rbacRoleMappings=[mapping("ADMIN", "a", "b")],
    )
    request |= {"type": "ARGOCD", "roleArn": world.role("eks-capability"), "deletePropagationPolicy": "RETAIN"}
    assert result.writes == [("eks:CreateCapability", IDS | request)]
    assert result["configuration"]["argo_cd"]["server_url"].startswith("https://shop.")
    run.unchanged(MODULE, **ONE | {"name": result["arn"]})


@pytest.mark.parametrize("option", UPDATES)
def test_updates(run, new, option):
    kind, task, request, disruption = UPDATES[option]
    run(MODULE, **new(kind))
    result = run.updates(MODULE, option, [(UPDATE, IDS | request)], **ONE, **task)
    assert disruption in result["change"]["disruptions"]


@pytest.mark.parametrize("option", CREATE_ONLY)
def test_create_only(run, new, option):
    run(MODULE, **new("ARGOCD"))
    run.refuses(MODULE, f"cannot change {option}", **ONE, **CREATE_ONLY[option], tags={"a": "b"})


def test_tables_cover_every_field():
    # AWS has only one value for the policy, so it has nothing to change to.
    assert {*UPDATES, *CREATE_ONLY, "delete_propagation_policy"} == {one.option for one in TABLE.fields if one.compared}


def test_successor_gets_the_role_before_the_administrator_loses_it(run, new):
    run(MODULE, **new("ARGOCD"))
    result = run.converges(MODULE, **ONE, **argo(rbac_role_mappings=[mapping("ADMIN", "sre")]))
    assert result.writes == [
        (UPDATE, IDS | sent(rbacRoleMappings={"addOrUpdateRoleMappings": [mapping("ADMIN", "ops", "sre")]})),
        (UPDATE, IDS | sent(rbacRoleMappings={"removeRoleMappings": [mapping("ADMIN", "ops")]})),
    ]
    assert "takes Argo CD roles away (ADMIN from ops)" in result["change"]["disruptions"]


def test_last_administrator_goes_only_with_consent(run, new):
    run(MODULE, **new("ARGOCD"))
    task = ONE | argo(rbac_role_mappings=[mapping("VIEWER", "ops")])
    run.refuses(MODULE, "last administrator", "allow_disruption", **task)
    run.converges(MODULE, **task, allow_disruption=True)
    run.converges(MODULE, **ONE, **argo(rbac_role_mappings=[]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"type": None}, "needs type"),
        ({"configuration": None}, "needs configuration.argo_cd.aws_idc.idc_instance_arn"),
        ({"type": "KRO"}, "is for the type ARGOCD"),
        ({"role_arn": "arn:aws:iam::999999999999:role/a/b"}, "the cluster's account"),
        (argo(aws_idc={"idc_instance_arn": "main"}), "ssoins-"),
        (argo(aws_idc={"idc_instance_arn": INSTANCE}, network_access={"vpce_ids": ""}), "open to the internet"),
    ],
)
def test_bad_input(run, new, options, message):
    run.refuses(MODULE, message, **new("ARGOCD") | options)


def test_cluster_without_access_entries_is_refused(run, aws, world):
    create_cluster(aws, world, mode="CONFIG_MAP")
    run.refuses(MODULE, "authentication mode", **ONE, type="KRO", role_arn="eks-capability")


def test_second_of_a_type_is_refused_unless_the_first_is_leaving(run, aws, new):
    run(MODULE, **new("KRO"))
    second = new("KRO") | {"name": "two"}
    run.refuses(MODULE, "capability 'one' is KRO too", **second)
    aws.eks.stall = True
    run(MODULE, **ONE | {"wait": False}, state="absent")
    run.refuses(MODULE, "timed out", "capability 'one' is DELETING", **second, wait_timeout=5)
    aws.eks.stall = False
    assert len(run(MODULE, **second).writes) == 1


def test_failures_give_the_reasons_of_aws(run, aws, new):
    aws.eks.fail_next = "The role cannot be assumed."
    run.fails(MODULE, "CREATE_FAILED", "cannot be assumed", **new("KRO"))
    run.refuses(MODULE, "Delete it and create it again", **new("KRO"))
    run(MODULE, **ONE, state="absent")
    run(MODULE, **new("KRO"))
    aws.eks.fail_next = "It broke."
    assert run.fails(MODULE, "CapabilityUpdate", "It broke", **ONE, role_arn="admin")["status"] == "ACTIVE"


def test_deletion_names_what_stays(run, world, new):
    run(MODULE, **new("ACK"))
    left = " ".join(run.converges(MODULE, **ONE, state="absent")["left_behind"])
    assert "resources that a capability manages (one)" in left and world.role("eks-capability") in left


def test_preview_knows_the_capability_and_its_access_entry(run, preview, world, new):
    seen = []
    for runner in (preview, run):
        assert runner(MODULE, **new("ARGOCD"))["configuration"]["argo_cd"]["namespace"] == "argocd"
        runner.unchanged(MODULE, **new("ARGOCD"))
        (cluster,) = runner("eks_cluster_info", include="all")["clusters"]
        (entry,) = (one for one in cluster["access_entries"] if one["principal_arn"] == world.role("eks-capability"))
        policies = sorted((one["policy_arn"], one["access_scope"]) for one in entry["access_policies"])
        seen.append((cluster["capabilities"][0]["status"], policies))
    assert seen[0] == seen[1] and len(seen[0][1]) == 2


def test_export_has_argo_cd_without_what_aws_chose(run, new):
    run(MODULE, **new("ARGOCD"))
    exported = run("export_info")
    (options,) = (options for module, options in tasks_of(exported) if module == MODULE)
    assert options["configuration"]["argo_cd"]["rbac_role_mappings"] == [mapping("ADMIN", "ops")]
    assert "server_url" not in exported["playbook"] and exported["left_out"] == []
    run.unchanged(MODULE, **options)


def test_only_cascade_deletes_its_cluster(run, aws, new):
    run(MODULE, **new("ACK"))
    removal = {"name": "quay", "state": "absent", "wait": True}
    run.refuses("eks_cluster", "capability 'one' (ACTIVE)", **removal)
    result = run.converges("eks_cluster", **removal, cascade=True)
    assert result.applied == ["eks:DeleteCapability", "eks:DeleteCluster"]
    assert "deletes capabilities (one)" in result["change"]["disruptions"]
    assert "resources that a capability manages (one)" in result["left_behind"]


def test_stack_builds_it_guards_its_entry_and_prunes_it(run, world):
    cluster = dict([parent_cluster(world, "quay")])
    items = [{MODULE: ONE | {"type": "KRO", "role_arn": world.role("eks-capability")}}, cluster]
    assert run("stack", name="shop", resources=items).applied == ["eks:CreateCluster", "eks:CreateCapability"]
    run.unchanged("stack", name="shop", resources=items)
    run.refuses("stack", "still uses", name="shop", resources=items, prune=True, exclusive=["eks_access_entry"])
    assert run("stack", name="shop", resources=[cluster], prune=True).applied == ["eks:DeleteCapability"]


def endpoints(*ids):
    return argo(aws_idc={"idc_instance_arn": INSTANCE}, network_access={"vpce_ids": list(ids)})


def ack(**settings):
    return {"configuration": {"ack": settings}}


@pytest.mark.parametrize(
    ("kind", "before", "after", "disruptions"),
    [
        ("ARGOCD", endpoints(), endpoints("vpce-1"), ["closes the public endpoint of Argo CD"]),
        ("ARGOCD", endpoints("vpce-1"), endpoints("vpce-2"), ["closes VPC endpoints of Argo CD (vpce-1)"]),
        ("ARGOCD", endpoints("vpce-1"), endpoints("vpce-1", "vpce-2"), []),
        ("ACK", ack(disabled_services=["s3"]), ack(disabled_services=[]), []),
        ("ACK", ack(disabled_services=["s3", "sqs"]), ack(disabled_services=["s3"]), []),
        ("ACK", ack(enable_cross_namespace=False), ack(enable_cross_namespace=True), []),
    ],
)
def test_update_shows_just_what_it_takes_away(run, new, kind, before, after, disruptions):
    run(MODULE, **new(kind) | before)
    shown = run(MODULE, check=True, **ONE, **after)["change"]["disruptions"]
    assert shown == ["may restart its controllers", *disruptions]


@pytest.mark.parametrize("unknown", ["entry", "role"])
def test_entry_that_is_not_found_is_not_left_behind(run, aws, new, unknown):
    run(MODULE, **new("KRO"))
    cluster = aws.eks.clusters["quay"]
    if unknown == "entry":
        cluster.entries.clear()
    else:
        del cluster.capabilities["one"].view["roleArn"]
    assert run(MODULE, **ONE, state="absent")["left_behind"] == ["resources that a capability manages (one)"]


def test_preview_of_an_update_keeps_the_version(run, preview, new):
    version = run(MODULE, **new("KRO"))["version"]
    assert preview(MODULE, **ONE, tags={"a": "b"})["version"] == version


def policies_by_role(runner):
    (cluster,) = runner("eks_cluster_info", include="access_entries")["clusters"]
    return {
        entry["principal_arn"]: (entry["username"], sorted(one["policy_arn"] for one in entry["access_policies"]))
        for entry in cluster["access_entries"]
    }


def test_preview_adds_the_policy_to_an_entry_that_exists(run, preview, world, new):
    view = [{"policy_arn": "AmazonEKSViewPolicy", "access_scope": {"type": "cluster"}}]
    run("eks_access_entry", cluster_name="quay", principal_arn=world.role("eks-capability"), access_policies=view)
    preview(MODULE, **new("KRO"))
    foreseen = policies_by_role(preview)
    run(MODULE, **new("KRO"))
    assert foreseen == policies_by_role(run)


@pytest.mark.parametrize("unknown", ["cluster", "role"])
def test_preview_invents_no_entry_where_something_is_unknown(run, preview, aws, new, unknown):
    if unknown == "cluster":
        aws.inject("denied", "eks:DescribeCluster")
    preview(MODULE, **new("KRO") | ({"role_arn": "missing"} if unknown == "role" else {}))
    assert policies_by_role(preview) == policies_by_role(run)


def test_preview_gives_only_argo_cd_its_defaults(preview, new):
    assert "configuration" not in preview(MODULE, **new("KRO"))


def test_update_leaves_nothing_behind(run, new):
    run(MODULE, **new("KRO"))
    assert "left_behind" not in run(MODULE, check=True, **ONE, role_arn="admin")


@pytest.mark.parametrize("runner", ["run", "preview"])
def test_role_keeps_its_access_while_the_capability_exists(request, world, new, runner):
    play, module = request.getfixturevalue(runner), "eks_access_entry"
    entry = {"cluster_name": "quay", "principal_arn": world.role("eks-capability")}
    own, view = (
        {"policy_arn": f"AmazonEKS{name}Policy", "access_scope": {"type": "cluster"}} for name in ("KRO", "View")
    )
    play(MODULE, **new("KRO"))
    play.refuses(MODULE, "one of each type", "Delete it first", **new("KRO") | {"name": "two"})
    play.refuses(module, "cuts off capabilities (one)", "Delete the capability first", **entry, state="absent")
    for policies in ([view], [own | {"access_scope": {"namespaces": ["shop"]}}]):
        play.refuses(module, "Keep AmazonEKSKROPolicy in access_policies", **entry, access_policies=policies)
    for policies in ([own, view], [own]):
        assert play(module, **entry, access_policies=policies)["changed"]
    play(MODULE, **ONE, state="absent")
    assert play(module, **entry, state="absent")["changed"]


@pytest.mark.parametrize("case", ["another role", "leaving", "unknown to botocore", "policy added"])
def test_entry_may_change_where_no_capability_loses_by_it(run, aws, world, new, monkeypatch, case):
    run(MODULE, **new("KRO"))
    kro, ack = (
        {"policy_arn": f"AmazonEKS{kind}Policy", "access_scope": {"type": "cluster"}} for kind in ("KRO", "ACK")
    )
    entry, change = {"cluster_name": "quay", "principal_arn": world.role("eks-capability")}, {"state": "absent"}
    if case == "another role":
        entry["principal_arn"] = OTHER_ROLE
        run("eks_access_entry", **entry, access_policies=[kro])
    elif case == "leaving":
        aws.eks.clusters["quay"].capabilities["one"].view["status"] = "DELETING"
    elif case == "unknown to botocore":
        monkeypatch.setattr(ChildKind, "is_known", lambda kind: kind.plural != "capabilities")
    else:
        change = {"access_policies": [kro, ack]}
    assert run("eks_access_entry", check=True, **entry, **change)["changed"]
