"""Whole files through the judge, the examples among them."""

import time
from pathlib import Path

import pytest

from derivata.verify.errors import InputError
from derivata.verify.judge.context import RUN_FALSE_ALARM_RATE
from derivata.verify.judge.evidence import Evidence
from derivata.verify.user import judging
from derivata.verify.user.files import check_files

EXAMPLES = Path(__file__).parents[3] / "examples"


def run(*paths, seconds=120, events=None):
    record = ([] if events is None else events).append
    return check_files(paths, seconds=seconds, seed=0, workers=1, on_start=record, on_done=record).claims


def write(path, **claims):
    path.write_text("".join(f"[[claim]]\nid = '{name}'\n{body}\n" for name, body in claims.items()))
    return path


@pytest.mark.parametrize("name", ["blackbody", "shrinkage"])
def test_the_sound_examples_end_as_expected(name):
    assert [claim.id for claim in run(EXAMPLES / f"{name}.toml") if not claim.as_expected] == []


def test_the_slip_is_found():
    (claim,) = run(EXAMPLES / "find-the-slip.toml")
    assert (claim.decision.verdict, claim.failed_step, len(claim.statement)) == ("refuted", 2, 3)


def test_only_a_chain_names_a_step_and_it_names_the_first(tmp_path):
    claims = {"a": "statement = '1 = 2'", "b": "steps = [1, 2]", "c": "latex = '1 = 1 < 2 = 3 = 4'"}
    events = []
    results = run(write(tmp_path / "a.toml", **claims), events=events)
    assert [claim.failed_step for claim in results] == [None, 1, 3]
    assert (events[0], sorted(events[1:])) == (3, [0, 1, 2])


def test_every_file_is_read_before_any_is_judged(tmp_path):
    good = write(tmp_path / "good.toml", a="statement = '1 = 1'")
    events = []
    with pytest.raises(InputError, match=r"other\.toml: claim 'a': duplicate id; .*good\.toml"):
        run(good, write(tmp_path / "other.toml", a="statement = '2 = 2'"), events=events)
    assert events == []


def test_a_claim_that_hangs_raises_or_fills_memory_loses_no_other(tmp_path, monkeypatch):
    def judge(statement, context):
        while statement.left == 1:
            pass
        if statement.left == 2:
            _held = bytearray(2**25)
            time.sleep(600)
        yield Evidence("precision", "agrees", f"{1 / (int(statement.left) - 3)} {context.level}")

    monkeypatch.setattr(judging, "_judge", judge)
    monkeypatch.setattr(judging, "MEMORY", 2**24)
    path = write(tmp_path / "a.toml", **{f"c{n}": f"statement = '{n} = {n}'" for n in (1, 2, 3, 4)})
    hung, full, raised, sound = [claim.decision for claim in run(path, seconds=3)]
    assert {hung.verdict, full.verdict, raised.verdict} == {"undecided"}
    assert "time limit" in hung.reason
    assert "memory limit" in full.reason
    assert "ZeroDivisionError" in raised.reason
    assert (sound.verdict, sound.reason) == ("supported", f"1.0 {RUN_FALSE_ALARM_RATE / 4}")


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf"])
def test_an_empty_file_is_said_to_hold_no_claims(tmp_path, content):
    (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(InputError, match="holds no claims"):
        run(tmp_path / "a.toml")


def test_a_refuted_claim_gets_its_repairs(tmp_path):
    body = "statement = '(x + 1)^2 == x^2 {} 2*x + 1'\nsymbols = {{ x = 'real' }}"
    true, false = run(write(tmp_path / "a.toml", true=body.format("+"), false=body.format("-")))
    assert (true.repairs, false.decision.grade, false.repairs[0].verdict) == ((), "certified", "proved")
