# Raiman and Miller, "Globally Normalized Reader", 2017. The figures are those of the authors' slides.
model_type: gnr
unit: article

recipe:
  paper:  # recipes/gnr-paper.yaml
    glove: glove.840B.300d.txt
    learning_rate: 5.0e-4
    lr_scheduler_type: constant
    weight_noise: 1.0e-6
    per_device_train_batch_size: 32
    per_device_eval_batch_size: 32
    num_train_epochs: 15
    max_grad_norm: 5.0
    logging_steps: 100
    eval_strategy: epoch
    save_strategy: epoch
    save_total_limit: 2
    load_best_model_at_end: true
    metric_for_best_model: f1
  small:
    embeddings: sentence-transformers/all-MiniLM-L6-v2
    embedding_size: 64
    hidden_size: 32
    num_layers: 1
    lstm_dropout: 0.0  # No question is seen twice.
    linear_dropout: 0.0
    learning_rate: 1.0e-2
    adam_beta2: 0.99
    warmup_steps: 0.05
    per_device_train_batch_size: 16
    max_steps: 684  # one pass over the real questions, and the same work with swaps
    max_grad_norm: 5.0
    logging_steps: 100
    save_steps: 200
    save_total_limit: 1

data:
  squad:
    paper:
      recipe: {train_data: squad/train-v1.1.json, validation_data: squad/dev-v1.1.json, validation_articles: 8}
      tests: {SQuAD dev set: squad/dev-v1.1.json}
      note: SQuAD v1.1. The first 8 of these articles also choose the epoch.
      source: Download SQuAD v1.1's two files and GloVe's vectors from their makers.
    small:
      recipe:
        train_data: qa/squad-train.json.gz
        limit: 10950
        swap_kb: {anchors: linking/anchors.tsv.gz, types: linking/types.tsv.gz}
      tests: {SQuAD dev set: qa/squad-dev.json.gz}
      test_options: {skipped_articles: 8, every: 5}
      note: >-
        A small reader, briefly trained on an eighth of SQuAD with an eighth of each number of swaps, and scored on a
        fifth of the questions of 40 dev articles. Our figures are not comparable with the paper's.
      source: docs/benchmarks.md describes these files.

runs:
  local: {normalization: local, beam_size: 10, seeds: 3, paper: {num_swaps: 10000}, small: {num_swaps: 1250}}
  swaps-0: {<<: &global {normalization: global, beam_size: 32}, seeds: 3}
  swaps-1k: {<<: *global, paper: {num_swaps: 1000}, small: {num_swaps: 125}}
  swaps-10k: {<<: *global, seeds: 3, paper: {num_swaps: 10000}, small: {num_swaps: 1250}}
  swaps-50k: {<<: *global, paper: {num_swaps: 50000}, small: {num_swaps: 6250}}
  swaps-100k: {<<: *global, paper: {num_swaps: 100000}, small: {num_swaps: 12500}}

tables:
  gnr-normalization:
    title: "GNR: global against local normalisation"
    data: squad
    metrics: &metrics {exact_match: Exact match, f1: F1}
    note: Each has the beam that was best for it in the paper, 32 or 10, and both have 10,000 Type Swaps.
    rows:
      global: {label: Global, run: swaps-10k, test: {beam_size: 32}, paper: {SQuAD dev set: [68.4, 76.2]}}
      local: {label: Local, run: local, test: {beam_size: 10}, paper: {SQuAD dev set: [67.21, 76.0]}}
    differences: [[global, local]]

  gnr-beams:
    title: "GNR: beam sizes"
    data: squad
    metrics: *metrics
    note: The two models of `gnr-normalization` answer with other beams. The slides give no such table.
    rows:
      global-1: {label: "Global, 1", run: swaps-10k, test: {beam_size: 1}}
      global-2: {label: "Global, 2", run: swaps-10k, test: {beam_size: 2}}
      global-10: {label: "Global, 10", run: swaps-10k, test: {beam_size: 10}}
      global-32: {label: "Global, 32", run: swaps-10k, test: {beam_size: 32}}
      global-64: {label: "Global, 64", run: swaps-10k, test: {beam_size: 64}}
      local-1: {label: "Local, 1", run: local, test: {beam_size: 1}}
      local-2: {label: "Local, 2", run: local, test: {beam_size: 2}}
      local-10: {label: "Local, 10", run: local, test: {beam_size: 10}}
      local-32: {label: "Local, 32", run: local, test: {beam_size: 32}}
      local-64: {label: "Local, 64", run: local, test: {beam_size: 64}}
    differences: [[global-32, global-1], [local-32, local-1], [global-10, local-10], [global-32, local-32]]

  gnr-swaps:
    title: "GNR: the number of Type Swaps"
    data: squad
    metrics: *metrics
    rows:
      swaps-0: {label: No swaps, run: swaps-0, test: &wide {beam_size: 32}, paper: {SQuAD dev set: [66.6, 75.0]}}
      swaps-1k: {label: "1,000", run: swaps-1k, test: *wide, paper: {SQuAD dev set: [66.9, 75.0]}}
      swaps-10k: {label: "10,000", run: swaps-10k, test: *wide, paper: {SQuAD dev set: [68.4, 76.21]}}
      swaps-50k: {label: "50,000", run: swaps-50k, test: *wide, paper: {SQuAD dev set: [66.8, 75.3]}}
      swaps-100k: {label: "100,000", run: swaps-100k, test: *wide, paper: {SQuAD dev set: [66.1, 74.3]}}
    differences: [[swaps-1k, swaps-0], [swaps-10k, swaps-0], [swaps-50k, swaps-0], [swaps-100k, swaps-0]]
