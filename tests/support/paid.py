"""A model with a price, and a source that takes it several calls."""

MODELS = "--writer", "paid", "--reviewer", "paid"
LONG = "# Weeds\n\n" + "\n\n".join(
    f"## Bed {bed}\n\n" + " ".join(f"Weed {bed}{n} grows by the old fence." for n in range(12))
    for bed in "ABCDEFGHIJKL"
)
