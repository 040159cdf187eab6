"""Whatever is typed, the reader answers with a claim or with an InputError."""

import random
import re

import pytest

from derivata.verify.errors import InputError
from derivata.verify.reading.claims import read_plain
from derivata.verify.reading.setting import Setting

CLAIM = {
    "statement": [
        "Derivative(x.T*A*x, x) == (A + eye())*x + grad(g, u[n])",
        "Sum(a[i]*h(x[i], s), (i, 1, n)) + Max(a[1], ..., a[n]) <= det(Matrix([[A, 0], [x.T, s]]))",
        "Implies(And(s > 0, Eq(A*x, 0)), norm(A, 'fro') != f'(s) + S[n])",
        "Proportional(Minimum(f(t), (t, 0, s)), Subs(Derivative(f(t), t), t, p), s)",
        "E(X[1]*Y, Y) + Var(V)[1, 1] == P(Y > s) + Integral(p, s) + 1 + 2 + ... + n",
        "Approx(trace(kron(A, diag(x))), 3.14)",
    ],
    "define": ["h(v, w) = v*w + Derivative(p, s)", "S[j] = a[j] + a[j - 1]", "p = s**2"],
    "assume": ["a[t + 1] == s*a[t]", "A >> 0"],
    "sort": ["convex smooth(s) function(vector(n))", "sequence positive definite matrix(n, 2*n - n)"],
}
SYMBOLS = {"n": "integer [1, oo)", "s": "real", "A": "matrix(n, n)", "x": "vector(n)", "a": "sequence real"}
SYMBOLS |= {"u": "sequence vector(n)", "f": "function(real)", "g": "function(vector(n))"}
LAWS = {"X": "iid any", "Y": "Normal(s, 1)", "V": "any vector(n)"}


def words(text):
    return re.findall(r"\w+|\.\.\.|[=!<>]=|\*\*|\S", text)


WORDS = [word for texts in CLAIM.values() for text in texts for word in words(text)]


def garbled(text, generator):
    parts = words(text)
    for _ in range(generator.randint(1, 2)):
        place = generator.randrange(len(parts))
        alike = [word for word in WORDS if word[0].isalnum() == parts[place][0].isalnum()]
        parts[place : place + generator.choice((1, 1, 1, 3))] = generator.choices(
            alike, k=generator.choice((0, 1, 1, 1))
        )
    return " ".join(parts).replace("' fro '", "'fro'").replace(" ' ", "'").replace(" . ", ".")


def read(key, text):
    symbols = SYMBOLS | ({"w": text} if key == "sort" else {})
    define = [text, *CLAIM["define"][1:]] if key == "define" else CLAIM["define"]
    setting = Setting.declare(symbols, LAWS, None, define, [text] if key == "assume" else [])
    return read_plain(text if key == "statement" else CLAIM["statement"][1], setting)


@pytest.mark.parametrize("key", CLAIM)
def test_garbled_input(key):
    generator, readable, count = random.Random(0), 0, 60
    for _ in range(count):
        try:
            readable += bool(read(key, garbled(generator.choice(CLAIM[key]), generator)))
        except InputError as error:
            assert str(error).splitlines()[0]  # noqa: PT017
    assert 0 < readable < count
