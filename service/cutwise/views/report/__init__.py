"""One page to print or attach: the rule, the tables, the figures, the assumptions and the method."""
