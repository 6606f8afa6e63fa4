"""The passes of `simplify`. Each takes rules and returns rules, with a record of what it changed and why it stopped."""
