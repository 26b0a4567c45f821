# Written by tools/update_protocol.
# mypy: ignore-errors
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

class Config(_message.Message):
    __slots__ = ("rules_version", "observation_version", "frame_skip", "max_frames", "extra", "weather", "rivals", "meteor_interval", "min_meteor_interval", "shake", "action", "observation", "reward", "camera")
    class Weather(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        CYCLE: _ClassVar[Config.Weather]
        CLEAR: _ClassVar[Config.Weather]
        RAIN: _ClassVar[Config.Weather]
    CYCLE: Config.Weather
    CLEAR: Config.Weather
    RAIN: Config.Weather
    class Action(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        DISCRETE: _ClassVar[Config.Action]
        CONTINUOUS: _ClassVar[Config.Action]
    DISCRETE: Config.Action
    CONTINUOUS: Config.Action
    class Observation(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE: _ClassVar[Config.Observation]
        PIXELS: _ClassVar[Config.Observation]
        BOTH: _ClassVar[Config.Observation]
    STATE: Config.Observation
    PIXELS: Config.Observation
    BOTH: Config.Observation
    class Camera(_message.Message):
        __slots__ = ("width", "height", "view", "channels", "renderer", "device")
        class View(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
            __slots__ = ()
            CHASE: _ClassVar[Config.Camera.View]
            DRIVER: _ClassVar[Config.Camera.View]
            TOP: _ClassVar[Config.Camera.View]
        CHASE: Config.Camera.View
        DRIVER: Config.Camera.View
        TOP: Config.Camera.View
        class Channel(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
            __slots__ = ()
            RGB: _ClassVar[Config.Camera.Channel]
            GREY: _ClassVar[Config.Camera.Channel]
            GRAY: _ClassVar[Config.Camera.Channel]
            DEPTH: _ClassVar[Config.Camera.Channel]
            SEGMENTATION: _ClassVar[Config.Camera.Channel]
        RGB: Config.Camera.Channel
        GREY: Config.Camera.Channel
        GRAY: Config.Camera.Channel
        DEPTH: Config.Camera.Channel
        SEGMENTATION: Config.Camera.Channel
        class Renderer(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
            __slots__ = ()
            CPU: _ClassVar[Config.Camera.Renderer]
            GL: _ClassVar[Config.Camera.Renderer]
        CPU: Config.Camera.Renderer
        GL: Config.Camera.Renderer
        WIDTH_FIELD_NUMBER: _ClassVar[int]
        HEIGHT_FIELD_NUMBER: _ClassVar[int]
        VIEW_FIELD_NUMBER: _ClassVar[int]
        CHANNELS_FIELD_NUMBER: _ClassVar[int]
        RENDERER_FIELD_NUMBER: _ClassVar[int]
        DEVICE_FIELD_NUMBER: _ClassVar[int]
        width: int
        height: int
        view: Config.Camera.View
        channels: _containers.RepeatedScalarFieldContainer[Config.Camera.Channel]
        renderer: Config.Camera.Renderer
        device: int
        def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., view: _Optional[_Union[Config.Camera.View, str]] = ..., channels: _Optional[_Iterable[_Union[Config.Camera.Channel, str]]] = ..., renderer: _Optional[_Union[Config.Camera.Renderer, str]] = ..., device: _Optional[int] = ...) -> None: ...
    class Reward(_message.Message):
        __slots__ = ("progress", "contact", "fall")
        PROGRESS_FIELD_NUMBER: _ClassVar[int]
        CONTACT_FIELD_NUMBER: _ClassVar[int]
        FALL_FIELD_NUMBER: _ClassVar[int]
        progress: float
        contact: float
        fall: float
        def __init__(self, progress: _Optional[float] = ..., contact: _Optional[float] = ..., fall: _Optional[float] = ...) -> None: ...
    RULES_VERSION_FIELD_NUMBER: _ClassVar[int]
    OBSERVATION_VERSION_FIELD_NUMBER: _ClassVar[int]
    FRAME_SKIP_FIELD_NUMBER: _ClassVar[int]
    MAX_FRAMES_FIELD_NUMBER: _ClassVar[int]
    EXTRA_FIELD_NUMBER: _ClassVar[int]
    WEATHER_FIELD_NUMBER: _ClassVar[int]
    RIVALS_FIELD_NUMBER: _ClassVar[int]
    METEOR_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    MIN_METEOR_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    SHAKE_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    OBSERVATION_FIELD_NUMBER: _ClassVar[int]
    REWARD_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    rules_version: int
    observation_version: int
    frame_skip: int
    max_frames: int
    extra: bool
    weather: Config.Weather
    rivals: int
    meteor_interval: int
    min_meteor_interval: int
    shake: float
    action: Config.Action
    observation: Config.Observation
    reward: Config.Reward
    camera: Config.Camera
    def __init__(self, rules_version: _Optional[int] = ..., observation_version: _Optional[int] = ..., frame_skip: _Optional[int] = ..., max_frames: _Optional[int] = ..., extra: _Optional[bool] = ..., weather: _Optional[_Union[Config.Weather, str]] = ..., rivals: _Optional[int] = ..., meteor_interval: _Optional[int] = ..., min_meteor_interval: _Optional[int] = ..., shake: _Optional[float] = ..., action: _Optional[_Union[Config.Action, str]] = ..., observation: _Optional[_Union[Config.Observation, str]] = ..., reward: _Optional[_Union[Config.Reward, _Mapping]] = ..., camera: _Optional[_Union[Config.Camera, _Mapping]] = ...) -> None: ...

class ConfigText(_message.Message):
    __slots__ = ("preset", "json", "textproto")
    PRESET_FIELD_NUMBER: _ClassVar[int]
    JSON_FIELD_NUMBER: _ClassVar[int]
    TEXTPROTO_FIELD_NUMBER: _ClassVar[int]
    preset: str
    json: bytes
    textproto: bytes
    def __init__(self, preset: _Optional[str] = ..., json: _Optional[bytes] = ..., textproto: _Optional[bytes] = ...) -> None: ...

class Autoreset(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    NEXT_STEP: _ClassVar[Autoreset]
    SAME_STEP: _ClassVar[Autoreset]
    DISABLED: _ClassVar[Autoreset]
NEXT_STEP: Autoreset
SAME_STEP: Autoreset
DISABLED: Autoreset

class Spec(_message.Message):
    __slots__ = ("num_games", "config", "autoreset", "action", "results", "simd_target", "pixels")
    NUM_GAMES_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    AUTORESET_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    SIMD_TARGET_FIELD_NUMBER: _ClassVar[int]
    PIXELS_FIELD_NUMBER: _ClassVar[int]
    num_games: int
    config: Config
    autoreset: Autoreset
    action: TensorSpec
    results: _containers.RepeatedCompositeFieldContainer[TensorSpec]
    simd_target: str
    pixels: PixelSpec
    def __init__(self, num_games: _Optional[int] = ..., config: _Optional[_Union[Config, _Mapping]] = ..., autoreset: _Optional[_Union[Autoreset, str]] = ..., action: _Optional[_Union[TensorSpec, _Mapping]] = ..., results: _Optional[_Iterable[_Union[TensorSpec, _Mapping]]] = ..., simd_target: _Optional[str] = ..., pixels: _Optional[_Union[PixelSpec, _Mapping]] = ...) -> None: ...

class PixelSpec(_message.Message):
    __slots__ = ("channels", "depth_unit", "segments", "renderer", "fallback")
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    DEPTH_UNIT_FIELD_NUMBER: _ClassVar[int]
    SEGMENTS_FIELD_NUMBER: _ClassVar[int]
    RENDERER_FIELD_NUMBER: _ClassVar[int]
    FALLBACK_FIELD_NUMBER: _ClassVar[int]
    channels: _containers.RepeatedScalarFieldContainer[str]
    depth_unit: float
    segments: _containers.RepeatedScalarFieldContainer[str]
    renderer: str
    fallback: str
    def __init__(self, channels: _Optional[_Iterable[str]] = ..., depth_unit: _Optional[float] = ..., segments: _Optional[_Iterable[str]] = ..., renderer: _Optional[str] = ..., fallback: _Optional[str] = ...) -> None: ...

class TensorSpec(_message.Message):
    __slots__ = ("name", "dtype", "shape", "low", "high", "elements", "units")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    ELEMENTS_FIELD_NUMBER: _ClassVar[int]
    UNITS_FIELD_NUMBER: _ClassVar[int]
    name: str
    dtype: str
    shape: _containers.RepeatedScalarFieldContainer[int]
    low: _containers.RepeatedScalarFieldContainer[float]
    high: _containers.RepeatedScalarFieldContainer[float]
    elements: _containers.RepeatedScalarFieldContainer[str]
    units: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, name: _Optional[str] = ..., dtype: _Optional[str] = ..., shape: _Optional[_Iterable[int]] = ..., low: _Optional[_Iterable[float]] = ..., high: _Optional[_Iterable[float]] = ..., elements: _Optional[_Iterable[str]] = ..., units: _Optional[_Iterable[float]] = ...) -> None: ...

class Ending(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RUNNING: _ClassVar[Ending]
    TIME_LIMIT: _ClassVar[Ending]
    RIVAL: _ClassVar[Ending]
    METEOR: _ClassVar[Ending]
    EDGE: _ClassVar[Ending]
    HOLE: _ClassVar[Ending]
RUNNING: Ending
TIME_LIMIT: Ending
RIVAL: Ending
METEOR: Ending
EDGE: Ending
HOLE: Ending

class GameState(_message.Message):
    __slots__ = ("frame", "score", "origin_z", "cars", "meteors", "slabs", "episode_seed", "config", "tag", "ending", "contacts", "last_contact", "sank_beside_road", "meteors_spawned", "spawn_wait", "window_start")
    FRAME_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_Z_FIELD_NUMBER: _ClassVar[int]
    CARS_FIELD_NUMBER: _ClassVar[int]
    METEORS_FIELD_NUMBER: _ClassVar[int]
    SLABS_FIELD_NUMBER: _ClassVar[int]
    EPISODE_SEED_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    TAG_FIELD_NUMBER: _ClassVar[int]
    ENDING_FIELD_NUMBER: _ClassVar[int]
    CONTACTS_FIELD_NUMBER: _ClassVar[int]
    LAST_CONTACT_FIELD_NUMBER: _ClassVar[int]
    SANK_BESIDE_ROAD_FIELD_NUMBER: _ClassVar[int]
    METEORS_SPAWNED_FIELD_NUMBER: _ClassVar[int]
    SPAWN_WAIT_FIELD_NUMBER: _ClassVar[int]
    WINDOW_START_FIELD_NUMBER: _ClassVar[int]
    frame: int
    score: float
    origin_z: float
    cars: _containers.RepeatedCompositeFieldContainer[Car]
    meteors: _containers.RepeatedCompositeFieldContainer[Meteor]
    slabs: _containers.RepeatedCompositeFieldContainer[Slab]
    episode_seed: int
    config: Config
    tag: int
    ending: Ending
    contacts: int
    last_contact: Contact
    sank_beside_road: bool
    meteors_spawned: int
    spawn_wait: int
    window_start: int
    def __init__(self, frame: _Optional[int] = ..., score: _Optional[float] = ..., origin_z: _Optional[float] = ..., cars: _Optional[_Iterable[_Union[Car, _Mapping]]] = ..., meteors: _Optional[_Iterable[_Union[Meteor, _Mapping]]] = ..., slabs: _Optional[_Iterable[_Union[Slab, _Mapping]]] = ..., episode_seed: _Optional[int] = ..., config: _Optional[_Union[Config, _Mapping]] = ..., tag: _Optional[int] = ..., ending: _Optional[_Union[Ending, str]] = ..., contacts: _Optional[int] = ..., last_contact: _Optional[_Union[Contact, _Mapping]] = ..., sank_beside_road: _Optional[bool] = ..., meteors_spawned: _Optional[int] = ..., spawn_wait: _Optional[int] = ..., window_start: _Optional[int] = ...) -> None: ...

class Vec3(_message.Message):
    __slots__ = ("x", "y", "z")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    z: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ..., z: _Optional[float] = ...) -> None: ...

class Car(_message.Message):
    __slots__ = ("position", "velocity", "heading", "yaw_rate", "grounded", "lane", "cruise", "boost_cooldown", "wobble")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_FIELD_NUMBER: _ClassVar[int]
    HEADING_FIELD_NUMBER: _ClassVar[int]
    YAW_RATE_FIELD_NUMBER: _ClassVar[int]
    GROUNDED_FIELD_NUMBER: _ClassVar[int]
    LANE_FIELD_NUMBER: _ClassVar[int]
    CRUISE_FIELD_NUMBER: _ClassVar[int]
    BOOST_COOLDOWN_FIELD_NUMBER: _ClassVar[int]
    WOBBLE_FIELD_NUMBER: _ClassVar[int]
    position: Vec3
    velocity: Vec3
    heading: float
    yaw_rate: float
    grounded: bool
    lane: float
    cruise: float
    boost_cooldown: int
    wobble: float
    def __init__(self, position: _Optional[_Union[Vec3, _Mapping]] = ..., velocity: _Optional[_Union[Vec3, _Mapping]] = ..., heading: _Optional[float] = ..., yaw_rate: _Optional[float] = ..., grounded: _Optional[bool] = ..., lane: _Optional[float] = ..., cruise: _Optional[float] = ..., boost_cooldown: _Optional[int] = ..., wobble: _Optional[float] = ...) -> None: ...

class Meteor(_message.Message):
    __slots__ = ("position", "velocity")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_FIELD_NUMBER: _ClassVar[int]
    position: Vec3
    velocity: Vec3
    def __init__(self, position: _Optional[_Union[Vec3, _Mapping]] = ..., velocity: _Optional[_Union[Vec3, _Mapping]] = ...) -> None: ...

class Slab(_message.Message):
    __slots__ = ("index", "damage", "broken_frames")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    DAMAGE_FIELD_NUMBER: _ClassVar[int]
    BROKEN_FRAMES_FIELD_NUMBER: _ClassVar[int]
    index: int
    damage: float
    broken_frames: int
    def __init__(self, index: _Optional[int] = ..., damage: _Optional[float] = ..., broken_frames: _Optional[int] = ...) -> None: ...

class Contact(_message.Message):
    __slots__ = ("frame", "with_meteor")
    FRAME_FIELD_NUMBER: _ClassVar[int]
    WITH_METEOR_FIELD_NUMBER: _ClassVar[int]
    frame: int
    with_meteor: bool
    def __init__(self, frame: _Optional[int] = ..., with_meteor: _Optional[bool] = ...) -> None: ...

class Weights(_message.Message):
    __slots__ = ("config", "layers", "activation")
    class Activation(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        RELU: _ClassVar[Weights.Activation]
        TANH: _ClassVar[Weights.Activation]
    RELU: Weights.Activation
    TANH: Weights.Activation
    class Layer(_message.Message):
        __slots__ = ("inputs", "outputs", "weight", "bias")
        INPUTS_FIELD_NUMBER: _ClassVar[int]
        OUTPUTS_FIELD_NUMBER: _ClassVar[int]
        WEIGHT_FIELD_NUMBER: _ClassVar[int]
        BIAS_FIELD_NUMBER: _ClassVar[int]
        inputs: int
        outputs: int
        weight: bytes
        bias: bytes
        def __init__(self, inputs: _Optional[int] = ..., outputs: _Optional[int] = ..., weight: _Optional[bytes] = ..., bias: _Optional[bytes] = ...) -> None: ...
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    ACTIVATION_FIELD_NUMBER: _ClassVar[int]
    config: Config
    layers: _containers.RepeatedCompositeFieldContainer[Weights.Layer]
    activation: Weights.Activation
    def __init__(self, config: _Optional[_Union[Config, _Mapping]] = ..., layers: _Optional[_Iterable[_Union[Weights.Layer, _Mapping]]] = ..., activation: _Optional[_Union[Weights.Activation, str]] = ...) -> None: ...

class Workload(_message.Message):
    __slots__ = ("seeds", "start", "actions", "frames", "final_scores")
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    FINAL_SCORES_FIELD_NUMBER: _ClassVar[int]
    seeds: _containers.RepeatedScalarFieldContainer[int]
    start: _containers.RepeatedCompositeFieldContainer[GameState]
    actions: _containers.RepeatedScalarFieldContainer[bytes]
    frames: int
    final_scores: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, seeds: _Optional[_Iterable[int]] = ..., start: _Optional[_Iterable[_Union[GameState, _Mapping]]] = ..., actions: _Optional[_Iterable[bytes]] = ..., frames: _Optional[int] = ..., final_scores: _Optional[_Iterable[float]] = ...) -> None: ...

class Games(_message.Message):
    __slots__ = ("indices",)
    INDICES_FIELD_NUMBER: _ClassVar[int]
    indices: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, indices: _Optional[_Iterable[int]] = ...) -> None: ...

class Tensor(_message.Message):
    __slots__ = ("name", "data")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    name: str
    data: bytes
    def __init__(self, name: _Optional[str] = ..., data: _Optional[bytes] = ...) -> None: ...

class CreateRequest(_message.Message):
    __slots__ = ("num_games", "config", "config_texts", "autoreset")
    NUM_GAMES_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    CONFIG_TEXTS_FIELD_NUMBER: _ClassVar[int]
    AUTORESET_FIELD_NUMBER: _ClassVar[int]
    num_games: int
    config: Config
    config_texts: _containers.RepeatedCompositeFieldContainer[ConfigText]
    autoreset: Autoreset
    def __init__(self, num_games: _Optional[int] = ..., config: _Optional[_Union[Config, _Mapping]] = ..., config_texts: _Optional[_Iterable[_Union[ConfigText, _Mapping]]] = ..., autoreset: _Optional[_Union[Autoreset, str]] = ...) -> None: ...

class CreateResponse(_message.Message):
    __slots__ = ("batch", "spec")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    batch: str
    spec: Spec
    def __init__(self, batch: _Optional[str] = ..., spec: _Optional[_Union[Spec, _Mapping]] = ...) -> None: ...

class ResetRequest(_message.Message):
    __slots__ = ("batch", "sequence", "games", "seeds")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    batch: str
    sequence: int
    games: Games
    seeds: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, batch: _Optional[str] = ..., sequence: _Optional[int] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., seeds: _Optional[_Iterable[int]] = ...) -> None: ...

class StepRequest(_message.Message):
    __slots__ = ("batch", "sequence", "games", "actions")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    batch: str
    sequence: int
    games: Games
    actions: bytes
    def __init__(self, batch: _Optional[str] = ..., sequence: _Optional[int] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., actions: _Optional[bytes] = ...) -> None: ...

class ObserveRequest(_message.Message):
    __slots__ = ("batch", "games")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    batch: str
    games: Games
    def __init__(self, batch: _Optional[str] = ..., games: _Optional[_Union[Games, _Mapping]] = ...) -> None: ...

class Results(_message.Message):
    __slots__ = ("tensors", "finals")
    TENSORS_FIELD_NUMBER: _ClassVar[int]
    FINALS_FIELD_NUMBER: _ClassVar[int]
    tensors: _containers.RepeatedCompositeFieldContainer[Tensor]
    finals: _containers.RepeatedCompositeFieldContainer[Tensor]
    def __init__(self, tensors: _Optional[_Iterable[_Union[Tensor, _Mapping]]] = ..., finals: _Optional[_Iterable[_Union[Tensor, _Mapping]]] = ...) -> None: ...

class GetStateRequest(_message.Message):
    __slots__ = ("batch", "games")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    batch: str
    games: Games
    def __init__(self, batch: _Optional[str] = ..., games: _Optional[_Union[Games, _Mapping]] = ...) -> None: ...

class GetStateResponse(_message.Message):
    __slots__ = ("states",)
    STATES_FIELD_NUMBER: _ClassVar[int]
    states: _containers.RepeatedCompositeFieldContainer[GameState]
    def __init__(self, states: _Optional[_Iterable[_Union[GameState, _Mapping]]] = ...) -> None: ...

class SetStateRequest(_message.Message):
    __slots__ = ("batch", "sequence", "games", "states")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    batch: str
    sequence: int
    games: Games
    states: _containers.RepeatedCompositeFieldContainer[GameState]
    def __init__(self, batch: _Optional[str] = ..., sequence: _Optional[int] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., states: _Optional[_Iterable[_Union[GameState, _Mapping]]] = ...) -> None: ...

class ForkRequest(_message.Message):
    __slots__ = ("batch", "sequence", "games", "source", "redraw")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    REDRAW_FIELD_NUMBER: _ClassVar[int]
    batch: str
    sequence: int
    games: Games
    source: int
    redraw: bool
    def __init__(self, batch: _Optional[str] = ..., sequence: _Optional[int] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., source: _Optional[int] = ..., redraw: _Optional[bool] = ...) -> None: ...

class ConfigureRequest(_message.Message):
    __slots__ = ("batch", "sequence", "games", "config", "config_texts", "tag")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    CONFIG_TEXTS_FIELD_NUMBER: _ClassVar[int]
    TAG_FIELD_NUMBER: _ClassVar[int]
    batch: str
    sequence: int
    games: Games
    config: Config
    config_texts: _containers.RepeatedCompositeFieldContainer[ConfigText]
    tag: int
    def __init__(self, batch: _Optional[str] = ..., sequence: _Optional[int] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., config: _Optional[_Union[Config, _Mapping]] = ..., config_texts: _Optional[_Iterable[_Union[ConfigText, _Mapping]]] = ..., tag: _Optional[int] = ...) -> None: ...

class RenderRequest(_message.Message):
    __slots__ = ("batch", "games", "width", "height", "view")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    batch: str
    games: Games
    width: int
    height: int
    view: Config.Camera.View
    def __init__(self, batch: _Optional[str] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., view: _Optional[_Union[Config.Camera.View, str]] = ...) -> None: ...

class Pictures(_message.Message):
    __slots__ = ("pixels", "spec")
    PIXELS_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    pixels: bytes
    spec: PixelSpec
    def __init__(self, pixels: _Optional[bytes] = ..., spec: _Optional[_Union[PixelSpec, _Mapping]] = ...) -> None: ...

class AdviseRequest(_message.Message):
    __slots__ = ("batch", "games", "agent")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    batch: str
    games: Games
    agent: str
    def __init__(self, batch: _Optional[str] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., agent: _Optional[str] = ...) -> None: ...

class Advice(_message.Message):
    __slots__ = ("actions",)
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    actions: bytes
    def __init__(self, actions: _Optional[bytes] = ...) -> None: ...

class CloseRequest(_message.Message):
    __slots__ = ("batch",)
    BATCH_FIELD_NUMBER: _ClassVar[int]
    batch: str
    def __init__(self, batch: _Optional[str] = ...) -> None: ...

class Done(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Request(_message.Message):
    __slots__ = ("create", "reset", "step", "observe", "get_state", "set_state", "fork", "configure", "close", "render", "advise")
    CREATE_FIELD_NUMBER: _ClassVar[int]
    RESET_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    OBSERVE_FIELD_NUMBER: _ClassVar[int]
    GET_STATE_FIELD_NUMBER: _ClassVar[int]
    SET_STATE_FIELD_NUMBER: _ClassVar[int]
    FORK_FIELD_NUMBER: _ClassVar[int]
    CONFIGURE_FIELD_NUMBER: _ClassVar[int]
    CLOSE_FIELD_NUMBER: _ClassVar[int]
    RENDER_FIELD_NUMBER: _ClassVar[int]
    ADVISE_FIELD_NUMBER: _ClassVar[int]
    create: CreateRequest
    reset: ResetRequest
    step: StepRequest
    observe: ObserveRequest
    get_state: GetStateRequest
    set_state: SetStateRequest
    fork: ForkRequest
    configure: ConfigureRequest
    close: CloseRequest
    render: RenderRequest
    advise: AdviseRequest
    def __init__(self, create: _Optional[_Union[CreateRequest, _Mapping]] = ..., reset: _Optional[_Union[ResetRequest, _Mapping]] = ..., step: _Optional[_Union[StepRequest, _Mapping]] = ..., observe: _Optional[_Union[ObserveRequest, _Mapping]] = ..., get_state: _Optional[_Union[GetStateRequest, _Mapping]] = ..., set_state: _Optional[_Union[SetStateRequest, _Mapping]] = ..., fork: _Optional[_Union[ForkRequest, _Mapping]] = ..., configure: _Optional[_Union[ConfigureRequest, _Mapping]] = ..., close: _Optional[_Union[CloseRequest, _Mapping]] = ..., render: _Optional[_Union[RenderRequest, _Mapping]] = ..., advise: _Optional[_Union[AdviseRequest, _Mapping]] = ...) -> None: ...

class Response(_message.Message):
    __slots__ = ("refusal", "done", "created", "results", "states", "pictures", "advice")
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    PICTURES_FIELD_NUMBER: _ClassVar[int]
    ADVICE_FIELD_NUMBER: _ClassVar[int]
    refusal: Refusal
    done: Done
    created: CreateResponse
    results: Results
    states: GetStateResponse
    pictures: Pictures
    advice: Advice
    def __init__(self, refusal: _Optional[_Union[Refusal, _Mapping]] = ..., done: _Optional[_Union[Done, _Mapping]] = ..., created: _Optional[_Union[CreateResponse, _Mapping]] = ..., results: _Optional[_Union[Results, _Mapping]] = ..., states: _Optional[_Union[GetStateResponse, _Mapping]] = ..., pictures: _Optional[_Union[Pictures, _Mapping]] = ..., advice: _Optional[_Union[Advice, _Mapping]] = ...) -> None: ...

class Refusal(_message.Message):
    __slots__ = ("code", "message")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    code: int
    message: str
    def __init__(self, code: _Optional[int] = ..., message: _Optional[str] = ...) -> None: ...
