license: cc-by-sa-4.0
language: en
about: |
  This is hf-kgd's `dialogue` preset, for English chit-chat, help-desk talk and plain questions on a CPU.
  `hf_kgd.load("dialogue")` runs it, and `hf-kgd export dialogue dialogue-checkpoint` writes it as a checkpoint.

  | Part | Source | Licence |
  |---|---|---|
  | encoder, unchanged | `sentence-transformers/all-MiniLM-L6-v2`, by Sentence Transformers | Apache-2.0 |
  | reranker, unchanged | `cross-encoder/ms-marco-MiniLM-L6-v2`, by Sentence Transformers | Apache-2.0 |
  | generator | `google/flan-t5-small`, by Google | Apache-2.0 |
  | selector, and LoRA on the generator | trained for this preset | CC BY-SA 4.0 |
data: |
  | File | Dialogues | Taught | Made from |
  |---|---|---|---|
  | `wow-train` | 459 | selector | Wizard of Wikipedia (Dinan et al., 2019; CC BY 4.0) and WoW++ (Eric et al., 2021; CC BY-SA 4.0) |
  | `wow-extra` | 420 | generator | the same |
  | `doc2dial-train` | 405 | selector and generator | doc2dial (Feng et al., 2020; CC BY 3.0) |
  | dialogues made by rule from `squad-train` | 200 | selector | SQuAD v1.1 (Rajpurkar et al., 2016; CC BY-SA 4.0) |
  | changes of subject | 240 | selector | `wow-train` and those dialogues, spliced by rule |

  The labels are the work of those data sets' authors and crowd workers. The files were rebuilt and are not public.
  They include official test and validation dialogues, so do not score this preset on the official splits of Wizard of
  Wikipedia or doc2dial. The generator learned from replies that were made by rule: the whole source, which in chit-chat
  often follows a lead-in.
settings:
  Selector, by `recipes/dialogue-selector.yaml`:
    objective: selection
    learning_rate: 1.0e-2
    weight_decay: 0.5
    per_device_train_batch_size: 8
    num_train_epochs: 5
  Generator, by `recipes/dialogue-generator.yaml`:
    objective: generation
    min_reply_overlap: 0.7
    lead_ins: true
    lora_rank: 16
    learning_rate: 1.0e-3
    per_device_train_batch_size: 12
    num_train_epochs: 1
results:
  - data: wow-test
    size: 773 turns, 670 labelled
    metrics: {accuracy: 34.2, unigram_f1: 20.0, bigram_f1: 9.0}
  - data: doc2dial-test
    size: 583 turns
    metrics: {accuracy: 62.3, unigram_f1: 41.3, bigram_f1: 28.0}
method: |
  These are from `benchmarks/dialogue_quality.py`, with no labels at inference. The pools of `wow-test` are rebuilt, so
  its scores do not compare with the paper's tables. The manual's `docs/skt.md` has baselines and speed.
limits:
  - In chit-chat over pools like Wizard of Wikipedia's, it seldom leaves the topic's passage unless the user does.
  - Its replies restate their source, or quote it. Its small talk is a few phrases, chosen by rule.
  - A reply keeps the conditions of its own sentence, but not those of the next sentence or of a heading.
