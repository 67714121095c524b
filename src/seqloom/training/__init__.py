"""The one training loop, and what each task plugs into it."""
