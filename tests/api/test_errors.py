import pytest

from tests.problems import pair, refusal


@pytest.mark.parametrize("path", ["/nothing", "/v1", "/v1/solver", "/v1/classifiers/a/b/c", "/v1/%00%ff%0a"])
def test_an_unknown_path_is_404(client, path):
    assert "/docs" in refusal(client.get(path), 404)["detail"]


@pytest.mark.parametrize(
    ("method", "path", "allowed"),
    [("GET", "/v1/solve", "POST"), ("POST", "/v1/classifiers/a", "PUT, GET, DELETE"), ("PUT", "/docs", "GET, HEAD")],
)
def test_a_wrong_method_is_405(client, method, path, allowed):
    response = client.request(method, path)
    refusal(response, 405)
    assert response.headers["allow"] == allowed


def test_a_compressed_body_is_415(client):
    refusal(client.post("/v1/solve", json=pair(), headers={"content-encoding": "gzip"}), 415)


def test_a_form_sent_in_place_of_json_is_pointed_to_the_upload_path(client):
    assert "/file" in refusal(client.post("/v1/fit", files={"file": b"x,y"}), 400)["detail"]


@pytest.mark.parametrize(
    "content_type", ["application/json; charset=utf-8", "application/x-www-form-urlencoded", "text/plain", ""]
)
def test_json_is_read_however_it_is_declared(client, content_type):
    assert client.post("/v1/solve", json=pair(), headers={"content-type": content_type}).status_code == 200


@pytest.mark.parametrize("padding", [0, 5000], ids=["inline", "in the pool"])
@pytest.mark.parametrize("body", [b"", b'{"classes": [', b"\xff\xfe", b"[" * 1000, b'{"a": "\\ud800"}'])
def test_malformed_json_is_400(client, body, padding):
    assert "JSON" in refusal(client.post("/v1/solve", content=body + b" " * padding), 400)["detail"]


@pytest.mark.parametrize("count", [1, 5000], ids=["inline", "in the pool"])
def test_bad_input_is_422_with_a_pointer(client, count):
    problem = pair()
    problem["classes"][1]["distribution"]["sd"] = -1
    response = client.post("/v1/classify", json={"problem": problem, "observations": [1] * count})
    assert [fault["pointer"] for fault in refusal(response, 422)["errors"]] == ["/problem/classes/1/distribution/sd"]


@pytest.mark.parametrize(
    ("path", "pointer", "words"),
    [
        ("/v1/classifiers/a?verson=1", "/verson", "'version'"),
        ("/v1/classifiers/a?name=b", "/name", "Unknown"),
        ("/v1/classifiers/a?version=1&version=2", "/version", "twice"),
        ("/v1/classifiers/a?version=", "/version", "integer"),
        ("/v1/classifiers/a?version=99999999999999999999", "/version", "at most"),
        ("/v1/classifiers/a b", "/name", "letters"),
        ("/v1/classifiers/a%0A", "/name", "letters"),
        ("/v1/classifiers?after=%00", "/after", "pattern"),
    ],
)
def test_a_bad_parameter_is_named(client, path, pointer, words):
    (fault,) = refusal(client.get(path), 422)["errors"]
    assert fault["pointer"] == pointer
    assert words in fault["detail"]


def test_a_request_id_is_kept_only_if_it_is_plain(client):
    assert client.get("/healthz", headers={"x-request-id": "job-7"}).headers["x-request-id"] == "job-7"
    assert '"' not in client.get("/healthz", headers={"x-request-id": 'a"b'}).headers["x-request-id"]
    assert client.get("/nothing").headers["x-request-id"] != client.get("/docs").headers["x-request-id"]
