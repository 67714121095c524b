"""All file and network I/O."""
