"""From labelled rows to a problem, and from new rows to a verdict on its rule."""
