"""The exported functions, in NumPy, numba, a standalone module and C, against high precision."""

import ctypes
import itertools
import pickle
import pydoc
import rlcompleter
import runpy
import subprocess
from fractions import Fraction

import mpmath as mp
import numba
import numpy as np
import pytest

from derivata import formulas
from derivata.verify.export.languages import source_code
from derivata.verify.papers.catalog import all_claims

VALUES = {
    "discount": [0, 1e-20, 1e-8, 0.9, 1 - 1e-12],
    "actions": [1, 2, 20, 10**12],
    "mean": [0, 3.5],
    "variance": [1e-30, 2.0],
    "reward_mean": [0, 1e6],
    "reward_var": [0, 1],
    "radius": [0, 1e-9, 0.25, 0.5 + 1e-9, 1 - 1e-9, 1],
    "density": [0, 0.5, 1e9],
    "phi": [1e-9, 3, 10**12],
}
WEIGHTS = [[1, 2, 3], [1e-6, 1e6], [1e12, 1e-12, 1], [1e-200, 3e-200], [1e150, 2e150], [1e300, 1e290], [5]]
SCALAR = [name for name in formulas.__all__ if not name.startswith("dirichlet")]


@pytest.fixture(scope="module")
def standalone(tmp_path_factory):
    path = tmp_path_factory.mktemp("python") / "exported.py"
    path.write_text(source_code("python"))
    assert "derivata." not in path.read_text()
    return runpy.run_path(str(path))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("c")
    (folder / "exported.c").write_text(source_code("c"))
    flags = ["-std=c99", "-pedantic", "-Wall", "-Werror", "-O2", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "exported.c", "-o", "exported.so", "-lm"], cwd=folder, check=True)
    return ctypes.CDLL(str(folder / "exported.so"))


def call_c(library, name, arguments, size):
    function, doubles = getattr(library, name), [ctypes.c_double(value) for value in arguments]
    if size == 1:
        function.restype = ctypes.c_double
        return function(*doubles)
    out = (ctypes.c_double * size)()
    function(*doubles, out)
    return list(out)


def floats(value):
    return np.array(value.tolist() if isinstance(value, mp.matrix) else value, dtype=float).ravel()


@pytest.mark.parametrize("name", SCALAR)
def test_every_language_matches_high_precision_at_the_edges(name, standalone, library):
    formula = getattr(formulas, name)
    for point in itertools.product(*(VALUES[argument] for argument in formula.arguments)):
        truth = floats(formula.mp(*point, digits=25))
        compiled = formula.jit(*map(float, point))
        for value in (
            formula(*point),
            standalone[name](*point),
            compiled,
            call_c(library, name, point, truth.size),
        ):
            np.testing.assert_allclose(floats(value), truth, rtol=1e-13, atol=0, err_msg=str(point))


@pytest.mark.parametrize("alpha", WEIGHTS)
@pytest.mark.parametrize("name", ["dirichlet_mean", "dirichlet_covariance"])
def test_dirichlet_moments_match_in_every_language(name, alpha, standalone, library):
    truth = floats(getattr(formulas, name).mp(alpha))
    out = (ctypes.c_double * truth.size)()
    getattr(library, name)((ctypes.c_double * len(alpha))(*alpha), len(alpha), out)
    for value in getattr(formulas, name)(alpha), standalone[name](alpha), list(out):
        np.testing.assert_allclose(floats(value), truth, rtol=1e-13, atol=0)


def test_known_values():
    assert formulas.dirichlet_covariance([1, 2, 3])[0, 1] == pytest.approx(-1 / 126, rel=1e-15)
    assert formulas.dirichlet_covariance.printed([1, 2, 3])[0, 1] == pytest.approx(-1 / 18, rel=1e-15)
    assert formulas.gumbel_location(20) == pytest.approx(1.7439328613878434819, rel=1e-15)
    assert formulas.dmfp_fixed_point(0.9, 20) == pytest.approx((19.165298860041418, 1.1416264945966477))
    assert formulas.dmfp_fixed_point.printed(0.9, 20) == pytest.approx((21.249852778324205, 1.40347505637504))
    assert formulas.typical_return(0.25, 0.95) == pytest.approx(0.19950210098289020608, rel=1e-14)
    assert formulas.sommerfeld_correction(0.5, 2) == -formulas.sommerfeld_correction.printed(0.5, 2) < 0
    assert mp.nstr(formulas.optimal_return.mp("0.95"), 30) == "0.667907373407248820740349325489"
    assert formulas.optimal_return.printed.mp(Fraction(1, 10**200), digits=20) == 0.25


def test_arguments_broadcast_and_integer_arrays_do_not_overflow():
    actions = np.array([2, 10**12], dtype=np.int64)
    mean, variance = formulas.dmfp_step(np.zeros((3, 1)), 1, 0.5, actions)
    assert mean.shape == variance.shape == (3, 2)
    assert mean.dtype == float
    assert variance[0, 1] == formulas.dmfp_step(0, 1, 0.5, 1e12)[1]
    assert formulas.dmfp_jacobian(1, [0.1, 0.2, 0.3], 20).shape == (3, 2, 2)
    assert formulas.dirichlet_covariance(np.ones((4, 3), dtype=int)).shape == (4, 3, 3)


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        (lambda: formulas.optimal_return(1), "discount"),
        (lambda: formulas.optimal_return([0.5, np.nan]), "discount"),
        (lambda: formulas.optimal_return("0.5"), "discount"),
        (lambda: formulas.optimal_return(0.5j), "discount"),
        (lambda: formulas.optimal_return.mp(-1), "discount"),
        (lambda: formulas.optimal_return.jit(1.0), "discount"),
        (lambda: formulas.gumbel_scale(0), "actions"),
        (lambda: formulas.dmfp_jacobian(0, 0.5, 2), "variance"),
        (lambda: formulas.dmfp_step(0, 1, 0.5, 2, reward_var=-1), "reward_var"),
        (lambda: formulas.dirichlet_mean([1, 0]), "alpha"),
        (lambda: formulas.dirichlet_mean(2), "alpha"),
    ],
)
def test_an_argument_outside_the_domain_is_named(call, argument):
    with pytest.raises(ValueError, match=argument):
        call()


def test_the_tab_key_lists_the_formulas():
    listed = rlcompleter.Completer({"formulas": formulas}).attr_matches("formulas.")
    assert listed == [f"formulas.{name}(" for name in formulas.__all__]


@pytest.mark.parametrize("name", formulas.__all__)
def test_help_gives_the_domain_and_leaves_a_formula_picklable(name):
    for formula in getattr(formulas, name), getattr(formulas, name).printed:
        point = [{"actions": 3}.get(argument, 0.5) for argument in formula.arguments] or [[1, 2]]
        value, text = formula(*point), pydoc.render_doc(formula)
        assert all(f"{argument}: " in text for argument in formula.arguments or ["alpha"])
        assert ("Caveat: " in text) == (name != "dirichlet_mean")
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(formula))(*point), value)


def test_no_language_needs_a_long_double():
    assert "longdouble" not in source_code("python")
    assert "long double" not in source_code("c")


def test_c_gives_nan_outside_the_domain(library):
    assert np.isnan(call_c(library, "optimal_return", [1.0], 1))


def test_jit_is_callable_inside_numba():
    fixed_point = formulas.dmfp_fixed_point.jit
    assert numba.njit(lambda: fixed_point(0.9, 20))() == pytest.approx(formulas.dmfp_fixed_point(0.9, 20))


@pytest.mark.parametrize("name", SCALAR)
def test_the_exported_expression_is_one_that_a_claim_checks(name):
    checked = [claim.formula.expr for claim in all_claims() if claim.formula and not claim.erratum]
    assert getattr(formulas, name).expr in checked
