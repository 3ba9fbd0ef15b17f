"""Plots how time grows with the edges and with k, for threestar and for Louvain."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import matplotlib.pyplot as plt

NODES = [10_000, 30_000, 100_000, 300_000, 1_000_000]
KS = [2, 10, 37, 100, 300, 700, 2000]


def seconds(threestar: Path, nodes: int, k: int) -> tuple[float, float]:
    """Of threestar's whole process, and of Louvain's reading and fitting."""
    with tempfile.TemporaryDirectory() as folder:
        edges, out = f"{folder}/input.tsv", f"{folder}/out"
        settings = f"generate mmsb -n {nodes} -k {k} --alpha0 0.3 --degree 32 --tail 2.5 --seed 51"
        subprocess.run(
            [threestar, *settings.split(), "-o", folder], check=True, capture_output=True
        )
        start = time.perf_counter()
        subprocess.run([threestar, "fit", edges, "-o", out], check=True, capture_output=True)
        ours = time.perf_counter() - start
        peers = Path(__file__).with_name("peers.py")
        louvain = subprocess.check_output(
            [sys.executable, peers, "louvain", edges, str(k), "1", f"{out}.tsv"]
        )
    print(f"{nodes} nodes, k = {k}: {ours:.2f} s, and Louvain {float(louvain):.2f} s")
    return ours, float(louvain)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--threestar", type=Path, default=Path("target/release/threestar"))
    arguments = parser.parse_args()
    panels = [
        ("edges, at k = 37", [16 * nodes for nodes in NODES], [(nodes, 37) for nodes in NODES]),
        ("k, at 1.6 million edges", KS, [(100_000, k) for k in KS]),
    ]
    figure, both = plt.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
    for axes, (label, places, sizes) in zip(both, panels, strict=True):
        axes.loglog(places, [seconds(arguments.threestar, *size) for size in sizes], "o-")
        axes.set(xlabel=label, ylabel="seconds")
        axes.legend(["threestar", "Louvain"], frameon=False)
    figure.savefig(arguments.picture, dpi=90)


if __name__ == "__main__":
    main()
