"""The limit on what a packed file may grow to."""

from cutwise.contract import limits
from cutwise.contract.errors import TooLargeError


def check_unpacked(size: int) -> None:
    if size > limits.UPLOAD_BYTES.value:
        raise TooLargeError(f"The file is too large once unpacked. {limits.UPLOAD_BYTES.refusal(size)}", "file")
