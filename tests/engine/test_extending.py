import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.servers.processes import VMEM

EXAMPLE = Path(__file__).parents[2] / "examples" / "vmem-glossary"


def test_a_third_party_adapter_is_installed_chosen_and_given_its_options(tmp_path):
    source = shutil.copytree(EXAMPLE, tmp_path / "source")
    install = [
        "install",
        "--quiet",
        "--no-index",
        "--no-build-isolation",
        "--target",
        tmp_path / "site",
        source,
    ]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    Path("terms.txt").write_text("SKU: a product's code\n--\nETA: when it arrives\n")
    chosen = [
        "--override",
        "knowledge.chunker=glossary",
        "--override",
        "knowledge.chunker.options.shortest=5",
    ]
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    staged = subprocess.check_output([*VMEM, "kb", "add", "terms.txt", "--json", *chosen], env=env)
    assert json.loads(staged)["documents"][0]["passages"] == 2
