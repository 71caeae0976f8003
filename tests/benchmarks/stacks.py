"""The parts that measure stacks. A stack lists its whole region, so each has a region of its own."""

from tests.benchmarks.workloads import Cluster, Target, Workload, least_seconds, ratio

EKS_REGION = "us-west-2"
CONTAINERS = [{"name": "web", "image": "web:1", "memory": 64}]
NEW_SERVICES = """
resource "aws_ecs_cluster" "main" {{ name = "main" }}
resource "aws_ecs_task_definition" "web" {{
  count                 = {size}
  family                = "web${{count.index}}"
  container_definitions = jsonencode([{{ name = "web", image = "web:1", memory = 64 }}])
}}
resource "aws_ecs_service" "web" {{
  count                 = {size}
  cluster               = aws_ecs_cluster.main.arn
  name                  = "web${{count.index}}"
  task_definition       = aws_ecs_task_definition.web[count.index].arn
  desired_count         = 0
  wait_for_steady_state = true
}}
"""


def stack(size, own_definitions=False):
    families = [f"web{index}" if own_definitions else "web" for index in range(size)]
    items = [{"ecs_cluster": {"name": "main"}}]
    items += [{"ecs_taskdefinition": {"family": name, "containers": CONTAINERS}} for name in dict.fromkeys(families)]
    items += [
        {"ecs_service": {"cluster": "main", "name": f"web{index}", "task_definition": family, "desired_count": 0}}
        for index, family in enumerate(families)
    ]
    return [{"gantry.aws.stack": {"name": "bench", "prune": True, "resources": items}}]


def stack_drift(sizes):
    ours, theirs = f"80 ms: --check of a stack of {sizes.small}", f"80 ms: tofu plan of {sizes.small}"
    workloads = {
        ours: Workload(stack(sizes.small), ("--check",), region="eu-west-1", applied_first=True, distant=True),
        theirs: Workload(cluster=Cluster("shared", sizes.small), peer="opentofu", distant=True),
    }
    return workloads, [Target("80 ms: tofu plan / --check of a stack", ratio(theirs, ours), at_least=5)]


def stack_creation(sizes):
    size = sizes.small // 2
    ours, theirs = f"80 ms: stack creates {size} services", f"80 ms: tofu apply creates {size} services"
    once = {"distant": True, "changes": True, "long": True, "rollout_seconds": sizes.rollout_seconds // 12}
    workloads = {
        ours: Workload(stack(size, own_definitions=True), region="eu-west-2", **once),
        theirs: Workload(peer="opentofu", configuration=NEW_SERVICES.format(size=size), region="eu-west-3", **once),
    }

    def against_the_limit(costs):
        return costs[ours]["wall"] / (least_seconds("ecs:RegisterTaskDefinition", size) + once["rollout_seconds"])

    return workloads, [
        Target("80 ms: tofu apply / stack", ratio(theirs, ours), at_least=1.5),
        Target(f"{ours} / the time that the rate limit and one rollout take", against_the_limit, at_most=1.25),
    ]


def stack_growth(sizes):
    workloads = {
        f"preview of a stack of {size} new services": Workload(
            stack(size), ("--check",), region="eu-north-1", changes=True, long=size == sizes.large
        )
        for size in (sizes.small, sizes.large)
    }
    small, large = workloads
    return workloads, [
        Target(f"{small}: calls", lambda costs: costs[small]["calls"], at_most=250),
        Target(f"stack of {sizes.large} / of {sizes.small}, time", ratio(large, small), at_most=12),
        Target(f"stack of {sizes.large} / of {sizes.small}, peak memory", ratio(large, small, "memory"), at_most=12),
    ]


def stack_eks(sizes):
    """The longest chain of waits is the control plane and then a node group."""
    child, subnets = {"cluster_name": "harbor"}, {"subnets": "{{ eks_subnet_ids }}"}
    cluster = {
        "name": "harbor",
        "role_arn": "{{ eks_cluster_role_arn }}",
        "access_config": {"authentication_mode": "API"},
    }
    nodes = child | subnets | {"node_role": "{{ eks_node_role_arn }}"}
    addons = ("vpc-cni", "kube-proxy", "coredns", "eks-pod-identity-agent", "metrics-server")
    viewer = child | {"access_policies": [{"policy_arn": "AmazonEKSViewPolicy", "access_scope": {"type": "cluster"}}]}
    resources = [
        {"eks_cluster": cluster | subnets},
        *({"eks_nodegroup": nodes | {"name": f"pool{index}"}} for index in range(3)),
        *({"eks_addon": child | {"name": name}} for name in addons),
        *(
            {"eks_access_entry": viewer | {"principal_arn": f"arn:aws:iam::123456789012:user/dev{n}"}}
            for n in range(10)
        ),
    ]
    name, chain = f"80 ms: EKS stack of {len(resources)}", sizes.eks_seconds[0] + max(sizes.eks_seconds[1:])
    task = {"gantry.aws.stack": {"name": "harbor", "resources": resources}}
    return {name: Workload([task], region=EKS_REGION, distant=True, changes=True, long=True)}, [
        Target(f"{name} / its longest chain of waits", lambda costs: costs[name]["wall"] / chain, at_most=1.25)
    ]


def app_unchanged(_sizes):
    ours, one = "80 ms: unchanged ecs_app", "80 ms: one unchanged ecs_service"
    services = {"web": {"port": 3000, "public": True, "scale": {"max": 2}}, "worker": {}}
    app = {"name": "shop", "image": "shop:1", "services": services, "jobs": {"report": {"schedule": "rate(1 day)"}}}
    cluster = Cluster("shared", 1)
    service = {"cluster": cluster.name, "name": "web0", "task_definition": "web:1"}
    workloads = {
        ours: Workload([{"gantry.aws.ecs_app": app}], region="eu-central-1", applied_first=True, distant=True),
        one: Workload([{"gantry.aws.ecs_service": service}], cluster=cluster, distant=True),
    }
    return workloads, [Target("80 ms: unchanged ecs_app / one ecs_service", ratio(ours, one), at_most=4)]


PARTS = {part.__name__: part for part in (stack_drift, stack_creation, stack_growth, stack_eks, app_unchanged)}
