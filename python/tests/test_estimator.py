import numpy as np
import pytest
import threestar
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from threestar import CommunityTransformer


@parametrize_with_checks([CommunityTransformer()])
def test_the_rules_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", ["bipartite", "graph"])
def test_a_pipeline_classifies_rows_that_it_has_not_seen(kind):
    edges, truth = threestar.generate_mmsb(600, 4, kind=kind, alpha0=0, degree=30, seed=2)
    matrix = sparse.csr_array((np.ones(len(edges["source"])), (edges["source"], edges["target"])))
    matrix.resize(600, 600)
    matrix = matrix + matrix.T if kind == "graph" else matrix
    pipeline = make_pipeline(CommunityTransformer(4, kind=kind), LogisticRegression())
    assert cross_val_score(pipeline, matrix, truth["community"][:600], cv=3).min() > 0.95

    fitted = clone(pipeline[0])
    shares = fitted.fit_transform(matrix)
    assert np.abs(shares - fitted.model_.to_numpy()[:600]).mean() < 0.01
    assert fitted.components_.shape == (4, 600) and len(fitted.get_feature_names_out()) == 4


def test_a_component_weighs_its_topics_words():
    rng = np.random.default_rng(0)
    frequencies = 1 / np.arange(1, 41)
    topics = np.kron(np.eye(3), frequencies / frequencies.sum())
    counts = rng.poisson(60 * topics[np.arange(600) % 3])
    components = CommunityTransformer(3).fit(counts).components_
    assert sorted(components.argmax(axis=1)) == [0, 40, 80]
    for component in components:
        assert np.corrcoef(component, topics[component.argmax() // 40])[0, 1] > 0.99
