# SKT as in Kim, Ahn and Kim (2020). Meant for a GPU and all of Wizard of Wikipedia.
#   hf-kgd train skt-paper --train_data TRAIN --validation_data VALIDATION
model_type: skt
encoder: google-bert/bert-base-uncased
decoder_layers: 5
decoder_heads: 2
decoder_ffn_size: 512
decoder_dropout: 0.2
gumbel_temperature: 0.1
knowledge_loss_weight: 1.0
knowledge_smoothing: 0.1
response_smoothing: 0.05
max_utterance_length: 52
max_knowledge_length: 34
titles: true

# Our departures, without which the selector barely learns: see docs/skt.md.
normalize_vectors: true
dot_product_weight: 20.0
kl_moves_posterior: false

objective: elbo
max_turns: 5
train_pool_size: 32
learning_rate: 2.0e-5
lr_scheduler_type: constant
adam_beta1: 0.9
adam_beta2: 0.999
adam_epsilon: 1.0e-7
per_device_train_batch_size: 1
num_train_epochs: 5
save_strategy: epoch
save_total_limit: 2
output_dir: runs/skt-paper
