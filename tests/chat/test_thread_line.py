import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from chat import thread_line
from chat.thread_line import ThreadLine


def test_short_work_never_overlaps(monkeypatch):
    monkeypatch.setattr(thread_line, "PATIENCE_SECONDS", 60)
    line, log = ThreadLine(), []

    def work(number):
        with line.wait():
            log.append(number)
            threading.Event().wait(0.002)
            log.append(number)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(40)))
    assert log[::2] == log[1::2]
    assert sorted(log[::2]) == list(range(40))


def test_work_that_waits_holds_up_nobody_for_long():
    line, all_inside = ThreadLine(), threading.Barrier(4, timeout=30)

    def work(_):
        with line.wait():
            return all_inside.wait()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(work, range(4))) == [0, 1, 2, 3]


def test_work_that_raises_gives_up_its_place(monkeypatch):
    monkeypatch.setattr(thread_line, "PATIENCE_SECONDS", 600)
    line, entered = ThreadLine(), threading.Event()
    with pytest.raises(ZeroDivisionError), line.wait():
        raise ZeroDivisionError

    def enter():
        with line.wait():
            entered.set()

    threading.Thread(target=enter, daemon=True).start()
    assert entered.wait(30)
