"""The tables as they are today. A change here needs a file in migrations/versions.

Each name starts with `cutwise_`, by which a dump finds it.
"""

from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Index, Integer, MetaData, String, Table, Text

REVISION = "0002"

metadata = MetaData()

# One row, which every write raises first. That puts writes in one order, and tells each server what it has missed.
clock = Table("cutwise_clock", metadata, Column("tick", BigInteger, primary_key=True, autoincrement=False))

# A name's row outlives a purge, so that its numbers are never used again.
classifiers = Table(
    "cutwise_classifiers",
    metadata,
    Column("name", String(128), primary_key=True),
    Column("last_version", Integer, nullable=False),
    Column("live", Boolean, nullable=False),
    Column("changed_at_tick", BigInteger, nullable=False, index=True),
    # Decisions before this time belong to purged versions. They are erased a few at a time.
    Column("purged_until", BigInteger),
)

versions = Table(
    "cutwise_versions",
    metadata,
    Column("name", String(128), ForeignKey(classifiers.c.name), primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("created_at", String(32), nullable=False),
    Column("format", Integer, nullable=False),
    Column("digest", String(64), nullable=False),
    Column("problem", Text, nullable=False),
    Column("solution", Text, nullable=False),
    Column("tolerance", Text),
    Column("comment", Text),
)

decisions = Table(
    "cutwise_decisions",
    metadata,
    Column("name", String(128), primary_key=True),
    # Microseconds since 1970, rising with each of a name's decisions: their time, their order and their key.
    Column("at", BigInteger, primary_key=True, autoincrement=False),
    Column("day", Integer, nullable=False),
    Column("id", Text, nullable=False),
    Column("version", Integer, nullable=False),
    # Of the observation, its context and its action. A retry has the same.
    Column("digest", BigInteger, nullable=False),
    # Whether no later decision has this id.
    Column("is_latest", Boolean, nullable=False),
    Column("segment", Text),
    Column("stake", Double),
    Column("action", Text),
    # The id's latest label, on each of its decisions.
    Column("label", Text),
    Column("observation", Text, nullable=False),
    Index("cutwise_decisions_by_id", "id", "name", "version", "digest", unique=True),
    # Covers the tallies in the order of their groups, so that counting neither sorts nor reads the table.
    Index(
        "cutwise_decisions_by_tally", "name", "is_latest", "day", "version", "segment", "action", "label", "at", "stake"
    ),
    sqlite_with_rowid=False,
)
