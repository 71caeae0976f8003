from __future__ import annotations

from ..plugin_utils.bytecode import cached_bytecode

with cached_bytecode():
    from ..module_utils._eks.capability import Capability
    from ..plugin_utils.direct import DirectAction


class ActionModule(DirectAction, task=Capability, service="eks"):
    pass
