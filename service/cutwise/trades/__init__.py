"""Front doors for two trades, each in its own terms: acceptance limits and separator trials."""
