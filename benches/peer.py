"""Times `coref resolve` against a PyTorch encoder alone, on the same texts and threads.

f-coref runs distilroberta-base and then its own layers, so that encoder bounds its time from below.
"""

import argparse
import subprocess
import time
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

# Each of our models, with the checkpoint and the number of its layers that it is set against.
PEERS = {"small": ("distilbert/distilroberta-base", 6), "base": ("FacebookAI/roberta-base", 9)}
CHUNK_TOKENS = 400


def time_peer(checkpoint: str, layers: int, texts: list[str]) -> float:
    """The seconds to tokenise and encode, without loading the model."""
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    model = AutoModel.from_pretrained(checkpoint, num_hidden_layers=layers, add_pooling_layer=False)
    start = time.perf_counter()
    with torch.inference_mode():
        for text in texts:
            ids = torch.tensor(tokenizer(text, verbose=False)["input_ids"])
            for chunk in ids.split(CHUNK_TOKENS):
                model(chunk[None])
    return time.perf_counter() - start


def time_ours(binary: str, model: str, threads: int, files: list[Path]) -> float:
    """The seconds that the whole command takes, loading the model included."""
    options = ["--model", model, "--threads", str(threads), "--to", "json"]
    start = time.perf_counter()
    subprocess.run([binary, "resolve", *options, *files], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="plain text files")
    parser.add_argument("--model", choices=PEERS, default="small")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--binary", default="target/release/coref")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    texts = [file.read_text(encoding="utf-8") for file in args.files]
    words = sum(len(text.split()) for text in texts)
    peer = time_peer(*PEERS[args.model], texts)
    ours = time_ours(args.binary, args.model, args.threads, args.files)
    print(f"{words} words between spaces; a second: peer {words / peer:.0f},", end=" ")
    print(f"coref {words / ours:.0f} ({peer / ours:.1f} times)")


if __name__ == "__main__":
    main()
