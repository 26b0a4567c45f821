#include "configs/loader.h"

#include <cmath>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/json.h"
#include "base/status.h"
#include "base/utf8.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/text_format.h"
#include "google/protobuf/util/json_util.h"

namespace xworld {
namespace {

namespace pb = google::protobuf;

constexpr size_t kMaxQuoted = 100;  // Characters of the user's text that an error repeats.

// Finds `key` in any letter case, written as frame_skip or as JSON's frameSkip.
absl::StatusOr<const pb::FieldDescriptor*> FindKey(const pb::Descriptor& type,
                                                   std::string_view key) {
  std::vector<std::string_view> keys;
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor* field = type.field(i);
    if (absl::EqualsIgnoreCase(key, field->name()) ||
        absl::EqualsIgnoreCase(key, field->json_name())) {
      return field;
    }
    keys.push_back(field->name());
  }
  return Invalid("unknown key '", key.substr(0, kMaxQuoted), "'; the keys are ",
                 absl::StrJoin(keys, ", "));
}

absl::StatusOr<const pb::EnumValueDescriptor*> FindWord(const pb::FieldDescriptor& field,
                                                        std::string_view word) {
  std::vector<std::string> words;
  for (int i = 0; i < field.enum_type()->value_count(); ++i) {
    const pb::EnumValueDescriptor* value = field.enum_type()->value(i);
    if (absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(word), value->name())) return value;
    words.push_back(absl::AsciiStrToLower(value->name()));
  }
  return Invalid(field.name(), " must be one of ", absl::StrJoin(words, ", "), ", but is '",
                 word.substr(0, kMaxQuoted), "'");
}

absl::Status ReadObject(const pb::Struct& object, pb::Message& message);

absl::Status ReadValue(const pb::Value& value, const pb::FieldDescriptor& field,
                       pb::Message& message) {
  const pb::Reflection& reflection = *message.GetReflection();
  const auto wrong = [&](std::string_view expected) {
    std::string found;
    pb::util::MessageToJsonString(value, &found).IgnoreError();
    return Invalid(field.name(), " must be ", expected, ", but is ", found.substr(0, kMaxQuoted));
  };
  const double number = value.number_value();
  switch (field.cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_MESSAGE:
      if (!value.has_struct_value()) return wrong("an object");
      return Within(field.name(),
                    ReadObject(value.struct_value(), *reflection.MutableMessage(&message, &field)));
    case pb::FieldDescriptor::CPPTYPE_ENUM: {
      if (!value.has_string_value()) return wrong("a word in quotes");
      XW_ASSIGN_OR_RETURN(const auto* word, FindWord(field, value.string_value()));
      field.is_repeated() ? reflection.AddEnum(&message, &field, word)
                          : reflection.SetEnum(&message, &field, word);
      break;
    }
    case pb::FieldDescriptor::CPPTYPE_BOOL:
      if (!value.has_bool_value()) return wrong("true or false");
      reflection.SetBool(&message, &field, value.bool_value());
      break;
    case pb::FieldDescriptor::CPPTYPE_INT32:
      if (!value.has_number_value() || number != std::trunc(number)) return wrong("a whole number");
      if (std::abs(number) > 2e9) return wrong("smaller");
      field.is_repeated() ? reflection.AddInt32(&message, &field, static_cast<int>(number))
                          : reflection.SetInt32(&message, &field, static_cast<int>(number));
      break;
    case pb::FieldDescriptor::CPPTYPE_FLOAT:
      if (!value.has_number_value()) return wrong("a number");
      field.is_repeated() ? reflection.AddFloat(&message, &field, static_cast<float>(number))
                          : reflection.SetFloat(&message, &field, static_cast<float>(number));
      break;
    default:
      if (!value.has_number_value()) return wrong("a number");
      reflection.SetDouble(&message, &field, number);
  }
  return absl::OkStatus();
}

absl::Status ReadObject(const pb::Struct& object, pb::Message& message) {
  std::set<const pb::FieldDescriptor*> seen;
  for (const auto& [key, value] : object.fields()) {
    XW_ASSIGN_OR_RETURN(const auto* field, FindKey(*message.GetDescriptor(), key));
    if (!seen.insert(field).second) return Invalid(field->name(), " is given twice");
    if (!field->is_repeated() || !value.has_list_value()) {
      XW_RETURN_IF_ERROR(ReadValue(value, *field, message));
      continue;
    }
    // A report's JSON has an empty list for each key of the physics that is at its default.
    if (value.list_value().values().empty() &&
        message.GetDescriptor() != Config::Physics::descriptor()) {
      return Invalid(field->name(), " must not be empty");
    }
    for (const pb::Value& item : value.list_value().values()) {
      XW_RETURN_IF_ERROR(ReadValue(item, *field, message));
    }
  }
  return absl::OkStatus();
}

// Goes through a Struct, since the library's own errors do not name the key at fault.
absl::StatusOr<Config> ParseJsonConfig(const std::string& text) {
  if (!absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "{")) {
    return Invalid(R"(a JSON config is one object, such as {"rivals": 3})");
  }
  pb::Struct object;
  XW_RETURN_IF_ERROR(ParseJson(text, object));
  Config config;
  XW_RETURN_IF_ERROR(ReadObject(object, config));
  return config;
}

pb::Value ValueOf(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  pb::Value value;
  if (double number = 0; absl::SimpleAtod(text, &number) && std::isfinite(number)) {
    value.set_number_value(number);
  } else if (absl::EqualsIgnoreCase(text, "true") || absl::EqualsIgnoreCase(text, "false")) {
    value.set_bool_value(absl::EqualsIgnoreCase(text, "true"));
  } else {
    value.set_string_value(AsUtf8(absl::StrReplaceAll(text, {{"\"", ""}, {"'", ""}})));
  }
  return value;
}

class FirstError : public pb::io::ErrorCollector {
 public:
  void RecordError(int line, int /*column*/, std::string_view message) override {
    status.Update(Invalid("line ", line + 1, ": ", message.substr(0, 3 * kMaxQuoted)));
  }
  absl::Status status;
};

// Lists how the schema spells each camelCase key and each enum word, by its lower case.
void ListSpellings(const pb::Descriptor& type, std::map<std::string, std::string>& spellings) {
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor& field = *type.field(i);
    spellings[absl::AsciiStrToLower(field.json_name())] = field.name();
    if (field.message_type() != nullptr) ListSpellings(*field.message_type(), spellings);
    for (int j = 0; field.enum_type() != nullptr && j < field.enum_type()->value_count(); ++j) {
      const std::string_view word = field.enum_type()->value(j)->name();
      spellings[absl::AsciiStrToLower(word)] = word;
    }
  }
}

absl::StatusOr<Config> ParseTextproto(const std::string& text) {
  // A config has no strings, so quotes can only stand around an enum's word.
  std::map<std::string, std::string> spellings = {
      {"\r\n", "\n"}, {"\r", "\n"}, {"\"", " "}, {"'", " "}};
  ListSpellings(*Config::descriptor(), spellings);
  const std::string spelt = absl::StrReplaceAll(absl::AsciiStrToLower(text), spellings);
  FirstError errors;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&errors);
  parser.AllowCaseInsensitiveField(true);
  Config config;
  if (parser.ParseFromString(spelt, &config)) return config;
  errors.status.Update(Invalid("not a textproto"));
  return errors.status;
}

absl::StatusOr<Config> ReadConfigFile(const std::string& path, const std::string& extension) {
  v1::ConfigText text;
  if (extension == ".json") {
    XW_ASSIGN_OR_RETURN(*text.mutable_json(), ReadFile(path, kMaxConfigBytes >> 20));
  } else if (extension == ".textproto" || extension == ".txtpb" || extension == ".pbtxt") {
    XW_ASSIGN_OR_RETURN(*text.mutable_textproto(), ReadFile(path, kMaxConfigBytes >> 20));
  } else {
    return Invalid("a config is a .json or .textproto file, or a preset: ", PresetNames());
  }
  // A failed export leaves an empty file, which would be a valid textproto of all the defaults.
  if (text.json().empty() && text.textproto().empty()) return Invalid("the file is empty");
  XW_ASSIGN_OR_RETURN(Config changes, ParseConfig(text));
  XW_RETURN_IF_ERROR(Resolve(changes).status());
  return changes;
}

}  // namespace

absl::Status ReadSetting(std::string_view setting, pb::Message& message) {
  const auto [key, given] = std::pair<std::string_view, std::string_view>(
      absl::StrSplit(setting, absl::MaxSplits('=', 1)));
  std::string_view text = absl::StripAsciiWhitespace(given);
  if (text.empty() || setting.size() > kMaxQuoted) {
    return Invalid("a setting is KEY=VALUE in at most ", kMaxQuoted,
                   " characters, such as physics.grip=0.5, not '", setting.substr(0, kMaxQuoted),
                   "'");
  }
  pb::Value root;
  pb::Value* value = &root;
  for (const std::string_view name : absl::StrSplit(absl::StripAsciiWhitespace(key), '.')) {
    value = &(*value->mutable_struct_value()->mutable_fields())[AsUtf8(name)];
  }
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (!absl::StrContains(text, ',')) {
    *value = ValueOf(text);
  } else {
    for (const std::string_view item : absl::StrSplit(text, ',')) {
      *value->mutable_list_value()->add_values() = ValueOf(item);
    }
  }
  return ReadObject(root.struct_value(), message);
}

absl::StatusOr<Config> ParseConfig(const v1::ConfigText& text) {
  if (text.has_preset()) return Preset(text.preset());
  if (text.has_setting()) {
    Config config;
    XW_RETURN_IF_ERROR(Within("config", ReadSetting(text.setting(), config)));
    return config;
  }
  const std::string& bytes = text.has_json() ? text.json() : text.textproto();
  if (bytes.size() > kMaxConfigBytes) return Invalid("config: the text is over the 1 MiB limit");
  return Within("config", text.has_json() ? ParseJsonConfig(DecodeText(bytes))
                                          : ParseTextproto(DecodeText(bytes)));
}

absl::StatusOr<Config> MergeConfigs(const google::protobuf::RepeatedPtrField<v1::ConfigText>& texts,
                                    const Config& config) {
  constexpr int kMaxTexts = 16;
  XW_RETURN_IF_ERROR(CheckRange("the number of config texts", texts.size(), 0, kMaxTexts));
  Config merged;
  for (const v1::ConfigText& text : texts) {
    XW_ASSIGN_OR_RETURN(const Config layer, ParseConfig(text));
    Merge(layer, merged);
  }
  Merge(config, merged);
  return merged;
}

absl::Status ApplySetting(const std::string& setting, Config& config) {
  v1::ConfigText text;
  text.set_setting(setting);
  XW_ASSIGN_OR_RETURN(const Config changes, ParseConfig(text));
  Merge(changes, config);
  return absl::OkStatus();
}

absl::StatusOr<Config> ReadConfig(const std::string& preset_or_path) {
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(preset_or_path).extension().string());
  if (extension.empty() && !absl::StrContains(preset_or_path, '/')) return Preset(preset_or_path);
  return Within(preset_or_path, ReadConfigFile(preset_or_path, extension));
}

absl::StatusOr<Config> LoadConfig(const std::string& preset_or_path) {
  XW_ASSIGN_OR_RETURN(const Config changes, ReadConfig(preset_or_path));
  return Resolve(changes);
}

}  // namespace xworld
