"""What the modules need and do not manage: a network, roles and an image."""

import json
from dataclasses import dataclass, field

# Purpose: the services that may assume the role, and its AWS managed policies.
ROLES = {
    "task-execution": (["ecs-tasks"], ["service-role/AmazonECSTaskExecutionRolePolicy"]),
    "task": (["ecs-tasks"], []),
    "eks-cluster": (["eks"], ["AmazonEKSClusterPolicy"]),
    "eks-node": (["ec2"], ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryReadOnly"]),
    "eks-pod": (["eks-fargate-pods", "pods.eks"], ["AmazonEKSFargatePodExecutionRolePolicy"]),
    "express-infrastructure": (["ecs"], ["service-role/AmazonECSInfrastructureRoleforExpressGatewayServices"]),
    "eks-capability": (["capabilities.eks"], []),
    "batch-service": (["batch"], ["service-role/AWSBatchServiceRole"]),
    "spot-fleet": (["spotfleet"], ["service-role/AmazonEC2SpotFleetTaggingRole"]),
    "scheduler": (["scheduler"], ["service-role/AmazonEC2ContainerServiceEventsRole"]),
    # Only ever named in an access entry. It is in no instance profile, so nothing can assume it.
    "admin": (["ec2"], []),
    "instance": (["ec2"], ["service-role/AmazonEC2ContainerServiceforEC2Role"]),
}


@dataclass
class World:
    vpc: str
    # The first two are in different zones, and the third shares the first one's.
    subnets: list[str]
    zones: list[str]
    security_groups: list[str]
    security_group_names: list[str]
    image: str = "ami-0123456789abcdef0"
    instance_profile: str = "gantry-instance"
    account: str = "123456789012"
    region: str = "us-east-1"
    partition: str = "aws"
    # Put before every name, so that runs in one account do not meet.
    prefix: str = ""
    # For the files that a scenario writes on the controller.
    folder: str = ""
    roles: dict[str, str] = field(default_factory=dict)

    def name(self, name):
        return self.prefix + name

    def path(self, name):
        return f"{self.folder}/{self.name(name)}"

    def role(self, purpose):
        """ARN of the role for one of the purposes in ROLES."""
        return self.roles.get(purpose, f"arn:{self.partition}:iam::{self.account}:role/{purpose}")

    def arn(self, service, resource):
        return f"arn:{self.partition}:{service}:{self.region}:{self.account}:{resource}"

    def variables(self):
        """What the examples leave to their reader."""
        return {
            "subnet_ids": self.subnets,
            "security_group_ids": self.security_groups,
            "image_id": self.image,
            "instance_profile": self.instance_profile,
            **{f"{purpose.replace('-', '_')}_role_arn": self.role(purpose) for purpose in ROLES},
        }


def trust_policy(purpose):
    principal = {"Service": [f"{service}.amazonaws.com" for service in ROLES[purpose][0]]}
    trust = {"Effect": "Allow", "Principal": principal, "Action": ["sts:AssumeRole", "sts:TagSession"]}
    return json.dumps({"Version": "2012-10-17", "Statement": [trust]})


def build_network(emulator, region, partition="aws"):
    """A world without its roles, which all regions share."""
    ec2 = emulator.client("ec2", region)
    vpc = ec2.create_vpc(CidrBlock="10.20.0.0/16")["Vpc"]["VpcId"]
    zones = [f"{region}{letter}" for letter in "aba"]
    subnets = [
        ec2.create_subnet(VpcId=vpc, CidrBlock=f"10.20.{16 * index}.0/20", AvailabilityZone=zone)["Subnet"]["SubnetId"]
        for index, zone in enumerate(zones)
    ]
    names = ["web", "db"]
    groups = [ec2.create_security_group(VpcId=vpc, GroupName=name, Description=name)["GroupId"] for name in names]
    return World(vpc, subnets, zones, groups, names, region=region, partition=partition)


def build_world(emulator, region="us-east-1", partition="aws"):
    world = build_network(emulator, region, partition)
    iam = emulator.client("iam", region)
    for purpose in ROLES:
        iam.create_role(RoleName=purpose, AssumeRolePolicyDocument=trust_policy(purpose))
    iam.create_instance_profile(InstanceProfileName=World.instance_profile)
    iam.add_role_to_instance_profile(InstanceProfileName=World.instance_profile, RoleName="instance")
    return world
