"""The window that is shown as the top passage. It may shift, since an answer can straddle two passages."""

from ...documents.passages import MAX_PASSAGE_LENGTH
from .results import Ranking, SentenceRef

_MIN_GAIN = 0.03  # in probability, below which the passage keeps its own boundaries


def best_window(ranking: Ranking) -> dict[SentenceRef, float]:
    """The most probable passage-length window around the best sentence, with each sentence's probability."""
    best, entry = ranking.best, ranking.hits[0].entry
    in_order = sorted(zip(ranking.hits, ranking.probabilities, strict=True), key=lambda own: own[0].entry.id)
    around = {
        SentenceRef(hit, position): float(probability)
        for hit, probabilities in in_order
        if abs(hit.entry.id - entry.id) <= 1
        and (hit.entry.document, hit.entry.passage.headings) == (entry.document, entry.passage.headings)
        for position, probability in enumerate(probabilities)
    }
    places, own = [*around], [place for place in around if place.hit is best.hit]
    windows = [own]
    for first, opening in enumerate(places[: places.index(best) + 1]):
        limit = opening.node.sentence.start + MAX_PASSAGE_LENGTH
        window = [place for place in places[first:] if place.node.sentence.end <= limit]
        if best in window and opening.node.lead_in is None:
            windows.append(window)
    window = max(windows, key=lambda window: sum(map(around.__getitem__, window)) + _MIN_GAIN * (window is own))
    return {place: around[place] for place in window}
