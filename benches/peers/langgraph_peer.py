"""Prints the seconds that LangGraph takes for one graph, in memory and with SQLite, as JSON.

Usage: langgraph_peer.py chain|fan|layers|uneven SCRATCH_DIR
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any, TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph

TASKS = 1_000
WIDTH = 100
RUNS = 3


class State(TypedDict):
    """No task writes to it."""

    unused: int


def before(shape: str, task: int) -> list[int]:
    """The tasks that a task waits for, as in src/shape.rs."""
    if task == 0 or (shape == "layers" and task < WIDTH):
        return []
    if shape == "chain":
        return [task - 1]
    if shape == "fan":
        return list(range(1, task)) if task == TASKS - 1 else [0]
    return [(task // WIDTH - 1) * WIDTH + (task + step) % WIDTH for step in (0, 1, 37)]


def nothing(state: State) -> None:
    """A task."""


def shaped(shape: str) -> StateGraph[State]:
    """One of the graphs of 1,000 tasks."""
    graph = StateGraph(State)
    for task in range(TASKS):
        graph.add_node(f"t{task}", nothing)
        earlier = [f"t{n}" for n in before(shape, task)] or [START]
        graph.add_edge(earlier if len(earlier) > 1 else earlier[0], f"t{task}")
    return graph


def sleeper(seconds: float) -> Callable[..., None]:
    """A task that takes this long."""
    return lambda state: time.sleep(seconds)


def uneven() -> StateGraph[State]:
    """The graph of src/flows/uneven.rs."""
    graph = StateGraph(State)
    for side, times in (("quick", [0.1] * 10), ("slow", [1.0, 0.1])):
        graph.add_sequence([(f"{side}{at}", sleeper(took)) for at, took in enumerate(times)])
        graph.add_edge(START, f"{side}0")
    return graph


def median(compiled: Any, **options: Any) -> float:
    """Seconds for one run, after one to warm up."""
    times: list[float] = []
    for run in range(RUNS + 1):
        config = {"recursion_limit": 2 * TASKS, "configurable": {"thread_id": str(run)}}
        start = time.perf_counter()
        compiled.invoke({"unused": 0}, config, **options)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def main(name: str, scratch: str) -> None:
    """Prints the two figures."""
    graph = uneven() if name == "uneven" else shaped(name)
    with SqliteSaver.from_conn_string(f"{scratch}/runs.db") as saver:
        # Like preflow, "sync" has each step on disk before the next one starts.
        durable = median(graph.compile(checkpointer=saver), durability="sync")
    print(json.dumps([median(graph.compile()), durable]))


if __name__ == "__main__":
    main(*sys.argv[1:])
