import doctest
import json
import pickle
import subprocess
from html.parser import HTMLParser

import pytest
from support import COMMAND, TEXT, command, texts

import coref

RESOLVE = ["resolve", "--from", "jsonlines", "--to"]
TURNS = [{"role": "user", "content": "Zoë?"}, {"role": "assistant", "content": TEXT}]


def test_the_packages_own_example():
    outcome = doctest.testmod(coref)
    assert outcome.attempted and not outcome.failed


def test_offsets_slice_the_text_and_map_both_ways(resolver):
    found = resolver.resolve(TEXT)
    assert texts(found)[0] == ["Zoë", "her", "She"] and found.clusters[0].aliases == ["Zoë"]
    assert all(TEXT[m.start : m.end] == m.text for c in found.clusters for m in c.mentions)
    rewritten = found.rewrite(threshold=0)
    assert rewritten.text.startswith("🙂 Zoë sold Zoë's bike.\r\nZoë misses")
    for edit in rewritten.edits:
        start, end = rewritten.to_rewritten(edit.start, edit.end)
        assert rewritten.text[start:end] == edit.text
        assert rewritten.to_original(start, end) == (edit.start, edit.end)
    for start, end in [(-1, 2), (3, 2), (0, 999)]:
        with pytest.raises(IndexError):
            rewritten.to_original(start, end)


def test_results_equal_the_commands(resolver):
    lines = [{"text": TEXT}, {"messages": TURNS}, {"sentences": [["Al", "hurt", "his", "arm"]]}]
    results = resolver.resolve_batch(lines)
    both = (command(*RESOLVE, to, lines=lines) for to in ["json", "resolved"])
    for found, clustered, resolved in zip(results, *both, strict=True):
        assert found.clusters and found.to_dict().items() <= clustered.items()
        assert found.rewrite().to_dict().items() <= resolved.items()


def test_markdown_turns_transcripts_and_tokens(resolver):
    code = resolver.resolve("Mira wrote `she = 1` in her book.", markdown=True)
    assert code.rewrite(threshold=0).text == "Mira wrote `she = 1` in Mira's book."
    dialogue = resolver.resolve_turns(TURNS)
    assert dialogue == resolver.resolve_turns((turn["role"], turn["content"]) for turn in TURNS)
    [edit, *_] = dialogue.rewrite(threshold=0).edits
    assert (edit.turn, TEXT[edit.start : edit.end]) == (1, "her")
    transcript = resolver.resolve("Ann: Hi.\nBo: Al hurt his arm.", transcript=True)
    assert transcript.rewrite(threshold=0).turns == ["Hi.", "Al hurt Al's arm."]
    tokens = resolver.resolve_tokens([["Mira Holt", "sold", "her", "bike", "."]])
    assert [mention.span for mention in tokens.clusters[0].mentions] == [(0, 0), (2, 2)]


def test_options_change_without_another_model(resolver, model_folder):
    assert not resolver.with_options(threshold=1).resolve(TEXT).clusters
    assert resolver.resolve(TEXT) == coref.Resolver(model_folder).resolve(TEXT)
    assert repr(resolver.with_options(threshold=0.5)) == (
        "Resolver(model='small', threads=2, threshold=0.5, device='cpu')"
    )


def test_a_conversation_goes_on_after_pickling_and_after_an_error(resolver):
    chat = resolver.conversation(threshold=0)
    chat.push("Edda Voss runs the ferry.", speaker="user")
    with pytest.raises(ValueError, match="no `text` or `content`"):
        chat.push({"role": "user"})
    for each in [pickle.loads(pickle.dumps(chat)), chat]:
        question = each.push({"role": "user", "content": "Where does she live?"})
        assert question.text == "Where does Edda Voss live?"
        assert question.to_original(11, 20) == (11, 14)


def test_a_bad_document_costs_a_batch_only_itself(resolver):
    with pytest.raises(coref.BatchError, match="^document 1: .*surrogate.*3 more") as caught:
        resolver.resolve_batch([TEXT, "\ud800", None, {"text": 7}, {"id": 9}, "", TEXT])
    error = pickle.loads(pickle.dumps(caught.value))
    assert list(error.errors) == [1, 2, 3, 4]
    good, empty = resolver.resolve(TEXT), resolver.resolve("")
    assert error.results == [good, None, None, None, None, empty, good]


def test_lines_keep_their_spelling_and_a_bad_one_costs_only_itself(resolver):
    bad = [b"", b"\x1f\x8b\x08", b"[{}]", b"{", b'{"text": "\xe9"}', b'{"text": ""}\n{"text": ""}']
    *errors, good = resolver.resolve_lines([*bad, b'\xef\xbb\xbf{"n": 1.50, "text": ""}\r'])
    assert all(isinstance(error, ValueError) and "stdin" not in str(error) for error in errors)
    assert good == '{"id":null,"n":1.50,"text":"","clusters":[]}'
    [line] = resolver.resolve_lines([b'{"id": 7, "text": "Hi"}'], to="resolved")
    assert json.loads(line) == {"id": 7, "text": "Hi", "resolved": "Hi", "edits": []}


@pytest.mark.parametrize(
    "error, message, call",
    [
        (ValueError, "lone surrogate", lambda r: r.resolve("a \udc80")),
        (ValueError, "lone surrogate", lambda r: r.resolve_tokens([["\ud83d\ude42"]])),
        (ValueError, "outside its text", lambda r: r.resolve("Hi", mentions=[(0, 3)])),
        (ValueError, "list of lists", lambda r: r.resolve_tokens(["one", "level"])),
        (ValueError, "from 0 to 1", lambda r: r.resolve("Hi").rewrite(threshold=2)),
        (ValueError, "from 0 to 1", lambda r: r.with_options(threshold=float("nan"))),
        (ValueError, "1 or more", lambda r: coref.Resolver(threads=0)),
        (ValueError, "`tpu`", lambda r: coref.Resolver(device="tpu")),
        (OSError, "no-such-model", lambda r: coref.Resolver("no-such-model")),
        (TypeError, "not bytes", lambda r: r.resolve(b"Hi")),
        (TypeError, "must be a list", lambda r: r.resolve_batch("Hi")),
        (TypeError, "a turn is", lambda r: r.resolve_turns(["Hi"])),
    ],
)
def test_bad_input_raises_an_ordinary_exception(error, message, call, resolver):
    with pytest.raises(error, match=message):
        call(resolver)


def test_a_notebook_gets_one_frame_in_which_text_stays_text(resolver):
    found = resolver.resolve('Mira wrote "></iframe><blink> on her bike.')
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(found._repr_html_())
    [(tag, attributes)] = tags
    assert (tag, attributes["sandbox"]) == ("iframe", "allow-scripts")
    assert attributes["srcdoc"] == found.to_html() and "<blink>" not in found.to_html()
    assert (
        repr(resolver.resolve("Al hurt his arm.")) == "<Resolution [<Cluster 'Al': 'Al', 'his'>]>"
    )


@pytest.mark.parametrize("arguments, code", [(["--version"], 0), (["resolve", "-x"], 2)])
def test_the_command_gives_its_exit_code(arguments, code):
    assert subprocess.run([COMMAND, *arguments], capture_output=True).returncode == code
