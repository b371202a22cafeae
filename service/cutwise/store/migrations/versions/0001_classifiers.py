"""Classifiers, their versions, and the clock that orders writes."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    clock = op.create_table("cutwise_clock", sa.Column("tick", sa.BigInteger, primary_key=True, autoincrement=False))
    op.bulk_insert(clock, [{"tick": 0}])
    op.create_table(
        "cutwise_classifiers",
        sa.Column("name", sa.String(128), primary_key=True),
        sa.Column("last_version", sa.Integer, nullable=False),
        sa.Column("live", sa.Boolean, nullable=False),
        sa.Column("changed_at_tick", sa.BigInteger, nullable=False, index=True),
    )
    op.create_table(
        "cutwise_versions",
        sa.Column("name", sa.String(128), sa.ForeignKey("cutwise_classifiers.name"), primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("created_at", sa.String(32), nullable=False),
        sa.Column("format", sa.Integer, nullable=False),
        sa.Column("digest", sa.String(64), nullable=False),
        sa.Column("problem", sa.Text, nullable=False),
        sa.Column("solution", sa.Text, nullable=False),
    )
