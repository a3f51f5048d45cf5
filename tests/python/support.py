import json
import subprocess
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMAND = Path(sysconfig.get_path("scripts"), "coref")
CORPUS = ROOT / "data-fixtures/corpus/dev.jsonlines"
TEXT = "🙂 Zoë sold her bike.\r\nShe misses it."


def command(*arguments, lines=()):
    """What the installed `coref` command writes, given these records."""
    given = "\n".join(map(json.dumps, lines)).encode()
    done = subprocess.run([COMMAND, *arguments], input=given, capture_output=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def texts(found):
    return [[mention.text for mention in cluster.mentions] for cluster in found.clusters]
