"""The cost of a task that does nothing in LangGraph, on the graphs of src/shape.rs.

Usage: langgraph_overhead.py SCRATCH_DIR
"""

import sys
import tempfile
import time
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
    """The tasks that a task waits for."""
    if task == 0 or (shape == "layers" and task < WIDTH):
        return []
    if shape == "chain":
        return [task - 1]
    if shape == "fan":
        return list(range(1, task)) if task == TASKS - 1 else [0]
    return [(task // WIDTH - 1) * WIDTH + (task + step) % WIDTH for step in (0, 1, 37)]


def nothing(state: State) -> None:
    """A task."""


def build(shape: str) -> StateGraph[State]:
    """One of the graphs."""
    graph = StateGraph(State)
    for task in range(TASKS):
        graph.add_node(f"t{task}", nothing)
        earlier = [f"t{n}" for n in before(shape, task)] or [START]
        graph.add_edge(earlier if len(earlier) > 1 else earlier[0], f"t{task}")
    return graph


def best(compiled: Any, **options: Any) -> float:
    """Microseconds per task, in the best of a few runs."""
    times: list[float] = []
    for run in range(RUNS):
        config = {"recursion_limit": 2 * TASKS, "configurable": {"thread_id": str(run)}}
        start = time.perf_counter()
        compiled.invoke({"unused": 0}, config, **options)
        times.append(time.perf_counter() - start)
    return min(times) * 1e6 / TASKS


def main(scratch: str) -> None:
    """Prints two figures for each shape."""
    for shape in ("chain", "fan", "layers"):
        graph = build(shape)
        print(f"{shape}/LangGraph: {best(graph.compile()):.0f} µs a task")
        with tempfile.TemporaryDirectory(dir=scratch) as folder, SqliteSaver.from_conn_string(f"{folder}/runs.db") as saver:
            # Like preflow, "sync" has each step on disk before the next one starts.
            durable = best(graph.compile(checkpointer=saver), durability="sync")
        print(f"{shape}/LangGraph with SQLite: {durable:.0f} µs a task")


if __name__ == "__main__":
    main(sys.argv[1])
