import torch
from tiny_skt import build

ANT = [{"title": "ant", "text": "red fox"}, {"title": "ant", "text": "owl runs"}]
BEE = [{"title": "bee", "text": "old cat"}]


def titled(parts, **settings):
    model, processor = build(parts, "options")
    vars(processor).update(titles=True, **settings)
    return model, processor


def test_the_topics_passage_ranks_first_wherever_it_stands(skt_parts):
    model, processor = titled(skt_parts)
    first, last = (
        model.select(**processor({"topic": "bee", "turns": [{"user": "", "knowledge": pool}]}))[0]
        for pool in (BEE + ANT, ANT + BEE)
    )
    torch.testing.assert_close(first, last[[0, 3, 1, 2]])


def test_a_lone_title_is_skipped_in_every_turn_and_others_are_read(skt_parts):
    _, processor = titled(skt_parts, skip_lone_title=True)
    turns = [{"user": "dog", "response": "eel", "knowledge": ANT}, {"user": "hen", "knowledge": ANT + BEE}]
    batch = processor({"topic": "ant", "turns": turns})
    texts = processor.tokenizer.batch_decode(batch["input_ids"], skip_special_tokens=True)
    assert texts[batch["user_index"][0, 0]] == "dog"
    assert [texts[row] for row in batch["knowledge_index"][0, 1, 1:]] == ["red fox", "owl runs", "bee old cat"]
