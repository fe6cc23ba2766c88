import csv
import json

import pytest
from dataset.made import coco, imported, odl, page_xml, refusal, regions, written
from PIL import Image

MENU = [("course name", 10, 10, 80, 20), ("dish", 10, 60, 80, 30)]


def test_every_sample_keeps_its_size_and_regions(shared, tmp_path):
    samples, seen = shared / "samples", set()
    for table in samples.glob("*.tsv"):
        for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
            seen.add(samples / row["file"])
            pages = imported(tmp_path, samples / row["file"])
            count = sum(len(page.elements) for page in pages)
            if "blocks" in row:
                # One table has a footnote below it, which is a region of its own.
                footnotes = row["file"].endswith("financial_report_middle.json")
                assert (len(pages), count) == (int(row["pages"]), int(row["blocks"]) + footnotes), row["file"]
            else:
                expected = [int(row[key]) for key in ("page width", "page height", "top-level regions")]
                assert [pages[0].width, pages[0].height, count] == expected, row["file"]
    assert seen == set(samples.glob("*/*"))
    together = imported(tmp_path, samples)
    assert len({page.id for page in together}) == len(together) == 248


def test_both_mineru_files_of_a_document_agree(shared, tmp_path):
    middle = imported(tmp_path, shared / "samples/mineru-middle/workflow_diagram_report_middle.json")
    listed = imported(
        tmp_path, shared / "samples/mineru-content-list/workflow_diagram_report_content_list.json"
    )
    for one, other in zip(middle, listed, strict=True):
        assert (one.width, one.height, one.size_known, other.size_known) == (595, 841, True, False)
        for a, b in zip(one.elements, other.elements, strict=True):
            assert a.category == b.category
            assert a.bbox == pytest.approx(b.bbox, abs=1.5)


def test_coco_keeps_its_names_and_gains_an_order(tmp_path):
    Image.new("L", (100, 200)).save(tmp_path / "a.png")
    first, empty = imported(tmp_path, written(tmp_path / "c.json", coco(["a.png", "b.png"])))
    assert (first.id, first.doc_type, first.width, first.height, first.ordered) == (
        "a",
        "menu",
        100,
        200,
        True,
    )
    assert regions(first) == MENU
    assert (first.image, empty.image, empty.elements) == (str(tmp_path / "a.png"), None, [])


def test_coco_as_converters_write_it(tmp_path):
    loose = coco(
        categories=[{"id": 7.0, "name": " Entre\u0301e"}],
        annotations=[{"image_id": 0.0, "category_id": 7, "bbox": ["10", "60", "80.0", 30]}],
    )
    file = written(tmp_path / "c.JSON", "\ufeff" + json.dumps(loose, indent=1).replace("\n", "\r\n"))
    assert regions(imported(tmp_path, file)[0]) == [("entr\u00e9e", 10, 60, 80, 30)]


def test_categories_can_be_renamed_and_dropped(tmp_path):
    file = written(tmp_path / "c.json", coco())
    (page,) = imported(tmp_path, file, "--rename", "Course Name=heading", "--drop", "dish")
    assert regions(page) == [("heading", 10, 10, 80, 20)]
    assert "did you mean 'dish'" in refusal(tmp_path, file, "--drop", "dishes")


@pytest.mark.parametrize(
    ("names", "options", "docs"),
    [
        (["a_01.png", "a_02.png", "b-page3.png", "c.png"], [], ["a", "a", "b", "c"]),
        (["scan_1.png", "scan_2.png", "scan_3.png"], [], ["scan_1", "scan_2", "scan_3"]),
        (["x_jpg.rf.0a.jpg", "x_jpg.rf.1b.jpg", "y.jpg", "z.jpg"], [], ["x", "x", "y", "z"]),
        (
            ["1-north.png", "2-north.png", "1-south.png"],
            ["--doc-pattern", r"\d-(\w+)"],
            ["north", "north", "south"],
        ),
    ],
)
def test_documents_are_told_from_names(tmp_path, names, options, docs):
    assert [
        page.doc for page in imported(tmp_path, written(tmp_path / "c.json", coco(names)), *options)
    ] == docs


def yolo_set(root, labels="1 0.5 0.375 0.8 0.15\n0 0.1 0.05 0.9 0.05 0.9 0.15 0.1 0.15\n"):
    written(root / "data.yaml", "names:\n  0: Course Name\n  1: Dish\n")
    written(root / "README.txt", "not labels")
    (root / "images/train").mkdir(parents=True)
    Image.new("L", (100, 200)).save(root / "images/train/a.PNG")
    return written(root / "labels/train/a.txt", labels)


@pytest.mark.parametrize("given", ["", "data.yaml", "labels", "labels/train/a.txt"])
def test_yolo_from_any_of_its_paths(tmp_path, given):
    yolo_set(tmp_path / "set")
    (page,) = imported(tmp_path, tmp_path / "set" / given)
    assert (page.id, page.width, page.height, regions(page)) == ("a", 100, 200, MENU)


def test_yolo_as_saved_on_windows_beside_a_turned_photo(tmp_path):
    written(tmp_path / "set/classes.txt", "\ufeffCourse Name\r\nDish\r\n\r\n")
    written(tmp_path / "set/a.txt", "\ufeff1\t0.5 0.375 0.8 0.15 0.93\r\n\r\n0 0.5 0.1 0.8 0.1\r\n")
    exif = Image.Exif()
    exif[274] = 6
    Image.new("L", (200, 100)).save(tmp_path / "set/a.jpg", exif=exif)
    assert regions(imported(tmp_path, tmp_path / "set")[0]) == MENU


def test_yolo_without_images_says_that_the_size_is_assumed(tmp_path):
    yolo_set(tmp_path)
    (tmp_path / "images/train/a.PNG").unlink()
    assert not imported(tmp_path, tmp_path / "labels")[0].size_known
    (page,) = imported(tmp_path, tmp_path / "labels", "--page", 100, 200)
    assert page.size_known
    assert regions(page) == MENU


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("2 0.5 0.5 0.1 0.1", "class 2 has no name"),
        ("0 50 50 10 10", "from 0 to 1"),
        ("0 0,5 0,5 0,1 0,1", "field 2 is not a number"),
        ("0 nan 0.5 0.1 0.1", "not a number"),
        ("0 0.5 0.5", "four numbers"),
    ],
)
def test_a_bad_yolo_line_is_named(tmp_path, line, cause):
    yolo_set(tmp_path, f"0 0.5 0.5 0.1 0.1\n\n{line}\n")
    message = refusal(tmp_path, tmp_path)
    assert "a.txt: line 3" in message
    assert cause in message


def test_page_xml_keeps_its_order_and_places_the_rest(tmp_path):
    body = """<ReadingOrder><OrderedGroup id="g">
      <RegionRefIndexed index="10" regionRef="top"/><RegionRefIndexed index="9" regionRef="cell"/>
    </OrderedGroup></ReadingOrder>
    <SeparatorRegion id="rule"><Coords points="10,40 90,40"/></SeparatorRegion>
    <TextRegion id="top" type="page-number"><Coords points="10,10 90,12 88,30 10,30"/></TextRegion>
    <TableRegion id="low"><Coords><Point x="10" y="60"/><Point x="90" y="90"/></Coords>
      <TextRegion id="cell"><Coords points="10,60 20,70"/></TextRegion></TableRegion>"""
    (page,) = imported(tmp_path, written(tmp_path / "p.XML", page_xml(body)))
    assert regions(page) == [
        ("table", 10, 60, 80, 30),
        ("page_number", 10, 10, 80, 20),
        ("separator", 10, 40, 80, 0),
    ]


def test_alto_blocks_groups_margins_and_links(tmp_path):
    def at(top):
        return f'HPOS="-1.5" VPOS="{top}" WIDTH="80" HEIGHT="10"'

    text = f"""<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">
    <Tags><LayoutTag ID="t" LABEL="Headline"/></Tags><Layout><Page ID="p" WIDTH="100" HEIGHT="200">
    <TopMargin><TextBlock ID="h" {at(0)}/></TopMargin><PrintSpace>
      <ComposedBlock ID="story" {at(20)}><TextBlock ID="a" TAGREFS="t" {at(20)}/>
        <TextBlock ID="b" IDNEXT="a"><TextLine {at(40)}/><TextLine {at(50)}/></TextBlock></ComposedBlock>
      <ComposedBlock ID="c" TYPE="table" {at(80)}><TextBlock ID="cell" {at(80)}/></ComposedBlock>
    </PrintSpace></Page></Layout></alto>"""
    (page,) = imported(tmp_path, written(tmp_path / "a.xml", text))
    found = [(category, y, height) for category, _, y, _, height in regions(page)]
    assert found == [("header", 0, 10), ("text", 40, 20), ("table", 80, 10), ("heading", 20, 10)]


def test_a_mineru_folder_gives_each_page_once(tmp_path):
    parts = [
        {"type": "image_body", "bbox": [10, 30, 90, 80]},
        {"type": "image_caption", "bbox": [10, 82, 90, 90]},
    ]
    page = {
        "page_idx": 0,
        "page_size": [100, 200],
        "para_blocks": [{"type": "image", "bbox": [10, 30, 90, 80], "blocks": parts}],
        "discarded_blocks": [{"type": "discarded", "bbox": [10, 5, 90, 10]}],
    }
    written(tmp_path / "run/x_middle.json", {"pdf_info": [page]})
    written(tmp_path / "run/x_model.json", [{"layout_dets": []}])
    written(tmp_path / "run/x_layout.pdf", "never opened")
    entry = {"type": "text", "text_level": 1, "bbox": [100, 100, 900, 200], "page_idx": 0}
    listed = written(tmp_path / "run/x_content_list.json", [entry])
    (found,) = imported(tmp_path, tmp_path / "run")
    assert regions(found) == [("header", 10, 5, 80, 5), ("image", 10, 30, 80, 50), ("caption", 10, 82, 80, 8)]
    assert regions(imported(tmp_path, listed)[0]) == [("title", 10, 20, 80, 20)]


def test_docling_in_either_origin(tmp_path):
    def item(ref, label, top, bottom, origin="TOPLEFT", children=()):
        box = {"l": 10, "t": top, "r": 90, "b": bottom, "coord_origin": origin}
        links = [{"$ref": child} for child in children]
        return {"self_ref": ref, "label": label, "prov": [{"page_no": 1, "bbox": box}], "children": links}

    document = {
        "schema_name": "DoclingDocument",
        "body": {"self_ref": "#/body", "children": [{"$ref": "picture"}, {"$ref": "head"}]},
        "texts": [
            item("head", "section_header", 190, 170, "BOTTOMLEFT"),
            item("axis", "text", 50, 55),
            item("legend", "caption", 92, 98),
        ],
        "pictures": [item("picture", "picture", 40, 90, children=["axis", "legend", "picture"])],
        "pages": {"1": {"size": {"width": 100, "height": 200}}},
    }
    (page,) = imported(tmp_path, written(tmp_path / "d.json", document))
    assert regions(page) == [
        ("image", 10, 40, 80, 50),
        ("caption", 10, 92, 80, 6),
        ("heading", 10, 10, 80, 20),
    ]


def annotated(**fields):
    return coco(annotations=[{"image_id": 0, "category_id": 7, "bbox": [0, 0, 1, 1]} | fields])


LAUGHS = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '{\n"images": [],\n"annotations": [,]}', "line 3"),
        ("a.json", '{\n"images": [', "line 2"),
        ("a.json", "[" * 100_000, "recursion"),
        ("a.json", {"hello": 1}, "not COCO"),
        ("a.json", annotated(bbox=[1, 2, 3]), "annotations[0].bbox"),
        ("a.json", annotated(bbox=[1, 2, -3, 4]), "negative"),
        ("a.json", annotated(bbox=["nan", 2, 3, 4]), "not finite"),
        ("a.json", annotated(image_id=5), "no image has the id 5"),
        ("a.json", annotated(category_id=5), "no category has the id 5"),
        ("a.json", coco(images=coco()["images"] * 2), "share the id 0"),
        ("a.json", coco(annotations=annotated()["annotations"] * 2001), "the limit is 2000"),
        ("a.xml", page_xml("<TextRegion>"), "line 5"),
        ("a.xml", page_xml('<TextRegion><Coords points="1,2 x,4"/></TextRegion>'), "line 4: TextRegion"),
        ("a.xml", page_xml("").replace('imageWidth="100"', ""), "line 3: Page: imageWidth is missing"),
        ("a.xml", page_xml("").replace('imageWidth="100"', 'imageWidth="0"'), "0 x 200"),
        ("a.xml", page_xml("&e;", '<!DOCTYPE PcGts [<!ENTITY e "text">]>'), "entities are refused"),
        ("a.xml", page_xml("&e;", '<!DOCTYPE PcGts [<!ENTITY e SYSTEM "own.txt">]>'), "entities are refused"),
        ("a.xml", page_xml("&e9;", f'<!DOCTYPE PcGts [<!ENTITY e0 "ha">{LAUGHS}]>'), "entit"),
        ("a.pptx", "text", "not a readable PPTX"),
        ("a.pdf", "%PDF-1.4 cut short", "not a readable PDF"),
        ("a.yaml", "names: [a\nb: c", "line 2"),
        ("a.docx", "text", "not COCO"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_bad_file_is_named_and_the_old_output_stays(tmp_path, name, content, cause):
    old = written(tmp_path / "out.jsonl", "earlier work")
    message = refusal(tmp_path, written(tmp_path / "good.json", coco()), written(tmp_path / name, content))
    assert name in message
    assert cause in message
    assert old.read_text() == "earlier work"


def test_bad_files_can_be_skipped_and_like_names_get_ids_of_their_own(tmp_path):
    for name, content in (("1.json", coco()), ("2.json", "{"), ("3.json", coco())):
        written(tmp_path / "in" / name, content)
    assert [page.id for page in imported(tmp_path, tmp_path / "in", "--skip-bad")] == ["a", "a~2"]


def test_an_input_is_never_the_output(tmp_path):
    file = written(tmp_path / "c.json", coco())
    assert "must end in .jsonl" in odl("import", file, "--doc-type", "menu", "-o", file).err
    assert "no such file" in refusal(tmp_path, tmp_path / "missing")
