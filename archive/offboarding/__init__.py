"""Showing what a leaver owns, and handing it to someone else."""
