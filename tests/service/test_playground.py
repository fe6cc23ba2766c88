import json
import shutil

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
SIDES = ("x", "y", "width", "height")


@pytest.fixture
def tab(service):
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        pytest.skip("no Chromium on the PATH")
    errors, addresses = [], []
    expect.set_options(timeout=60_000)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        tab = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        tab.set_default_timeout(90_000)
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("request", lambda request: addresses.append(request.url.removeprefix("blob:")))
        yield tab
    assert not errors
    assert all(address.startswith(service.url) for address in addresses), "it must work offline"


def layout_after(tab, action):
    with tab.expect_response("**/v1/layouts") as answer:
        action()
    layout = answer.value.json()
    expect(tab.get_by_role("status")).to_contain_text(f"seed {layout['seed']}")
    expect(tab.locator(".box")).to_have_count(len(layout["elements"]))
    return layout


def drag(tab, locator, dx, dy):
    box = locator.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    tab.mouse.move(x, y)
    tab.mouse.down()
    tab.mouse.move(x + dx, y + dy, steps=2)
    tab.mouse.up()


def test_a_page_is_edited_copied_and_downloaded(tab, service, tmp_path, monkeypatch):
    def press(name):
        return tab.get_by_role("button", name=name, exact=True).click

    def downloaded(format):
        tab.get_by_label("Format").select_option(format)
        with tab.expect_download() as download:
            press("Download")()
        assert download.value.suggested_filename == f"slide.{format}"
        return download.value.path().read_bytes()

    layout_after(tab, lambda: tab.goto(service.url))
    first = layout_after(tab, lambda: tab.get_by_label("Type").select_option("slide"))
    assert first["doc_type"] == "slide"
    for _ in first["elements"]:
        tab.locator(".box").first.press("Delete")
    for category in "title", "image":
        tab.get_by_label("Category").select_option(category)
        added = layout_after(tab, press("Add box"))
    assert {element["id"] for element in added["elements"]} == {"title1", "image1"}

    image = tab.locator(".box[data-id=image1]")
    image.focus()
    drag(tab, image.locator(".handle"), -1000, -1000)
    for key in ["Shift+ArrowRight", "Shift+ArrowDown"] * 12:
        image.press(key)
    drag(tab, image, -1000, 1000)
    expect(tab.locator(".box.pinned")).to_have_count(1)
    place = image.bounding_box()
    for button in "New page", "Regenerate":
        layout = layout_after(tab, press(button))
        (pinned,) = (element for element in layout["elements"] if element["id"] == "image1")
        assert [pinned[side] for side in SIDES] == [0, 540 - 52, 52, 52]
        assert image.bounding_box() == place

    press("Copy as Python")()
    expect(tab.get_by_role("status")).to_have_text("Copied")
    monkeypatch.chdir(tmp_path)
    exec(tab.evaluate("navigator.clipboard.readText()"), names := {})
    assert names["layout"].to_dict() == layout
    saved = json.loads(downloaded("json"))
    assert sorted(saved["elements"], key=str) == sorted(layout["elements"], key=str)
    assert downloaded("pdf").startswith(b"%PDF")
    tab.get_by_label("Show with filler").check()
    expect(tab.locator("#preview")).to_have_js_property("naturalHeight", 1600)

    tab.get_by_label("Margin").fill("9000")
    tab.keyboard.press("Tab")
    expect(tab.get_by_role("alert")).to_contain_text("margin: it leaves nothing")
    expect(tab.locator(".box")).to_have_count(len(layout["elements"]))
