"""Writes three real graphs that no default was tuned to, from Debian's packages. It needs apt."""

import argparse
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# A node, its known group if it has one, and its neighbours.
Nodes = Iterator[tuple[str, str | None, list[str]]]

# pandas, which reads for the peers, takes these words for blanks.
BLANKS = {"n/a", "nan", "null"}


def packages() -> Nodes:
    """What each package depends on, recommends or suggests, and its section."""
    for record in subprocess.check_output(["apt-cache", "dumpavail"], text=True).split("\n\n"):
        fields = dict(re.findall(r"^([\w-]+): (.*)$", record, re.MULTILINE))
        wanted = ",".join(fields.get(name, "") for name in ["Depends", "Recommends", "Suggests"])
        if fields:
            names = re.findall(r"(?:^|[,|])\s*([^\s,|:]+)", wanted)
            yield fields["Package"], fields.get("Section"), names


def synsets(root: Path) -> Nodes:
    """WordNet's pointers between senses, and each one's lexicographer file."""

    def name(offset: str, kind: str) -> str:
        # Pointers call a satellite an adjective.
        return kind.replace("s", "a") + offset

    for file in sorted(root.glob("usr/share/wordnet/data.*")):
        for line in file.read_text(encoding="ascii").splitlines():
            if not line.startswith(" "):
                offset, group, kind, words, *rest = line.split()
                count, *pointers = rest[2 * int(words, 16) :]
                others = [name(*pointers[4 * at + 1 : 4 * at + 3]) for at in range(int(count))]
                yield name(offset, kind), group, others


def synonyms(root: Path) -> Nodes:
    """The words that LibreOffice's thesaurus gives for each."""
    text = (root / "usr/share/mythes/th_en_US_v2.dat").read_text(encoding="utf-8")
    head = ""
    for line in text.lower().splitlines()[1:]:
        first, *words = line.replace(" ", "_").split("|")
        if first.startswith("("):
            yield head, None, [word.partition("_(")[0] for word in words]
        else:
            head = first


def write(folder: Path, nodes: Nodes) -> None:
    edges: set[str] = set()
    groups = defaultdict(list)
    for node, group, others in nodes:
        groups[group].append(node)
        pairs = (sorted([node, other]) for other in others if other != node)
        edges.update("\t".join(pair) for pair in pairs if BLANKS.isdisjoint(pair))
    linked = {end for edge in edges for end in edge.split("\t")}
    truth = [" ".join(sorted(linked.intersection(own))) for group, own in groups.items() if group]
    folder.mkdir(parents=True, exist_ok=True)
    for file, lines in [("edges.tsv", ["source\ttarget", *sorted(edges)]), ("truth.cmty", truth)]:
        if lines:
            (folder / file).write_text("\n".join(lines) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it gets debian/, wordnet/ and thesaurus/")
    folder = parser.parse_args().folder
    write(folder / "debian", packages())
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        subprocess.run(
            ["apt-get", "download", "wordnet-base", "mythes-en-us"], cwd=root, check=True
        )
        for package in root.glob("*.deb"):
            subprocess.run(["dpkg", "--extract", package, root], check=True)
        write(folder / "wordnet", synsets(root))
        write(folder / "thesaurus", synonyms(root))


if __name__ == "__main__":
    main()
