"""Other forms of a solution: charts and SQL."""
