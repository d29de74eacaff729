"""Workers on a Dask cluster, which run the same tasks through the same code as threads do."""

import time
import uuid
from typing import Any

from fcakit.engine.search import Job, Outcome
from fcakit.engine.tasks import Task
from fcakit.engine.watch import watch
from fcakit.errors import ClusterError, InputError, LimitError, optional
from fcakit.words import option

WAIT_SECONDS = 60  # for the first worker
LOST_SECONDS = 15  # for one to come back, when all are gone
POLL_SECONDS = 0.5
TURNS = 8  # a remote task is this many local turns long, to outweigh the round trip


class RemoteWorker:
    """A task carries all it needs and changes nothing, so Dask can rerun it if a process dies."""

    def __init__(self, client: Any, job: Any) -> None:
        self._client = client
        self._job = job

    def run(self, task: Task, budget: int, briefing: Any) -> Outcome:
        call = _Call(task, TURNS * budget, briefing)
        key = f"fcakit-{uuid.uuid4().hex}"
        try:
            outcome: Outcome = self._awaited(
                self._client.submit(call, self._job, key=key, retries=2)
            )
        except LimitError:
            raise
        except Exception as error:  # Dask has no one base for the ways in which a cluster fails
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            raise ClusterError(f"The Dask cluster failed: {cause}") from error
        return outcome

    def hurry(self) -> None:
        """A remote task cannot be called back; it ends with its budget."""

    def _awaited(self, future: Any) -> Any:
        """The scheduler would keep a task for ever, waiting for a worker."""
        while True:
            try:
                return future.result(POLL_SECONDS)
            except TimeoutError:
                if future.done():
                    return future.result()
            watch.check()
            _threads(self._client, LOST_SECONDS)


def remote_workers(client: Any, job: Job) -> list[RemoteWorker]:
    """Two for each of the cluster's threads, so that none idles while a result travels."""
    if not isinstance(client, optional("distributed", "dask").Client) or client.status != "running":
        raise InputError(
            f"{option('executor')} must be an open distributed.Client, not {client!r}."
        )
    threads = _threads(client, WAIT_SECONDS)
    shared_job = client.submit(_Constant(job), key=f"fcakit-job-{uuid.uuid4().hex}")
    return [RemoteWorker(client, shared_job) for _ in range(2 * threads)]


def _threads(client: Any, patience: float) -> int:
    started = time.monotonic()
    while not (threads := sum(client.nthreads().values())):
        watch.check()
        if time.monotonic() - started > patience:
            raise ClusterError(f"The Dask cluster has had no worker for {patience:g} s.")
        time.sleep(0.1)
    return int(threads)


class _Constant:
    """Unlike scattered data, a task's result is made again when the worker that held it is lost."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def __call__(self) -> Job:
        return self._job


class _Call:
    """An object, since Dask would search tuples and lists among the arguments for tasks."""

    def __init__(self, task: Task, budget: int, briefing: Any) -> None:
        self._arguments = task, budget, briefing

    def __call__(self, job: Job) -> Outcome:
        return job.worker().run(*self._arguments)
