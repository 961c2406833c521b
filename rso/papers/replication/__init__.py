"""The replication's tables, claims and report. Its figures are its studies' curves."""
