"""A Dask cluster, as the scheduler of the library's tasks."""

from __future__ import annotations

import asyncio
import pickle
import shutil
import threading
import time
import uuid
import warnings
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import dask.config
import distributed

from . import _native
from ._errors import ComputeError

# How long a wait may go without looking for Ctrl-C, and without looking for lost workers.
_POLL_SECONDS = 0.1
_ROLL_CALL_SECONDS = 2.0


class WorkLostError(ComputeError):
    """So many workers went at once that the fit must start again."""


@dataclass(eq=False)
class _Checkpoint:
    """Its files are removed once no handle descends from it."""

    folder: str
    keepers: Sequence[set[str]] = ()
    """For each shard, the workers that have a copy."""


@dataclass
class Handle:
    future: Any
    since: float | None = None
    """When the chain of iterations that leads to it began, if one does."""
    checkpoints: frozenset[_Checkpoint] = frozenset()


class Workers:
    """Each shard has a home worker. Dask moves its tasks if that one is busy, paused or lost."""

    def __init__(self, client: Any) -> None:
        _require_same_version(client)
        self.client, self._homes = client, sorted(client.nthreads())
        self.shards = len(self._homes)
        self._name, self._numbers = f"threestar-{uuid.uuid4().hex}", count()
        self._futures: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self._seconds_between_saves = float(dask.config.get("threestar.checkpoint-seconds", 60))
        self._last_roll_call, self._has_saved = time.monotonic(), False
        self._unused_folders: list[str] = []

    def call(self, function: Callable[..., object], *arguments: object, **place: object) -> Any:
        """The future of one task. With no `place`, in Dask's options, it runs near its inputs."""
        key = (f"threestar{function.__name__}", f"{self._name}-{next(self._numbers)}")
        with warnings.catch_warnings():
            # Arguments are in the graph on purpose: scattered data are lost with their worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.track(self.client.submit(function, *arguments, key=key, **place))

    def caller_for(self, paths: Sequence[str | Path]) -> Callable[..., Any]:
        """`call`, for tasks that need these local `paths`. If a worker lacks one, they run here."""
        is_shared = all(self.client.run(_all_exist, paths).values())
        return self.call if is_shared else self._call_here

    def _call_here(self, function: Callable[..., object], *arguments: object) -> Any:
        values = [
            self.gather([one])[0] if isinstance(one, distributed.Future) else one
            for one in arguments
        ]
        return self.call(_hold, function(*values))

    def track(self, future: Any) -> Any:
        self._futures[next(self._numbers)] = future
        return future

    def submit(self, shard: int | None, task: bytes, inputs: Sequence[Handle]) -> Handle:
        place = {} if shard is None else _preferably_on(self._homes[shard])
        return Handle(
            self.call(_run, task, *(one.future for one in inputs), **place),
            min((one.since for one in inputs if one.since is not None), default=None),
            frozenset().union(*(one.checkpoints for one in inputs)),
        )

    def poll(self, handles: Sequence[Handle]) -> bool:
        """Waits a moment, and returns whether all are done, or raises the error of one."""
        for future in (one.future for one in handles if one.future.status != "finished"):
            if future.done():
                future.result()
            elif not _ends_soon(future):
                self._call_roll_if_due(handles)
                break
        return all(one.future.status == "finished" for one in handles)

    def fetch(self, handles: Sequence[Handle]) -> list[Any]:
        # A value may be lost on its way, and only a roll call shows that it will never come back.
        gathering = self.client.gather([one.future for one in handles], asynchronous=True)
        values = asyncio.run_coroutine_threadsafe(gathering, self.client.loop.asyncio_loop)
        try:
            while not _ends_soon(values):
                self._call_roll_if_due(handles)
            return list(values.result())
        finally:
            values.cancel()

    def gather(self, futures: Sequence[Any]) -> list[Any]:
        handles = [Handle(future) for future in futures]
        while not self.poll(handles):
            pass
        return self.fetch(handles)

    def _call_roll_if_due(self, awaited: Sequence[Handle]) -> None:
        if time.monotonic() < self._last_roll_call + _ROLL_CALL_SECONDS:
            return
        self._last_roll_call = time.monotonic()
        if not (alive := sorted(self.client.nthreads())):
            return
        # Dask never schedules a task that was meant for a worker, once there was none at all.
        if set(alive).isdisjoint(self._homes):
            raise WorkLostError("all the workers were lost")
        for checkpoint in frozenset().union(*(one.checkpoints for one in awaited)):
            if any(keepers.isdisjoint(alive) for keepers in checkpoint.keepers):
                raise WorkLostError("the workers that held a checkpoint were lost")
        for shard, home in enumerate(self._homes):
            if home not in alive:
                self._homes[shard] = min(alive, key=self._homes.count)

    def save_if_due(self, shards: Sequence[Handle]) -> list[Handle]:
        """Starts to write each shard to the disks of two workers, if its chain is long."""
        now = time.monotonic()
        for one in shards:
            one.since = one.since or now
        if now - min(one.since or now for one in shards) < self._seconds_between_saves:
            return []
        self._remove(self._unused_folders)
        checkpoint, self._has_saved = _Checkpoint(f"{self._name}/{next(self._numbers)}"), True
        weakref.finalize(checkpoint, self._unused_folders.append, checkpoint.folder)
        saves = []
        for shard, one in enumerate(shards):
            home = self._homes[shard]
            others = [other for other in self._homes[shard:] + self._homes if other != home]
            for worker in (home, (others or [home])[0]):
                place = _preferably_on(worker)
                future = self.call(_save, one.future, checkpoint.folder, shard, **place)
                saves.append(Handle(future, None, one.checkpoints | {checkpoint}))
        return saves

    def restore(self, saves: Sequence[Handle]) -> list[Handle]:
        """Handles on the saved shards, whose tasks need no other."""
        places = self.fetch(saves)
        folder = places[0][1]
        (checkpoint,) = (one for one in saves[0].checkpoints if one.folder == folder)
        checkpoint.keepers = [{places[at][0], places[at + 1][0]} for at in range(0, len(places), 2)]
        # No other worker has the file, so these tasks wait for a busy or paused keeper.
        futures = (
            self.call(_restore, folder, shard, workers=keepers)
            for shard, keepers in enumerate(checkpoint.keepers)
        )
        return [Handle(future, time.monotonic(), frozenset([checkpoint])) for future in futures]

    def _remove(self, folders: list[str]) -> None:
        if taken := [folders.pop() for _ in range(len(folders))]:
            self.client.run(_remove, taken, on_error="ignore")

    def close(self) -> None:
        """Frees all that is left on the cluster, even if a traceback still holds its futures."""
        if self.client.status == "running":
            for future in list(self._futures.values()):
                future.release()
            self._remove([self._name] * self._has_saved)


def _preferably_on(worker: str) -> dict[str, object]:
    return {"workers": [worker], "allow_other_workers": True}


def _ends_soon(future: Any) -> bool:
    # Dask's own timeouts raise, and their tracebacks would keep finished shards in memory.
    ended = threading.Event()
    future.add_done_callback(lambda _: ended.set())
    return ended.wait(_POLL_SECONDS)


def _require_same_version(client: Any) -> None:
    # Being local, it is sent as code, and so runs where this package is missing.
    def version() -> str:
        try:
            return f"has threestar {__import__('threestar').__version__}"
        except ImportError as error:
            return f"cannot import threestar ({error})"

    found = {f"The worker {address}": one for address, one in client.run(version).items()}
    if not found:
        raise ComputeError("the cluster has no workers: call client.wait_for_workers(n) first")
    for place, one in {**found, "The scheduler": client.run_on_scheduler(version)}.items():
        if one != version():
            raise ComputeError(f"{place} {one}: install threestar[dask]=={_native.VERSION} there")


def _all_exist(paths: Sequence[str | Path]) -> bool:
    return all(Path(path).exists() for path in paths)


def _hold(value: object) -> object:
    return value


def _run(task: bytes, *inputs: _native.Value) -> _native.Value:
    return _native.run_task(distributed.get_worker().state.nthreads, task, inputs)


def _save(value: _native.Value, folder: str, shard: int) -> tuple[str, str]:
    worker = distributed.get_worker()
    path = Path(worker.local_directory, folder, str(shard))
    path.parent.mkdir(parents=True, exist_ok=True)
    # Two copies may fall to one worker, and neither may be read half written.
    draft = path.with_name(uuid.uuid4().hex)
    with draft.open("wb") as file:
        pickle.dump(value, file, protocol=5)
    draft.replace(path)
    return worker.address, folder


def _restore(folder: str, shard: int) -> Any:
    path = Path(distributed.get_worker().local_directory, folder, str(shard))
    if not path.exists():
        raise WorkLostError(f"the checkpoint {path} was removed")
    with path.open("rb") as file:
        return pickle.load(file)


def _remove(folders: list[str], dask_worker: Any) -> None:
    for folder in folders:
        shutil.rmtree(Path(dask_worker.local_directory, folder), ignore_errors=True)
