"""Problems whose answers follow from symmetry."""

PROBLEM_JSON = "application/problem+json"


def pair(cut=1.0):
    """Two equally likely normal classes of one spread, which part at `cut`."""
    return {
        "classes": [
            {"name": name, "distribution": {"family": "normal", "mean": cut + shift, "sd": 1}}
            for name, shift in (("low", -1), ("high", 1))
        ]
    }


def refusal(response, status):
    """The body of an error, checked against RFC 9457."""
    assert (response.status_code, response.headers["content-type"]) == (status, PROBLEM_JSON), response.text
    body = response.json()
    assert (body["type"], body["status"]) == ("about:blank", status)
    assert body["title"]
    assert body["detail"]
    return body
