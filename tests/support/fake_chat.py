"""An OpenAI-compatible server on loopback that says what a test tells it to."""

import threading

from support.fake_http import Fake


class FakeChat(Fake):
    def __init__(self):
        super().__init__()
        self.text, self.ending, self.prompts = "", "stop", []
        self.whole = None  # a response to give in place of `text`
        self.key = ""  # that it requires
        self.rejects_unknown = False
        self.bodies = []
        self.speak = threading.Event()
        self.speak.set()

    def answer(self, request):
        if (given := request.headers.get("Authorization", "")) != (
            self.key and f"Bearer {self.key}"
        ):
            return 401, {"error": {"message": f"Incorrect key: {given}"}}
        if request.path == "/v1/models":
            return 200, {"data": [{"id": "small"}]}
        assert (request.path, request.json["model"]) == ("/v1/chat/completions", "small")
        self.bodies.append(request.json)
        if self.rejects_unknown and "reasoning_effort" in request.json:
            return 400, {"error": {"message": "Unknown parameter: reasoning_effort"}}
        self.prompts.append(" ".join(message["content"] for message in request.json["messages"]))
        self.speak.wait(60)
        choice = {"message": {"content": self.text}, "finish_reason": self.ending}
        return 200, self.whole or {"choices": [choice]}
