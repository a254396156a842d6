"""A turn, from the request that starts it to the model's last word."""
