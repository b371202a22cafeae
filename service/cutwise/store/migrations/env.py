"""Alembic's entry point. `Database.migrate` passes a connection that already holds the migration lock."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="cutwise_revision")
context.run_migrations()
