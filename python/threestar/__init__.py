"""Overlapping communities in graphs and tagging data, by tensor methods.

>>> model = threestar.fit("edges.csv")
>>> model.communities()
"""

from importlib import import_module

from ._errors import (
    ComputeError,
    InputError,
    InputWarning,
    OptionError,
    ThreestarError,
    TooLargeError,
    TooManyCommunitiesError,
    WriteError,
)
from ._native import VERSION as __version__

# The rest is imported on first use, so that the command starts without NumPy or `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._estimator import CommunityTransformer as CommunityTransformer
    from ._fit import fit, inspect, load
    from ._measure import Planted, evaluate, generate_lfr, generate_mmsb, generate_mmsf
    from ._model import Model
    from ._pictures import Report
    from ._table import Table
else:
    _HOMES = {
        "CommunityTransformer": "._estimator",
        "fit": "._fit",
        "inspect": "._fit",
        "load": "._fit",
        "Planted": "._measure",
        "evaluate": "._measure",
        "generate_lfr": "._measure",
        "generate_mmsb": "._measure",
        "generate_mmsf": "._measure",
        "Model": "._model",
        "Report": "._pictures",
        "Table": "._table",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'threestar' has no attribute {name!r}")
        globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__


del TYPE_CHECKING

# CommunityTransformer is left out, since it needs scikit-learn.
__all__ = [
    "ComputeError",
    "InputError",
    "InputWarning",
    "Model",
    "OptionError",
    "Planted",
    "Report",
    "Table",
    "ThreestarError",
    "TooLargeError",
    "TooManyCommunitiesError",
    "WriteError",
    "__version__",
    "evaluate",
    "fit",
    "generate_lfr",
    "generate_mmsb",
    "generate_mmsf",
    "inspect",
    "load",
]
