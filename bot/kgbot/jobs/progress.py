"""How a job tells a front end where it is."""

from kgbot.reports.report import SourceReport


class Progress:
    """Shows nothing. A front end overrides what it can show."""

    def expect(self, sources: int) -> None:
        pass

    def start(self, source: str) -> None:
        pass

    def stage(self, name: str) -> None:
        pass

    def finish(self, report: SourceReport) -> None:
        pass
