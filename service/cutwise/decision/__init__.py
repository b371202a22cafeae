"""From a problem to its best rule, and what that rule does."""
