"""The options of a my.cnf, and which of them the proof reads back."""

import json
import re
from dataclasses import dataclass

from benchlab.catalog.servers import Server
from benchlab.host.lab import Json
from benchlab.host.option_names import variable_name
from benchlab.host.runner.mutex_waits import SERVER_OPTIONS as MUTEX_OPTIONS
from benchlab.matrix.axes import POOL_OPTIONS
from benchlab.matrix.server_options import Options
from benchlab.plan import sizing
from benchlab.plan.host import Host
from benchlab.plan.variants import Plan, Variant, merge_options

# The lab's own settings that are proven by their effect, or have no variable.
_PROVEN_OTHERWISE = re.compile(r"ssl\w*|tls_version|mysqlx|plugin_load\w*|rocksdb|performance_schema_\w+")


@dataclass(frozen=True)
class Settings:
    options: Options
    expected: list[Json]


def cnf_value(value: str) -> str:
    """A value as my.cnf reads it back unchanged. Its quoting and JSON's agree for printable text."""
    return (
        value if re.fullmatch(r"[\w.,:/+=%@-]+", value, re.ASCII) else json.dumps(value, ensure_ascii=False)
    )


def _places(plan: Plan, host: Host, server: Server, datadir: str) -> Options:
    build = server.installed
    places: Options = {
        "basedir": build["basedir"],
        "plugin_dir": build["plugin_dir"],
        "lc_messages_dir": build["messages_dir"],
        "datadir": datadir,
        "socket": host.socket,
        "pid_file": host.path("run", "mysqld.pid"),
        # A packaged build's default is a folder that need not exist here.
        "secure_file_priv": host.path("run"),
    }
    places = {name: value for name, value in places.items() if value}
    if plan.matrix.client.connection == "tcp":
        return {**places, "bind_address": "127.0.0.1", "port": str(host.port)}
    return {**places, "skip_networking": None}


def _tls(plan: Plan, host: Host, server: Server) -> Options:
    if not plan.matrix.client.tls:
        return server.options("no tls")
    certificate = host.path("run", "tls-cert.pem")
    return {"ssl_ca": certificate, "ssl_cert": certificate, "ssl_key": host.path("run", "tls-key.pem")}


def _from_axes(variant: Variant, server: Server) -> Options:
    chosen = {**variant.configured, **variant.axes}
    options: Options = {}
    if "buffer_pool" in chosen:
        options[POOL_OPTIONS[chosen["engine"]]] = chosen["buffer_pool"]
    if "buffer_pool_instances" in chosen and server.has_pool_instances:
        options["innodb_buffer_pool_instances"] = chosen["buffer_pool_instances"]
    if "large_pages" in chosen:
        options["large_pages"] = "ON" if chosen["large_pages"] == "true" else "OFF"
    if chosen.get("thread_pool_size") == "off":
        options["thread_handling"] = "one-thread-per-connection"
    elif "thread_pool_size" in chosen:
        options |= {**server.options("thread pool"), "thread_pool_size": chosen["thread_pool_size"]}
    return options


def settings(plan: Plan, host: Host, variant: Variant, datadir: str) -> Settings:
    build = variant.labels["build"]
    server = Server(plan.matrix.builds[build].flavor, host.builds[build])
    limits = sizing.limits(plan, host.facts["open_files_limit"])
    defaults: Options = {
        **server.options("always"),
        **_tls(plan, host, server),
        **server.options(variant.labels["engine"]),
        **(MUTEX_OPTIONS if plan.matrix.mutex_waits else {}),
        **{name: str(limit.value) for name, limit in limits.items()},
    }
    if "character_set_server" in variant.options:
        defaults.pop("collation_server", None)
    layers = (defaults, variant.options, _from_axes(variant, server))
    options = merge_options(*layers)
    if "plugin_load_add" in options:
        plugins = (layer["plugin_load_add"] for layer in layers if "plugin_load_add" in layer)
        options["plugin_load_add"] = ";".join(dict.fromkeys(filter(None, plugins)))
    expected = [
        {
            "name": name,
            "value": value,
            "least": limits[name].least if name in limits and name not in variant.options else None,
            "listed_in_help": _is_listed(name, server),
        }
        for name, value in options.items()
        if name in variant.options or not _PROVEN_OTHERWISE.fullmatch(variable_name(name))
    ]
    return Settings(merge_options(_places(plan, host, server, datadir), options), expected)


def _is_listed(name: str, server: Server) -> bool:
    return not {name.removeprefix("loose_"), variable_name(name)}.isdisjoint(server.installed["options"])
