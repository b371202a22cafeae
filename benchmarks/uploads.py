"""Multipart bodies, made ahead of the clock."""

_BOUNDARY = "cutwise-benchmark-boundary"


def form_of(file: bytes, **fields: str) -> tuple[bytes, str]:
    """The body and its content type."""
    parts = [(f'name="{name}"', text.encode()) for name, text in fields.items()]
    parts.append(('name="file"; filename="table"', file))
    pieces = [
        piece
        for names, content in parts
        for piece in (f"--{_BOUNDARY}\r\nContent-Disposition: form-data; {names}\r\n\r\n".encode(), content, b"\r\n")
    ]
    return b"".join([*pieces, f"--{_BOUNDARY}--\r\n".encode()]), f"multipart/form-data; boundary={_BOUNDARY}"
