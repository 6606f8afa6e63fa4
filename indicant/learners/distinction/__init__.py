"""The Distinction Engine."""
