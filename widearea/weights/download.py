"""Fetching one file from its maker, checked against a pinned checksum or the one that its hub publishes."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

GITHUB = "https://github.com"
GITHUB_API = "https://api.github.com"
TIMEOUT_SECONDS = 20


class Source(Protocol):
    @property
    def url(self) -> str: ...

    def checksum(self) -> str:
        """The file's SHA-256. Raises OSError or ValueError when it cannot be had."""
        ...


@dataclass(frozen=True)
class Pinned:
    url: str
    sha256: str

    def checksum(self) -> str:
        return self.sha256


@dataclass(frozen=True)
class HuggingFace:
    repository: str
    file: str

    def _address(self, view: str) -> str:
        hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
        return f"{hub.rstrip('/')}/{self.repository}/{view}/main/{self.file}"

    @property
    def url(self) -> str:
        return self._address("resolve")

    def checksum(self) -> str:
        """A large file's raw view is its Git LFS pointer, which holds its hash."""
        return _published(_read(self._address("raw")))


@dataclass(frozen=True)
class GitHubRelease:
    repository: str
    tag: str
    file: str

    @property
    def url(self) -> str:
        return f"{GITHUB}/{self.repository}/releases/download/{self.tag}/{self.file}"

    def checksum(self) -> str:
        release = json.loads(_read(f"{GITHUB_API}/repos/{self.repository}/releases/tags/{self.tag}"))
        digests = {asset["name"]: asset.get("digest") for asset in release.get("assets", [])}
        return _published(digests.get(self.file) or "")


def download(source: Source, path: Path) -> str:
    """Fetch `source` and return its SHA-256. `path` appears only once the whole file has matched its checksum.

    Raises OSError when the maker cannot be reached, and ValueError when the checksum is absent or differs.
    """
    import pooch

    checksum = source.checksum()
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
    try:
        pooch.retrieve(source.url, f"sha256:{checksum}", fname=path.name, path=path.parent, downloader=downloader)
    except ValueError as error:
        raise ValueError("what arrived did not match its checksum") from error
    return checksum


def _read(url: str) -> str:
    import requests

    response = requests.get(url, timeout=TIMEOUT_SECONDS)
    response.raise_for_status()
    return response.text


def _published(text: str) -> str:
    found = re.search(r"\bsha256:([0-9a-f]{64})\b", text)
    if not found:
        raise ValueError("its hub publishes no checksum for it")
    return found[1]
