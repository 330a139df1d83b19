"""Chooses what makes the load."""

from ..generator import Client, Generator
from ..lab import Lab
from .sysbench import Sysbench


def generator_for(lab: Lab, client: Client) -> Generator:
    return Sysbench(lab, client)
