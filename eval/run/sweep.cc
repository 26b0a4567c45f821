#include "eval/run/sweep.h"

#include <map>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/status.h"
#include "configs/loader.h"
#include "eval/run/plan.h"

namespace xworld {
namespace {

constexpr size_t kMaxFolderNameBytes = 255;

absl::StatusOr<std::vector<v1::Setting>> ListValues(std::string_view given) {
  std::string text(given);
  std::erase_if(text, [](char letter) { return letter == '"' || letter == '\''; });
  // Blanks may stand beside the punctuation. Any others stay, and the value is then refused.
  absl::RemoveExtraAsciiWhitespace(&text);
  for (const std::string mark : {"=", ",", "[", "]"}) {
    absl::StrReplaceAll({{" " + mark, mark}}, &text);
    absl::StrReplaceAll({{mark + " ", mark}}, &text);
  }
  const size_t equals = text.find('=');
  if (equals == std::string::npos) {
    return Invalid("a sweep is KEY=VALUE,VALUE..., such as physics.grip=0.5,1, not '",
                   given.substr(0, 100), "'");
  }
  std::vector<v1::Setting> values(1);
  bool in_list = false;
  for (const char letter : text.substr(equals + 1)) {
    in_list = letter == '[' || (in_list && letter != ']');
    if (letter != ',' || in_list) {
      *values.back().mutable_value() += letter;
    } else if (values.emplace_back(); values.size() > kMaxSweepPoints) {
      break;
    }
  }
  for (v1::Setting& value : values) {
    value.set_key(text.substr(0, std::min(equals, kMaxFolderNameBytes)));
  }
  return values;
}

}  // namespace

std::string PointName(const SweepPoint& point) {
  return absl::StrJoin(point, ",", [](std::string* out, const v1::Setting& setting) {
    *out += SettingText(setting);
  });
}

std::string ConfigName(const v1::Report& report) {
  if (report.has_scenario()) {
    const bool plain = report.config_name().empty() || report.config_name() == "normal";
    return report.scenario().name() + (plain ? "" : " in " + report.config_name());
  }
  return absl::StrCat(report.config_name().empty() ? "a custom config" : report.config_name(),
                      report.point().empty() ? "" : " at ", PointName(report.point()));
}

absl::StatusOr<std::vector<SweepPoint>> SweepPoints(
    const google::protobuf::RepeatedPtrField<std::string>& sweep) {
  XW_RETURN_IF_ERROR(CheckRange("the number of swept keys", sweep.size(), 0, kMaxSweptKeys));
  std::vector<SweepPoint> points(1);
  for (const std::string& text : sweep) {
    XW_ASSIGN_OR_RETURN(const std::vector<v1::Setting> values, ListValues(text));
    if (points.size() * values.size() > kMaxSweepPoints) {
      return Invalid("with ", values[0].key(), " the sweep has more than ", kMaxSweepPoints,
                     " points");
    }
    std::vector<SweepPoint> more;
    for (const SweepPoint& earlier : points) {
      for (const v1::Setting& value : values) {
        *more.emplace_back(earlier).Add() = value;
        XW_RETURN_IF_ERROR(CheckRange("the length of a point's name", PointName(more.back()).size(),
                                      1, kMaxFolderNameBytes));
      }
    }
    points = std::move(more);
  }
  return points;
}

absl::StatusOr<std::vector<v1::Plan>> SweepPlans(
    const v1::Plan& plan, const google::protobuf::RepeatedPtrField<std::string>& sweep) {
  XW_ASSIGN_OR_RETURN(const std::vector<SweepPoint> points, SweepPoints(sweep));
  std::vector<v1::Plan> plans;
  std::map<std::string, std::string> names;  // By config.
  for (const SweepPoint& point : points) {
    v1::Plan& part = plans.emplace_back(plan);
    *part.mutable_point() = point;
    for (const v1::Setting& setting : point) {
      XW_RETURN_IF_ERROR(ApplySetting(SettingText(setting), *part.mutable_config()));
    }
    const std::string name = PointName(point);
    XW_ASSIGN_OR_RETURN(*part.mutable_config(), Resolve(part.config()));
    XW_RETURN_IF_ERROR(CheckSolo(part.config()));
    const auto [same, is_new] = names.emplace(part.config().SerializeAsString(), name);
    if (!is_new) {
      return Invalid("the sweep has one config twice: as ", same->second, " and as ", name);
    }
  }
  return plans;
}

}  // namespace xworld
