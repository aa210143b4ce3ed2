# Kim, Ahn and Kim, "Sequential Latent Knowledge Selection for Knowledge-Grounded Dialogue", ICLR 2020.
model_type: skt
unit: dialogue

recipe:
  paper:  # recipes/skt-paper.yaml
    encoder: google-bert/bert-base-uncased
    titles: true
    normalize_vectors: true
    dot_product_weight: 20.0
    kl_moves_posterior: false
    max_turns: 5
    train_pool_size: 32
    learning_rate: 2.0e-5
    lr_scheduler_type: constant
    adam_epsilon: 1.0e-7
    per_device_train_batch_size: 1
    num_train_epochs: 5
    predict_with_generate: false
    eval_strategy: epoch
    save_strategy: epoch
    save_total_limit: 2
    load_best_model_at_end: true
    metric_for_best_model: loss
  small:  # A row trains its selector. Its decoder comes from a run that the rows share.
    encoder: sentence-transformers/all-MiniLM-L6-v2
    freeze_encoder: true
    max_knowledge_length: 64  # The paper's 34 tokens cut many a sentence, once its title stands before it.
    decoder_size: 128
    decoder_layers: 2
    decoder_heads: 4
    decoder_ffn_size: 256
    decoder_dropout: 0.1
    copy_phrases: true
    objective: selection
    selector_dropout: 0.7  # With less, the prior learns the 26 training topics by heart.
    max_turns: 5
    learning_rate: 4.0e-4
    per_device_train_batch_size: 4
    num_train_epochs: 4
    logging_strategy: epoch
    save_strategy: epoch
    save_total_limit: 1

data:
  wow:
    paper:
      recipe: {train_data: "wow:train", validation_data: "wow:validation_seen"}
      tests: {Test Seen: "wow:test_seen", Test Unseen: "wow:test_unseen"}
      note: Wizard of Wikipedia. Our F1 counts words, and the paper's counts word pieces.
      source: Make it with `hf-kgd data build wow --parlai-turns --output DATA/wow`.
    small:
      recipe: {train_data: dialogue/wow-train.jsonl.gz}
      runs:  # The pools of wow-extra give later answers away, so no selector reads them.
        copy-decoder: &extra {train_data: [dialogue/wow-train.jsonl.gz, dialogue/wow-extra.jsonl.gz]}
        plain-decoder: *extra
        transformer-decoder: *extra
      tests: {Test Unseen: dialogue/wow-test.jsonl.gz}
      test_options: &short  # Left alone, so small a decoder loops, or stops at once.
        generation: {num_beams: 2, no_repeat_ngram_size: 2, min_new_tokens: 20, max_new_tokens: 40}
      note: >-
        The pools of these Wizard of Wikipedia dialogues are rebuilt, and the models are tiny, so our figures are not
        comparable with the paper's. Rows and seeds share decoders that learned from every label, so no row is wholly
        without labels.
      source: &folder docs/benchmarks.md describes these files.
  holle:
    paper:
      recipe: {train_data: "holle:train", validation_data: "holle:validation"}
      tests: {Single Reference: "holle:test", Multiple References: "holle:test_multi_reference"}
      note: >-
        Holl-E, with sentence labels that we derive from its spans. Our F1 counts words, and the paper's counts word
        pieces.
      source: Make it with `hf-kgd data build holle --source FILES --output DATA/holle`.
    small:
      recipe: {train_data: dialogue/doc2dial-train.jsonl.gz}
      tests: {Single Reference: dialogue/doc2dial-test.jsonl.gz}
      test_options: *short
      note: >-
        This is not Holl-E. The help-desk dialogues of doc2dial stand in for it, and the models are tiny, so our
        figures are not comparable with the paper's. Rows and seeds share decoders that learned from every label.
      source: *folder

runs:
  # Only the small scale uses these three. They learn to reply from the gold sentence.
  copy-decoder: &decoder
    objective: generation
    small: &decoder-training {learning_rate: 2.0e-3, warmup_steps: 0.05, per_device_train_batch_size: 16, num_train_epochs: 3}
  plain-decoder: {<<: *decoder, copy_mechanism: false}
  transformer-decoder:
    <<: *decoder
    encoder_type: transformer
    copy_mechanism: false
    small: {<<: *decoder-training, decoder_layers: 1, num_train_epochs: 1}

  skt: {seeds: 3, small: &copying {decoder_from: copy-decoder}}
  bert-postks-copy: {selector: postks, seeds: 3, small: *copying}
  bert-postks: {selector: postks, copy_mechanism: false, seeds: 3, small: &plain {decoder_from: plain-decoder}}
  bert: {selector: memnet, teacher_forcing: true, copy_mechanism: false, small: *plain}
  memnet:
    <<: &untrained
      encoder_type: transformer
      paper: {learning_rate: 1.0e-4, center_vectors: true}  # At a higher rate all vectors become one.
      small:  # This encoder trains, so the decoder has to go on training too.
        <<: &trained-encoder
          freeze_encoder: false
          freeze_word_vectors: true
          decoder_layers: 1
          selector_dropout: 0.2
          train_pool_size: 8
          learning_rate: 2.0e-4
          num_train_epochs: 1
        objective: elbo
        decoder_from: transformer-decoder
    selector: memnet
    teacher_forcing: true
    copy_mechanism: false
    seeds: 3
  postks-labels: {<<: *untrained, selector: postks, copy_mechanism: false}
  postks:
    <<: *untrained
    selector: postks
    copy_mechanism: false
    knowledge_loss_weight: 0.0
    train_pool_size: null  # Thinning keeps the gold, and so reads the labels. The small scale still thins, for time.
  no-knowledge: {<<: *untrained, selector: none, copy_mechanism: false}

  # Whole pools, because a thinned one would often lose the sentence that an unlabelled reply used.
  half: {label_share: 0.5, train_pool_size: null, small: *copying}
  quarter: {label_share: 0.25, train_pool_size: null, seeds: 3, small: *copying}
  eighth: {label_share: 0.125, train_pool_size: null, small: *copying}
  no-labels: {knowledge_loss_weight: 0.0, train_pool_size: null, small: *copying}

  # Table 1: no replies are written, and the labels train the prior and the posterior alike.
  select-bert: &select {objective: selection, selector: postks, kl_weight: 0.0, prior_loss_weight: 1.0}
  select-transformer: &select-untrained {<<: [*select, *untrained], small: *trained-encoder}
  select-gru: {<<: *select-untrained, encoder_type: gru}
  select-bert-history: {<<: *select, selector: sequential, teacher_forcing: true}
  select-transformer-history: {<<: *select-untrained, selector: sequential, teacher_forcing: true}
  # Not in the paper: the preset's relations, beside which the dot products count for little.
  relations: &relations
    objective: selection
    relation_size: 32
    dot_product_weight: 0.01
    train_pool_size: null
    small: {state_size: 64, selector_dropout: 0.2, learning_rate: 5.0e-3, warmup_steps: 0.05, num_train_epochs: 2}
  relations-postks: {<<: *relations, selector: postks}
  relations-quarter: {<<: *relations, label_share: 0.25}
  relations-eighth: {<<: *relations, label_share: 0.125}

tables:
  skt-1:
    title: "SKT, Table 1: selection without and with the response"
    data: wow
    metrics: {accuracy: Without response, hindsight_accuracy: With response}
    note: >-
      Without the response the prior chooses, and with it the posterior. The paper does not name this table's split,
      but its random accuracy is that of Test Seen. The rows with relations are not in the paper.
    rows:
      gru: {label: GRU, run: select-gru, test: &choose {method: select}, paper: {any: [20.0, 66.0]}}
      transformer: {label: Transformer, run: select-transformer, test: *choose, paper: {any: [22.5, 70.4]}}
      bert: {label: BERT, run: select-bert, test: *choose, paper: {any: [23.4, 78.2]}}
      transformer-history:
        label: Transformer + gold history
        run: select-transformer-history
        test: &gold {method: select, gold_history: true}
        paper: {any: [25.4, 70.4]}
      bert-history: {label: BERT + gold history, run: select-bert-history, test: *gold, paper: {any: [27.3, 79.2]}}
      skt: {label: SKT, run: skt, test: *choose}
      relations-postks: {label: "Relations, turn by turn", run: relations-postks, test: *choose}
      relations: {label: "Relations, sequential", run: relations, test: *choose}
      random: {label: Random, test: {method: random}, paper: {any: [2.7, 2.7]}}
      human: {label: Human, paper: {any: [17.1, 83.7]}}
    differences: [[transformer-history, transformer], [bert-history, bert], [relations, relations-postks]]

  skt-2:
    title: "SKT, Table 2: Wizard of Wikipedia"
    data: wow
    metrics: &metrics {perplexity: Perplexity, unigram_f1: Unigram F1, bigram_f1: Bigram F1, accuracy: Accuracy}
    note: The paper's first two trained rows are Dinan et al.'s, whose perplexity is over another vocabulary.
    rows:
      random:
        label: Random selection
        test: {method: random}
        paper: {Test Seen: [null, 8.4, 1.4, 2.7], Test Unseen: [null, 8.0, 1.2, 2.3]}
      repeat:
        label: Repeat last utterance
        test: {method: repeat}
        paper: {Test Seen: [null, 14.5, 3.1, null], Test Unseen: [null, 14.1, 2.9, null]}
      no-knowledge:
        label: Transformer, no knowledge
        run: no-knowledge
        paper: {Test Seen: [41.8, 17.8, null, null], Test Unseen: [87.0, 14.0, null, null]}
      dinan: &dinan
        label: MemNet of Dinan et al.
        paper: {Test Seen: [63.5, 16.9, null, 22.5], Test Unseen: [97.3, 14.4, null, 12.2]}
      memnet: &memnet-row
        label: E2E Transformer MemNet
        run: memnet
        paper: {Test Seen: [53.2, 17.7, 4.8, 23.2], Test Unseen: [137.8, 13.6, 1.9, 10.5]}
      postks:
        label: PostKS
        run: postks
        paper: {Test Seen: [79.1, 13.0, 1.0, 4.8], Test Unseen: [193.8, 13.1, 1.0, 4.2]}
      bert:
        label: E2E BERT
        run: bert
        paper: {Test Seen: [53.5, 16.8, 4.5, 23.7], Test Unseen: [105.7, 13.5, 2.2, 13.6]}
      postks-labels:
        label: PostKS + knowledge loss
        run: postks-labels
        paper: {Test Seen: [54.5, 18.1, 5.3, 23.4], Test Unseen: [144.8, 13.5, 2.0, 9.4]}
      bert-postks:
        label: E2E BERT + PostKS
        run: bert-postks
        paper: {Test Seen: [54.6, 17.8, 5.3, 25.5], Test Unseen: [113.2, 13.4, 2.3, 14.1]}
      bert-postks-copy:
        label: E2E BERT + PostKS + copy
        run: bert-postks-copy
        paper: {Test Seen: [52.2, 19.0, 6.5, 25.5], Test Unseen: [83.4, 15.6, 3.9, 14.4]}
      skt: &skt
        label: SKT
        run: skt
        paper: {Test Seen: [52.0, 19.3, 6.8, 26.8], Test Unseen: [81.4, 16.1, 4.2, 18.3]}
    differences: &differences [[skt, bert-postks-copy], [bert-postks-copy, bert-postks], [postks-labels, postks]]

  skt-3:
    title: "SKT, Table 3: Holl-E"
    data: holle
    metrics: *metrics
    rows:
      random:
        label: Random selection
        test: {method: random}
        paper: {Single Reference: [null, 7.4, 1.8, 1.9], Multiple References: [null, 10.3, 3.6, 3.5]}
      repeat:
        label: Repeat last utterance
        test: {method: repeat}
        paper: {Single Reference: [null, 11.4, 1.5, null], Multiple References: [null, 13.6, 2.0, null]}
      memnet:
        label: E2E Transformer MemNet
        run: memnet
        paper: {Single Reference: [140.6, 20.1, 10.3, 22.7], Multiple References: [83.6, 24.3, 12.8, 32.3]}
      postks:
        label: PostKS
        run: postks
        paper: {Single Reference: [196.6, 15.2, 6.0, 1.5], Multiple References: [114.1, 19.2, 7.9, 3.2]}
      bert:
        label: E2E BERT
        run: bert
        paper: {Single Reference: [112.6, 25.9, 18.3, 28.2], Multiple References: [66.9, 31.1, 22.7, 37.5]}
      postks-labels:
        label: PostKS + knowledge loss
        run: postks-labels
        paper: {Single Reference: [135.1, 19.9, 10.7, 22.5], Multiple References: [81.9, 23.8, 12.9, 32.2]}
      bert-postks:
        label: E2E BERT + PostKS
        run: bert-postks
        paper: {Single Reference: [119.9, 27.8, 20.1, 27.6], Multiple References: [66.7, 33.7, 25.8, 37.3]}
      bert-postks-copy:
        label: E2E BERT + PostKS + copy
        run: bert-postks-copy
        paper: {Single Reference: [47.4, 29.2, 22.3, 27.8], Multiple References: [27.9, 35.9, 29.0, 37.8]}
      skt:
        label: SKT
        run: skt
        paper: {Single Reference: [48.9, 29.8, 23.1, 29.2], Multiple References: [28.5, 36.5, 29.7, 39.2]}
    differences: *differences

  skt-6:
    title: "SKT, Table 6: selection accuracy by turn"
    data: wow
    metrics:
      {accuracy_turn_1: 1st, accuracy_turn_2: 2nd, accuracy_turn_3: 3rd, accuracy_turn_4: 4th, accuracy_turn_5: 5th}
    rows:
      postks:
        label: PostKS
        run: postks
        paper: {Test Seen: [3.6, 3.6, 4.1, 7.0, 9.5], Test Unseen: [3.4, 3.0, 4.7, 4.1, 9.9]}
      postks-labels:
        label: PostKS + knowledge loss
        run: postks-labels
        paper: {Test Seen: [55.4, 19.3, 10.7, 8.7, 7.0], Test Unseen: [26.0, 3.8, 4.0, 3.9, 3.8]}
      memnet:
        label: E2E Transformer MemNet
        run: memnet
        paper: {Test Seen: [55.8, 19.5, 10.4, 7.6, 6.2], Test Unseen: [25.9, 7.0, 4.1, 4.2, 6.1]}
      bert-postks:
        label: E2E BERT + PostKS
        run: bert-postks
        paper: {Test Seen: [56.5, 20.6, 13.7, 10.4, 9.2], Test Unseen: [36.0, 8.1, 6.1, 6.8, 5.7]}
      skt:
        label: SKT
        run: skt
        paper: {Test Seen: [59.1, 20.6, 15.8, 12.8, 9.1], Test Unseen: [52.9, 8.8, 8.4, 6.4, 10.7]}
    differences: [[skt, bert-postks]]

  skt-7:
    title: "SKT, Table 7: fewer knowledge labels"
    data: wow
    metrics: *metrics
    note: >-
      Labels are hidden turn by turn, at random. The paper's claim is that a quarter of them matches MemNet with all.
      Dinan et al.'s perplexity is over another vocabulary. The rows with relations are not in the paper, and only
      select.
    rows:
      dinan: *dinan
      memnet: *memnet-row
      skt: *skt
      half:
        label: 1/2 of the labels
        run: half
        paper: {Test Seen: [49.0, 19.2, 6.6, 25.1], Test Unseen: [77.8, 16.1, 4.1, 16.7]}
      quarter:
        label: 1/4 of the labels
        run: quarter
        paper: {Test Seen: [45.7, 18.7, 6.1, 22.4], Test Unseen: [78.0, 15.8, 3.6, 13.8]}
      eighth:
        label: 1/8 of the labels
        run: eighth
        paper: {Test Seen: [45.3, 18.6, 6.0, 21.0], Test Unseen: [79.9, 15.7, 3.6, 12.3]}
      no-labels:
        label: No knowledge loss
        run: no-labels
        paper: {Test Seen: [54.7, 17.1, 4.6, 0.3], Test Unseen: [88.2, 15.5, 3.4, 0.1]}
      relations: {label: "Relations, all labels", run: relations, test: *choose}
      relations-quarter: {label: "Relations, 1/4", run: relations-quarter, test: *choose}
      relations-eighth: {label: "Relations, 1/8", run: relations-eighth, test: *choose}
    differences:
      - [half, skt]
      - [quarter, skt]
      - [eighth, skt]
      - [no-labels, skt]
      - [quarter, memnet]
      - [relations-quarter, relations]
      - [relations-eighth, relations]
