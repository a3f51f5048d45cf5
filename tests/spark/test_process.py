"""The job's pipes to one coref process, without Spark."""

import json

import pytest
from records import RESOLVE, good_lines, python_program, single_process
from spark_resolve import MAX_LINE_BYTES, Coref, CorefFailed

GOOD = good_lines(3)


def resolve(lines, command=RESOLVE):
    with Coref(command) as coref:
        return coref.resolve(lines)


def test_answers_keep_their_places_over_several_batches():
    with Coref(RESOLVE) as coref:
        answers = coref.resolve([GOOD[0], b"{", b"[]"]) + coref.resolve([])
        answers += coref.resolve([b'{"text": 1}', GOOD[1], b"{}", GOOD[2]])
    assert [place for place, answer in enumerate(answers) if answer.cause] == [1, 2, 3, 5]
    assert "in `text`" in answers[3].cause
    assert [answer.result.encode() for answer in answers if answer.result] == single_process(GOOD)


def test_more_than_the_pipes_hold_does_not_deadlock():
    wide = json.dumps({"id": 1, "text": "", "padding": "x" * (1 << 20)}).encode()
    answers = resolve([wide] * 6 + [b"{"] * 5000 + [wide])
    assert [bool(answer.result) for answer in answers] == [True] * 6 + [False] * 5000 + [True]


@pytest.mark.parametrize("line", [b"\x1f\x8b\x08", b"\xff\xfe{\x00", b""])
def test_a_first_line_that_coref_would_stop_at_or_skip_costs_only_itself(line):
    bad, good = resolve([line, GOOD[0]])
    assert "not one JSON object" in bad.cause
    assert good.result


def test_a_line_over_the_limit_costs_only_itself():
    bad, good = resolve([b"{".ljust(MAX_LINE_BYTES), GOOD[0]])
    assert "larger than the limit" in bad.cause
    assert good.result


def test_an_id_never_comes_from_the_line_number():
    lines = [b'{"text": ""}', b'{"id": "-:2", "text": ""}', b'{"id": null, "text": ""}']
    assert [json.loads(answer.result)["id"] for answer in resolve(lines)] == [None, "-:2", None]


@pytest.mark.parametrize("lines", [GOOD, [b"{"], []], ids=["good", "only bad", "none"])
def test_a_missing_model_is_a_failure_whatever_the_lines(lines, tmp_path):
    with pytest.raises(CorefFailed, match="no-model"):
        resolve(lines, [*RESOLVE, "--model", tmp_path / "no-model"])


def test_bad_usage_is_a_failure_even_in_the_middle_of_a_write():
    with pytest.raises(CorefFailed, match=r"exit code 2\n.*--threshold"):
        resolve([b"{".ljust(1 << 20)], [*RESOLVE, "--threshold=7"])


def test_a_killed_coref_is_a_failure():
    with pytest.raises(CorefFailed, match="exit code -9"), Coref(RESOLVE) as coref:
        assert coref.resolve(GOOD[:1])[0].result
        coref.process.kill()
        coref.resolve(GOOD[1:])


@pytest.mark.parametrize(
    "source",
    ["input()", "input(); print('{\"id\":', end='')", "input(); print('{}'); raise SystemExit(1)"],
    ids=["no answer", "half an answer", "an unexplained exit code"],
)
def test_an_exit_that_leaves_doubt_is_a_failure(source, tmp_path):
    with pytest.raises(CorefFailed):
        resolve(GOOD[:1], [python_program(tmp_path / "coref", source)])


def test_coref_is_stopped_when_the_task_fails():
    with pytest.raises(KeyError), Coref(RESOLVE) as coref:
        raise KeyError
    assert coref.process.returncode == -9
