from __future__ import annotations

from ..plugin_utils.bytecode import cached_bytecode

with cached_bytecode():
    from ..module_utils._ecs.logs import LogsInfo
    from ..plugin_utils.direct import DirectAction


class ActionModule(DirectAction, task=LogsInfo, service="ecs"):
    pass
