"""Pixel observations and pictures for people, from Python."""

import os
import re
import sys

import gymnasium as gym
import moviepy
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from helpers import (
    ROOT,
    THROTTLE,
    XWORLD,
    assert_same,
    run,
    run_python,
    shared_library,
)

import xworld


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize(
    ("observation", "renderer"), [("pixels", "cpu"), ("both", "cpu"), ("both", "gl")]
)
def test_observations_and_final_ones_equal_those_of_single_envs(
    make, address, mode, observation, renderer
):
    camera = {"renderer": renderer, "width": 40, "height": 30, "channels": ["rgb", "depth"]}
    config = {"observation": observation, "camera": camera, "frame_skip": 40, "max_frames": 230}
    ours = make(3, config, autoreset_mode=mode)
    theirs = SyncVectorEnv([lambda: xworld.Env(config, address=address)] * 3, autoreset_mode=mode)
    assert_same(ours.reset(seed=0), theirs.reset(seed=0))
    endings = 0
    for _ in range(20):
        actual, expected = ours.step([THROTTLE, 8, 25]), theirs.step([THROTTLE, 8, 25])
        assert_same((actual[0], *actual[2:]), (expected[0], *expected[2:]))
        assert actual[0] in ours.observation_space
        ended = actual[2] | actual[3]
        endings += ended.sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            assert_same(*(envs.reset(options={"reset_mask": ended}) for envs in (ours, theirs)))
    assert endings >= 6
    theirs.close()


def test_the_spec_names_the_channels_the_segments_and_the_device(make):
    camera = {"width": 84, "height": 20, "channels": ["segmentation", "RGB"], "renderer": "gl"}
    envs = make(1, {"observation": "pixels", "camera": camera})
    spec = envs.batch_spec.pixels
    assert list(spec.channels) == ["segmentation", "red", "green", "blue"]
    assert spec.renderer.startswith("gl, device ")
    assert spec.depth_unit == 2
    pixels, _ = envs.reset(seed=0)
    assert pixels.shape == (1, 20, 84, 4)
    assert {"sky", "sea", "road", "player"} <= {spec.segments[i] for i in np.unique(pixels[..., 0])}


def test_4096_games_of_84_by_84_step_with_default_settings():
    envs = gym.make_vec("XWorldPixels-v0", 4096, config={"camera": {"width": 84, "height": 84}})
    envs.reset(seed=0)
    pixels = envs.step(np.full(4096, THROTTLE))[0]
    assert pixels.shape == (4096, 84, 84, 3)
    assert pixels[-1].std() > 20
    envs.close()


@pytest.mark.parametrize(
    ("games", "camera", "cause"),
    [
        (1, {"width": 513}, "camera.width must be between 16 and 512"),
        (1, {"channels": ["infrared"]}, "channels must be one of"),
        (1, {"view": "side"}, "view must be one of chase, driver, top"),
        (4096, {"width": 512, "height": 512}, "at most 2543 games"),
    ],
)
def test_a_bad_camera_is_refused_at_creation(make, games, camera, cause):
    with pytest.raises(xworld.RequestError, match=cause):
        make(games, {"observation": "pixels", "camera": camera})


def test_the_variable_chooses_the_egl_device(monkeypatch):
    config = {"observation": "pixels", "camera": {"renderer": "gl"}}
    monkeypatch.setenv("XWORLD_EGL_DEVICE", "50")
    with pytest.raises(xworld.RequestError, match="XWORLD_EGL_DEVICE is '50', but"):
        xworld.Env(config)
    with xworld.Env(render_mode="rgb_array") as env, pytest.raises(xworld.RequestError, match="50"):
        env.render()  # Asking for a device rules out the plain pictures.
    monkeypatch.delenv("XWORLD_EGL_DEVICE")
    with xworld.Env(config) as env:
        chosen = env.batch_spec.pixels.renderer
    monkeypatch.setenv("XWORLD_EGL_DEVICE", chosen.removeprefix("gl, device ").partition(":")[0])
    with xworld.Env(config) as env:
        assert env.batch_spec.pixels.renderer == chosen


@pytest.mark.parametrize(
    "argument",
    [
        {"render_size": (8, 8)},
        {"render_size": 64},
        {"render_view": "side"},
        {"render_mode": "human"},
    ],
)
def test_bad_render_arguments_are_refused_at_creation(make, argument):
    with pytest.raises(xworld.RequestError, match=next(iter(argument))):
        make(1, **argument)


def test_rendering_gives_every_game_or_some_and_changes_none(make):
    envs = make(3, render_mode="rgb_array", render_size=(130, 70), render_view="Top")
    envs.reset(seed=0)
    states = envs.get_state()
    pictures = envs.render()
    assert [picture.shape for picture in pictures] == [(70, 130, 3)] * 3
    assert not np.array_equal(pictures[0], pictures[2])
    assert_same(tuple(envs.render_games([2, 0])), (pictures[2], pictures[0]))
    assert envs.get_state() == states


def test_stock_video_wrappers_record_the_simulated_time(make, address, tmp_path):
    settings = {"render_mode": "rgb_array", "render_size": (96, 64)}
    config = {"max_frames": 60, "frame_skip": 2}
    env = gym.wrappers.RecordVideo(
        gym.make("XWorld-v0", address=address, config=config, **settings), str(tmp_path / "single")
    )
    envs = gym.wrappers.vector.RecordVideo(make(2, config, **settings), str(tmp_path / "vector"))
    for each, action in ((env, THROTTLE), (envs, np.full(2, THROTTLE))):
        each.reset(seed=0)
        for _ in range(30):
            each.step(action)
        each.close()
    for folder in ("single", "vector"):
        (path,) = (tmp_path / folder).glob("*.mp4")
        with moviepy.VideoFileClip(path) as video:
            assert video.duration == pytest.approx(1, abs=0.05)
            assert video.get_frame(0.5).std() > 20


def test_without_egl_gl_is_refused_and_everything_else_works():
    printed = run_python(
        """
        import warnings, xworld
        try:
            xworld.Env({"observation": "pixels", "camera": {"renderer": "gl"}})
        except xworld.RequestError as error:
            print(error)
        env = xworld.Env({"observation": "pixels"}, render_mode="rgb_array", render_size=(800, 600))
        with warnings.catch_warnings(record=True) as caught:
            print(env.reset()[0].std() > 20, env.render().std() > 20, env.render().shape)
        print(caught[0].message)
        """,
        env=os.environ | {"XWORLD_EGL": "/nowhere/libEGL.so.1"},
    ).splitlines()
    assert printed[0].startswith("config: camera.renderer is gl: there is no EGL (/nowhere/")
    assert printed[1] == "True True (600, 800, 3)"
    assert printed[2].startswith("XWorld draws plain pictures on the CPU, because there is no EGL")


@pytest.mark.parametrize("action", ["discrete", "continuous"])
def test_following_advice_plays_the_drivers_own_episode(make, tmp_path, action):
    config = tmp_path / "config.json"
    config.write_text(f'{{"observation": "pixels", "action": "{action}", "max_frames": 900}}')
    agent = xworld.evaluate("scripted", episodes=1, config=config)
    envs = make(1, config)
    _, info = envs.reset(seed=int(agent.episode_seeds[0]))
    while not info["ending"][0]:
        advice = envs.advise()
        assert advice in envs.action_space
        info = envs.step(advice)[4]
    assert info["score"][0] == agent.scores[0]
    with pytest.raises(xworld.RequestError, match="unknown agent"):
        envs.advise("nobody")


def test_stable_baselines3_takes_both_observations_and_renders(address):
    env = xworld.sb3.VecEnv(
        4,
        {"observation": "both", "max_frames": 4},
        address=address,
        render_mode="rgb_array",
        render_size=(32, 16),
    )
    env.reset()
    seen, _, _, infos = env.step(np.full(4, THROTTLE))
    assert seen["pixels"].shape == (4, 64, 64, 3)
    assert infos[0]["terminal_observation"] in env.observation_space
    assert env.render().shape == (32, 64, 3)
    env.close()


@pytest.mark.slow
def test_the_imitation_example_runs(address):
    example = ROOT / "python/examples/imitate_pixels.py"
    assert (
        "unseen episodes"
        in run(sys.executable, example, "--minutes=0.02", "--address", address).stdout
    )


def test_render_without_a_mode_says_why_it_gives_nothing():
    with xworld.Env() as env, pytest.warns(UserWarning, match="render_mode") as warned:
        assert env.render() is None
    assert warned[0].filename == __file__


@pytest.mark.parametrize(("visible", "order"), [(None, "1230"), ("7,5", "320"), ("", "0")])
def test_every_device_is_tried_from_cudas_first_on(tmp_path, visible, order):
    # Device 0 is software. NVIDIA's driver gives a CUDA number only to visible devices.
    source = """
        #include <EGL/egl.h>
        #include <stdlib.h>
        #include <string.h>
        int devices(int most, long* out, int* count) {
          for (*count = 0; *count < 4; ++*count) out[*count] = *count;
          return 1;
        }
        char* describe(long device) { return device ? "EGL_NV_device_cuda" : "software"; }
        int attribute(long device, int name, long* number) {
          if (device < 2 || !*getenv("CUDA_VISIBLE_DEVICES")) return 0;
          *number = 3 - device;
          return 1;
        }
        long fail() { return 0; }
        void (*eglGetProcAddress(const char* name))(void) {
          return strstr(name, "Devices") ? (void*)devices
                 : strstr(name, "DeviceString") ? (void*)describe
                 : strstr(name, "DeviceAttrib") ? (void*)attribute : (void*)fail;
        }
    """
    env = {key: value for key, value in os.environ.items() if key != "CUDA_VISIBLE_DEVICES"}
    env |= {"XWORLD_EGL": str(shared_library(source, tmp_path))}
    env |= {} if visible is None else {"CUDA_VISIBLE_DEVICES": visible}
    said = run(XWORLD, "doctor", env=env).stdout
    assert re.findall(r"EGL device (\d) cannot be opened", said) == list(order)
    env["XWORLD_EGL_DEVICE"] = "2"
    assert "EGL device 2 cannot be opened" in run(XWORLD, "doctor", env=env).stdout
