"""Classes in several features: their score or discriminants, their areas, and classifying rows."""
