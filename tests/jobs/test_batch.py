import gzip
import json
import random
import signal
import subprocess

import pytest
from jobs.running import command, killed_when, progress_bytes, two_ray_nodes
from PIL import Image

import odl_sdk
from odl_sdk import jobs
from odl_sdk.cli import main
from odl_sdk.jobs.layouts import layout_job

SMALL = {"doc_type": "slide", "elements": ["title", "text"]}
IMPOSSIBLE = {"doc_type": "slide", "elements": [{"id": "wide", "width": 5000}]}


def written(path, rows):
    path.write_text("".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows))
    return path


def batch(requests, folder, *words):
    return main(
        ["batch", str(requests), "-o", str(folder), *map(str, words or ("--seed", 7, "--workers", 1))]
    )


def rows_of(path):
    return list(map(json.loads, path.read_text().splitlines()))


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_rows_are_those_of_generate_batch_and_failures_stop_nothing(tmp_path, capsys):
    chance = random.Random(3)
    requests = [{"doc_type": "report", "count": chance.randint(1, 6)} for _ in range(200)]
    requests[5], requests[77], requests[199] = {"doc_type": "reprot"}, IMPOSSIBLE, "{not json"
    assert batch(written(tmp_path / "in.jsonl", requests), tmp_path) == 0
    expected = odl_sdk.generate_batch(requests, seed=7, errors="return")
    assert rows_of(tmp_path / "layouts.jsonl") == [
        {"row": row, **layout.to_dict()} for row, layout in enumerate(expected) if row not in (5, 77, 199)
    ]
    misspelt, impossible, broken = rows_of(tmp_path / "errors.jsonl")
    assert misspelt == {"row": 5, "error": "ConstraintError", "message": str(expected[5])}
    assert (impossible["row"], impossible["ids"], broken["row"]) == (77, ["wide"], 199)
    assert "197 of 200 rows" in capsys.readouterr().err


def test_a_row_keeps_its_own_id_and_seed(tmp_path):
    rows = [SMALL | {"id": "a", "seed": 12}, IMPOSSIBLE | {"id": 9}]
    assert batch(written(tmp_path / "in.jsonl", rows), tmp_path) == 0
    (row,) = rows_of(tmp_path / "layouts.jsonl")
    assert (row["id"], odl_sdk.Layout.from_dict(row)) == ("a", odl_sdk.generate(SMALL, seed=12))
    assert rows_of(tmp_path / "errors.jsonl")[0]["id"] == 9


def test_the_same_requests_in_any_kind_of_file_give_the_same_rows(tmp_path):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    requests = [
        {"doc_type": "slide", "elements": [{"id": "é", "category": "title"}, {"width": [None, 300.5]}]},
        {"doc_type": "report", "count": 3},
    ]
    lines = [json.dumps(request, ensure_ascii=False) for request in requests]
    (tmp_path / "plain.jsonl").write_text("\n".join(lines), encoding="utf-8")
    (tmp_path / "windows.JSONL").write_bytes("\r\n \r\n".join([*lines, ""]).encode("utf-8-sig"))
    (tmp_path / "packed.jsonl.GZ").write_bytes(gzip.compress("\n".join(lines).encode()))
    columns = {"doc_type": ["slide", "report"], "elements": [requests[0]["elements"], None]}
    as_pandas_does = {"count": [None, 3.0], "__index_level_0__": [4, 9]}
    parquet.write_table(pyarrow.table(columns | as_pandas_does), tmp_path / "typed.parquet")
    parquet.write_table(pyarrow.table({"request": lines}), tmp_path / "text.parquet")
    outputs = set()
    for path in list(tmp_path.iterdir()):
        assert batch(path, tmp_path / f"{path.name}.out") == 0
        outputs.add((tmp_path / f"{path.name}.out" / "layouts.jsonl").read_bytes())
    assert [output.count(b"\n") for output in outputs] == [2]


def test_a_row_in_another_encoding_fails_alone(tmp_path):
    row = json.dumps(SMALL | {"id": "café"}, ensure_ascii=False) + "\n"
    (tmp_path / "in.jsonl").write_bytes(row.encode("latin-1") + row.encode())
    assert batch(tmp_path / "in.jsonl", tmp_path) == 0
    assert [row["row"] for row in rows_of(tmp_path / "layouts.jsonl")] == [1]
    assert "UTF-8" in rows_of(tmp_path / "errors.jsonl")[0]["message"].upper()


@pytest.mark.parametrize("name", ["missing.jsonl", "empty.jsonl", "text.parquet", "text.jsonl.gz"])
def test_unreadable_input_is_named_and_nothing_is_written(tmp_path, capsys, name):
    if name != "missing.jsonl":
        written(tmp_path / name, [] if name == "empty.jsonl" else [SMALL])
    assert batch(tmp_path / name, tmp_path / "out") == 2
    assert name in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_job_that_made_nothing_fails_and_can_be_corrected(tmp_path):
    assert batch(written(tmp_path / "in.jsonl", [IMPOSSIBLE]), tmp_path) == 3
    assert batch(written(tmp_path / "in.jsonl", [[SMALL]]), tmp_path) == 2
    assert batch(written(tmp_path / "in.jsonl", [SMALL]), tmp_path) == 0
    assert not rows_of(tmp_path / "errors.jsonl")


def test_other_files_are_never_replaced(tmp_path):
    requests = written(tmp_path / "layouts.jsonl", [SMALL])
    before = contents(tmp_path)
    assert batch(requests, tmp_path) == 2
    assert contents(tmp_path) == before


def test_input_that_changes_under_a_job_stops_it(tmp_path):
    job = layout_job([written(tmp_path / "in.jsonl", [SMALL] * 2)])
    written(tmp_path / "in.jsonl", [SMALL])
    with pytest.raises(odl_sdk.DataError, match="changed"):
        jobs.run(job, tmp_path, workers=1)


def test_pages_are_rendered_with_pictures_from_beside_the_input(tmp_path):
    pytest.importorskip("reportlab")
    Image.new("RGB", (40, 40), (255, 0, 255)).save(tmp_path / "photo.png")
    page = {"doc_type": "slide", "elements": [{"id": "p", "category": "image", "x": 0, "y": 0, "aspect": 1}]}
    rows = [page | {"content": {"p": name}} for name in ("photo.png", "lost.png")]
    out = tmp_path / "out"
    assert (
        batch(written(tmp_path / "in.jsonl", rows), out, "--render", "png", "--height", 540, "--workers", 1)
        == 0
    )
    (row,) = rows_of(out / "layouts.jsonl")
    assert Image.open(out / row["file"]).getpixel((3, 3)) == (255, 0, 255)
    assert "lost.png" in rows_of(out / "errors.jsonl")[0]["message"]
    assert len(list((out / "pages").iterdir())) == 1


def test_a_killed_job_resumes_and_no_other_job_may(tmp_path, capsys):
    rows = [SMALL if number % 50 else "{" for number in range(6000)]
    requests, out = written(tmp_path / "in.jsonl", rows), tmp_path / "out"
    with killed_when(
        lambda: progress_bytes(out) > 200_000, "batch", requests, "-o", out, "--workers", 2
    ) as job:
        job.send_signal(signal.SIGSTOP)
        assert batch(requests, out, "--workers", 1) == 2
        assert "another process" in capsys.readouterr().err
    before = contents(out)
    assert "layouts.jsonl" not in before
    edited = written(tmp_path / "edited.jsonl", [SMALL, *rows[1:]])
    for path, words, cause in (
        (edited, ["--workers", 1], "input"),
        (requests, ["--seed", 1], "seed"),
        (requests, ["--render", "pdf"], "render"),
    ):
        assert batch(path, out, *words) == 2
        assert f"({cause} was" in capsys.readouterr().err
    assert contents(out) == before
    assert batch(requests, out, "--workers", 1) == 0
    seed = json.loads(before["job.json"])["seed"]
    assert batch(requests, tmp_path / "whole", "--seed", seed, "--workers", 1) == 0
    assert contents(out) == contents(tmp_path / "whole")


def test_a_resumed_job_does_each_row_once(tmp_path):
    def work(part, folder):
        if part.start == 30 and not seen.count("failed"):
            seen.append("failed")
            raise OSError("the disk is full")
        seen.extend(part.rows)
        return part.rows

    seen, gathered = [], []
    job = jobs.Job(range(201), 201, work, 3, lambda lines, _: gathered.extend(map(int, lines)), (), {})
    with pytest.raises(OSError, match="full"):
        jobs.run(job, tmp_path, workers=1)
    assert jobs.run(job, tmp_path, workers=1) == jobs.run(job, tmp_path, workers=1)
    assert seen == [*range(30), "failed", *range(30, 201)]
    assert gathered == list(range(201))


def test_a_killed_synth_resumes(tmp_path):
    pytest.importorskip("reportlab")
    words = [
        "synth",
        "--doc-type",
        "slide",
        "-n",
        "16",
        "--height",
        "200",
        "--seed",
        "2",
        "--workers",
        "1",
        "-o",
    ]
    with killed_when((tmp_path / "a" / "images" / "000001.png").exists, *words, tmp_path / "a"):
        pass
    assert not (tmp_path / "a" / "annotations.json").exists()
    assert main([*words, str(tmp_path / "a"), "--format", "yolo"]) == 2
    assert main([*words, str(tmp_path / "a")]) == main([*words, str(tmp_path / "b")]) == 0
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_ray_gives_the_same_files(tmp_path):
    pytest.importorskip("ray.data")
    requests = written(tmp_path / "in.jsonl", [SMALL, IMPOSSIBLE, IMPOSSIBLE] * 12)  # two datasets
    options = "--seed", 7, "--render", "pdf"
    with two_ray_nodes() as (address, environment):
        words = "batch", requests, *options, "-o", tmp_path / "ray", "--ray", address
        subprocess.run(command(*words), env=environment, check=True, timeout=300)
    assert batch(requests, tmp_path / "local", *options, "--workers", 1) == 0
    assert contents(tmp_path / "ray") == contents(tmp_path / "local")
