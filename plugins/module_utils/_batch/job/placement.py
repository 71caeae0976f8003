"""Why no compute environment of a queue can run a job, as far as reads can tell."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..._core.aws.arns import name_of
from ..._core.engine.task import Task
from ..._core.trees import Json, dig
from ..environment.kind import EC2, ENVIRONMENT, on_other_platform, type_of
from ..job_queue.kind import environments_of
from .reading import containers_of, nodes_of

# The families that AWS documents for each bundle. `optimal` is moving from the older ones to default_x86_64.
_X86 = ("m6i", "c6i", "r6i", "c7i")
_BUNDLES = {
    "optimal": ("c4", "m4", "r4", "c5", "m5", "r5", *_X86),
    "default_x86_64": _X86,
    "default_arm64": ("m6g", "c6g", "r6g", "c7g"),
}


# Kubernetes quantities, in vCPUs and in MiB. Batch allows no other units.
_UNITS = {"": 1, "m": 0.001, "Mi": 1}


class Size(NamedTuple):
    vcpus: float = 0
    mib: float = 0
    gpus: float = 0

    def __str__(self) -> str:
        return f"{self.vcpus:g} vCPUs, {self.mib:.0f} MiB" + (f", {self.gpus:g} GPUs" if self.gpus else "")


def obstacles(task: Task, job: Json, queue: Json) -> str | None:
    """One reason for each environment, or None if any of them may take the job."""
    references = environments_of(queue)
    environments = ENVIRONMENT.named(task.aws, references, "compute_environment_order")
    found = {ENVIRONMENT.name_of(item): item for item in environments}
    reasons = []
    for name in map(name_of, references):
        environment = found.get(name)
        reason = (_outage(environment) or _mismatch(task, job, environment)) if environment else "does not exist"
        if reason is None:
            return None
        reasons.append(f"compute environment '{name}' {reason}")
    return "; ".join(reasons) or None


def _mismatch(task: Task, job: Json, environment: Json) -> str | None:
    kind = type_of(environment)
    if on_other_platform(job, environment):
        return f"is of type {kind}, and the job definition is for {job['platformCapabilities'][0]}"
    sizes = node_sizes(job)
    vcpus = min(size.vcpus for size in sizes) * (dig(job, "nodeProperties.numNodes") or 1)
    most = dig(environment, "computeResources.maxvCpus")
    if most and vcpus > most:
        return f"has maxv_cpus {most}, and the job needs {vcpus:g}"
    instances = _allowed(task, environment) if kind in EC2 and any(map(any, sizes)) else {}
    for size in sizes:
        if instances and not any(_fits(size, instance) for instance in instances.values()):
            name, largest = max(instances.items(), key=lambda item: item[1])
            return f"allows no instance with room for {size} (its largest, {name}, has {largest} in all)"
    return None


def _allowed(task: Task, environment: Json) -> dict[str, Size]:
    """By name. Empty unless every type is known, since an unknown one might fit."""
    entries = tuple(dig(environment, "computeResources.instanceTypes") or ())
    with task.advisory("compare the job with the instance types"):
        return task.aws.remembered(("instance types", entries), lambda: _describe(task, entries)) if entries else {}
    return {}


def _describe(task: Task, entries: tuple[str, ...]) -> dict[str, Size]:
    names = [name for entry in entries for name in _BUNDLES.get(entry, [entry])]
    patterns = [name if "." in name else f"{name}.*" for name in names]
    params = {"Filters": [{"Name": "instance-type", "Values": patterns}]}
    sizes = {
        item.get("InstanceType", ""): Size(
            dig(item, "VCpuInfo.DefaultVCpus") or 0,
            dig(item, "MemoryInfo.SizeInMiB") or 0,
            sum(gpu.get("Count", 0) for gpu in dig(item, "GpuInfo.Gpus") or []),
        )
        for item in task.aws.items("ec2:DescribeInstanceTypes", params, "InstanceTypes")
    }
    known = {*sizes, *(name.partition(".")[0] for name in sizes), *_BUNDLES}
    return sizes if known >= {*entries} and all(size.vcpus and size.mib for size in sizes.values()) else {}


def _outage(environment: Json) -> str | None:
    if environment.get("status") == "INVALID":
        return f'is INVALID ("{environment.get("statusReason", "")}")'
    if environment.get("state") == "DISABLED":
        return "is DISABLED"
    return "has maxv_cpus 0" if dig(environment, "computeResources.maxvCpus") == 0 else None


def _fits(job: Size, instance: Size) -> bool:
    # The system keeps some memory, so a job never gets all of it.
    return job.vcpus <= instance.vcpus and job.mib < instance.mib and job.gpus <= instance.gpus


def node_sizes(job: Json) -> list[Size]:
    """One size, or one for each range of a multi-node job."""
    return [Size(*map(sum, zip(*map(_size, containers_of(node)), strict=True))) for node in nodes_of(job)]


def as_it_would_run(definition: Json, request: Json) -> Json:
    """The definition with the request's sizes. Of several containers with overrides, the size stays unknown."""
    if request.keys() & {"ecsPropertiesOverride", "eksPropertiesOverride", "nodeOverrides"}:
        return {}
    if "containerProperties" not in definition:
        return definition
    container = definition["containerProperties"]
    overrides = dig(request, "containerOverrides.resourceRequirements") or []
    return {"container": container | {"resourceRequirements": container.get("resourceRequirements", []) + overrides}}


def _size(container: Json) -> Size:
    pod = (dig(container, "resources.limits") or {}) | (dig(container, "resources.requests") or {})
    amounts = {
        "VCPU": pod.get("cpu", container.get("vcpus")),
        "MEMORY": pod.get("memory", container.get("memory")),
        "GPU": pod.get("nvidia.com/gpu"),
    } | {item.get("type"): item.get("value") for item in container.get("resourceRequirements", [])}
    return Size(*(_amount(amounts[kind]) for kind in ("VCPU", "MEMORY", "GPU")))


def _amount(value: object) -> float:
    found = re.fullmatch(r"([0-9]*\.?[0-9]+)(m|Mi|)", str(value))
    return float(found[1]) * _UNITS[found[2]] if found else 0
