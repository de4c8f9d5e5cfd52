"""A fitted model: its metadata, prediction, edits, intervals and exports."""
