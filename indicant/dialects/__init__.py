"""Notations and rule files. Each reads text into rules that know their place in it, and writes edited rules back."""
