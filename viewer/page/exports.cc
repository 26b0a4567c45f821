// The WebAssembly module's functions, which screen.js calls. An instance has one replay and canvas.

#include <memory>
#include <string>
#include <utility>

#include "render/gl/program.h"
#include "render/picture/brush.h"
#include "viewer/page/replay_player.h"
#include "viewer/page/sight.h"

extern "C" void* emscripten_webgl_get_proc_address(const char* name);

#define XW_EXPORT extern "C" [[gnu::used, gnu::visibility("default")]]

namespace xworld::page {
namespace {

constexpr char kDialect[] = "#version 300 es\nprecision highp float;\nprecision highp int;\n";

render::Gl gl;
std::unique_ptr<render::Brush> brush;
std::unique_ptr<ReplayPlayer> replay_player;
std::string buffer;  // Bytes on their way in or out.

size_t Send(std::string bytes) { return (buffer = std::move(bytes)).size(); }

}  // namespace

// Makes room for bytes to come in, or finds those that a function has returned the number of.
XW_EXPORT char* Buffer(size_t size) {
  buffer.resize(size);
  return buffer.data();
}

// For the current WebGL context. Sends what the driver says if it refuses a shader.
XW_EXPORT size_t Prepare() {
#define XW_FIND(Name) \
  gl.Name = reinterpret_cast<decltype(gl.Name)>(emscripten_webgl_get_proc_address("gl" #Name));
  XW_GL_FUNCTIONS(XW_FIND)
#undef XW_FIND
  std::string log;
  bool refused = false;
  brush = std::make_unique<render::Brush>(gl, render::Brush::Use::kShown);
  brush->Prepare([&](const char* common, const char* vertex, const char* fragment) {
    const GLuint program = render::LinkProgram(gl, kDialect, common, vertex, fragment, log);
    refused |= program == 0;
    return program;
  });
  return Send(refused ? "a shader is refused: " + log : "");
}

XW_EXPORT void Paint(int frame, int player, render::View view, int width, int height, Senses senses,
                     int max_objects) {
  render::Scene scene = replay_player->SceneAt(frame, player);
  if (senses != Senses::kUnexplained) scene.pressed.reset();  // The panel has the coming action.
  brush->Paint(scene, {width, height, view}, [&](const render::Lens& lens, render::Mesh& mesh) {
    AddSight(replay_player->GameAt(frame), player, senses, max_objects, lens, mesh);
  });
}

XW_EXPORT void Load() {
  replay_player = std::make_unique<ReplayPlayer>(PackedReplay::Unpack(buffer));
}
XW_EXPORT bool Check() { return replay_player->Check(); }
XW_EXPORT size_t Describe() { return Send(replay_player->Describe()); }
XW_EXPORT size_t File() { return Send(replay_player->file()); }
XW_EXPORT bool TakeOver(int frame, int player) { return replay_player->TakeOver(frame, player); }
XW_EXPORT void Start(uint64_t seed) { replay_player->Start(seed); }

// The arguments are those of a continuous action.
XW_EXPORT bool Drive(float steer, float pedal, float jump, float boost) {
  const float action[] = {steer, pedal, jump, boost};
  return replay_player->Drive(ContinuousControls(action));
}

XW_EXPORT size_t Keep() { return Send(replay_player->Keep().Pack()); }

}  // namespace xworld::page
