"""Users' files as columns, and the operations that take a file in place of JSON rows."""
