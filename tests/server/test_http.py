"""`POST /draft`, which is LitServe's own route."""

from concurrent.futures import ThreadPoolExecutor

import httpx

from support.sockets import CRASH, ask, paired


def post(server, **request):
    url, headers = (
        f"http://127.0.0.1:{server.port}/draft",
        {"Authorization": f"Bearer {server.token}"},
    )
    return httpx.post(url, headers=headers, trust_env=False, timeout=90, **request)


def test_it_answers_as_the_socket_does(server):
    answer = post(server, json={"review": CRASH}).json()
    with paired(server) as socket:
        *drafts, done = ask(socket)
    assert answer["drafts"] == [message["draft"] for message in drafts] != []
    assert answer["triage"] == done["triage"]


def test_a_bad_request_fails_alone(server):
    names = ["Nadia", "Sergei", "Laura", "Pedro"] * 2
    bodies = [{"review": CRASH | {"author": name}} for name in names]
    bodies.insert(3, {"review": CRASH, "app": "nope"})
    with ThreadPoolExecutor(len(bodies)) as pool:
        answers = list(pool.map(lambda body: post(server, json=body), bodies))
    refused = answers.pop(3)
    assert (refused.status_code, "has no app nope" in refused.json()["detail"]) == (400, True)
    greetings = [answer.json()["drafts"][0]["text"].split(",")[0] for answer in answers]
    assert greetings == [f"Hi {name}" for name in names]


def test_a_malformed_or_oversized_body_is_refused(server):
    assert post(server, json={"review": CRASH | {"rating": 6}}).status_code == 422
    assert post(server, content=b"{").status_code == 422
    assert post(server, json={"review": CRASH, "padding": "x" * 70_000}).status_code == 413
