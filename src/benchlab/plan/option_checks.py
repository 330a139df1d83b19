"""Which of a variant's options its build may reject, and how to ask the build without any data."""

from collections.abc import Container

from benchlab.catalog.servers import Server
from benchlab.core.option_names import PLUGIN_LISTS, variable_name
from benchlab.core.options import Options, lines
from benchlab.host.questions import OptionCheck


def option_check(server: Server, options: Options, of_the_user: Container[str]) -> OptionCheck | None:
    """None if the build's help lists them all. One that it does not list may still belong to a plugin."""
    plugins, unlisted = [], []
    for name, value in lines(options):
        argument = f"--{name}" if value is None else f"--{name}={value}"
        if variable_name(name) in PLUGIN_LISTS:
            plugins.append(argument)
        elif name in of_the_user and not name.startswith("loose_") and not server.lists(name):
            unlisted.append(argument)
    if not unlisted:
        return None
    return OptionCheck([*server.validate_command(), *plugins], unlisted, server.installed["library_path"])
