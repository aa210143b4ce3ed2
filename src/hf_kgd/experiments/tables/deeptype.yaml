# Raiman and Raiman, "DeepType", 2018. The figures are those of the authors' slides.
model_type: deeptype
unit: document

recipe:
  paper:  # recipes/deeptype-paper.yaml
    hidden_size: 200
    num_layers: 2
    name_trust: 0.7
    embedding_size: 200
    affix_size: 6
    dropout: 0.3
    learning_rate: 1.0e-3
    per_device_train_batch_size: 32
    num_train_epochs: 5
    logging_steps: 100
    eval_strategy: epoch
    save_strategy: epoch
    save_total_limit: 2
    load_best_model_at_end: true
    metric_for_best_model: accuracy
    streaming: true  # Wikipedia's rows do not fit in memory.
  small:
    encoder: google/bert_uncased_L-2_H-128_A-2
    encoder_dropout: false
    window_tokens: 256
    limit: 40000
    validation_limit: 2000
    num_crops: 40000
    swap_rate: 0.6
    name_trust: 0.7
    ranking_loss_weight: 24.0  # The type loss is a sum over the axes, and would outweigh it.
    learning_rate: 5.0e-4
    head_learning_rate: 3.0e-3
    warmup_steps: 0.05
    per_device_train_batch_size: 32
    num_train_epochs: 1
    logging_steps: 100
    save_steps: 300
    save_total_limit: 1

data:
  wikipedia:
    paper:
      recipe:
        kb: wikipedia/wikipedia.kb
        train_data: wikipedia/train.jsonl.gz
        validation_data: wikipedia/validation.jsonl.gz
        type_system: wikipedia/human.yaml
      tests: {CoNLL (YAGO): wikipedia/conll.jsonl.gz, TAC 2010: wikipedia/tac-2010.jsonl.gz}
      note: The written type system is that of the data folder, and not the authors'.
      source: docs/reproducing.md says what each holds, and how `hf-kgd kb build` makes the first ones.
    small:
      recipe:
        kb: {anchors: linking/anchors.tsv.gz, types: linking/types.tsv.gz}
        train_data: linking/wiki-train.jsonl.gz
        validation_data: linking/wiki-validation.jsonl.gz
      tests: {CoNLL (YAGO): linking/aida-b-typed.jsonl.gz}
      note: >-
        A tiny classifier over 284 DBpedia classes, scored on the mentions that have a type. Our written system is
        model-written. The paper used all of Wikipedia and Wikidata, so our figures are not comparable with it.
      source: docs/benchmarks.md describes these files.

runs:
  human: {seeds: 3}
  greedy: {search: greedy}
  beam: {search: beam, seeds: 3}  # the best on validation data
  cem: {search: cem}
  ga: {search: ga}

tables:
  deeptype:
    title: "DeepType: written and searched type systems"
    data: wikipedia
    metrics: {accuracy: Accuracy, gain_over_prior: Gain over the prior, oracle_accuracy: Type oracle}
    rows:
      human: {label: Human, run: human, paper: {CoNLL (YAGO): [93.11, null, null], TAC 2010: [90.74, null, null]}}
      greedy: {label: Greedy, run: greedy, paper: {CoNLL (YAGO): [94.15, null, null], TAC 2010: [90.85, null, null]}}
      beam: {label: Beam, run: beam}
      cem: {label: CEM, run: cem, paper: {CoNLL (YAGO): [93.96, null, null], TAC 2010: [90.30, null, null]}}
      ga: {label: Genetic, run: ga, paper: {CoNLL (YAGO): [94.88, null, null], TAC 2010: [90.31, null, null]}}
    differences: [[greedy, human], [beam, human], [cem, human], [ga, human]]
