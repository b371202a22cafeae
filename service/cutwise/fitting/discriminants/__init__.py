"""Models of several features."""
