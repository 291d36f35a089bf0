"""Starting the parts of Nextbag, and keeping them running."""
