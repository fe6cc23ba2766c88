"""What an application that embeds the SDK relies on."""

import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import odl_sdk
from odl_sdk import Constraints, Element, Generator

REQUESTS = [
    {"doc_type": "newspaper"},
    {"doc_type": "slide", "count": 4, "margin": 30, "candidates": 2},
    {"doc_type": "academic", "elements": [{"category": "text", "width": 240, "height": 110}] * 10},
] * 15


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | environment
    )


def test_a_seed_gives_the_same_layout_alone_and_in_any_batch():
    layouts = odl_sdk.generate_batch(REQUESTS, seed=5)
    assert [
        odl_sdk.generate(r, seed=layout.seed) for r, layout in zip(REQUESTS, layouts, strict=True)
    ] == layouts
    for threads in (1, 3, 64):
        assert Generator(threads=threads).generate_batch(REQUESTS, seed=5) == layouts


def test_rounding_never_depends_on_a_rows_place_in_its_batch():
    layouts = odl_sdk.generate_batch([REQUESTS[0]] * 1000, seed=0)
    assert [odl_sdk.generate(REQUESTS[0], seed=layout.seed) for layout in layouts] == layouts


def test_batches_share_no_seeds_and_a_request_keeps_its_own():
    seeds = [layout.seed for seed in (0, 1, None) for layout in odl_sdk.generate_batch(REQUESTS, seed=seed)]
    assert len(set(seeds)) == len(seeds)
    assert max(seeds) < 2**53
    assert odl_sdk.generate_batch([REQUESTS[0] | {"seed": 9}])[0].seed == 9
    assert odl_sdk.generate(REQUESTS[0] | {"seed": 9}, seed=0).seed == 0
    assert odl_sdk.generate_batch([]) == []


def test_threads_share_a_generator():
    generator = Generator()
    with ThreadPoolExecutor(8) as pool:
        layouts = list(pool.map(lambda request: generator.generate(request, seed=3), REQUESTS))
    assert layouts == [generator.generate(request, seed=3) for request in REQUESTS]


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_other_processes_give_the_same_layouts(method):
    generator = Generator()
    expected = odl_sdk.generate_batch(REQUESTS, seed=1)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply(odl_sdk.generate_batch, [REQUESTS], {"seed": 1}) == expected
        assert pool.apply(generator.generate_batch, [REQUESTS], {"seed": 1}) == expected


@pytest.mark.skipif(os.name != "posix", reason="needs SIGINT")
def test_ctrl_c_stops_a_long_batch_and_leaves_the_generator_sound():
    code = """
import odl_sdk, os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
before = odl_sdk.generate({"doc_type": "exam"}, seed=1)
threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    odl_sdk.generate_batch([{"doc_type": "newspaper", "count": 256, "candidates": 256}] * 10000)
except KeyboardInterrupt:
    print(before == odl_sdk.generate({"doc_type": "exam"}, seed=1))
"""
    assert python(code).stdout == "True\n"


def test_requests_layouts_and_errors_pickle():
    request = Constraints("report", elements=[Element(id="a", width=(10, None)), "text"])
    layout = odl_sdk.generate(request)
    assert pickle.loads(pickle.dumps((request, layout))) == (request, layout)
    error = pickle.loads(pickle.dumps(odl_sdk.UnsatisfiableError("no", ["a"], proved=True)))
    assert (str(error), error.ids, error.proved) == ("no", ["a"], True)


def test_numpy_numbers_and_letter_case_make_no_difference():
    plain = {
        "doc_type": "report",
        "page": [600, 800],
        "count": 3,
        "gap": 2.5,
        "elements": [{"category": "text", "x": 0.5}],
    }
    fancy = {
        "doc_type": np.str_("Report"),
        "page": np.array([600, 800]),
        "count": np.int8(3),
        "gap": np.float64(2.5),
        "elements": ({"category": "TEXT", "x": np.float32(0.5)},),
        "ordered": np.False_,
        "keep_out": np.zeros((0, 4)),
    }
    assert odl_sdk.generate(fancy, seed=np.uint64(4)) == odl_sdk.generate(plain, seed=4)


def test_a_request_is_left_as_it_was():
    request = Constraints("REPORT", "a4", [Element(), "text"])
    before = pickle.dumps(request)
    odl_sdk.generate(request)
    assert pickle.dumps(request) == before


def test_generating_is_silent_and_light():
    code = """
import gc, sys, odl_sdk
odl_sdk.generate({"doc_type": "slide"})
gc.collect()
heavy = {"torch", "transformers", "scipy", "onnxruntime", "odl_sdk.reading", "odl_sdk.training"}
assert heavy.isdisjoint(sys.modules)
"""
    result = python(code)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@pytest.mark.parametrize("isa", ["portable", "avx2"])
def test_each_instruction_set_decodes_alike(isa):
    request = {"doc_type": "academic", "count": 3, "seed": 0, "temperature": 0}
    code = f"import odl_sdk; print(odl_sdk.generate({request})['e0'].x)"
    result = python(code, ODL_ISA=isa)
    if "does not run" in result.stderr:
        pytest.skip(f"this processor has no {isa}")
    assert float(result.stdout) == pytest.approx(float(python(code).stdout), abs=3)
