import pytest
from support import CORPUS, ROOT, command, texts

import coref


def test_a_corpus_is_read_resolved_and_scored_as_the_command_does(resolver):
    documents = list(coref.read_corpus(CORPUS))
    scores = coref.score(CORPUS, resolver.resolve_batch(documents))
    [expected] = command("evaluate", CORPUS, "--json")
    assert 0 < scores["conll"] and scores.items() <= expected.items()
    assert coref.score(documents, CORPUS)["conll"] == 1


def test_other_formats_are_read_as_they_convert():
    path = ROOT / "data-fixtures/formats/harbour.conllu"
    assert list(coref.read_corpus(path)) == command("convert", path, "--to", "jsonlines")


def test_nameless_documents_pair_up_in_order_and_a_missing_one_warns(resolver):
    key = {"sentences": [["Al", "hurt", "his", "arm"]], "clusters": [[[0, 0], [2, 2]]]}
    with pytest.warns(UserWarning, match='lacks document "1"'):
        assert coref.score([key, key], [resolver.resolve(key)])["muc"]["recall"] == 0.5


def test_a_missing_or_bad_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="none.conll"):
        coref.read_corpus(tmp_path / "none.conll")
    (tmp_path / "bad.jsonl").write_text('{"text": 7}')
    with pytest.raises(ValueError, match="bad.jsonl:1"):
        list(coref.read_corpus(tmp_path / "bad.jsonl"))


def test_fine_tuning_writes_a_model(tmp_path):
    with pytest.warns(UserWarning, match="holding out"):
        report = coref.fine_tune(CORPUS, tmp_path / "mine", epochs=1)
    assert report["history"][0]["step"] == 0 and report["dev"]["conll"] > 0
    tuned = coref.Resolver(tmp_path / "mine")
    assert texts(tuned.resolve("Mira sold her bike.")) == [["Mira", "her"]]
