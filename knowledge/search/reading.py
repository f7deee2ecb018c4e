"""Share files out among workers on every core, and give up on a file that hangs or crashes."""

import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass, field
from heapq import heappop, heappush
from queue import Empty
from time import monotonic

from ..loaders.files import File
from .cores import usable_cores
from .messages import Ended, Inbox, Message, Signal
from .process_worker import ProcessWorker, keep_briefly, take_worker
from .records import Reading, crashed
from .thread_worker import ThreadWorker

Progress = Callable[[str, int, int], object]
"""A callback gets the work ("reading" or "embedding"), the number done and the total."""

_PLAIN_TEXT = {".md", ".markdown", ".txt", ".csv", ".tsv"}
# Less plain text than this is read sooner than processes can start, and has no parser to crash.
_SMALL_JOB_BYTES = 2_000_000
_BATCH_BYTES, _BATCH_FILES = 200_000, 32
# Workers pause when this much text is waiting for an earlier file to be finished.
_MOST_HELD_CHARACTERS = 40_000_000
_LONGEST_START_SECONDS = 60
_TICK_SECONDS = 0.1

Worker = ProcessWorker | ThreadWorker


def no_progress(work: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class ReadOptions:
    users_suffixes: Set[str]  # The user's own readers handle these.
    timeout: float  # This is infinite if there is no limit.
    progress: Progress


@dataclass
class _Workload:
    places: deque[int] = field(default_factory=deque)  # The first is the file being read.
    silent_seconds: float = 0.0


class ReadingPool:
    """Yields each file with its reading, largest first, in an order that timing does not affect.

    A file is known by its place in that order. Close the pool to stop its workers.
    """

    def __init__(self, files: Iterable[File], options: ReadOptions) -> None:
        sized = sorted(((_size_of(file), file) for file in files), key=lambda pair: -pair[0])
        self._sizes, self._files = [size for size, _ in sized], [file for _, file in sized]
        self._options = options
        self._cores = usable_cores()
        self._inbox = Inbox()
        self._workers: dict[Worker, _Workload] = {}
        self._for_thread, self._for_processes = self._divide_files()  # Both are heaps.
        self._finished: dict[int, Reading] = {}
        self._held_characters = 0
        self._next = 0

    def __iter__(self) -> Iterator[tuple[File, Reading]]:
        total, reported = len(self._files), -1
        while self._next < total:
            if (done := self._next + len(self._finished)) > reported:
                for count in range(reported + 1, min(done + 1, total)):
                    self._options.progress("reading", count, total)
                reported = done
            self._hand_out_work()
            if (reading := self._finished.pop(self._next, None)) is None:
                self._wait()
                continue
            self._held_characters -= len(reading.text)
            self._next += 1
            yield self._files[self._next - 1], reading

    def close(self) -> None:
        may_keep = sum(self._sizes) < _SMALL_JOB_BYTES
        while self._workers:
            worker, workload = self._workers.popitem()
            if may_keep and isinstance(worker, ProcessWorker) and not workload.places:
                keep_briefly(worker)
                may_keep = False
            else:
                worker.stop()

    def _divide_files(self) -> tuple[list[int], list[int]]:
        suffixes = [os.path.splitext(file.path)[1].lower() for file in self._files]
        local, plain = self._options.users_suffixes, _PLAIN_TEXT - self._options.users_suffixes
        plain_bytes = sum(n for n, s in zip(self._sizes, suffixes, strict=True) if s in plain)
        if plain_bytes < _SMALL_JOB_BYTES or self._cores == 1:
            local = local | plain
        return (
            [place for place, suffix in enumerate(suffixes) if suffix in local],
            [place for place, suffix in enumerate(suffixes) if suffix not in local],
        )

    def _hand_out_work(self) -> None:
        while self._may_start(self._for_processes) and (worker := self._free_process()):
            places, size = [], 0
            while self._for_processes and size < _BATCH_BYTES and len(places) < _BATCH_FILES:
                places.append(heappop(self._for_processes))
                size += self._sizes[places[-1]]
            self._assign(worker, places)
        if self._may_start(self._for_thread) and (worker := self._free_thread()):
            self._assign(worker, [heappop(self._for_thread)])

    def _may_start(self, waiting: list[int]) -> bool:
        has_room = self._held_characters < _MOST_HELD_CHARACTERS
        return bool(waiting) and (has_room or waiting[0] == self._next)

    def _assign(self, worker: Worker, places: list[int]) -> None:
        self._workers[worker] = _Workload(deque(places))
        worker.read([self._files[place] for place in places])

    def _free_thread(self) -> Worker | None:
        """There is only one thread, so that a user's reader need not be thread-safe."""
        for worker, workload in self._workers.items():
            if isinstance(worker, ThreadWorker):
                return None if workload.places else worker
        return ThreadWorker(self._inbox, has_time_limit=self._options.timeout < float("inf"))

    def _free_process(self) -> Worker | None:
        processes = [worker for worker in self._workers if isinstance(worker, ProcessWorker)]
        idle = next((worker for worker in processes if not self._workers[worker].places), None)
        if idle or len(processes) >= self._cores:
            return idle
        try:
            worker = take_worker(self._inbox)
        except OSError as error:
            self._use_fewer_processes(str(error))
            return None
        self._workers[worker] = _Workload()
        worker.configure(self._options.users_suffixes)
        return worker

    def _use_fewer_processes(self, cause: str) -> None:
        """Make do with the processes that did start, or with the thread if there are none."""
        self._cores = sum(isinstance(worker, ProcessWorker) for worker in self._workers)
        if not self._cores:
            logging.getLogger("rolegraph").warning(
                "No process could be started to read files (%s), so this one reads them.", cause
            )
            self._for_thread = sorted(self._for_thread + self._for_processes)
            self._for_processes = []

    def _wait(self) -> None:
        """Handle the next message, or notice that a worker has been silent for too long."""
        began, received = monotonic(), None
        with suppress(Empty):
            received = self._inbox.get(timeout=_TICK_SECONDS)
        # Only time spent waiting counts, so a suspended program blames no file when it wakes.
        waited = min(monotonic() - began, _TICK_SECONDS)
        for workload in self._workers.values():
            workload.silent_seconds += waited
        if received and (sender := received[0]) in self._workers:
            self._handle(sender, received[1])  # pyright: ignore[reportArgumentType]
        if self._inbox.empty():
            self._give_up_on_silent_workers()

    def _handle(self, worker: Worker, message: Message) -> None:
        workload = self._workers[worker]
        workload.silent_seconds = 0
        match message:
            case Reading():
                self._finish(workload.places.popleft(), message)
            case Signal.NEEDS_USERS_READER:
                heappush(self._for_thread, workload.places.popleft())
            case Ended(how):
                self._dismiss(worker, crashed(how), f"it {how}")
            case BaseException():
                raise message

    def _give_up_on_silent_workers(self) -> None:
        for worker, workload in list(self._workers.items()):
            limit = self._options.timeout if worker.has_started else _LONGEST_START_SECONDS
            if workload.places and workload.silent_seconds > limit:
                reason = f"timed out: its reader made no progress for {limit:g} seconds"
                self._dismiss(worker, Reading(skip_reason=reason, retry="later"), "it hung")

    def _dismiss(self, worker: Worker, failure: Reading, cause_at_start: str) -> None:
        """Stop a worker, blame the file that it was reading, and hand its other files on."""
        places, has_started = self._workers.pop(worker).places, worker.has_started
        worker.stop()
        if places and has_started:
            self._finish(places.popleft(), failure)
        for place in places:
            heappush(self._for_processes, place)
        if not has_started:
            self._use_fewer_processes(cause_at_start)

    def _finish(self, place: int, reading: Reading) -> None:
        self._finished[place] = reading
        self._held_characters += len(reading.text)


def _size_of(file: File) -> int:
    try:
        return os.path.getsize(file.path)
    except OSError:
        return 0  # Reading the file will tell the user what is wrong.
