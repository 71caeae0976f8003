#!/usr/bin/python
# Copyright: Contributors to the gantry.aws collection
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: eks_pod_identity_association
short_description: Give a Kubernetes service account an IAM role with EKS Pod Identity
version_added: 0.2.0
description:
  - Keeps the association of one service account as described. An omitted option is left as it is.
  - Neither the namespace nor the service account has to exist yet. Pods that were started before the association
    was made must be restarted to use it.
  - The nodes must run the Pod Identity Agent. The task warns if it creates an association in a cluster that has
    neither that add-on nor Auto Mode. Pods on Fargate cannot use it; see M(gantry.aws.eks_oidc_provider).
author:
  - gantry.aws contributors (!UNKNOWN)
options:
  state:
    description: V(absent) deletes the association.
    type: str
    default: present
    choices: [present, absent]
  cluster_name:
    description: Name or ARN of the cluster. If it is being created or updated, a write waits for it.
    type: str
    required: true
  namespace:
    description: The service account's namespace.
    type: str
    required: true
  service_account:
    description: Name of the service account.
    type: str
    required: true
  role_arn:
    description:
      - The role, as an ARN or a name. Needed to create, and changed in place.
      - It must be in the cluster's account, and allow C(pods.eks.amazonaws.com) both C(sts:AssumeRole) and
        C(sts:TagSession).
    type: str
  target_role_arn:
    description:
      - ARN of a second role, in any account, which the first assumes for the pods. Changed in place.
      - A role of the task's own account may be given by name. V(none) removes it.
    type: str
  disable_session_tags:
    description: Leave out the session tags that name the cluster, namespace and pod. Changed in place.
    type: bool
  policy:
    description:
      - An IAM policy, as a dict or JSON, that narrows what the pods may do with the role. Changed in place.
      - Needs O(disable_session_tags=true). An empty dict removes it. An empty string or null is refused, unless the
        association has a policy to keep.
    type: dict
  workload_identity_config:
    description: Gives each workload a SPIFFE id. Changed in place, which AWS may take hours to apply.
    type: dict
    suboptions:
      enabled:
        description: Whether it is on. That needs both ARNs, and excludes O(target_role_arn).
        type: bool
      template_arn:
        description: ARN of the IAM workload identity template.
        type: str
      provider_arn:
        description: ARN of the IAM workload identity provider.
        type: str
  wait:
    description:
      - Wait until AWS shows the association, or no longer does.
      - The cluster may take a few more seconds to apply a change, which AWS does not report.
    type: bool
    default: false
  wait_timeout:
    description: Seconds that the whole task may spend waiting, including for the cluster and for a new role.
    type: int
    default: 1200
notes:
  - "IAM actions: C(eks:ListPodIdentityAssociations), C(eks:DescribePodIdentityAssociation),
    C(eks:CreatePodIdentityAssociation), C(eks:UpdatePodIdentityAssociation), C(eks:DeletePodIdentityAssociation),
    C(eks:DescribeCluster), C(eks:DescribeAddon), C(eks:TagResource), C(eks:UntagResource), C(iam:PassRole),
    C(iam:GetRole)."
  - An association that an add-on owns is changed or removed only through M(gantry.aws.eks_addon).
seealso:
  - module: gantry.aws.eks_addon
  - module: gantry.aws.eks_oidc_provider
extends_documentation_fragment:
  - gantry.aws.common
  - gantry.aws.common.writes
  - gantry.aws.common.keeps
  - gantry.aws.common.tags
"""

EXAMPLES = r"""
- name: Create the cluster
  gantry.aws.eks_cluster:
    name: prod
    role_arn: "{{ eks_cluster_role_arn }}"
    subnets: "{{ subnet_ids }}"

- name: Run the agent that hands out the credentials
  gantry.aws.eks_addon:
    cluster_name: prod
    name: eks-pod-identity-agent

- name: Give the shop's pods a role
  gantry.aws.eks_pod_identity_association:
    cluster_name: prod
    namespace: shop
    service_account: web
    role_arn: "{{ eks_pod_role_arn }}"

- name: Take it away
  gantry.aws.eks_pod_identity_association:
    cluster_name: prod
    namespace: shop
    service_account: web
    state: absent
"""

RETURN = r"""
association_arn:
  description: Its ARN.
  returned: when it exists, except with O(state=absent)
  type: str
association_id:
  description: Its id.
  returned: when it exists, except with O(state=absent)
  type: str
cluster_name:
  description: Name of the cluster.
  returned: when it exists, except with O(state=absent)
  type: str
namespace:
  description: The namespace.
  returned: when it exists, except with O(state=absent)
  type: str
service_account:
  description: The service account.
  returned: when it exists, except with O(state=absent)
  type: str
role_arn:
  description: ARN of the role.
  returned: when it exists, except with O(state=absent)
  type: str
disable_session_tags:
  description: Whether session tags are left out.
  returned: when it exists, except with O(state=absent)
  type: bool
target_role_arn:
  description: ARN of the target role.
  returned: when it has one
  type: str
external_id:
  description: The C(sts:ExternalId) that the target role's trust policy can ask for.
  returned: when it has a target role
  type: str
policy:
  description: The policy, as JSON.
  returned: when it has one
  type: str
workload_identity_config:
  description: Shaped like the option.
  returned: when it has one
  type: dict
owner_arn:
  description: ARN of the add-on that owns it.
  returned: when one does
  type: str
created_at:
  description: When it was created, in ISO 8601.
  returned: when it exists, except with O(state=absent)
  type: str
modified_at:
  description: When it was last changed, in ISO 8601.
  returned: when it exists, except with O(state=absent)
  type: str
tags:
  description: Its tags, with keys as they were written.
  returned: when it exists, except with O(state=absent)
  type: dict
plan:
  description: The writes that were made, or would be in check mode, each with the options that caused it.
  returned: always
  type: list
  elements: dict
  sample: [{action: "eks:UpdatePodIdentityAssociation", options: [role_arn]}]
steps_done:
  description: The part of RV(plan) that was carried out.
  returned: on a failure while writing or waiting
  type: list
  elements: dict
"""

from ..module_utils._core.engine.module import run_module
from ..module_utils._eks.pod_identity import PodIdentityAssociation


def main() -> None:
    run_module(PodIdentityAssociation)


if __name__ == "__main__":
    main()
