import pytest
import sympy as sp

from derivata.derivations.domain import COMPLEX, POSITIVE, REAL, integers, interval
from derivata.verify.judge.search.points import lattice_points, sample_points
from derivata.verify.judge.search.points.special import special_points

x, y = sp.symbols("x y")
NARROW = interval(sp.pi, sp.pi + sp.Rational(1, 10**9), "[)")


@pytest.mark.parametrize(
    "domain", [REAL, POSITIVE, COMPLEX, NARROW, integers(-3, 2), integers(10**6)], ids=str
)
def test_points_stay_in_the_domain(domain):
    points = list(sample_points({x: domain}, 60))
    assert len(points) >= 6
    assert all(point[x] in domain for point in points)


def test_points_reach_the_edges():
    values = [point[x] for point in sample_points({x: interval(0, 1, "(]")}, 120)]
    assert 1 in values
    assert min(values) < sp.Rational(1, 10**20)


def test_a_finite_lattice_is_covered_once():
    points = [(point[x], point[y]) for point in lattice_points({x: integers(-1, 2), y: integers(3, 5)})]
    assert sorted(points) == [(i, j) for i in range(-1, 3) for j in range(3, 6)]


def test_an_irrational_kink_is_hit_exactly():
    assert {x: sp.sqrt(7)} in list(special_points([sp.Abs(x**2 - 7)], {x: POSITIVE}))
