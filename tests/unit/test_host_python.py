"""What ruff cannot see of the code that must run on Python 3.9."""

import importlib
import pkgutil
import re

import pytest

from benchlab import core, host


@pytest.mark.parametrize("package", [core, host])
def test_no_pattern_needs_python_3_11(package):
    modules = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    values = (value for each in modules for value in vars(importlib.import_module(each.name)).values())
    patterns = [value for value in values if isinstance(value, re.Pattern)]
    parsed = {each.pattern: repr(re._parser.parse(each.pattern, each.flags)) for each in patterns}
    assert patterns
    assert [text for text, parts in parsed.items() if "POSSESSIVE" in parts or "ATOMIC" in parts] == []
