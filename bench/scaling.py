"""Shows whether time and memory keep in step with the edges, and how much of a fit is serial."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from compare import measure
from gpu import add_hubs

# Communities of 200 nodes, so that local moves start, as they do on real graphs.
GRAPH = "generate mmsb -n {nodes} -k {k} --alpha0 0.3 --degree 32 --noise 0.15 --seed 61"
NODES_PER_COMMUNITY = 200
LIMIT_SECONDS = 3600


def fit(threestar: Path, edges: Path, threads: int) -> tuple[Any, float]:
    """The summary, and the peak megabytes."""
    with tempfile.TemporaryDirectory() as out:
        options = ["--json", "--threads", str(threads), "-o", out]
        run = measure([str(threestar), "fit", str(edges), *options], LIMIT_SECONDS)
    if run is None:
        raise SystemExit(f"{edges} took over {LIMIT_SECONDS} s")
    return json.loads(run.output), run.peak_megabytes


def growth(threestar: Path, sizes: list[int], threads: int) -> None:
    print("| nodes | hubs | edges | seconds | ns an edge | peak MB | bytes an edge |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "graph")
        for nodes in sizes:
            settings = GRAPH.format(nodes=nodes, k=nodes // NODES_PER_COMMUNITY).split()
            subprocess.run([threestar, *settings, "-o", folder], check=True, capture_output=True)
            for has_hubs in [False, True] if nodes == sizes[len(sizes) // 2] else [False]:
                if has_hubs:
                    add_hubs(folder / "input.tsv", nodes)
                summary, peak = fit(threestar, folder / "input.tsv", threads)
                edges, seconds = summary["edges"], summary["seconds"]["total"]
                cells = [f"{nodes:,}", "yes" if has_hubs else "no", f"{edges:,}", f"{seconds:.2f}"]
                cells += [f"{own:.0f}" for own in (1e9 * seconds / edges, peak, 1e6 * peak / edges)]
                print("|", " | ".join(cells), "|", flush=True)
            shutil.rmtree(folder)


def serial_fractions(threestar: Path, edges: Path, threads: int, repeats: int) -> None:
    """The metric of Karp and Flatt, from each stage's best time on one thread and on all."""
    runs = [
        [fit(threestar, edges, count)[0]["seconds"] for count in (1, threads)]
        for _ in range(repeats)
    ]
    print(f"\n| {edges.name} | 1 thread | {threads} threads | serial fraction |")
    print("|---" * 4 + "|")
    for stage in runs[0][0]:
        alone, together = (min(run[side][stage] for run in runs) for side in (0, 1))
        fraction = (together / alone - 1 / threads) / (1 - 1 / threads)
        print(f"| {stage} | {alone:.3f} | {together:.3f} | {fraction:.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("threestar", type=lambda path: Path(path).resolve(), help="the binary")
    parser.add_argument("files", type=Path, nargs="*", help="graphs whose serial fraction to find")
    parser.add_argument(
        "--nodes",
        type=int,
        nargs="*",
        default=[100_000, 1_000_000],
        help="the sizes to generate, of which the middle one also gets hubs",
    )
    parser.add_argument("--repeats", type=int, default=7, help="for each file (default 7)")
    arguments = parser.parse_args()
    threads = max(2, os.cpu_count() or 0)
    growth(arguments.threestar, arguments.nodes, threads)
    for file in arguments.files:
        serial_fractions(arguments.threestar, file, threads, arguments.repeats)


if __name__ == "__main__":
    main()
