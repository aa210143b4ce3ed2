"""How far indexing has come. Another thread may ask, without waiting for the index."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple, get_args

Stage = Literal["reading", "downloading", "embedding"]  # The first counts files, and the last passages.


class Step(NamedTuple):
    stage: Stage
    done: int
    total: int


class Progress:
    """
    >>> progress = Progress()
    >>> progress.expect("embedding", 10), progress.advance("embedding", 4), progress.step
    (None, None, Step(stage='embedding', done=4, total=10))
    >>> progress.advance("embedding", 6), progress.step
    (None, None)
    """

    def __init__(self) -> None:
        self._steps: dict[Stage, Step] = {stage: Step(stage, 0, 0) for stage in get_args(Stage)}
        self.in_background = False  # whether replies go ahead while passages are embedded

    @property
    def step(self) -> Step | None:
        return next((step for step in self._steps.values() if step.done < step.total), None)

    def expect(self, stage: Stage, left: int) -> None:
        _, done, total = self._steps[stage]
        done = done if done < total else 0
        self._steps[stage] = Step(stage, done, done + left)

    @contextmanager
    def during(self, stage: Stage, is_needed: bool) -> Iterator[None]:
        """For a stage of one step."""
        self.expect(stage, int(is_needed))
        try:
            yield
        finally:
            self.expect(stage, 0)

    def advance(self, stage: Stage, count: int) -> None:
        step = self._steps[stage]
        self._steps[stage] = step._replace(done=step.done + count)
