"""The number of steps after which an env truncates an episode."""

import types

import gymnasium
from gymnasium.envs.registration import EnvSpec

from xworld._client.arrays import check_int32
from xworld._client.batch import Batch
from xworld._errors import RequestError


def set_step_limit(batch: Batch, asked: int | None) -> int:
    """Applies the limit from the next reset on, and returns it. None and -1 keep the config's."""
    config = batch.spec.config
    own = -(-config.max_frames // config.frame_skip)
    limit = -1 if asked is None else check_int32(asked, "max_episode_steps")
    if limit in (-1, own):
        return own
    if limit < 1:
        raise RequestError(f"max_episode_steps must be at least 1, or -1, not {limit}")
    try:
        batch.configure({"max_frames": limit * config.frame_skip}, None, None)
    except RequestError as error:
        raise RequestError(f"max_episode_steps={limit} is too many: {error}") from None
    config.max_frames = limit * config.frame_skip
    return limit


def first_step_limit(batch: Batch, asked: int | None) -> int:
    """Sets a new env's limit. If that is refused there will be no env, so its batch is closed."""
    try:
        return set_step_limit(batch, asked)
    except RequestError:
        batch.close()
        raise


def asked_of_make(caller: types.FrameType) -> int | None:
    """Returns the limit that `gym.make` was given, if that is the `caller`.

    Gymnasium passes the limit only to a wrapper, which can end an episode but not make it longer.
    """
    if caller.f_code is not gymnasium.make.__code__:
        return None
    made_from: EnvSpec = caller.f_locals["env_spec"]
    asked: int | None = caller.f_locals["max_episode_steps"]
    return made_from.max_episode_steps if asked is None else asked
