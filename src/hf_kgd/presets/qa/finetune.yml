# `hf-kgd train qa --train_data mine.jsonl`: LoRA on the preset's two encoders, and a nudge to its own scorers.
model_type: gnr
model: qa
lora_rank: 8

learning_rate: 3.0e-4
scorer_learning_rate: 1.0e-4
stage_learning_rate: 1.0e-3
warmup_steps: 0.1
per_device_train_batch_size: 8
num_train_epochs: 3
logging_steps: 20
save_strategy: epoch
save_total_limit: 1
output_dir: runs/qa-finetuned
