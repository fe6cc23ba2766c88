import base64
import io
import json
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from contract import violations
from PIL import Image
from service.served import HOPELESS, SMALL, answer_on, crowd, mixed_bodies, serving

import odl_sdk
from odl_sdk.cli import main

pytest.importorskip("uvicorn")

MARKUP = '<script>alert("x")</script>&amp;'
STORY = {
    "doc_type": "magazine",
    "elements": [
        {"id": MARKUP, "category": "title", "width": 500, "height": 70},
        {"id": "photo", "category": "image", "width": 300, "height": 200},
    ],
}


def eventually(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def half_sent(service, body):
    """A request that holds its place in the queue until the rest of its body is sent."""
    connection = service.connect()
    connection.request("POST", "/v1/layouts", body[:5], {"Content-Length": str(len(body))})
    return connection


def test_32_clients_each_get_their_own_answer(service):
    bodies = mixed_bodies(SMALL, 640)
    batches = service.metric("odl_batch_size_count")
    for number, (status, body) in enumerate(crowd(service.port, bodies, 32)):
        if number % 10 == 9:
            assert status == 400 and f"'key{number}'" in json.loads(body)["message"]
        else:
            assert (status, json.loads(body)) == (200, odl_sdk.generate(SMALL, seed=number).to_dict())
    assert service.metric("odl_batch_size_count") - batches < 320
    assert service.metric('odl_requests_total{status="400"}') >= 64
    assert service.metric("odl_requests_pending") == 0


def test_damaged_requests_get_a_right_layout_or_a_reason(service):
    chance = random.Random(1)
    values = [None, True, -1, 0, 3, 1e30, 2**70, "", "auto", "A4", [], [1, 2], [[]], {}, {"x": 1}, "\ud800"]
    keys = [*odl_sdk.Constraints.__struct_fields__, "content", "style", "filler"]
    requests = [SMALL | {chance.choice(keys): chance.choice(values)} for _ in range(300)]
    answers = crowd(service.port, [json.dumps(request).encode() for request in requests], 8)
    assert {status for status, _ in answers} - {422} == {200, 400}
    for request, (status, body) in zip(requests, answers, strict=True):
        answer = json.loads(body)
        assert not violations(request, answer) if status == 200 else answer["message"]


@pytest.mark.parametrize(
    ("body", "query", "word"),
    [
        (b"", "", "JSON"),
        (b"[1]", "", "object"),
        (b'{"doc_type": "\xff"}', "", "UTF-8"),
        (b'{"elements":' + b"[" * 100_000, "", "JSON"),
        ({"doc_type": "magazin"}, "", "did you mean 'magazine'"),
        (SMALL, "?format=docx", "pptx"),
        (SMALL, "?format=png&height=99999", "height"),
        (SMALL, "?seed=1", "seed"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_mistake_is_400_and_named(service, body, query, word):
    answer = service.post(body, query)
    assert answer.status == 400 and word in answer.data["message"]


def test_an_impossible_request_is_422_with_its_ids(service):
    answer = service.post({"doc_type": "slide", "elements": [{"id": "wide", "width": 5000}]})
    assert (answer.status, answer.data["ids"], answer.data["proved"]) == (422, ["wide"], True)


def test_a_byte_order_mark_changes_nothing(service):
    request = SMALL | {"seed": 1}
    assert service.post(json.dumps(request).encode("utf-8-sig")).body == service.post(request).body


def test_openapi_is_valid_and_true(service):
    from jsonschema import validate
    from openapi_spec_validator import validate as validate_description

    description = service.call("/openapi.json").data
    validate_description(description)
    (example,) = description["components"]["schemas"]["Constraints"]["examples"]
    for name, value in (
        ("Constraints", example),
        ("Layout", service.post(example).data),
        ("Error", service.post({}).data),
        ("Model", service.call("/v1/model").data),
    ):
        validate(value, description | {"$ref": f"#/components/schemas/{name}"})
    statuses = {path: service.call(path).status for path in [*description["paths"], "/app.py"]}
    assert statuses == {
        "/v1/layouts": 405,
        "/v1/model": 200,
        "/healthz": 200,
        "/metrics": 200,
        "/app.py": 404,
    }


def test_pages_are_rendered_and_markup_stays_text(service):
    pypdfium2 = pytest.importorskip("pypdfium2")
    Image.new("RGB", (30, 20), (255, 0, 255)).save(photo := io.BytesIO(), "PNG")
    content = {MARKUP: MARKUP, "photo": {"base64": base64.b64encode(photo.getvalue()).decode()}}
    request = STORY | {"content": content, "seed": 4}
    svg, html, pdf, pptx = (service.post(request, f"?format={f}") for f in ("svg", "html", "PDF", "pptx"))
    assert MARKUP in ElementTree.fromstring(svg.body).itertext()
    assert b"<script" not in html.body and b"&lt;script&gt;" in html.body
    assert MARKUP in "".join(pypdfium2.PdfDocument(pdf.body)[0].get_textpage().get_text_range().split())
    assert (pdf.headers["Content-Type"], pdf.headers["Odl-Seed"]) == ("application/pdf", "4")
    assert pptx.body.startswith(b"PK")
    png = Image.open(io.BytesIO(service.post(request, "?format=png&height=792").body))
    box = service.post(request).data["elements"]
    x, y = next((e["x"] + 150, e["y"] + 100) for e in box if e["id"] == "photo")
    assert png.height == 792 and png.getpixel((int(x), int(y))) == (255, 0, 255)


def test_no_path_is_read_and_no_address_fetched(service, tmp_path):
    pytest.importorskip("reportlab")
    Image.new("RGB", (30, 20)).save(photo := tmp_path / "photo.png")
    font = next((odl_sdk.model_folder.SHIPPED.parent / "rendering").rglob("*.ttf"))
    asked = service.metric('odl_requests_total{status="400"}')
    for extra in (
        {"content": {"photo": str(photo)}},
        {"content": {"photo": photo.as_uri()}},
        {"content": {"photo": f"{service.url}v1/layouts"}},
        {"style": {"font": str(font)}},
        {"style": {"heading_font": [str(font)]}},
    ):
        assert service.post(STORY | extra, "?format=pdf").status == 400
    assert service.metric('odl_requests_total{status="400"}') == asked + 5


@pytest.mark.parametrize("slow", [HOPELESS, {"doc_type": "newspaper", "count": 30, "candidates": 256}])
def test_quick_requests_overtake_a_slow_one(slow):
    with serving("--threads", 1) as service, ThreadPoolExecutor() as pool:
        waiting = pool.submit(service.post, slow)
        eventually(lambda: service.metric("odl_requests_pending") == 1)
        assert service.post(SMALL).status == 200
        assert not waiting.done()
        assert waiting.result().status in (200, 422)


def test_a_slow_request_lets_go_of_its_batch():
    import asyncio

    from odl_sdk.service.batcher import Batcher

    async def scene():
        batcher = Batcher(odl_sdk.Generator(threads=1), sizes.append)
        slow, quick = batcher.submit(HOPELESS), batcher.submit(SMALL | {"seed": 1})
        assert await quick == odl_sdk.generate(SMALL, seed=1)
        assert not slow.done()
        with pytest.raises(odl_sdk.UnsatisfiableError):
            await slow
        batcher.close()

    sizes = []
    asyncio.run(scene())
    assert sizes == [2]


def test_limits_and_a_graceful_stop():
    body = json.dumps(SMALL).encode()
    with serving("--queue", 2, "--max-body", 200) as service:
        assert service.post(body.ljust(200)).status == 200
        assert service.post(body.ljust(201)).status == 413
        assert service.post(iter([body, b" " * 200])).status == 413  # chunked, so of no declared length

        leaving, staying = half_sent(service, body), half_sent(service, body)
        eventually(lambda: service.metric("odl_requests_pending") == 2)
        refused = service.post(SMALL)
        assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
        assert service.call("/healthz").status == 200
        leaving.close()
        eventually(lambda: service.post(SMALL).status == 200)

        def closed():
            try:
                return service.call("/healthz").status != 200
            except ConnectionError:
                return True

        service.process.send_signal(signal.SIGTERM)
        eventually(closed)
        staying.send(body[5:])
        assert not violations(SMALL, answer_on(staying).data)
        assert (service.process.wait(60), service.process.stderr.read()) == (0, "")


def test_a_port_in_use_is_named(service, capsys):
    assert main(["serve", "--port", str(service.port)]) == 2
    assert f"port {service.port}" in capsys.readouterr().err
