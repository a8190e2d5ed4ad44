"""Thirty visitors who move a slider every 3 s beside a long study, then memory over 200 visits.

A move counts until the server has sent the whole redrawing, without a browser's time to paint it.
"""

import asyncio
import random
import sys
import time
from pathlib import Path

import numpy as np
import psutil
from common import print_table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browsing import serving
from visitor import Visitor

# A lesson, its slider and two values that it goes between.
MOVES = [
    ("correlation", "beta", [0.75, 1.25]),
    ("tree", "beta", [0.75, 1.25]),
    ("temperature", "beta", [0.3, 0.9]),
    ("screening", "trial_a", [0.35, 0.7]),
    ("mean-field", "beta", [0.8, 1.2]),
    ("annealer", "round", [2, 3]),
]
N_MOVES = 10


async def student(visitor, option, values, rng):
    await asyncio.sleep(3 * rng.random())
    times = []
    for move in range(N_MOVES):
        start, value = time.perf_counter(), values[move % 2]
        value += 0 if option == "round" else move // 2 / 100
        visitor.set(option, value)
        await visitor.until(
            f"{option}={value}"
        )  # in the link to the full page, which is sent with the plots
        times.append(time.perf_counter() - start)
        await asyncio.sleep(max(0, 3 - times[-1]))
    return times


async def lecture(address, moves):
    chosen, rng = [moves[k % len(moves)] for k in range(30)], random.Random(1)
    visitors = [await Visitor.open(address, f"lesson-{name}") for name, _, _ in chosen]
    await asyncio.sleep(3)
    study = await Visitor.open(address, "sample_size?study=glass-lattice")
    watching = asyncio.create_task(study.until("24 of 24 points"))
    students = (
        student(visitor, *move[1:], rng) for visitor, move in zip(visitors, chosen, strict=True)
    )
    times = np.concatenate(await asyncio.wait_for(asyncio.gather(*students), 100))
    still_running = not watching.done()
    watching.cancel()
    for visitor in (study, *visitors):
        visitor.close()
    row = {"lessons": ", ".join(move[0] for move in moves), "median": f"{np.median(times):.2f} s"}
    return row | {
        "95th percentile": f"{np.quantile(times, 0.95):.2f} s",
        "study ran throughout": still_running,
    }


async def visits(address, server):
    rows = []
    for number in range(1, 201):
        (await Visitor.open(address, f"lesson-{MOVES[number % 5][0]}")).close()
        if number % 40 == 0:
            rows.append({"visits": number, "memory": f"{server.memory_info().rss / 2**20:.0f} MB"})
    return rows


def main():
    with serving() as address:
        server = psutil.Process().children()[0]
        while any(child.status() != "zombie" for child in server.children()):  # compiling
            time.sleep(0.5)
        print_table("A class of thirty", [asyncio.run(lecture(address, MOVES))])
    with serving() as address:
        print_table("Memory", asyncio.run(visits(address, psutil.Process().children()[0])))
