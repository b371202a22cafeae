"""What can go wrong in the store. Each message is fit to show to the caller."""

NO_STORE = "CUTWISE_DATABASE_URL names a database that holds no store. Check the address."


class NotStoredError(Exception):
    """There is no such classifier or version."""


class PreconditionError(Exception):
    """The classifier is not at the version that the caller expected."""


class StoreUnavailableError(Exception):
    """The database does not answer, or cannot write."""
