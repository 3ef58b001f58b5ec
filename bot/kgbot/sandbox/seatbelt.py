"""The `sandbox-exec` command for macOS, whose profiles are written in Seatbelt's Scheme."""

import sys
from pathlib import Path

from kgbot.sandbox.view import View

_PROGRAM = "/usr/bin/sandbox-exec"

_BASE = """\
(version 1)
(deny default)
(allow file-read-metadata)
(allow file-read-data (literal "/"))
(allow signal (target self))
(deny process-info*)
(allow process-info* (target self))
(allow sysctl-read
  (sysctl-name-prefix "hw.")
  (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.version" "kern.hostname" "kern.argmax" "kern.maxfilesperproc")
  (sysctl-name "kern.usrstack64" "kern.secure_kernel"))
"""

_METAL = """\
(allow iokit-get-properties)
(allow iokit-open
  (iokit-connection "IOAccelerator")
  (iokit-user-client-class "AGXDeviceUserClient" "IOSurfaceRootUserClient"))
(allow mach-lookup (xpc-service-name "com.apple.MTLCompilerService"))
(allow file-read* file-map-executable (subpath "/Library/GPUBundles"))
"""

_SCRIPT = """\
(allow process-fork)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow file-read-data file-write-data (subpath "/dev/fd"))
"""


def wrapper(view: View, *, gpu: bool) -> list[str]:
    return _command(
        _BASE + _METAL if gpu else _BASE,
        ("PYTHON", "process-exec", _interpreters()),
        ("READ", "file-read* file-map-executable", view.read),
        ("DEVICE", "file-read* file-write-data", view.devices),
    )


def script_wrapper(view: View) -> list[str]:
    return _command(
        _BASE + _SCRIPT,
        ("READ", "file-read* file-map-executable process-exec", (*view.read, *_interpreters())),
        ("DEVICE", "file-read* file-write-data", view.devices),
        ("WRITE", "file-read* file-write* process-exec", view.write),
    )


def _command(base: str, *grants: tuple[str, str, tuple[Path, ...]]) -> list[str]:
    """Paths are passed as parameters, so that no file's name can be read as a rule."""
    rules, command = [base], [_PROGRAM]
    for prefix, operations, paths in grants:
        for number, path in enumerate(dict.fromkeys(path.resolve() for path in paths)):
            name = f"{prefix}_{number}"
            extent = "subpath" if path.is_dir() else "literal"
            rules.append(f'(allow {operations} ({extent} (param "{name}")))\n')
            command += ["-D", f"{name}={path}"]
    return [*command, "-p", "".join(rules)]


def _interpreters() -> tuple[Path, ...]:
    """The profile is in force before Python starts, and a framework build starts in two steps."""
    application = Path(sys.base_prefix, "Resources/Python.app/Contents/MacOS/Python")
    return (Path(sys.executable), application) if application.exists() else (Path(sys.executable),)
