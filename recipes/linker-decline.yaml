# The `linker` preset's decline head, on the frozen outputs of its classifier.
#   hf-kgd train recipes/linker-decline.yaml --data_dir DATA --kb wikipedia.kb
# After linker.yaml, add: --model runs/linker
model_type: deeptype
model: linker
decline_only: true
none_prior: 0.2

data_dir: data
kb: wikipedia.kb
train_data: linking/wiki-train.jsonl.gz
limit: 12000
typed_sentences: src/hf_kgd/presets/linker/sentences.txt
decline_sentences: src/hf_kgd/presets/linker/decline_sentences.txt
validation_data: linking/wiki-validation.jsonl.gz
validation_limit: 1500

num_crops: 4000
sentence_share: 0.1
swap_rate: 0.6

output_dir: runs/linker-decline
preset_weights: runs/linker-decline/decline.safetensors
