"""Logs go to standard error, so that standard output can be one JSON document."""

import logging
import sys
from dataclasses import dataclass

import structlog


@dataclass
class _Discretion:
    is_needed: bool = False


_discretion = _Discretion()


def withhold_details() -> None:
    """For the rest of this command, since any exception may now hold private text."""
    _discretion.is_needed = True


def are_details_withheld() -> bool:
    return _discretion.is_needed


def configure_logs(*, as_json: bool, debug: bool) -> None:
    """On a terminal, the progress display says what the ordinary log lines would."""
    _discretion.is_needed = False
    level = logging.DEBUG if debug else logging.WARNING if sys.stderr.isatty() else logging.INFO
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="%Y-%m-%dT%H:%M:%SZ"),
            structlog.processors.JSONRenderer()
            if as_json
            else structlog.processors.KeyValueRenderer(key_order=["timestamp", "level", "event"]),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )
