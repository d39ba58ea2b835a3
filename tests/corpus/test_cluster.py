"""On a real cluster of processes, on loopback."""

import functools
import os
import pickle
import sys
from pathlib import Path

import pytest

from fewlabel import ClusterError, InputError, Tagger
from fewlabel.cli import main
from fewlabel.corpus import cluster, sharding
from fewlabel.tagger.learning import hmms
from tests.language import as_columns, sample

distributed = pytest.importorskip("distributed")

TRAIN, RAW = sample(80, seed=1), sample(5000, seed=2)[0]


@pytest.fixture(scope="module")
def client():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": None,
        "silence_logs": 60,
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as local, local.get_client() as client:
        yield client


@pytest.fixture(autouse=True)
def many_shards(monkeypatch):
    monkeypatch.setattr(sharding, "SHARD_CHARACTERS", 9000)


def test_a_cluster_gives_the_model_of_threads_though_a_worker_is_killed(client, tmp_path):
    def arm(mark):
        def dying(count, *arguments):
            if not Path(mark).exists():
                Path(mark).touch()
                os.kill(os.getpid(), 9)
            return count(*arguments)

        hmms._expect_run = functools.partial(dying, hmms._expect_run)

    X = [[(word, str(word.istitle())) for word in row] for row in TRAIN[0]]
    before = set(client.run(os.getpid).values())
    client.run(arm, str(tmp_path / "killed"))
    on_cluster = Tagger(word_lists={"days": ["today"]}).fit(X, TRAIN[1], raw=RAW, scheduler=client)
    client.wait_for_workers(2)
    assert (tmp_path / "killed").exists() and set(client.run(os.getpid).values()) != before
    assert on_cluster.n_iter_ == 2
    on_cluster.save(tmp_path / "cluster")
    Tagger(word_lists={"days": ["today"]}).fit(X, TRAIN[1], raw=RAW).save(tmp_path / "threads")
    assert (tmp_path / "cluster").read_bytes() == (tmp_path / "threads").read_bytes()
    assert pickle.loads(pickle.dumps(on_cluster)).predict(X) == on_cluster.predict(X)


def test_the_command_takes_an_address(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train").write_text(as_columns(*TRAIN))
    Path("raw").write_text("\n".join(map(" ".join, RAW[:600])))
    command = ["train", "train", "--raw", "raw", "--method", "jess-cm", "-o"]
    assert main([*command, "cluster", "--scheduler", client.scheduler.address]) == main([*command, "threads"]) == 0
    assert Path("cluster").read_bytes() == Path("threads").read_bytes()


def test_workers_must_share_the_folder_and_the_code(client, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"cannot read and write .* --work-dir"):
        cluster.Cluster(client, tmp_path / "only here")
    monkeypatch.setattr(cluster, "code_digest", lambda: "another")
    with pytest.raises(InputError, match="lacks this version"):
        cluster.Cluster(client, tmp_path)


def test_a_scheduler_without_workers_is_an_error(monkeypatch):
    monkeypatch.setattr(cluster, "_TIMEOUT", 0.3)
    empty = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with empty, pytest.raises(ClusterError, match="no Dask scheduler with a worker"):
        Tagger().fit(*TRAIN, raw=RAW, scheduler=empty.scheduler_address)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"'\.\[cluster\]'"):
        Tagger().fit(*TRAIN, raw=RAW, scheduler="never reached")
