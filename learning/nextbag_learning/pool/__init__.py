"""The bags, and all that is worked out from them without a label."""
