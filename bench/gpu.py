"""Checks a prebuilt threestar on a GPU, then times the CPU against the GPU, stage by stage.

It needs no network, no Rust and no Python package, and it generates its own inputs.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

STAGES = ["whiten", "decompose", "moves", "refine", "describe"]
GRAPH = "mmsb -n {n} --alpha0 0.5 --degree 32 --noise 0.15 --tail 2.5"
TRIPLES = "mmsf --users {tenth} --tags {tenth} --resources {fifth} -p {p} -q {q} --tail 2.5"

HUBS = 4

# The input, k, whether hubs are added, and the options of the fit and of the GPU.
CASES = {
    "graph": (GRAPH, 100, False, "", ""),
    "graph, in partitions": (GRAPH, 100, False, "", "--device-memory {cramped}"),
    "graph with hubs": (GRAPH, 100, True, "--start tensor", ""),
    "many": (GRAPH, 500, False, "", ""),
    "many, by the tensor": (GRAPH, 500, False, "--start tensor", ""),
    "folksonomy": (TRIPLES, 20, False, "", ""),
}


def add_hubs(edges: Path, nodes: int) -> None:
    """Links the first node to every node, the second to half of them, and so on."""
    with edges.open("a") as file:
        for hub in range(HUBS):
            file.writelines(f"{hub}\t{node}\n" for node in range(HUBS, nodes, 2**hub))


def compare(arguments: argparse.Namespace, scratch: str) -> bool:
    """Returns whether the two devices agreed on every case."""
    deadline, n, agreed = time.monotonic() + arguments.limit, arguments.nodes, True
    rate = min(0.5, (3.0e6 / n**2) ** 0.5)
    sizes = {"n": n, "tenth": n // 10, "fifth": n // 5, "p": rate, "q": rate / 200}
    sizes["cramped"] = 1000 * n + 8_000_000

    def run(line: str) -> Any:
        command = [arguments.threestar, *line.format(**sizes).split(), "--json"]
        seconds = deadline - time.monotonic()
        done = subprocess.run(command, capture_output=True, cwd=scratch, text=True, timeout=seconds)
        if done.returncode:
            raise SystemExit(f"{line} failed:\n{done.stderr}")
        return json.loads(done.stdout)

    print(f"{run('selftest --device cuda')['passed']} checks passed on the device.\n")
    print("| case | k | device |", " | ".join(STAGES), "| all | membership error |")
    print("|---" * (len(STAGES) + 5) + "|")
    generated = None
    for name, (source, most, has_hubs, options, gpu_options) in CASES.items():
        k = min(most, n // 200)
        if generated != (source, k, has_hubs):
            run(f"generate {source} -k {k} -o in")
            generated = source, k, has_hubs
            if has_hubs:
                add_hubs(Path(scratch, "in/input.tsv"), n)
        fit = f"fit in/input.tsv -k {k} {options}"
        cpu, gpu = run(f"{fit} -o cpu"), run(f"{fit} --device cuda {gpu_options} -o gpu")
        error = run("evaluate gpu cpu")["error"]
        agreed &= error <= 0.01
        for device, summary, last in [
            (f"{cpu['threads']} threads", cpu, ""),
            (gpu["device_name"], gpu, f"{error:.4f}"),
        ]:
            seconds = [summary["seconds"].get(stage, 0.0) for stage in STAGES]
            cells = [
                name,
                str(k),
                device,
                *(f"{one:.3f}" for one in [*seconds, sum(seconds)]),
                last,
            ]
            print("|", " | ".join(cells), "|", flush=True)
    return agreed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("threestar", type=lambda path: Path(path).resolve(), help="the binary")
    parser.add_argument("--nodes", type=int, default=1_000_000, help="(default 1000000)")
    parser.add_argument("--limit", type=float, default=285, help="seconds in all (default 285)")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            if not compare(parser.parse_args(), scratch):
                raise SystemExit("The devices differ by a membership error of more than 0.01.")
        except subprocess.TimeoutExpired:
            raise SystemExit("The time ran out: pass fewer --nodes, or a longer --limit.") from None


if __name__ == "__main__":
    main()
