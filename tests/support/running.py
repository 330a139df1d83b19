"""A server that the lab did not start, with a neighbour's database, two accounts and a certificate."""

import os
import pwd
import shutil
import socket
import subprocess

import pymysql

from benchlab.catalog.servers import ServerBuild
from benchlab.host.lab import SYSTEM_USER
from tests.support.lab import wait_until

PASSWORD = 'pä$s, #w"ord\\9'
ENTRY = {"user": "bench", "password_env": "BENCH_PASSWORD", "database": "lab"}
SET_UP = (
    "CREATE DATABASE shop",
    "CREATE TABLE shop.orders (id INT PRIMARY KEY, total INT)",
    "INSERT INTO shop.orders VALUES (1, 10), (2, 20)",
    "CREATE DATABASE sbtest",
    "CREATE TABLE sbtest.sbtest1 (id INT PRIMARY KEY, k INT)",
    "INSERT INTO sbtest.sbtest1 VALUES (1, 1)",
)


def make_certificates(folder, address="127.0.0.1"):
    """ca.pem signs cert.pem, and other-ca.pem signs nothing."""

    def openssl(name, key, *more):
        words = f"req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN={name} -out {name}.pem -keyout {key}"
        subprocess.run(["openssl", *words.split(), *more], cwd=folder, check=True, capture_output=True)

    for name in ("ca", "other-ca"):
        openssl(name, f"{name}.key", "-addext", "keyUsage=keyCertSign")
    extensions = ("-addext", f"subjectAltName=IP:{address}", "-addext", "basicConstraints=CA:FALSE")
    openssl("cert", "key.pem", "-CA", "ca.pem", "-CAkey", "ca.key", *extensions)
    (folder / "key.pem").chmod(0o644)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Running:
    """`build` is the files of one that a lab has installed."""

    def __init__(self, folder, flavor, build, *options, address="127.0.0.1"):
        self.folder, self.build, self.options, self.address = folder, build, options, address
        self.socket, self.port = str(folder / "sock"), free_port()
        self._as = {"env": {"LD_LIBRARY_PATH": build["library_path"] or "", "PATH": os.defpath}, "cwd": "/"}
        folder.mkdir()
        make_certificates(folder, address)
        if os.geteuid() == 0:
            self._as["user"] = SYSTEM_USER
            os.chown(folder, pwd.getpwnam(SYSTEM_USER).pw_uid, -1)
        initialise = ServerBuild(flavor, build).initialise_command(str(folder / "data"), {})
        subprocess.run(initialise, check=True, capture_output=True, **self._as)
        self.start()
        for sql in SET_UP:
            self.query(sql)
        for user, rights in (("bench", "lab.*"), ("admin", "*.*")):
            self.query(f"CREATE USER {user}@'%%' IDENTIFIED BY %s", PASSWORD)
            self.query(f"GRANT ALL ON {rights} TO {user}@'%'")
        self.neighbours = self.others()

    def start(self, *options):
        places = {
            "basedir": self.build["basedir"],
            "lc-messages-dir": self.build["messages_dir"],
            **{"datadir": self.folder / "data", "socket": self.socket, "pid-file": self.folder / "pid"},
            **{"bind-address": self.address, "port": self.port, "secure-file-priv": self.folder},
            **{f"ssl-{name}": self.folder / f"{name}.pem" for name in ("ca", "cert", "key")},
        }
        command = [self.build["mysqld"], "--no-defaults", "--skip-name-resolve", "--loose-mysqlx=OFF"]
        command += [
            *(f"--{name}={value}" for name, value in places.items() if value),
            *self.options,
            *options,
        ]
        with (self.folder / "error.log").open("a") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self._as)
        wait_until(self._answers)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "error.log").read_text()
        try:
            return self.query("SELECT 1")
        except pymysql.OperationalError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def remove(self):
        self.kill()
        shutil.rmtree(self.folder)

    def query(self, sql, *values):
        with pymysql.connect(
            unix_socket=self.socket, user="root", autocommit=True, ssl_disabled=True
        ) as link:
            cursor = link.cursor()
            cursor.execute(sql, values or None)
            return list(cursor.fetchall())

    def value(self, variable):
        return self.query(f"SELECT @@GLOBAL.{variable}")[0][0]

    def tables(self, database="lab"):
        sql = "SELECT table_name FROM information_schema.tables WHERE table_schema = %s"
        return sorted(name for (name,) in self.query(sql, database))

    def others(self):
        """All that is outside the lab's database, and that it could change."""
        databases = sorted({name for (name,) in self.query("SHOW DATABASES")} - {"lab"})
        own = [f"{name}.{table}" for name in ("shop", "sbtest") for table in self.tables(name)]
        return databases, {table: self.query(f"SELECT * FROM {table}") for table in own}

    def by_socket(self, **keys):
        return {"socket": self.socket, **ENTRY, **keys}

    def by_tcp(self, **keys):
        return {"address": self.address, "port": self.port, **ENTRY, **keys}
