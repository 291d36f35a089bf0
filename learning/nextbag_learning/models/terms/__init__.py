"""What `auto` is on sparse instances: ridge regression on whole documents. docs/auto-text.md defines it."""

from .method import TermMethod, similarity_of_terms

__all__ = ["TermMethod", "similarity_of_terms"]
