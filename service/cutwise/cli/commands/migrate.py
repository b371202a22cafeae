"""`cutwise migrate`."""

from argparse import Namespace

from cutwise.cli.command import command


@command("migrate")
def migrate(_given: Namespace) -> None:
    """Create or upgrade the tables in the database that CUTWISE_DATABASE_URL names."""
    from cutwise.api.settings import Settings
    from cutwise.store.database import Database
    from cutwise.store.errors import StoreUnavailableError

    try:
        with Database(Settings.from_environment().database_url) as database:
            print("The database is upgraded." if database.migrate() else "The database is up to date.")
    except StoreUnavailableError:
        raise SystemExit("The database does not answer or cannot write. Check CUTWISE_DATABASE_URL.") from None
