"""How results show themselves in a notebook. The server makes all the HTML."""

from xworld import _messages as pb
from xworld._client import analysis, program
from xworld._endpoint import ServerOptions


class HasHtml:
    """An older server sends no HTML, and an older pickle has none. A notebook then shows text."""

    _html = ""

    def _repr_html_(self) -> str | None:
        return self._html or None


def replay_html(options: ServerOptions, file: bytes, title: str) -> str:
    if options.address is None:
        program.build_pages()
    request = pb.Request(show_replay={"file": file, "title": title})
    return analysis.call(options, request).shown.html
