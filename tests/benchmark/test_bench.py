"""That the benchmark does the work it names. Nothing here judges a time."""

import pytest
from msgspec.structs import replace

from odl_sdk import generate_batch
from odl_sdk.benchmark.peers import MOST_WEIGHTS, PeerShape, ctranslate2_writer, transformers_writer
from odl_sdk.benchmark.timing import Times
from odl_sdk.cli import main
from odl_sdk.model_folder import SHIPPED, read_config
from odl_sdk.pages import Page, write_pages


def bench(capsys, *words):
    """The rows of the printed table."""
    assert main(["bench", *words, "--effort", "0.01"]) == 0
    lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("|")]
    headings, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return [dict(zip(headings, row, strict=True)) for row in rows]


@pytest.mark.parametrize("parameters", [2_000_000, 3_134_548, 4_900_000, 50_000_000])
def test_the_peer_has_our_weights_up_to_the_cap(parameters):
    shape = PeerShape.like(replace(read_config(SHIPPED), parameters=parameters))
    assert 0.97 <= shape.weights / min(parameters, MOST_WEIGHTS) <= 1


@pytest.mark.parametrize("make", [transformers_writer, lambda shape: ctranslate2_writer(shape, 2)])
def test_peers_sample_five_tokens_an_element(make):
    pages = make(PeerShape(width=64, heads=1, layers=1, feed_forward=64))(3, 4)
    assert [len(page) for page in pages] == [20] * 3
    assert pages[0] != pages[1]


def test_percentiles_are_by_nearest_rank():
    times = Times([float(n) for n in range(200, 0, -1)])
    assert (times.percentile(50), times.percentile(99), Times([1.0, 2.0]).percentile(99)) == (100, 198, 2)


def test_the_comparison_runs_every_engine(capsys):
    engines = {row["Engine"] for row in bench(capsys, "comparison") if row["Job"] == "12-element page"}
    assert engines >= {"odl_sdk", "CTranslate2 int8", "transformers generate", "Floor"}


def test_the_split_adds_up(capsys):
    for row in bench(capsys, "split"):
        shares = [int(cell.split()[-1][:-1]) for cell in row.values() if cell.endswith("%")]
        assert len(shares) == 3 and min(shares) >= 0 and 98 <= sum(shares) <= 102


def test_startup_is_measured_in_a_fresh_process(capsys):
    (row,) = bench(capsys, "startup")
    assert int(row["MiB"]) < 150


def test_the_grid_covers_every_task_on_given_pages(capsys, tmp_path):
    layouts = generate_batch([{"doc_type": "report", "count": 5}] * 6, seed=0)
    write_pages([Page.from_layout(layout, "") for layout in layouts], tmp_path / "pages.jsonl")
    rows = bench(capsys, "grid", "--sizes", "5", "--pages", str(tmp_path))
    tasks = ["Count only", "U-Cond", "C→S+P", "C+S→P", "Completion", "Refinement", "Mixed"]
    assert [(row["Elements"], row["Request"]) for row in rows] == [("5, real", task) for task in tasks]


@pytest.mark.parametrize("words", [["gird"], ["--effort", "0"], ["--sizes", "999"], ["--device", "gpu"]])
def test_bad_options_are_refused(capsys, words):
    assert main(["bench", *words]) == 2
    assert not capsys.readouterr().out
