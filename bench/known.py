"""Scores fits with attributes, with seeds and of hypergraphs by the NMI of the main communities."""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from compare import measure
from sklearn.metrics import normalized_mutual_info_score

SEEDS_PER_GROUP = 5
GROUP_PEERS = ["hy_mmsbm", "clique_leiden"]

Commands = dict[str, list[str]]


def nmi(found: Path, groups: list[list[str]]) -> float:
    """A node with no community is in one more."""
    table = pd.read_csv(found, sep="\t", dtype={"node": str})
    table = table[table["type"] == "node"] if "type" in table else table
    mains = table.sort_values("weight", kind="stable").groupby("node")["community"].last()
    nodes = [node for group in groups for node in group]
    truth = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    return float(normalized_mutual_info_score(truth, mains.reindex(nodes).fillna(-1)))


def graph_commands(folder: Path, groups: list[list[str]], seed: int, scratch: Path) -> Commands:
    random = np.random.default_rng(seed)
    attributes = next(folder.glob("attributes.*"))
    table = pd.read_csv(attributes, sep="\t")
    nodes = table["node"].unique()
    table["node"] = table["node"].map(dict(zip(nodes, random.permutation(nodes), strict=True)))
    table.to_csv(scratch / "shuffled.tsv", sep="\t", index=False)
    seeds = [
        (node, number)
        for number, group in enumerate(groups)
        for node in random.choice(group, SEEDS_PER_GROUP, replace=False)
    ]
    pd.DataFrame(seeds, columns=["node", "community"]).to_csv(scratch / "seeds.csv", index=False)
    edges = str(next(folder.glob("edges.*")))
    given_k = [edges, "-k", str(len(groups))]
    return {
        "edges alone": given_k,
        "attributes": [*given_k, "--attributes", str(attributes)],
        "attributes, no k": [edges, "--attributes", str(attributes)],
        "shuffled attributes": [*given_k, "--attributes", str(scratch / "shuffled.tsv")],
        "seeds": [*given_k, "--seeds", str(scratch / "seeds.csv")],
    }


def report(folder: Path, arguments: argparse.Namespace, scratch: Path) -> None:
    groups = [line.split() for line in (folder / "truth.cmty").read_text().splitlines()]
    peers: Commands = {}
    if incidence := next(folder.glob("incidence.*"), None):
        fit = [str(incidence), "--kind", "hypergraph"]
        ours = {"no k": fit, "given k": [*fit, "-k", str(len(groups))]}
        script = [sys.executable, str(Path(__file__).with_name("peers.py"))]
        rest = [str(incidence), str(len(groups)), "1", str(scratch / "peer.tsv")]
        peers = {peer: [*script, peer, *rest] for peer in arguments.peers}
    else:
        ours = graph_commands(folder, groups, arguments.seed, scratch)
    common = ["--seed", str(arguments.seed), "--json", "-o", str(scratch / "out")]
    ours = {name: [str(arguments.threestar), "fit", *own, *common] for name, own in ours.items()}

    for name, command in (ours | peers).items():
        repeats = arguments.repeats if name in ours else 1
        runs = [run for _ in range(repeats) if (run := measure(command, arguments.limit))]
        if not runs:
            print(f"| {folder.name} | {name} | | over {arguments.limit:g} | |", flush=True)
            continue
        found = scratch / ("out/memberships.tsv" if name in ours else "peer.tsv")
        k = json.loads(runs[0].output)["k"] if name in ours else ""
        times = [run.seconds if name in ours else float(run.output.split()[-1]) for run in runs]
        cells = f"{k} | {statistics.median(times):.2f} | {nmi(found, groups):.3f}"
        print(f"| {folder.name} | {name} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("threestar", type=Path)
    parser.add_argument(
        "folders",
        nargs="+",
        type=Path,
        help="each has truth.cmty, and incidence.tsv[.gz] with the columns group and node; "
        "or edges.tsv[.gz] and attributes.tsv[.gz] with the columns node and attribute",
    )
    parser.add_argument("--peers", nargs="*", choices=GROUP_PEERS, default=GROUP_PEERS)
    parser.add_argument("--repeats", type=int, default=3, help="the median is shown (default 3)")
    parser.add_argument("--limit", type=float, default=300, help="seconds a run (default 300)")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print("| case | fit | k | seconds | NMI |\n|---|---|---|---|---|")
    for folder in arguments.folders:
        with tempfile.TemporaryDirectory() as scratch:
            report(folder, arguments, Path(scratch))


if __name__ == "__main__":
    main()
