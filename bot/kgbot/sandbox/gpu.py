"""What a child needs to reach a graphics card through CUDA, ROCm or Vulkan."""

import os
from collections.abc import Iterator
from pathlib import Path

_SELECTORS = (
    "CUDA_VISIBLE_DEVICES",
    "CUDA_DEVICE_ORDER",
    "HIP_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES",
    "HSA_OVERRIDE_GFX_VERSION",
    "GPU_DEVICE_ORDINAL",
    "GGML_VK_VISIBLE_DEVICES",
    "ONEAPI_DEVICE_SELECTOR",
)
_DEVICES = ("nvidia*", "kfd", "dri/renderD*", "dxg")
_FILES = (
    "proc/driver/nvidia",
    "proc/devices",
    "proc/modules",
    "proc/sys/vm/mmap_min_addr",
    "sys/bus/pci",
    "sys/class/drm",
    "sys/class/kfd",
    "sys/dev/char",
    "sys/devices/pci*",
    "sys/devices/system/memory",
    "sys/devices/virtual/kfd",
    "sys/module/nvidia*",
    "sys/module/amdgpu",
    "usr/local/cuda*/lib*",
    "usr/local/cuda*/targets/*/lib",
    "usr/local/nvidia/lib*",
    "opt/cuda/lib*",
    "opt/cuda/targets/*/lib",
    "opt/rocm*/lib*",
    "usr/share/libdrm",
    "usr/share/vulkan",
    "etc/vulkan",
)


def environment() -> dict[str, str]:
    chosen = {name: os.environ[name] for name in _SELECTORS if name in os.environ}
    if folders := _library_path():
        chosen["LD_LIBRARY_PATH"] = os.pathsep.join(map(str, folders))
    return chosen


def devices() -> Iterator[Path]:
    for pattern in _DEVICES:
        yield from sorted(Path("/dev").glob(pattern))


def files() -> Iterator[Path]:
    for pattern in _FILES:
        yield from sorted(Path("/").glob(pattern))
    # The library path can name any folder, a home folder included, so only its libraries count.
    for folder in _library_path():
        yield from _libraries(folder)


def _library_path() -> list[Path]:
    folders = map(Path, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    return [folder for folder in folders if folder.is_absolute() and _libraries(folder)]


def _libraries(folder: Path) -> list[Path]:
    try:
        found = [*folder.glob("lib*.so"), *folder.glob("lib*.so.[0-9]*")]
        return sorted(path for path in found if path.is_file())
    except OSError:
        return []
