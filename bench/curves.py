"""Draws the resources' membership error on planted folksonomies, as n and as p - q grow."""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import matplotlib.pyplot as plt

SIZES = [25, 50, 100, 200, 400]
GAPS = [0.1, 0.15, 0.2, 0.3, 0.4]
P, SEEDS = 0.5, range(5)


def median_error(threestar: Path, method: str, size: int, gap: float) -> float:
    def error(folder: str, seed: int) -> float:
        sizes = f"--users {size} --tags {size} --resources {size}"
        commands = [
            f"generate mmsf -k 3 {sizes} -p {P} -q {P - gap} --pure 0.5 --seed {seed} -o made",
            f"fit made/input.tsv -k 3 --method {method} -o found",
            "evaluate found made/truth.tsv --type resource --json",
        ]
        for command in commands:
            arguments = [str(threestar.resolve()), *command.split()]
            output = subprocess.run(arguments, cwd=folder, check=True, capture_output=True).stdout
        return float(json.loads(output)["error"])

    with tempfile.TemporaryDirectory() as folder:
        return statistics.median(error(folder, seed) for seed in SEEDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--threestar", type=Path, default=Path("target/release/threestar"))
    arguments = parser.parse_args()
    figure, panels = plt.subplots(1, 2, figsize=(8, 3.2), sharey=True, layout="constrained")
    curves: list[tuple[str, Sequence[float], list[tuple[int, float]]]] = [
        ("n, at p - q = 0.4", SIZES, [(size, 0.4) for size in SIZES]),
        ("p - q, at n = 100", GAPS, [(100, gap) for gap in GAPS]),
    ]
    for panel, (label, ticks, settings) in zip(panels, curves, strict=True):
        for method in ("default", "paper"):
            errors = [median_error(arguments.threestar, method, *setting) for setting in settings]
            print(label, method, *(f"{error:.3f}" for error in errors), sep="\t")
            panel.loglog(ticks, errors, marker="o", label=method)
        panel.set_xticks(ticks, [str(tick) for tick in ticks])
        panel.set_xticks([], minor=True)
        panel.set_xlabel(label)
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("membership error of the resources")
    panels[0].legend()
    figure.savefig(arguments.picture, dpi=110, metadata={"Software": None})


if __name__ == "__main__":
    main()
