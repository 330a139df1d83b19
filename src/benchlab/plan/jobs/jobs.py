"""Jobs: all that the runner needs for one start, or one load, on one host."""

import uuid
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from benchlab.catalog import workloads as built_in
from benchlab.catalog.servers import ServerBuild
from benchlab.core import units
from benchlab.core.errors import LabError
from benchlab.core.names import digest
from benchlab.core.options import by_variable
from benchlab.host.lab import working_copy_name
from benchlab.host.records import job
from benchlab.host.records.generator import Dump, Schema
from benchlab.host.records.instance import Allocator, Instance, glibc
from benchlab.host.records.job import Load, Refusal, Setup, Slices, Start
from benchlab.host.records.questions import OptionCheck
from benchlab.matrix.axes import POOL_OPTIONS
from benchlab.matrix.sql import time_zones
from benchlab.plan import meaning, workloads
from benchlab.plan.jobs import client, cpus, running, slices
from benchlab.plan.jobs.cells import cells_of
from benchlab.plan.jobs.datasets import DataSet, DataSets
from benchlab.plan.jobs.host import Host
from benchlab.plan.my_cnf import my_cnf, sizing
from benchlab.plan.my_cnf.option_checks import in_words, option_check
from benchlab.plan.variants import Plan, Variant

# Deadlines for reading and loading assume a disk that is far slower than any in a lab.
_SLOWEST_SCAN_BYTES_PER_SECOND = 2 * 2**20
_SLOWEST_LOAD_BYTES_PER_SECOND = 200 * 2**10
_OWN_LOAD_SECONDS = 24 * 3600
# Durability is no use to a load that is thrown away if it is cut short.
_FAST_LOAD = {"innodb_flush_log_at_trx_commit": "0"}


@dataclass(frozen=True)
class Jobs:
    plan: Plan
    host: Host
    lock_id: str
    # The workloads whose answers the results have already, by the variant's folder.
    answered: Mapping[str, Collection[str]] = field(default_factory=dict)

    def start(self, variant: Variant, round_number: int) -> Start:
        """All the variant's cells must be on one data set."""
        matrix, labels = self.plan.matrix.narrowed(variant.axes), variant.labels
        setup = self.setup_of(variant)
        cells = cells_of(self.plan, self.host, variant, round_number, self.answered.get(variant.folder, ()))
        if server := setup.server.running:
            cells = [running.in_database(cell, server.login.database) for cell in cells]
        used = {run.script for cell in cells for run in (cell.warmup, cell.run) if run}
        return Start(
            **vars(setup),
            id=uuid.uuid4().hex,
            title=f"round {round_number}: {self.plan.title(variant)}",
            folder=f"round-{round_number:03}/{variant.folder}",
            round=round_number,
            axes=variant.axes,
            implied={**variant.implied, **variant.configured},
            meaning=meaning.of_variant(matrix, variant),
            cells=cells,
            scripts={
                name: client.script(matrix, workloads.workload(matrix, name).script, labels["engine"])
                for name in sorted(used)
            },
            fill_pool=bool(matrix.warmup.duration or matrix.warmup.events),
            mutex_waits=matrix.mutex_waits,
            device=None if server else self.host.facts["device"],
            host_cpus=self.host.cpu_count,
        )

    def setup_of(self, variant: Variant) -> Setup:
        data = DataSets(self.plan).of(variant)
        if not variant.is_running:
            return self._setup(variant, data)
        try:
            for_load = cpus.of_client(self.host.facts["topology"], self.plan.matrix.client.cpus)
        except cpus.ImpossibleError as error:
            raise LabError(str(error)) from error
        return running.setup(self.plan, self.host, self.lock_id, variant, data, self._dataset(data), for_load)

    def together(
        self, group: slices.SliceGroup, round_number: int, baselines: dict[str, Variant]
    ) -> list[Start]:
        """`baselines` is by the folder of the variant that is compared with each."""
        seed, pair = self.plan.matrix.seed, group.variants[0].folder if group.is_pair else ""
        # No variant is always the first to start, or always on the same copy of the data.
        variants = sorted(group.variants, key=lambda variant: digest([seed, round_number, variant.axes]))
        copies, starts = slices.working_copies(self.plan, variants), {}
        for number, (variant, copy) in enumerate(zip(variants, copies, strict=True), 1):
            in_order = tuple(sorted(variant.clients, key=group.clients.index))
            own = replace(self, host=self.host.for_server(number, copy))
            starts[variant.folder] = own.start(replace(variant, clients=in_order), round_number)

        def in_job(number: int, folder: str, start: Start) -> Start:
            baseline = starts.get(baselines[folder].folder) if folder in baselines else None
            part = Slices(
                job=starts[variants[0].folder].id,
                server=number,
                working_copy=copies[number - 1],
                seed=digest([seed, round_number]),
                cells=[client.folder for client in group.clients],
                baseline=baseline.id if baseline else None,
                baseline_cells=[cell.folder for cell in baseline.cells] if baseline else [],
            )
            beside = f"-for-{pair}" if pair and pair != folder else ""
            return replace(start, slices=part, folder=start.folder + beside, title=title)

        titles = " and ".join(map(self.plan.title, group.variants))
        title = (
            f"round {round_number}: {titles if len(variants) < 3 else f'{len(variants)} variants'} in slices"
        )
        return [in_job(number, *each) for number, each in enumerate(starts.items(), 1)]

    def load(self, data: DataSet) -> Load:
        """Under glibc, with only the options that shape the files, so a bad variant spoils no other."""
        if self.host.load_host:
            return replace(self, host=replace(self.host, load_host=None)).load(data)
        data_sets = DataSets(self.plan)
        parts = (part for variant in self.plan.started for part in data_sets.parts(variant))
        users = [part for part in parts if data in data_sets.of(part).lineage]
        pool = max(
            units.size("128M"), min(max(variant.pool_bytes for variant in users), 2 * data.table_bytes)
        )
        plain = {
            "build": data.build,
            "engine": data.engine,
            "thread_pool_size": "off",
            "large_pages": "false",
        }
        options = {**_FAST_LOAD, POOL_OPTIONS[data.engine]: f"{pool >> 20}M", **data.options}
        setup = self._setup(Variant(plain, {}, {}, options), data, pinned=False)
        server, datadir = self._server(data.build), self._datadir(data)
        if all(rejections := [self._rejection(variant) for variant in users]):
            setup = replace(setup, verdict=Refusal("failed", str(rejections[0])))
        return Load(
            **vars(setup),
            title=f"{data.build} ({data.engine}{f', {int(data.rows):,} rows' if data.rows else ''})",
            binaries=self.binaries(data),
            initialise=server.initialise_command(datadir, data.options),
            upgrade_from=data.source.key if data.source else None,
            upgrade=None if data.migration else server.upgrade_command(self.host.socket),
            time_zones={name: time_zones.offsets(name) for name in ([] if data.source else data.time_zones)},
            migration=self._migration(data),
            sets_password=self.plan.matrix.client.host is not None,
        )

    def binaries(self, data: DataSet) -> list[str]:
        """A data set is loaded again when a binary that wrote it has changed."""
        return [self.host.builds[each.build]["sha256"] for each in data.lineage]

    def option_check(self, variant: Variant) -> OptionCheck | None:
        if variant.is_running:
            return None
        server = self._server(variant.labels["build"])
        if not variant.my_cnf and all(map(server.lists, variant.options)):
            return None
        options = my_cnf.settings(self.plan, self.host, variant, "").options
        return option_check(server, options, variant)

    def _rejection(self, variant: Variant) -> str | None:
        known = self.host.builds[variant.labels["build"]].get("rejections")
        words = known.get(check.key) if known and (check := self.option_check(variant)) else None
        return f"mysqld would not start: {self.in_words(words, variant)}" if words else None

    def in_words(self, rejections: Mapping[str, str], variant: Variant) -> str:
        return in_words(rejections, variant, self._server(variant.labels["build"]))

    def _server(self, build: str) -> ServerBuild:
        return ServerBuild(self.plan.matrix.builds[build].flavor, self.host.builds[build])

    def _datadir(self, data: DataSet) -> str:
        return self.host.path("datasets", data.key, working_copy_name(self.host.working_copy))

    def _setup(self, variant: Variant, data: DataSet, pinned: bool = True) -> Setup:
        matrix, facts, labels = self.plan.matrix, self.host.facts, variant.labels
        server, allocator = self._server(labels["build"]), self._allocator(labels.get("allocator"))
        settings = my_cnf.settings(self.plan, self.host, variant, self._datadir(data))
        server_cpus = client_cpus = None
        impossible = self._impossible(variant, data)
        try:
            if pinned:
                server_cpus, client_cpus = self._cpus(labels["cpus"])
        except cpus.ImpossibleError as error:
            impossible = impossible or str(error)
        verdict = None
        if reason := impossible or allocator["problem"] or self._rejection(variant):
            verdict = Refusal("skipped" if impossible else "failed", reason)
        large_pages = labels["large_pages"] == "true"
        pages = 0
        if large_pages and not verdict and (page_bytes := facts["hugepage_bytes"]):
            pages = sizing.huge_pages(variant, server.flavor, self.host.cpu_count, page_bytes)
        number = f"-{self.host.server}" if self.host.server else ""
        instance = Instance(
            build=server.files,
            allocator=allocator,
            my_cnf=self.host.path("conf", f"{self.lock_id}{number}.cnf"),
            options=settings.options,
            expected=settings.expected,
            engine=labels["engine"],
            settling=server.settling,
            cpus=server_cpus,
            large_pages=large_pages,
            thread_pool=labels["thread_pool_size"] != "off",
            answer_seconds=matrix.grace,
            start_seconds=600 + matrix.grace,
        )
        connection = client.connection(self.plan, self.host, instance.endpoint, client_cpus)
        return Setup(self.lock_id, verdict, pages, instance, connection, self._dataset(data))

    def _cpus(self, asked: str) -> tuple[list[int] | None, list[int] | None]:
        topology, for_client = self.host.facts["topology"], self.plan.matrix.client.cpus
        if not (other := self.host.load_host):
            return cpus.choose(topology, asked, for_client)
        return cpus.choose(topology, asked, None)[0], cpus.of_client(other.facts["topology"], for_client)

    def _allocator(self, name: str | None) -> Allocator:
        if name is None:
            return glibc()
        asked = self.plan.matrix.allocator(name)
        return {"library": asked.library, "env": asked.env, **self.host.allocators[name]}

    def _impossible(self, variant: Variant, data: DataSet) -> str | None:
        labels = variant.labels
        server, rocksdb = self._server(labels["build"]), labels["engine"] == "rocksdb"
        build = f"{labels['build']} ({server.installed['version']})"
        split = (
            "buffer_pool_instances" not in variant.implied and labels.get("buffer_pool_instances", "1") != "1"
        )
        if self.host.load_host and "grant_tables" in by_variable(variant.options):
            return "skip_grant_tables would open the server to anyone on the load host's network"
        if rocksdb and not server.has_rocksdb:
            return f"{build} has no MyRocks"
        if rocksdb and data.source and not self._server(data.source.build).has_rocksdb:
            return f"{data.source.build}, which loads the data, has no MyRocks"
        if labels["thread_pool_size"] != "off" and not server.has_thread_pool:
            return f"{build} has no thread pool"
        if split and not server.has_pool_instances:
            return f"{build} has one buffer pool, with no instances"
        if labels["large_pages"] == "true" and rocksdb:
            return "MyRocks does not put its block cache in large pages"
        if labels["large_pages"] == "true" and not self.host.facts["hugepage_bytes"]:
            return "the host's kernel has no huge pages"
        return None

    def _dataset(self, data: DataSet) -> job.DataSetJob:
        matrix = self.plan.matrix.narrowed({"rows": data.rows} if data.rows else {})
        known_size = all(schema.size_bytes for schema in data.schemas)
        load_seconds = (
            600 + data.table_bytes / _SLOWEST_LOAD_BYTES_PER_SECOND if known_size else _OWN_LOAD_SECONDS
        )
        scan_seconds = (
            600 + data.table_bytes / _SLOWEST_SCAN_BYTES_PER_SECOND if known_size else _OWN_LOAD_SECONDS
        )
        schemas = [
            Schema(
                name=schema.name,
                rows=schema.rows,
                script=client.script(matrix, schema.script, data.engine),
                arguments=[
                    f"--mysql-db={schema.name}",
                    f"--threads={min(schema.load_threads, self.host.cpu_count)}",
                    "--rand-seed=1",
                    "prepare",
                ],
                dump=self._dump(schema),
            )
            for schema in data.schemas
        ]
        return job.DataSetJob(
            key=data.key,
            schemas=schemas,
            # For a user's `prepare` that can use several, as many as the built-in data gets.
            parallel_threads=min(matrix.dataset.tables, self.host.cpu_count),
            load_seconds=load_seconds + matrix.grace,
            scan_seconds=scan_seconds + matrix.grace,
            settle_seconds=matrix.grace + min(1200, data.table_bytes / 2**26),
        )

    def _dump(self, schema: built_in.WorkloadSchema) -> Dump | None:
        if not schema.dump:
            return None
        sha256 = schema.script.options["sha256"]
        clock = int(schema.script.options.get("clock", 0))
        return Dump(PurePath(schema.dump).name, self.host.input(f"{sha256}.dump"), sha256, clock)

    def _migration(self, data: DataSet) -> job.Migration | None:
        if not (file := data.migration):
            return None
        on_host = Dump(PurePath(file.path).name, self.host.input(f"{file.sha256}.dump"), file.sha256)
        return job.Migration(on_host, data.database)
