import re
import shlex
from pathlib import Path

import pytest

from isingviz.cli import main

ROOT = Path(__file__).parents[1]
TEXTS = {
    path.name: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if "```python" in text])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for example in re.findall(r"```python\n(.*?)```", TEXTS[name], re.DOTALL):
        exec(example, namespace)
    assert "iv" in namespace
    for command in re.findall(r"^isingviz (.*)$", TEXTS[name], re.MULTILINE):
        assert main(shlex.split(command)) == 0
