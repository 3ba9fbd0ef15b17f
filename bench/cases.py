"""The networks that the benchmark runs on."""

import csv
import subprocess
from dataclasses import dataclass
from pathlib import Path

GENERATED = {
    "blocks-5k": "mmsb -n 5000 -k 10 --alpha0 0 --degree 20 --noise 0.2",
    "hubs-10k": "mmsb -n 10000 -k 20 --alpha0 0.5 --degree 20 --noise 0.2 --tail 2.5",
    "hubs-100k": "mmsb -n 100000 -k 50 --alpha0 0.5 --degree 32 --noise 0.15 --tail 2.5",
    "many-100k": "mmsb -n 100000 -k 1000 --alpha0 0.3 --degree 20 --noise 0.15",
    "lfr-100k": "lfr -n 100000 --mixing 0.3 --overlap 0.3 --memberships 3",
    "tags-50k": "mmsf --users 500 --tags 500 --resources 2000 -k 8 -p 0.06 -q 0.003",
    "tags-1m": "mmsf --users 10000 --tags 5000 --resources 20000 -k 20 -p 0.0085 -q 0.00006 "
    "--tail 2.5",
}


@dataclass(frozen=True)
class Case:
    """Tab-separated undirected edges or (user, tag, resource) triples, and any known truth."""

    name: str
    edges: Path
    k: int
    truth: Path | None


def from_folder(folder: Path) -> Case:
    """A folder with input.tsv, edges.tsv or edges.tsv.gz, and truth.tsv or truth.cmty."""
    edges = first_present(folder, "input.tsv", "edges.tsv", "edges.tsv.gz")
    truth = first_present(folder, "truth.tsv", "truth.cmty")
    with truth.open(encoding="utf-8", newline="") as lines:
        if truth.suffix == ".cmty":
            k = sum(1 for line in lines if line.strip())
        else:
            k = len({row["community"] for row in csv.DictReader(lines, delimiter="\t")})
    return Case(folder.resolve().name, edges, k, truth)


def first_present(folder: Path, *names: str) -> Path:
    for name in names:
        if (folder / name).exists():
            return folder / name
    raise SystemExit(f"{folder} has neither {' nor '.join(names)}")


def resolve(argument: str, threestar: Path, scratch: Path, seed: int) -> Case:
    """A name in GENERATED, a folder, or FILE:K[:TRUTH]."""
    if argument in GENERATED:
        folder = scratch / argument
        settings = [*GENERATED[argument].split(), "--seed", str(seed), "-o", str(folder)]
        subprocess.run([threestar, "generate", *settings], check=True, capture_output=True)
        return from_folder(folder)
    if Path(argument).is_dir():
        return from_folder(Path(argument))
    match argument.split(":"):
        case [file, k, *truth] if k.isdigit() and len(truth) < 2:
            name = Path(file).name.split(".")[0]
            return Case(name, Path(file), int(k), Path(truth[0]) if truth else None)
    raise SystemExit(f"{argument} is not a folder, FILE:K[:TRUTH] or one of {', '.join(GENERATED)}")
