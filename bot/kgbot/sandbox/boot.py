"""The script that a child runs. It starts with nothing but the standard library on its path."""

import gc
import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path


def _import_kgbot() -> None:
    """By its location: in an editable install, the folder above it is not the child's to read."""
    spec = spec_from_file_location("kgbot", Path(__file__).parent.parent / "__init__.py")
    assert spec is not None and spec.loader is not None
    sys.modules["kgbot"] = package = module_from_spec(spec)
    spec.loader.exec_module(package)


if __name__ == "__main__":
    gc.set_threshold(50_000)  # As in `cli/startup.py`.
    _import_kgbot()
    import_module(f"kgbot.sandbox.{sys.argv[1] if sys.argv[1:] else 'serve'}").main()
