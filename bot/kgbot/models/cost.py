"""What model calls cost, by the prices that the operator gave."""

from kgbot.models.protocol import Usage
from kgbot.models.spec import ModelChoice


def cost(choice: ModelChoice, usage: Usage) -> float | None:
    """US dollars, with cached tokens at the full price; `None` when a price is not known."""
    if choice.local:
        return 0.0
    input_price, output_price = choice.config.input_price, choice.config.output_price
    if input_price is None or output_price is None:
        return None
    return (usage.input_tokens * input_price + usage.output_tokens * output_price) / 1_000_000
