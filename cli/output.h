// What the subcommands print.

#ifndef XWORLD_CLI_OUTPUT_H_
#define XWORLD_CLI_OUTPUT_H_

#include <iostream>
#include <string>

#include "base/json.h"
#include "base/utf8.h"
#include "google/protobuf/message.h"

namespace xworld::cli {

// Takes over a stream for good, so that no name or path in it reaches a terminal as a control code.
class PrintableOutput final : public std::streambuf {
 public:
  explicit PrintableOutput(std::ostream& stream) : sink_(stream.rdbuf(this)) {}

 protected:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    const std::string text = Printable({bytes, static_cast<size_t>(count)}, "\n\t");
    return sink_->sputn(text.data(), std::ssize(text)) == std::ssize(text) ? count : 0;
  }

  int overflow(int letter) override {
    const char byte = static_cast<char>(letter);
    return xsputn(&byte, 1) == 1 ? letter : traits_type::eof();
  }

  int sync() override { return sink_->pubsync(); }

 private:
  std::streambuf* sink_;
};

inline void PrintJson(const google::protobuf::Message& message) { std::cout << ToJson(message); }

inline void PrintListening(const std::string& address) {
  std::cout << "listening on " << address << "\n" << std::flush;
}

}  // namespace xworld::cli

#endif  // XWORLD_CLI_OUTPUT_H_
