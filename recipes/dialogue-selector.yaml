# The selector of the `dialogue` preset, trained on chit-chat, help-desk dialogues and questions together.
#   hf-kgd train recipes/dialogue-selector.yaml --data_dir DATA
model_type: skt
encoder: sentence-transformers/all-MiniLM-L6-v2
reranker: cross-encoder/ms-marco-MiniLM-L6-v2
generator: google/flan-t5-small
freeze_encoder: true
titles: true
skip_lone_title: true
normalize_vectors: true
state_size: 64
relation_size: 64
num_kinds: 3
no_knowledge_penalty: 1.0  # Training does not read it.
dot_product_weight: 0.05
rerank_top_k: 6
selector_dropout: 0.1
kl_weight: 0.0  # An unlabelled turn's gold is missing from its pool, so it would teach "no knowledge".
kl_moves_posterior: false
prior_loss_weight: 1.0
knowledge_smoothing: 0.02
max_utterance_length: 128
max_knowledge_length: 160

# wow-extra is left out: its pools give later answers away.
data_dir: data
train_data: [dialogue/wow-train.jsonl.gz, dialogue/doc2dial-train.jsonl.gz]
validation_data: [dialogue/wow-validation.jsonl.gz, dialogue/doc2dial-validation.jsonl.gz]
question_data: qa/squad-train.json.gz
question_dialogues: 200
subject_changes: 240

objective: selection
learning_rate: 1.0e-2
weight_decay: 0.5
warmup_steps: 20
per_device_train_batch_size: 8
num_train_epochs: 5
logging_strategy: epoch
save_strategy: "no"
output_dir: runs/dialogue-selector
preset_weights: runs/dialogue-selector/selector.safetensors
