"""Answers as sentences and tables, for the terminal and the report. Light to import, as the command line needs."""
