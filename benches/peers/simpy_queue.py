"""FCFS and EASY on a pool of cores in SimPy, written for speed."""

from collections import deque
from collections.abc import Generator
from dataclasses import dataclass

import simpy


@dataclass(slots=True, eq=False)
class Job:
    """A job of a log."""

    submit: float
    duration: float
    estimate: float
    cores: int


class Pool:
    """It decides once in each instant, after all arrivals and completions."""

    def __init__(self, cores: int, backfills: bool) -> None:
        self.env = simpy.Environment()
        self.free = cores
        self.backfills = backfills
        self.queue: list[Job] | deque[Job] = [] if backfills else deque()
        self.ends: dict[int, tuple[float, int]] = {}
        self.news = self.env.event()
        self.started = 0
        self.waited = 0.0

    def submit(self, jobs: list[Job]) -> Generator[simpy.Event, None, None]:
        for job in jobs:
            if job.submit > self.env.now:
                yield self.env.timeout(job.submit - self.env.now)
            self.queue.append(job)
            if not self.news.triggered:
                self.news.succeed()

    def execute(self, job: Job, number: int) -> Generator[simpy.Event, None, None]:
        yield self.env.timeout(job.duration)
        self.free += job.cores
        del self.ends[number]
        if not self.news.triggered:
            self.news.succeed()

    def start(self, job: Job, time: float) -> None:
        self.free -= job.cores
        self.waited += time - job.submit
        self.started += 1
        self.ends[self.started] = (time + job.estimate, job.cores)
        self.env.process(self.execute(job, self.started))

    def schedule(self) -> Generator[simpy.Event, None, None]:
        queue = self.queue
        while True:
            yield self.news
            self.news, time = self.env.event(), self.env.now
            if self.backfills:
                self.backfill(time)
            else:
                while queue and queue[0].cores <= self.free:
                    self.start(queue[0], time)
                    del queue[0]

    def backfill(self, time: float) -> None:
        """The same steps as in `examples/python/backfilling.py`."""
        queue, free, shadow, spare = self.queue, self.free, None, 0
        for job in queue.copy():
            if job.cores > free:
                continue
            estimate, cores = job.estimate, job.cores
            if job is not queue[0]:
                if shadow is None:
                    shadow, spare = self.reserve(time, free - queue[0].cores)
                if time + estimate > shadow:
                    if cores > spare:
                        continue
                    spare -= cores
            self.start(job, time)
            queue.remove(job)
            free -= cores

    def reserve(self, time: float, spare: int) -> tuple[float, int]:
        for end, cores in sorted(self.ends.values()):
            if end > time:
                if spare >= 0:
                    break
                time = end
            spare += cores
        return time, spare


def mean_wait(jobs: list[Job], cores: int, backfills: bool) -> float:
    """Replays jobs that are in order of submit."""
    pool = Pool(cores, backfills)
    pool.env.process(pool.submit(jobs))
    pool.env.process(pool.schedule())
    pool.env.run()
    return pool.waited / len(jobs)
