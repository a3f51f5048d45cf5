"""Writes two tiny random encoders, with their output in Hugging Face's own implementation."""

import argparse
import json
import string
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import BertConfig, BertModel, RobertaConfig, RobertaForMaskedLM

IDS = [0, 9, 17, 5, 30, 9, 22, 41, 2]
SIZES = {
    "hidden_size": 8,
    "intermediate_size": 12,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "max_position_embeddings": 66,
}
LETTERS = list(string.ascii_lowercase)


def bert_tokenizer() -> Tokenizer:
    pieces = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", ".", *LETTERS, *(f"##{c}" for c in LETTERS)]
    tokenizer = Tokenizer(models.WordPiece({piece: at for at, piece in enumerate(pieces)}))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    return tokenizer


def roberta_tokenizer() -> Tokenizer:
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "Ġ", ".", *string.ascii_letters]
    numbers = {piece: at for at, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.BPE(numbers, [], unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return tokenizer


def write(folder: Path, model: BertModel | RobertaForMaskedLM, tokenizer: Tokenizer) -> None:
    # The usual start has unit gains and no biases, which would hide a mix-up between them.
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.6)
    model.eval().save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    states = model(torch.tensor([IDS]), output_hidden_states=True).hidden_states
    layers = [[round(value, 5) for value in state.flatten().tolist()] for state in states]
    (folder / "expected.json").write_text(json.dumps({"ids": IDS, "layers": layers}) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="data-fixtures/encoders")
    out = parser.parse_args().out
    torch.manual_seed(1)
    tokenizer = bert_tokenizer()
    config = BertConfig(vocab_size=tokenizer.get_vocab_size(), **SIZES)
    write(out / "bert", BertModel(config), tokenizer)
    tokenizer.model.save(str(out / "bert"))
    tokenizer = roberta_tokenizer()
    config = RobertaConfig(vocab_size=tokenizer.get_vocab_size(), layer_norm_eps=1e-5, **SIZES)
    write(out / "roberta", RobertaForMaskedLM(config), tokenizer)


if __name__ == "__main__":
    main()
