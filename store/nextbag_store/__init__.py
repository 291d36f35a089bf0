"""Everything that Nextbag keeps: the log and labels in Redis, the job queue, and feature and media files."""
