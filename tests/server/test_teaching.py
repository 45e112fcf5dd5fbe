"""Teaching over the socket."""

from support.product import Server
from support.sockets import paired, receive, send

LOGIN = "I can't log in to my account"
KNOWN, FIXED = "We know that login is broken.", "Login is fixed in 4.3."


def test_an_issue_articles_and_sentences_are_taught_over_the_socket(own):
    with Server(own) as server, paired(server) as socket:

        def ask(kind, /, **more):
            send(socket, type=kind, id="1", **more)
            drafts = []
            while (message := receive(socket))["type"] == "draft":
                drafts.append(message["draft"])
            return message.get("message") or message.get("result") or drafts

        review = {"text": "Cannot sign in to my account any more", "rating": 1, "author": "Ana Roy"}
        new = {"name": "login", "new": True, "like": [LOGIN], "say": [KNOWN]}
        ask("learn", review=review, text=f"Hi Ana, {KNOWN}", offered=[])
        (found,) = [
            each
            for each in ask("survey", change=new)["findings"]
            if each["review"]["text"] == review["text"]
        ]
        assert (found["standing"], found["waiting"]) == ("reports", False)
        assert ask("taught")["issues"] == []
        ask("issue", change=new)
        assert ask("draft", review={"text": LOGIN})[0]["origin"] == "login"

        fixed = {
            "name": "login",
            "was": "open",
            "state": "fixed",
            "fixed_in": "4.3",
            "say": [FIXED],
        }
        key = found["review"]["key"]
        ask("issue", change=fixed, follow_up=[key])
        assert "is fixed in 4.3 now" in ask("issue", change=fixed)
        draft = ask("draft", review=found["review"])[0]["text"]
        assert draft.endswith(f"{FIXED} This replaces our earlier reply.")
        assert "has changed" in ask("correct", key=key, reply="Something older", text="Mine.")
        ask("correct", key=key, reply=found["reply"], text="Mine.")
        assert "Mine." in own("inbox", "--decided").stdout
        ask("keep_reply", key=key, reply=found["reply"])
        assert "No decision" in own("inbox", "--decided").stdout

        table = "title,body\nDark mode,Dark mode is under Settings > Appearance.\n,No title\n"
        assert "line 3" in ask("articles", name="help.csv", text=table)["problems"][0]
        assert ask("draft", review={"text": "Please add a dark mode"})[0]["source"] == "article"
        ask("answer", answer={"like": ["Too many ads"], "text": "Ads pay for Fernly."})

        sentence = ask("audit")["most_offered"][0][0]
        ask("keep", text=sentence)
        assert ask("would_retire", text="Thanks")["others"]
        taught = ask("taught")
        assert [len(taught[part]) for part in ("issues", "answers", "articles", "kept")] == [1] * 4
        ask("unkeep", text=sentence)
        for kind, name in (("issue", "login"), ("answer", "1"), ("articles", "help.csv")):
            assert ask("remove", kind=kind, name=name) == []
        assert not any(ask("taught").values())
