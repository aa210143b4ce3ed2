# The generator of the `dialogue` preset: LoRA on flan-t5-small, taught by replies that keep to their source.
#   hf-kgd kb build --anchors DATA/linking/anchors.tsv.gz --types DATA/linking/types.tsv.gz --output wiki.kb
#   hf-kgd train recipes/dialogue-generator.yaml --data_dir DATA
model_type: skt
encoder: sentence-transformers/all-MiniLM-L6-v2
generator: google/flan-t5-small
generator_dropout: false
freeze_encoder: true
response_smoothing: 0.0
max_utterance_length: 128
max_knowledge_length: 160

data_dir: data
train_data: [dialogue/wow-extra.jsonl.gz, dialogue/doc2dial-train.jsonl.gz]
question_data: qa/squad-train.json.gz
question_dialogues: 110
limit: 340

objective: generation
min_reply_overlap: 0.7
lead_ins: true
num_swaps: 240
swap_kb: wiki.kb
lora_rank: 16
learning_rate: 1.0e-3
warmup_steps: 20
per_device_train_batch_size: 12
num_train_epochs: 1
logging_steps: 20
save_steps: 100
save_total_limit: 1
output_dir: runs/dialogue-generator
preset_weights: runs/dialogue-generator/generator.safetensors
