#!/usr/bin/python
# Copyright: Contributors to the gantry.aws collection
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: eks_capability
short_description: Manage Argo CD, ACK or kro as an EKS capability
version_added: 0.3.0
description:
  - Creates, updates and deletes a capability, which is a set of controllers that AWS runs for a cluster.
  - A cluster takes one of each type, and needs the authentication mode C(API) or C(API_AND_CONFIG_MAP).
  - An option that is omitted stays as it is. A difference that AWS cannot apply fails the task before the first write.
author:
  - gantry.aws contributors (!UNKNOWN)
options:
  state:
    description: V(absent) stops the controllers. What they manage, in the cluster and in AWS, stays.
    type: str
    default: present
    choices: [present, absent]
  cluster_name:
    description: Name or ARN of the cluster. If it is being created or updated, a write waits for it.
    type: str
    required: true
  name:
    description: Name of the capability. The ARN of an existing one works too.
    type: str
    required: true
    aliases: [capability_name]
  type:
    description: V(ARGOCD), V(ACK) or V(KRO). Needed to create, and cannot change.
    type: str
  role_arn:
    description:
      - The role of the controllers, which must trust C(capabilities.eks.amazonaws.com). Needed to create.
      - An ARN in the cluster's account, or a name, which is looked up in IAM.
    type: str
  delete_propagation_policy:
    description: What a deletion does to the managed resources. AWS offers only V(RETAIN), which is sent if omitted.
    type: str
  configuration:
    description: The settings of its type. kro has none.
    type: dict
    suboptions:
      argo_cd:
        description: For O(type=ARGOCD).
        type: dict
        suboptions:
          namespace:
            description: The namespace of Argo CD's own resources. AWS's default is V(argocd). It cannot change.
            type: str
          endpoint_prefix:
            description: How the host name of the server begins. It cannot change.
            type: str
          aws_idc:
            description: The IAM Identity Center through which people sign in. It cannot change.
            type: dict
            suboptions:
              idc_instance_arn:
                description: The instance's ARN, or its id, such as V(ssoins-0123456789abcdef). Needed to create.
                type: str
              idc_region:
                description: The instance's region.
                type: str
          rbac_role_mappings:
            description:
              - Everyone who has a role in Argo CD, in any order. Those who are not listed lose theirs.
              - Removing the last V(ADMIN) needs O(allow_disruption).
            type: list
            elements: dict
            suboptions:
              role:
                description: V(ADMIN), V(EDITOR) or V(VIEWER).
                type: str
                required: true
              identities:
                description: The users and groups that have the role.
                type: list
                elements: dict
                required: true
                suboptions:
                  id:
                    description: Its id in Identity Center.
                    type: str
                    required: true
                  type:
                    description: V(SSO_USER) or V(SSO_GROUP).
                    type: str
                    required: true
          network_access:
            description: From where the server can be reached.
            type: dict
            suboptions:
              vpce_ids:
                description: Ids of the VPC endpoints that alone can reach it. Without any, it is public.
                type: list
                elements: str
      ack:
        description: For O(type=ACK).
        type: dict
        suboptions:
          enable_cross_namespace:
            description: Whether a resource may refer to one in another namespace. AWS's default is V(false).
            type: bool
          disabled_services:
            description: The services whose controllers are off, such as V(s3). AWS ignores a name that it lacks.
            type: list
            elements: str
  wait:
    description: Wait until it is C(ACTIVE), or gone, and fail with AWS's reasons if the work fails.
    type: bool
    default: false
  wait_timeout:
    description: Seconds that the whole task may spend waiting, including for the cluster and for work in progress.
    type: int
    default: 1200
notes:
  - "IAM actions: C(eks:DescribeCapability), C(eks:ListCapabilities), C(eks:CreateCapability),
    C(eks:UpdateCapability), C(eks:DeleteCapability), C(eks:DescribeUpdate), C(eks:DescribeCluster),
    C(eks:TagResource), C(eks:UntagResource), C(iam:PassRole), C(iam:GetRole).
    Check mode and a deletion also use, and only warn without, C(eks:DescribeAccessEntry) and
    C(eks:ListAssociatedAccessPolicies)."
  - With the caller's permissions, EKS also keeps the role's access entry and, for Argo CD, an application in
    Identity Center. The policy that P(gantry.aws.aws_resource_actions#callback) writes has those.
  - EKS gives the role an access entry with the policies of its type, such as C(AmazonEKSKROPolicy).
    A task of M(gantry.aws.eks_access_entry) that gives the role more policies must keep those.
  - It needs a botocore that knows C(CreateCapability), which 1.40.0 does not.
seealso:
  - module: gantry.aws.eks_cluster
  - module: gantry.aws.eks_access_entry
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
    access_config: {authentication_mode: API}

- name: Run Argo CD, with a group of Identity Center as its administrators
  gantry.aws.eks_capability:
    cluster_name: prod
    name: argocd
    type: ARGOCD
    role_arn: "{{ eks_capability_role_arn }}"
    configuration:
      argo_cd:
        aws_idc: {idc_instance_arn: ssoins-0123456789abcdef}
        rbac_role_mappings:
          - role: ADMIN
            identities: [{type: SSO_GROUP, id: 906712ab-10c1-70d2-8e3f-0123456789ab}]
    wait: true
  register: argocd

- name: Show where to sign in
  ansible.builtin.debug:
    var: argocd.configuration.argo_cd.server_url

- name: Run ACK without its controller for IAM
  gantry.aws.eks_capability:
    cluster_name: prod
    name: ack
    type: ACK
    role_arn: "{{ eks_capability_role_arn }}"
    configuration:
      ack: {disabled_services: [iam]}
    wait: true

- name: Stop ACK, and keep what it has made
  gantry.aws.eks_capability:
    cluster_name: prod
    name: ack
    state: absent
    wait: true
"""

RETURN = r"""
capability_name:
  description: Its name.
  returned: when it exists, except with O(state=absent)
  type: str
arn:
  description: Its ARN.
  returned: when it exists, except with O(state=absent)
  type: str
type:
  description: C(ARGOCD), C(ACK) or C(KRO).
  returned: when it exists, except with O(state=absent)
  type: str
status:
  description: Such as C(CREATING), C(ACTIVE) or C(DEGRADED).
  returned: when it exists, except with O(state=absent)
  type: str
version:
  description: The version of its software, which AWS chooses.
  returned: when it exists, except with O(state=absent)
  type: str
role_arn:
  description: ARN of its role.
  returned: when it exists, except with O(state=absent)
  type: str
configuration:
  description: Its settings. Those of Argo CD include C(server_url).
  returned: when it exists and has one, except with O(state=absent)
  type: dict
delete_propagation_policy:
  description: What a deletion does to the managed resources.
  returned: when it exists, except with O(state=absent)
  type: str
health:
  description: Its C(issues), each with C(code) and C(message).
  returned: when it exists, except with O(state=absent)
  type: dict
created_at:
  description: When it was created, in ISO 8601.
  returned: when it exists, except with O(state=absent)
  type: str
modified_at:
  description: When it last changed, in ISO 8601.
  returned: when it exists, except with O(state=absent)
  type: str
cluster_name:
  description: Name of the cluster.
  returned: when it exists, except with O(state=absent)
  type: str
tags:
  description: Its tags, with keys as they were written.
  returned: when it exists, except with O(state=absent)
  type: dict
plan:
  description: The write calls that were made, or would be in check mode, each with the options that caused it.
  returned: always
  type: list
  elements: dict
  sample: [{action: "eks:UpdateCapability", options: [role_arn]}]
steps_done:
  description: The part of RV(plan) that was carried out.
  returned: on a failure while writing or waiting
  type: list
  elements: dict
"""

from ..module_utils._core.engine.module import run_module
from ..module_utils._eks.capability import Capability


def main() -> None:
    run_module(Capability)


if __name__ == "__main__":
    main()
