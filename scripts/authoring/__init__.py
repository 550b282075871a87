"""What a lesson's author runs: saved outputs, pictures and recordings."""
