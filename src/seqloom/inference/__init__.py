"""Loaded models: the Python API and the commands both call these."""
