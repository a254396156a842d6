"""What is kept, and who may end that: policies, the review queue, legal holds and the second admin."""
