"""How long the longest jobs on one game take.

    python benchmarks/long_games.py

It takes about four minutes, most of them for the enclosure.
"""

import time
from collections.abc import Callable
from importlib.resources import files

from regretcheck import Arb, Block, Box, Game, Loss, load_game, play, run
from regretcheck.core.numbers.arithmetic import Number
from regretcheck.core.numbers.digits import certain_digits
from regretcheck.core.numbers.precision import with_rising_precision


def alternating(rounds: int) -> Game:
    pair = [Loss("1/2", ["7/10"]), Loss("1/2", ["-3/5"])]
    return Game(Box(["-1/2"], ["1/2"]), G=1, D=1, lam="1/2", losses=[Block(pair, rounds // 2)])


def enclose_the_long_witness() -> str:
    game = load_game(str(files("regretcheck.adversaries") / "witnesses/unit-scale-long.json"))
    tried = []

    def attempt(balls: Arb) -> Number:
        tried.append(balls.bits)
        return play(game, "paper", balls).regret

    return f"{certain_digits(with_rising_precision(attempt))}, after trying {tried} bits"


def report(job: str, work: Callable[[], str]) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    regret = work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"| {job} | {wall:.1f} | {cpu:.1f} | {regret} |", flush=True)


def main() -> None:
    play(alternating(2))  # Compiling is not what this measures.
    print("| Job | Seconds | CPU seconds | Regret |\n|---|--:|--:|---|")
    report("`run` with `repaired`, T = 10⁷", lambda: run(alternating(10**7)).digits)
    report("`paper` in Arb, T = 2²⁰", enclose_the_long_witness)


if __name__ == "__main__":
    main()
