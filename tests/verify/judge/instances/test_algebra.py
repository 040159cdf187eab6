"""Each prover shows a truth, and fails on a falsehood close to it, with no search to protect it."""

import pytest

from derivata.verify.judge.algebra.blocks import by_blocks
from derivata.verify.judge.algebra.components import goal_in_entries
from derivata.verify.judge.algebra.differentials import Calculus
from derivata.verify.judge.algebra.fundamental_theorem import by_fundamental_theorem
from derivata.verify.judge.algebra.goal import goal_of
from derivata.verify.judge.algebra.induction import by_induction
from derivata.verify.judge.algebra.quadratic_forms import by_quadratic_forms
from derivata.verify.judge.algebra.reduction import holds
from derivata.verify.judge.algebra.scalars import Stuck
from derivata.verify.judge.algebra.termwise import by_terms
from derivata.verify.judge.context import Context
from derivata.verify.judge.instances.problem import Problem
from derivata.verify.judge.instances.symbolic import prove_by_entries
from derivata.verify.judge.work import SECOND, Budget, fresh_start


def in_entries(goal):
    return holds(goal_in_entries(goal))


# A truth, a part of it, and what makes it false in that part's place.
CASES = {
    holds: [
        ("inv(A) - inv(B) == inv(A)*(B - A)*inv(B)", "B - A", "A - B"),
        ("inv(A + u*v.T) == inv(A) - inv(A)*u*v.T*inv(A)/(1 + v.T*inv(A)*u)", "v.T*inv(A)*u", "u.T*inv(A)*v"),
        ("inv(X.T*X + s*eye(n))*X.T == X.T*inv(X*X.T + s*eye(m))", "s*eye(m)", "eye(m)"),
        ("inv(X*Y)*X*Y == eye(m)", "inv(X*Y)*X*Y == eye(m)", "Y*inv(X*Y)*X == eye(n)"),
        ("det(eye(m) + X*Y) == det(eye(n) + Y*X)", "eye(", "s*eye("),
        ("det(a*A) == a**n*det(A)", "a**n", "a"),
        ("trace(S*A*P) == trace(S*A.T*P) | A.T == A", " | A.T == A", ""),
        ("Q.T*Q == eye(n)", "Q.T", "Q"),
        ("adjoint(U)*U == eye(n)", "adjoint(U)", "U.T"),
        ("expm(A + B) == expm(A)*expm(B) | A*B == B*A", " | A*B == B*A", ""),
        ("dot(u, v) == 0 | S*u == a*u | S*v == b*v | Ne(a, b)", " | Ne(a, b)", ""),
        ("A*x == 0 | s*A*x == 0", "s*", "g*"),
        ("A*A**(k - 1) == A**k", "A*A**(k - 1)", "A*A**(k - 2)"),
        ("Derivative(x.T*S*x, x) == 2*S*x", "S", "A"),
        ("Derivative(trace(A*S), S) == A.T", "A.T", "A"),
        ("Derivative(dot(y, x)*x, x) == dot(y, x)*eye(n) + x*y.T", "x*y.T", "y*x.T"),
        ("Derivative(expm(t*A), t) == A*expm(t*A)", "t*A", "B + t*A"),
        ("Derivative(V(A*x), x) == A.T*grad(V, A*x)", "A.T", "A"),
        ("Sum(c[j+1] - c[j], (j, 0, n - 1)) == c[n] - c[0]", "j, 0", "j, 1"),
        ("Sum(c[j]*d[n - j], (j, 0, n)) == Sum(c[n - j]*d[j], (j, 0, n))", "j, 0", "j, 1"),
        (
            "Sum(c[j+1], (j, 0, oo)) == Sum(c[j], (j, 1, oo))",
            "Sum(c[j], (j, 1, oo))",
            "Sum(c[j], (j, 0, oo))",
        ),
        (
            "Sum(c[j] - d[j], (j, 0, oo)) == -Sum(d[j] - c[j], (j, 0, oo))",
            "d[j], (j, 0, oo)) == -Sum(d[j] - c[j], (j, 0, oo))",
            "c[j+1], (j, 0, oo)) == c[0]",
        ),
        ("log(Product(w[j], (j, 1, n))) == Sum(log(w[j]), (j, 1, n))", "w[j]", "c[j]"),
        ("norm(x + y) <= norm(x) + norm(y)", "<=", "<"),
        ("Sum(p[j]*log(p[j]/q[j]), (j, 1, n)) >= 0", "q[j]", "w[j]"),
        ("convex(a + t) + convex(a - t) >= 2*convex(a)", "convex", "f"),
        ("smooth(y) <= smooth(x) + dot(grad(smooth, x), y - x) + L*norm(y - x)**2/2", "/2", "/3"),
    ],
    in_entries: [
        ("x.T*hadamard_product(A, B)*y == trace(diag(x)*A*diag(y)*B.T)", "B.T", "B"),
        ("Derivative(Sum(c[j]**2, (j, 1, n)), c[i]) == 2*c[i] | i <= n", " | i <= n", ""),
    ],
    by_blocks: [("det(Matrix([[P, Y], [X, W]])) == det(P)*det(W - X*inv(P)*Y)", "W - ", "W + ")],
    by_quadratic_forms: [
        ("X*R*X.T ⪯ X*P*X.T | R ⪯ P", "X*R*X.T ⪯", "X*R*X.T ≺"),
        ("Sum(g**j*M**j*x, (j, 0, oo)) == inv(eye(n) - g*M)*x", "j, 0", "j, 1"),
    ],
    by_induction: [
        ("c[n] == a**n*c[0] | c[j+1] == a*c[j]", "a**n", "a**(n - 1)"),
        ("e[k] == A**k*e[0] | e[j+1] == A*e[j]", "A*e[j]", "A.T*e[j]"),
        ("c[n] == 0 | c[1] == 0 | c[j+1] == j*c[j]", "c[j+1] == j*c[j]", "c[j+2] == c[j+1] + c[j]"),
        ("Product(1 + w[j], (j, 1, n)) >= 1 + Sum(w[j], (j, 1, n))", ">=", ">"),
    ],
    by_terms: [("Sum(p[j]*x[j], (j, 1, n)) <= Max(x[j], (j, 1, n))", "p[j]", "w[j]")],
    by_fundamental_theorem: [
        (
            "f(b) == f(a) + Derivative(f(a), a)*(b - a) "
            "+ Integral((b - t)*Derivative(f(t), t, 2), (t, a, b))",
            "b - t",
            "t - a",
        ),
        ("V(y) - V(x) == Integral(dot(grad(V, x + t*(y - x)), y - x), (t, 0, 1))", "t, 0, 1", "t, 0, 2"),
    ],
}


def shows(prover, statement):
    with fresh_start(), Budget(2 * SECOND):
        try:
            return prover(Calculus(goal_of(statement)).cleared_goal())
        except Stuck:
            return False
    return False


@pytest.mark.parametrize(
    ("prover", "row", "part", "slip"),
    [pytest.param(prover, *case, id=case[0]) for prover, cases in CASES.items() for case in cases],
)
def test_a_truth_is_proved_and_a_near_miss_is_not(prover, row, part, slip, read):
    assert part in row
    assert shows(prover, read(row))
    assert not shows(prover, read(row.replace(part, slip)))


def test_fixed_sizes_are_proved_with_a_symbol_for_every_entry(read):
    row = "J*J - trace(J)*J + det(J)*eye(2) == zeros(2, 2)"
    assert prove_by_entries(Problem(read(row)), Context())
    assert not prove_by_entries(Problem(read(row.replace("J", "K").replace("2", "3"))), Context())


def test_a_proof_counts_only_with_an_instance(decision):
    row = "trace(A) == trace(B) | A == B"
    assert decision(row).verdict == "proved"
    assert decision(f"{row} | trace(A) > trace(B)").verdict == "undecided"
