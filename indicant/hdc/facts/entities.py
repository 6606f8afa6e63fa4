"""The names of a memory's entities."""

from __future__ import annotations

from collections.abc import Iterable

from indicant.names import Lexicon, local_name, loosely


class Entities(Lexicon):
    def __init__(self, names: Iterable[str] = ()) -> None:
        super().__init__("name", loosely, names)

    def copy(self) -> Entities:
        return Entities(self.names)

    def iris_ending_in(self, text: str) -> list[int]:
        """Those whose last part is written loosely so. `find` passes them over where a name is written exactly so."""
        alike = self._index().get(self.fold(text), [])
        return [entity for entity in alike if local_name(self.names[entity]) != self.names[entity]]
