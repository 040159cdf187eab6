"""Instances refute what is false with a small certified witness, and never what is true."""

import pickle

import pytest

from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.instances.method import screen_instances
from derivata.verify.judge.instances.problem import Problem
from derivata.verify.judge.instances.search import Search
from derivata.verify.judge.verdict import decide
from derivata.verify.judge.work import SECOND
from derivata.verify.reading.claims import read_statements
from derivata.verify.run.pickling import dumps

FALSE = [
    "inv(A*B) == inv(A)*inv(B)",
    "det(eye(n) + A) == 1 + trace(A) + det(A) | n >= 2",
    "det(s*eye(m) + X*Y) == det(s*eye(n) + Y*X)",
    "det(kron(A, W)) == det(A)**n*det(W)**m",
    "det(Q) == 1",
    "expm(A + B) == expm(A)*expm(B)",
    "rank(A*B) == rank(B*A)",
    "z.T*z == norm(z)**2",
    "K*K - trace(K)*K + det(K)*eye(3) == zeros(3, 3)",
    "norm(x, 1) <= 2*norm(x)",
    "norm(x) <= 10*norm(x, oo)",
    "norm(A*B, 'fro') <= norm(A, 2)*norm(B, 2)",
    "x.T*S*x <= lambda_min(S)*norm(x)**2",
    "trace((P**(1/2)*R*P**(1/2))**(1/2)) == trace(P**(1/2)*R**(1/2))",
    "R*R ⪯ P*P | R ⪯ P",
    "A.T*v == a*v | A*v == a*v",
    "A.T == A | A*A == A",
    "x.T*S*x <= trace(S) | norm(x) == 1",
    "X*X.T == eye(m) | X.T*X == eye(n)",
    "Derivative(x.T*A*x, x) == 2*A*x",
    "Derivative(log(det(P)), P) == 2*inv(P) - diag(diag(inv(P)))",
    "Derivative(expm(A + t*B), t) == B*expm(A + t*B)",
    "Derivative(V(A*x), x) == A*grad(V, A*x)",
    "Sum(g**j*M**j*x, (j, 1, oo)) == inv(eye(n) - g*M)*x",
    "Sum(c[j+1] - c[j], (j, 1, n)) == c[n] - c[1]",
    "Max(c[j] + d[j], (j, 1, n)) == Max(c[j], (j, 1, n)) + Max(d[j], (j, 1, n))",
    "c[n] <= g**n*c[0] + s | c[j+1] <= g*c[j] + s",
    "Abs(Sum(g**j*c[j], (j, 0, oo))) <= g*L/(1 - g) | Abs(c[j]) <= L",
    "Integral(f(s*t), (t, -oo, oo)) == s*Integral(f(t), (t, -oo, oo))",
    "smooth(y) <= smooth(x) + dot(grad(smooth, x), y - x) + 0.49*L*norm(y - x)**2",
    "smooth(y) >= smooth(x) + dot(grad(smooth, x), y - x)",
    "norm(x - grad(strong, x)/L - y) <= (L - mu)/(L + mu)*norm(x - y) | grad(strong, y) == 0",
    "steep(x) - steep(y) <= 0.9*L*norm(x - y)",
    "f(a) == f(a) + Piecewise((1, Eq(k, 26)), (0, True))",
    "trace(A) == trace(A)*Heaviside(100 - a)",
    "f(a) <= f(b) | Derivative(f(a), a) == 0",
]

# Each would be refuted by an instance that strayed from its sort, its class or the hypotheses.
TRUE = [
    "x.T*P*x >= 0",
    "norm(U*z) == norm(z)",
    "norm(M*x, oo) <= norm(x, oo)",
    "Sum(p[j], (j, 1, n)) == 1",
    "P**(1/2)*P**(1/2) == P",
    "(P**(1/2)*R*P**(1/2))**(-1/2)*(P**(1/2)*R*P**(1/2))**(3/2) == P**(1/2)*R*P**(1/2)",
    "inv(X.T*X)*X.T*X == eye(n)",
    "Derivative(lambda_max(S + t*eye(n)), t) == 1",
    "trace(A) == rank(A) | A*A == A",
    "det(A - a*eye(n)) == 0 | A*v == a*v | norm(v) == 1",
    "c[n] >= 0 | c[j+1] == c[j]**2",
    "d[n] >= 0 | d[j] == (c[j+1] - c[j])**2",
    "c[0] == Sum(g**j*d[j], (j, 0, n - 1)) | c[n] == 0 | c[j] == d[j] + g*c[j+1]",
    "c[n] == c[0]/(1 + s)**n | c[j+1] - c[j] == -s*c[j+1]",
    "Derivative(f(t), t, 2) == a**2*f(t) | Derivative(f(t), t) == a*f(t)",
    "Derivative(convex(t), t, 2) >= 0",
    "norm(hessian(smooth, x), 2) <= L",
    "lambda_min(hessian(both, x)) >= 0",
    "norm(hessian(strong, x) - (L + mu)*eye(n)/2, 2) <= (L - mu)/2",
    "norm(grad(steep, x)) <= L",
    "Min(rising(s), Derivative(rising(s), s), -Derivative(rising(s), s, 2)) >= 0",
]


@pytest.mark.parametrize("row", FALSE)
def test_a_falsehood_is_refuted_for_certain(row, read):
    search = Search(Problem(read(row)), seed=0)
    search.glance(SECOND)
    search.widen(160, SECOND)
    assert search.failure is not None
    assert search.refutation().grade == "certified"


@pytest.mark.parametrize("row", TRUE)
def test_a_truth_is_supported(row, read):
    search = Search(Problem(read(row)), seed=0)
    search.glance(SECOND / 8)
    search.widen(24, SECOND / 8)
    assert search.failure is None
    assert search.summary().outcome == "agrees"


@pytest.mark.parametrize(
    ("row", "point"),
    [
        ("det(a*A) == a*det(A)", {"n": "2"}),
        ("det(eye(n) + A) == 1 + trace(A) + det(A) | n >= 2", {"n": "3"}),
        ("det(Q) == 1", {"n": "1", "Q": "Matrix([[-1]])"}),
        ("Sum(c[j], (j, 1, n))**2 == Sum(c[j]**2, (j, 1, n))", {"n": "2", "c[1]": "1", "c[2]": "1"}),
    ],
)
def test_the_witness_is_the_smallest(row, point, decision):
    assert decision(row).witness.point.items() >= point.items()


def test_a_long_vector_of_equal_entries_is_not_written_out(decision):
    assert decision("norm(x) <= 9*norm(x, oo)").witness.point["x"].endswith("*ones(100, 1)")


def test_a_parameter_of_a_witness_is_not_named_like_a_function():
    (statement,) = read_statements("u(t) == v(t)", {"u, v": "function(real)", "t": "real"})
    found = decide(list(judge(statement, Context("quick", seconds=600)))).witness
    assert set(found.point) == {"t", "u(w)", "v(w)"}


@pytest.mark.parametrize(
    "text", ["trace(A*B*B.T) == trace(B*A*B.T)", "f(h(t)) == h(f(t))", "norm(x, 1) <= 4*norm(x)"]
)
def test_a_witness_can_be_pasted_back(text, decision):
    found = decision(text).witness
    define = [f"{name} = {value}" for name, value in found.point.items()]
    (statement,) = read_statements(text, define=define)
    again = decide(list(judge(statement, Context("quick", seconds=600)))).witness
    assert (again.left, again.right) == (found.left, found.right)


@pytest.mark.parametrize(
    "row",
    [
        "c[n] == n | c[0] == 1 | c[0] == 2",
        "trace(P) == 0 | x.T*P*x < 0",
        "f(t) == f(0)*exp(a*t) | Derivative(f(t), t) == a*f(t)",
    ],
)
def test_hypotheses_that_cannot_be_met_as_meant_leave_it_undecided(row, decision):
    assert decision(row).verdict == "undecided"


@pytest.mark.parametrize(
    "row",
    [
        "x.T*A*x <= lambda_max(A)*norm(x)**2",
        "J**(1/2)*(J**(1/2)).T == J",
        "(P*R)**(1/2) == P**(1/2)*R**(1/2)",
        "P*R ⪰ 0",
        "inv(X.T*X)*X.T == X.T*inv(X*X.T)",
        "inv(u*v.T) == v*u.T/(norm(u)*norm(v))**2",
    ],
)
def test_sides_that_have_values_only_at_special_instances_leave_it_undecided(row, decision):
    found = decision(row)
    assert found.verdict == "undecided"
    assert "special instances" in found.reason


def test_a_symmetry_of_a_function_is_assumed_everywhere(decision):
    assert decision("Integral(f(t), (t, -a, a)) == 0 | f(-t) == -f(t)").verdict in ("proved", "supported")
    assert decision("Integral(f(t), (t, 0, a)) == 0 | f(-t) == -f(t)").verdict not in ("proved", "supported")


def test_a_linear_recurrence_is_solved_under_a_series(decision):
    row = "Sum(c[j], (j, 0, oo)) == c[0]/(1 + g) | c[j+1] == g*c[j]"
    assert decision(row).verdict == "refuted"


def test_screening_tells_a_slip_from_its_repair(read):
    assert screen_instances(read("Derivative(x.T*A*x, x) == 2*A*x")).fails
    mended = screen_instances(read("Derivative(x.T*A*x, x) == (A + A.T)*x"))
    assert not mended.fails
    assert mended.held >= 3


@pytest.mark.parametrize(
    "row",
    [
        "c[n] < 90 | c[0] == 0 | c[j+1] == c[j] + 1",
        "c[n] > 1/40 | c[0] == 1 | c[j+1] == c[j] - c[j]**2/2",
        "Sum(c[j], (j, 1, n))**2 <= 50*Sum(c[j]**2, (j, 1, n))",
        "trace(A)**2 <= 10*trace(A.T*A)",
    ],
)
def test_a_bound_that_fails_only_at_a_large_size_is_refuted_briefly(read, row):
    found = decide(list(judge(read(row), Context(seconds=600))))
    assert (found.verdict, found.grade) == ("refuted", "certified")
    assert len(found.witness.point) < 10
    assert pickle.loads(dumps(found.witness)) == found.witness


def test_support_from_decaying_functions_says_so(decision):
    assert "decay" in decision("Integral(f'(r), (r, -oo, oo)) == 0").reason
