"""Stored, versioned classifiers, in SQLite or PostgreSQL."""
