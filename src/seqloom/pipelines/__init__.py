"""Kedro wiring. No model or algorithm lives here."""
