license: cc-by-sa-4.0
language: en
about: |
  This is hf-kgd's `linker` preset, for English text on a CPU. It works with any knowledge base whose types are classes
  of the DBpedia ontology. `hf_kgd.load("linker")` runs it, and `hf-kgd export linker linker-checkpoint --kb KB` writes
  it as a checkpoint. Without `--kb` it holds a sample of 80 entities, whose counts are made up.

  | Part | Source | Licence |
  |---|---|---|
  | encoder | `sentence-transformers/all-MiniLM-L6-v2`, by Sentence Transformers | Apache-2.0 |
  | LoRA, two output layers, the smoothing and the decline head | trained for this preset | CC BY-SA 4.0 |
  | type system of three axes, typed sentences and sample | model-written and model-labelled | Apache-2.0 |
data: |
  Nine tenths of the 28,000 training texts are crops of 70,000 English Wikipedia paragraphs. The smoothing was fitted on
  1,500 other paragraphs. The links are the work of Wikipedia's editors and the types are DBpedia's (both CC BY-SA). Our
  paragraphs, link counts and type table were rebuilt from those sources and are not public.

  The other tenth repeats our typed sentences. They cover informal writing, types that Wikipedia seldom links, and news
  briefs and sports results. The last were written knowing that AIDA is news with much sport. No AIDA text was trained
  or tuned on.

  The decline head, which answers "none of these", was then trained on the frozen classifier: on 4,000 crops, and on
  1,350 more model-written sentences under several names. Its use of counts was fitted by hiding golds in the 1,500 paragraphs.
settings:
  Training, by `recipes/linker.yaml`:
    lora_rank: 32
    num_crops: 28000
    swap_rate: 0.6
    informal_rate: 0.25
    name_trust: 0.7
    learning_rate: 8.0e-4
    per_device_train_batch_size: 16
  The decline head, by `recipes/linker-decline.yaml`:
    none_prior: 0.2
    num_crops: 4000
results:
  - {data: aida-b-typed, size: "2,790 mentions", metrics: {accuracy: 95.9, prior_accuracy: 84.5}}
  - {data: aida-b-all, size: "4,485 mentions", metrics: {accuracy: 88.5, prior_accuracy: 80.2}}
  - {data: wiki-test, size: "7,267 mentions", metrics: {accuracy: 92.5, prior_accuracy: 88.2}}
method: |
  These are from `benchmarks/linking.py --no-decline`, with the rebuilt tables as the knowledge base. They do not compare with the
  paper's, which used all of Wikipedia and Wikidata. The manual's `docs/linking.md` has speed, memory and failures.

  By default the linker may decline, and `decline=False` turns that off. With it `aida-b-typed` scores 92.0. With 30% of
  `wiki-test`'s golds hidden, it rejects 53.3% of those, and scores 90.6 on the rest in place of 92.7.
limits:
  - It can link a name that means an entity which the knowledge base lacks, above all if the two have the same type.
  - It favours what Wikipedia links most. Animals, products and everyday things are rare there.
