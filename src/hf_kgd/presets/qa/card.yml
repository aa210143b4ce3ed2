license: cc-by-4.0
language: en
datasets: [rajpurkar/squad]
about: |
  This is hf-kgd's `qa` preset, for English text of any length on a CPU. `hf_kgd.load("qa")` runs it, and
  `hf-kgd export qa qa-checkpoint` writes it as a checkpoint.

  | Part | Source | Licence |
  |---|---|---|
  | span encoder and its "no answer" score, unchanged | `deepset/tinyroberta-squad2`, by deepset | CC BY 4.0 |
  | sentence reranker, unchanged, whose word embeddings the soft matcher uses too | `cross-encoder/ms-marco-MiniLM-L6-v2`, by Sentence Transformers | Apache-2.0 |
  | lexical scorer of 896 weights, soft matcher of 5,672, and five stage weights | trained for this preset | Apache-2.0 |
data: |
  The lexical scorer and the soft matcher learned from the first 150 articles of SQuAD v1.1 train (29,652 questions). The
  stage weights were fitted by the global loss on 320 questions from the first 8 dev articles, with the soft matcher off and
  a beam of 5. The search's settings were chosen on 896 questions from those articles.

  SQuAD (Rajpurkar et al., 2016; CC BY-SA 4.0) was labelled by its authors' crowd workers. Our copy of its training set
  was rebuilt from the authors' pages and is not public. The dev file is the official one.
settings:
  Training, by `recipes/qa.yaml`:
    freeze_encoders: true
    lexical_articles: 150
    stage_learning_rate: 1.0e-2
    per_device_train_batch_size: 8
    max_steps: 40
results:
  - {data: squad-dev paragraphs, size: "1,000 questions", metrics: {exact_match: 84.1, f1: 90.3}}
  - {data: squad-dev whole articles, size: "1,000 questions", metrics: {exact_match: 79.6, f1: 86.3}}
method: |
  These are seeded samples of the last 40 dev articles, in fp32, from `benchmarks/qa.py`. The manual's `docs/qa.md` has
  their errors, and speed.
limits:
  - In a long text it reads only a few sentences, and often misses one that shares no word with the question.
  - It was tuned on questions written by people who were looking at the answer. It does much worse on scientific papers.
