"""A large folder is read on several cores, with the same results as on one, whatever befalls a worker."""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

import memgraph_widget as mg
from memgraph_widget.readers import following, workers
from memgraph_widget.readers.formats import registered

pytestmark = pytest.mark.filterwarnings("ignore::memgraph_widget.base.errors.ProblemWarning")
TABLES = ("agents", "events", "deliveries", "tool_calls", "model_calls", "memories", "runs", "problems")


@pytest.fixture
def started(monkeypatch):
    """Any two files count as a large folder. The list gets each worker's process."""
    processes, popen = [], subprocess.Popen

    def start(*arguments, **options):
        processes.append(popen(*arguments, **options))
        return processes[-1]

    monkeypatch.setenv(workers.SETTING, "2")
    monkeypatch.setattr(workers, "_FILES_IN_SHARE", 0.1)
    monkeypatch.setattr(subprocess, "Popen", start)
    return processes


@pytest.fixture
def taken(started, monkeypatch):
    """The workers finish before this process begins. The list gets the name of each input that they read."""
    names, as_ready, take_over = [], workers._as_ready, following.Followed.take_over

    def after_the_workers(inputs, arrivals):
        for thread in threading.enumerate():
            if thread.name == "memgraph-worker":
                thread.join()
        return as_ready(inputs, arrivals)

    def record(original, copy):
        names.append(original.origin.name)
        take_over(original, copy)

    monkeypatch.setattr(workers, "_as_ready", after_the_workers)
    monkeypatch.setattr(following.Followed, "take_over", record)
    return names


def tables_in(folder, count=4):
    for number in range(count):
        row = {"from": f"agent{number}", "to": "lead", "text": f"Report {number}"}
        (folder / f"{number}.jsonl").write_text(f"{json.dumps(row)}\n" * 2)
        os.utime(folder / f"{number}.jsonl", (1000 - number, 1000 - number))
    return folder


def assert_as_on_one_core(graph, source, monkeypatch):
    monkeypatch.setenv(workers.SETTING, "0")
    alone = mg.load(source)
    for table in TABLES:
        assert_frame_equal(getattr(graph, table), getattr(alone, table))


def test_every_sample_file_reads_the_same_in_a_worker(shared_data, taken, monkeypatch):
    folders = [each for each in sorted(shared_data.iterdir()) if each.is_dir() and each.name != "collegemsg"]
    monkeypatch.setenv(workers.SETTING, "1")
    graph = mg.load(folders)
    assert len(taken) > 150 and graph.runs.format.nunique() > 25
    assert_as_on_one_core(graph, folders, monkeypatch)


def test_what_a_worker_read_is_followed_and_its_faults_are_reported(tmp_path, taken, started, monkeypatch):
    (tables_in(tmp_path) / "broken.json").write_text('{"from": ')
    graph = mg.load(tmp_path)
    assert len(taken) == 5 and len(started) == 2
    assert graph.problems.cause.tolist() == ["invalid_json"] and not graph.refresh()
    with (tmp_path / "2.jsonl").open("a") as file:
        file.write('{"from": "lead", "to": "agent2", "text": "Thanks"}\n')
    (tmp_path / "new.csv").write_text("from,to\nlead,agent0\n")
    assert graph.refresh() and len(graph.events) == 10
    assert len(started) == 2, "one new file is no work for a worker"
    assert_as_on_one_core(graph, tmp_path, monkeypatch)


@pytest.mark.parametrize(
    "program",
    [
        "raise SystemExit(1)",
        "import time; time.sleep(600)",
        "print('Welcome!', flush=True); import time; time.sleep(600)",
    ],
)
def test_a_worker_that_fails_or_hangs_costs_nothing_and_is_ended(program, tmp_path, started, monkeypatch):
    monkeypatch.setattr(workers, "_PROGRAM", program)
    graph = mg.load(tables_in(tmp_path))
    assert len(started) == 2 and all(each.returncode is not None for each in started)
    assert_as_on_one_core(graph, tmp_path, monkeypatch)


def test_an_interrupt_ends_the_workers_and_their_threads(tmp_path, started, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(following.Followed, "read", interrupt)
    with pytest.raises(KeyboardInterrupt):
        mg.load(tables_in(tmp_path))
    assert len(started) == 2 and all(each.returncode is not None for each in started)
    deadline = time.monotonic() + 30
    while any(each.name == "memgraph-worker" for each in threading.enumerate()):
        assert time.monotonic() < deadline


def test_this_process_takes_the_newest_file_first_since_it_may_grow(tmp_path, started, monkeypatch):
    order, read_anew = [], following.Followed._read_anew
    monkeypatch.setattr(workers, "_PROGRAM", "pass")
    monkeypatch.setattr(
        following.Followed, "_read_anew", lambda each: (order.append(each.origin.run), read_anew(each))
    )
    assert mg.load(tables_in(tmp_path)).runs.index.tolist() == order == ["0", "1", "2", "3"]


def test_a_worker_imports_nothing_from_the_folder_of_logs(tmp_path, taken, monkeypatch):
    for name in ("sitecustomize", "random", "pickle"):
        (tables_in(tmp_path) / f"{name}.py").write_text("open('imported', 'w')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", ".", *sys.path])  # As in a notebook.
    mg.load("*.jsonl")
    assert len(taken) == 4 and not (tmp_path / "imported").exists()


@pytest.mark.parametrize(("name", "value"), [("_IMPORTED_AT", 0), ("_FOLDER", Path("/older/copy/readers"))])
def test_a_worker_with_other_code_than_ours_reads_nothing_and_says_why(
    name, value, tmp_path, taken, monkeypatch, caplog
):
    monkeypatch.setattr(workers, name, value)
    with caplog.at_level("INFO", "memgraph_widget"):
        assert len(mg.load(tables_in(tmp_path)).events) == 8
    assert not taken and "Restart Python to use several cores" in caplog.text


@pytest.mark.parametrize("obstacle", ["setting", "own reader", "frozen", "small folder", "quota"])
def test_no_worker_starts_where_it_could_not_help(obstacle, tmp_path, started, monkeypatch):
    match obstacle:
        case "setting":
            monkeypatch.setenv(workers.SETTING, "0")
        case "own reader":
            monkeypatch.setitem(registered, "own", None)
            mg.register_reader("own", detect=lambda _: False, read=lambda _: [])
        case "frozen":
            monkeypatch.setattr(sys, "executable", "/opt/viewer")
        case "small folder":
            monkeypatch.setattr(workers, "_FILES_IN_SHARE", 600)
        case "quota":
            monkeypatch.delenv(workers.SETTING)
            monkeypatch.setattr(workers, "_CPU_QUOTA", tmp_path / ".cpu.max")
            workers._CPU_QUOTA.write_text("150000 100000\n")
    assert len(mg.load(tables_in(tmp_path)).events) == 8 and not started


def test_a_setting_that_is_no_number_is_refused_even_for_a_small_folder(tmp_path, monkeypatch):
    monkeypatch.setenv(workers.SETTING, "many")
    with pytest.raises(mg.MemoryGraphError, match="MEMGRAPH_WIDGET_WORKERS must be a whole number"):
        mg.load(tables_in(tmp_path))
