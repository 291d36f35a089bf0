"""What `auto` is on sparse instances: ridge regression on whole documents. docs/auto-text.md defines it."""

from .method import TermMethod, likeness_of_terms, similarity_of_terms

__all__ = ["TermMethod", "likeness_of_terms", "similarity_of_terms"]
