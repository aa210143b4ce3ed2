# The Globally Normalized Reader as Raiman and Miller (2017) trained it, without Type Swaps.
#   hf-kgd train gnr-paper --data_dir DATA
# Without a GloVe file, add: --embeddings sentence-transformers/all-MiniLM-L6-v2
# Their best model also had fresh Type Swaps in each epoch: --num_swaps 10000
# Their locally normalised model is: --normalization local --beam_size 10
model_type: gnr
glove: glove.840B.300d.txt
hidden_size: 200
num_layers: 3
lstm_dropout: 0.3
linear_dropout: 0.4
normalization: global
beam_size: 32

data_dir: data
train_data: qa/squad-train.json.gz
validation_data: qa/squad-dev.json.gz
validation_articles: 8  # the other 40 are left for reporting; null for a file without articles

learning_rate: 5.0e-4
lr_scheduler_type: constant
weight_decay: 0.0
weight_noise: 1.0e-6
per_device_train_batch_size: 32
per_device_eval_batch_size: 32

# Our own choices.
num_train_epochs: 15
max_grad_norm: 5.0
logging_steps: 100
eval_strategy: epoch
save_strategy: epoch
save_total_limit: 2
load_best_model_at_end: true
metric_for_best_model: f1
output_dir: runs/gnr-paper
