import pytest
import sympy as sp

from derivata.derivations.domain import REAL
from derivata.verify.export.function import numpy_function


def test_only_a_closed_form_is_exported():
    x, t = sp.symbols("x t")
    with pytest.raises(ValueError, match="closed form"):
        numpy_function(sp.Integral(t, (t, 0, x)), {"x": x}, {x: REAL})
