"""Times `coref resolve` against an encoder alone, in PyTorch and in ONNX Runtime with int8 weights.

f-coref runs distilroberta-base and then its own layers, so that encoder bounds its time from below.
It needs torch, transformers, onnx and onnxruntime.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import AutoModel, AutoTokenizer

# Each of our models, with the checkpoint and the number of its layers that it is set against.
PEERS = {"small": ("distilbert/distilroberta-base", 6), "base": ("FacebookAI/roberta-base", 9)}
CHUNK_TOKENS = 400
# Takes `[1, tokens]` ids.
Encoder = Callable[[torch.Tensor], object]


class LastLayer(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """The encoder, from ids to one tensor, as the exporter needs it."""

    def __init__(self, checkpoint: str, layers: int) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            checkpoint, num_hidden_layers=layers, add_pooling_layer=False
        )
        self.eval()

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.encoder(ids).last_hidden_state


def in_onnx_runtime(model: LastLayer, threads: int) -> Encoder:
    """The model after ONNX Runtime's transformer optimiser and its dynamic quantisation."""
    model.encoder.set_attn_implementation("eager")
    with tempfile.TemporaryDirectory() as folder:
        plain, fused, rounded = (f"{folder}/{name}.onnx" for name in ("plain", "fused", "int8"))
        example, axes = (torch.arange(5, 25)[None],), {"ids": {0: "batch", 1: "tokens"}}
        torch.onnx.export(
            model, example, plain, input_names=["ids"], dynamic_axes=axes, dynamo=False
        )
        optimised = optimize_model(plain, "bert", num_heads=12, hidden_size=768)
        fusions = optimised.get_fused_operator_statistics()
        print("fused:", {name: count for name, count in fusions.items() if count})
        optimised.save_model_to_file(fused)
        # The fused operators hide their types from the quantiser: 1 is float.
        extra = {"DefaultTensorType": 1}
        quantize_dynamic(fused, rounded, weight_type=QuantType.QInt8, extra_options=extra)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(rounded, options)
    return lambda ids: session.run(None, {"ids": ids.numpy()})


def time_peer(checkpoint: str, encode: Encoder, texts: list[str]) -> float:
    """The seconds to tokenise and encode."""
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    with torch.inference_mode():
        encode(torch.arange(5, 5 + CHUNK_TOKENS)[None])
        start = time.perf_counter()
        for text in texts:
            ids = torch.tensor(tokenizer(text, verbose=False)["input_ids"])
            for chunk in ids.split(CHUNK_TOKENS):
                encode(chunk[None])
    return time.perf_counter() - start


def time_ours(command: list[str], files: list[Path]) -> float:
    """The seconds that the command takes, less those that it takes for one word."""

    def run(files: list[Path]) -> float:
        start = time.perf_counter()
        subprocess.run([*command, *files], input=b"Hi", stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start

    loading = min(run([]) for _ in range(3))
    return run(files) - loading


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="plain text files")
    parser.add_argument("--model", choices=PEERS, default="small")
    parser.add_argument("--also", action="append", default=[], help="a model folder to time too")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--binary", default="target/release/coref")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    texts = [file.read_text(encoding="utf-8") for file in args.files]
    words = sum(len(text.split()) for text in texts)

    checkpoint, layers = PEERS[args.model]
    model = LastLayer(checkpoint, layers)
    peers = {"PyTorch": time_peer(checkpoint, model, texts)}
    peers["ONNX Runtime"] = time_peer(checkpoint, in_onnx_runtime(model, args.threads), texts)
    print(f"{words} words between spaces")
    for name, seconds in peers.items():
        print(f"{name}: {words / seconds:.0f} a second")
    for name in [args.model, *args.also]:
        options = ["--model", name, "--threads", str(args.threads), "--to", "json"]
        ours = time_ours([args.binary, "resolve", *options], args.files)
        ratios = ", ".join(f"{seconds / ours:.2f} times {peer}" for peer, seconds in peers.items())
        print(f"{name}: {words / ours:.0f} a second, {ratios}")


if __name__ == "__main__":
    main()
