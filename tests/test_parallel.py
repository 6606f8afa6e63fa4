import os
import random
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from indicant import InputError, RuleSet, simplify
from indicant.examples import example_path
from indicant.hdc import FactMemory
from indicant.parallel import spread
from tests.oracle import random_policy, random_rule


def rules(seed, count):
    generator = random.Random(seed)
    return "".join(f"r{n} = {random_rule(generator, list('abcdefgh'), 14)}\n" for n in range(count))


def batch(here, counts):
    names = [here(f"f{n}.rules", rules(n, count)) for n, count in enumerate(counts)]
    return [names[0], here("bad.rules", "x = a &\n"), "absent.rules", *names[1:]]


def outcome(result, folder):
    written = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
    return result.status, result.out, re.sub(r"[\d.]+ s\n", "\n", result.err), written


@pytest.mark.parametrize("counts", [(5, 9, 7), (5, 200, 7)], ids=["even", "one outweighs the rest"])
def test_two_jobs_write_and_say_what_one_does_and_a_bad_file_stops_nothing(cli, here, counts):
    files, facts = batch(here, counts), here("facts.txt", "a -> b\n")
    one, two = (outcome(cli("simplify", *files, "-o", j, "--assume", facts, "--jobs", j), j) for j in "12")
    assert one == two
    status, _, said, written = two
    assert status == 2 and "bad.rules:1:" in said and "absent.rules: cannot read" in said and len(written) == 3


def test_the_rules_of_one_set_are_spread():
    given = RuleSet.parse(random_policy(random.Random(0), rules=700)[0])
    assert given.literals > 2000
    assert simplify(given, jobs=2).to_text() == simplify(given).to_text() != given.to_text()


def test_questions_are_spread(monkeypatch):
    monkeypatch.setattr("indicant.hdc.memory._QUESTIONS_A_SHARE", 5)
    memory = FactMemory.read(example_path("family.tsv")).corrupted(0.2)
    memory.learn(example_path("family.examples"))
    questions = [f"[{name}] / father / ^father" for name in memory.entities]
    questions += ["[Nobody] / father", "what?", "Who shares a mother with Phobos?"]
    one, two = ([reply.to_json() for reply in memory.ask_all(questions, jobs=jobs)] for jobs in (1, 2))
    assert one == two and one[-1]["answers"] and "error" in one[-2]


def test_a_batch_prints_the_same(cli, here):
    questions = here("q.txt", "[Ares] / mother\n[Nobody] / mother\nwhat?\n" * 700)
    one, two = (
        cli("ask", Path(__file__).parent / "saved/family-1.memory", "--batch", questions, "-j", j) for j in "12"
    )
    assert one == two and one.status == 2 and "2,100 questions, 700 answered" in one.err


def test_seeds_are_spread(cli):
    arguments = "learn", example_path("churn.csv"), "--target", "left"
    one, two = (cli(*arguments, "--seeds", 3, "-o", f"{j}.model", "--jobs", j) for j in "12")
    assert (one.out, one.err) == (two.out, two.err) and "mean of 3 seeds" in one.err
    assert Path("1.model").read_bytes() == Path("2.model").read_bytes() and one.out == cli(*arguments).out


def test_refusals(cli, here):
    assert "jobs must be" in cli("simplify", *batch(here, [1]), "-o", "out", "--jobs", 0).err
    assert "no Dask scheduler" in cli("simplify", "f0.rules", "--scheduler", "tcp://127.0.0.1:none").err
    with pytest.raises(InputError, match="worker process was killed"):
        list(spread(os._exit, [1, 1], 2))


@pytest.fixture
def dask(tmp_path):
    """A scheduler and two workers on loopback, started as the manual says. The workers cannot see our folder."""
    from distributed import Client

    def start(*arguments):
        common = "--scheduler-file", away / "scheduler.json", "--host", "127.0.0.1", "--no-dashboard"
        command = [sys.executable, "-m", "dask", *arguments, *common, "--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen(command, cwd=away, stderr=subprocess.DEVNULL)

    (away := tmp_path / "away").mkdir()
    processes = [start("scheduler", "--port", "0")]
    processes += [start("worker", "--no-nanny", "--nthreads", threads) for threads in "12"]
    try:
        with Client(scheduler_file=str(away / "scheduler.json"), set_as_default=False, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, processes[0]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def when_busy(client, act):
    """Once some tasks are done, act on the process of a worker that is in the middle of a task."""

    def watch():
        for _ in range(3000):
            busy = [worker for worker, tasks in client.processing().items() if tasks]
            if busy and any(client.run(lambda dask_worker: dask_worker.state.executed_count > 1).values()):
                act(pids[busy[0]])
                return
            time.sleep(0.01)

    pids = client.run(os.getpid)
    (thread := threading.Thread(target=watch)).start()
    return thread


def test_nothing_is_lost_when_a_worker_is_killed(cli, here, dask):
    (client, _), files = dask, batch(here, [60] * 14 + [600])  # the last has its rules spread
    killer = when_busy(client, lambda pid: os.kill(pid, signal.SIGKILL))
    far = cli("simplify", *files, "-o", "far", "--scheduler", client.scheduler.address)
    killer.join()
    assert len(client.nthreads()) == 1
    assert outcome(far, "far") == outcome(cli("simplify", *files, "-o", "near"), "near")
    arguments = "learn", example_path("churn.csv"), "--target", "left", "--seeds", 2
    assert cli(*arguments, "--scheduler", client.scheduler.address) == cli(*arguments)
    assert all(client.run(lambda: "indicant.learners.tables" in sys.modules).values())


def test_a_lost_scheduler_is_a_clear_error(cli, here, dask):
    (client, scheduler), files = dask, batch(here, [60] * 14)
    killer = when_busy(client, lambda _: scheduler.kill())
    result = cli("simplify", *files, "-o", "far", "--scheduler", client.scheduler.address)
    killer.join()
    assert result.status == 2 and "scheduler" in result.err.splitlines()[-1] and "Traceback" not in result.err
