"""Tables: the one reader, what their columns hold, and the one writer."""

from indicant.tables.files import TableFile

__all__ = ["TableFile"]
