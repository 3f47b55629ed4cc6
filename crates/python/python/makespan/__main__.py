"""`python -m makespan` is the `makespan` command."""

from . import main

main()
