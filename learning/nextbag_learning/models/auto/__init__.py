"""The default model: one SVM over three kernels that the unlabeled pool shapes. docs/auto.md defines it."""

from .blend import AutoMethod

__all__ = ["AutoMethod"]
