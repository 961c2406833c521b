"""Summaries, figures, tables and pages for any study."""
