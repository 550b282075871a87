from .backend import LiveRequestBlocked, checks_only
from .backend import refuse_during_a_check as admit

__all__ = ["LiveRequestBlocked", "admit", "checks_only"]
