"""Compiling kernels with Numba, and caching them on disk."""

import functools
import logging
import re
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from fewlabel.garbage import uncollected

# Reference counting is off, so a kernel cannot allocate, and passing arrays around costs nothing. Of the fast-math
# flags only fused multiply-add is safe, since the others reorder sums or assume that there are no infinities.
_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "error_model": "numpy", "fastmath": {"contract"}}
_CACHED = "Compiling for this CPU. Only the first use of each feature waits for that."
_UNCACHED = "Compiling for this CPU, as every run will: no folder for the result can be written. Set NUMBA_CACHE_DIR."


class _Compilations(event.Listener):
    """Tells the user once why there is a wait, and shortens it by a tenth by pausing the garbage collector.

    Numba compiles one function at a time, but compilations can be nested.
    """

    def __init__(self) -> None:
        self.lacks_cache, self._has_said, self._open = False, False, list[ExitStack]()

    def on_start(self, compilation: event.Event) -> None:
        self._open.append(stack := ExitStack())
        if compilation.data["dispatcher"].__module__.startswith(__package__):
            stack.enter_context(uncollected())
            if not self._has_said:
                self._has_said = True
                logging.getLogger(__name__).info(_UNCACHED if self.lacks_cache else _CACHED)

    def on_end(self, compilation: event.Event) -> None:
        if self._open:
            self._open.pop().close()


event.register("numba:compile", _compilations := _Compilations())


@functools.cache
def _fingerprint(module: str) -> int:
    """A checksum of a kernel module's source and of the kernel modules that it imports."""
    source = Path(__file__).with_name(f"{module}.py").read_bytes()
    imported = re.findall(rb"^from fewlabel\.kernels\.(\w+) import", source, re.MULTILINE)
    return zlib.crc32(source + repr([_fingerprint(name.decode()) for name in imported]).encode())


class _Cache(FunctionCache):
    """A cache that skips Numba's imports for compiling, which would take a third of a short command's time."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    # Numba names cache files after the function, and would not notice a changed helper in another file.
    function.__qualname__ += f"_{_fingerprint(function.__module__.rpartition('.')[2]):08x}"
    dispatcher = numba.njit(no_cfunc_wrapper=True, **_OPTIONS)(function)
    try:
        dispatcher._cache = _Cache(function)  # as `cache=True` does
    except RuntimeError:
        _compilations.lacks_cache = True
    return dispatcher


# These decorate functions that only kernels call. `njit` would compile one again for each constant it is passed.
helper = register_jitable(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)
# For those too long or too rarely run to be worth inlining.
subroutine = register_jitable(no_cfunc_wrapper=True, **_OPTIONS)
