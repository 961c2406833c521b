# snakemake --profile profiles/slurm all
# This file is the one place for your cluster's names and limits. See docs/running.md.
executor: slurm
jobs: 100  # the most jobs in the queue at once
retries: 2  # each retry doubles the time and the memory
latency-wait: 60  # seconds that a shared filesystem may take to show a new file
resources:
  trials_per_job: 200  # `--config trials_per_job=1` submits every trial on its own

# To name a partition or an account, uncomment these. Otherwise the plugin guesses your defaults.
# default-resources:
#   slurm_partition: short
#   slurm_account: my_project

slurm-status-command: squeue  # sacct hangs on a cluster without an accounting database
slurm-init-seconds-before-status-checks: 10
