# The generator of the `dialogue` preset: LoRA on flan-t5-small, taught by replies that keep all of their source.
#   hf-kgd train recipes/dialogue-generator.yaml --data_dir DATA
model_type: skt
encoder: sentence-transformers/all-MiniLM-L6-v2
generator: google/flan-t5-small
generator_dropout: false
freeze_encoder: true
titles: true
normalize_vectors: true
dot_product_weight: 0.05
kl_moves_posterior: false
response_smoothing: 0.0
max_utterance_length: 128
max_knowledge_length: 160

data_dir: data
train_data: [dialogue/wow-extra.jsonl.gz, dialogue/doc2dial-train.jsonl.gz]
limit: 420

objective: generation
min_reply_overlap: 0.7
lead_ins: true
lora_rank: 16
learning_rate: 1.0e-3
warmup_steps: 20
per_device_train_batch_size: 12
num_train_epochs: 1
logging_steps: 20
save_steps: 50
save_total_limit: 1
output_dir: runs/dialogue-generator
preset_weights: runs/dialogue-generator/generator
