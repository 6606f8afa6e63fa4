"""Sharing: finding what recurs across many expressions."""
