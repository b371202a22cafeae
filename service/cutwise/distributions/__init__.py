"""The families that a class's measurements can follow, and their maths."""
