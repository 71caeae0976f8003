"""Keeps the collection's compiled code from one run to the next.

Ansible compiles a collection anew in every run. Python's own cache is often out of reach, since the collection's folder
is read-only or PYTHONDONTWRITEBYTECODE is set. So the cache is a folder of Ansible's, and Python keeps it current.
"""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from types import CodeType, ModuleType


class _Loader(SourceFileLoader):
    cache = ""

    def exec_module(self, module: ModuleType) -> None:
        # Imports make many objects and little garbage, so each collection would walk Ansible's heap for nothing.
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            super().exec_module(module)
        finally:
            if was_enabled:
                gc.freeze()
                gc.enable()

    def get_code(self, fullname: str) -> CodeType | None:
        before = sys.pycache_prefix, sys.dont_write_bytecode
        sys.pycache_prefix, sys.dont_write_bytecode = self.cache, False
        try:
            return super().get_code(fullname)
        finally:
            sys.pycache_prefix, sys.dont_write_bytecode = before


class _Finder:
    """Takes the files of module_utils and plugin_utils, and leaves their folders to whoever had them."""

    PACKAGES = tuple(f"{__name__.rsplit('.', 2)[0]}.{name}." for name in ("module_utils", "plugin_utils"))

    def find_spec(self, name: str, path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        for folder in path if path and name.startswith(self.PACKAGES) else ():
            if os.path.isfile(file := os.path.join(folder, f"{name.rpartition('.')[2]}.py")):
                return spec_from_file_location(name, file, loader=_Loader(name, file))
        return None


@contextmanager
def cached_bytecode(ansible_home: str | None = None) -> Iterator[None]:
    """For the imports of the block. A spawned interpreter, which has no Ansible settings, is told the folder."""
    if ansible_home is None:
        from ansible import constants

        ansible_home = constants.ANSIBLE_HOME
    _Loader.cache = os.path.join(ansible_home, "gantry-aws-bytecode")
    sys.meta_path.insert(0, finder := _Finder())
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
