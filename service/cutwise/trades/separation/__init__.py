"""Separator trials: from the size distributions of the streams to the grade-efficiency curve."""
