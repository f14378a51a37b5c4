"""The `network=` option."""

import os

from shapewalk.errors import InputError
from shapewalk.network.inference import PartNetwork, shipped_network

type NetworkFile = str | os.PathLike[str] | None


def open_network(path: NetworkFile, *, used: bool = True) -> PartNetwork:
    """Weights from `train network`, or the shipped ones."""
    if path is None:
        return shipped_network()
    if not used:
        raise InputError("This method runs no network, so leave out --network (network=).")
    return PartNetwork(path)
