"""Files to bags and media: the readers and the featurizers."""
