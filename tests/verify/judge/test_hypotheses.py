"""Statements under hypotheses. A line is a statement, its hypotheses after `if`, and its domains."""

from dataclasses import replace

import pytest
import sympy as sp

from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.search.hypotheses import satisfies
from derivata.verify.judge.search.screening import feasible_points
from derivata.verify.judge.verdict import decide
from derivata.verify.reading.claims import read_statements


def read(line):
    head, *declarations = line.split("; ")
    text, assumed = head.split(" if ")
    pairs = [declaration.split(" in ") for declaration in declarations]
    symbols = {name: domain for names, domain in pairs for name in names.split()}
    return read_statements(text, symbols, assume=assumed.split(" and "))[0]


def decided(line):
    return decide(list(judge(read(line), Context("quick", seconds=600))))


TRUE = """
p*q == p + q if 1/p + 1/q == 1; p q in (1, oo)
a*b <= a**p/p + b**q/q if 1/p + 1/q == 1; p q in (1, oo); a b in positive
x*y <= 1/2 if x**2 + y**2 == 1; x y in real
r + s == -b/a if Ne(a, 0) and a*r**2 + b*r + c == 0 and a*s**2 + b*s + c == 0 and Ne(r, s); a b c r s in real
v - w == -u if m*u == m*v + w and m*u**2 == m*v**2 + w**2 and Ne(v, u); m in positive; u v w in real
a**3 < b**3 if a < b; a b in real
sqrt(z**2) == z if re(z) > 0; z in complex
conjugate(z) == 1/z if Abs(z) == 1; z in complex
z**3 == 1 if z**2 + z + 1 == 0; z in complex
x > 0.73 if x == cos(x); x in real
x**5 == x**2 + x + 1 if x**3 == x + 1; x in real
x + y > 0.89 if (x - 0.3)**2 + (y - 0.6)**2 < 1e-12; x y in real
g**H <= e if H >= log(1/e)/(1 - g); g e in (0, 1); H in positive
a*b*c*d*e*f <= 1/6**6 if a + b + c + d + e + f == 1; a b c d e f in (0, 1)
"""

FALSE = """
x*y < 1/2 if x**2 + y**2 == 1; x y in real
x == y if a*x == a*y; a x y in real
x == sqrt(2) if x**2 == 2; x in real
x < 4 if sin(x) == 0; x in (0, 7)
x > 0.74 if x == cos(x); x in real
x < y if log(x)/x < log(y)/y; x y in (0, 2.72)
a < b if a <= b; a b in real
a**2 < b**2 if a < b; a b in real
sqrt(z**2) == z if re(z) >= 0; z in complex
log(exp(z)) == z if im(z) >= -pi and im(z) <= pi; z in complex
x + y > 0.9 if (x - 0.3)**2 + (y - 0.6)**2 < 1e-12; x y in real
a + e < 2*c if a < b and b < c and c < d and d < e and e < a + 1e-6; a b c d e in real
v == u if m*u + n*z == m*v + n*w and m*u**2 + n*z**2 == m*v**2 + n*w**2; m n in positive; u z v w in real
Mod(a, 3) == 0 if a**2 + b**2 == c**2; a b c in integer [1, oo)
x > 0 if Or(x > 1, Eq(x**3, -5)); x in real
Abs(1 - h*L) < 1 if h*L <= 2; h L in positive
"""

EMPTY = """
x == x if x**2 < 0; x in real
x == x + 1 if x < y and y < x; x y in real
n > 0 if n**2 == 2; n in integer [1, 9]
x == x if Eq(x, 1) and Eq(x, 1 + 10**(-400)); x in real
"""


@pytest.mark.parametrize("line", TRUE.strip().splitlines())
def test_true_statements_stand(line):
    assert decided(line).verdict in ("proved", "supported")


@pytest.mark.parametrize("line", FALSE.strip().splitlines())
def test_a_witness_satisfies_the_hypotheses(line):
    decision = decided(line)
    assert (decision.verdict, decision.grade) == ("refuted", "certified")
    assert satisfies(read(line).hypotheses, decision.witness.values)


@pytest.mark.parametrize("line", EMPTY.strip().splitlines())
def test_hypotheses_that_nothing_satisfies_decide_nothing(line):
    decision = decided(line)
    assert decision.verdict == "undecided"
    assert "hypotheses" in decision.reason


def test_points_on_a_curve_are_exact_and_distinct():
    statement = read("x == y if x**2 + 3*y**2 == 5; x y in real")
    x, y = sorted(statement.domains, key=str)
    points = list(feasible_points(statement, 10))
    assert len({point[x] for point in points}) >= 5
    assert all(sp.expand(point[x] ** 2 + 3 * point[y] ** 2) == 5 for point in points)
    assert len(list(feasible_points(replace(statement, hypotheses=()), 10))) == 10
