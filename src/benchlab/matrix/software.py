"""The entries that describe builds, allocators and sysbench, in a matrix or in the variables of a role."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from benchlab.catalog.vendors import why_no_address
from benchlab.matrix.mistakes import MistakeError, one_of
from benchlab.matrix.section import MatrixPart, ServerOptions, Text

FLAVORS = ("mysql", "percona", "mariadb", "facebook")
LIBRARIES = ("glibc", "jemalloc", "tcmalloc", "mimalloc")

# For each source: the keys that it needs, and those that it also takes.
_BUILD_SOURCES = {
    "vendor": ({"version"}, {"sha256"}),
    "url": ({"url"}, {"sha256", "version", "cmake"}),
    "distro": (set(), set()),
    "conda": ({"version"}, set()),
    "git": ({"repo", "ref"}, {"version", "cmake"}),
    "path": ({"path"}, {"version"}),
}
_ALLOCATOR_SOURCES = {
    "distro": (set(), set()),
    "vendor": ({"version"}, {"sha256", "configure"}),
    "url": ({"url"}, {"sha256", "version", "configure"}),
    "conda": ({"version"}, set()),
    "path": ({"path"}, set()),
}


def matching(pattern: str, expected: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value, re.ASCII):
            raise ValueError(f"{value!r} is not {expected}")
        return value

    return AfterValidator(check)


Version = Annotated[Text, matching(r"\d+(\.\d+)*(-[\w.]+)*", "a version such as 8.4.2 or 8.4.11-11")]
Sha256 = Annotated[
    Text, matching(r"[0-9a-fA-F]{64}", "a SHA-256 sum (64 hex digits)"), AfterValidator(str.lower)
]
Url = Annotated[Text, matching(r"(https?|file)://\S+", "an http, https or file address")]
HostPath = Annotated[Text, matching(r"/.*", "an absolute path on the benchmark host")]
GitName = Annotated[Text, matching(r"[^-].*", "a git repository or ref")]
VariableName = Annotated[Text, matching(r"[A-Za-z_]\w*", "the name of a variable")]


def _check_source_keys(entry: MatrixPart, source: str, table: dict[str, tuple[set[str], set[str]]]) -> None:
    needed, optional = table[source]
    for key in sorted(set().union(*(n | o for n, o in table.values())) - needed - optional):
        if getattr(entry, key):
            takers = " or ".join(name for name, (n, o) in table.items() if key in n | o)
            raise MistakeError(
                f"`source: {source}` takes no {key}; remove it, or set source to {takers}", key
            )
    for key in sorted(needed):
        if not getattr(entry, key):
            raise MistakeError(f"`source: {source}` needs `{key}`")


class Build(MatrixPart):
    flavor: Annotated[
        Literal["mysql", "percona", "mariadb", "facebook"],
        BeforeValidator(lambda v: one_of("flavor", v, FLAVORS)),
    ]
    source: Annotated[
        Literal["vendor", "url", "distro", "conda", "git", "path"],
        BeforeValidator(lambda v: one_of("source", v, _BUILD_SOURCES)),
    ] = "vendor"
    version: Version | None = None
    url: Url | None = None
    sha256: Sha256 | None = None
    path: HostPath | None = None
    repo: GitName | None = None
    ref: GitName | None = None
    cmake: dict[VariableName, Text] = Field(default_factory=dict)
    mysqld: ServerOptions = Field(default_factory=dict)

    @model_validator(mode="after")
    def _source_fits(self) -> Self:
        _check_source_keys(self, self.source, _BUILD_SOURCES)
        if self.source == "conda" and self.flavor != "mysql":
            raise MistakeError("`source: conda` is for `flavor: mysql` only", "source")
        if self.source == "distro" and self.flavor not in ("mysql", "mariadb"):
            raise MistakeError("distributions ship mariadb or mysql only; choose another source", "source")
        if self.source == "vendor" and self.flavor == "facebook":
            raise MistakeError("FB MySQL has no vendor tarball; use `source: git`", "flavor")
        if self.source == "vendor":
            pattern, example = (r"-\d[\d.]*", "8.4.11-11") if self.flavor == "percona" else ("", "8.4.11")
            if not re.fullmatch(rf"\d+\.\d+\.\d+{pattern}", self.version or ""):
                raise MistakeError(f"{self.version!r} is not a full version, such as {example}", "version")
            if why := why_no_address(self.flavor, str(self.version)):
                raise MistakeError(why, "version")
        return self


class AllocatorEntry(MatrixPart):
    library: Annotated[
        Literal["glibc", "jemalloc", "tcmalloc", "mimalloc"],
        BeforeValidator(lambda v: one_of("library", v, LIBRARIES)),
    ]
    source: Annotated[
        Literal["distro", "vendor", "url", "conda", "path"],
        BeforeValidator(lambda v: one_of("source", v, _ALLOCATOR_SOURCES)),
    ] = "distro"
    version: Version | None = None
    url: Url | None = None
    sha256: Sha256 | None = None
    path: HostPath | None = None
    configure: list[Text] = Field(default_factory=list)
    env: dict[VariableName, Text] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _source_from_keys(cls, written: object) -> object:
        if not isinstance(written, dict) or "source" in written:
            return written
        implied = [
            source
            for key, source in (("path", "path"), ("url", "url"), ("version", "vendor"))
            if key in written
        ]
        return {**written, "source": implied[0]} if implied else written

    @model_validator(mode="after")
    def _source_fits(self) -> Self:
        if self.library == "glibc" and self.source != "distro":
            raise MistakeError("glibc is the host's own, and takes only `env`", "source")
        if self.library == "mimalloc" and self.source in ("vendor", "url"):
            raise MistakeError("mimalloc comes from `distro`, `conda` or `path`", "source")
        _check_source_keys(self, self.source, _ALLOCATOR_SOURCES)
        if self.source == "vendor" and not self.sha256:
            raise MistakeError(
                f"no checksum is published for {self.library} {self.version}; give its tarball's `sha256`, "
                "or use `source: conda`",
                "version",
            )
        if "LD_PRELOAD" in self.env:
            raise MistakeError("the lab sets LD_PRELOAD; give the library as `path`", "env", "LD_PRELOAD")
        return self


class SysbenchEntry(MatrixPart):
    source: Literal["distro", "git"] = "distro"
    repo: GitName = "https://github.com/akopytov/sysbench.git"
    ref: GitName = "1.0.20"
