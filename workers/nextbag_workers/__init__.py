"""The RQ jobs and their warm caches. All model work happens here."""
