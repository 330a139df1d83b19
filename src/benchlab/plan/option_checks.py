"""Which of a variant's options its build may reject, and how to ask the build without any data."""

from collections.abc import Mapping

from benchlab.catalog.servers import Server
from benchlab.core.option_names import PLUGIN_LISTS, variable_name
from benchlab.core.options import Options, lines
from benchlab.host.questions import OptionCheck
from benchlab.host.runner.rejections import is_unknown
from benchlab.plan.variants import Variant


def option_check(server: Server, options: Options, variant: Variant) -> OptionCheck | None:
    """None if the build's help lists them all. One that it does not list may still belong to a plugin.

    A my.cnf was written for another server, so its values are checked too.
    """
    plugins, unlisted, together = [], [], []
    for name, value in lines(options):
        argument = f"--{name}" if value is None else f"--{name}={value}"
        if variable_name(name) in PLUGIN_LISTS:
            plugins.append(argument)
        elif name in variant.options:
            if not name.startswith("loose_") and not server.lists(name):
                unlisted.append(argument)
            if variant.my_cnf:
                together.append(argument)
    if not unlisted and not variant.my_cnf:
        return None
    command = [*server.validate_command(), *plugins]
    return OptionCheck(command, unlisted, server.installed["library_path"], together)


def in_words(rejections: Mapping[str, str], variant: Variant) -> str:
    """With the file and line of each option that comes from a my.cnf, and how to go on without it."""
    places = variant.from_my_cnf
    said = "; ".join(
        f"{places[name]}: {words}" if name in places else words for name, words in rejections.items()
    )
    drop = dict.fromkeys(
        "unknown" if is_unknown(words) else name for name, words in rejections.items() if name in places
    )
    if not (drop and variant.my_cnf):
        return said
    entries = ", ".join(dict.fromkeys([*variant.my_cnf.file.drop, *drop]))
    written = f"{{path: {variant.my_cnf.file.path}, drop: [{entries}]}}"
    # At the top of the matrix, a named option would be dropped for the other builds too.
    where = " in this build's entry" if variant.my_cnf.is_for_all_builds else ""
    return f"{said}. To run without them, give my_cnf{where} as {written}"
