"""A sieve table, as a laboratory saves it, read into a separator trial."""
