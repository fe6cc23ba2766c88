"""`odl evaluate --prompt`, against a mock endpoint on loopback and a tiny local model."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from evaluation.drawn import column_pages
from language.tiny import save_base

from odl_sdk.cli import main
from odl_sdk.evaluation import chats
from odl_sdk.pages import write_pages


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(body | {"path": self.path, "key": self.headers["Authorization"]})
        status, reply = self.server.reply(body["messages"])
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


def saying(content):
    return 200, {"choices": [{"message": {"role": "assistant", "content": content}}]}


def rough_boxes(messages):
    return saying(
        f"Sure [see below]:\n```json\n{messages[-1]['content'].splitlines()[1].partition(': ')[2]}\n```"
    )


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("ODL_API_KEY", raising=False)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.reply = [], rough_boxes
        server.words = f"--prompt mock --endpoint http://127.0.0.1:{server.server_port}/v1/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def odl(tmp_path, monkeypatch, capsys):
    """Scores refinement of six pages; returns the rows by method, or the message of a refusal."""
    monkeypatch.chdir(tmp_path)
    write_pages(column_pages(6, seed=1), "real.jsonl")
    write_pages(column_pages(8, seed=2), "train.jsonl")

    def run(words):
        status = main(f"evaluate real.jsonl --tasks refinement --metrics iou --json {words}".split())
        out, err = capsys.readouterr()
        return err if status else {row["method"]: row for row in json.loads(out)["rows"]}

    return run


def test_each_number_of_examples_gets_a_row(odl, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant for another host")
    rows = odl(f"{endpoint.words} --train train.jsonl --shots 0 1 5")
    for name in ("0-shot", "1-shot", "5-shot"):
        assert rows[name]["answered"] == 1
        assert rows[name]["iou"] == pytest.approx(rows["noisy"]["iou"], abs=0.01)
    assert "model" not in rows
    assert [len(seen["messages"]) for seen in endpoint.seen] == [1] * 6 + [3] * 6 + [11] * 6
    sent = {(seen["path"], seen["model"], seen["key"]) for seen in endpoint.seen}
    assert sent == {("/v1/chat/completions", "mock", None)}


def test_an_example_is_a_perfect_answer_to_its_own_question(odl, endpoint):
    odl(f"{endpoint.words} --train train.jsonl --shots 1 --tasks sizes")
    for seen in endpoint.seen:
        question, answer, _ = (message["content"] for message in seen["messages"])
        asked = json.loads(question.splitlines()[1].partition("]: ")[2])
        assert sorted(asked) == sorted([category, w, h] for category, _, _, w, h in json.loads(answer))


def test_unparsable_answers_are_counted(odl, endpoint):
    replies = iter(["I cannot.", None, '[["text", 1, 2, 3]]', '[["text", 1, 2, 3, 4], ["te', "[]"])
    endpoint.reply = lambda messages: saying(next(replies, '[["Text", 1, 2, 3, 4]]'))
    row = odl(endpoint.words)["0-shot"]
    assert row["answered"] == pytest.approx(1 / 6) and row["failures"] == {"UnparsableAnswer": 5}


def test_a_busy_endpoint_is_asked_again(odl, endpoint, monkeypatch):
    monkeypatch.setattr(chats, "_PAUSES", [0])
    endpoint.reply = lambda messages: (429, {}) if len(endpoint.seen) % 2 else rough_boxes(messages)
    assert odl(endpoint.words)["0-shot"]["answered"] == 1


@pytest.mark.parametrize(("status", "cause"), [(401, "401"), (302, "302"), (200, "chat completion")])
def test_a_fault_of_the_endpoint_ends_the_run_and_keeps_the_key(odl, endpoint, monkeypatch, status, cause):
    monkeypatch.setenv("ODL_API_KEY", "made-up-key")
    endpoint.reply = lambda messages: (status, {"error": "wrong key made-up-key"})
    message = odl(endpoint.words)
    assert cause in message and "made-up-key" not in message
    assert [seen["key"] for seen in endpoint.seen] == ["Bearer made-up-key"]


def test_bad_options_are_named_before_anything_is_asked(odl, endpoint):
    assert "--prompt" in odl("--shots 1")
    assert "--train" in odl(f"{endpoint.words} --shots 1")
    assert "9 examples" in odl(f"{endpoint.words} --train train.jsonl --shots 9")
    assert "http(s)" in odl("--prompt mock --endpoint v1")
    assert endpoint.seen == []


@pytest.mark.parametrize(
    "template", [None, "{% for m in messages %}{{ m.role }}: {{ m.content }}{% endfor %}"]
)
def test_a_local_model_is_scored_and_its_failures_are_counted(odl, tmp_path, template):
    base = save_base(tmp_path / "base", context=640, chat_template=template)
    rows = odl(f"--prompt {base} --train train.jsonl --shots 0 5 --limit 1")
    assert rows["0-shot"]["failures"] == {"UnparsableAnswer": 1}
    assert rows["5-shot"]["failures"] == {"PromptTooLong": 1}
