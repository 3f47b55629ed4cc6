"""First come, first served, and EASY backfilling, added to the whole command line.

python backfilling.py compare queue.toml --policies fcfs,in-order,backfilling
"""

from collections import deque

import makespan
from makespan import Decision, Job


class InOrder(makespan.Scheduler):
    """the oldest job first, and nobody passes it"""

    def __init__(self) -> None:
        self.queue: deque[Job] = deque()

    def decide(self, now: Decision) -> None:
        queue = self.queue
        for job in now.arrivals():
            queue += [job] * job.count
        while queue and (node := now.fastest_free(queue[0])) is not None:
            now.start(queue.popleft(), node)


class Backfilling(makespan.Scheduler):
    """as in-order, but others may pass a head that they do not delay; for one pool of cores"""

    slack = makespan.time(0, help="how long a job that passes may delay the head")

    def __init__(self) -> None:
        self.queue: list[tuple[int, float, Job]] = []  # Each with its cores and estimate.
        self.ends: dict[int, tuple[float, int]] = {}  # Each running task's end and cores.

    def decide(self, now: Decision) -> None:
        queue, ends = self.queue, self.ends
        for task in now.completions():
            del ends[task.id]
        for job in now.arrivals():
            queue += [(job.cores, now.estimate(job), job)] * job.count
        if not queue:
            return
        time, free, shadow, spare = now.now(), now.free_cores(), None, 0
        for entry in queue[:]:
            if entry[0] > free:
                continue
            cores, estimate, job = entry
            if entry is not queue[0]:
                if shadow is None:
                    shadow, spare = self.reserve(time, free - queue[0][0])
                if time + estimate > shadow:
                    if cores > spare:
                        continue
                    spare -= cores
            node = now.fastest_free(job)
            assert node is not None, "this policy is for one pool of cores"
            ends[now.start(job, node)] = (time + estimate, cores)
            queue.remove(entry)
            free -= cores

    def reserve(self, time: float, spare: int) -> tuple[float, int]:
        """When the head will fit, and the cores that it then leaves over."""
        for end, cores in sorted(self.ends.values()):
            if end > time:
                if spare >= 0:
                    break
                time = end
            spare += cores
        return time + self.slack, spare


if __name__ == "__main__":
    makespan.main([InOrder, Backfilling])
