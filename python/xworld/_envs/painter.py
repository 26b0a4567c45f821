"""Fetches pictures for people."""

import logging
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xworld import _messages as pb
from xworld._client.arrays import GamesLike, check_int32, indices
from xworld._client.batch import Batch
from xworld._errors import RequestError, warn

RENDER_MODES = ["rgb_array"]
_FRAMES_PER_SECOND = 60
_BYTES_PER_CALL = 64 << 20


class Painter:
    def __init__(
        self, mode: str | None, size: tuple[int, int], view: str, prefix: str = "render_"
    ) -> None:
        """In errors, the names of `size` and `view` have the `prefix`."""
        if mode is not None and mode not in RENDER_MODES:
            raise RequestError(f"render_mode must be one of {RENDER_MODES}, not {mode!r}")
        try:
            self._width, self._height = map(operator.index, size)
        except (TypeError, ValueError):
            raise RequestError(f"{prefix}size must be (width, height), not {size!r}") from None
        if not all(16 <= side <= 4096 for side in (self._width, self._height)):
            raise RequestError(f"each side of {prefix}size must be from 16 to 4096, not {size}")
        views = {name.lower(): number for name, number in pb.Config.Camera.View.items()}
        if str(view).lower() not in views:
            raise RequestError(f"{prefix}view must be one of {list(views)}, not {view!r}")
        self._mode = mode
        self._view: Any = views[view.lower()]
        self._renderer = ""
        self.arguments = (mode, (self._width, self._height), view)

    @staticmethod
    def metadata(batch: Batch) -> dict[str, Any]:
        """A video of one picture for each step lasts as long as the game did."""
        fps = _FRAMES_PER_SECOND / batch.spec.config.frame_skip
        return {"render_modes": list(RENDER_MODES), "render_fps": int(fps) if fps % 1 == 0 else fps}

    def render(self, batch: Batch, games: GamesLike = None) -> NDArray[np.uint8] | None:
        """Gives the games' pictures, if the env has a render mode."""
        if self._mode is not None:
            return self.paint(batch, games)
        warn('render() returns None, because the env was made without render_mode="rgb_array"')
        return None

    def paint(self, batch: Batch, games: GamesLike, player: int = 0) -> NDArray[np.uint8]:
        chosen = indices(games, batch.size)
        player = check_int32(player, "player")
        return self.fetch(
            len(chosen),
            lambda part, camera: batch.render(
                pb.RenderRequest(games={"indices": chosen[part]}, player=player, **camera)
            ),
        )

    def fetch(
        self, count: int, ask: Callable[[slice, dict[str, Any]], pb.Pictures]
    ) -> NDArray[np.uint8]:
        """Calls `ask` for one part of the pictures after another, with the camera's fields."""
        camera = {"width": self._width, "height": self._height, "view": self._view}
        pictures = np.empty((count, self._height, self._width, 3), np.uint8)
        at_once = max(_BYTES_PER_CALL // (3 * self._width * self._height), 1)
        for first in range(0, count, at_once):
            part = slice(first, min(first + at_once, count))
            reply = ask(part, camera)
            if reply.spec.renderer != self._renderer:
                self._renderer = reply.spec.renderer
                logging.getLogger("xworld").info("pictures are drawn by %s", self._renderer)
            if reply.spec.fallback:
                warn(f"XWorld draws plain pictures on the CPU, because {reply.spec.fallback}")
            pictures[part] = np.frombuffer(reply.pixels, np.uint8).reshape(pictures[part].shape)
        return pictures
