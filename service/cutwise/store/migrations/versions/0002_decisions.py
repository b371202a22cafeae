"""Recorded decisions with their labels, and each version's comment and tolerance."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("cutwise_versions", sa.Column("tolerance", sa.Text))
    op.add_column("cutwise_versions", sa.Column("comment", sa.Text))
    op.add_column("cutwise_classifiers", sa.Column("purged_until", sa.BigInteger))
    op.create_table(
        "cutwise_decisions",
        sa.Column("name", sa.String(128), primary_key=True),
        sa.Column("at", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("day", sa.Integer, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("digest", sa.BigInteger, nullable=False),
        sa.Column("is_latest", sa.Boolean, nullable=False),
        sa.Column("segment", sa.Text),
        sa.Column("stake", sa.Double),
        sa.Column("action", sa.Text),
        sa.Column("label", sa.Text),
        sa.Column("observation", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("cutwise_decisions_by_id", "cutwise_decisions", ["id", "name", "version", "digest"], unique=True)
    op.create_index(
        "cutwise_decisions_by_tally",
        "cutwise_decisions",
        ["name", "is_latest", "day", "version", "segment", "action", "label", "at", "stake"],
    )
