"""The engine for a dask.distributed cluster, whose workers share a folder with this process."""

import collections
import functools
import os
import pickle
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from fewlabel.corpus.code_version import code_digest
from fewlabel.errors import ClusterError, InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_TIMEOUT = 30  # seconds to wait for the scheduler, and then for a first worker
_loading = threading.Lock()


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """Yield a Dask client: the one that is given, which stays open, or a new one for an address."""
    try:
        import distributed
    except ImportError:
        raise InputError(
            "A scheduler needs the cluster extra. In fewlabel's folder: pip install '.[cluster]'"
        ) from None
    if not isinstance(scheduler, str | distributed.Client):
        raise InputError(f"The scheduler is {scheduler!r:.60}. Pass a Dask Client, or an address as tcp://HOST:8786.")
    with ExitStack() as stack:
        try:
            client: Any = scheduler
            if isinstance(scheduler, str):
                client = stack.enter_context(distributed.Client(scheduler, timeout=_TIMEOUT, set_as_default=False))
            client.wait_for_workers(1, timeout=_TIMEOUT)
        except (OSError, ValueError, RuntimeError) as error:
            raise ClusterError(
                f"Found no Dask scheduler with a worker at {scheduler} ({error}). Start both, and check the address."
            ) from None
        yield client


class Cluster:
    """Runs a pass's tasks on the workers. The function and its tables reach them through the shared folder.

    Data that is scattered instead can be lost with the worker that holds it. This way, Dask can rerun any lost task.
    """

    def __init__(self, client: Any, folder: Path) -> None:
        self._client, self._folder = client, folder
        for worker, answer in client.run(_inspect, str(folder), on_error="return").items():
            if isinstance(answer, tuple) and not answer[1]:
                raise InputError(
                    f"The worker {worker} cannot read and write {folder}. Give a --work-dir (in Python, work_dir=) "
                    "that every worker has at the same path, and run the workers as your own user."
                )
            if answer != (code_digest(), True):
                raise InputError(f"The worker {worker} lacks this version of fewlabel. Install it there, and restart.")

    def map(self, function: Callable[[Item], Result], items: Sequence[Item], max_threads: int) -> Iterator[Result]:
        from distributed import KilledWorker

        client, path = self._client, self._folder / f"task-{secrets.token_hex(8)}"
        pending: collections.deque[Any] = collections.deque()
        try:
            with open(path, "xb", opener=functools.partial(os.open, mode=0o600)) as file:
                pickle.dump(function, file, pickle.HIGHEST_PROTOCOL)
            for item in items:
                pending.append(client.submit(_run, str(path), item, pure=False))
                # Finished results wait in the workers' memory, so only a few tasks run ahead.
                while len(pending) > 2 * max(1, sum(client.nthreads().values())):
                    yield client.gather(pending.popleft(), direct=True)
            while pending:
                yield client.gather(pending.popleft(), direct=True)
            client.run(_forget, on_error="ignore")
        except (KilledWorker, CancelledError) as error:
            raise ClusterError(
                f"The cluster gave up a task ({error}). Check that the scheduler runs, and that workers have 1 GB of "
                "memory a thread. The same command then resumes."
            ) from None
        finally:
            pending.clear()  # dropping the futures releases their tasks
            path.unlink(missing_ok=True)


def _inspect(folder: str) -> tuple[str, bool]:
    return code_digest(), os.access(folder, os.R_OK | os.W_OK | os.X_OK)


@functools.lru_cache(2)  # two held-out splits may each have a pass under way
def _function(path: str) -> Callable[[Any], Any]:
    with Path(path).open("rb") as file:
        return pickle.load(file)


def _run(path: str, item: Any) -> Any:
    with _loading:
        function = _function(path)
    return function(item)


def _forget() -> None:
    _function.cache_clear()
