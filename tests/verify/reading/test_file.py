"""Claims files, as people and their editors write them."""

import pytest

from derivata.verify.errors import InputError
from derivata.verify.reading.file import read_file

HEAD = '[symbols]\nx = "real"\n\n[[claim]]\nid = "one"\n'


def read(tmp_path, content):
    path = tmp_path / "notes.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_file(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    text = f"title = 'Équations'\n{HEAD}latex = '''\nx &= 1 \\\\\ne^x &= 2'''\nexpect = 'refuted'\n"
    file = read(tmp_path, text.replace("\n", "\r\n").encode(encoding))
    assert file.title == "Équations"
    assert [shown.text for shown in file.claims[0].reading.shown] == ["x == 1", "exp(x) == 2"]
    assert file.claims[0].expects_refutation


def test_numbers_in_steps_stay_exact(tmp_path):
    (claim,) = read(tmp_path, HEAD + 'steps = ["x", 0.100000000000000000001, -2, 1e-400]').claims
    assert [each.right * 10**400 for each in claim.reading.statements] == [10**399 + 10**379, -2 * 10**400, 1]


def test_a_claims_declarations_override_the_files(tmp_path):
    own = 'statement = "x > 0"\nsymbols = { x = "(0, 1)" }\n'
    random = '[[claim]]\nid = 2\nstatement = "E(x) = 1"\nrandom = { x = "Exponential(1)" }'
    domains = [claim.reading.domain[0].text for claim in read(tmp_path, HEAD + own + random).claims]
    assert domains == ["x in (0, 1)", "x ~ Exponential(1)"]


def test_doubled_backslashes_work(tmp_path):
    (claim,) = read(tmp_path, HEAD + r'latex = "\\frac{x}{2} &= 1 \\\\\ne^x &= 2"').claims
    assert [shown.text for shown in claim.reading.shown] == ["x/2 == 1", "exp(x) == 2"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (r'latex = "\frac{x}{2} = 1"', "single quotes"),
        (r'latex = "x\beta = 1"', "single quotes"),
        (r'latex = "x \times 2 = 1"', "single quotes"),
        (r'latex = "x \ne x = 1"', "single quotes"),
        (r'latex = "\sqrt{x} = 1"', "single quotes"),
        ("statement = “x = x”", "curly quotes"),
        ('statement\u00a0= "x = x"', "no-break space"),
        ("statement = x + 1", "go in quotes"),
        ('statement = "x = x"\nsymbols = { γ = "real" }', "outside ASCII"),
        ('statment = "x = x"', "unknown key 'statment'; did you mean statement?"),
        ('statement = "x = y"', "undeclared symbol y"),
        ('statement = "x = x"\nsteps = ["x", "x"]', "exactly one of"),
        ('statement = " "', "statement is empty"),
        ('steps = ["x"]', "from 2 to"),
        ('steps = "x"', "steps is a list"),
        ('steps = ["x", "x +"]', "entry 2 of steps"),
        ('steps = ["x = 1", "x + 1 = 2"]', "each entry is an expression"),
        ('statement = "x = x"\nsymbols = { x = [0, 1] }', "domain in quotes"),
        ('statement = "x = x"\nexpect = "wrong"', '"holds" or "refuted"'),
        ('statement = "x = x"\n[[claim]]\nid = "one"\nstatement = "x = x"', "duplicate id"),
    ],
)
def test_an_error_gives_the_file_the_claim_and_the_cause(tmp_path, body, cause):
    with pytest.raises(InputError) as caught:
        read(tmp_path, HEAD + body + "\n")
    line = str(caught.value).splitlines()[0]
    assert "notes.toml: claim 'one': " in line
    assert cause in line


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no claims"),
        ("[[claims]]", "did you mean claim?"),
        ("[claim]", "double brackets"),
        ('[[claim]]\nstatement = "1 = 1"', "claim 1: the key id is missing"),
        ("a = " + "[" * 5000, "nests too deeply"),
        (HEAD.encode("utf-16")[:-1], "not UTF-8"),
        (HEAD.encode("utf-16-le"), "not UTF-8"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_used(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"notes.toml: .*{cause}"):
        read(tmp_path, content)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"absent\.toml: cannot be read"):
        read_file(tmp_path / "absent.toml")
