"""What is written twice must agree."""

import runpy

import pytest
import yaml

from patchcost import paths


def test_the_schema_and_the_reference_tables_are_current():
    for path, content in runpy.run_path(paths.ROOT / "scripts/generate.py")["files"]().items():
        assert path.read_text() == content, f"{path} is out of date: run `make generated`"


@pytest.mark.parametrize("role", sorted(paths.ROLES.iterdir()), ids=lambda role: role.name)
def test_a_roles_defaults_match_its_argument_specs(role):
    files = [*role.glob("defaults/main.yml"), *role.glob("defaults/main/defaults.yml")]
    defaults = yaml.safe_load(files[0].read_text()) if files else {}
    specs = yaml.safe_load((role / "meta/argument_specs.yml").read_text())["argument_specs"]
    options = {name: option for entry in specs.values() for name, option in entry["options"].items()}
    assert {name for name, option in options.items() if not option.get("required")} == defaults.keys()
    literal = {name: value for name, value in defaults.items() if "{{" not in str(value)}
    assert {name: option["default"] for name, option in options.items() if "default" in option} == literal
