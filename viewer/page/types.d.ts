// What the scripts get from the C++ side.

/** Emscripten's module, with the functions of exports.cc. */
interface Rules {
  HEAPU8: Uint8Array<ArrayBuffer>;
  GL: {
    createContext(canvas: HTMLCanvasElement, options: object): number;
    makeContextCurrent(context: number): void;
  };
  _Buffer(size: number): number;
  _Prepare(): number;
  _Paint(
    frame: number,
    player: number,
    view: number,
    width: number,
    height: number,
    senses: number,
    maxObjects: number,
  ): void;
  _Load(): void;
  _Check(): number;
  _Describe(): number;
  _File(): number;
  _TakeOver(frame: number, player: number): number;
  _Start(seed: bigint): void;
  _Drive(steer: number, pedal: number, jump: number, boost: number): number;
  _Keep(): number;
}

declare function createRules(): Promise<Rules>;

/** From ReplayPlayer::Describe(). */
interface Description {
  seed: string;
  frames: [first: number, checked: number, last: number];
  verdict: number;
  players: [score: number, ending: number, place: number][];
  events: [kind: number, frame: number, player: number][];
}

/** This and the next five types mirror showing.proto. */
interface Explanation {
  agent: string;
  senses: number;
  max_objects: number;
  frame_skip: number;
  preferences: string;
}

interface Crash {
  last_chance_frame?: number;
  packed_rescue: string;
  first_action: number;
}

interface Shown {
  title: string;
  drivers: string[];
  player: number;
  explanation?: Explanation;
  crash?: Crash;
  why_unexplained?: string;
}

interface Size {
  width: number;
  height: number;
}

interface ServedDrive {
  replay: Shown & { packed: string };
  finished: boolean;
  problem: string;
}

interface Showing extends Size {
  replays: (Shown & { packed: string })[];
  presets: { name: string; packed: string }[];
  frame?: number;
  view: number;
  home: string;
  takes_submissions: boolean;
  needs_token: boolean;
  keeps_server_running: boolean;
  drive?: ServedDrive;
}

type Action = [steer: number, pedal: number, jump: number, boost: number];
