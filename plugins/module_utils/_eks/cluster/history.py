"""An update that this task did not start. The cluster may read ACTIVE, with its old settings, all the while."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ..._core.aws.model import input_shape, shape_at
from ..._core.aws.reader import Reader
from ..._core.compare.rules import EXACT, Rule
from ..._core.compare.shapes import to_api
from ..._core.errors import Failure
from ..._core.names import fold
from ..._core.trees import Json, put
from ..common.updates import read_update
from .kind import TABLE

if TYPE_CHECKING:
    from types_boto3_eks.type_defs import UpdateTypeDef

SHORT_HISTORY = 50
# Where each parameter that an update reports belongs in the create request.
_PATHS = {
    "Version": "version",
    "ClusterLogging": "logging",
    "EndpointPublicAccess": "resourcesVpcConfig.endpointPublicAccess",
    "EndpointPrivateAccess": "resourcesVpcConfig.endpointPrivateAccess",
    "PublicAccessCidrs": "resourcesVpcConfig.publicAccessCidrs",
    "Subnets": "resourcesVpcConfig.subnetIds",
    "SecurityGroups": "resourcesVpcConfig.securityGroupIds",
    "ControlPlaneEgressMode": "resourcesVpcConfig.controlPlaneEgressMode",
    "AuthenticationMode": "accessConfig.authenticationMode",
    "UpdatedTier": "controlPlaneScalingConfig.tier",
    "EncryptionConfig": "encryptionConfig",
    "UpgradePolicy": "upgradePolicy",
    "ZonalShiftConfig": "zonalShiftConfig",
    "ComputeConfig": "computeConfig",
    "StorageConfig": "storageConfig",
    "KubernetesNetworkConfig": "kubernetesNetworkConfig",
    "RemoteNetworkConfig": "remoteNetworkConfig",
    "DeletionProtection": "deletionProtection",
    "KubeApiServerConfig": "kubeApiServerConfig",
    "KubeSchedulerConfig": "kubeSchedulerConfig",
    "KubeControllerManagerConfig": "kubeControllerManagerConfig",
}
# AWS's guide spells some of these with a small first letter.
_FOLDED_PATHS = {fold(name): path for name, path in _PATHS.items()}
_ONE_WORD = Rule(pattern=(r"[\w.-]+", "one word"))


class History(NamedTuple):
    """What a task knows of a cluster's updates. Each read hands it on to the next."""

    cluster_name: str
    seen: frozenset[str] = frozenset()
    # The update that was found in progress, as last read.
    update: UpdateTypeDef | None = None
    # How many of the task's updates had been refused at the last search.
    refusals: int = 0

    @property
    def in_progress(self) -> bool:
        return bool(self.update and self.update.get("status") == "InProgress")

    def searched(self, aws: Reader, thorough: bool) -> History:
        """The ids have no order and each costs a call, so only a thorough search goes through a long history."""
        listing = aws.items("eks:ListUpdates", {"name": self.cluster_name}, "updateIds")
        update_ids = list(listing if thorough else islice(listing, SHORT_HISTORY + 1))
        seen = self.seen
        for update_id in update_ids if thorough or len(update_ids) <= SHORT_HISTORY else []:
            if update_id not in seen:
                seen |= {update_id}
                update = read_update(aws, self.cluster_name, update_id)
                if update and update.get("status") == "InProgress":
                    return self._replace(seen=seen, update=update)
        return self._replace(seen=seen)

    def refreshed(self, aws: Reader) -> History:
        if self.update and self.in_progress:
            return self._replace(update=read_update(aws, self.cluster_name, self.update["id"]))
        return self

    def settings(self) -> Json:
        """What the update sets, in the shape of the create request."""
        settings: Json = {}
        for param in (self.update or {}).get("params", []):
            path = _FOLDED_PATHS.get(fold(param.get("type", "")))
            shape = path and shape_at(input_shape(TABLE.action), path)
            if not path or not shape:
                continue
            text = param.get("value", "").strip('"')
            is_list = shape.type_name == "list" and shape.member.type_name == "string"
            value = re.findall(r'[^\s\[\]",]+', text) if is_list else text
            # AWS shows these texts only in examples. Without one, the task waits for the update and compares again.
            with suppress(Failure):
                put(settings, path, to_api(value, shape, path, _ONE_WORD if shape.type_name == "string" else EXACT))
        return settings
