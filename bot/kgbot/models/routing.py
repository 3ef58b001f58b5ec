"""The rule on which models may see which text. There is no fallback from local to cloud."""

from kgbot.errors import UsageError
from kgbot.models.addresses import NotOwnAddress, own_addresses
from kgbot.models.spec import ModelChoice
from kgbot.wiki.sensitivity import Sensitivity


def require_route(choice: ModelChoice, sensitivity: Sensitivity) -> None:
    """Looks the host up afresh, since a name can move in the course of a long run."""
    if sensitivity is Sensitivity.ORDINARY:
        return
    if not choice.local:
        raise refusal(choice, choice.cloud_because or "it is a cloud service")
    if choice.base_url:
        try:
            own_addresses(choice.host)
        except NotOwnAddress as reason:
            raise refusal(choice, str(reason)) from None


def refusal(choice: ModelChoice, because: str) -> UsageError:
    return UsageError(
        f"Private text goes to local models only, and '{choice.name}' is not local, because "
        f"{because}. Choose a llama: model, or a server on a loopback or private address that "
        "the config declares with local = true."
    )
