"""Tables: the one reader, what their columns hold, and the one writer."""
