import shutil

import pytest
from support import ROOT

import coref


@pytest.fixture(scope="session")
def resolver():
    return coref.Resolver(threads=2)


@pytest.fixture
def model_folder(tmp_path):
    for crate in ["small", "words"]:
        data = ROOT / f"crates/coref-weights-{crate}/data"
        shutil.copytree(data, tmp_path / "model", dirs_exist_ok=True)
    return tmp_path / "model"
