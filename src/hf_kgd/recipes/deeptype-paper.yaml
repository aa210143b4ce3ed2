# DeepType as Raiman and Raiman (2018) trained it: a BiLSTM with a softmax per axis, on whole paragraphs.
#   hf-kgd train deeptype-paper --data_dir DATA --kb wikipedia.kb
# For a searched system, add: --type_system FILE. One model learns several languages from several train_data files.
model_type: deeptype
type_system: human
hidden_size: 200
num_layers: 2

data_dir: data
kb: wikipedia.kb
train_data: linking/wiki-train.jsonl.gz
validation_data: linking/wiki-validation.jsonl.gz

# Our own choices.
name_trust: 0.7  # Without it, the first steps go into learning that most yes/no axes nearly always say no.
embedding_size: 200
affix_size: 6
dropout: 0.3
learning_rate: 1.0e-3
per_device_train_batch_size: 32
num_train_epochs: 5
logging_steps: 100
eval_strategy: epoch
save_strategy: epoch
save_total_limit: 2
load_best_model_at_end: true
metric_for_best_model: accuracy
output_dir: runs/deeptype-paper
