"""Timers: having systemd or launchd start runs, and keep the console up."""

from kgbot.jobs.schedule.installed import next_run

__all__ = ["next_run"]
