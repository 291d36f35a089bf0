"""What `auto` is on sparse instances: ridge regression on whole documents. docs/auto-text.md defines it."""

from .likeness import description_of_terms, likeness_of_terms, similarity_of_terms
from .method import TermMethod

__all__ = ["TermMethod", "description_of_terms", "likeness_of_terms", "similarity_of_terms"]
