# One machine with four GPUs. For another number, add --num_processes N before -m.
#   accelerate launch --config_file recipes/accelerate/gpus.yaml -m hf_kgd.cli train RECIPE
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
gpu_ids: all
num_machines: 1
num_processes: 4
mixed_precision: bf16
