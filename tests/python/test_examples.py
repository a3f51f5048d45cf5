import json
import subprocess
import sys

from support import ROOT


def run(example, *arguments, given=""):
    command = [sys.executable, ROOT / "examples" / example, *arguments]
    done = subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.splitlines()


def test_chunks_stand_alone_and_point_to_their_source(tmp_path):
    blocks = ["Zoë Voss sold her bike.", "```\r\nher = 1\r\n\r\nit = 2\r\n```", "The end."]
    text = "\r\n\r\n".join(blocks)
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/a.md").write_bytes(text.encode())
    chunks = list(map(json.loads, run("chunk_markdown.py", tmp_path)))
    assert [text[chunk["start"] : chunk["end"]] for chunk in chunks] == blocks
    assert [chunk["text"] for chunk in chunks] == ["Zoë Voss sold Zoë Voss's bike.", *blocks[1:]]
    assert chunks[0]["file"] == str(tmp_path / "deep/a.md")


def test_the_chat_loop_makes_a_question_stand_alone():
    lines = run("chat.py", given="Tell me about Edda Voss.\nWhere does she live?\n")
    assert lines[1] == "searching for: Where does Edda Voss live?"
