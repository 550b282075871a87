"""How often each model makes the right call."""
