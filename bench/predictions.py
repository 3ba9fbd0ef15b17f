"""Holds out a tenth of each file's edges or posts, and compares predictions with a baseline."""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import threestar
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score

TOP = 5


def links(rows: pd.DataFrame, random: np.random.Generator) -> str:
    """1 - AUC against random pairs with no edge, over that of Adamic-Adar."""
    codes, ids = pd.factorize(rows.to_numpy().ravel())
    edges, n = np.unique(np.sort(codes.reshape(-1, 2)), axis=0), len(ids)
    edges = random.permutation(edges[edges[:, 0] != edges[:, 1]])
    out, kept = np.split(edges, [len(edges) // 10])
    decoys = np.sort(random.integers(n, size=(2 * len(out), 2)))
    is_free = (decoys[:, 0] != decoys[:, 1]) & ~np.isin(decoys @ [n, 1], edges @ [n, 1])
    pairs = np.vstack([out, decoys[is_free]])
    half = csr_array((np.ones(len(kept)), kept.T), shape=(n, n))
    matrix = half + half.T
    common = matrix[pairs[:, 0]] * matrix[pairs[:, 1]]
    baseline = common @ (1 / np.log(np.maximum(matrix.sum(axis=0), 2)))
    is_edge = np.arange(len(pairs)) < len(out)
    ours, theirs = (
        1 - roc_auc_score(is_edge, one) for one in (threestar.fit(matrix).predict(pairs), baseline)
    )
    ratio = ours / theirs if theirs else float("inf")
    return f"1 - AUC {ours:.4f}, Adamic-Adar {theirs:.4f}, ratio {ratio:.2f}"


def tags(rows: pd.DataFrame, random: np.random.Generator) -> str:
    """Recall, beside that of adding the user's and the resource's tag frequencies."""
    rows = rows.set_axis(["user", "resource", "tag"], axis=1)
    posts = rows.groupby(["user", "resource"]).ngroup()
    is_out = (random.random(posts.max() + 1) < 0.1)[posts]
    kept, truth = rows[~is_out], rows[is_out].groupby(["user", "resource"])["tag"].agg(set)
    found = threestar.fit(kept).suggest(queries=truth.index.to_frame(), top=TOP, allow_new=True)
    ours = found.to_pandas().groupby(["user", "resource"])["suggestion"].agg(set)
    frequencies = [
        kept.groupby(end)["tag"].apply(list).map(Counter) for end in ("user", "resource")
    ]

    def baseline(post: tuple[object, object]) -> set[object]:
        own = (counts.get(end, Counter()) for counts, end in zip(frequencies, post, strict=True))
        shares = (Counter({tag: n / one.total() for tag, n in one.items()}) for one in own)
        return {tag for tag, _ in sum(shares, Counter[object]()).most_common(TOP)}

    hits = [
        [len(true & one) / len(true) for one in (ours[post], baseline(post))]
        for post, true in truth.items()
    ]
    our_recall, recall = np.mean(hits, axis=0)
    return f"recall {our_recall:.3f}, frequencies {recall:.3f}, ratio {our_recall / recall:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="tables with a header")
    parser.add_argument("--posts", action="store_true", help="the columns are user, resource, tag")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    compare, width = (tags, 3) if arguments.posts else (links, 2)
    for file in arguments.files:
        rows = pd.read_csv(file, sep=None, engine="python", usecols=range(width))
        print(f"{file}: {compare(rows, np.random.default_rng(arguments.seed))}")


if __name__ == "__main__":
    main()
