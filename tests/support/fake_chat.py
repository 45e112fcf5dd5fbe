"""An OpenAI-compatible server on loopback that says what a test tells it to."""

import threading

from support.fake_http import Fake


class FakeChat(Fake):
    def __init__(self):
        super().__init__()
        self.text, self.ending, self.prompts = "", "stop", []
        self.speak = threading.Event()
        self.speak.set()

    def answer(self, request):
        if request.path == "/v1/models":
            return 200, {"data": [{"id": "small"}]}
        assert (request.path, request.json["model"]) == ("/v1/chat/completions", "small")
        self.prompts.append(" ".join(message["content"] for message in request.json["messages"]))
        self.speak.wait(60)
        return 200, {"choices": [{"message": {"content": self.text}, "finish_reason": self.ending}]}
