"""Lists and describes the services of an ECS cluster."""

from __future__ import annotations

from ..._core.aws.arns import name_of
from ..._core.input.options import Option
from ..._core.trees import Result, without
from .kind import SERVICE, listed_services
from .lookups import ServicesTask, check_cluster_exists
from .reading import as_result


class ServiceInfo(ServicesTask):
    NOUN = "ECS services in cluster"
    OPTIONS = {
        "cluster": str,
        "service": Option([str], aliases=("name",)),
        "details": Option(bool, default=False),
        "events": Option(bool, default=True),
    }
    SERVICES = "service"

    def query(self) -> Result:
        self.check_own_account()
        names = list(map(name_of, dict.fromkeys(self.options.get("service", []))))
        if not self.options["details"]:
            return Result(services=[arn for arn in self._arns() if not names or name_of(arn) in names])
        found = SERVICE.find_many(self.aws, names, self.name) if names else {}
        services = list(found.values()) if names else SERVICE.all(self.aws, self.name)
        if not services:
            check_cluster_exists(self.aws, self.cluster)
        missing = [
            {"arn": SERVICE.new_arn(self.aws, name, self.name), "reason": "MISSING"}
            for name in names
            if name not in found
        ]
        dropped = () if self.options["events"] else ("events",)
        return Result(services=[as_result(without(item, *dropped)) for item in services], services_not_running=missing)

    def _arns(self) -> list[str]:
        if not self.aws.predictions.enabled:
            return list(listed_services(self.aws, self.cluster))
        if not (services := SERVICE.all(self.aws, self.name)):
            check_cluster_exists(self.aws, self.cluster)
        return [service["serviceArn"] for service in services]
