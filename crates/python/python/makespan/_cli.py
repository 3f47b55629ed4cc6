"""The command line."""

import os
import re
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

from . import _native
from ._policy import Custom, Policies, Policy


def main(policies: Iterable[Custom] = (), arguments: Sequence[str] | None = None) -> NoReturn:
    """Runs the `makespan` command, with these policies besides its own, and exits with its status.

    The `arguments` are by default those of the process.
    """
    known = Policies(policies).all()
    words = sys.argv[1:] if arguments is None else [os.fspath(word) for word in arguments]
    # A script with arguments of its own would not do what it is started again for.
    command = [] if known and arguments is not None else _command(known)
    for stream in (sys.stdout, sys.stderr):
        if stream:
            stream.flush()
    with _default_interrupt():
        status = _native.main(["makespan", *words], command, _code(known), _jobs(words), known)
    sys.exit(status)


def _command(policies: list[Policy]) -> list[str]:
    """The words that start this program again, for Slurm's jobs and the workers of `measure`."""
    if not policies:
        return [sys.executable, "-P", "-m", "makespan"]
    program = sys.modules["__main__"]
    if program.__spec__:
        return [sys.executable, "-m", program.__spec__.name]
    script = getattr(program, "__file__", "")
    return [sys.executable, os.path.abspath(script)] if os.path.isfile(script) else []


def _code(policies: list[Policy]) -> list[str]:
    """The files on which results depend, so that saved runs are not reused once one has changed."""
    if not policies:
        return [_native.__file__]
    import sysconfig

    installed = (sysconfig.get_path("stdlib"), os.path.dirname(__file__))
    needed = {"__main__", *(base.__module__ for it in policies for base in it.kind.__mro__[:-1])}
    files = {name: getattr(sys.modules.get(name), "__file__", None) or name for name in needed}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__") or ""
        is_own = not file.startswith(installed) and "-packages" + os.sep not in file
        if is_own and os.path.isfile(file):
            files[name] = file
    return [_native.__file__, *(file for _, file in sorted(files.items()))]


def _jobs(words: Sequence[str]) -> int | None:
    """`--jobs`, since the threads are started here. The command line reports a wrong one."""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        option = f"{word}={following}" if word == "--jobs" else word
        if found := re.fullmatch(r"--jobs=\+?([0-9]{1,5})", option):
            return int(found[1]) if 0 < int(found[1]) < 2**16 else None
    return None


@contextmanager
def _default_interrupt() -> Iterator[None]:
    """Lets Ctrl-C end the process as it does the Rust program, which removes its drafts first."""
    is_pythons = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if is_pythons:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        if is_pythons:
            signal.signal(signal.SIGINT, signal.default_int_handler)
