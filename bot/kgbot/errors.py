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


class NeedsTranscript(UnreadableSource):
    """A scan, a picture or a recording, whose text only a machine can make."""


class AgentError(KgbotError):
    """An agent crashed, overran a limit or gave no usable reply. Only its source fails."""


class ModelUnavailable(KgbotError):
    """A model is down or refuses the key. The run stops, since every source would fail alike."""

    is_publishable = True


class Busy(KgbotError):
    """Another kgbot on this machine is at work on the genome, so nothing was started."""

    is_publishable = True


class ForgeUnavailable(KgbotError):
    """The forge is down or refuses the token. The message names no file and no branch."""

    is_publishable = True


def explain(error: BaseException) -> str:
    """An unexpected exception's own message could hold anything, so it is left out."""
    match error:
        case KgbotError():
            return str(error)
        case KeyboardInterrupt():
            return "Interrupted."
        case OSError(filename=str() as name):
            return f"{name}: {error.strerror}."
        case OSError():
            return f"{error.strerror or type(error).__name__}."
        case _:
            return f"An internal error ({type(error).__name__}). Run with --debug, and report it."
