"""Stand-ins for servers and their source, and the software role's steps without Ansible."""

import subprocess

from benchlab.core.errors import LabError
from benchlab.host.install import verbs
from benchlab.host.lab import HostError, Lab
from benchlab.matrix.schema import Matrix
from benchlab.study.software import steps

FACTS = {"os_id": "debian", "os_version": "12", "os_like": [], "arch": "x86_64", "libc": "2.36"}


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o700)
    return path


def stand_in_server(folder, version, calls="/dev/null"):
    """Answers --version and --help only. Returns its folders, for a tarball."""
    banner = f"mysqld  Ver {version} for Linux on x86_64"
    script(
        folder / "bin/mysqld",
        f"echo >> {calls}\necho '{banner}'\necho '  -h, --datadir=name\n  --back-log=#'",
    )
    return {"bin": folder / "bin"}


def git(repo, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@lab.example"]
    command = ["git", "-C", repo, *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(repo, files):
    repo.mkdir(exist_ok=True)
    git(repo, "init", "--initial-branch=main")
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text)
    git(repo, "add", ".")
    git(repo, "commit", "--message=Change")
    return git(repo, "rev-parse", "HEAD")


def source_that_needs_boost(version="1_77_0"):
    """The files of a server that, as MySQL 8.0, takes Boost from WITH_BOOST. It reports Boost's version."""
    return {
        "CMakeLists.txt": f"""
cmake_minimum_required(VERSION 3.10)
project(standin NONE)
include(cmake/boost.cmake)
find_file(HEADER boost/version.hpp PATHS ${{WITH_BOOST}}/${{BOOST_PACKAGE_NAME}} extra/boost/boost_{version}
          NO_DEFAULT_PATH)
file(READ ${{HEADER}} BOOST)
configure_file(mysqld.in mysqld @ONLY)
install(PROGRAMS ${{CMAKE_BINARY_DIR}}/mysqld DESTINATION bin)
""",
        "cmake/boost.cmake": f'# Not boost_1_55_0.\nSET(BOOST_PACKAGE_NAME "boost_{version}")\n',
        "mysqld.in": "#!/bin/sh\necho 'mysqld  Ver 8.0.32-@BOOST@ for Linux'\necho '  --datadir=name'\n",
    }


def study(**written):
    matrix = Matrix.model_validate({"builds": {"b": {"flavor": "mariadb", "source": "distro"}}, **written})
    names = {"builds": list(matrix.builds), "allocators": list(matrix.allocators)}
    return {"matrix": matrix.model_dump_json(), **names, "profile": False}


class Installer:
    """Follows roles/software, but installs no packages."""

    def __init__(self, root, mirror=""):
        root.mkdir()
        self.lab = Lab(str(root))
        self.settings = {"facts": FACTS, "mirror": mirror, "conda_channel": "conda-forge", "oracle_keys": {}}
        self.boost_sums, self.profile = {}, False
        self.packages, self.warnings = [], []  # that the last installation asked for, and gave

    def build(self, **build):
        return self._install("build", study(builds={"b": build}))["b"]

    def allocator(self, **allocator):
        return self._install("allocator", study(allocators={"a": allocator}))["a"]

    def sysbench(self, **sysbench):
        return self._install("sysbench", study(), sysbench)["sysbench"]

    def _install(self, kind, wanted, sysbench=None):
        wanted["profile"] = self.profile
        pieces = steps.plan(kind, wanted, sysbench, follow_branches=True, **self.settings)["pieces"]
        try:
            for piece in verbs.inspect(self.lab, pieces, required=False)["pieces"]:
                self._install_piece(piece)
            found = verbs.inspect(self.lab, pieces, required=True)
        except HostError as error:
            raise LabError(str(error)) from None
        self.warnings = found.get("notices", [])
        return found["installed"]

    def _install_piece(self, piece):
        archive, more = self._upload(steps.fetch(piece)), {}
        try:
            staged = verbs.stage(self.lab, piece, archive)
            self.packages = staged["packages"]
            if version := staged.get("boost"):
                fetched = steps.fetch_boost(piece, version, self.settings["mirror"], self.boost_sums)
                more["boost"] = self._upload(fetched)
            verbs.finish(self.lab, piece, **more)
        except (HostError, LabError) as error:
            steps.give_up(piece, str(error))

    def _upload(self, fetched):
        (self.lab.root / "staging").mkdir(exist_ok=True)
        subprocess.run(["cp", fetched["archive"], self.lab.root / "staging"], check=True)
        return fetched["archive"]

    def leftovers(self):
        return [*self.lab.root.glob("builds/*"), *self.lab.root.glob("staging/*")]
