"""Observing chunks on a Ray cluster whose machines share the footage, the models and the run folder."""

import functools
import importlib.util
import logging
import os
import secrets
import socket
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from widearea.errors import InputError
from widearea.pipeline.executors import JobRunner
from widearea.pipeline.models import Models
from widearea.pipeline.observe import Advance, ChunkJob, observe
from widearea.terminal import console

RETRIES = 3  # of a chunk whose worker or machine has died
CHUNKS_PER_GPU = 4
SUBMITTED_AT_ONCE = 4096
GCS_PORT = 6379
CONNECT_SECONDS = 10
# Even with its usage statistics off, Ray asks three clouds' metadata services where it is running. A proxy without a
# host makes those requests fail before they open a socket.
NO_WEB_REQUESTS = {"http_proxy": "http://", "https_proxy": "http://", "no_proxy": "localhost,127.0.0.1"}

_loaded: dict[str, Models] = {}  # in a worker: the models of the run that it served last


def ray_runner(address: str | None) -> JobRunner:
    """Use the cluster at `address`; without one, the Ray that this process already has, or a private local one."""
    if importlib.util.find_spec("ray") is None:
        raise InputError("--executor ray needs Ray: install widearea with its extra, as in pip install '.[ray]'")
    if address not in (None, "auto"):
        _check_reachable(str(address))
    return functools.partial(_run_on_ray, address)


def connect(address: str | None) -> None:
    """The connection lasts as long as the process, so that the runs of a batch share it."""
    import ray

    if ray.is_initialized():
        return
    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    if address:
        try:
            ray.init(address, **quiet)
        except (ConnectionError, ray.exceptions.AuthenticationError) as error:
            raise InputError(
                f"no Ray cluster at {address} accepts the connection: check it, and RAY_AUTH_TOKEN"
            ) from error
        return
    # Ray runs whatever it is sent, so a private one listens on loopback only and asks for a token. Its one switch for
    # loopback is read both on import, here, and from the environment, by the processes that it starts.
    private = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(),
    }
    os.environ.update(private)
    ray._private.ray_constants.ENABLE_RAY_CLUSTER = False
    own_proxies = {name: os.environ[name] for name in NO_WEB_REQUESTS if name in os.environ}
    os.environ.update(NO_WEB_REQUESTS)  # for Ray's processes only: this one may still have models to download
    try:
        ray.init("local", include_dashboard=False, **quiet)
    finally:
        for name in NO_WEB_REQUESTS:
            del os.environ[name]
        os.environ.update(own_proxies)


def _check_reachable(address: str) -> None:
    """Ray itself would retry a wrong address for many minutes."""
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(f"--address {address} does not answer: give the Ray head as HOST:{GCS_PORT}") from error


def _run_on_ray(address: str | None, jobs: Sequence[ChunkJob], models: Models, advance: Advance) -> None:
    if not jobs:
        return
    connect(address)
    import ray

    gpus = 1 / CHUNKS_PER_GPU if models.device == "cuda" else 0
    if not ray.cluster_resources().get(needed := "GPU" if gpus else "CPU"):  # one that scales itself may yet add some
        console(stderr=True).print(f"The Ray cluster has no {needed}: waiting for a worker with one to join.")
    # max_calls=0 keeps a GPU worker, and so its loaded models, from one chunk to the next.
    task = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=RETRIES, max_calls=0)(_observe_on_worker)
    shared = uuid.uuid4().hex, ray.put(_for_worker(models)), _fingerprints(models, jobs)
    waiting = list(reversed(jobs))
    running: dict[ray.ObjectRef, ChunkJob] = {}
    try:
        while waiting or running:
            while waiting and len(running) < SUBMITTED_AT_ONCE:
                job = waiting.pop()
                running[task.remote(job, *shared)] = job
            (finished,), _ = ray.wait(list(running))
            job = running.pop(finished)
            ray.get(finished)
            advance(job.seconds)
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error
    except ray.exceptions.RayError as error:
        raise OSError(f"Ray could not finish a chunk ({type(error).__name__}); the same command resumes") from error
    finally:
        for unfinished in running:
            ray.cancel(unfinished, force=True)


def _observe_on_worker(job: ChunkJob, run_key: str, models: Models, fingerprints: dict[str, str]) -> None:
    if not job.files.folder.is_dir():
        raise InputError(f"{socket.gethostname()} cannot see {job.files.folder}: put --out on storage that all share")
    if run_key not in _loaded:
        _loaded.clear()
    models = _loaded.setdefault(run_key, models)
    for role, fingerprint in _fingerprints(models, [job]).items():
        if fingerprint != fingerprints[role]:
            raise InputError(f"{socket.gethostname()} has another {role}: give every machine the same WIDEAREA_MODELS")
    with ThreadPoolExecutor(1) as encoders:
        observe(job, models, encoders, advance=lambda seconds: None)


def _fingerprints(models: Models, jobs: Sequence[ChunkJob]) -> dict[str, str]:
    """Those of the models that these jobs load from files, which may differ from machine to machine."""
    found = {}
    if models.own_detector is None and any(job.given is None for job in jobs):
        found["detector"] = models.detector.fingerprint
    if models.own_encoder is None and any(job.has_pictures for job in jobs):
        found["encoder"] = models.encoder.fingerprint
    return found


def _for_worker(models: Models) -> Models:
    """The same choices, on one core and on the kind of device that the run folder records."""
    settings = models.settings.model_copy(update={"workers": 1, "device": models.device})
    return Models(settings, models.own_detector, models.own_encoder)
