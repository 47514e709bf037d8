"""What `install hermes` does to Hermes' folder."""

from pathlib import Path

import pytest
import yaml


@pytest.fixture
def config(person):
    path = Path(person.env["HOME"], ".hermes/config.yaml")
    path.parent.mkdir()
    return path


@pytest.mark.parametrize(
    "text",
    [
        "# Mine.\nmodel: x",
        "# Mine.\r\nmemory:\r\n    memory_enabled: true  # Keep.\r\nmodel: x\r\n",
        "\ufeff# Mine.\nmemory:\n  provider: ''\n",
        "# Mine.\nmemory:\n  provider:\nmodel: x\n",
        "# Mine.\nmemory: {limit: 5}\n",
        "# Mine.\nmemory:\nmodel: x\n",
    ],
)
def test_it_is_selected_once_and_all_else_is_kept(person, config, text):
    config.write_bytes(text.encode())
    before = yaml.safe_load(text)
    person.run("install", "hermes")
    memory = (before.get("memory") or {}) | {"provider": "memokeep"}
    assert yaml.safe_load(config.read_bytes()) == before | {"memory": memory}
    assert b"# Mine." in config.read_bytes()
    assert person.json("install", "hermes")["changes"] == []
    person.run("uninstall", "hermes")
    assert not yaml.safe_load(config.read_bytes())["memory"]["provider"]
    assert not list(config.parent.glob("plugins/memokeep/*"))


def test_another_provider_is_replaced_only_by_force(person, config):
    config.write_text("memory:\n  provider: honcho\n", encoding="utf-8")
    assert "--force" in person.refused("install", "hermes")
    assert list(config.parent.iterdir()) == [config]
    person.run("uninstall", "hermes")
    assert "honcho" in config.read_text(encoding="utf-8")
    person.run("install", "hermes", "--force")
    assert config.read_text(encoding="utf-8") == "memory:\n  provider: memokeep\n"


def test_a_file_that_is_not_yaml_is_left_alone_and_not_quoted(person, config):
    config.write_text("api_key: [hunter2\n", encoding="utf-8")
    refusal = person.refused("install", "hermes")
    assert "line" in refusal
    assert "hunter2" not in refusal
