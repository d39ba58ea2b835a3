"""How kernels are compiled and cached."""

import functools
import logging
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import event

# No reference counting, so a kernel cannot allocate, and passing arrays around costs nothing.
# Of the fast-math flags only fused multiply-add is safe: the others reorder sums or assume no infinities.
_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "error_model": "numpy", "fastmath": {"contract"}}


class _FirstCompilation(event.Listener):
    """Explains the wait, once."""

    heard = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.heard and compilation.data["dispatcher"].__module__.startswith(__package__):
            self.heard = True
            logging.getLogger(__name__).info("Compiling for this CPU. Only the first run waits for that.")

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


@functools.cache
def _fingerprint(module: str) -> int:
    """A checksum of a kernel module's source and of the kernel modules that it imports."""
    source = Path(__file__).with_name(f"{module}.py").read_bytes()
    imported = re.findall(rb"^from fewlabel\.kernels\.(\w+) import", source, re.MULTILINE)
    return zlib.crc32(source + repr([_fingerprint(name.decode()) for name in imported]).encode())


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    # Numba names cache files after the function, and would not notice a changed helper in another file.
    function.__qualname__ += f"_{_fingerprint(function.__module__.rpartition('.')[2]):08x}"
    try:
        return numba.njit(cache=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    except RuntimeError:  # no folder that Numba may write to
        return numba.njit(no_cfunc_wrapper=True, **_OPTIONS)(function)


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It is inlined into them."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
