import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import unquote, urlsplit

import pytest
from dataset.made import odl, page
from PIL import Image

from odl_sdk.pages import write_pages

PAIRS = 24


@pytest.fixture
def sets(tmp_path):
    """Every page of A has one box and every page of B two, which is how the tests tell them apart."""
    Image.new("RGB", (50, 50), "tan").save(tmp_path / "scan.tif")
    a = [page(f"p{i}", [(5, 5, 90, 10 + i)], image="scan.tif") for i in range(PAIRS)]
    b = [page(f"p{i}", [(5, 5, 90, 10), (5, 50, 90, 10)]) for i in reversed(range(PAIRS + 1))]
    b[1].elements[0].category = "<script>alert(1)</script>"
    write_pages(a, tmp_path / "old.jsonl")
    write_pages(b, tmp_path / "new.jsonl")
    return [tmp_path / "old.jsonl", tmp_path / "new.jsonl", "--votes", tmp_path / "votes.jsonl"]


@contextmanager
def serving(*words):
    """Yields the address, then kills the server, so that only what was saved at once survives."""
    command = [sys.executable, "-m", "odl_sdk", "dataset", "review", *map(str, words)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(match[0] for line in server.stderr if (match := re.search(r"http://\S+", line)))
        finally:
            server.kill()


def request(url, body=None):
    address = urlsplit(url)
    connection = HTTPConnection(address.netloc)
    connection.request("GET" if body is None else "POST", address.path, body and json.dumps(body))
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def side_of_a(left_drawing):
    return "left" if left_drawing.count("<title>") == 1 else "right"


def test_reviewers_vote_at_once_on_shuffled_sides(sets):
    def review(name):
        sides, step = [], {"reviewer": name}
        while "tally" not in (view := json.loads(request(url + "step", step)[1])):
            assert set(view) == {"total", "done", "index", "image", "left", "right"}
            sides.append(side_of_a(view["left"]))
            step = {"reviewer": name, "index": view["index"], "side": sides[-1]}
        return tuple(sides)

    with serving(*sets) as url, ThreadPoolExecutor(4) as pool:
        sides = set(pool.map(review, "wxyz"))
    assert len(sides) > 1
    assert {side for own in sides for side in own} == {"left", "right"}
    (tally,) = odl("review", *sets, "--tally").rows
    assert (tally["a"], tally["votes"]) == ("old", {"a": 4 * PAIRS, "b": 0, "both": 0})
    assert tally["p_value"] == pytest.approx(2 / 2**PAIRS, rel=0.01)
    assert "the other way round" in odl("review", sets[1], sets[0], *sets[2:], "--tally").err


def test_bad_requests_are_refused_and_cast_no_vote(sets):
    vote = {"reviewer": "x", "index": 0, "side": "left"}
    with serving(*sets) as url:
        assert request(f"http://{urlsplit(url).netloc}/step", vote)[0] == 404
        assert request(url + "image/99")[0] == request(url + "../old.jsonl")[0] == 404
        for fault in ({"reviewer": " "}, {"index": PAIRS}, {"index": -1}, {"index": None}, {"side": "a"}):
            assert request(url + "step", vote | fault)[0] == 400
    assert sets[-1].read_text() == ""


def test_two_models_layouts_pair_in_order(tmp_path):
    line = json.dumps(page("", [(5, 5, 90, 10)]).to_layout().to_dict()) + "\n"
    (tmp_path / "a.jsonl").write_text(line * 3)
    (tmp_path / "b.jsonl").write_text(line * 2)
    result = odl(
        "review", tmp_path / "a.jsonl", tmp_path / "b.jsonl", "--votes", tmp_path / "v.jsonl", "--tally"
    )
    assert (result.status, result.err) == (0, "1 pages have no partner with the same id, and are left out\n")


def test_a_review_in_a_real_browser(sets):
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        pytest.skip("no Chromium on the PATH")
    expect, name, errors = playwright.expect, "<b>first</b>", []

    def start(url, place):
        tab.goto(url)
        tab.get_by_label("Your name").fill(name)
        press("Enter", place)

    def press(key, place):
        tab.keyboard.press(key)
        expect(tab.locator("#place")).to_have_text(place, timeout=30_000)

    def key_for(choice):
        a_is_left = side_of_a(unquote(tab.locator("#left .boxes").get_attribute("src"))) == "left"
        return "ArrowLeft" if a_is_left == (choice == "a") else "ArrowRight"

    with playwright.sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=chromium).new_page()
        tab.on("pageerror", lambda error: errors.append(error))
        with serving(*sets, "-n", 3) as url:
            start(url, "Pair 1 of 3")
            assert tab.locator(".scan").evaluate_all("scans => scans.map(scan => scan.naturalWidth)") == [
                50,
                50,
            ]
            press(key_for("a"), "Pair 2 of 3")
            press("Backspace", "Pair 1 of 3")
            press(key_for("b"), "Pair 2 of 3")
        press("ArrowDown", "Pair 2 of 3")
        expect(tab.get_by_role("alert")).to_contain_text("Your vote was not saved")
        with serving(*sets, "-n", 3) as url:
            start(url, "Pair 2 of 3")
            press(key_for("b"), "Pair 3 of 3")
            tab.get_by_role("button", name="Both are good").click()
            expect(tab.locator("th")).to_have_text(["Reviewer", "old", "new", "Both good"])
            expect(tab.locator("td")).to_have_text([name, "0", "2", "1", "All", "0", "2", "1"])
    assert not errors
