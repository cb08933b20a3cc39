"""Keeping a long run as small as a short one."""

import ctypes
import platform


def return_free_memory() -> None:
    """glibc keeps what each thread has freed, which over an hour of pictures comes to hundreds of megabytes."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
