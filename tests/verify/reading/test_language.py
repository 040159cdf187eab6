"""Sorts, shapes, definitions, hypotheses and dots."""

import pytest
import sympy as sp

from derivata.verify.errors import InputError
from derivata.verify.language import operators as op
from derivata.verify.language.show_sorts import sort_text
from derivata.verify.language.sorts import SequenceSort
from derivata.verify.reading import plain
from derivata.verify.reading.claims import parse_entry, read_latex, read_plain, read_statements
from derivata.verify.reading.file import read_file
from derivata.verify.reading.setting import Setting, read_symbols

SYMBOLS = {
    "m, n": "integer [1, oo)",
    "s, t": "real",
    "A, B": "matrix(n, n)",
    "C": "matrix(m, n)",
    "x, y": "vector(n)",
    "z": "vector(3)",
    "a, b": "sequence real",
    "u": "sequence vector(n)",
    "f": "function(real)",
    "g": "function(vector(n))",
}
SETTING = Setting.declare(SYMBOLS)
m, n, s, t, k, A, B, x, y = sp.symbols("m n s t k A B x y")


def statement(text, **keys):
    (found,) = read_statements(text, SYMBOLS, **keys)
    return found


@pytest.mark.parametrize(
    "text",
    [
        "vector(n + 1)",
        "complex matrix(2*n, m)",
        "(0, 1) vector(3)",
        "diagonal positive definite matrix(n, n)",
        "stochastic matrix(m, n)",
        "simplex(n)",
        "sequence (0, 1]",
        "sequence sequence symmetric matrix(n, n)",
        "function([0, 1), (0, oo), vector(n))",
        "convex positive lipschitz(2) smooth(s) strongly_convex(s/2) function(real)",
        "function(real) -> vector(n)",
    ],
)
def test_a_sort_is_shown_as_it_is_declared(text):
    assert sort_text(Setting.declare(SYMBOLS | {"w": text}).sorts["w"]) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("matrix(n)", r"written matrix\(m, n\)"),
        ("vector", "expected brackets"),
        ("vector(0)", "positive whole number"),
        ("vector(s)", "s is a size"),
        ("vector(q)", "undeclared symbol q"),
        ("matrix(1000, 2)", "limit of 64"),
        ("symmetric matrix(m, n)", "is square"),
        ("symetric matrix(n, n)", "did you mean symmetric"),
        ("convx function(real)", "did you mean convex"),
        ("smooth function(real)", r"as in smooth\(L\)"),
        ("function(rael)", "did you mean real"),
        ("sequence function(real)", "a domain, a vector or a matrix"),
    ],
)
def test_bad_sorts(text, cause):
    with pytest.raises(InputError, match=f"the sort of w: .*{cause}"):
        Setting.declare(SYMBOLS | {"w": text})


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("C*A*x", (m, 1)),
        ("x.T*A*y", None),
        ("A*x.T*y", (n, n)),
        ("x*y^T + eye()", (n, n)),
        ("(A*x)[1] + u[2][n] + A[1, n]", None),
        ("kron(A, C)", (m * n, n**2)),
        ("Matrix([[s, t]])", (1, 2)),
        ("Matrix([s, t])", (2, 1)),
        ("Matrix([[A, 0], [C, eye()]])", (m + n, m + n)),
        ("diag(x) + diag(diag(A))", (n, n)),
        ("exp(x) + grad(g, A*y)", (n, 1)),
        ("hessian(g, x)", (n, n)),
        ("Derivative(C*x, x)", (m, n)),
        ("Derivative(trace(C*C.T), C)", (m, n)),
        ("Derivative(g(x), x[1]) + f''(s)", None),
        ("Sum(a[i]*u[i], (i, 0, m))", (n, 1)),
    ],
)
def test_shapes(text, shape):
    assert SETTING.shape(plain.parse(text)) == shape
    shown = SETTING.side(plain.parse(text)).shown.text
    assert SETTING.side(plain.parse(shown)).expr == SETTING.side(plain.parse(text)).expr


def test_sympy_cannot_commute_a_product():
    found = statement("A*B*s == s*B*A")
    assert found.left.doit() == s * op.MatrixProduct(A, B)
    assert sp.simplify(found.left - found.right) != 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A*C == A", "cannot multiply a matrix of size n by n by a matrix of size m by n"),
        ("x + z == x", "cannot add a vector of length n and a vector of length 3"),
        ("A + 1 == A", r"the identity matrix is eye\(n\)"),
        ("C*x == x", "cannot compare a vector of length m and a vector of length n"),
        ("det(C) == 1", "square matrix"),
        ("x/A == x", "cannot divide"),
        ("x**2 == x", "no powers"),
        ("A <= B", "Loewner"),
        ("trace(eye()) == n", "is unknown; write eye"),
        ("g(z) == 0", "takes a vector of length n here, not a vector of length 3"),
        ("f(s, t) == 0", "takes 1 argument"),
        ("f == 0", "is a function"),
        ("a == 0", "is a sequence"),
        ("a[1] == a[1, 2]", "different numbers of indices"),
        ("A[1] == 0", "two indices"),
        ("z[4] == 0", "is 4, but it runs from 1 to 3"),
        ("x[0] == 0", "runs from 1 to n"),
        ("Sum(x[i + 1], (i, 1, n)) == 0", r"reaches n \+ 1"),
        ("Derivative(A*B, A) == B", "is no matrix"),
        ("Integral(s, s) < s", "only in an equation"),
        ("s ~ t", "needs a limit"),
        ("Approx(s, t)", "decimal number"),
        ("Proportional(s, t)", "needs its variable"),
        ("1 + 4 + 9 + ... + n == 0", "not plain"),
        ("1 + ... + n**2 == 0", "not plain"),
        ("s - s**3/6 + s**5/120 - ... == 0", "not plain"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        statement(text)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a[1] + ... + a[n]", "Sum(a[k], (k, 1, n))"),
        ("s + a[1] + a[2] + ... + a[n - 1] + a[n]", "s + Sum(a[k], (k, 1, n))"),
        ("a[m] + ... + a[n]", "Sum(a[k], (k, m, n))"),
        ("1 + 2 + … + n", "Sum(k, (k, 1, n))"),
        ("1 + 3 + ... + (2*n - 1)", "Sum(2*k - 1, (k, 1, n))"),
        ("1 + s + s**2 + ... + s**n", "Sum(s**k, (k, 0, n))"),
        ("1 + 1/2 + ... + 1/n", "Sum(1/k, (k, 1, n))"),
        ("a[1]/n + ... + a[n]/n", "Sum(a[k]/n, (k, 1, n))"),
        ("a[1]*b[n] + ... + a[n]*b[1]", "Sum(a[k]*b[n + 1 - k], (k, 1, n))"),
        ("binomial(n, 0) + ... + binomial(n, n)", "Sum(binomial(n, k), (k, 0, n))"),
        ("1 + s + s**2 + s**3 + ...", "Sum(s**k, (k, 0, oo))"),
        ("1 - 1/2 + 1/3 - 1/4 + ...", "Sum((-1)**(k - 1)*(1/k), (k, 1, oo))"),
        ("1 + s + ... + s**n/n! + ...", "Sum(s**k/factorial(k), (k, 0, oo))"),
        ("1*2*...*n", "Product(k, (k, 1, n))"),
        ("Max(a[1], ..., a[n])", "Max(a[k], (k, 1, n))"),
    ],
)
def test_dots(typed, meant):
    assert read_plain(f"{typed} == 0", SETTING).shown[0].text == f"{meant} == 0"


@pytest.mark.parametrize(
    ("define", "text", "meant"),
    [
        (["S(v) = Sum(k*v, (k, 1, 3))"], "Sum(S(k), (k, 1, 2))", 18),
        (["h(p, q) = Derivative(p**2*q, p)"], "h(s, s) + h(3, t)", 2 * s**2 + 6 * t),
        (["p = s**2", "q = t*p"], "Derivative(q, s)", 2 * s * t),
        (["p = 2*s", "q = p**3"], "Derivative(q, p)", 12 * s**2),
        (["h(v) = v**3"], "h'(2*s) + hessian(h, t)", 12 * s**2 + 6 * t),
        (["p = s**2"], "Integral(p, (s, 0, 1))", sp.Rational(1, 3)),
        (["S[j] = j*t", "h(s) = s + S[2]"], "h(1)", 1 + 2 * t),
        (["q = p + 1", "p = s"], "q", s + 1),
    ],
)
def test_definitions_are_written_out(define, text, meant):
    assert sp.expand(statement(f"{text} == 0", define=define).left.doit().doit() - meant) == 0


def test_definitions_are_shown_as_written():
    setting = Setting.declare(SYMBOLS, define=["h(v) = v**2", "unused = 1"], assume=["h(s) < 1"])
    reading = read_plain("h(t) >= 0", setting)
    assert reading.shown[0].text == "h(t) >= 0"
    assert [each.text for each in reading.domain] == ["s real", "t real", "h(v) = v**2", "h(s) < 1"]


def test_a_variable_that_is_both_bound_and_free_has_two_readings():
    found = statement("Integral(p, (s, 0, 1)) == s", define=["p = s**2"])
    assert [each.left.doit() for each in (found, *found.alternatives)] == [sp.Rational(1, 3), s**2]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"define": ["p = q + 1", "q = 2*p"]}, "circular definition: p uses q uses p"),
        ({"define": ["F[j] = F[j - 1]"]}, "circular.*recurrence"),
        ({"define": ["F[0] = 1"]}, "goes under assume"),
        ({"define": ["p = 1", "p = 2"]}, "entry 2 of define: p is already defined"),
        ({"define": ["p = w"]}, "definition of p: undeclared symbol w"),
        ({"define": ["p = A*C"]}, "entry 1 of define: cannot multiply"),
        ({"define": ["p0 = s", *[f"p{j + 1} = p{j}*p{j}" for j in range(17)]]}, "limit of 100,000 parts"),
        ({"assume": ["s + 1"]}, "entry 1 of assume: expected a relation"),
        ({"assume": ["w > 0"]}, "undeclared symbol w"),
        ({"assume": [""]}, "is empty"),
    ],
)
def test_bad_definitions_and_hypotheses(keys, cause):
    with pytest.raises(InputError, match=cause):
        statement("s == s", **keys)


def test_an_undeclared_index_means_every_index():
    found = statement("a[n] > 0", assume=["a[0] == 1", "a[j + 1] == Sum(a[i], (i, 0, j))", "0 < s < 1"])
    assert [type(each) for each in found.hypotheses] == [sp.Eq, op.ForAll, sp.Lt, sp.Lt]
    assert found.hypotheses[1].args[0] == (sp.Symbol("j"),)
    assert set(found.domains) == {n, s}


def test_a_recurrence_in_a_declared_index_is_warned_of():
    (warning,) = read_plain("a[n] > 0", Setting.declare(SYMBOLS, assume=["a[n + 1] == 2*a[n]"])).warnings
    assert "one value of n only" in warning


def test_a_second_argument_of_p_is_warned_of():
    setting = Setting.declare({}, {"X": "Normal(0, 1)"})
    assert "A given B" in read_plain("P(X > 1, X > 0) < 1", setting).warnings[0]
    assert not read_plain("P((X > 1) & (X > 0)) < 1", setting).warnings


def test_a_sequence_has_as_many_indices_as_it_is_used_with():
    assert statement("a[1, n] == a[n][1]").sorts == {sp.Symbol("a"): SequenceSort(indices=2)}


def test_what_a_file_shares_binds_only_the_claims_that_it_touches(tmp_path):
    path = tmp_path / "claims.toml"
    path.write_text(
        """
        define = ["p = s*w", "q = t**2"]
        assume = "s < 1"
        symbols = { "s, t" = "real" }
        [[claim]]
        id = "touched"
        statement = "p < w"
        symbols = { w = "positive" }
        [[claim]]
        id = "apart"
        statement = "q > 0"
        symbols = { q = "positive" }
        [[claim]]
        id = "ranged"
        statement = "t != 0"
        define = ["r = t**2"]
        symbols = { r = "positive" }
        """
    )
    touched, apart, ranged = (claim.reading.statements[0] for claim in read_file(path).claims)
    assert (touched.hypotheses, apart.hypotheses, apart.left) == ((s < 1,), (), sp.Symbol("q"))
    assert str(ranged.hypotheses) == "(0 < t**2,)"
    path.write_text(path.read_text().replace("p < w", "Matrix([p, s]) < Matrix([w, w, w])"))
    with pytest.raises(InputError, match="claim 'touched': statement: cannot compare"):
        read_file(path)


def test_a_key_that_falls_into_a_table_is_named(tmp_path):
    path = tmp_path / "claims.toml"
    path.write_text('[symbols]\nx = "real"\nassume = ["x > 0"]\n[[claim]]\nid = "a"\nstatement = "x > 0"')
    with pytest.raises(InputError, match="move it above"):
        read_file(path)


def test_each_part_knows_its_text():
    text = "2*(x + 1)**2 - f(a[i], y.T)/3 <= -s"
    written = {text[node.start : node.end] for node in plain.parse(text).walk()}
    assert written >= {text, "2*(x + 1)**2", "x + 1", "- f(a[i], y.T)/3", "f(a[i], y.T)", "a[i]", "y.T", "-s"}


@pytest.mark.parametrize(
    ("point", "value"), [(-8, -2), (8 * sp.I, sp.sqrt(3) + sp.I), (-sp.I, (sp.sqrt(3) - sp.I) / 2)]
)
def test_a_real_root_is_principal_off_the_real_axis(point, value):
    (found,) = read_statements("real_root(w, 3) == 0", {"w": "complex"})
    assert complex(found.left.subs("w", point).doit()) == pytest.approx(complex(value))


@pytest.mark.parametrize(
    ("keys", "latex", "meant"),
    [
        ({"define": [r"h(v) = \frac{v}{2}"]}, "h(t) = 1", "h(v) = v/2"),
        ({"define": ["S_k = a_k + 1"]}, "S_n = 1", "S[k] = a[k] + 1"),
        ({"assume": ["a_0 = 1"]}, "a_n = 1", "a[0] == 1"),
        ({"assume": [r"a_{k+1} = 2 a_k"]}, "a_n = 1", "a[k + 1] == 2*a[k] for every k"),
        ({"assume": [r"s < 0 \lor s > 1"]}, "s = 1", "Or(s < 0, s > 1)"),
    ],
)
def test_definitions_and_hypotheses_in_latex(keys, latex, meant):
    setting = Setting.read(read_symbols(SYMBOLS), {}, **keys, parse=parse_entry)
    assert read_latex(latex, setting).domain[-1].text == meant
