import math
from itertools import product

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_kgd.models.gnr.search import Limit, Step, beam_search

NORMALIZATIONS = ["global", "local"]


def make_tables(seed, batch=2, shape=(3, 4, 3), forbid=0.25):
    """A score for every prefix. Choice 0 is always allowed, so every prefix can be completed."""
    generator, tables = torch.Generator().manual_seed(seed), []
    for depth in (1, 2, 3):
        table = torch.randn(batch, *shape[:depth], generator=generator)
        forbidden = torch.rand(table.shape, generator=generator) < forbid
        forbidden[..., 0] = False
        tables.append(table.masked_fill(forbidden, -torch.inf).requires_grad_())
    return tables


def make_steps(tables, width):
    def look_up(table):
        rows = torch.arange(len(table))[:, None]
        return lambda beam: table[(rows, *beam.paths.unbind(-1))]

    return [Step(look_up(table), Limit(width)) for table in tables]


def score_path(tables, row, path, normalization):
    options = [table[(row, *path[:depth])] for depth, table in enumerate(tables[: len(path)])]
    if normalization == "local":
        options = [scores.log_softmax(0) for scores in options]
    return sum(scores[choice] for scores, choice in zip(options, path, strict=True))


def exhaustive(tables, row, normalization):
    """Every allowed path and its log-probability, best first."""
    scores = {p: score_path(tables, row, p, normalization) for p in product(*map(range, tables[2].shape[1:]))}
    paths = sorted((path for path in scores if scores[path] > -torch.inf), key=lambda path: -scores[path].item())
    totals = torch.stack([scores[path] for path in paths])
    return paths, totals.log_softmax(0) if normalization == "global" else totals


@pytest.mark.parametrize("normalization", NORMALIZATIONS)
@settings(max_examples=20)
@given(seed=st.integers(0, 10_000), gold_rank=st.integers(0, 100))
def test_a_wide_beam_is_exhaustive_search(normalization, seed, gold_rank):
    tables = make_tables(seed)
    truth = [exhaustive(tables, row, normalization) for row in range(2)]
    gold = torch.tensor([paths[gold_rank % len(paths)] for paths, _ in truth])
    expected = torch.stack([-log_probs[gold_rank % len(paths)] for paths, log_probs in truth])

    result = beam_search(make_steps(tables, 100), gold, normalization)

    for row, (paths, log_probs) in enumerate(truth):
        alive = result.beam.alive[row]
        assert list(map(tuple, result.beam.paths[row, alive].tolist())) == paths
        torch.testing.assert_close(result.log_probs[row, alive], log_probs)
    assert result.early_update.tolist() == [-1, -1]
    torch.testing.assert_close(result.loss, expected)
    gradients = torch.autograd.grad(result.loss.sum(), tables)
    torch.testing.assert_close(gradients, torch.autograd.grad(expected.sum(), tables))


def search_by_loops(tables, row, gold, width, normalization):
    """The loss, and the step of the early update or -1."""

    def score(path):
        return score_path(tables, row, path, normalization)

    def loss(prefix, rivals):
        log_z = torch.stack([*map(score, rivals)]).logsumexp(0) if normalization == "global" else 0
        return log_z - score(prefix)

    beam = [()]
    for step, table in enumerate(tables):
        expansions = [(*path, choice) for path in beam for choice in range(table.shape[-1])]
        expansions = [path for path in expansions if score(path) > -torch.inf]
        beam = sorted(expansions, key=lambda path: -score(path).item())[:width]
        if gold[: step + 1] not in beam:
            return loss(gold[: step + 1], expansions), step
    return loss(gold, beam), -1


@pytest.mark.parametrize("normalization", NORMALIZATIONS)
@settings(max_examples=30)
@given(seed=st.integers(0, 10_000), gold_rank=st.integers(0, 12), width=st.integers(1, 5))
def test_a_narrow_beams_loss_and_gradient_are_those_of_plain_loops(normalization, seed, gold_rank, width):
    tables = make_tables(seed)
    gold = [paths[gold_rank % len(paths)] for paths in (exhaustive(tables, row, normalization)[0] for row in range(2))]
    losses, steps = zip(*(search_by_loops(tables, row, gold[row], width, normalization) for row in (0, 1)), strict=True)

    result = beam_search(make_steps(tables, width), torch.tensor(gold), normalization)

    assert result.early_update.tolist() == list(steps)
    torch.testing.assert_close(result.loss, torch.stack(losses))
    gradients = [torch.autograd.grad(loss, tables, materialize_grads=True) for loss in (result.loss.sum(), sum(losses))]
    torch.testing.assert_close(*gradients)


def test_equal_scores_are_not_the_best_that_a_gold_off_the_beam_can_get():
    """Over the survivors and the gold alone they would be, at ln(B + 1), and training would end there."""
    level, informed = torch.zeros(1, 100), torch.tensor([[1.0] * 10 + [-5.0] * 90])
    losses = [beam_search(make_steps([scores], 4), torch.tensor([[9]])).loss for scores in (level, informed)]
    assert losses[0].item() == pytest.approx(math.log(100))
    assert losses[1] < losses[0] - 2


@pytest.mark.parametrize("normalization", NORMALIZATIONS)
@pytest.mark.parametrize("step", [0, 1, 2])
def test_an_early_update_fires_at_each_step_and_raises_the_golds_prefix(normalization, step):
    tables, gold = make_tables(0, batch=1, forbid=0), (1, 2, 1)
    with torch.no_grad():
        for depth in range(step + 1):
            tables[depth][(0, *gold[: depth + 1])] = -20 if depth == step else 3
    prefix = gold[: step + 1]

    result = beam_search(make_steps(tables, 2), torch.tensor([gold]), normalization)

    assert result.early_update.tolist() == [step]
    before = score_path(tables, 0, prefix, normalization)
    torch.testing.assert_close(result.loss[0], search_by_loops(tables, 0, gold, 2, normalization)[0])
    result.loss.backward()
    assert not any(table.grad.any() for table in tables[step + 1 :])
    updated = [table - table.grad for table in tables]
    assert score_path(updated, 0, prefix, normalization) > before + 0.5


def test_an_early_update_lowers_rivals_under_other_sentences():
    tables = [torch.zeros(1, 2), torch.tensor([[[-1.0, -9.0], [2.0, 1.0]]], requires_grad=True)]
    beam_search(make_steps(tables, 2), torch.tensor([[0, 1]])).loss.backward()
    assert tables[1].grad.sign().tolist() == [[[1, -1], [1, 1]]]


@pytest.mark.parametrize("normalization", NORMALIZATIONS)
def test_the_gold_changes_only_the_loss(normalization):
    steps = make_steps(make_tables(3), 2)
    taught = beam_search(steps, torch.tensor([[0, 0, 0], [-1, -1, -1]]), normalization)
    untaught = beam_search(steps, torch.full((2, 3), -1), normalization)
    assert torch.equal(taught.beam.paths, untaught.beam.paths)
    assert taught.loss[0] > 0
    assert taught.loss[1] == 0


def test_a_margin_narrows_only_the_rows_with_a_clear_lead():
    scores = torch.tensor([[[9.0, 1.0, 0.0]], [[1.0, 0.5, 0.0]]])
    result = beam_search([Step(lambda beam: scores, Limit(3, margin=2.0))], torch.full((2, 1), -1))
    assert result.beam.alive.sum(1).tolist() == [1, 3]
