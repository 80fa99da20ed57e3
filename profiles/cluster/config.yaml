# snakemake --profile profiles/cluster, for schedulers other than SLURM. Needs the extra `cluster`.
# The commands are PBS Professional's: copy this folder and adapt them. See docs/cluster.md.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -j oe -o results/logs/
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb:ngpus={resources.gpu}
  -l walltime=$(({resources.runtime} * 60))
cluster-generic-cancel-cmd: qdel
jobs: 50
local-cores: 2
retries: 2
keep-going: true
latency-wait: 60
