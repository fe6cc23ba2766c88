import os
import shutil
import socket
import subprocess
import sys

import pytest
import torch

from odl_sdk import Generator
from odl_sdk.pages import write_pages
from odl_sdk.training.publish import publishing
from odl_sdk.training.workspace import working_in

LONGER = ("--steps", 30, "--replay", 0.25)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def exported(tiny, tmp_path):
    """A model folder with a graph and a user's note in it."""
    folder = shutil.copytree(tiny, tmp_path / "model")
    (folder / "backbone.onnx").write_text("of the old weights")
    (folder / "notes.txt").write_text("mine")
    return folder


def test_a_killed_run_harms_nothing_and_resumes_to_the_same_model(
    words, train, exported, menus, tmp_path, capsys
):
    old, workspace = contents(exported), tmp_path / "model.training"
    threads = {"OMP_NUM_THREADS": str(torch.get_num_threads())}
    command = [sys.executable, "-m", "odl_sdk", *words(exported, *LONGER)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | threads) as process:
        assert any(line.startswith("step 20:") for line in process.stderr)  # it is about to save its state
        process.kill()
    assert contents(exported) == old

    write_pages(menus(39), tmp_path / "other.jsonl")
    assert train(exported, *LONGER, pages=tmp_path / "other.jsonl") == 2
    assert "differs in: pages" in capsys.readouterr().err
    assert train(exported, *LONGER, "--augment", 0) == 2
    assert "differs in: augment" in capsys.readouterr().err
    shutil.copytree(workspace, tmp_path / "restarted.training")

    assert train(exported, *LONGER) == 0
    assert "step 10:" not in capsys.readouterr().err
    assert train(tmp_path / "unbroken", *LONGER) == 0
    assert contents(exported) == contents(tmp_path / "unbroken")
    assert contents(tmp_path / "model.previous") == old
    assert not workspace.exists()
    assert train(tmp_path / "restarted", "--restart") == 0


def test_two_processes_train_one_model(words, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launcher = [
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    command = [sys.executable, "-m", *launcher, "-m", "odl_sdk", *words(tmp_path / "m", "--steps", 20)]
    loopback = {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0", "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | loopback)
    assert done.returncode == 0, done.stderr
    first, second = (float(line.split()[-1]) for line in done.stderr.splitlines() if line.startswith("step "))
    assert second < first
    assert len(done.stdout.splitlines()) == 1
    assert "menu" in Generator(tmp_path / "m").doc_types


def test_a_failure_while_publishing_leaves_all_as_it_was(exported, tmp_path):
    old = contents(exported)
    with pytest.raises(OSError, match="disk full"), publishing(exported) as folder:
        (folder / "config.json").write_text("{")
        raise OSError("disk full")
    assert contents(exported) == old
    assert list(tmp_path.iterdir()) == [exported]


def test_no_earlier_model_is_ever_overwritten(exported, tiny, tmp_path):
    old = contents(exported)
    for _ in range(2):
        with publishing(exported) as folder:
            shutil.copytree(tiny, folder, dirs_exist_ok=True)
    assert contents(tmp_path / "model.previous") == old
    assert contents(tmp_path / "model.previous2") == contents(exported) == contents(tiny)


@pytest.mark.parametrize("name", ["m", "m.training"])
def test_a_folder_of_other_things_is_left_alone(train, tmp_path, name):
    (tmp_path / name).mkdir()
    (tmp_path / name / "config.json").write_text("{}")
    (tmp_path / name / "game.state").write_text("mine")
    assert train(tmp_path / "m", "--restart") == 2
    assert contents(tmp_path / name) == {"config.json": b"{}", "game.state": b"mine"}


def test_the_starting_model_is_never_the_output(train, exported, capsys):
    assert train(exported, "--from", exported) == 2
    assert "the model to start from" in capsys.readouterr().err


def test_two_runs_cannot_share_an_output(train, tmp_path, capsys):
    with working_in(tmp_path / "m.training", {}, restart=False):
        assert train(tmp_path / "m") == 2
    assert "another run" in capsys.readouterr().err
