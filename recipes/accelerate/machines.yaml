# Two machines with four GPUs each, which share the data and output_dir. Run this on both, with RANK 0 and 1:
#   accelerate launch --config_file recipes/accelerate/machines.yaml --machine_rank RANK --main_process_ip ADDRESS \
#       -m hf_kgd.cli train RECIPE
# ADDRESS is that of machine 0.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
gpu_ids: all
num_machines: 2
num_processes: 8  # on all machines together
main_process_port: 29500
rdzv_backend: static
same_network: true
mixed_precision: bf16
