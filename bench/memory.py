"""Holds the memory that a fit foresees against what it then uses."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from compare import measure

TAGS = "mmsf --users 10000 --tags 5000 --resources 20000 -k 20 -p 0.0085 -q 0.00006 --tail 2.5"
# What is generated, and the options of each fit.
CASES = {
    "mmsb -n 30000 -k 50": ["", "-k 10000", "-k 50 --method paper", "-k 500 --start tensor"],
    "mmsb -n 30000 -k 50 --degree 80": ["-k 1000", "-k 10000"],
    "mmsb -n 100000 -k 110 --degree 20 --tail 2.5 --noise 0.4": [""],
    "mmsb -n 100000 -k 100 --degree 32 --tail 2.5": ["", "-k 100", "--start moves"],
    "mmsb -n 100000 -k 5 --degree 60 --weighted": ["", "-k 5"],
    "mmsb -n 100000 -k 37 --kind directed --shift 1": ["--kind directed"],
    "mmsb -n 100000 -k 37 --kind bipartite --weighted": ["--kind bipartite"],
    "mmsb -n 50000 -k 300 --kind bipartite": ["--kind bipartite"],
    "mmsb -n 20000 -k 1 --degree 40": [""],
    "mmsb -n 500000 -k 1 --degree 2": [""],
    "lfr -n 200000": [""],
    TAGS: ["", "--start moves", "-k 1000", "-k 20 --method paper"],
}


def report(threestar: Path, name: str, edges: Path, options: str, scratch: Path) -> None:
    fit = [str(threestar), "fit", str(edges), "-o", str(scratch / "found"), *options.split()]
    refusal = subprocess.run([*fit, "--max-memory", "1"], capture_output=True, text=True).stderr
    number, unit = refusal.partition("needs about")[2].split()[:2]
    foreseen = float(number) * {"MB": 1, "GB": 1000}[unit]
    if run := measure(fit, limit=300):
        used = run.peak_megabytes
        print(f"| `{name}` | {options} | {foreseen:.0f} | {used:.0f} | {foreseen / used:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", help="edge lists to fit with no options too")
    parser.add_argument("--threestar", type=Path, default=Path("target/release/threestar"))
    arguments = parser.parse_args()
    print("| Input | Options | Foreseen MB | Used MB | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for settings, fits in CASES.items():
            generate = [arguments.threestar, "generate", *settings.split(), "-o", scratch / "made"]
            subprocess.run(generate, check=True, capture_output=True)
            for options in fits:
                report(arguments.threestar, settings, scratch / "made/input.tsv", options, scratch)
        for file in arguments.files:
            report(arguments.threestar, file.name, file, "", scratch)


if __name__ == "__main__":
    main()
