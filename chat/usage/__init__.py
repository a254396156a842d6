"""What model calls used and cost, and the monthly quotas on that."""
