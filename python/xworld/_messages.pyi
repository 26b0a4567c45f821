# Written by tools/update_protocol.
# mypy: ignore-errors
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

class Config(_message.Message):
    __slots__ = ("rules_version", "observation_version", "frame_skip", "max_frames", "extra", "weather", "rivals", "meteor_interval", "min_meteor_interval", "shake", "action", "observation", "reward", "camera", "observation_dtype", "physics", "players", "cost", "max_objects")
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
        OBJECTS: _ClassVar[Config.Observation]
    STATE: Config.Observation
    PIXELS: Config.Observation
    BOTH: Config.Observation
    OBJECTS: Config.Observation
    class Dtype(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        FLOAT32: _ClassVar[Config.Dtype]
        FLOAT16: _ClassVar[Config.Dtype]
    FLOAT32: Config.Dtype
    FLOAT16: Config.Dtype
    class Camera(_message.Message):
        __slots__ = ("width", "height", "view", "channels", "renderer")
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
        width: int
        height: int
        view: Config.Camera.View
        channels: _containers.RepeatedScalarFieldContainer[Config.Camera.Channel]
        renderer: Config.Camera.Renderer
        def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., view: _Optional[_Union[Config.Camera.View, str]] = ..., channels: _Optional[_Iterable[_Union[Config.Camera.Channel, str]]] = ..., renderer: _Optional[_Union[Config.Camera.Renderer, str]] = ...) -> None: ...
    class Reward(_message.Message):
        __slots__ = ("progress", "contact", "fall", "place", "time", "near", "edge", "air", "lateral", "steer")
        PROGRESS_FIELD_NUMBER: _ClassVar[int]
        CONTACT_FIELD_NUMBER: _ClassVar[int]
        FALL_FIELD_NUMBER: _ClassVar[int]
        PLACE_FIELD_NUMBER: _ClassVar[int]
        TIME_FIELD_NUMBER: _ClassVar[int]
        NEAR_FIELD_NUMBER: _ClassVar[int]
        EDGE_FIELD_NUMBER: _ClassVar[int]
        AIR_FIELD_NUMBER: _ClassVar[int]
        LATERAL_FIELD_NUMBER: _ClassVar[int]
        STEER_FIELD_NUMBER: _ClassVar[int]
        progress: float
        contact: float
        fall: float
        place: float
        time: float
        near: float
        edge: float
        air: float
        lateral: float
        steer: float
        def __init__(self, progress: _Optional[float] = ..., contact: _Optional[float] = ..., fall: _Optional[float] = ..., place: _Optional[float] = ..., time: _Optional[float] = ..., near: _Optional[float] = ..., edge: _Optional[float] = ..., air: _Optional[float] = ..., lateral: _Optional[float] = ..., steer: _Optional[float] = ...) -> None: ...
    class Cost(_message.Message):
        __slots__ = ("progress", "contact", "fall", "place", "time", "near", "edge", "air", "lateral", "steer")
        PROGRESS_FIELD_NUMBER: _ClassVar[int]
        CONTACT_FIELD_NUMBER: _ClassVar[int]
        FALL_FIELD_NUMBER: _ClassVar[int]
        PLACE_FIELD_NUMBER: _ClassVar[int]
        TIME_FIELD_NUMBER: _ClassVar[int]
        NEAR_FIELD_NUMBER: _ClassVar[int]
        EDGE_FIELD_NUMBER: _ClassVar[int]
        AIR_FIELD_NUMBER: _ClassVar[int]
        LATERAL_FIELD_NUMBER: _ClassVar[int]
        STEER_FIELD_NUMBER: _ClassVar[int]
        progress: float
        contact: float
        fall: float
        place: float
        time: float
        near: float
        edge: float
        air: float
        lateral: float
        steer: float
        def __init__(self, progress: _Optional[float] = ..., contact: _Optional[float] = ..., fall: _Optional[float] = ..., place: _Optional[float] = ..., time: _Optional[float] = ..., near: _Optional[float] = ..., edge: _Optional[float] = ..., air: _Optional[float] = ..., lateral: _Optional[float] = ..., steer: _Optional[float] = ...) -> None: ...
    class Physics(_message.Message):
        __slots__ = ("gravity", "power", "grip", "road_width", "wind", "action_delay")
        GRAVITY_FIELD_NUMBER: _ClassVar[int]
        POWER_FIELD_NUMBER: _ClassVar[int]
        GRIP_FIELD_NUMBER: _ClassVar[int]
        ROAD_WIDTH_FIELD_NUMBER: _ClassVar[int]
        WIND_FIELD_NUMBER: _ClassVar[int]
        ACTION_DELAY_FIELD_NUMBER: _ClassVar[int]
        gravity: _containers.RepeatedScalarFieldContainer[float]
        power: _containers.RepeatedScalarFieldContainer[float]
        grip: _containers.RepeatedScalarFieldContainer[float]
        road_width: _containers.RepeatedScalarFieldContainer[float]
        wind: _containers.RepeatedScalarFieldContainer[float]
        action_delay: _containers.RepeatedScalarFieldContainer[int]
        def __init__(self, gravity: _Optional[_Iterable[float]] = ..., power: _Optional[_Iterable[float]] = ..., grip: _Optional[_Iterable[float]] = ..., road_width: _Optional[_Iterable[float]] = ..., wind: _Optional[_Iterable[float]] = ..., action_delay: _Optional[_Iterable[int]] = ...) -> None: ...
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
    OBSERVATION_DTYPE_FIELD_NUMBER: _ClassVar[int]
    PHYSICS_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    MAX_OBJECTS_FIELD_NUMBER: _ClassVar[int]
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
    observation_dtype: Config.Dtype
    physics: Config.Physics
    players: int
    cost: Config.Cost
    max_objects: int
    def __init__(self, rules_version: _Optional[int] = ..., observation_version: _Optional[int] = ..., frame_skip: _Optional[int] = ..., max_frames: _Optional[int] = ..., extra: _Optional[bool] = ..., weather: _Optional[_Union[Config.Weather, str]] = ..., rivals: _Optional[int] = ..., meteor_interval: _Optional[int] = ..., min_meteor_interval: _Optional[int] = ..., shake: _Optional[float] = ..., action: _Optional[_Union[Config.Action, str]] = ..., observation: _Optional[_Union[Config.Observation, str]] = ..., reward: _Optional[_Union[Config.Reward, _Mapping]] = ..., camera: _Optional[_Union[Config.Camera, _Mapping]] = ..., observation_dtype: _Optional[_Union[Config.Dtype, str]] = ..., physics: _Optional[_Union[Config.Physics, _Mapping]] = ..., players: _Optional[int] = ..., cost: _Optional[_Union[Config.Cost, _Mapping]] = ..., max_objects: _Optional[int] = ...) -> None: ...

class ConfigText(_message.Message):
    __slots__ = ("preset", "json", "textproto", "setting")
    PRESET_FIELD_NUMBER: _ClassVar[int]
    JSON_FIELD_NUMBER: _ClassVar[int]
    TEXTPROTO_FIELD_NUMBER: _ClassVar[int]
    SETTING_FIELD_NUMBER: _ClassVar[int]
    preset: str
    json: bytes
    textproto: bytes
    setting: str
    def __init__(self, preset: _Optional[str] = ..., json: _Optional[bytes] = ..., textproto: _Optional[bytes] = ..., setting: _Optional[str] = ...) -> None: ...

class Autoreset(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    NEXT_STEP: _ClassVar[Autoreset]
    SAME_STEP: _ClassVar[Autoreset]
    DISABLED: _ClassVar[Autoreset]
NEXT_STEP: Autoreset
SAME_STEP: Autoreset
DISABLED: Autoreset

class Spec(_message.Message):
    __slots__ = ("num_envs", "config", "autoreset", "action", "results", "simd_target", "pixels", "all_players")
    NUM_ENVS_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    AUTORESET_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    SIMD_TARGET_FIELD_NUMBER: _ClassVar[int]
    PIXELS_FIELD_NUMBER: _ClassVar[int]
    ALL_PLAYERS_FIELD_NUMBER: _ClassVar[int]
    num_envs: int
    config: Config
    autoreset: Autoreset
    action: TensorSpec
    results: _containers.RepeatedCompositeFieldContainer[TensorSpec]
    simd_target: str
    pixels: PixelSpec
    all_players: bool
    def __init__(self, num_envs: _Optional[int] = ..., config: _Optional[_Union[Config, _Mapping]] = ..., autoreset: _Optional[_Union[Autoreset, str]] = ..., action: _Optional[_Union[TensorSpec, _Mapping]] = ..., results: _Optional[_Iterable[_Union[TensorSpec, _Mapping]]] = ..., simd_target: _Optional[str] = ..., pixels: _Optional[_Union[PixelSpec, _Mapping]] = ..., all_players: _Optional[bool] = ...) -> None: ...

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
    PLAYER: _ClassVar[Ending]
    LEFT_BEHIND: _ClassVar[Ending]
RUNNING: Ending
TIME_LIMIT: Ending
RIVAL: Ending
METEOR: Ending
EDGE: Ending
HOLE: Ending
PLAYER: Ending
LEFT_BEHIND: Ending

class GameState(_message.Message):
    __slots__ = ("frame", "score", "origin_z", "cars", "meteors", "slabs", "episode_seed", "config", "tag", "ending", "contacts", "last_contact", "sank_beside_road", "meteors_spawned", "spawn_wait", "window_start", "played_past_limits", "players")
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
    PLAYED_PAST_LIMITS_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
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
    played_past_limits: bool
    players: _containers.RepeatedCompositeFieldContainer[Player]
    def __init__(self, frame: _Optional[int] = ..., score: _Optional[float] = ..., origin_z: _Optional[float] = ..., cars: _Optional[_Iterable[_Union[Car, _Mapping]]] = ..., meteors: _Optional[_Iterable[_Union[Meteor, _Mapping]]] = ..., slabs: _Optional[_Iterable[_Union[Slab, _Mapping]]] = ..., episode_seed: _Optional[int] = ..., config: _Optional[_Union[Config, _Mapping]] = ..., tag: _Optional[int] = ..., ending: _Optional[_Union[Ending, str]] = ..., contacts: _Optional[int] = ..., last_contact: _Optional[_Union[Contact, _Mapping]] = ..., sank_beside_road: _Optional[bool] = ..., meteors_spawned: _Optional[int] = ..., spawn_wait: _Optional[int] = ..., window_start: _Optional[int] = ..., played_past_limits: _Optional[bool] = ..., players: _Optional[_Iterable[_Union[Player, _Mapping]]] = ...) -> None: ...

class Totals(_message.Message):
    __slots__ = ("progress", "contact", "fall", "place", "time", "near", "edge", "air", "lateral", "steer", "cost")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    CONTACT_FIELD_NUMBER: _ClassVar[int]
    FALL_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    NEAR_FIELD_NUMBER: _ClassVar[int]
    EDGE_FIELD_NUMBER: _ClassVar[int]
    AIR_FIELD_NUMBER: _ClassVar[int]
    LATERAL_FIELD_NUMBER: _ClassVar[int]
    STEER_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    progress: float
    contact: float
    fall: float
    place: float
    time: float
    near: float
    edge: float
    air: float
    lateral: float
    steer: float
    cost: float
    def __init__(self, progress: _Optional[float] = ..., contact: _Optional[float] = ..., fall: _Optional[float] = ..., place: _Optional[float] = ..., time: _Optional[float] = ..., near: _Optional[float] = ..., edge: _Optional[float] = ..., air: _Optional[float] = ..., lateral: _Optional[float] = ..., steer: _Optional[float] = ..., cost: _Optional[float] = ...) -> None: ...

class Player(_message.Message):
    __slots__ = ("score", "ending", "contacts", "last_contact", "sank_beside_road", "sank_behind_road", "last_frame", "grid_slot", "place", "totals")
    SCORE_FIELD_NUMBER: _ClassVar[int]
    ENDING_FIELD_NUMBER: _ClassVar[int]
    CONTACTS_FIELD_NUMBER: _ClassVar[int]
    LAST_CONTACT_FIELD_NUMBER: _ClassVar[int]
    SANK_BESIDE_ROAD_FIELD_NUMBER: _ClassVar[int]
    SANK_BEHIND_ROAD_FIELD_NUMBER: _ClassVar[int]
    LAST_FRAME_FIELD_NUMBER: _ClassVar[int]
    GRID_SLOT_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    TOTALS_FIELD_NUMBER: _ClassVar[int]
    score: float
    ending: Ending
    contacts: int
    last_contact: Contact
    sank_beside_road: bool
    sank_behind_road: bool
    last_frame: int
    grid_slot: int
    place: int
    totals: Totals
    def __init__(self, score: _Optional[float] = ..., ending: _Optional[_Union[Ending, str]] = ..., contacts: _Optional[int] = ..., last_contact: _Optional[_Union[Contact, _Mapping]] = ..., sank_beside_road: _Optional[bool] = ..., sank_behind_road: _Optional[bool] = ..., last_frame: _Optional[int] = ..., grid_slot: _Optional[int] = ..., place: _Optional[int] = ..., totals: _Optional[_Union[Totals, _Mapping]] = ...) -> None: ...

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
    __slots__ = ("position", "velocity", "heading", "yaw_rate", "grounded", "lane", "cruise", "boost_cooldown", "wobble", "pending")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_FIELD_NUMBER: _ClassVar[int]
    HEADING_FIELD_NUMBER: _ClassVar[int]
    YAW_RATE_FIELD_NUMBER: _ClassVar[int]
    GROUNDED_FIELD_NUMBER: _ClassVar[int]
    LANE_FIELD_NUMBER: _ClassVar[int]
    CRUISE_FIELD_NUMBER: _ClassVar[int]
    BOOST_COOLDOWN_FIELD_NUMBER: _ClassVar[int]
    WOBBLE_FIELD_NUMBER: _ClassVar[int]
    PENDING_FIELD_NUMBER: _ClassVar[int]
    position: Vec3
    velocity: Vec3
    heading: float
    yaw_rate: float
    grounded: bool
    lane: float
    cruise: float
    boost_cooldown: int
    wobble: float
    pending: _containers.RepeatedCompositeFieldContainer[Controls]
    def __init__(self, position: _Optional[_Union[Vec3, _Mapping]] = ..., velocity: _Optional[_Union[Vec3, _Mapping]] = ..., heading: _Optional[float] = ..., yaw_rate: _Optional[float] = ..., grounded: _Optional[bool] = ..., lane: _Optional[float] = ..., cruise: _Optional[float] = ..., boost_cooldown: _Optional[int] = ..., wobble: _Optional[float] = ..., pending: _Optional[_Iterable[_Union[Controls, _Mapping]]] = ...) -> None: ...

class Controls(_message.Message):
    __slots__ = ("steer", "pedal", "jump", "boost")
    STEER_FIELD_NUMBER: _ClassVar[int]
    PEDAL_FIELD_NUMBER: _ClassVar[int]
    JUMP_FIELD_NUMBER: _ClassVar[int]
    BOOST_FIELD_NUMBER: _ClassVar[int]
    steer: int
    pedal: int
    jump: bool
    boost: bool
    def __init__(self, steer: _Optional[int] = ..., pedal: _Optional[int] = ..., jump: _Optional[bool] = ..., boost: _Optional[bool] = ...) -> None: ...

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
    __slots__ = ("frame", "kind")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        RIVAL: _ClassVar[Contact.Kind]
        METEOR: _ClassVar[Contact.Kind]
        PLAYER: _ClassVar[Contact.Kind]
    RIVAL: Contact.Kind
    METEOR: Contact.Kind
    PLAYER: Contact.Kind
    FRAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    frame: int
    kind: Contact.Kind
    def __init__(self, frame: _Optional[int] = ..., kind: _Optional[_Union[Contact.Kind, str]] = ...) -> None: ...

class Checkpoint(_message.Message):
    __slots__ = ("config", "autoreset", "slots", "opponents", "frame_stacks")
    class Slot(_message.Message):
        __slots__ = ("game", "next_config", "next_tag", "last_seed", "redraws", "agents", "tallies")
        GAME_FIELD_NUMBER: _ClassVar[int]
        NEXT_CONFIG_FIELD_NUMBER: _ClassVar[int]
        NEXT_TAG_FIELD_NUMBER: _ClassVar[int]
        LAST_SEED_FIELD_NUMBER: _ClassVar[int]
        REDRAWS_FIELD_NUMBER: _ClassVar[int]
        AGENTS_FIELD_NUMBER: _ClassVar[int]
        TALLIES_FIELD_NUMBER: _ClassVar[int]
        game: GameState
        next_config: Config
        next_tag: int
        last_seed: int
        redraws: int
        agents: bytes
        tallies: _containers.RepeatedScalarFieldContainer[float]
        def __init__(self, game: _Optional[_Union[GameState, _Mapping]] = ..., next_config: _Optional[_Union[Config, _Mapping]] = ..., next_tag: _Optional[int] = ..., last_seed: _Optional[int] = ..., redraws: _Optional[int] = ..., agents: _Optional[bytes] = ..., tallies: _Optional[_Iterable[float]] = ...) -> None: ...
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    AUTORESET_FIELD_NUMBER: _ClassVar[int]
    SLOTS_FIELD_NUMBER: _ClassVar[int]
    OPPONENTS_FIELD_NUMBER: _ClassVar[int]
    FRAME_STACKS_FIELD_NUMBER: _ClassVar[int]
    config: Config
    autoreset: Autoreset
    slots: _containers.RepeatedScalarFieldContainer[bytes]
    opponents: _containers.RepeatedScalarFieldContainer[bytes]
    frame_stacks: bytes
    def __init__(self, config: _Optional[_Union[Config, _Mapping]] = ..., autoreset: _Optional[_Union[Autoreset, str]] = ..., slots: _Optional[_Iterable[bytes]] = ..., opponents: _Optional[_Iterable[bytes]] = ..., frame_stacks: _Optional[bytes] = ...) -> None: ...

class SlotAgents(_message.Message):
    __slots__ = ("opponents", "next_opponents", "memories")
    class Owner(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        OPPONENT: _ClassVar[SlotAgents.Owner]
        ROLLOUT: _ClassVar[SlotAgents.Owner]
        ADVISER: _ClassVar[SlotAgents.Owner]
    OPPONENT: SlotAgents.Owner
    ROLLOUT: SlotAgents.Owner
    ADVISER: SlotAgents.Owner
    class Memory(_message.Message):
        __slots__ = ("owner", "player", "frame", "next", "fed")
        OWNER_FIELD_NUMBER: _ClassVar[int]
        PLAYER_FIELD_NUMBER: _ClassVar[int]
        FRAME_FIELD_NUMBER: _ClassVar[int]
        NEXT_FIELD_NUMBER: _ClassVar[int]
        FED_FIELD_NUMBER: _ClassVar[int]
        owner: SlotAgents.Owner
        player: int
        frame: int
        next: bytes
        fed: bytes
        def __init__(self, owner: _Optional[_Union[SlotAgents.Owner, str]] = ..., player: _Optional[int] = ..., frame: _Optional[int] = ..., next: _Optional[bytes] = ..., fed: _Optional[bytes] = ...) -> None: ...
    OPPONENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_OPPONENTS_FIELD_NUMBER: _ClassVar[int]
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    opponents: _containers.RepeatedScalarFieldContainer[int]
    next_opponents: _containers.RepeatedScalarFieldContainer[int]
    memories: _containers.RepeatedCompositeFieldContainer[SlotAgents.Memory]
    def __init__(self, opponents: _Optional[_Iterable[int]] = ..., next_opponents: _Optional[_Iterable[int]] = ..., memories: _Optional[_Iterable[_Union[SlotAgents.Memory, _Mapping]]] = ...) -> None: ...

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

class OnnxModel(_message.Message):
    __slots__ = ("ir_version", "graph", "training", "functions")
    class Tensor(_message.Message):
        __slots__ = ("raw_data", "external_data", "data_location")
        class Entry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: bytes
            value: bytes
            def __init__(self, key: _Optional[bytes] = ..., value: _Optional[bytes] = ...) -> None: ...
        RAW_DATA_FIELD_NUMBER: _ClassVar[int]
        EXTERNAL_DATA_FIELD_NUMBER: _ClassVar[int]
        DATA_LOCATION_FIELD_NUMBER: _ClassVar[int]
        raw_data: bytes
        external_data: _containers.RepeatedCompositeFieldContainer[OnnxModel.Tensor.Entry]
        data_location: int
        def __init__(self, raw_data: _Optional[bytes] = ..., external_data: _Optional[_Iterable[_Union[OnnxModel.Tensor.Entry, _Mapping]]] = ..., data_location: _Optional[int] = ...) -> None: ...
    class SparseTensor(_message.Message):
        __slots__ = ("values", "indices")
        VALUES_FIELD_NUMBER: _ClassVar[int]
        INDICES_FIELD_NUMBER: _ClassVar[int]
        values: OnnxModel.Tensor
        indices: OnnxModel.Tensor
        def __init__(self, values: _Optional[_Union[OnnxModel.Tensor, _Mapping]] = ..., indices: _Optional[_Union[OnnxModel.Tensor, _Mapping]] = ...) -> None: ...
    class Attribute(_message.Message):
        __slots__ = ("tensor", "graph", "tensors", "graphs", "sparse_tensor", "sparse_tensors")
        TENSOR_FIELD_NUMBER: _ClassVar[int]
        GRAPH_FIELD_NUMBER: _ClassVar[int]
        TENSORS_FIELD_NUMBER: _ClassVar[int]
        GRAPHS_FIELD_NUMBER: _ClassVar[int]
        SPARSE_TENSOR_FIELD_NUMBER: _ClassVar[int]
        SPARSE_TENSORS_FIELD_NUMBER: _ClassVar[int]
        tensor: OnnxModel.Tensor
        graph: OnnxModel.Graph
        tensors: _containers.RepeatedCompositeFieldContainer[OnnxModel.Tensor]
        graphs: _containers.RepeatedCompositeFieldContainer[OnnxModel.Graph]
        sparse_tensor: OnnxModel.SparseTensor
        sparse_tensors: _containers.RepeatedCompositeFieldContainer[OnnxModel.SparseTensor]
        def __init__(self, tensor: _Optional[_Union[OnnxModel.Tensor, _Mapping]] = ..., graph: _Optional[_Union[OnnxModel.Graph, _Mapping]] = ..., tensors: _Optional[_Iterable[_Union[OnnxModel.Tensor, _Mapping]]] = ..., graphs: _Optional[_Iterable[_Union[OnnxModel.Graph, _Mapping]]] = ..., sparse_tensor: _Optional[_Union[OnnxModel.SparseTensor, _Mapping]] = ..., sparse_tensors: _Optional[_Iterable[_Union[OnnxModel.SparseTensor, _Mapping]]] = ...) -> None: ...
    class Node(_message.Message):
        __slots__ = ("attributes",)
        ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
        attributes: _containers.RepeatedCompositeFieldContainer[OnnxModel.Attribute]
        def __init__(self, attributes: _Optional[_Iterable[_Union[OnnxModel.Attribute, _Mapping]]] = ...) -> None: ...
    class Graph(_message.Message):
        __slots__ = ("nodes", "initializers", "sparse_initializers")
        NODES_FIELD_NUMBER: _ClassVar[int]
        INITIALIZERS_FIELD_NUMBER: _ClassVar[int]
        SPARSE_INITIALIZERS_FIELD_NUMBER: _ClassVar[int]
        nodes: _containers.RepeatedCompositeFieldContainer[OnnxModel.Node]
        initializers: _containers.RepeatedCompositeFieldContainer[OnnxModel.Tensor]
        sparse_initializers: _containers.RepeatedCompositeFieldContainer[OnnxModel.SparseTensor]
        def __init__(self, nodes: _Optional[_Iterable[_Union[OnnxModel.Node, _Mapping]]] = ..., initializers: _Optional[_Iterable[_Union[OnnxModel.Tensor, _Mapping]]] = ..., sparse_initializers: _Optional[_Iterable[_Union[OnnxModel.SparseTensor, _Mapping]]] = ...) -> None: ...
    class Training(_message.Message):
        __slots__ = ("initialization", "algorithm")
        INITIALIZATION_FIELD_NUMBER: _ClassVar[int]
        ALGORITHM_FIELD_NUMBER: _ClassVar[int]
        initialization: OnnxModel.Graph
        algorithm: OnnxModel.Graph
        def __init__(self, initialization: _Optional[_Union[OnnxModel.Graph, _Mapping]] = ..., algorithm: _Optional[_Union[OnnxModel.Graph, _Mapping]] = ...) -> None: ...
    class Function(_message.Message):
        __slots__ = ("nodes", "attributes")
        NODES_FIELD_NUMBER: _ClassVar[int]
        ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
        nodes: _containers.RepeatedCompositeFieldContainer[OnnxModel.Node]
        attributes: _containers.RepeatedCompositeFieldContainer[OnnxModel.Attribute]
        def __init__(self, nodes: _Optional[_Iterable[_Union[OnnxModel.Node, _Mapping]]] = ..., attributes: _Optional[_Iterable[_Union[OnnxModel.Attribute, _Mapping]]] = ...) -> None: ...
    IR_VERSION_FIELD_NUMBER: _ClassVar[int]
    GRAPH_FIELD_NUMBER: _ClassVar[int]
    TRAINING_FIELD_NUMBER: _ClassVar[int]
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    ir_version: int
    graph: OnnxModel.Graph
    training: _containers.RepeatedCompositeFieldContainer[OnnxModel.Training]
    functions: _containers.RepeatedCompositeFieldContainer[OnnxModel.Function]
    def __init__(self, ir_version: _Optional[int] = ..., graph: _Optional[_Union[OnnxModel.Graph, _Mapping]] = ..., training: _Optional[_Iterable[_Union[OnnxModel.Training, _Mapping]]] = ..., functions: _Optional[_Iterable[_Union[OnnxModel.Function, _Mapping]]] = ...) -> None: ...

class Replay(_message.Message):
    __slots__ = ("config", "tag", "episode_seed", "state", "actions", "hash_period", "hashes", "outcome")
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    TAG_FIELD_NUMBER: _ClassVar[int]
    EPISODE_SEED_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    HASH_PERIOD_FIELD_NUMBER: _ClassVar[int]
    HASHES_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    config: Config
    tag: int
    episode_seed: int
    state: GameState
    actions: bytes
    hash_period: int
    hashes: _containers.RepeatedScalarFieldContainer[int]
    outcome: EpisodeRecord
    def __init__(self, config: _Optional[_Union[Config, _Mapping]] = ..., tag: _Optional[int] = ..., episode_seed: _Optional[int] = ..., state: _Optional[_Union[GameState, _Mapping]] = ..., actions: _Optional[bytes] = ..., hash_period: _Optional[int] = ..., hashes: _Optional[_Iterable[int]] = ..., outcome: _Optional[_Union[EpisodeRecord, _Mapping]] = ...) -> None: ...

class EpisodeRecord(_message.Message):
    __slots__ = ("episode_seed", "score", "ending", "last_frame", "contacts", "last_contact", "physics", "players", "totals")
    class Physics(_message.Message):
        __slots__ = ("gravity", "power", "grip", "road_width", "wind", "action_delay")
        GRAVITY_FIELD_NUMBER: _ClassVar[int]
        POWER_FIELD_NUMBER: _ClassVar[int]
        GRIP_FIELD_NUMBER: _ClassVar[int]
        ROAD_WIDTH_FIELD_NUMBER: _ClassVar[int]
        WIND_FIELD_NUMBER: _ClassVar[int]
        ACTION_DELAY_FIELD_NUMBER: _ClassVar[int]
        gravity: float
        power: float
        grip: float
        road_width: float
        wind: float
        action_delay: int
        def __init__(self, gravity: _Optional[float] = ..., power: _Optional[float] = ..., grip: _Optional[float] = ..., road_width: _Optional[float] = ..., wind: _Optional[float] = ..., action_delay: _Optional[int] = ...) -> None: ...
    EPISODE_SEED_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    ENDING_FIELD_NUMBER: _ClassVar[int]
    LAST_FRAME_FIELD_NUMBER: _ClassVar[int]
    CONTACTS_FIELD_NUMBER: _ClassVar[int]
    LAST_CONTACT_FIELD_NUMBER: _ClassVar[int]
    PHYSICS_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    TOTALS_FIELD_NUMBER: _ClassVar[int]
    episode_seed: int
    score: float
    ending: Ending
    last_frame: int
    contacts: int
    last_contact: Contact
    physics: EpisodeRecord.Physics
    players: _containers.RepeatedCompositeFieldContainer[Player]
    totals: Totals
    def __init__(self, episode_seed: _Optional[int] = ..., score: _Optional[float] = ..., ending: _Optional[_Union[Ending, str]] = ..., last_frame: _Optional[int] = ..., contacts: _Optional[int] = ..., last_contact: _Optional[_Union[Contact, _Mapping]] = ..., physics: _Optional[_Union[EpisodeRecord.Physics, _Mapping]] = ..., players: _Optional[_Iterable[_Union[Player, _Mapping]]] = ..., totals: _Optional[_Union[Totals, _Mapping]] = ...) -> None: ...

class Starts(_message.Message):
    __slots__ = ("states", "of_seeds")
    STATES_FIELD_NUMBER: _ClassVar[int]
    OF_SEEDS_FIELD_NUMBER: _ClassVar[int]
    states: _containers.RepeatedCompositeFieldContainer[GameState]
    of_seeds: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, states: _Optional[_Iterable[_Union[GameState, _Mapping]]] = ..., of_seeds: _Optional[_Iterable[int]] = ...) -> None: ...

class Episode(_message.Message):
    __slots__ = ("index", "record", "replay")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    RECORD_FIELD_NUMBER: _ClassVar[int]
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    index: int
    record: EpisodeRecord
    replay: bytes
    def __init__(self, index: _Optional[int] = ..., record: _Optional[_Union[EpisodeRecord, _Mapping]] = ..., replay: _Optional[bytes] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("kind", "frame", "score", "player")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        BOOST: _ClassVar[Event.Kind]
        JUMP: _ClassVar[Event.Kind]
        RIVAL_CONTACT: _ClassVar[Event.Kind]
        METEOR_CONTACT: _ClassVar[Event.Kind]
        RAIN_STARTS: _ClassVar[Event.Kind]
        RAIN_STOPS: _ClassVar[Event.Kind]
        SINK: _ClassVar[Event.Kind]
        END: _ClassVar[Event.Kind]
        PLAYER_CONTACT: _ClassVar[Event.Kind]
    BOOST: Event.Kind
    JUMP: Event.Kind
    RIVAL_CONTACT: Event.Kind
    METEOR_CONTACT: Event.Kind
    RAIN_STARTS: Event.Kind
    RAIN_STOPS: Event.Kind
    SINK: Event.Kind
    END: Event.Kind
    PLAYER_CONTACT: Event.Kind
    KIND_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    kind: Event.Kind
    frame: int
    score: float
    player: int
    def __init__(self, kind: _Optional[_Union[Event.Kind, str]] = ..., frame: _Optional[int] = ..., score: _Optional[float] = ..., player: _Optional[int] = ...) -> None: ...

class Verdict(_message.Message):
    __slots__ = ("verified", "problem", "divergence", "config", "tag", "staged", "first_frame", "steps", "outcome", "timeline", "start_hash", "totals", "path")
    class Divergence(_message.Message):
        __slots__ = ("first_step", "last_step", "first_frame", "last_frame")
        FIRST_STEP_FIELD_NUMBER: _ClassVar[int]
        LAST_STEP_FIELD_NUMBER: _ClassVar[int]
        FIRST_FRAME_FIELD_NUMBER: _ClassVar[int]
        LAST_FRAME_FIELD_NUMBER: _ClassVar[int]
        first_step: int
        last_step: int
        first_frame: int
        last_frame: int
        def __init__(self, first_step: _Optional[int] = ..., last_step: _Optional[int] = ..., first_frame: _Optional[int] = ..., last_frame: _Optional[int] = ...) -> None: ...
    VERIFIED_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    DIVERGENCE_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    TAG_FIELD_NUMBER: _ClassVar[int]
    STAGED_FIELD_NUMBER: _ClassVar[int]
    FIRST_FRAME_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    TIMELINE_FIELD_NUMBER: _ClassVar[int]
    START_HASH_FIELD_NUMBER: _ClassVar[int]
    TOTALS_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    verified: bool
    problem: str
    divergence: Verdict.Divergence
    config: Config
    tag: int
    staged: bool
    first_frame: int
    steps: int
    outcome: EpisodeRecord
    timeline: _containers.RepeatedCompositeFieldContainer[Event]
    start_hash: int
    totals: _containers.RepeatedCompositeFieldContainer[Totals]
    path: str
    def __init__(self, verified: _Optional[bool] = ..., problem: _Optional[str] = ..., divergence: _Optional[_Union[Verdict.Divergence, _Mapping]] = ..., config: _Optional[_Union[Config, _Mapping]] = ..., tag: _Optional[int] = ..., staged: _Optional[bool] = ..., first_frame: _Optional[int] = ..., steps: _Optional[int] = ..., outcome: _Optional[_Union[EpisodeRecord, _Mapping]] = ..., timeline: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., start_hash: _Optional[int] = ..., totals: _Optional[_Iterable[_Union[Totals, _Mapping]]] = ..., path: _Optional[str] = ...) -> None: ...

class Verdicts(_message.Message):
    __slots__ = ("replays", "runs")
    class Run(_message.Message):
        __slots__ = ("path", "verified", "finding")
        PATH_FIELD_NUMBER: _ClassVar[int]
        VERIFIED_FIELD_NUMBER: _ClassVar[int]
        FINDING_FIELD_NUMBER: _ClassVar[int]
        path: str
        verified: bool
        finding: str
        def __init__(self, path: _Optional[str] = ..., verified: _Optional[bool] = ..., finding: _Optional[str] = ...) -> None: ...
    REPLAYS_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    replays: _containers.RepeatedCompositeFieldContainer[Verdict]
    runs: _containers.RepeatedCompositeFieldContainer[Verdicts.Run]
    def __init__(self, replays: _Optional[_Iterable[_Union[Verdict, _Mapping]]] = ..., runs: _Optional[_Iterable[_Union[Verdicts.Run, _Mapping]]] = ...) -> None: ...

class Recordings(_message.Message):
    __slots__ = ("files", "dropped", "more")
    class File(_message.Message):
        __slots__ = ("game", "episode_seed", "data")
        GAME_FIELD_NUMBER: _ClassVar[int]
        EPISODE_SEED_FIELD_NUMBER: _ClassVar[int]
        DATA_FIELD_NUMBER: _ClassVar[int]
        game: int
        episode_seed: int
        data: bytes
        def __init__(self, game: _Optional[int] = ..., episode_seed: _Optional[int] = ..., data: _Optional[bytes] = ...) -> None: ...
    FILES_FIELD_NUMBER: _ClassVar[int]
    DROPPED_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    files: _containers.RepeatedCompositeFieldContainer[Recordings.File]
    dropped: int
    more: bool
    def __init__(self, files: _Optional[_Iterable[_Union[Recordings.File, _Mapping]]] = ..., dropped: _Optional[int] = ..., more: _Optional[bool] = ...) -> None: ...

class Plan(_message.Message):
    __slots__ = ("agents", "config", "config_name", "seed", "episodes", "format_version", "suite", "point", "trained_steps", "replays", "scenario", "temperature")
    class Agent(_message.Message):
        __slots__ = ("name", "fingerprint", "sees_true_state", "replay_folder")
        NAME_FIELD_NUMBER: _ClassVar[int]
        FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
        SEES_TRUE_STATE_FIELD_NUMBER: _ClassVar[int]
        REPLAY_FOLDER_FIELD_NUMBER: _ClassVar[int]
        name: str
        fingerprint: str
        sees_true_state: bool
        replay_folder: str
        def __init__(self, name: _Optional[str] = ..., fingerprint: _Optional[str] = ..., sees_true_state: _Optional[bool] = ..., replay_folder: _Optional[str] = ...) -> None: ...
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    CONFIG_NAME_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    EPISODES_FIELD_NUMBER: _ClassVar[int]
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    SUITE_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    TRAINED_STEPS_FIELD_NUMBER: _ClassVar[int]
    REPLAYS_FIELD_NUMBER: _ClassVar[int]
    SCENARIO_FIELD_NUMBER: _ClassVar[int]
    TEMPERATURE_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedCompositeFieldContainer[Plan.Agent]
    config: Config
    config_name: str
    seed: int
    episodes: int
    format_version: int
    suite: str
    point: _containers.RepeatedCompositeFieldContainer[Setting]
    trained_steps: int
    replays: str
    scenario: Scenario
    temperature: float
    def __init__(self, agents: _Optional[_Iterable[_Union[Plan.Agent, _Mapping]]] = ..., config: _Optional[_Union[Config, _Mapping]] = ..., config_name: _Optional[str] = ..., seed: _Optional[int] = ..., episodes: _Optional[int] = ..., format_version: _Optional[int] = ..., suite: _Optional[str] = ..., point: _Optional[_Iterable[_Union[Setting, _Mapping]]] = ..., trained_steps: _Optional[int] = ..., replays: _Optional[str] = ..., scenario: _Optional[_Union[Scenario, _Mapping]] = ..., temperature: _Optional[float] = ...) -> None: ...

class Scenario(_message.Message):
    __slots__ = ("name", "state")
    NAME_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    name: str
    state: GameState
    def __init__(self, name: _Optional[str] = ..., state: _Optional[_Union[GameState, _Mapping]] = ...) -> None: ...

class ScenarioSource(_message.Message):
    __slots__ = ("path", "file", "state", "name")
    PATH_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    path: str
    file: bytes
    state: GameState
    name: str
    def __init__(self, path: _Optional[str] = ..., file: _Optional[bytes] = ..., state: _Optional[_Union[GameState, _Mapping]] = ..., name: _Optional[str] = ...) -> None: ...

class Setting(_message.Message):
    __slots__ = ("key", "value")
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    key: str
    value: str
    def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...

class PlayedEpisodes(_message.Message):
    __slots__ = ("agent", "episodes", "records")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    EPISODES_FIELD_NUMBER: _ClassVar[int]
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    agent: int
    episodes: _containers.RepeatedScalarFieldContainer[int]
    records: _containers.RepeatedCompositeFieldContainer[EpisodeRecord]
    def __init__(self, agent: _Optional[int] = ..., episodes: _Optional[_Iterable[int]] = ..., records: _Optional[_Iterable[_Union[EpisodeRecord, _Mapping]]] = ...) -> None: ...

class Interval(_message.Message):
    __slots__ = ("low", "high")
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    low: float
    high: float
    def __init__(self, low: _Optional[float] = ..., high: _Optional[float] = ...) -> None: ...

class ScoreSummary(_message.Message):
    __slots__ = ("mean", "iqm", "median", "q10", "q01", "min", "max", "mean_interval", "iqm_interval", "median_interval", "q10_interval", "q01_interval")
    MEAN_FIELD_NUMBER: _ClassVar[int]
    IQM_FIELD_NUMBER: _ClassVar[int]
    MEDIAN_FIELD_NUMBER: _ClassVar[int]
    Q10_FIELD_NUMBER: _ClassVar[int]
    Q01_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    MEAN_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    IQM_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    MEDIAN_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    Q10_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    Q01_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    mean: float
    iqm: float
    median: float
    q10: float
    q01: float
    min: float
    max: float
    mean_interval: Interval
    iqm_interval: Interval
    median_interval: Interval
    q10_interval: Interval
    q01_interval: Interval
    def __init__(self, mean: _Optional[float] = ..., iqm: _Optional[float] = ..., median: _Optional[float] = ..., q10: _Optional[float] = ..., q01: _Optional[float] = ..., min: _Optional[float] = ..., max: _Optional[float] = ..., mean_interval: _Optional[_Union[Interval, _Mapping]] = ..., iqm_interval: _Optional[_Union[Interval, _Mapping]] = ..., median_interval: _Optional[_Union[Interval, _Mapping]] = ..., q10_interval: _Optional[_Union[Interval, _Mapping]] = ..., q01_interval: _Optional[_Union[Interval, _Mapping]] = ...) -> None: ...

class EndingCounts(_message.Message):
    __slots__ = ("time_limit", "rival", "meteor", "edge", "hole")
    TIME_LIMIT_FIELD_NUMBER: _ClassVar[int]
    RIVAL_FIELD_NUMBER: _ClassVar[int]
    METEOR_FIELD_NUMBER: _ClassVar[int]
    EDGE_FIELD_NUMBER: _ClassVar[int]
    HOLE_FIELD_NUMBER: _ClassVar[int]
    time_limit: int
    rival: int
    meteor: int
    edge: int
    hole: int
    def __init__(self, time_limit: _Optional[int] = ..., rival: _Optional[int] = ..., meteor: _Optional[int] = ..., edge: _Optional[int] = ..., hole: _Optional[int] = ...) -> None: ...

class Survival(_message.Message):
    __slots__ = ("distance", "share")
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    distance: float
    share: float
    def __init__(self, distance: _Optional[float] = ..., share: _Optional[float] = ...) -> None: ...

class AgentSummary(_message.Message):
    __slots__ = ("name", "episodes", "score", "endings", "steps_per_second", "survival", "contacts_per_episode", "records", "sees_true_state", "worst_episodes", "replay_folder", "fingerprint", "typical_episodes", "totals")
    NAME_FIELD_NUMBER: _ClassVar[int]
    EPISODES_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    ENDINGS_FIELD_NUMBER: _ClassVar[int]
    STEPS_PER_SECOND_FIELD_NUMBER: _ClassVar[int]
    SURVIVAL_FIELD_NUMBER: _ClassVar[int]
    CONTACTS_PER_EPISODE_FIELD_NUMBER: _ClassVar[int]
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    SEES_TRUE_STATE_FIELD_NUMBER: _ClassVar[int]
    WORST_EPISODES_FIELD_NUMBER: _ClassVar[int]
    REPLAY_FOLDER_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    TYPICAL_EPISODES_FIELD_NUMBER: _ClassVar[int]
    TOTALS_FIELD_NUMBER: _ClassVar[int]
    name: str
    episodes: int
    score: ScoreSummary
    endings: EndingCounts
    steps_per_second: float
    survival: _containers.RepeatedCompositeFieldContainer[Survival]
    contacts_per_episode: float
    records: _containers.RepeatedCompositeFieldContainer[EpisodeRecord]
    sees_true_state: bool
    worst_episodes: _containers.RepeatedScalarFieldContainer[int]
    replay_folder: str
    fingerprint: str
    typical_episodes: _containers.RepeatedScalarFieldContainer[int]
    totals: Totals
    def __init__(self, name: _Optional[str] = ..., episodes: _Optional[int] = ..., score: _Optional[_Union[ScoreSummary, _Mapping]] = ..., endings: _Optional[_Union[EndingCounts, _Mapping]] = ..., steps_per_second: _Optional[float] = ..., survival: _Optional[_Iterable[_Union[Survival, _Mapping]]] = ..., contacts_per_episode: _Optional[float] = ..., records: _Optional[_Iterable[_Union[EpisodeRecord, _Mapping]]] = ..., sees_true_state: _Optional[bool] = ..., worst_episodes: _Optional[_Iterable[int]] = ..., replay_folder: _Optional[str] = ..., fingerprint: _Optional[str] = ..., typical_episodes: _Optional[_Iterable[int]] = ..., totals: _Optional[_Union[Totals, _Mapping]] = ...) -> None: ...

class Comparison(_message.Message):
    __slots__ = ("agent", "baseline", "difference", "difference_interval", "probability_of_improvement", "probability_interval", "run", "baseline_run", "episodes")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    BASELINE_FIELD_NUMBER: _ClassVar[int]
    DIFFERENCE_FIELD_NUMBER: _ClassVar[int]
    DIFFERENCE_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_OF_IMPROVEMENT_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    BASELINE_RUN_FIELD_NUMBER: _ClassVar[int]
    EPISODES_FIELD_NUMBER: _ClassVar[int]
    agent: str
    baseline: str
    difference: float
    difference_interval: Interval
    probability_of_improvement: float
    probability_interval: Interval
    run: str
    baseline_run: str
    episodes: int
    def __init__(self, agent: _Optional[str] = ..., baseline: _Optional[str] = ..., difference: _Optional[float] = ..., difference_interval: _Optional[_Union[Interval, _Mapping]] = ..., probability_of_improvement: _Optional[float] = ..., probability_interval: _Optional[_Union[Interval, _Mapping]] = ..., run: _Optional[str] = ..., baseline_run: _Optional[str] = ..., episodes: _Optional[int] = ...) -> None: ...

class Report(_message.Message):
    __slots__ = ("agents", "config", "seed", "simd_target", "comparisons", "config_name", "format_version", "suite", "xworld_version", "interval_method", "point", "trained_steps", "scenario", "temperature")
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    SIMD_TARGET_FIELD_NUMBER: _ClassVar[int]
    COMPARISONS_FIELD_NUMBER: _ClassVar[int]
    CONFIG_NAME_FIELD_NUMBER: _ClassVar[int]
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    SUITE_FIELD_NUMBER: _ClassVar[int]
    XWORLD_VERSION_FIELD_NUMBER: _ClassVar[int]
    INTERVAL_METHOD_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    TRAINED_STEPS_FIELD_NUMBER: _ClassVar[int]
    SCENARIO_FIELD_NUMBER: _ClassVar[int]
    TEMPERATURE_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedCompositeFieldContainer[AgentSummary]
    config: Config
    seed: int
    simd_target: str
    comparisons: _containers.RepeatedCompositeFieldContainer[Comparison]
    config_name: str
    format_version: int
    suite: str
    xworld_version: str
    interval_method: int
    point: _containers.RepeatedCompositeFieldContainer[Setting]
    trained_steps: int
    scenario: Scenario
    temperature: float
    def __init__(self, agents: _Optional[_Iterable[_Union[AgentSummary, _Mapping]]] = ..., config: _Optional[_Union[Config, _Mapping]] = ..., seed: _Optional[int] = ..., simd_target: _Optional[str] = ..., comparisons: _Optional[_Iterable[_Union[Comparison, _Mapping]]] = ..., config_name: _Optional[str] = ..., format_version: _Optional[int] = ..., suite: _Optional[str] = ..., xworld_version: _Optional[str] = ..., interval_method: _Optional[int] = ..., point: _Optional[_Iterable[_Union[Setting, _Mapping]]] = ..., trained_steps: _Optional[int] = ..., scenario: _Optional[_Union[Scenario, _Mapping]] = ..., temperature: _Optional[float] = ...) -> None: ...

class SuiteReport(_message.Message):
    __slots__ = ("suite", "reports")
    SUITE_FIELD_NUMBER: _ClassVar[int]
    REPORTS_FIELD_NUMBER: _ClassVar[int]
    suite: str
    reports: _containers.RepeatedCompositeFieldContainer[Report]
    def __init__(self, suite: _Optional[str] = ..., reports: _Optional[_Iterable[_Union[Report, _Mapping]]] = ...) -> None: ...

class Aggregate(_message.Message):
    __slots__ = ("methods", "tasks", "comparisons", "notes", "metric")
    class Point(_message.Message):
        __slots__ = ("x", "y", "interval")
        X_FIELD_NUMBER: _ClassVar[int]
        Y_FIELD_NUMBER: _ClassVar[int]
        INTERVAL_FIELD_NUMBER: _ClassVar[int]
        x: float
        y: float
        interval: Interval
        def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ..., interval: _Optional[_Union[Interval, _Mapping]] = ...) -> None: ...
    class Method(_message.Message):
        __slots__ = ("name", "runs", "trained_steps", "iqm", "iqm_interval", "mean", "mean_interval", "median", "median_interval", "optimality_gap", "optimality_gap_interval", "task_means", "profile", "learning_curve", "values")
        NAME_FIELD_NUMBER: _ClassVar[int]
        RUNS_FIELD_NUMBER: _ClassVar[int]
        TRAINED_STEPS_FIELD_NUMBER: _ClassVar[int]
        IQM_FIELD_NUMBER: _ClassVar[int]
        IQM_INTERVAL_FIELD_NUMBER: _ClassVar[int]
        MEAN_FIELD_NUMBER: _ClassVar[int]
        MEAN_INTERVAL_FIELD_NUMBER: _ClassVar[int]
        MEDIAN_FIELD_NUMBER: _ClassVar[int]
        MEDIAN_INTERVAL_FIELD_NUMBER: _ClassVar[int]
        OPTIMALITY_GAP_FIELD_NUMBER: _ClassVar[int]
        OPTIMALITY_GAP_INTERVAL_FIELD_NUMBER: _ClassVar[int]
        TASK_MEANS_FIELD_NUMBER: _ClassVar[int]
        PROFILE_FIELD_NUMBER: _ClassVar[int]
        LEARNING_CURVE_FIELD_NUMBER: _ClassVar[int]
        VALUES_FIELD_NUMBER: _ClassVar[int]
        name: str
        runs: int
        trained_steps: int
        iqm: float
        iqm_interval: Interval
        mean: float
        mean_interval: Interval
        median: float
        median_interval: Interval
        optimality_gap: float
        optimality_gap_interval: Interval
        task_means: _containers.RepeatedScalarFieldContainer[float]
        profile: _containers.RepeatedCompositeFieldContainer[Aggregate.Point]
        learning_curve: _containers.RepeatedCompositeFieldContainer[Aggregate.Point]
        values: _containers.RepeatedScalarFieldContainer[float]
        def __init__(self, name: _Optional[str] = ..., runs: _Optional[int] = ..., trained_steps: _Optional[int] = ..., iqm: _Optional[float] = ..., iqm_interval: _Optional[_Union[Interval, _Mapping]] = ..., mean: _Optional[float] = ..., mean_interval: _Optional[_Union[Interval, _Mapping]] = ..., median: _Optional[float] = ..., median_interval: _Optional[_Union[Interval, _Mapping]] = ..., optimality_gap: _Optional[float] = ..., optimality_gap_interval: _Optional[_Union[Interval, _Mapping]] = ..., task_means: _Optional[_Iterable[float]] = ..., profile: _Optional[_Iterable[_Union[Aggregate.Point, _Mapping]]] = ..., learning_curve: _Optional[_Iterable[_Union[Aggregate.Point, _Mapping]]] = ..., values: _Optional[_Iterable[float]] = ...) -> None: ...
    class Comparison(_message.Message):
        __slots__ = ("method", "baseline", "probability_of_improvement", "probability_interval")
        METHOD_FIELD_NUMBER: _ClassVar[int]
        BASELINE_FIELD_NUMBER: _ClassVar[int]
        PROBABILITY_OF_IMPROVEMENT_FIELD_NUMBER: _ClassVar[int]
        PROBABILITY_INTERVAL_FIELD_NUMBER: _ClassVar[int]
        method: str
        baseline: str
        probability_of_improvement: float
        probability_interval: Interval
        def __init__(self, method: _Optional[str] = ..., baseline: _Optional[str] = ..., probability_of_improvement: _Optional[float] = ..., probability_interval: _Optional[_Union[Interval, _Mapping]] = ...) -> None: ...
    METHODS_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    COMPARISONS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    methods: _containers.RepeatedCompositeFieldContainer[Aggregate.Method]
    tasks: _containers.RepeatedScalarFieldContainer[str]
    comparisons: _containers.RepeatedCompositeFieldContainer[Aggregate.Comparison]
    notes: _containers.RepeatedScalarFieldContainer[str]
    metric: str
    def __init__(self, methods: _Optional[_Iterable[_Union[Aggregate.Method, _Mapping]]] = ..., tasks: _Optional[_Iterable[str]] = ..., comparisons: _Optional[_Iterable[_Union[Aggregate.Comparison, _Mapping]]] = ..., notes: _Optional[_Iterable[str]] = ..., metric: _Optional[str] = ...) -> None: ...

class MethodRuns(_message.Message):
    __slots__ = ("name", "runs")
    class Run(_message.Message):
        __slots__ = ("source", "report", "folder")
        SOURCE_FIELD_NUMBER: _ClassVar[int]
        REPORT_FIELD_NUMBER: _ClassVar[int]
        FOLDER_FIELD_NUMBER: _ClassVar[int]
        source: str
        report: Report
        folder: bytes
        def __init__(self, source: _Optional[str] = ..., report: _Optional[_Union[Report, _Mapping]] = ..., folder: _Optional[bytes] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    name: str
    runs: _containers.RepeatedCompositeFieldContainer[MethodRuns.Run]
    def __init__(self, name: _Optional[str] = ..., runs: _Optional[_Iterable[_Union[MethodRuns.Run, _Mapping]]] = ...) -> None: ...

class Comparisons(_message.Message):
    __slots__ = ("comparisons", "note", "metric")
    COMPARISONS_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    comparisons: _containers.RepeatedCompositeFieldContainer[Comparison]
    note: str
    metric: str
    def __init__(self, comparisons: _Optional[_Iterable[_Union[Comparison, _Mapping]]] = ..., note: _Optional[str] = ..., metric: _Optional[str] = ...) -> None: ...

class Standings(_message.Message):
    __slots__ = ("agents", "head_to_head", "races", "config", "config_name", "seed", "format_version", "records", "interval_method")
    class Endings(_message.Message):
        __slots__ = ("time_limit", "rival", "meteor", "edge", "hole", "player", "left_behind")
        TIME_LIMIT_FIELD_NUMBER: _ClassVar[int]
        RIVAL_FIELD_NUMBER: _ClassVar[int]
        METEOR_FIELD_NUMBER: _ClassVar[int]
        EDGE_FIELD_NUMBER: _ClassVar[int]
        HOLE_FIELD_NUMBER: _ClassVar[int]
        PLAYER_FIELD_NUMBER: _ClassVar[int]
        LEFT_BEHIND_FIELD_NUMBER: _ClassVar[int]
        time_limit: int
        rival: int
        meteor: int
        edge: int
        hole: int
        player: int
        left_behind: int
        def __init__(self, time_limit: _Optional[int] = ..., rival: _Optional[int] = ..., meteor: _Optional[int] = ..., edge: _Optional[int] = ..., hole: _Optional[int] = ..., player: _Optional[int] = ..., left_behind: _Optional[int] = ...) -> None: ...
    class Agent(_message.Message):
        __slots__ = ("name", "races", "wins", "mean_place", "rating", "rating_interval", "places", "endings", "mean_score", "sees_true_state")
        NAME_FIELD_NUMBER: _ClassVar[int]
        RACES_FIELD_NUMBER: _ClassVar[int]
        WINS_FIELD_NUMBER: _ClassVar[int]
        MEAN_PLACE_FIELD_NUMBER: _ClassVar[int]
        RATING_FIELD_NUMBER: _ClassVar[int]
        RATING_INTERVAL_FIELD_NUMBER: _ClassVar[int]
        PLACES_FIELD_NUMBER: _ClassVar[int]
        ENDINGS_FIELD_NUMBER: _ClassVar[int]
        MEAN_SCORE_FIELD_NUMBER: _ClassVar[int]
        SEES_TRUE_STATE_FIELD_NUMBER: _ClassVar[int]
        name: str
        races: int
        wins: int
        mean_place: float
        rating: float
        rating_interval: Interval
        places: _containers.RepeatedScalarFieldContainer[int]
        endings: Standings.Endings
        mean_score: float
        sees_true_state: bool
        def __init__(self, name: _Optional[str] = ..., races: _Optional[int] = ..., wins: _Optional[int] = ..., mean_place: _Optional[float] = ..., rating: _Optional[float] = ..., rating_interval: _Optional[_Union[Interval, _Mapping]] = ..., places: _Optional[_Iterable[int]] = ..., endings: _Optional[_Union[Standings.Endings, _Mapping]] = ..., mean_score: _Optional[float] = ..., sees_true_state: _Optional[bool] = ...) -> None: ...
    class HeadToHead(_message.Message):
        __slots__ = ("agent", "opponent", "meetings", "share", "share_interval")
        AGENT_FIELD_NUMBER: _ClassVar[int]
        OPPONENT_FIELD_NUMBER: _ClassVar[int]
        MEETINGS_FIELD_NUMBER: _ClassVar[int]
        SHARE_FIELD_NUMBER: _ClassVar[int]
        SHARE_INTERVAL_FIELD_NUMBER: _ClassVar[int]
        agent: str
        opponent: str
        meetings: int
        share: float
        share_interval: Interval
        def __init__(self, agent: _Optional[str] = ..., opponent: _Optional[str] = ..., meetings: _Optional[int] = ..., share: _Optional[float] = ..., share_interval: _Optional[_Union[Interval, _Mapping]] = ...) -> None: ...
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    HEAD_TO_HEAD_FIELD_NUMBER: _ClassVar[int]
    RACES_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    CONFIG_NAME_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    INTERVAL_METHOD_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedCompositeFieldContainer[Standings.Agent]
    head_to_head: _containers.RepeatedCompositeFieldContainer[Standings.HeadToHead]
    races: int
    config: Config
    config_name: str
    seed: int
    format_version: int
    records: _containers.RepeatedCompositeFieldContainer[EpisodeRecord]
    interval_method: int
    def __init__(self, agents: _Optional[_Iterable[_Union[Standings.Agent, _Mapping]]] = ..., head_to_head: _Optional[_Iterable[_Union[Standings.HeadToHead, _Mapping]]] = ..., races: _Optional[int] = ..., config: _Optional[_Union[Config, _Mapping]] = ..., config_name: _Optional[str] = ..., seed: _Optional[int] = ..., format_version: _Optional[int] = ..., records: _Optional[_Iterable[_Union[EpisodeRecord, _Mapping]]] = ..., interval_method: _Optional[int] = ...) -> None: ...

class Learner(_message.Message):
    __slots__ = ("hidden", "activation", "mirror", "num_envs", "horizon", "epochs", "minibatches", "sample_share", "discount", "gae_lambda", "clip", "value_weight", "steer_entropy", "entropy", "optimizer", "learning_rate", "muon_rate", "muon_momentum", "muon_decay", "max_gradient_norm", "warmup", "cost_limit")
    class Activation(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        RELU: _ClassVar[Learner.Activation]
        TANH: _ClassVar[Learner.Activation]
    RELU: Learner.Activation
    TANH: Learner.Activation
    class Optimizer(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        MUON: _ClassVar[Learner.Optimizer]
        ADAM: _ClassVar[Learner.Optimizer]
    MUON: Learner.Optimizer
    ADAM: Learner.Optimizer
    HIDDEN_FIELD_NUMBER: _ClassVar[int]
    ACTIVATION_FIELD_NUMBER: _ClassVar[int]
    MIRROR_FIELD_NUMBER: _ClassVar[int]
    NUM_ENVS_FIELD_NUMBER: _ClassVar[int]
    HORIZON_FIELD_NUMBER: _ClassVar[int]
    EPOCHS_FIELD_NUMBER: _ClassVar[int]
    MINIBATCHES_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_SHARE_FIELD_NUMBER: _ClassVar[int]
    DISCOUNT_FIELD_NUMBER: _ClassVar[int]
    GAE_LAMBDA_FIELD_NUMBER: _ClassVar[int]
    CLIP_FIELD_NUMBER: _ClassVar[int]
    VALUE_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    STEER_ENTROPY_FIELD_NUMBER: _ClassVar[int]
    ENTROPY_FIELD_NUMBER: _ClassVar[int]
    OPTIMIZER_FIELD_NUMBER: _ClassVar[int]
    LEARNING_RATE_FIELD_NUMBER: _ClassVar[int]
    MUON_RATE_FIELD_NUMBER: _ClassVar[int]
    MUON_MOMENTUM_FIELD_NUMBER: _ClassVar[int]
    MUON_DECAY_FIELD_NUMBER: _ClassVar[int]
    MAX_GRADIENT_NORM_FIELD_NUMBER: _ClassVar[int]
    WARMUP_FIELD_NUMBER: _ClassVar[int]
    COST_LIMIT_FIELD_NUMBER: _ClassVar[int]
    hidden: _containers.RepeatedScalarFieldContainer[int]
    activation: Learner.Activation
    mirror: bool
    num_envs: int
    horizon: int
    epochs: int
    minibatches: int
    sample_share: float
    discount: float
    gae_lambda: float
    clip: float
    value_weight: float
    steer_entropy: float
    entropy: float
    optimizer: Learner.Optimizer
    learning_rate: float
    muon_rate: float
    muon_momentum: float
    muon_decay: float
    max_gradient_norm: float
    warmup: float
    cost_limit: float
    def __init__(self, hidden: _Optional[_Iterable[int]] = ..., activation: _Optional[_Union[Learner.Activation, str]] = ..., mirror: _Optional[bool] = ..., num_envs: _Optional[int] = ..., horizon: _Optional[int] = ..., epochs: _Optional[int] = ..., minibatches: _Optional[int] = ..., sample_share: _Optional[float] = ..., discount: _Optional[float] = ..., gae_lambda: _Optional[float] = ..., clip: _Optional[float] = ..., value_weight: _Optional[float] = ..., steer_entropy: _Optional[float] = ..., entropy: _Optional[float] = ..., optimizer: _Optional[_Union[Learner.Optimizer, str]] = ..., learning_rate: _Optional[float] = ..., muon_rate: _Optional[float] = ..., muon_momentum: _Optional[float] = ..., muon_decay: _Optional[float] = ..., max_gradient_norm: _Optional[float] = ..., warmup: _Optional[float] = ..., cost_limit: _Optional[float] = ...) -> None: ...

class TrainingPlan(_message.Message):
    __slots__ = ("worlds", "learner", "steps", "seed", "start", "opponents", "checkpoints", "suite", "point", "folder")
    class World(_message.Message):
        __slots__ = ("name", "config", "scenarios")
        NAME_FIELD_NUMBER: _ClassVar[int]
        CONFIG_FIELD_NUMBER: _ClassVar[int]
        SCENARIOS_FIELD_NUMBER: _ClassVar[int]
        name: str
        config: Config
        scenarios: str
        def __init__(self, name: _Optional[str] = ..., config: _Optional[_Union[Config, _Mapping]] = ..., scenarios: _Optional[str] = ...) -> None: ...
    WORLDS_FIELD_NUMBER: _ClassVar[int]
    LEARNER_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    OPPONENTS_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINTS_FIELD_NUMBER: _ClassVar[int]
    SUITE_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    FOLDER_FIELD_NUMBER: _ClassVar[int]
    worlds: _containers.RepeatedCompositeFieldContainer[TrainingPlan.World]
    learner: Learner
    steps: int
    seed: int
    start: Plan.Agent
    opponents: _containers.RepeatedCompositeFieldContainer[Plan.Agent]
    checkpoints: int
    suite: str
    point: _containers.RepeatedCompositeFieldContainer[Setting]
    folder: str
    def __init__(self, worlds: _Optional[_Iterable[_Union[TrainingPlan.World, _Mapping]]] = ..., learner: _Optional[_Union[Learner, _Mapping]] = ..., steps: _Optional[int] = ..., seed: _Optional[int] = ..., start: _Optional[_Union[Plan.Agent, _Mapping]] = ..., opponents: _Optional[_Iterable[_Union[Plan.Agent, _Mapping]]] = ..., checkpoints: _Optional[int] = ..., suite: _Optional[str] = ..., point: _Optional[_Iterable[_Union[Setting, _Mapping]]] = ..., folder: _Optional[str] = ...) -> None: ...

class TrainingPlans(_message.Message):
    __slots__ = ("format_version", "runs")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    runs: _containers.RepeatedCompositeFieldContainer[TrainingPlan]
    def __init__(self, format_version: _Optional[int] = ..., runs: _Optional[_Iterable[_Union[TrainingPlan, _Mapping]]] = ...) -> None: ...

class CurvePoint(_message.Message):
    __slots__ = ("steps", "seconds", "episodes", "score", "win_rate", "falls_per_1000_steps", "reward_per_step", "entropy", "value_error", "kl", "gradient_norm", "cost", "multiplier")
    STEPS_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    EPISODES_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    WIN_RATE_FIELD_NUMBER: _ClassVar[int]
    FALLS_PER_1000_STEPS_FIELD_NUMBER: _ClassVar[int]
    REWARD_PER_STEP_FIELD_NUMBER: _ClassVar[int]
    ENTROPY_FIELD_NUMBER: _ClassVar[int]
    VALUE_ERROR_FIELD_NUMBER: _ClassVar[int]
    KL_FIELD_NUMBER: _ClassVar[int]
    GRADIENT_NORM_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    MULTIPLIER_FIELD_NUMBER: _ClassVar[int]
    steps: int
    seconds: float
    episodes: int
    score: float
    win_rate: float
    falls_per_1000_steps: float
    reward_per_step: float
    entropy: float
    value_error: float
    kl: float
    gradient_norm: float
    cost: float
    multiplier: float
    def __init__(self, steps: _Optional[int] = ..., seconds: _Optional[float] = ..., episodes: _Optional[int] = ..., score: _Optional[float] = ..., win_rate: _Optional[float] = ..., falls_per_1000_steps: _Optional[float] = ..., reward_per_step: _Optional[float] = ..., entropy: _Optional[float] = ..., value_error: _Optional[float] = ..., kl: _Optional[float] = ..., gradient_norm: _Optional[float] = ..., cost: _Optional[float] = ..., multiplier: _Optional[float] = ...) -> None: ...

class TrainingRun(_message.Message):
    __slots__ = ("seed", "steps", "seconds", "policy", "name", "point", "diverged", "checkpoints", "curve", "weights", "number")
    class Score(_message.Message):
        __slots__ = ("task", "episodes", "mean", "win_rate", "cost")
        TASK_FIELD_NUMBER: _ClassVar[int]
        EPISODES_FIELD_NUMBER: _ClassVar[int]
        MEAN_FIELD_NUMBER: _ClassVar[int]
        WIN_RATE_FIELD_NUMBER: _ClassVar[int]
        COST_FIELD_NUMBER: _ClassVar[int]
        task: str
        episodes: int
        mean: float
        win_rate: float
        cost: float
        def __init__(self, task: _Optional[str] = ..., episodes: _Optional[int] = ..., mean: _Optional[float] = ..., win_rate: _Optional[float] = ..., cost: _Optional[float] = ...) -> None: ...
    class Checkpoint(_message.Message):
        __slots__ = ("steps", "scores")
        STEPS_FIELD_NUMBER: _ClassVar[int]
        SCORES_FIELD_NUMBER: _ClassVar[int]
        steps: int
        scores: _containers.RepeatedCompositeFieldContainer[TrainingRun.Score]
        def __init__(self, steps: _Optional[int] = ..., scores: _Optional[_Iterable[_Union[TrainingRun.Score, _Mapping]]] = ...) -> None: ...
    SEED_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    DIVERGED_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINTS_FIELD_NUMBER: _ClassVar[int]
    CURVE_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    seed: int
    steps: int
    seconds: float
    policy: str
    name: str
    point: _containers.RepeatedCompositeFieldContainer[Setting]
    diverged: str
    checkpoints: _containers.RepeatedCompositeFieldContainer[TrainingRun.Checkpoint]
    curve: _containers.RepeatedCompositeFieldContainer[CurvePoint]
    weights: bytes
    number: int
    def __init__(self, seed: _Optional[int] = ..., steps: _Optional[int] = ..., seconds: _Optional[float] = ..., policy: _Optional[str] = ..., name: _Optional[str] = ..., point: _Optional[_Iterable[_Union[Setting, _Mapping]]] = ..., diverged: _Optional[str] = ..., checkpoints: _Optional[_Iterable[_Union[TrainingRun.Checkpoint, _Mapping]]] = ..., curve: _Optional[_Iterable[_Union[CurvePoint, _Mapping]]] = ..., weights: _Optional[bytes] = ..., number: _Optional[int] = ...) -> None: ...

class TrainingRuns(_message.Message):
    __slots__ = ("runs",)
    RUNS_FIELD_NUMBER: _ClassVar[int]
    runs: _containers.RepeatedCompositeFieldContainer[TrainingRun]
    def __init__(self, runs: _Optional[_Iterable[_Union[TrainingRun, _Mapping]]] = ...) -> None: ...

class TrainingState(_message.Message):
    __slots__ = ("run", "replays", "finished", "learner", "games", "pool", "closest_policy", "closest_miss")
    RUN_FIELD_NUMBER: _ClassVar[int]
    REPLAYS_FIELD_NUMBER: _ClassVar[int]
    FINISHED_FIELD_NUMBER: _ClassVar[int]
    LEARNER_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    CLOSEST_POLICY_FIELD_NUMBER: _ClassVar[int]
    CLOSEST_MISS_FIELD_NUMBER: _ClassVar[int]
    run: TrainingRun
    replays: _containers.RepeatedScalarFieldContainer[bytes]
    finished: bool
    learner: _containers.RepeatedScalarFieldContainer[float]
    games: _containers.RepeatedScalarFieldContainer[bytes]
    pool: _containers.RepeatedScalarFieldContainer[bytes]
    closest_policy: bytes
    closest_miss: float
    def __init__(self, run: _Optional[_Union[TrainingRun, _Mapping]] = ..., replays: _Optional[_Iterable[bytes]] = ..., finished: _Optional[bool] = ..., learner: _Optional[_Iterable[float]] = ..., games: _Optional[_Iterable[bytes]] = ..., pool: _Optional[_Iterable[bytes]] = ..., closest_policy: _Optional[bytes] = ..., closest_miss: _Optional[float] = ...) -> None: ...

class Workload(_message.Message):
    __slots__ = ("seeds", "start", "actions", "frames", "final_scores", "steps")
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    FINAL_SCORES_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    seeds: _containers.RepeatedScalarFieldContainer[int]
    start: _containers.RepeatedCompositeFieldContainer[GameState]
    actions: _containers.RepeatedScalarFieldContainer[bytes]
    frames: int
    final_scores: _containers.RepeatedScalarFieldContainer[float]
    steps: int
    def __init__(self, seeds: _Optional[_Iterable[int]] = ..., start: _Optional[_Iterable[_Union[GameState, _Mapping]]] = ..., actions: _Optional[_Iterable[bytes]] = ..., frames: _Optional[int] = ..., final_scores: _Optional[_Iterable[float]] = ..., steps: _Optional[int] = ...) -> None: ...

class Agent(_message.Message):
    __slots__ = ("name", "file")
    NAME_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    name: str
    file: bytes
    def __init__(self, name: _Optional[str] = ..., file: _Optional[bytes] = ...) -> None: ...

class CompareRequest(_message.Message):
    __slots__ = ("run", "baseline", "run_name", "baseline_name", "metric")
    RUN_FIELD_NUMBER: _ClassVar[int]
    BASELINE_FIELD_NUMBER: _ClassVar[int]
    RUN_NAME_FIELD_NUMBER: _ClassVar[int]
    BASELINE_NAME_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    run: Report
    baseline: Report
    run_name: str
    baseline_name: str
    metric: str
    def __init__(self, run: _Optional[_Union[Report, _Mapping]] = ..., baseline: _Optional[_Union[Report, _Mapping]] = ..., run_name: _Optional[str] = ..., baseline_name: _Optional[str] = ..., metric: _Optional[str] = ...) -> None: ...

class CompareResponse(_message.Message):
    __slots__ = ("comparisons", "text")
    COMPARISONS_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    comparisons: _containers.RepeatedCompositeFieldContainer[Comparison]
    text: str
    def __init__(self, comparisons: _Optional[_Iterable[_Union[Comparison, _Mapping]]] = ..., text: _Optional[str] = ...) -> None: ...

class VerifyReplayRequest(_message.Message):
    __slots__ = ("file",)
    FILE_FIELD_NUMBER: _ClassVar[int]
    file: bytes
    def __init__(self, file: _Optional[bytes] = ...) -> None: ...

class VerifyReplayResponse(_message.Message):
    __slots__ = ("verdict", "actions")
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    verdict: Verdict
    actions: bytes
    def __init__(self, verdict: _Optional[_Union[Verdict, _Mapping]] = ..., actions: _Optional[bytes] = ...) -> None: ...

class ShowReplayRequest(_message.Message):
    __slots__ = ("file", "title")
    FILE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    file: bytes
    title: str
    def __init__(self, file: _Optional[bytes] = ..., title: _Optional[str] = ...) -> None: ...

class ShowReplayResponse(_message.Message):
    __slots__ = ("html",)
    HTML_FIELD_NUMBER: _ClassVar[int]
    html: str
    def __init__(self, html: _Optional[str] = ...) -> None: ...

class SeekReplayRequest(_message.Message):
    __slots__ = ("file", "frame")
    FILE_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    file: bytes
    frame: int
    def __init__(self, file: _Optional[bytes] = ..., frame: _Optional[int] = ...) -> None: ...

class ProbabilitiesRequest(_message.Message):
    __slots__ = ("file", "player", "agent")
    FILE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    file: bytes
    player: int
    agent: Agent
    def __init__(self, file: _Optional[bytes] = ..., player: _Optional[int] = ..., agent: _Optional[_Union[Agent, _Mapping]] = ...) -> None: ...

class ProbabilitiesResponse(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: bytes
    def __init__(self, values: _Optional[bytes] = ...) -> None: ...

class LastChanceRequest(_message.Message):
    __slots__ = ("file", "player")
    FILE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    file: bytes
    player: int
    def __init__(self, file: _Optional[bytes] = ..., player: _Optional[int] = ...) -> None: ...

class LastChanceResponse(_message.Message):
    __slots__ = ("step",)
    STEP_FIELD_NUMBER: _ClassVar[int]
    step: int
    def __init__(self, step: _Optional[int] = ...) -> None: ...

class TakeOverRequest(_message.Message):
    __slots__ = ("file", "player", "agent", "step")
    FILE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    file: bytes
    player: int
    agent: Agent
    step: int
    def __init__(self, file: _Optional[bytes] = ..., player: _Optional[int] = ..., agent: _Optional[_Union[Agent, _Mapping]] = ..., step: _Optional[int] = ...) -> None: ...

class TakeOverResponse(_message.Message):
    __slots__ = ("file",)
    FILE_FIELD_NUMBER: _ClassVar[int]
    file: bytes
    def __init__(self, file: _Optional[bytes] = ...) -> None: ...

class RenderReplayRequest(_message.Message):
    __slots__ = ("file", "player", "start", "stop", "width", "height", "view")
    FILE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    file: bytes
    player: int
    start: int
    stop: int
    width: int
    height: int
    view: Config.Camera.View
    def __init__(self, file: _Optional[bytes] = ..., player: _Optional[int] = ..., start: _Optional[int] = ..., stop: _Optional[int] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., view: _Optional[_Union[Config.Camera.View, str]] = ...) -> None: ...

class TrainingJob(_message.Message):
    __slots__ = ("worlds", "settings", "sweep", "steps", "seed", "seeds", "checkpoints", "suite", "start", "opponents", "out", "resume", "share")
    class World(_message.Message):
        __slots__ = ("name", "config_texts", "config", "scenarios")
        NAME_FIELD_NUMBER: _ClassVar[int]
        CONFIG_TEXTS_FIELD_NUMBER: _ClassVar[int]
        CONFIG_FIELD_NUMBER: _ClassVar[int]
        SCENARIOS_FIELD_NUMBER: _ClassVar[int]
        name: str
        config_texts: _containers.RepeatedCompositeFieldContainer[ConfigText]
        config: Config
        scenarios: _containers.RepeatedCompositeFieldContainer[ScenarioSource]
        def __init__(self, name: _Optional[str] = ..., config_texts: _Optional[_Iterable[_Union[ConfigText, _Mapping]]] = ..., config: _Optional[_Union[Config, _Mapping]] = ..., scenarios: _Optional[_Iterable[_Union[ScenarioSource, _Mapping]]] = ...) -> None: ...
    class NamedAgent(_message.Message):
        __slots__ = ("name", "agent")
        NAME_FIELD_NUMBER: _ClassVar[int]
        AGENT_FIELD_NUMBER: _ClassVar[int]
        name: str
        agent: Agent
        def __init__(self, name: _Optional[str] = ..., agent: _Optional[_Union[Agent, _Mapping]] = ...) -> None: ...
    class Share(_message.Message):
        __slots__ = ("runs",)
        RUNS_FIELD_NUMBER: _ClassVar[int]
        runs: _containers.RepeatedScalarFieldContainer[int]
        def __init__(self, runs: _Optional[_Iterable[int]] = ...) -> None: ...
    WORLDS_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    SWEEP_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINTS_FIELD_NUMBER: _ClassVar[int]
    SUITE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    OPPONENTS_FIELD_NUMBER: _ClassVar[int]
    OUT_FIELD_NUMBER: _ClassVar[int]
    RESUME_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    worlds: _containers.RepeatedCompositeFieldContainer[TrainingJob.World]
    settings: _containers.RepeatedScalarFieldContainer[str]
    sweep: _containers.RepeatedScalarFieldContainer[str]
    steps: str
    seed: int
    seeds: int
    checkpoints: int
    suite: str
    start: TrainingJob.NamedAgent
    opponents: _containers.RepeatedCompositeFieldContainer[TrainingJob.NamedAgent]
    out: bytes
    resume: bool
    share: TrainingJob.Share
    def __init__(self, worlds: _Optional[_Iterable[_Union[TrainingJob.World, _Mapping]]] = ..., settings: _Optional[_Iterable[str]] = ..., sweep: _Optional[_Iterable[str]] = ..., steps: _Optional[str] = ..., seed: _Optional[int] = ..., seeds: _Optional[int] = ..., checkpoints: _Optional[int] = ..., suite: _Optional[str] = ..., start: _Optional[_Union[TrainingJob.NamedAgent, _Mapping]] = ..., opponents: _Optional[_Iterable[_Union[TrainingJob.NamedAgent, _Mapping]]] = ..., out: _Optional[bytes] = ..., resume: _Optional[bool] = ..., share: _Optional[_Union[TrainingJob.Share, _Mapping]] = ...) -> None: ...

class StartJobRequest(_message.Message):
    __slots__ = ("evaluation", "aggregate", "load_report", "find_replays", "play", "training")
    EVALUATION_FIELD_NUMBER: _ClassVar[int]
    AGGREGATE_FIELD_NUMBER: _ClassVar[int]
    LOAD_REPORT_FIELD_NUMBER: _ClassVar[int]
    FIND_REPLAYS_FIELD_NUMBER: _ClassVar[int]
    PLAY_FIELD_NUMBER: _ClassVar[int]
    TRAINING_FIELD_NUMBER: _ClassVar[int]
    evaluation: EvaluationJob
    aggregate: AggregateJob
    load_report: LoadReportJob
    find_replays: FindReplaysJob
    play: PlayJob
    training: _trainingTrainingJob
    def __init__(self, evaluation: _Optional[_Union[EvaluationJob, _Mapping]] = ..., aggregate: _Optional[_Union[AggregateJob, _Mapping]] = ..., load_report: _Optional[_Union[LoadReportJob, _Mapping]] = ..., find_replays: _Optional[_Union[FindReplaysJob, _Mapping]] = ..., play: _Optional[_Union[PlayJob, _Mapping]] = ..., training: _Optional[_Union[_trainingTrainingJob, _Mapping]] = ...) -> None: ...

class EvaluationJob(_message.Message):
    __slots__ = ("plan", "config_texts", "agents", "suite", "sweep", "tournament", "num_envs", "out", "resume", "client_plays", "send_records", "scenarios")
    PLAN_FIELD_NUMBER: _ClassVar[int]
    CONFIG_TEXTS_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    SUITE_FIELD_NUMBER: _ClassVar[int]
    SWEEP_FIELD_NUMBER: _ClassVar[int]
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    NUM_ENVS_FIELD_NUMBER: _ClassVar[int]
    OUT_FIELD_NUMBER: _ClassVar[int]
    RESUME_FIELD_NUMBER: _ClassVar[int]
    CLIENT_PLAYS_FIELD_NUMBER: _ClassVar[int]
    SEND_RECORDS_FIELD_NUMBER: _ClassVar[int]
    SCENARIOS_FIELD_NUMBER: _ClassVar[int]
    plan: Plan
    config_texts: _containers.RepeatedCompositeFieldContainer[ConfigText]
    agents: _containers.RepeatedCompositeFieldContainer[Agent]
    suite: str
    sweep: _containers.RepeatedScalarFieldContainer[str]
    tournament: bool
    num_envs: int
    out: bytes
    resume: bool
    client_plays: bool
    send_records: bool
    scenarios: _containers.RepeatedCompositeFieldContainer[ScenarioSource]
    def __init__(self, plan: _Optional[_Union[Plan, _Mapping]] = ..., config_texts: _Optional[_Iterable[_Union[ConfigText, _Mapping]]] = ..., agents: _Optional[_Iterable[_Union[Agent, _Mapping]]] = ..., suite: _Optional[str] = ..., sweep: _Optional[_Iterable[str]] = ..., tournament: _Optional[bool] = ..., num_envs: _Optional[int] = ..., out: _Optional[bytes] = ..., resume: _Optional[bool] = ..., client_plays: _Optional[bool] = ..., send_records: _Optional[bool] = ..., scenarios: _Optional[_Iterable[_Union[ScenarioSource, _Mapping]]] = ...) -> None: ...

class AggregateJob(_message.Message):
    __slots__ = ("methods", "out", "metric")
    METHODS_FIELD_NUMBER: _ClassVar[int]
    OUT_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    methods: _containers.RepeatedCompositeFieldContainer[MethodRuns]
    out: bytes
    metric: str
    def __init__(self, methods: _Optional[_Iterable[_Union[MethodRuns, _Mapping]]] = ..., out: _Optional[bytes] = ..., metric: _Optional[str] = ...) -> None: ...

class LoadReportJob(_message.Message):
    __slots__ = ("folder", "agent")
    FOLDER_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    folder: bytes
    agent: str
    def __init__(self, folder: _Optional[bytes] = ..., agent: _Optional[str] = ...) -> None: ...

class FindReplaysJob(_message.Message):
    __slots__ = ("path", "agent")
    PATH_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    path: bytes
    agent: str
    def __init__(self, path: _Optional[bytes] = ..., agent: _Optional[str] = ...) -> None: ...

class PlayJob(_message.Message):
    __slots__ = ("list", "agent", "num_envs")
    LIST_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    NUM_ENVS_FIELD_NUMBER: _ClassVar[int]
    list: EpisodeList
    agent: Agent
    num_envs: int
    def __init__(self, list: _Optional[_Union[EpisodeList, _Mapping]] = ..., agent: _Optional[_Union[Agent, _Mapping]] = ..., num_envs: _Optional[int] = ...) -> None: ...

class EpisodeList(_message.Message):
    __slots__ = ("config", "seeds", "record", "starts", "temperature")
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    RECORD_FIELD_NUMBER: _ClassVar[int]
    STARTS_FIELD_NUMBER: _ClassVar[int]
    TEMPERATURE_FIELD_NUMBER: _ClassVar[int]
    config: Config
    seeds: _containers.RepeatedScalarFieldContainer[int]
    record: bool
    starts: Starts
    temperature: float
    def __init__(self, config: _Optional[_Union[Config, _Mapping]] = ..., seeds: _Optional[_Iterable[int]] = ..., record: _Optional[bool] = ..., starts: _Optional[_Union[Starts, _Mapping]] = ..., temperature: _Optional[float] = ...) -> None: ...

class StartJobResponse(_message.Message):
    __slots__ = ("job", "lease_seconds", "answer_bytes")
    JOB_FIELD_NUMBER: _ClassVar[int]
    LEASE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    ANSWER_BYTES_FIELD_NUMBER: _ClassVar[int]
    job: str
    lease_seconds: float
    answer_bytes: int
    def __init__(self, job: _Optional[str] = ..., lease_seconds: _Optional[float] = ..., answer_bytes: _Optional[int] = ...) -> None: ...

class ContinueJobRequest(_message.Message):
    __slots__ = ("job", "sequence", "found", "episodes")
    JOB_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    FOUND_FIELD_NUMBER: _ClassVar[int]
    EPISODES_FIELD_NUMBER: _ClassVar[int]
    job: str
    sequence: int
    found: _containers.RepeatedCompositeFieldContainer[FoundFile]
    episodes: _containers.RepeatedCompositeFieldContainer[Episode]
    def __init__(self, job: _Optional[str] = ..., sequence: _Optional[int] = ..., found: _Optional[_Iterable[_Union[FoundFile, _Mapping]]] = ..., episodes: _Optional[_Iterable[_Union[Episode, _Mapping]]] = ...) -> None: ...

class JobUpdate(_message.Message):
    __slots__ = ("files", "progress", "summaries", "episodes", "trained", "trained_html", "list", "read", "play", "more_episodes", "result")
    class Progress(_message.Message):
        __slots__ = ("label", "done", "total")
        LABEL_FIELD_NUMBER: _ClassVar[int]
        DONE_FIELD_NUMBER: _ClassVar[int]
        TOTAL_FIELD_NUMBER: _ClassVar[int]
        label: str
        done: int
        total: int
        def __init__(self, label: _Optional[str] = ..., done: _Optional[int] = ..., total: _Optional[int] = ...) -> None: ...
    class Read(_message.Message):
        __slots__ = ("paths", "offset")
        PATHS_FIELD_NUMBER: _ClassVar[int]
        OFFSET_FIELD_NUMBER: _ClassVar[int]
        paths: _containers.RepeatedScalarFieldContainer[bytes]
        offset: int
        def __init__(self, paths: _Optional[_Iterable[bytes]] = ..., offset: _Optional[int] = ...) -> None: ...
    FILES_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    SUMMARIES_FIELD_NUMBER: _ClassVar[int]
    EPISODES_FIELD_NUMBER: _ClassVar[int]
    TRAINED_FIELD_NUMBER: _ClassVar[int]
    TRAINED_HTML_FIELD_NUMBER: _ClassVar[int]
    LIST_FIELD_NUMBER: _ClassVar[int]
    READ_FIELD_NUMBER: _ClassVar[int]
    PLAY_FIELD_NUMBER: _ClassVar[int]
    MORE_EPISODES_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    files: _containers.RepeatedCompositeFieldContainer[FileChange]
    progress: JobUpdate.Progress
    summaries: _containers.RepeatedCompositeFieldContainer[Summary]
    episodes: _containers.RepeatedCompositeFieldContainer[Episode]
    trained: _containers.RepeatedCompositeFieldContainer[TrainingRun]
    trained_html: _containers.RepeatedScalarFieldContainer[str]
    list: bytes
    read: JobUpdate.Read
    play: EpisodeList
    more_episodes: int
    result: JobResult
    def __init__(self, files: _Optional[_Iterable[_Union[FileChange, _Mapping]]] = ..., progress: _Optional[_Union[JobUpdate.Progress, _Mapping]] = ..., summaries: _Optional[_Iterable[_Union[Summary, _Mapping]]] = ..., episodes: _Optional[_Iterable[_Union[Episode, _Mapping]]] = ..., trained: _Optional[_Iterable[_Union[TrainingRun, _Mapping]]] = ..., trained_html: _Optional[_Iterable[str]] = ..., list: _Optional[bytes] = ..., read: _Optional[_Union[JobUpdate.Read, _Mapping]] = ..., play: _Optional[_Union[EpisodeList, _Mapping]] = ..., more_episodes: _Optional[int] = ..., result: _Optional[_Union[JobResult, _Mapping]] = ...) -> None: ...

class FileChange(_message.Message):
    __slots__ = ("path", "data", "more", "sync", "is_new", "remove")
    PATH_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    SYNC_FIELD_NUMBER: _ClassVar[int]
    IS_NEW_FIELD_NUMBER: _ClassVar[int]
    REMOVE_FIELD_NUMBER: _ClassVar[int]
    path: bytes
    data: bytes
    more: bool
    sync: bool
    is_new: bool
    remove: bool
    def __init__(self, path: _Optional[bytes] = ..., data: _Optional[bytes] = ..., more: _Optional[bool] = ..., sync: _Optional[bool] = ..., is_new: _Optional[bool] = ..., remove: _Optional[bool] = ...) -> None: ...

class FoundFile(_message.Message):
    __slots__ = ("name", "is_folder", "data", "more", "absent", "problem")
    NAME_FIELD_NUMBER: _ClassVar[int]
    IS_FOLDER_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    ABSENT_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    name: bytes
    is_folder: bool
    data: bytes
    more: bool
    absent: bool
    problem: str
    def __init__(self, name: _Optional[bytes] = ..., is_folder: _Optional[bool] = ..., data: _Optional[bytes] = ..., more: _Optional[bool] = ..., absent: _Optional[bool] = ..., problem: _Optional[str] = ...) -> None: ...

class Summary(_message.Message):
    __slots__ = ("report", "text", "name", "html")
    REPORT_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    HTML_FIELD_NUMBER: _ClassVar[int]
    report: Report
    text: str
    name: str
    html: str
    def __init__(self, report: _Optional[_Union[Report, _Mapping]] = ..., text: _Optional[str] = ..., name: _Optional[str] = ..., html: _Optional[str] = ...) -> None: ...

class JobResult(_message.Message):
    __slots__ = ("text", "aggregate", "standings", "seating", "replays", "config", "unfinished", "html")
    class UnfinishedEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: str
        def __init__(self, key: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...
    TEXT_FIELD_NUMBER: _ClassVar[int]
    AGGREGATE_FIELD_NUMBER: _ClassVar[int]
    STANDINGS_FIELD_NUMBER: _ClassVar[int]
    SEATING_FIELD_NUMBER: _ClassVar[int]
    REPLAYS_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    UNFINISHED_FIELD_NUMBER: _ClassVar[int]
    HTML_FIELD_NUMBER: _ClassVar[int]
    text: str
    aggregate: Aggregate
    standings: Standings
    seating: _containers.RepeatedScalarFieldContainer[int]
    replays: _containers.RepeatedScalarFieldContainer[bytes]
    config: Config
    unfinished: _containers.ScalarMap[int, str]
    html: str
    def __init__(self, text: _Optional[str] = ..., aggregate: _Optional[_Union[Aggregate, _Mapping]] = ..., standings: _Optional[_Union[Standings, _Mapping]] = ..., seating: _Optional[_Iterable[int]] = ..., replays: _Optional[_Iterable[bytes]] = ..., config: _Optional[_Union[Config, _Mapping]] = ..., unfinished: _Optional[_Mapping[int, str]] = ..., html: _Optional[str] = ...) -> None: ...

class Compression(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    UNCOMPRESSED: _ClassVar[Compression]
    ZSTD: _ClassVar[Compression]
UNCOMPRESSED: Compression
ZSTD: Compression

class Games(_message.Message):
    __slots__ = ("indices",)
    INDICES_FIELD_NUMBER: _ClassVar[int]
    indices: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, indices: _Optional[_Iterable[int]] = ...) -> None: ...

class Tensor(_message.Message):
    __slots__ = ("name", "data", "compression")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    COMPRESSION_FIELD_NUMBER: _ClassVar[int]
    name: str
    data: bytes
    compression: Compression
    def __init__(self, name: _Optional[str] = ..., data: _Optional[bytes] = ..., compression: _Optional[_Union[Compression, str]] = ...) -> None: ...

class CreateRequest(_message.Message):
    __slots__ = ("num_envs", "config", "config_texts", "autoreset", "compression", "shared_memory", "info_keys", "all_players", "opponents")
    NUM_ENVS_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    CONFIG_TEXTS_FIELD_NUMBER: _ClassVar[int]
    AUTORESET_FIELD_NUMBER: _ClassVar[int]
    COMPRESSION_FIELD_NUMBER: _ClassVar[int]
    SHARED_MEMORY_FIELD_NUMBER: _ClassVar[int]
    INFO_KEYS_FIELD_NUMBER: _ClassVar[int]
    ALL_PLAYERS_FIELD_NUMBER: _ClassVar[int]
    OPPONENTS_FIELD_NUMBER: _ClassVar[int]
    num_envs: int
    config: Config
    config_texts: _containers.RepeatedCompositeFieldContainer[ConfigText]
    autoreset: Autoreset
    compression: Compression
    shared_memory: bool
    info_keys: InfoKeys
    all_players: bool
    opponents: _containers.RepeatedCompositeFieldContainer[Agent]
    def __init__(self, num_envs: _Optional[int] = ..., config: _Optional[_Union[Config, _Mapping]] = ..., config_texts: _Optional[_Iterable[_Union[ConfigText, _Mapping]]] = ..., autoreset: _Optional[_Union[Autoreset, str]] = ..., compression: _Optional[_Union[Compression, str]] = ..., shared_memory: _Optional[bool] = ..., info_keys: _Optional[_Union[InfoKeys, _Mapping]] = ..., all_players: _Optional[bool] = ..., opponents: _Optional[_Iterable[_Union[Agent, _Mapping]]] = ...) -> None: ...

class InfoKeys(_message.Message):
    __slots__ = ("names",)
    NAMES_FIELD_NUMBER: _ClassVar[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, names: _Optional[_Iterable[str]] = ...) -> None: ...

class SharedLayout(_message.Message):
    __slots__ = ("buffer_bytes", "offsets", "buffers")
    BUFFER_BYTES_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    BUFFERS_FIELD_NUMBER: _ClassVar[int]
    buffer_bytes: int
    offsets: _containers.RepeatedScalarFieldContainer[int]
    buffers: int
    def __init__(self, buffer_bytes: _Optional[int] = ..., offsets: _Optional[_Iterable[int]] = ..., buffers: _Optional[int] = ...) -> None: ...

class CreateResponse(_message.Message):
    __slots__ = ("batch", "spec", "lease_seconds", "shared", "max_request_bytes")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    LEASE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    MAX_REQUEST_BYTES_FIELD_NUMBER: _ClassVar[int]
    batch: str
    spec: Spec
    lease_seconds: float
    shared: SharedLayout
    max_request_bytes: int
    def __init__(self, batch: _Optional[str] = ..., spec: _Optional[_Union[Spec, _Mapping]] = ..., lease_seconds: _Optional[float] = ..., shared: _Optional[_Union[SharedLayout, _Mapping]] = ..., max_request_bytes: _Optional[int] = ...) -> None: ...

class ResetRequest(_message.Message):
    __slots__ = ("batch", "sequence", "games", "seeds", "shared_buffer")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    SHARED_BUFFER_FIELD_NUMBER: _ClassVar[int]
    batch: str
    sequence: int
    games: Games
    seeds: _containers.RepeatedScalarFieldContainer[int]
    shared_buffer: int
    def __init__(self, batch: _Optional[str] = ..., sequence: _Optional[int] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., seeds: _Optional[_Iterable[int]] = ..., shared_buffer: _Optional[int] = ...) -> None: ...

class StepRequest(_message.Message):
    __slots__ = ("batch", "sequence", "games", "actions", "shared_buffer", "fetch_replays")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    SHARED_BUFFER_FIELD_NUMBER: _ClassVar[int]
    FETCH_REPLAYS_FIELD_NUMBER: _ClassVar[int]
    batch: str
    sequence: int
    games: Games
    actions: bytes
    shared_buffer: int
    fetch_replays: bool
    def __init__(self, batch: _Optional[str] = ..., sequence: _Optional[int] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., actions: _Optional[bytes] = ..., shared_buffer: _Optional[int] = ..., fetch_replays: _Optional[bool] = ...) -> None: ...

class RolloutRequest(_message.Message):
    __slots__ = ("batch", "sequence", "agent", "steps", "temperature", "compression")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    TEMPERATURE_FIELD_NUMBER: _ClassVar[int]
    COMPRESSION_FIELD_NUMBER: _ClassVar[int]
    batch: str
    sequence: int
    agent: Agent
    steps: int
    temperature: float
    compression: Compression
    def __init__(self, batch: _Optional[str] = ..., sequence: _Optional[int] = ..., agent: _Optional[_Union[Agent, _Mapping]] = ..., steps: _Optional[int] = ..., temperature: _Optional[float] = ..., compression: _Optional[_Union[Compression, str]] = ...) -> None: ...

class ObserveRequest(_message.Message):
    __slots__ = ("batch", "games", "shared_buffer")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    SHARED_BUFFER_FIELD_NUMBER: _ClassVar[int]
    batch: str
    games: Games
    shared_buffer: int
    def __init__(self, batch: _Optional[str] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., shared_buffer: _Optional[int] = ...) -> None: ...

class Results(_message.Message):
    __slots__ = ("tensors", "finals", "shared_buffer", "recordings", "draining", "progress", "rollout_steps", "detached_bytes")
    TENSORS_FIELD_NUMBER: _ClassVar[int]
    FINALS_FIELD_NUMBER: _ClassVar[int]
    SHARED_BUFFER_FIELD_NUMBER: _ClassVar[int]
    RECORDINGS_FIELD_NUMBER: _ClassVar[int]
    DRAINING_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    ROLLOUT_STEPS_FIELD_NUMBER: _ClassVar[int]
    DETACHED_BYTES_FIELD_NUMBER: _ClassVar[int]
    tensors: _containers.RepeatedCompositeFieldContainer[Tensor]
    finals: _containers.RepeatedCompositeFieldContainer[Tensor]
    shared_buffer: int
    recordings: Recordings
    draining: bool
    progress: Progress
    rollout_steps: int
    detached_bytes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, tensors: _Optional[_Iterable[_Union[Tensor, _Mapping]]] = ..., finals: _Optional[_Iterable[_Union[Tensor, _Mapping]]] = ..., shared_buffer: _Optional[int] = ..., recordings: _Optional[_Union[Recordings, _Mapping]] = ..., draining: _Optional[bool] = ..., progress: _Optional[_Union[Progress, _Mapping]] = ..., rollout_steps: _Optional[int] = ..., detached_bytes: _Optional[_Iterable[int]] = ...) -> None: ...

class StartListRequest(_message.Message):
    __slots__ = ("batch", "sequence", "seeds", "record", "starts")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    RECORD_FIELD_NUMBER: _ClassVar[int]
    STARTS_FIELD_NUMBER: _ClassVar[int]
    batch: str
    sequence: int
    seeds: _containers.RepeatedScalarFieldContainer[int]
    record: bool
    starts: Starts
    def __init__(self, batch: _Optional[str] = ..., sequence: _Optional[int] = ..., seeds: _Optional[_Iterable[int]] = ..., record: _Optional[bool] = ..., starts: _Optional[_Union[Starts, _Mapping]] = ...) -> None: ...

class Progress(_message.Message):
    __slots__ = ("ended", "episodes", "started", "steps", "done")
    ENDED_FIELD_NUMBER: _ClassVar[int]
    EPISODES_FIELD_NUMBER: _ClassVar[int]
    STARTED_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    ended: _containers.RepeatedCompositeFieldContainer[EpisodeRecord]
    episodes: _containers.RepeatedCompositeFieldContainer[Episode]
    started: _containers.RepeatedScalarFieldContainer[int]
    steps: int
    done: bool
    def __init__(self, ended: _Optional[_Iterable[_Union[EpisodeRecord, _Mapping]]] = ..., episodes: _Optional[_Iterable[_Union[Episode, _Mapping]]] = ..., started: _Optional[_Iterable[int]] = ..., steps: _Optional[int] = ..., done: _Optional[bool] = ...) -> None: ...

class GetStateRequest(_message.Message):
    __slots__ = ("batch", "games", "packed")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    PACKED_FIELD_NUMBER: _ClassVar[int]
    batch: str
    games: Games
    packed: bool
    def __init__(self, batch: _Optional[str] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., packed: _Optional[bool] = ...) -> None: ...

class GetStateResponse(_message.Message):
    __slots__ = ("states", "packed_states")
    STATES_FIELD_NUMBER: _ClassVar[int]
    PACKED_STATES_FIELD_NUMBER: _ClassVar[int]
    states: _containers.RepeatedCompositeFieldContainer[GameState]
    packed_states: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, states: _Optional[_Iterable[_Union[GameState, _Mapping]]] = ..., packed_states: _Optional[_Iterable[bytes]] = ...) -> None: ...

class SetStateRequest(_message.Message):
    __slots__ = ("batch", "sequence", "games", "states", "bring_reward", "packed_states")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    BRING_REWARD_FIELD_NUMBER: _ClassVar[int]
    PACKED_STATES_FIELD_NUMBER: _ClassVar[int]
    batch: str
    sequence: int
    games: Games
    states: _containers.RepeatedCompositeFieldContainer[GameState]
    bring_reward: bool
    packed_states: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, batch: _Optional[str] = ..., sequence: _Optional[int] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., states: _Optional[_Iterable[_Union[GameState, _Mapping]]] = ..., bring_reward: _Optional[bool] = ..., packed_states: _Optional[_Iterable[bytes]] = ...) -> None: ...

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

class SetOpponentsRequest(_message.Message):
    __slots__ = ("batch", "sequence", "games", "opponents")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    OPPONENTS_FIELD_NUMBER: _ClassVar[int]
    batch: str
    sequence: int
    games: Games
    opponents: _containers.RepeatedCompositeFieldContainer[Agent]
    def __init__(self, batch: _Optional[str] = ..., sequence: _Optional[int] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., opponents: _Optional[_Iterable[_Union[Agent, _Mapping]]] = ...) -> None: ...

class RenderRequest(_message.Message):
    __slots__ = ("batch", "games", "width", "height", "view", "player")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    batch: str
    games: Games
    width: int
    height: int
    view: Config.Camera.View
    player: int
    def __init__(self, batch: _Optional[str] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., view: _Optional[_Union[Config.Camera.View, str]] = ..., player: _Optional[int] = ...) -> None: ...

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
    agent: Agent
    def __init__(self, batch: _Optional[str] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., agent: _Optional[_Union[Agent, _Mapping]] = ...) -> None: ...

class Advice(_message.Message):
    __slots__ = ("actions",)
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    actions: bytes
    def __init__(self, actions: _Optional[bytes] = ...) -> None: ...

class RecordRequest(_message.Message):
    __slots__ = ("batch", "sequence", "games", "buffer_bytes")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    BUFFER_BYTES_FIELD_NUMBER: _ClassVar[int]
    batch: str
    sequence: int
    games: Games
    buffer_bytes: int
    def __init__(self, batch: _Optional[str] = ..., sequence: _Optional[int] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., buffer_bytes: _Optional[int] = ...) -> None: ...

class FetchReplaysRequest(_message.Message):
    __slots__ = ("batch", "sequence", "stop")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    batch: str
    sequence: int
    stop: bool
    def __init__(self, batch: _Optional[str] = ..., sequence: _Optional[int] = ..., stop: _Optional[bool] = ...) -> None: ...

class SaveCheckpointRequest(_message.Message):
    __slots__ = ("batch", "games", "last_sequence")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    LAST_SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    batch: str
    games: Games
    last_sequence: int
    def __init__(self, batch: _Optional[str] = ..., games: _Optional[_Union[Games, _Mapping]] = ..., last_sequence: _Optional[int] = ...) -> None: ...

class CheckpointFile(_message.Message):
    __slots__ = ("file",)
    FILE_FIELD_NUMBER: _ClassVar[int]
    file: bytes
    def __init__(self, file: _Optional[bytes] = ...) -> None: ...

class LoadCheckpointRequest(_message.Message):
    __slots__ = ("batch", "sequence", "file", "offset", "file_bytes")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    FILE_BYTES_FIELD_NUMBER: _ClassVar[int]
    batch: str
    sequence: int
    file: bytes
    offset: int
    file_bytes: int
    def __init__(self, batch: _Optional[str] = ..., sequence: _Optional[int] = ..., file: _Optional[bytes] = ..., offset: _Optional[int] = ..., file_bytes: _Optional[int] = ...) -> None: ...

class RenewRequest(_message.Message):
    __slots__ = ("batch",)
    BATCH_FIELD_NUMBER: _ClassVar[int]
    batch: str
    def __init__(self, batch: _Optional[str] = ...) -> None: ...

class StatusRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ServerStatus(_message.Message):
    __slots__ = ("version", "uptime_seconds", "threads", "simd_target", "renderers", "batches", "max_batches", "games", "max_games", "steps", "steps_per_second", "reserved_bytes", "max_reserved_bytes", "resident_bytes", "draining", "protocol_version", "hosted")
    class Hosted(_message.Message):
        __slots__ = ("number", "kind", "games", "reserved_bytes", "age_seconds")
        NUMBER_FIELD_NUMBER: _ClassVar[int]
        KIND_FIELD_NUMBER: _ClassVar[int]
        GAMES_FIELD_NUMBER: _ClassVar[int]
        RESERVED_BYTES_FIELD_NUMBER: _ClassVar[int]
        AGE_SECONDS_FIELD_NUMBER: _ClassVar[int]
        number: int
        kind: str
        games: int
        reserved_bytes: float
        age_seconds: float
        def __init__(self, number: _Optional[int] = ..., kind: _Optional[str] = ..., games: _Optional[int] = ..., reserved_bytes: _Optional[float] = ..., age_seconds: _Optional[float] = ...) -> None: ...
    VERSION_FIELD_NUMBER: _ClassVar[int]
    UPTIME_SECONDS_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    SIMD_TARGET_FIELD_NUMBER: _ClassVar[int]
    RENDERERS_FIELD_NUMBER: _ClassVar[int]
    BATCHES_FIELD_NUMBER: _ClassVar[int]
    MAX_BATCHES_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    MAX_GAMES_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    STEPS_PER_SECOND_FIELD_NUMBER: _ClassVar[int]
    RESERVED_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_RESERVED_BYTES_FIELD_NUMBER: _ClassVar[int]
    RESIDENT_BYTES_FIELD_NUMBER: _ClassVar[int]
    DRAINING_FIELD_NUMBER: _ClassVar[int]
    PROTOCOL_VERSION_FIELD_NUMBER: _ClassVar[int]
    HOSTED_FIELD_NUMBER: _ClassVar[int]
    version: str
    uptime_seconds: float
    threads: int
    simd_target: str
    renderers: _containers.RepeatedScalarFieldContainer[str]
    batches: int
    max_batches: int
    games: int
    max_games: int
    steps: float
    steps_per_second: float
    reserved_bytes: float
    max_reserved_bytes: float
    resident_bytes: float
    draining: bool
    protocol_version: int
    hosted: _containers.RepeatedCompositeFieldContainer[ServerStatus.Hosted]
    def __init__(self, version: _Optional[str] = ..., uptime_seconds: _Optional[float] = ..., threads: _Optional[int] = ..., simd_target: _Optional[str] = ..., renderers: _Optional[_Iterable[str]] = ..., batches: _Optional[int] = ..., max_batches: _Optional[int] = ..., games: _Optional[int] = ..., max_games: _Optional[int] = ..., steps: _Optional[float] = ..., steps_per_second: _Optional[float] = ..., reserved_bytes: _Optional[float] = ..., max_reserved_bytes: _Optional[float] = ..., resident_bytes: _Optional[float] = ..., draining: _Optional[bool] = ..., protocol_version: _Optional[int] = ..., hosted: _Optional[_Iterable[_Union[ServerStatus.Hosted, _Mapping]]] = ...) -> None: ...

class FreeRequest(_message.Message):
    __slots__ = ("number",)
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    number: int
    def __init__(self, number: _Optional[int] = ...) -> None: ...

class CloseRequest(_message.Message):
    __slots__ = ("batch",)
    BATCH_FIELD_NUMBER: _ClassVar[int]
    batch: str
    def __init__(self, batch: _Optional[str] = ...) -> None: ...

class Done(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Request(_message.Message):
    __slots__ = ("create", "reset", "step", "observe", "get_state", "set_state", "fork", "configure", "close", "render", "advise", "record", "fetch_replays", "save_checkpoint", "load_checkpoint", "renew", "status", "compare", "verify_replay", "seek_replay", "start_list", "rollout", "set_opponents", "start_job", "continue_job", "free", "show_replay", "probabilities", "last_chance", "take_over", "render_replay", "piece")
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
    RECORD_FIELD_NUMBER: _ClassVar[int]
    FETCH_REPLAYS_FIELD_NUMBER: _ClassVar[int]
    SAVE_CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    LOAD_CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    RENEW_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    COMPARE_FIELD_NUMBER: _ClassVar[int]
    VERIFY_REPLAY_FIELD_NUMBER: _ClassVar[int]
    SEEK_REPLAY_FIELD_NUMBER: _ClassVar[int]
    START_LIST_FIELD_NUMBER: _ClassVar[int]
    ROLLOUT_FIELD_NUMBER: _ClassVar[int]
    SET_OPPONENTS_FIELD_NUMBER: _ClassVar[int]
    START_JOB_FIELD_NUMBER: _ClassVar[int]
    CONTINUE_JOB_FIELD_NUMBER: _ClassVar[int]
    FREE_FIELD_NUMBER: _ClassVar[int]
    SHOW_REPLAY_FIELD_NUMBER: _ClassVar[int]
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    LAST_CHANCE_FIELD_NUMBER: _ClassVar[int]
    TAKE_OVER_FIELD_NUMBER: _ClassVar[int]
    RENDER_REPLAY_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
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
    record: RecordRequest
    fetch_replays: FetchReplaysRequest
    save_checkpoint: SaveCheckpointRequest
    load_checkpoint: LoadCheckpointRequest
    renew: RenewRequest
    status: StatusRequest
    compare: CompareRequest
    verify_replay: VerifyReplayRequest
    seek_replay: SeekReplayRequest
    start_list: StartListRequest
    rollout: RolloutRequest
    set_opponents: SetOpponentsRequest
    start_job: StartJobRequest
    continue_job: ContinueJobRequest
    free: FreeRequest
    show_replay: ShowReplayRequest
    probabilities: ProbabilitiesRequest
    last_chance: LastChanceRequest
    take_over: TakeOverRequest
    render_replay: RenderReplayRequest
    piece: PieceRequest
    def __init__(self, create: _Optional[_Union[CreateRequest, _Mapping]] = ..., reset: _Optional[_Union[ResetRequest, _Mapping]] = ..., step: _Optional[_Union[StepRequest, _Mapping]] = ..., observe: _Optional[_Union[ObserveRequest, _Mapping]] = ..., get_state: _Optional[_Union[GetStateRequest, _Mapping]] = ..., set_state: _Optional[_Union[SetStateRequest, _Mapping]] = ..., fork: _Optional[_Union[ForkRequest, _Mapping]] = ..., configure: _Optional[_Union[ConfigureRequest, _Mapping]] = ..., close: _Optional[_Union[CloseRequest, _Mapping]] = ..., render: _Optional[_Union[RenderRequest, _Mapping]] = ..., advise: _Optional[_Union[AdviseRequest, _Mapping]] = ..., record: _Optional[_Union[RecordRequest, _Mapping]] = ..., fetch_replays: _Optional[_Union[FetchReplaysRequest, _Mapping]] = ..., save_checkpoint: _Optional[_Union[SaveCheckpointRequest, _Mapping]] = ..., load_checkpoint: _Optional[_Union[LoadCheckpointRequest, _Mapping]] = ..., renew: _Optional[_Union[RenewRequest, _Mapping]] = ..., status: _Optional[_Union[StatusRequest, _Mapping]] = ..., compare: _Optional[_Union[CompareRequest, _Mapping]] = ..., verify_replay: _Optional[_Union[VerifyReplayRequest, _Mapping]] = ..., seek_replay: _Optional[_Union[SeekReplayRequest, _Mapping]] = ..., start_list: _Optional[_Union[StartListRequest, _Mapping]] = ..., rollout: _Optional[_Union[RolloutRequest, _Mapping]] = ..., set_opponents: _Optional[_Union[SetOpponentsRequest, _Mapping]] = ..., start_job: _Optional[_Union[StartJobRequest, _Mapping]] = ..., continue_job: _Optional[_Union[ContinueJobRequest, _Mapping]] = ..., free: _Optional[_Union[FreeRequest, _Mapping]] = ..., show_replay: _Optional[_Union[ShowReplayRequest, _Mapping]] = ..., probabilities: _Optional[_Union[ProbabilitiesRequest, _Mapping]] = ..., last_chance: _Optional[_Union[LastChanceRequest, _Mapping]] = ..., take_over: _Optional[_Union[TakeOverRequest, _Mapping]] = ..., render_replay: _Optional[_Union[RenderReplayRequest, _Mapping]] = ..., piece: _Optional[_Union[PieceRequest, _Mapping]] = ...) -> None: ...

class PieceRequest(_message.Message):
    __slots__ = ("offset", "max_bytes")
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    MAX_BYTES_FIELD_NUMBER: _ClassVar[int]
    offset: int
    max_bytes: int
    def __init__(self, offset: _Optional[int] = ..., max_bytes: _Optional[int] = ...) -> None: ...

class Piece(_message.Message):
    __slots__ = ("data", "more")
    DATA_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    more: bool
    def __init__(self, data: _Optional[bytes] = ..., more: _Optional[bool] = ...) -> None: ...

class Response(_message.Message):
    __slots__ = ("refusal", "done", "created", "results", "states", "pictures", "advice", "recordings", "checkpoint", "status", "compared", "verified", "state", "job_started", "job_update", "piece", "shown", "probabilities", "last_chance", "taken_over")
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    PICTURES_FIELD_NUMBER: _ClassVar[int]
    ADVICE_FIELD_NUMBER: _ClassVar[int]
    RECORDINGS_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    COMPARED_FIELD_NUMBER: _ClassVar[int]
    VERIFIED_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    JOB_STARTED_FIELD_NUMBER: _ClassVar[int]
    JOB_UPDATE_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    SHOWN_FIELD_NUMBER: _ClassVar[int]
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    LAST_CHANCE_FIELD_NUMBER: _ClassVar[int]
    TAKEN_OVER_FIELD_NUMBER: _ClassVar[int]
    refusal: Refusal
    done: Done
    created: CreateResponse
    results: Results
    states: GetStateResponse
    pictures: Pictures
    advice: Advice
    recordings: Recordings
    checkpoint: CheckpointFile
    status: ServerStatus
    compared: CompareResponse
    verified: VerifyReplayResponse
    state: GameState
    job_started: StartJobResponse
    job_update: JobUpdate
    piece: Piece
    shown: ShowReplayResponse
    probabilities: ProbabilitiesResponse
    last_chance: LastChanceResponse
    taken_over: TakeOverResponse
    def __init__(self, refusal: _Optional[_Union[Refusal, _Mapping]] = ..., done: _Optional[_Union[Done, _Mapping]] = ..., created: _Optional[_Union[CreateResponse, _Mapping]] = ..., results: _Optional[_Union[Results, _Mapping]] = ..., states: _Optional[_Union[GetStateResponse, _Mapping]] = ..., pictures: _Optional[_Union[Pictures, _Mapping]] = ..., advice: _Optional[_Union[Advice, _Mapping]] = ..., recordings: _Optional[_Union[Recordings, _Mapping]] = ..., checkpoint: _Optional[_Union[CheckpointFile, _Mapping]] = ..., status: _Optional[_Union[ServerStatus, _Mapping]] = ..., compared: _Optional[_Union[CompareResponse, _Mapping]] = ..., verified: _Optional[_Union[VerifyReplayResponse, _Mapping]] = ..., state: _Optional[_Union[GameState, _Mapping]] = ..., job_started: _Optional[_Union[StartJobResponse, _Mapping]] = ..., job_update: _Optional[_Union[JobUpdate, _Mapping]] = ..., piece: _Optional[_Union[Piece, _Mapping]] = ..., shown: _Optional[_Union[ShowReplayResponse, _Mapping]] = ..., probabilities: _Optional[_Union[ProbabilitiesResponse, _Mapping]] = ..., last_chance: _Optional[_Union[LastChanceResponse, _Mapping]] = ..., taken_over: _Optional[_Union[TakeOverResponse, _Mapping]] = ...) -> None: ...

class Refusal(_message.Message):
    __slots__ = ("code", "message", "no_free_stream")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    NO_FREE_STREAM_FIELD_NUMBER: _ClassVar[int]
    code: int
    message: str
    no_free_stream: bool
    def __init__(self, code: _Optional[int] = ..., message: _Optional[str] = ..., no_free_stream: _Optional[bool] = ...) -> None: ...
