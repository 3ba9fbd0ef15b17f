"""Runs threestar beside its peers on the same files; prints time, peak memory and accuracy."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from cases import GENERATED, Case, resolve

# The first of each kind is the yardstick for time.
GRAPH_PEERS = ["louvain", "leiden", "infomap", "lfm", "nmf", "python"]
FOLKSONOMY_PEERS = ["cp_als", "cp_apr"]
# Our own other ways to fit, which are told k and are run like peers.
VARIANTS = {"given_k": [], "paper": ["--method", "paper"]}
PEERS = [*VARIANTS, *GRAPH_PEERS, *FOLKSONOMY_PEERS]
# Our Python package is timed as a peer is, and must be installed first.
DEFAULT_PEERS = [peer for peer in PEERS if peer != "python"]
SCORES = ["onmi", "f1", "error", "error_score", "recovery_ratio"]
COLUMNS = ["case", "k", "tool", "seconds", "ratio", "peak MB", *SCORES]

# A tool that takes longer than this is timed once.
SLOW_SECONDS = 20


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_megabytes: float
    output: str


def measure(command: list[str], limit: float) -> Run | None:
    """Runs a command in a process of its own. Returns None if it passes the time limit."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        timer = threading.Timer(limit, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        if seconds >= limit:
            return None
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{' '.join(command)} failed:\n{errors.read()}")
        output.seek(0)
        unit = 1 if sys.platform == "darwin" else 1024
        return Run(seconds, usage.ru_maxrss * unit / 1e6, output.read())


def run_case(case: Case, arguments: argparse.Namespace, scratch: Path) -> dict[str, list[Run]]:
    """Times the tools in turn, round after round, so that a noisy machine treats them alike."""
    fit = [str(arguments.threestar), "fit", str(case.edges), "--json"]
    ours = {name: [*fit, "-k", str(case.k), *own] for name, own in VARIANTS.items()}
    ours["threestar"] = fit
    peers = [sys.executable, str(Path(__file__).with_name("peers.py"))]
    # An untimed first fit warms the file cache, and tells what the file holds.
    first = subprocess.run([*fit, "-o", scratch / "threestar"], check=True, capture_output=True)
    summary = json.loads(first.stdout)
    skip = summary["input"]["skipped_lines"] + summary["input"]["header"]
    suited = FOLKSONOMY_PEERS if summary["kind"] == "folksonomy" else GRAPH_PEERS
    waiting = ["threestar", *(peer for peer in [*VARIANTS, *suited] if peer in arguments.peers)]
    runs: dict[str, list[Run]] = {tool: [] for tool in waiting}
    for _ in range(arguments.repeats):
        for tool in list(waiting):
            out = str(scratch / tool)
            if tool in ours:
                # Replacing a result waits for the disk, which a first run does not.
                shutil.rmtree(out, ignore_errors=True)
                run = measure([*ours[tool], "-o", out], arguments.limit)
            else:
                command = [*peers, tool, str(case.edges), str(case.k), str(skip), out]
                run = measure(command, arguments.limit)
                run = run and Run(float(run.output.split()[-1]), run.peak_megabytes, "")
            if run:
                runs[tool].append(run)
            if not run or run.seconds > SLOW_SECONDS:
                waiting.remove(tool)
    return runs


def accuracy(threestar: Path, found: Path, truth: Path | None, options: list[str]) -> list[str]:
    scores = {}
    if truth:
        command = [str(threestar), "evaluate", str(found), str(truth), "--json", *options]
        scores = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return [f"{scores[key]:.3f}" if key in scores else "" for key in SCORES]


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells + [""] * (len(COLUMNS) - len(cells))), "|", flush=True)


def report(case: Case, arguments: argparse.Namespace, scratch: Path) -> dict[str, float]:
    """Prints a row for each tool, and returns its time over the yardstick's."""
    runs = run_case(case, arguments, scratch)
    seconds = {
        tool: statistics.median(run.seconds for run in own) for tool, own in runs.items() if own
    }
    yardstick = seconds.get(GRAPH_PEERS[0]) or seconds.get(FOLKSONOMY_PEERS[0])
    ratios = {tool: own / yardstick for tool, own in seconds.items() if yardstick}
    kind = json.loads((scratch / "threestar" / "summary.json").read_bytes())["kind"]
    options = ["--type", "resource"] if kind == "folksonomy" else []
    for tool, own in runs.items():
        cells = [case.name, str(case.k), tool]
        if not own:
            print_row([*cells, f"over {arguments.limit:g}"])
            continue
        ratio = f"{ratios[tool]:.2f}" if ratios else ""
        cells += [f"{seconds[tool]:.3f}", ratio, f"{max(run.peak_megabytes for run in own):.0f}"]
        print_row(cells + accuracy(arguments.threestar, scratch / tool, case.truth, options))
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument(
        "cases",
        nargs="*",
        default=list(GENERATED),
        metavar="CASE",
        help=f"{', '.join(GENERATED)} (the default is all of these); a folder with input.tsv or "
        "edges.tsv[.gz], and truth.tsv or truth.cmty; or FILE:K[:TRUTH]",
    )
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=DEFAULT_PEERS)
    parser.add_argument("--repeats", type=int, default=5, help="the median is shown (default 5)")
    parser.add_argument("--limit", type=float, default=300, help="seconds a run (default 300)")
    parser.add_argument("--seed", type=int, default=1, help="for the generated cases (default 1)")
    parser.add_argument("--threestar", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()

    print_row(COLUMNS)
    print_row(["---"] * len(COLUMNS))
    ratios: dict[str, list[float]] = {}
    for argument in arguments.cases:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            case = resolve(argument, arguments.threestar, scratch, arguments.seed)
            for tool, ratio in report(case, arguments, scratch).items():
                ratios.setdefault(tool, []).append(ratio)
    for tool, own in ratios.items():
        if len(own) == len(arguments.cases) > 1:
            print_row(["geometric mean", "", tool, "", f"{statistics.geometric_mean(own):.2f}"])


if __name__ == "__main__":
    main()
