// xworld view

#include "web/view/view.h"

#include <memory>
#include <string>

#include "cli/command.h"
#include "cli/output.h"

namespace xworld::cli {

Run DefineView(Flags& flags) {
  struct Options {
    std::string folder = ".";
    std::string listen = "127.0.0.1:7425";
    bool allow_onnx = false;
  };
  const auto options = std::make_shared<Options>();
  flags.Add({"folder", "DIR", "Its runs and replays are shown, at any depth"}, options->folder);
  flags.Add({"--listen", "HOST:PORT", "Where to listen, on loopback; port 0 picks one"},
            options->listen);
  flags.Add({"--allow-onnx", "", "Run the ONNX models that runs name, to explain their replays"},
            options->allow_onnx);
  return [options] {
    return web::ServeView(options->folder, options->listen, options->allow_onnx, PrintListening);
  };
}

}  // namespace xworld::cli
