from .false_success import passes_for_success as passes_for_success
