from .settings import warn

__all__ = ["warn"]
