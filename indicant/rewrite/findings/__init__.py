"""What `check` finds in a rule set."""
