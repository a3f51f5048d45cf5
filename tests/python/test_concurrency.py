import multiprocessing
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import COMMAND, TEXT

PATIENCE_SECONDS = 120

# The other thread can only run, and so interrupt, if resolving lets go of the GIL.
INTERRUPTED = """
import signal, sys, threading
import coref

resolver = coref.Resolver(threads=1)
lines = [b'{"text": "%s"}' % (b"Mira sold her bike. " * 200)] * 500
sys.setswitchinterval(1000)
started = threading.Event()
threading.Thread(target=lambda: (started.wait(), signal.raise_signal(signal.SIGINT))).start()
try:
    started.set()
    resolver.resolve_lines(lines)
    print("finished")
except KeyboardInterrupt:
    print(resolver.resolve("Al hurt his arm.").clusters[0].name)
"""


def test_ctrl_c_stops_a_call_and_the_resolver_goes_on():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED], capture_output=True, text=True)
    assert done.stdout == "Al\n", done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_ctrl_c_stops_the_command():
    arguments = [COMMAND, "resolve", "--from", "jsonlines", "--to", "json"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b'{"text": "Hi"}\n')
        process.stdin.flush()
        assert b"clusters" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_SECONDS) == -signal.SIGINT


def test_threads_share_a_resolver(resolver):
    texts = [f"{name} hurt his arm." for name in ["Al", "Tom", "Ivo", "Omar"] * 2]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(resolver.resolve, texts)) == resolver.resolve_batch(texts)


def test_everything_pickles(resolver):
    strict = resolver.with_options(threshold=1)
    assert not pickle.loads(pickle.dumps(strict)).resolve(TEXT).clusters
    found = resolver.resolve_turns([("Ann", "Hi"), ("Bo", TEXT)])
    for value in [found, found.clusters, found.rewrite(threshold=0)]:
        assert pickle.loads(pickle.dumps(value)) == value
    assert pickle.loads(pickle.dumps(found)).rewrite(threshold=0) == found.rewrite(threshold=0)


def answer(resolver, queue):
    queue.put(resolver.resolve_batch([TEXT, TEXT]))


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_resolver_that_has_been_used_works_in_another_process(method, resolver):
    expected = resolver.resolve_batch([TEXT, TEXT])
    context = multiprocessing.get_context(method)
    queue = context.Queue()
    process = context.Process(target=answer, args=[resolver, queue], daemon=True)
    process.start()
    assert queue.get(timeout=PATIENCE_SECONDS) == expected
    process.join()
