"""How any search runs: its tasks, threads, limits, checkpoints and cluster."""
