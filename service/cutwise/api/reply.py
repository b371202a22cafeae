"""An answer on its way to the caller. It is plain data, so a worker process can make one."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from starlette.types import Send

from cutwise.api.patience import Patience

JSON = "application/json"
Header = tuple[bytes, bytes]

_CHUNK_BYTES = 256 * 2**10


class Tally(NamedTuple):
    """What a stored classifier decided in one call, for the metrics."""

    actions: Mapping[str | None, int]
    outliers: int


@dataclass(slots=True)
class Reply:
    content: bytes | Path = b""
    """The body, or a file that holds it. Put such a file beside the upload, and it is removed once sent."""
    media_type: str = JSON
    status: int = 200
    headers: Sequence[Header] = ()
    tally: Tally | None = None

    async def send(self, send: Send, common_headers: list[Header], patience: Patience) -> None:
        content = self.content
        headers = [*common_headers, *self.headers]
        if self.status not in (204, 304):
            size = len(content) if isinstance(content, bytes) else content.stat().st_size
            headers += (b"content-type", self.media_type.encode()), (b"content-length", b"%d" % size)
        await send({"type": "http.response.start", "status": self.status, "headers": headers})
        if isinstance(content, Path):
            with content.open("rb") as file:
                while chunk := file.read(_CHUNK_BYTES):
                    try:
                        await patience.wait(send({"type": "http.response.body", "body": chunk, "more_body": True}))
                    except TimeoutError:
                        # The caller has stopped reading. An unfinished reply makes the server close the connection.
                        return
                    # Sending to a fast reader never blocks, and would keep other calls waiting until the end.
                    await asyncio.sleep(0)
            content = b""
        await send({"type": "http.response.body", "body": content})


def attachment(filename: str) -> Header:
    """The header that makes a browser save the reply under this name."""
    plain = re.sub(r"[^\w. -]", "_", filename, flags=re.ASCII)
    return b"content-disposition", f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(filename, '')}".encode()
