# The `qa` preset: two frozen public encoders, a first stage, and stage weights fitted by the global loss.
#   hf-kgd train recipes/qa.yaml --data_dir DATA
model_type: gnr
encoder: deepset/tinyroberta-squad2
reranker: cross-encoder/ms-marco-MiniLM-L6-v2
freeze_encoders: true

soft_matching: true
early_exit_lead: 6.0
shortlist_size: 16
shortlist_margin: 4.0
rerank_below: 0.15
answer_from_neighbours: true
beam_size: 6

data_dir: data
whole_articles: true
lexical_data: qa/squad-train.json.gz
lexical_articles: 150
# The encoder has seen squad-train and is overconfident there, so the weights are fitted on other articles.
train_data: qa/squad-dev.json.gz
train_articles: 8

scorer_learning_rate: 0.0
stage_learning_rate: 1.0e-2
per_device_train_batch_size: 8
max_steps: 40
logging_steps: 10
save_strategy: "no"
output_dir: runs/qa
preset_weights: runs/qa/scorers.safetensors
