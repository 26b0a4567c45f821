#include "eval/report/curve_files.h"

#include <array>
#include <optional>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "env/batch/timestep.h"
#include "eval/tensorboard.pb.h"

namespace xworld {
namespace {

// Calls body(name, value) for each field, where the value is absent if the point lacks it.
void ForEachFigure(const v1::CurvePoint& point, const auto& body) {
  const google::protobuf::Reflection& reflection = *v1::CurvePoint::GetReflection();
  for (int i = 0; i < v1::CurvePoint::descriptor()->field_count(); ++i) {
    const google::protobuf::FieldDescriptor* field = v1::CurvePoint::descriptor()->field(i);
    const double value = field->cpp_type() == google::protobuf::FieldDescriptor::CPPTYPE_INT64
                             ? static_cast<double>(reflection.GetInt64(point, field))
                             : reflection.GetDouble(point, field);
    const bool absent = field->has_presence() && !reflection.HasField(point, field);
    body(field->name(), absent ? std::nullopt : std::optional(value));
  }
}

// TensorFlow's records have a length and then the data, each with a CRC-32C that is masked so.
void AppendChecked(std::string_view bytes, std::string& file) {
  const auto crc = static_cast<uint32_t>(absl::ComputeCrc32c(bytes));
  absl::StrAppend(&file, bytes, AsBytes(std::array{std::rotr(crc, 15) + 0xA282EAD8U}));
}

void AppendRecord(const tensorboard::Event& event, std::string& file) {
  const std::string data = event.SerializeAsString();
  AppendChecked(AsBytes(std::array{uint64_t{data.size()}}), file);
  AppendChecked(data, file);
}

}  // namespace

std::string CurveCsv(const v1::TrainingRun& run) {
  std::string csv;
  ForEachFigure({},
                [&](std::string_view name, auto /*value*/) { absl::StrAppend(&csv, name, ","); });
  csv.back() = '\n';
  for (const v1::CurvePoint& point : run.curve()) {
    ForEachFigure(point, [&](std::string_view /*name*/, std::optional<double> value) {
      csv += value ? absl::StrFormat("%.15g,", *value) : ",";
    });
    csv.back() = '\n';
  }
  return csv;
}

std::string CurveEvents(const v1::TrainingRun& run, int first) {
  const double began = absl::ToDoubleSeconds(absl::Now() - absl::UnixEpoch()) - run.seconds();
  std::string file;
  tensorboard::Event event;
  event.set_wall_time(began);
  event.set_file_version("brain.Event:2");
  AppendRecord(event, file);
  for (int i = first; i < run.curve_size(); ++i) {
    event.Clear();
    event.set_wall_time(began + run.curve(i).seconds());
    event.set_step(run.curve(i).steps());
    ForEachFigure(run.curve(i), [&](std::string_view name, std::optional<double> figure) {
      if (!figure || name == "steps") return;
      tensorboard::Event::Value& value = *event.mutable_summary()->add_value();
      value.set_tag(name);
      value.set_simple_value(static_cast<float>(*figure));
    });
    AppendRecord(event, file);
  }
  return file;
}

}  // namespace xworld
