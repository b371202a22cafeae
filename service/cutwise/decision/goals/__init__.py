"""Finding the best rule for a goal that is no plain expected loss: one with limits, a worst case or a score."""
