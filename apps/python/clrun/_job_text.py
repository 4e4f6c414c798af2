"""Writes a job for clrun, with the place in the user's Python that each part comes from."""

from __future__ import annotations

import json

from ._call_site import CallSite
from ._job import JOB_KEYS, Code
from ._literals import Place
from ._reference_server import Json

KEYWORDS = {key: keyword for keyword, key in JOB_KEYS.items()} | {"code": "source", "extends": "source"}


class JobText:
    def __init__(self, keys: dict[str, Json], site: CallSite) -> None:
        self.site = site
        self.text = ""
        self.parts: list[Json] = []
        self.taken: set[Place] = set()
        self.keyword = site.place
        self.write("{", site.place)
        for index, (key, value) in enumerate(keys.items()):
            keyword = "args" if key in ("params", "buffers") and key not in site.keywords else KEYWORDS.get(key, key)
            self.keyword = site.keywords.get(keyword, site.place)
            self.write(f"{',' if index else ''}{json.dumps(key)}:", self.keyword)
            self.write_value(value, [key])
        self.write("}")

    def write(self, text: str, place: Place | None = None, length: int = 0) -> None:
        if place:
            self.parts.append([len(self.text), length, *place])
        self.text += text

    def write_string(self, text: str, place: Place | None) -> None:
        """Its quote has the place of its first character."""
        self.write('"', place)
        self.write(json.dumps(text)[1:], place, len(text))

    def own_place(self, place: Place | None) -> Place:
        """clrun tells checks apart by their places, and a buffer's name gives a place to two."""
        place = place or self.keyword
        while {place, next_one := place._replace(column=place.column + 1)} & self.taken:
            place = next_one
        self.taken |= {place, next_one}
        return place

    def write_value(self, value: Json, path: list[str]) -> None:
        if isinstance(value, Code):
            for index, (line, start) in enumerate(zip(value.split("\n"), self.site.places_of_lines(value))):
                self.write("," if index else "")
                self.write_string(line, start)
        elif isinstance(value, str):
            is_check = "expect" in path
            place = self.site.place_of(value, anywhere=is_check)
            self.write_string(value, self.own_place(place) if is_check else place)
        elif isinstance(value, dict):
            self.write("{")
            for index, (key, item) in enumerate(value.items()):
                self.write("," if index else "")
                place = self.site.place_of(key, anywhere=False)
                if path == ["buffers"]:
                    self.write(json.dumps(key), self.own_place(place), length=1)
                else:
                    self.write(json.dumps(key), place)
                self.write(":")
                self.write_value(item, [*path, key])
            self.write("}")
        elif isinstance(value, list):
            self.write("[")
            for index, item in enumerate(value):
                self.write("," if index else "")
                self.write_value(item, path)
            self.write("]")
        else:
            self.write(json.dumps(value))
