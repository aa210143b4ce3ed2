# What every card of a model type says. In `usage`, $model is the checkpoint's folder or Hub id.
# `requires` lists what the checkpoint's code imports. A test keeps the versions equal to those of setup.cfg.
skt:
  task: knowledge-grounded-dialogue
  summary: >-
    A Sequential Knowledge Transformer (Kim, Ahn and Kim, 2020). In each turn of a dialogue it picks one knowledge
    sentence, and replies from it.
  requires: ["transformers>=5.27,<6", "torch>=2.13,<3"]
  usage: |
    pipe = pipeline(model=$model, trust_remote_code=True)
    knowledge = ["The tower is 31 metres tall.", "Ada Voss built the tower in 1887."]
    print(pipe({"turns": [{"user": "Who built the tower?", "knowledge": knowledge}]}))
  limits:
    - A reply rests on one sentence, so it cannot join facts.
    - Unless `quote_unsupported` is on, a reply can misstate its source. Show the source with it.
    - A selector that was trained on one kind of conversation does badly on other kinds.
gnr:
  task: question-answering
  summary: >-
    A Globally Normalized Reader (Raiman and Miller, 2017). It finds the span that answers a question by searching for a
    sentence, a start word and an end word.
  requires: ["transformers>=5.27,<6", "torch>=2.13,<3", "sentencex>=1.0.32,<2", "PyStemmer>=3,<4", "regex>=2025.10"]
  usage: |
    pipe = pipeline(model=$model, trust_remote_code=True)
    print(pipe(question="Who built the tower?", context="Ada Voss built the tower in 1887."))
  limits:
    - An answer is a short span within one sentence. It cannot say yes or no, count, or join facts.
    - It repeats what the text says, true or not.
deeptype:
  task: entity-linking
  summary: >-
    A DeepType linker (Raiman and Raiman, 2018). It predicts a mention's types from its context, and weighs the
    knowledge base's candidates by them.
  requires: ["transformers>=5.27,<6", "torch>=2.13,<3", "regex>=2025.10"]
  usage: |
    pipe = pipeline(model=$model, trust_remote_code=True)
    print(pipe({"text": "The jaguar hunts at night.", "mentions": [{"start": 4, "end": 10}]}))
  limits:
    - It links only to entities in its knowledge base, by the names that they have there.
    - Between two candidates with the same types, the more often linked one always wins.
