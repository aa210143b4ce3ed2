import pytest

from hf_kgd.data.asking import AskedTurn
from hf_kgd.metrics.asking import asking_metrics, calibration_bins, judge

TURN = AskedTurn(user="?", evidence=[{"document": "a", "start": 10, "end": 20}], answers=["$5"])
UNANSWERABLE = AskedTurn(user="?", evidence=[])
RIGHT, WRONG = {"path": "a", "start": 19, "end": 30}, {"path": "a", "start": 20, "end": 30}


def reply(passages, sources=(), answer=None, confidence=0.9):
    status = "answered" if sources else "unsure"
    answer = answer and {"text": answer}
    return {"status": status, "confidence": confidence, "passages": passages, "sources": [*sources], "answer": answer}


def test_each_measure_counts_its_own_turns():
    judgements = [
        judge(TURN, reply([RIGHT], [RIGHT], "5")),
        judge(TURN, reply([RIGHT], [WRONG, RIGHT], "5")),
        judge(TURN, reply([RIGHT], confidence=0.3)),
        judge(TURN, reply([WRONG, WRONG, RIGHT], [WRONG])),
        judge(UNANSWERABLE, reply([RIGHT], [RIGHT], confidence=1.0)),
        judge(UNANSWERABLE, reply([RIGHT], confidence=0.3)),
    ]
    assert asking_metrics(judgements) == pytest.approx(
        {"found": 75, "found_in_3": 100, "answered": 50, "sentence": 25, "exact": 25, "declined": 50, "trust": 50}
        | {"calibration_error": (2 * 20 + 4 * 42.5) / 6, "turns": 6, "unanswerable": 2}
    )
    assert [(own.low, own.turns, own.found) for own in calibration_bins(judgements)] == [(0.2, 2, 50), (0.8, 4, 50)]


@pytest.mark.parametrize(
    ("change", "holds"),
    [
        ({"end": 719}, (True, True)),
        ({"end": 720}, (True, False)),
        ({"end": 1020}, (False, False)),
        ({"path": "b"}, (False, False)),
    ],
)
def test_a_citation_must_be_short_and_of_the_right_document(change, holds):
    judgement = judge(TURN, reply([RIGHT | change], [RIGHT | change]))
    assert (judgement.found, judgement.sentence) == holds
