# Snakemake applies this profile to every run of the workflow, on top of any --profile.
logger: tdeval
# A job's body only hands its work to a worker, so it needs no process of its own.
force-use-threads: true
scheduler: greedy
# Each result's own record decides what reruns, so Snakemake's have nothing to add.
rerun-triggers: [mtime]
max-checksum-file-size: 0
rerun-incomplete: true
show-failed-logs: true
