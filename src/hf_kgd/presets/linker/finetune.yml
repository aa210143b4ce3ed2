# `hf-kgd train linker --train_data mine.jsonl --kb mine.kb`: LoRA on the preset's encoder, under its own loss.
model_type: deeptype
model: linker
lora_rank: 8
encoder_dropout: false
informal_rate: 0.25
name_trust: 0.7
ranking_loss_weight: 6.0

learning_rate: 2.0e-4
warmup_steps: 0.1
per_device_train_batch_size: 8
num_train_epochs: 3
logging_steps: 20
save_strategy: epoch
save_total_limit: 1
output_dir: runs/linker-finetuned
