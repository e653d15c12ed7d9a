"""How quickly the terminal UI answers, in a real pseudo-terminal: python tests/benchmarks/tui.py

The cancel is of a real run of the smallest preset, which is downloaded if need be.
"""

import asyncio
import os
import pty
import select
import subprocess
import sys
import tempfile
import time
from statistics import median

import psutil

from secmt import events
from secmt.config.plan import Plan, SystemId
from secmt_app.tui import state
from secmt_app.tui.app import SecmtApp
from secmt_app.tui.screens.page import Start

EVENTS_A_SECOND = 10_000


class Terminal:
    def __init__(self):
        self.screen, child = pty.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "secmt_app"],
            stdin=child,
            stdout=child,
            stderr=child,
            env=os.environ | {"COLUMNS": "80", "LINES": "24", "TERM": "xterm-256color"},
        )
        os.close(child)

    def seconds_until(self, text, keys=""):
        started, seen = time.perf_counter(), b""
        os.write(self.screen, keys.encode())
        while text.encode() not in seen:
            if not select.select([self.screen], [], [], 300)[0]:
                raise TimeoutError(text)
            seen += os.read(self.screen, 65536)
        return time.perf_counter() - started

    def quit(self):
        self.seconds_until("\x1b[?1049l", "q")
        self.process.wait()


def first_screen():
    terminal = Terminal()
    seconds = terminal.seconds_until("Which text")
    cpu = sum(psutil.Process(terminal.process.pid).cpu_times()[:2])
    terminal.quit()
    return seconds, cpu


def cancel():
    terminal = Terminal()
    terminal.seconds_until("to train on")
    for text in ("Which models", "Which ways", "Test sentences,", "done already", "Translating "):
        terminal.seconds_until(text, "\r")
    seconds = terminal.seconds_until("Stopped.", "c")
    terminal.quit()
    return seconds


class Flood:
    alive = True

    def send(self, plan):
        job = SystemId("corrected", "smol", "qlora")
        yield events.Planned("flood", "", [job])
        for number in range(5 * EVENTS_A_SECOND // 2):
            yield events.Translated(job, "en-ru", f"Sentence {number} " * 8, f"Предложение {number} " * 8)
            yield events.Progress("Translating", number, 10**6, "sentences", job, 5000.0, 10**10)
            if number % (EVENTS_A_SECOND // 200) == 0:
                yield events.Loss(job, number, 1 + 1000 / (number + 100))
                time.sleep(0.01)
        yield events.Failed("Done.", "")

    def close(self):
        pass


async def longest_stall():
    state.Worker, app, stalls = Flood, SecmtApp(), []
    async with app.run_test(size=(160, 50)) as pilot:
        app.post_message(Start(Plan()))
        await pilot.pause(1)
        while not app.screen.tracker.outcome:
            started = time.perf_counter()
            await asyncio.sleep(0.005)
            stalls.append(time.perf_counter() - started)
    return max(stalls)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["SECMT_ARTIFACTS"]:
        wall, cpu = map(median, zip(*(first_screen() for _ in range(7)), strict=True))
        print(f"first screen, median of 7: {wall:.2f} s ({cpu:.2f} s of CPU)")
        print(f"cancel while translating: {cancel():.2f} s")
        print(f"longest stall at {EVENTS_A_SECOND:,} events a second: {asyncio.run(longest_stall()):.3f} s")
        print(f"load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
