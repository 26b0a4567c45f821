#include "eval/run/written_state.h"

#include <algorithm>
#include <map>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "base/utf8.h"
#include "google/protobuf/io/tokenizer.h"

namespace xworld {
namespace {

namespace pb = google::protobuf;
using Spellings = std::map<std::string, std::string>;

// Lists how the schema spells each camelCase key and each enum word, by its lower case.
Spellings SpellingsOf(const pb::Descriptor& type) {
  Spellings spellings;
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor& field = *type.field(i);
    spellings[absl::AsciiStrToLower(field.json_name())] = field.name();
    if (field.message_type() != nullptr) spellings.merge(SpellingsOf(*field.message_type()));
    for (int j = 0; field.enum_type() != nullptr && j < field.enum_type()->value_count(); ++j) {
      const std::string_view word = field.enum_type()->value(j)->name();
      spellings[absl::AsciiStrToLower(word)] = word;
    }
  }
  return spellings;
}

std::string Respell(std::string_view text) {
  static const Spellings& spellings = *new Spellings(SpellingsOf(*v1::GameState::descriptor()));
  const auto in_word = [](char letter) { return absl::ascii_isalnum(letter) || letter == '_'; };
  std::string spelt;
  for (const auto* end = text.begin(); end != text.end();) {
    const auto* start = std::find_if(end, text.end(), absl::ascii_isalpha);
    spelt.append(end, start);
    end = std::find_if_not(start, text.end(), in_word);
    const std::string word = absl::AsciiStrToLower({start, end});
    const auto known = spellings.find(word);
    spelt += known == spellings.end() ? word : known->second;
  }
  return spelt;
}

struct Errors : pb::io::ErrorCollector {
  void RecordError(int line, int /*column*/, std::string_view message) override {
    first.Update(Invalid("line ", line + 1, ": ", Printable(message.substr(0, 300))));
  }
  absl::Status first;
};

}  // namespace

// A state has no strings. So JSON without its quotes and its outer braces is a textproto, whose
// parser knows the lines.
absl::Status WrittenState::Parse(std::string_view file, bool json) {
  std::string text = absl::StrReplaceAll(DecodeText(file),
                                         {{"\r\n", "\n"}, {"\r", "\n"}, {"\"", " "}, {"'", " "}});
  const std::string_view content = absl::StripAsciiWhitespace(text);
  if (content.empty()) return Invalid("the file is empty");
  if (json) {
    if (!content.starts_with('{') || !content.ends_with('}')) {
      return Invalid(R"(a JSON scenario is one whole object, such as {"cars": [{"heading": 1}]})");
    }
    text[text.find('{')] = text[text.rfind('}')] = ' ';
  }
  // Many tools write whole numbers so.
  absl::StrReplaceAll({{".0,", ","}, {".0}", "}"}, {".0]", "]"}, {".0 ", " "}, {".0\n", "\n"}},
                      &text);
  Errors errors;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&errors);
  parser.WriteLocationsTo(&places_);
  if (!parser.ParseFromString(Respell(text), &state_)) {
    errors.first.Update(Invalid("it is no state"));
  }
  return errors.first;
}

absl::Status WrittenState::Locate(const absl::Status& status) const {
  const std::vector<std::string> words =
      absl::StrSplit(status.message(), absl::ByAnyChar(" :,.[]"), absl::SkipEmpty());
  const pb::Descriptor* type = v1::GameState::descriptor();
  const pb::TextFormat::ParseInfoTree* places = &places_;
  int line = -1;
  for (size_t i = 0; i + 1 < words.size() && words[i] != "must" && places != nullptr; ++i) {
    const pb::FieldDescriptor* field = type->FindFieldByName(words[i]);
    if (field == nullptr) continue;
    int index = -1;
    if (field->is_repeated() && !absl::SimpleAtoi(words[i + 1], &index)) index = 0;
    int found = places->GetLocation(field, index).line;
    type = field->message_type();
    places = places->GetTreeForNested(field, index);
    // An entry of a list in brackets has no place of its own, but its fields have.
    for (int j = 0; found < 0 && places != nullptr && j < type->field_count(); ++j) {
      found = places->GetLocation(type->field(j), type->field(j)->is_repeated() ? 0 : -1).line;
    }
    line = std::max(line, found);
  }
  return line < 0 ? status : Within(absl::StrCat("line ", line + 1), status);
}

}  // namespace xworld
