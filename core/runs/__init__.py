"""Training runs on disk: logs, checkpoints, worker processes and sweeps."""
