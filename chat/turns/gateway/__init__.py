"""Turns for gateway clients, which resend their whole history with each request, in any protocol."""
