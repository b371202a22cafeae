"""Decision networks: the best policy for each decision, and beliefs given evidence."""
