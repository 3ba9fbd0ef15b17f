"""The scikit-learn estimator."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ._fit import fit


class CommunityTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns each row of a non-negative matrix into its shares in overlapping communities.

    The matrix is samples by features, as for NMF, or a graph's adjacency. By default `kind` is
    "graph" for a symmetric matrix, and "bipartite" for any other. `transform` places each row by
    its links to the columns, so a graph's new rows are links to the nodes that were fitted.

    After `fit`, `model_` is the `threestar.Model`, `n_components_` is its number of communities,
    and `components_` has a row for each community, with the weight that it explains at each column.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        kind: Literal["graph", "directed", "bipartite"] | None = None,
        start: Literal["auto", "tensor", "moves"] = "auto",
        method: Literal["default", "paper"] = "default",
        solver: Literal["joint", "power", "stgd"] | None = None,
        alpha0: float | None = None,
        refine: bool | None = None,
        device: Literal["cpu", "cuda"] = "cpu",
        n_jobs: int | None = -1,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_components = n_components
        self.kind = kind
        self.start = start
        self.method = method
        self.solver = solver
        self.alpha0 = alpha0
        self.refine = refine
        self.device = device
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: object = None) -> CommunityTransformer:
        """Finds the communities."""
        matrix, seed = self._matrix(X, reset=True), self.random_state
        self.model_ = fit(
            matrix,
            self.n_components,
            kind=self.kind or ("graph" if _is_symmetric(matrix) else "bipartite"),
            start=self.start,
            method=self.method,
            solver=self.solver,
            alpha0=self.alpha0,
            refine=self.refine,
            device=self.device,
            seed=seed if isinstance(seed, int) else int(check_random_state(seed).randint(2**31)),
            threads=None if self.n_jobs is None or self.n_jobs < 0 else self.n_jobs,
        )
        self.n_components_ = self._n_features_out = self.model_.k
        return self

    @property
    def components_(self) -> NDArray[np.float32]:
        shares = self.model_.to_numpy(self.model_.types[-1])
        strengths = self.model_.table("nodes")["strength"][-len(shares) :]
        return np.asarray(shares.T * strengths, np.float32)

    def transform(self, X: Any) -> NDArray[np.float64]:
        """The rows' shares. Those of a row with no link to a placed column are all 0."""
        check_is_fitted(self)
        entries = self._matrix(X, reset=False).tocoo()
        shares = np.zeros((entries.shape[0], self.n_components_))
        if entries.count_nonzero():
            # Numbered past the fitted nodes, the rows are new ones.
            first = self.model_._native.sizes[0]
            edges = {
                "source": entries.row.astype(np.int64) + first,
                "target": entries.col,
                "weight": entries.data,
            }
            table = self.model_.assign(edges, weight="weight")
            is_placed = (table["community"] >= 0) & (table["type"] == self.model_.types[0])
            rows, communities, weights = (
                table[name][is_placed] for name in ("node", "community", "weight")
            )
            shares[rows - first, communities] = weights
        return shares

    def _matrix(self, X: Any, reset: bool) -> csr_array:
        return csr_array(
            validate_data(self, X, accept_sparse="csr", ensure_non_negative=True, reset=reset)
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.input_tags.pairwise = self.kind in ("graph", "directed")
        return tags


def _is_symmetric(matrix: csr_array) -> bool:
    """Up to rounding."""
    if matrix.shape[0] != matrix.shape[1]:
        return False
    values = matrix.astype(np.float64)
    return bool((abs(values - values.T) - 1e-6 * values).max() <= 0)
