"""Prints the CPU seconds of SciPy's fits of five laws to a file of doubles."""

import sys
import time

import numpy as np
from scipy import stats


def main() -> None:
    """Fits the file that the first argument names."""
    times = np.fromfile(sys.argv[1], dtype="<f8")
    start = time.process_time()
    stats.expon.fit(times)
    stats.lognorm.fit(times)
    stats.gamma.fit(times)
    stats.invgamma.fit(times)
    stats.weibull_min.fit(times)
    print(time.process_time() - start)


if __name__ == "__main__":
    main()
