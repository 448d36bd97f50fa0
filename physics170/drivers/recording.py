"""Take walks sweep by sweep, and write down what they find."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numba.extending import is_jitted

from ..problems.base import BaseProblem, Series
from .observing import Notes
from .pace import paced
from .replicas import Ladder, compiled_rounds, in_rounds

PAGE = 2**14  # Sweeps that are taken in one call, at most.


class Recorder:
    """A walk at each temperature, coldest first. It calls `report(sweeps)` many times a second."""

    def __init__(
        self, problem: BaseProblem, states: list, moves: str, Ts: list, rng: Any, report: Callable
    ):
        self.problem, self.Ts, self.rng, self.report = problem, Ts, rng, report
        self.walkers = [problem.walker(problem.checked(x), moves, rng) for x in states]
        counts = np.zeros((4, len(Ts)), np.int64)
        self.ladder = Ladder(np.array([1 / (T or np.nan) for T in Ts]), np.arange(len(Ts)), *counts)
        # Exchanges draw a page of numbers at a time, so they cannot share a user's generator.
        self.exchange_rng = np.random.default_rng(rng.integers(2**63, size=len(Ts) - 1))
        self.sweep: list = []  # The arguments of `_part`, for the sweep in hand.
        self.parts = paced(partial(_part, self.sweep), self.walkers[0].quick_steps)

    @property
    def rungs(self) -> list:
        """The walker that is now at each temperature."""
        return [self.walkers[r] for r in self.ladder.replica]

    def skip(self, sweeps: int) -> None:
        """Walk without measuring."""
        self._walk(self._lengths(), np.zeros(1, int), np.zeros(sweeps, np.int8), {}, sweeps + 1)

    def record(self, sweeps: int, observe: Mapping[str, Callable], every: int) -> list[Series]:
        """At each T, what the walk itself tracks and each function of the state."""
        size, pairs = self.problem.size, zip(self.rungs, self.Ts, strict=True)
        all_accepted = np.array([walker.rejections(T, size) < 0.05 for walker, T in pairs])
        # If every move is accepted, an even number of them reaches only half of the states.
        # So make a sweep of short pieces of odd length, and toss a coin to add one more.
        sweep, coins = self._lengths(), np.zeros(sweeps, np.int8)
        piece = np.where(all_accepted, sweep // 16 | 1, 0)
        if all_accepted.any():
            coins[:] = self.rng.integers(0, 2, sweeps)
        sweep -= sweep % piece.clip(1)
        for walker in self.walkers:
            walker.new_stage()
        for count in self.ladder.accepted, self.ladder.exchanges, self.ladder.trips:
            count[:] = 0
        series = self._walk(sweep, piece, coins, observe, every)
        self.acceptance = self.ladder.accepted / (sweeps * sweep + coins.sum(dtype=float) * piece)
        return [{name: x[k] for name, x in series.items()} for k in range(len(self.Ts))]

    def _lengths(self) -> np.ndarray:
        """The moves in a sweep at each T. It is fixed: if it varied with E, it would bias."""
        for walker in self.walkers if len(self.Ts) > 1 else ():
            walker.new_stage()  # What it did at other temperatures is no guide.
        pairs = zip(self.rungs, self.Ts, strict=True)
        return np.array([walker.sweep(T, self.problem.size) for walker, T in pairs], np.int64)

    def _walk(self, sweep: Any, piece: Any, coins: Any, observe: Mapping, every: int) -> Series:
        """A sweep for each coin, by the quickest of three loops that all follow the same path."""
        K, sweeps, done, walker = len(self.Ts), len(coins), 0, self.walkers[0]
        tracked = ["energy", self.problem.measured] if self.problem.measured else ["energy"]
        series = {name: np.empty((K, sweeps // every)) for name in tracked}
        notes, tallies = (
            Notes(observe, self.walkers, sweeps // every),
            [w.tally for w in self.walkers],
        )
        interpreted = partial(in_rounds(self._slowly), self.walkers, tallies, self.Ts, self.ladder)
        # Compiling takes a second. It pays for many short sweeps, if none needs Python's help.
        quick = is_jitted(walker.walk) and walker.quick_steps > 1 and sweep.max() < 2**15
        quick = quick and K * sweeps >= 100 and K <= 64

        def work(n: int) -> int:
            n, due = min(n, sweeps - done, PAGE // K), every - done % every
            steps, rows = sweep + piece * coins[done : done + n, None], np.empty((K, n, 2))
            page = done, steps, self.exchange_rng.random((n, K - 1)), rows
            eye = notes.compiled if quick and notes else None  # Python takes the first look.
            looks = range(due, n + 1, every) if observe and not eye else ()
            for a, b in pairwise(dict.fromkeys([0, *looks, n])):
                if eye:
                    self._compiled(page, a, b, *eye, tuple(notes.values()), every)
                elif K == 1 and b > a + 1:
                    self._alone(steps[a:b, 0], int(piece[0] or sweep[0]), rows[0, a:b])
                elif quick and b > a + 1:
                    self._compiled(page, a, b)
                else:
                    interpreted(page, a, b)
                for k, rung in enumerate(self.rungs) if b in looks else ():
                    notes.look(rung, k, (done + b) // every - 1)
            new = slice(done // every, (done + n) // every)
            for column, name in enumerate(tracked):
                series[name][:, new] = rows[:, due - 1 :: every, column]
            notes.check(new)
            return n

        pages = paced(work, 1 if observe else max(1, walker.quick_steps // int(sweep.sum())))
        while done < sweeps:
            done += (n := next(pages))
            self.report(n)
        return series | notes

    def _alone(self, steps: np.ndarray, piece: int, rows: np.ndarray) -> None:
        """One walk needs no ladder: its own kernel can take many sweeps, in equal pieces."""
        (walker,), (T,), ends = self.walkers, self.Ts, np.cumsum(steps // piece)
        tried, accepted, each = walker.tried, walker.accepted, np.empty((ends[-1], 2))
        while (n := (walker.tried - tried) // piece) < len(each):
            walker.advance(T, piece, each[n:])
            n, part = divmod(walker.tried - tried, piece)  # A kernel may pause early.
            self._slowly(walker, T, -part % piece, each[n : n + 1])
        rows[:] = each.take(ends - 1, 0)
        self.ladder.accepted[0] += walker.accepted - accepted

    def _slowly(self, walker: Any, T: float, steps: int, row: np.ndarray) -> None:
        """One sweep of a huge system is too long to wait for Ctrl-C, so take it in parts."""
        self.sweep[:] = walker, T, (end := walker.tried + int(steps)), row
        while steps and next(self.parts) and walker.tried < end:
            self.report(0)

    def _compiled(self, page: tuple, a: int, b: int, look: Any = None, *eye: Any) -> None:
        walker, walks = self.walkers[0], tuple((w.system, w.record, w.rng) for w in self.walkers)
        tallies, heats = tuple(w.record for w in self.walkers), tuple(map(walker.heat, self.Ts))
        with getattr(walker, "guard", nullcontext)():
            compiled_rounds(walker.walk, look)(walks, tallies, heats, self.ladder, page, a, b, eye)


def _part(sweep: list, steps: int) -> int:
    walker, T, end, row = sweep
    before = walker.tried
    walker.advance(T, min(steps, end - before), row)
    return walker.tried - before
