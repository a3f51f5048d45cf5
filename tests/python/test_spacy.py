import shutil

import pytest
import spacy
from spacy.tokens import Doc, DocBin

TEXT = "🙂  Zoë sold her bike.\n\nShe misses it."


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("coref", config={"rewrite_threshold": 0.0, **config})
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return pipeline()


def groups(doc):
    return {key: [span.text for span in group] for key, group in doc.spans.items()}


def test_it_fills_span_groups_and_the_rewritten_text(nlp, resolver):
    doc = nlp(TEXT)
    assert groups(doc)["coref_clusters_1"] == ["Zoë", "her", "She"]
    assert doc.spans["coref_clusters_1"].attrs["name"] == "Zoë"
    assert doc._.resolved_text == resolver.resolve(TEXT).rewrite(threshold=0).text
    [stored] = DocBin(docs=[doc], store_user_data=True).get_docs(nlp.vocab)
    assert (groups(stored), stored._.resolved_text) == (groups(doc), doc._.resolved_text)


def test_it_keeps_the_docs_own_tokens_and_other_spans(nlp):
    doc = Doc(nlp.vocab, ["Mira Holt", "sold", "her", "bike"], sent_starts=[True, *[False] * 3])
    doc.spans["mine"] = doc.spans["coref_clusters_7"] = [doc[3:]]
    assert groups(nlp(doc)) == {"mine": ["bike"], "coref_clusters_1": ["Mira Holt", "her"]}


def test_a_batch_gives_what_single_calls_do(nlp):
    texts = [TEXT, "", " \n", "Al hurt his arm."]
    assert list(map(groups, nlp.pipe(texts, batch_size=3))) == [groups(nlp(t)) for t in texts]


def test_a_saved_pipeline_keeps_its_settings_and_its_model(model_folder, tmp_path):
    for model in [str(model_folder), "small"]:
        pipeline(model=model, spans_prefix="c").to_disk(tmp_path / "saved")
        shutil.rmtree(model_folder, ignore_errors=True)
        spacy.load(tmp_path / "saved").to_disk(tmp_path / "saved")
        assert groups(spacy.load(tmp_path / "saved")("Al hurt his arm.")) == {"c_1": ["Al", "his"]}
