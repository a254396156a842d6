"""What stops a deletion: legal holds and the second admin."""
