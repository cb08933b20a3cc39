"""Running chunk jobs: here, or on a cluster."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait

from widearea.errors import InputError, suggestion
from widearea.pipeline.models import Models
from widearea.pipeline.observe import Advance, ChunkJob, observe

JobRunner = Callable[[Sequence[ChunkJob], Models, Advance], None]


def job_runner(executor: str, address: str | None) -> JobRunner:
    if executor == "ray":
        from widearea.pipeline.ray_executor import ray_runner

        return ray_runner(address)
    if executor != "local":
        raise InputError(f"unknown executor {executor!r}; {suggestion(executor, ['local', 'ray'])}")
    if address:
        raise InputError("an address is for a Ray cluster: add --executor ray")
    return run_locally


def run_locally(jobs: Sequence[ChunkJob], models: Models, advance: Advance) -> None:
    """Threads share one copy of the models. Decoding and inference, which are most of the work, release the GIL."""
    stopping = threading.Event()

    def advance_or_stop(seconds: float) -> None:
        if stopping.is_set():
            raise CancelledError
        advance(seconds)

    with ThreadPoolExecutor(models.workers) as encoders, ThreadPoolExecutor(models.workers) as chunks:
        # Short chunks go last, to keep every core busy, and the cameras take turns, to lose least if interrupted.
        in_turn = sorted(jobs, key=lambda job: (-round(job.seconds / 5), job.passage.pictures["time"][-1]))
        try:
            pending = {chunks.submit(observe, job, models, encoders, advance_or_stop) for job in in_turn}
            while pending:  # once polars is imported, Ctrl-C does not end a wait that has no timeout
                done, pending = wait(pending, timeout=0.2, return_when=FIRST_EXCEPTION)
                for future in done:
                    future.result()
        finally:
            stopping.set()
            chunks.shutdown(cancel_futures=True)
