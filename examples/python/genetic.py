"""A genetic search for an assignment that beats Min-Min, after Braun et al. (2001).

python genetic.py [a file of times on 16 hosts]
"""

import sys
from pathlib import Path

import numpy as np

import makespan

HOSTS, POPULATION, GENERATIONS = 16, 100, 200

random = np.random.default_rng(1)
drawn = random.uniform(1, 3000, (512, 1)) * random.uniform(1, 1000, (512, HOSTS))
workload = {"kind": "etc", "file": Path(sys.argv[1]) if sys.argv[1:] else drawn}
scenario = makespan.parse({"hosts": [{"count": HOSTS}], "users": [{"workload": workload}]})

# Min-Min's own assignment is the first parent.
min_min = scenario.run("ect-min-min")
first = np.zeros(scenario.task_count, int)
for row in min_min.tasks.to_pylist():
    first[int(row["task"])] = scenario.node_names.index(row["host"])
population = np.tile(first, (POPULATION, 1))
makespans = scenario.evaluate(population)["makespan"]

for _ in range(GENERATIONS):
    mothers, fathers = random.permutation(population), random.permutation(population)
    children = np.where(random.random(population.shape) < 0.5, mothers, fathers)
    mutated = random.integers(scenario.task_count, size=POPULATION)
    children[np.arange(POPULATION), mutated] = random.integers(HOSTS, size=POPULATION)
    # Children come first, so that they replace equal parents and the search can drift.
    population = np.concatenate([children, population])
    makespans = np.concatenate([scenario.evaluate(children)["makespan"], makespans])
    fittest = np.argsort(makespans, kind="stable")[:POPULATION]
    population, makespans = population[fittest], makespans[fittest]

print(f"min-min {min_min.summary['makespan']:.0f}")
print(f"genetic {makespans[0]:.0f}")
