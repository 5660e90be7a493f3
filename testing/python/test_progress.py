"""Signals during a call, the keyword `progress`, and the line on a terminal."""

import ctypes
import gc
import io
import signal
import subprocess
import sys
import threading
import weakref

import felsic
import numpy as np
import pytest
import scipy.sparse
from felsic import _progress
from problems import uniform

N = 40
A, B = uniform((N, N)), np.ones(N)
CALLS = {
    "dense": lambda **options: felsic.solve(A, B, **options),
    "sparse": lambda **options: felsic.solve(scipy.sparse.csr_array(A), B, **options),
    "lstsq": lambda **options: felsic.lstsq(A[:, :9], B, **options),
    "krylov": lambda **options: felsic.solve(A, B, method="gmres", **options),
    "solver": lambda **options: felsic.Solver(A, **options),
}
every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
#: `Monitor::is_always_due`, with which small systems are watched as closely as large ones.
ALWAYS_DUE = "_ZN6felsic6detail7Monitor13is_always_dueE"


@pytest.fixture(autouse=True)
def always_due(monkeypatch):
    flag = ctypes.c_bool.in_dll(ctypes.CDLL(felsic._native.__file__), ALWAYS_DUE)
    monkeypatch.setattr(flag, "value", True)
    monkeypatch.setattr(_progress, "DELAY", 0)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def stderr_of(call, stream, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stderr", stream)
        call(**options)
    return stream.getvalue()


def test_a_function_hears_of_each_activity_on_its_own_thread():
    heard = []

    def listen(activity, done):
        heard.append((activity, threading.get_ident()))
        assert 0 <= done <= 1

    thread = threading.Thread(target=CALLS["dense"], kwargs={"progress": listen})
    thread.start()
    thread.join()
    expected = [("factorization", thread.ident), ("refinement", thread.ident)]
    assert list(dict.fromkeys(heard)) == expected


@every_call
def test_a_function_stops_the_call(call):
    with pytest.raises(InterruptedError):
        call(progress=lambda *_: False)
    with pytest.raises(ZeroDivisionError):
        call(progress=lambda *_: 1 / 0)


def test_progress_is_a_flag_or_a_function():
    with pytest.raises(TypeError, match="progress is 'yes'"):
        felsic.solve(A, B, progress="yes")


def test_a_solver_survives_interruptions():
    going = [True]
    solver = felsic.Solver(A, progress=lambda *_: going[0])
    expected = solver.solve(B).x
    going[0] = False
    with pytest.raises(InterruptedError):
        solver.solve(B)
    going[0] = True
    assert (solver.solve(B).x == expected).all()
    going[0] = False
    with pytest.raises(InterruptedError):
        solver.refactor(2 * A)
    going[0] = True
    with pytest.raises(ValueError, match="no matrix"):
        solver.solve(B)
    solver.refactor(2 * A)
    assert (solver.solve(B).x == expected / 2).all()


def test_a_solver_cannot_be_used_while_it_factors():
    uses = []
    solver = felsic.Solver(A, progress=lambda *_: [use() for use in uses])
    for use in (lambda: solver.solve(B), lambda: solver.refactor(A)):
        uses[:] = [use]
        with pytest.raises(RuntimeError, match="cannot be used"):
            solver.refactor(A)


ON_FACTORS = {
    "apply": lambda solver: solver.apply(B),
    "solve_factor": lambda solver: solver.solve_factor(B),
    "multiply_factor": lambda solver: solver.multiply_factor(B),
    "slogdet": felsic.Solver.slogdet,
    "rcond": felsic.Solver.rcond,
    "factor_report": lambda solver: solver.factor_report().status,
}


@pytest.mark.parametrize("call", ON_FACTORS.values(), ids=ON_FACTORS)
def test_a_call_on_the_factors_can_be_stopped_and_not_entered_twice(call):
    a, answers = A @ A.T + np.eye(N), [lambda: True]
    solver = felsic.Solver(a, precision="mixed", progress=lambda *_: answers[-1]())
    answers.append(lambda: False)
    with pytest.raises(InterruptedError):
        call(solver)
    answers.append(lambda: call(solver))
    with pytest.raises(RuntimeError, match="cannot be used"):
        call(solver)
    answers.append(lambda: True)
    assert np.array_equal(call(solver), call(felsic.Solver(a, precision="mixed")))


def test_a_thread_that_forks_is_the_main_one_of_the_child():
    program = """
import os, threading
from felsic._progress import Watcher
def fork():
    if os.fork() == 0:
        os._exit(Watcher(True).for_this_thread() is None)
    os._exit(os.wait()[1] != 0 or Watcher(True).for_this_thread() is not None)
thread = threading.Thread(target=fork)
thread.start()
thread.join()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_cycle_through_progress_is_collected():
    held = []
    held.append(felsic.Solver(A, progress=lambda *_, held=held: None))
    gone = weakref.ref(held[0])
    del held
    gc.collect()
    assert gone() is None


@pytest.mark.parametrize("progress", [None, False])
@every_call
def test_a_signal_handler_runs_within_the_call_and_may_stop_it(
    call, progress, monkeypatch
):
    watch, visits = _progress.Watcher.__call__, []

    def signalling(watcher, activity, done):
        visits.append(activity)
        signal.raise_signal(signal.SIGUSR1)
        return watch(watcher, activity, done)

    monkeypatch.setattr(_progress.Watcher, "__call__", signalling)
    previous = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            call(progress=progress)
    finally:
        signal.signal(signal.SIGUSR1, previous)
    assert len(visits) == 1


def test_the_line_is_shown_on_a_terminal_and_erased():
    shown = stderr_of(CALLS["solver"], Terminal())
    *lines, blank, after = shown.split("\r")
    assert "s, factorization" in lines[-1]
    assert (blank, after) == (" " * len(lines[-1]), "")
    assert "\n" not in shown


def test_the_line_is_shown_nowhere_else(monkeypatch):
    assert stderr_of(CALLS["dense"], io.StringIO()) == ""
    assert stderr_of(CALLS["dense"], Terminal(), progress=False) == ""
    assert stderr_of(CALLS["dense"], Terminal(), progress=ignore) == ""
    assert stderr_of(CALLS["krylov"], Terminal(), callback=ignore) == ""

    def on_a_thread():
        thread = threading.Thread(target=CALLS["dense"])
        thread.start()
        thread.join()

    assert stderr_of(on_a_thread, Terminal()) == ""
    monkeypatch.setattr(_progress, "DELAY", float("inf"))
    assert stderr_of(CALLS["dense"], Terminal()) == ""


def ignore(*_):
    pass


def test_a_missing_or_closed_stderr_costs_no_solve(monkeypatch):
    closed = Terminal()
    closed.close()
    for stream in (None, closed):
        monkeypatch.setattr(sys, "stderr", stream)
        assert CALLS["dense"]().report.status == "solved"


def test_the_interpreter_exits_while_daemon_threads_report_progress():
    program = f"""
import ctypes, threading, time, felsic, numpy as np
ctypes.c_bool.in_dll(ctypes.CDLL(felsic._native.__file__), {ALWAYS_DUE!r}).value = True
def work(progress):
    while True:
        felsic.solve(np.eye(30) + 1, np.arange(30), progress=progress)
for progress in (True, lambda *_: None, lambda *_: time.sleep(0.001)):
    threading.Thread(target=work, args=[progress], daemon=True).start()
time.sleep(0.2)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
