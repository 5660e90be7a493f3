"""What watches a long call of the library: the caller's `progress`, or a line on a terminal."""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import TextIO

import numpy as np

ProgressCallback = Callable[[str, float], bool | None]

#: The seconds that a call must have lasted before the line is shown.
DELAY = 2.0
#: It is kept because asking for it at each call would show in the time of a small solve.
main_thread = threading.main_thread().ident


def take_over_as_main_thread() -> None:
    global main_thread
    main_thread = threading.get_ident()


os.register_at_fork(after_in_child=take_over_as_main_thread)


class Watcher:
    """The library calls it about ten times a second during a long call, after Python's signal handlers.

    A solver has one, and gives each call `for_this_thread()`. After a call that has
    set `was_called`, it calls `end`.
    """

    __slots__ = (
        "_callback",
        "_shows_line",
        "_start",
        "_terminal",
        "_text",
        "was_called",
    )

    def __init__(self, progress: bool | ProgressCallback) -> None:
        self._callback = progress if callable(progress) else None
        self._shows_line = self._callback is None and bool(progress)
        self._start: float | None = None
        self._terminal: TextIO | None = None
        self._text = ""
        self.was_called = False

    def for_this_thread(self) -> "Watcher | None":
        """None spares another thread the GIL: signal handlers and the line are the main thread's."""
        is_main = threading.get_ident() == main_thread
        return self if is_main or self._callback is not None else None

    def end(self) -> None:
        self._start, self.was_called = None, False
        if self._terminal is not None:
            self._write(f"\r{'':{len(self._text)}}\r")
            self._terminal, self._text = None, ""

    def __call__(self, activity: str, done: float) -> bool:
        self.was_called = True
        if self._callback is not None:
            answer: object = self._callback(activity, done)
            return answer is not False and answer is not np.False_
        if self._shows_line:
            self._show(activity, done)
        return True

    def _show(self, activity: str, done: float) -> None:
        if self._start is None:
            self._start = time.monotonic()
        seconds = time.monotonic() - self._start
        if seconds < DELAY:
            return
        if self._terminal is None:
            self._terminal = terminal()
        share = f" {int(100 * done)}%" if done > 0 else ""
        # The padding covers the end of a longer line.
        text = f"Felsic: {int(seconds)} s, {activity}{share}".ljust(len(self._text))
        if self._terminal is not None and text != self._text:
            self._text = text
            self._write("\r" + text)

    def _write(self, text: str) -> None:
        """A terminal that has been closed must not cost the solve."""
        with contextlib.suppress(OSError, ValueError):
            print(text, end="", file=self._terminal, flush=True)


def terminal() -> TextIO | None:
    """Standard error, if it is a terminal. It may also be None, closed, or any object that has `write`."""
    try:
        return sys.stderr if sys.stderr.isatty() else None
    except (AttributeError, OSError, ValueError):
        return None
