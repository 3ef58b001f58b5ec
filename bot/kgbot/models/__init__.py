"""Language models behind one protocol, and the rule on what text each may see."""
