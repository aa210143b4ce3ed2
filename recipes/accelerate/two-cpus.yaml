# Two processes on this machine's CPU, to try a distributed run before renting GPUs.
#   accelerate launch --config_file recipes/accelerate/two-cpus.yaml -m hf_kgd.cli train RECIPE --use_cpu
# MULTI_CPU needs MPI, and without it starts one process. MULTI_GPU only picks the launcher, which is torchrun.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2
main_process_ip: 127.0.0.1
main_process_port: 0  # any free one
mixed_precision: "no"
