import json

import pytest

from plugins.module_utils._eks.pod_identity import TABLE
from tests.scenarios.eks_parent import create_cluster, parent_cluster

MODULE = "eks_pod_identity_association"
SUBJECT = {"cluster_name": "quay", "namespace": "shop", "service_account": "web"}
IDS = {"clusterName": "quay", "namespace": "shop", "serviceAccount": "web"}
ROLE, OTHER = (f"arn:aws:iam::123456789012:role/{name}" for name in ("eks-pod", "admin"))
FAR = "arn:aws:iam::210987654321:role/reader"
POLICY = {"Statement": [{"Action": "s3:GetObject", "Effect": "Allow", "Resource": "*"}], "Version": "2012-10-17"}
TEXT = json.dumps(POLICY, separators=(",", ":"))
WORKLOAD = {
    "enabled": True,
    "templateArn": "arn:aws:iam::123456789012:t/a",
    "providerArn": "arn:aws:iam::123456789012:p/a",
}
CREATE, UPDATE = "eks:CreatePodIdentityAssociation", "eks:UpdatePodIdentityAssociation"
AGENT = {"cluster_name": "quay", "name": "eks-pod-identity-agent"}
NEWER = pytest.mark.locked_botocore

# Option, its value, the association's members beforehand, and those that change.
UPDATES = [
    ("role_arn", "admin", {"targetRoleArn": FAR}, {"roleArn": OTHER}),
    ("target_role_arn", FAR, {}, {"targetRoleArn": FAR}),
    ("target_role_arn", "admin", {}, {"targetRoleArn": OTHER}),
    ("target_role_arn", "none", {"targetRoleArn": FAR}, {"targetRoleArn": ""}),
    ("disable_session_tags", "no", {}, {"disableSessionTags": False}),
    ("policy", json.dumps(POLICY, indent=2), {}, {"policy": TEXT}),
    ("policy", {}, {"policy": TEXT}, {"policy": ""}),
    ("workload_identity_config", WORKLOAD, {}, {"workloadIdentityConfig": WORKLOAD}),
]


@pytest.fixture(autouse=True)
def cluster(aws, world):
    create_cluster(aws, world)


@pytest.mark.parametrize(
    ("option", "value", "before", "changed"), [*UPDATES[:5], *(pytest.param(*row, marks=NEWER) for row in UPDATES[5:])]
)
def test_update(run, aws, option, value, before, changed):
    before = {"roleArn": ROLE, "disableSessionTags": True} | before
    key = aws.client("eks").create_pod_identity_association(**IDS, **before)["association"]["associationId"]
    request = {"clusterName": "quay", "associationId": key} | before | changed
    run.updates(MODULE, option, [(UPDATE, request)], **SUBJECT, **{option: value})


def test_table_covers_every_field():
    assert {row[0] for row in UPDATES} == {field.option for field in TABLE.fields if field.compared}


@NEWER
def test_create_with_everything_and_paste_the_reply(run, aws):
    options = {"role_arn": "eks-pod", "target_role_arn": FAR, "disable_session_tags": True, "policy": POLICY}
    result = run.converges(MODULE, **SUBJECT, **options, tags={"Team": "a"})
    sent = {"roleArn": ROLE, "targetRoleArn": FAR, "disableSessionTags": True, "policy": TEXT, "tags": {"Team": "a"}}
    assert result.writes == [(CREATE, IDS | sent)] and result["external_id"]
    reply = aws.client("eks").describe_pod_identity_association(
        clusterName="quay", associationId=result["association_id"]
    )
    run.unchanged(MODULE, **json.loads(json.dumps(reply["association"], default=str)))


@NEWER
def test_cleared_values_are_not_sent_on_creation(run):
    result = run.converges(MODULE, **SUBJECT, role_arn=ROLE, target_role_arn="none", policy={})
    assert result.writes == [(CREATE, IDS | {"roleArn": ROLE})]


def test_namesakes_are_left_alone(run, aws):
    for other in ({"namespace": "jobs"}, {"service_account": "web2"}):
        run(MODULE, **SUBJECT | other, role_arn=ROLE)
    run.unchanged(MODULE, **SUBJECT, state="absent")
    run.unchanged(MODULE, **SUBJECT | {"cluster_name": "lost"}, state="absent")
    assert len(aws.eks.clusters["quay"].associations) == 2


def test_missing_agent_draws_a_warning(run):
    assert "eks-pod-identity-agent" in run(MODULE, check=True, **SUBJECT, role_arn=ROLE).warnings[0]
    run("eks_addon", **AGENT)
    assert run(MODULE, **SUBJECT, role_arn=ROLE).warnings == []


def test_association_of_an_add_on_is_not_touched(run, aws):
    identities = [{"service_account": "aws-node", "role_arn": ROLE}]
    run("eks_addon", cluster_name="quay", name="vpc-cni", pod_identity_associations=identities, wait=True)
    task = SUBJECT | {"namespace": "kube-system", "service_account": "aws-node"}
    assert "vpc-cni" in run.unchanged(MODULE, **task, role_arn=ROLE)["owner_arn"]
    run.refuses(MODULE, "eks_addon", **task, role_arn=OTHER)
    run.refuses(MODULE, "eks_addon", **task, state="absent")
    run.unchanged(MODULE, **task, role_arn=OTHER, create_only=["role_arn"])


def test_new_role_is_waited_for(run, aws):
    aws.lag_iam(8)
    aws.client("iam").create_role(RoleName="new", AssumeRolePolicyDocument="{}")
    assert run(MODULE, **SUBJECT, role_arn="new").seconds >= 8


@pytest.mark.parametrize(
    ("role", "warning"),
    [(OTHER, "does not trust pods.eks"), (f"{ROLE}2", "does not exist yet"), (ROLE.replace("/", "/a/"), "but IAM has")],
)
def test_preview_warns_of_a_role_that_eks_would_refuse(run, role, warning):
    assert warning in run(MODULE, check=True, **SUBJECT, role_arn=role).warnings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"role_arn": None}, "needs role_arn"),
        ({"role_arn": FAR}, "the cluster's account"),
        ({"namespace": "Shop"}, "lower-case"),
        ({"service_account": "*"}, "Kubernetes name"),
        ({"policy": ""}, "policy is empty"),
        pytest.param({"policy": POLICY}, "needs disable_session_tags", marks=NEWER),
        pytest.param({"workload_identity_config": {"enabled": True}}, "needs template_arn", marks=NEWER),
        pytest.param(
            {"workload_identity_config": WORKLOAD, "target_role_arn": FAR}, "target_role_arn: none", marks=NEWER
        ),
    ],
)
def test_bad_input(run, options, message):
    run.refuses(MODULE, message, check=True, **SUBJECT | {"role_arn": ROLE} | options)


def test_association_is_found_behind_an_empty_page(run, aws):
    run(MODULE, **SUBJECT, role_arn=ROLE)
    fault = aws.inject("empty_page", "eks:ListPodIdentityAssociations")
    run.unchanged(MODULE, **SUBJECT, role_arn=ROLE)
    assert fault.hits


def test_every_page_of_associations_is_read(run, aws):
    eks = aws.client("eks")
    for number in range(101):
        eks.create_pod_identity_association(**IDS | {"serviceAccount": f"web{number}"}, roleArn=ROLE)
    result = run("eks_cluster_info", name="quay", include="all")
    assert result.actions.count("eks:ListPodIdentityAssociations") > 1
    assert len(result["clusters"][0]["pod_identities"]) == 101


def test_predicted_association_goes_with_its_cluster(preview, world):
    preview(MODULE, **SUBJECT, role_arn=ROLE)
    preview("eks_cluster", name="quay", state="absent")
    preview("eks_cluster", **parent_cluster(world, "quay")[1])
    assert preview(MODULE, **SUBJECT, role_arn=ROLE)["change"]["action"] == "create"


def test_preview_shows_a_target_role_come_and_go(preview):
    plain, chained, cleared = (
        preview(MODULE, **SUBJECT, role_arn=ROLE, **target)
        for target in ({}, {"target_role_arn": FAR}, {"target_role_arn": "none"})
    )
    assert "external_id" not in plain and chained["external_id"] and "target_role_arn" not in cleared
