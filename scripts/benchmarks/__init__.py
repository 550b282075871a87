"""Speed and memory, measured against plain baselines."""
