"""What every operation shares: base models, field types, limits, errors, and reading and writing JSON."""
