"""Compiled kernels as object files: kept in a folder, checked, and loaded without Numba."""

import contextlib
import ctypes
import functools
import hashlib
import os
import stat
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import platformdirs
from llvmlite import binding

from fcakit.files import replacing
from fcakit.kernels.marks import RESERVED_WORDS

ENTRY = "fcakit_entry"
# Numba's convention: a status comes back, and the result and any exception go through pointers.
_ENTRY_TYPE = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
_SEAL = hashlib.sha256().digest_size
_engines: list[Any] = []  # each owns the memory of its code
_loading = threading.Lock()


def folder() -> Path:
    return Path(os.environ.get("FCAKIT_CACHE_DIR") or platformdirs.user_cache_dir("fcakit"))


def path_for(name: str, signature: str) -> Path:
    """Named for all that the code depends on."""
    return folder() / f"{name}-{hashlib.sha256((_build() + signature).encode()).hexdigest()[:32]}.o"


def read(path: Path) -> bytes | None:
    """None unless it is there, whole, made under this name, and safe from other users."""
    with contextlib.suppress(OSError), path.open("rb") as stream:
        if _is_private(os.fstat(stream.fileno())) and _is_private(path.parent.stat()):
            seal, code = stream.read(_SEAL), stream.read()
            return code if seal == _seal(path, code) else None
    return None


def write(path: Path, code: bytes) -> None:
    """If that fails, the next process compiles again."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(0o755, parents=True, exist_ok=True)
        if _is_private(path.parent.stat()):
            with replacing(path) as stream:
                stream.write(_seal(path, code) + code)
            path.chmod(0o644)


def load(code: bytes) -> Callable[[int], None]:
    with _loading:
        engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine())
        engine.add_object_file(binding.ObjectFileRef.from_data(code))
        engine.finalize_object()
        _engines.append(engine)
        entry = _ENTRY_TYPE(engine.get_function_address(ENTRY))

    def call(frame: int) -> None:
        if entry(frame + 8 * (RESERVED_WORDS - 2), frame + 8 * (RESERVED_WORDS - 1), frame):
            raise IndexError("A kernel failed a check of its bounds.")

    return call


def target_machine() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    name, features = _processor()
    target = binding.Target.from_triple(binding.get_process_triple())
    return target.create_target_machine(cpu=name, features=features, opt=3, jit=True)


@functools.cache
def _processor() -> tuple[str, str]:
    """Numba's own settings name another processor, as an image for many machines needs."""
    if name := os.environ.get("NUMBA_CPU_NAME"):
        return name, os.environ.get("NUMBA_CPU_FEATURES", "")
    return binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()


@functools.cache
def _build() -> str:
    sources = b"".join(source.read_bytes() for source in sorted(Path(__file__).parent.glob("*.py")))
    checks = os.environ.get("NUMBA_BOUNDSCHECK")
    return repr(
        (
            hashlib.sha256(sources).digest(),
            llvmlite.__version__,
            binding.get_process_triple(),
            _processor(),
            checks,
        )
    )


def _seal(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()


def _is_private(status: os.stat_result) -> bool:
    if os.name == "nt":  # which guards a user's cache folder by other means
        return True
    return status.st_uid in (os.getuid(), 0) and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
