"""Which collectors a server allows."""

from dataclasses import replace

from benchlab.host.collectors.collector import Collection
from benchlab.host.collectors.collectors import Collectors
from benchlab.host.runner.slices.barrier import Phase
from benchlab.host.server.server import Server
from tests.support.plans import first_job, plan_for


def test_without_a_process_its_figures_are_absent_and_explained(tmp_path):
    start = first_job(plan_for(profile=True))
    server, [cell, *_] = Server(None, start.server, None, process=None), start.cells
    collection = Collection(server, replace(start, mutex_waits=False), cell, tmp_path, None)
    collectors = Collectors(collection)
    with collectors.during(Phase.MEASURE, cell.run):
        collectors.began(None)
        collectors.tick()
        collectors.ended()
    collectors.finish()
    assert list(tmp_path.iterdir()) == []
    assert list(collection.result) == ["not_collected", "client_cpu"]
    assert list(collection.result["not_collected"]) == ["the use of memory, CPU and disk", "the profile"]
