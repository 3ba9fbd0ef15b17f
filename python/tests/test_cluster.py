"""Fits on a real cluster of separate processes, on this machine alone."""

import logging
import os
import signal
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import threestar
from distributed import Client, LocalCluster, Status
from threestar import _partitions, _workers

# Each step waits for the scheduler, and a few show as much as many.
BRIEF = {"k": 4, "sweeps": 3}


@pytest.fixture(scope="module")
def cluster():
    cluster = LocalCluster(
        n_workers=3,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
        silence_logs=logging.CRITICAL,
    )
    # Dask drops a worker that is down 15 s after it died, as one that is killed again may be.
    patience = dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"})
    with patience, cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def client(cluster):
    """Fails a test that leaves anything on the cluster."""
    cluster.wait_for_workers(3, timeout=60)
    yield cluster

    def leftovers(dask_worker):
        return [*dask_worker.data, *Path(dask_worker.local_directory).glob("threestar-*/*/*")]

    deadline = time.monotonic() + 20
    while any((left := cluster.run(leftovers)).values()):
        assert time.monotonic() < deadline, left
        time.sleep(0.05)


def assert_same(found, expected):
    assert found.ids() == expected.ids() and found.k == expected.k
    assert threestar.evaluate(found, expected)["error"] < 0.01
    for key in ("kind", "nodes", "edges", "weighted", "cleaning"):
        assert found.summary[key] == expected.summary[key]


@pytest.mark.parametrize("kind", ["graph", "directed", "bipartite"])
def test_a_frame_gives_the_answer_of_one_machine(client, kind):
    edges = threestar.generate_mmsb(900, 4, kind=kind, degree=40, weighted=True).edges.to_pandas()
    if kind == "directed":
        edges[["source", "target"]] = "n" + edges[["source", "target"]].astype(str)
    frame = dd.from_pandas(
        edges.sample(frac=1, random_state=0).reset_index(drop=True), npartitions=7
    )
    options = {} if kind == "graph" else {"kind": kind, **BRIEF}
    assert_same(threestar.fit(frame, client=client, **options), threestar.fit(edges, **options))


@pytest.mark.filterwarnings("ignore::threestar.InputWarning")
@pytest.mark.parametrize("extra", [[], [(0, 3, 1.0), (5, None, 1.0)]])
def test_partitions_are_read_as_one_table(client, graph, extra):
    """Without the `extra` rows each edge is listed both ways, and with them only in some shards."""
    once = graph.edges.to_pandas().assign(similarity=2.0)
    once = once.astype({"source": "Int64", "target": "Int64"})
    turned = once.rename(columns={"source": "target", "target": "source"})
    more = pd.DataFrame(extra, columns=once.columns).astype("Int64")
    edges = pd.concat([once, turned, more], ignore_index=True).astype({"similarity": float})
    edges = edges.assign(year=2020 + edges.index % 3).set_index("source")
    edges.to_parquet("parts", partition_cols=["year"])
    Path("parts/_temporary").mkdir()
    edges.to_parquet("parts/_temporary/part-0.parquet")
    expected = threestar.fit(edges, **BRIEF)
    assert threestar.inspect("parts")["cleaning"] == expected.summary["cleaning"]
    assert expected.summary["cleaning"]["mirrored"] == (not extra)
    for data in (str(Path("parts").resolve()), dd.from_pandas(edges, npartitions=3)):
        found = threestar.fit(data, client=client, **BRIEF)
        assert_same(found, expected)
        assert found.table("nodes")["strength"] == pytest.approx(
            expected.table("nodes")["strength"], rel=0.05
        )


def test_what_spark_leaves_beside_a_table_is_passed_over(client, graph):
    edges = graph.edges.to_pandas()
    parts = ["_id=1/part-0.parquet", "_id=2/part-1.parquet"]
    unfinished = ["_temporary/0/_id=1/part-0.parquet", ".spark-staging-7/part-0.parquet"]
    notes = ["_SUCCESS", "_spark_metadata/0", "_id=1/.part-0.parquet.crc", "_id=1/_started_7"]
    for name in parts + unfinished + notes:
        Path("parts", name).parent.mkdir(parents=True, exist_ok=True)
        Path("parts", name).write_text("v1")
    for at, name in enumerate(parts + unfinished):
        edges[at % 2 :: 2].to_parquet(Path("parts", name), index=False)
    for path in ("parts", "parts/*", "parts/**/*.parquet", "*/"):
        files = [Path(file.path) for file in _partitions._files(path)]
        assert files == [Path("parts", name).absolute() for name in parts]
    options = {"k": 4, "sweeps": 1, "columns": ["source", "target"]}
    found = threestar.fit("parts", client=client, output="out", **options)
    assert found.summary["edges"] == len(edges) and not found.summary["weighted"]
    assert Path("out/memberships.parquet").exists(), "the workers read it"


def test_local_moves_run_on_the_workers(client):
    edges = threestar.generate_lfr(27_000, mixing=0.2).edges
    found, expected = threestar.fit(edges, client=client), threestar.fit(edges)
    assert_same(found, expected)
    assert found.summary["start"] == "moves"
    assert found.summary["levels"] == expected.summary["levels"]


def test_workers_read_and_write_parquet(client):
    posts = pd.read_csv(Path(__file__).parents[2] / "examples/bookmarks.csv")
    for part, rows in enumerate(np.array_split(np.arange(len(posts)), 4)):
        posts.iloc[rows].to_parquet(f"part-{part}.parquet", row_group_size=100)
    options = {"tag_separator": "|", "labels": {"user": {"u7": "seven"}}}
    expected = threestar.fit(posts, **options)
    found = threestar.fit("part-*.parquet", client=client, output="out", **options)
    assert_same(found, expected)
    written = pd.read_parquet("out/memberships.parquet")
    pd.testing.assert_frame_equal(
        written, found.table().to_pandas().drop(columns="label"), check_dtype=False
    )
    suggested = threestar.load("out").suggest("seven")["suggestion"]
    assert suggested.tolist() == expected.suggest("seven")["suggestion"].tolist()

    expected.save("out")
    assert (
        not Path("out/memberships.parquet").exists()
        and len(list(Path("out/network").iterdir())) == 1
    )


@pytest.mark.parametrize(
    ("seconds", "lost", "step"),
    [(1000, 1, "save_if_due"), (0, 1, "save_if_due"), (0, 2, "fetch"), (0, 3, "save_if_due")],
    ids=["recomputed", "checkpointed", "both copies lost", "all lost"],
)
def test_a_lost_worker_costs_only_time(client, graph, monkeypatch, seconds, lost, step):
    victims = list(client.run(os.getpid).values())[:lost]
    original, calls = getattr(_workers.Workers, step), []

    def kill_in_mid_fit(workers, shards):
        if step == "save_if_due" or any(one.checkpoints for one in shards):
            calls.append(None)
            for pid in victims if len(calls) == 9 else []:
                os.kill(pid, signal.SIGKILL)
        return original(workers, shards)

    monkeypatch.setattr(_workers.Workers, step, kill_in_mid_fit)
    frame = dd.from_pandas(graph.edges.to_pandas(), npartitions=4)
    with dask.config.set({"threestar.checkpoint-seconds": seconds}):
        found = threestar.fit(frame, client=client, **BRIEF)
    assert len(calls) > 9 and not set(victims) & set(client.run(os.getpid).values())
    assert_same(found, threestar.fit(graph.edges, **BRIEF))


def set_status(dask_worker, status):
    # The memory monitor would resume it.
    dask_worker.memory_manager.memory_pause_fraction = False
    dask_worker.status = Status[status]


@contextmanager
def paused(client, workers):
    client.run(set_status, status="paused", workers=workers)
    while any(client.scheduler_info()["workers"][one]["status"] != "paused" for one in workers):
        time.sleep(0.01)
    yield
    client.run(set_status, status="running", workers=workers)


@contextmanager
def busy(client, workers):
    """Each has a queue of someone else's tasks, which go before the fit's."""
    pinned = {"pure": False, "priority": 1}
    tasks = [client.submit(time.sleep, 0.5, workers=[one], **pinned) for one in workers * 6]
    while not all(client.processing(workers).values()):
        time.sleep(0.01)
    yield
    client.cancel(tasks)


@pytest.mark.parametrize("hindrance", [busy, paused])
def test_a_checkpoint_waits_for_the_workers_that_have_it(client, graph, monkeypatch, hindrance):
    restore, first = _workers.Workers.restore, []

    def restore_while_hindered(workers, saves):
        if first:
            assert workers is first[0], "the fit started again"
            return restore(workers, saves)
        first.append(workers)
        keepers = [address for address, _ in workers.fetch(saves[:2])]
        with hindrance(client, keepers):
            shards = restore(workers, saves)
            time.sleep(1)
        return shards

    monkeypatch.setattr(_workers.Workers, "restore", restore_while_hindered)
    with dask.config.set({"threestar.checkpoint-seconds": 0}):
        found = threestar.fit(graph.edges, client=client, **BRIEF)
    assert first
    assert_same(found, threestar.fit(graph.edges, **BRIEF))


def test_one_worker_does_the_work_of_those_that_are_paused(client, graph):
    settings = dask.config.set({"threestar.checkpoint-seconds": 0})
    with paused(client, sorted(client.nthreads())[:2]), settings:
        found = threestar.fit(graph.edges, client=client, **BRIEF)
    assert_same(found, threestar.fit(graph.edges, **BRIEF))


def test_the_client_needs_no_route_to_a_worker_nor_a_folder_in_common(
    client, graph, model, monkeypatch
):
    connect, refused = client.rpc.connect, []

    async def connect_if_scheduler(address, *rest, **options):
        if address != client.scheduler.address:
            refused.append(address)
            raise OSError("no route to host")
        return await connect(address, *rest, **options)

    monkeypatch.setattr(client.rpc, "connect", connect_if_scheduler)
    graph.edges.to_pandas().to_parquet("edges.parquet")
    # Each process has its own working folder there.
    here = Path("/proc/self/cwd") if sys.platform == "linux" else Path.cwd()
    threestar.fit(here / "edges.parquet", k=4, client=client, output=here / "out")
    found = threestar.load("out")
    assert not refused and Path("out/memberships.parquet").exists()
    assert_same(found, model)
    assert found.suggest(0)["suggestion"][0] == model.suggest(0)["suggestion"][0]


def test_ctrl_c_frees_the_cluster(client, graph, monkeypatch):
    def interrupt(workers, shards):
        if not interrupted:
            interrupted.append(signal.raise_signal(signal.SIGINT))
        return []

    interrupted = []
    monkeypatch.setattr(_workers.Workers, "save_if_due", interrupt)
    with pytest.raises(KeyboardInterrupt):
        threestar.fit(graph.edges, k=4, client=client)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"weight": [*"111x"]}, r"partition 1: row 1 \(index 3\), column 'weight'"),
        ({"weight": [1, 1, -1, 1]}, "partition 1: row 0: the weight -1"),
    ],
)
def test_a_bad_row_is_named(client, change, cause):
    edges = pd.DataFrame({"source": [1, 2, 3, 4], "target": [2, 3, 4, 1]} | change)
    with pytest.raises(threestar.InputError, match=cause):
        threestar.fit(dd.from_pandas(edges, npartitions=2), client=client)


def test_attributes_count_where_the_client_reads_the_edges(client, graph, model):
    fits = [
        threestar.fit(graph.edges, attributes=model.to_numpy(), client=own)
        for own in (client, None)
    ]
    assert fits[0].summary["attributes"]["edges_weight"] < 1
    assert threestar.evaluate(*fits)["error"] < 0.01


def test_what_a_cluster_cannot_do_is_refused(client, tagging):
    frame = dd.from_pandas(tagging.edges.to_pandas(), npartitions=2)
    steered = {"attributes": "people.csv"}, {"seeds": {0: "a"}}, {"max_size": 50}
    for options in ({"min_tag": 2}, {"holdout": True}, {"device": "cuda"}, *steered):
        with pytest.raises(threestar.OptionError, match=next(iter(options))):
            threestar.fit(frame, client=client, **options)
    with pytest.raises(threestar.InputError, match="no edges"):
        threestar.fit(frame[frame.user < 0], client=client)
    with pytest.raises(threestar.InputError, match="no such file"):
        threestar.fit("absent-*.parquet", client=client)


@pytest.mark.parametrize(
    ("module", "cause"), [(None, "cannot import threestar"), ("old", "has threestar 0.0.1")]
)
def test_a_worker_without_this_version_is_named(client, graph, module, cause):
    def replace():
        sys.modules["real"] = __import__("threestar")
        sys.modules["threestar"] = module and type("Old", (), {"__version__": "0.0.1"})

    address = min(client.nthreads())
    client.run(replace, workers=[address])
    try:
        with pytest.raises(threestar.ComputeError, match=f"{address} {cause}"):
            threestar.fit(graph.edges, client=client)
    finally:
        client.run(lambda: sys.modules.update(threestar=sys.modules.pop("real")), workers=[address])


def test_a_limit_on_memory_holds_for_each_worker(client, graph):
    with pytest.raises(threestar.TooLargeError, match="the limit given"):
        threestar.fit(graph.edges, client=client, max_memory="1MB")
