"""xworld replay, and the files that every release must open."""

import json
import os
import shutil

import matplotlib.image
import numpy as np
import pytest
from helpers import ROOT, XWORLD, altered, environment, run, without_browser

import xworld
from xworld import _messages as pb
from xworld._client import files

FIXTURES = ROOT / "tests/fixtures"
SAMPLE = FIXTURES / "scripted.xwr"


def verdicts(*arguments, **kwargs):
    return json.loads(run(XWORLD, "replay", "--json", *arguments, **kwargs).stdout)["replays"]


def test_the_stored_replays_verify():
    found = {os.path.basename(each["path"]): each for each in verdicts(*FIXTURES.glob("*.xwr"))}
    assert set(found) == {"scripted.xwr", "continuous.xwr", "staged.xwr"}
    assert found["scripted.xwr"]["outcome"]["last_frame"] == 18000
    assert SAMPLE.stat().st_size < 8000
    assert found["staged.xwr"]["staged"]


def test_the_stored_snapshot_and_checkpoint_go_on_as_they_did(make):
    replay = xworld.Replay(FIXTURES / "staged.xwr")
    snapshot = xworld.GameState.FromString((FIXTURES / "snapshot.binpb").read_bytes())
    envs = make(2)
    envs.load_checkpoint(FIXTURES / "checkpoint.xwb")
    envs.set_state({1: snapshot})
    for action in replay.actions:
        envs.step([action, action])
    assert envs.get_state() == [replay.state(-1)] * 2


def test_10_000_episodes_of_the_kernels_verify_in_the_reference(tmp_path):
    run(XWORLD, "eval", "--agent=random", "--episodes=10000", "--config=storm", "--out", tmp_path)
    found = verdicts(tmp_path, "--threads=3")
    assert [each["verified"] for each in found] == [True] * 10_000
    stored = json.loads((tmp_path / "report.json").read_text())
    assert [each["outcome"] for each in found] == stored["agents"][0]["records"]


def test_one_bad_file_among_many_is_named_with_its_cause(tmp_path):
    shutil.copy(SAMPLE, tmp_path / "GOOD.XWR")
    (tmp_path / "cut.xwr").write_bytes(SAMPLE.read_bytes()[:99])
    changed = pb.Replay.FromString(SAMPLE.read_bytes()[32:])
    changed.actions = changed.actions[:100] + bytes([0]) + changed.actions[101:]
    (tmp_path / "changed.xwr").write_bytes(files.wrap("replay", 0, changed.SerializeToString()))
    result = run(XWORLD, "replay", tmp_path, ok=False)
    assert "1 of 3 replays verified" in result.stdout
    assert "cut.xwr: the file is truncated" in result.stderr
    assert "changed.xwr: it diverges between steps 75 and 150" in result.stderr


def test_an_episode_of_a_run_is_found_by_agent_and_number(tmp_path):
    run(XWORLD, "eval", "--agent=random,throttle", "--episodes=9", "--out", tmp_path)
    report = xworld.Report.load(tmp_path, agent="throttle")
    for episode, score in [
        (4, report.scores[4]),
        ("worst", report.scores.min()),
        ("Best", report.scores.max()),
    ]:
        (found,) = verdicts(tmp_path, "--agent=throttle", "--episode", episode)
        assert found["outcome"]["score"] == score
    described = run(XWORLD, "replay", tmp_path, "--agent=throttle", "--episode=0").stdout
    assert "sinks below the road" in described
    assert "random, throttle" in run(XWORLD, "replay", tmp_path, "--episode=0", ok=False).stderr


def picture(path, frame, *flags):
    run(XWORLD, "replay", SAMPLE, "--png", path, "--frame", frame, *flags)
    return (255 * matplotlib.image.imread(path)).round()


def test_a_png_is_the_picture_of_that_frame(tmp_path):
    env = xworld.Env(render_mode="rgb_array", render_size=(160, 90), render_view="top")
    env.reset(seed=xworld.Replay(SAMPLE).episode_seed)
    for action in xworld.Replay(SAMPLE).actions[:150]:
        env.step(action)
    assert np.array_equal(
        picture(tmp_path / "a.png", 600, "--size=160x90", "--view=TOP"), env.render()
    )
    env.close()


def test_a_png_shows_the_fall_by_default(tmp_path):
    run(XWORLD, "eval", "--agent=throttle", "--episodes=1", "--out", tmp_path)
    (found,) = verdicts(tmp_path)
    fall = [event["frame"] for event in found["timeline"] if event["kind"].lower() == "sink"][-1]
    said = run(XWORLD, "replay", tmp_path, "--png=a.png", cwd=tmp_path).stdout
    assert said == f"wrote frame {fall} to a.png\n"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--png a.png --frame 18001", "--frame must be between 0 and 18000"),
        ("--png a.xwr", "must end in .png"),
        ("--png absent/a.png", "cannot write absent/a.png"),
        ("--png a.png --size 640", "like 640x360"),
        ("--png a.png --view side", "chase, driver or top"),
        ("--frame 3", "needs --png, --html or --window"),
        ("--episode 1", "from 0 to 0"),
        ("--video a.avi", ".mp4 or .gif"),
        ("--video a.mp4 --from 9 --to 9", "--to must be after --from"),
        ("--video a.mp4 --size 99x99", "even"),
        ("--video a.gif", "choose some with --from and --to"),
        ("--video a.mp4 --to 60", "ffmpeg failed"),
        ("--window --player 1", "--player must be"),
        ("--window --frame 18001", "--frame must be"),
        ("--window --size 640", "like 640x360"),
        ("--html a.xwr", "must end in .html"),
        ("--html a.html --png a.png", "cannot go with"),
        ("--html a.html --player 1", "--player must be"),
        ("--html a.html --frame 18001", "--frame must be"),
    ],
)
def test_mistakes_leave_no_file(tmp_path, flags, cause):
    env = without_browser() | {"XWORLD_FFMPEG": shutil.which("false")}
    result = run(XWORLD, "replay", SAMPLE, *flags.split(), ok=False, cwd=tmp_path, env=env)
    assert cause in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_video_that_ffmpeg_leaves_unfinished_replaces_nothing(tmp_path):
    # Like ffmpeg 4.4 and 5.1 on a full disk, this one reports its failure only if it is asked to.
    ffmpeg = tmp_path / "ffmpeg"
    ffmpeg.write_text('#!/bin/sh\ncat >/dev/null\ncase " $* " in *" -xerror "*) exit 1 ;; esac')
    ffmpeg.chmod(0o755)
    (tmp_path / "a.mp4").write_text("the earlier video")
    env = os.environ | {"XWORLD_FFMPEG": str(ffmpeg)}
    flags = ["--video", tmp_path / "a.mp4", "--to=3", "--size=16x16"]
    assert "ffmpeg failed" in run(XWORLD, "replay", SAMPLE, *flags, env=env, ok=False).stderr
    assert (tmp_path / "a.mp4").read_text() == "the earlier video"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.mp4", "a.gif"])
def test_a_video_that_lacks_room_for_its_last_byte_replaces_nothing(tmp_path, name):
    env = os.environ | {"XWORLD_FFMPEG": str(environment("video") / "bin/ffmpeg")}
    command = [XWORLD, "replay", SAMPLE, "--video", tmp_path / name, "--to=30", "--size=64x64"]
    run(*command, env=env)
    limit = f"--fsize={(tmp_path / name).stat().st_size - 1}"
    (tmp_path / name).write_text("the earlier video")
    assert "File too large" in run("prlimit", limit, *command, env=env, ok=False).stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["the earlier video"]


def test_a_video_shows_the_controls_and_a_picture_does_not(tmp_path):
    ffmpeg = tmp_path / "ffmpeg"
    ffmpeg.write_text(f"#!/bin/sh\ncat > {tmp_path}/raw")
    ffmpeg.chmod(0o755)
    env = os.environ | {"XWORLD_FFMPEG": str(ffmpeg)}
    steers = xworld.Replay(SAMPLE).actions % 3
    for steer, arrow in [(0, slice(24, 38)), (2, slice(60, 74))]:
        frame = 4 * steers.tolist().index(steer, 10) + 1
        flags = ["--video=a.mp4", f"--from={frame - 1}", f"--to={frame}"]
        run(XWORLD, "replay", SAMPLE, *flags, env=env, cwd=tmp_path)
        shown = np.fromfile(tmp_path / "raw", np.uint8).reshape(360, 640, 3)
        rows, _ = np.nonzero(np.abs(shown - picture(tmp_path / "a.png", frame)).max(-1) > 2)
        assert (rows.min() > 235, rows.max() < 312) == (True, True)
        lit = (shown[265:282, :75] == [255, 204, 77]).all(-1) | (
            shown[265:282, :75] == [255, 204, 76]
        ).all(-1)
        assert lit[:, arrow].sum() == lit.sum() > 0


def test_a_page_is_one_small_file_of_a_replay_that_verifies(tmp_path):
    run(XWORLD, "replay", SAMPLE, "--html=a.html", cwd=tmp_path)
    page = (tmp_path / "a.html").read_text()
    assert len(page) < 1_500_000
    assert "default-src 'none'" in page
    assert str(ROOT) not in page
    changed = altered(SAMPLE.read_bytes(), lambda replay: setattr(replay, "episode_seed", 1))
    (tmp_path / "changed.xwr").write_bytes(changed)
    for given, cause in [(["changed.xwr"], "diverges"), ([FIXTURES], "choose one")]:
        assert (
            cause in run(XWORLD, "replay", *given, "--html=a.html", cwd=tmp_path, ok=False).stderr
        )
    assert (tmp_path / "a.html").read_text() == page


def test_a_write_past_a_limit_replaces_nothing_and_only_dead_writers_files_go(tmp_path):
    (tmp_path / "a.png").write_text("the earlier picture")
    limited = ["bash", "-c", 'ulimit -f 8; exec "$@"', "", XWORLD, "replay", SAMPLE, "--png=a.png"]
    assert "File too large" in run(*limited, cwd=tmp_path, ok=False).stderr
    assert (tmp_path / "a.png").read_text() == "the earlier picture"
    for name in (".dead.partial", ".a11e.partial", ".notes.partial"):
        (tmp_path / name).touch()
    with files.lock(tmp_path / ".a11e.partial"):
        run(XWORLD, "replay", SAMPLE, "--png=a.png", cwd=tmp_path)
    assert sorted(file.name for file in tmp_path.glob(".*")) == [".a11e.partial", ".notes.partial"]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "pictures"), [("-a b:c.mp4", 90), ("a.GIF", 30)])
def test_a_video_lasts_as_long_as_the_play_and_shows_its_frames(tmp_path, name, pictures):
    programs = environment("video") / "bin"
    flags = ["--size=320x180", "--view=driver"]
    run(XWORLD, "replay", SAMPLE, f"--video={name}", "--from=600", "--to=690", *flags, cwd=tmp_path)
    video = tmp_path / name
    probe = json.loads(run(programs / "ffprobe", "-of", "json", "-show_format", video).stdout)
    assert float(probe["format"]["duration"]) == pytest.approx(1.5, abs=0.01)
    run(programs / "ffmpeg", "-i", video, "-f", "rawvideo", "-pix_fmt", "rgb24", tmp_path / "raw")
    decoded = np.fromfile(tmp_path / "raw", np.uint8).reshape(pictures, 180, 320, 3)
    for frame, index in [(630, pictures // 3 - 1), (690, pictures - 1)]:
        errors = np.abs(decoded - picture(tmp_path / "a.png", frame, *flags)).mean((1, 2, 3))
        assert (errors.argmin(), errors.min() < 6) == (index, True)
