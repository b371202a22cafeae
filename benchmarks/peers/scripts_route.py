"""The scripts behind a FastAPI route, which reads and writes JSON with orjson."""

import orjson
from fastapi import FastAPI, Request, Response

from benchmarks.peers import scripts

app = FastAPI()


@app.post("/{name}")
async def run(name: str, request: Request) -> Response:
    answer = getattr(scripts, name)(orjson.loads(await request.body()))
    return Response(orjson.dumps(answer, default=lambda array: array.tolist(), option=orjson.OPT_SERIALIZE_NUMPY))
