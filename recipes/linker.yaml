# The `linker` preset: LoRA on a small encoder, taught what a context adds to the link prior.
#   hf-kgd kb build --anchors DATA/linking/anchors.tsv.gz --types DATA/linking/types.tsv.gz --output wikipedia.kb
#   hf-kgd train recipes/linker.yaml --data_dir DATA --kb wikipedia.kb
model_type: deeptype
encoder: sentence-transformers/all-MiniLM-L6-v2
encoder_dropout: false
lora_rank: 32
type_system: src/hf_kgd/presets/linker/types.yaml
window_tokens: 256

data_dir: data
kb: wikipedia.kb
train_data: linking/wiki-train.jsonl.gz
typed_sentences: src/hf_kgd/presets/linker/sentences.txt
validation_data: linking/wiki-validation.jsonl.gz
validation_limit: 1500

num_crops: 28000
sentence_share: 0.1
swap_rate: 0.6
informal_rate: 0.25
name_trust: 0.7
ranking_loss_weight: 6.0
temperature: 2.0  # The three axes repeat each other's evidence.
decline: true  # The preset's own head is then trained anew, with more sentences, by linker-decline.yaml.

learning_rate: 8.0e-4
head_learning_rate: 3.0e-3
warmup_steps: 50
per_device_train_batch_size: 16
num_train_epochs: 1
logging_steps: 100
save_steps: 500
save_total_limit: 1
output_dir: runs/linker
preset_weights: runs/linker/classifier
