"""Classes fitted as a mixture, to rows of which few or none have a label."""
