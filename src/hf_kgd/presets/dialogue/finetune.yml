# `hf-kgd train dialogue --train_data mine.jsonl`: teach the preset's selector which sentences your dialogues use.
# For the style of your replies, add: --objective generation --lora_rank 8
model_type: skt
model: dialogue
objective: selection
freeze_encoder: true  # also for a `model` whose run turned it off: the rate below would ruin the encoder

learning_rate: 1.0e-3
warmup_steps: 0.1
per_device_train_batch_size: 8
num_train_epochs: 3
logging_steps: 20
save_strategy: epoch
save_total_limit: 1
output_dir: runs/dialogue-finetuned

# The preset's generator was taught to add nothing to its source, and with the settings above it keeps to that.
for_generation:
  lora_rank: 8
  learning_rate: 3.0e-3
  per_device_train_batch_size: 4
  min_steps: 40
