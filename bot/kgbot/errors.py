"""Errors that the operator is meant to read: what happened, to what, and what to do next."""


class KgbotError(Exception):
    """Something failed. The message is shown as it is, without a traceback."""

    exit_status = 1
    is_publishable = False
    """Whether the message is sure to hold nothing of a genome's files, their names included."""


class UsageError(KgbotError):
    """The command line or the config is wrong, so nothing was started."""

    exit_status = 2
    is_publishable = True


class UnreadableSource(KgbotError):
    """A source has nothing that can be cited. It is skipped until it changes."""


class AgentError(KgbotError):
    """An agent crashed, overran a limit or gave no usable reply. Only its source fails."""


class ModelUnavailable(KgbotError):
    """A model is down or refuses the key. The run stops, since every source would fail alike."""

    is_publishable = True


class ForgeUnavailable(KgbotError):
    """The forge is down or refuses the token. The message names no file and no branch."""

    is_publishable = True
