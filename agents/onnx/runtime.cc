#include "agents/onnx/runtime.h"

#include <dlfcn.h>
#include <onnxruntime/core/session/onnxruntime_c_api.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/status.h"

namespace xworld::onnx {
namespace {

// This is the version of ONNX Runtime 1.20, so later functions must not be called.
constexpr uint32_t kApiVersion = 20;

const OrtApi* api = nullptr;
OrtEnv* environment = nullptr;
OrtAllocator* allocator = nullptr;
const OrtMemoryInfo* in_memory = nullptr;

// They are in the order of Type.
constexpr std::array kElements = {
    ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,  ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,  ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL};

absl::Status Check(OrtStatus* status) {
  if (status == nullptr) return absl::OkStatus();
  absl::Status error = Invalid("ONNX Runtime says: ", api->GetErrorMessage(status));
  api->ReleaseStatus(status);
  return error;
}

#define XW_ORT(call) XW_RETURN_IF_ERROR(Check(api->call))

// Releases `info`. What is no tensor gets the type kOther.
absl::StatusOr<Tensor> WithoutData(OrtTypeInfo* info, std::string name) {
  const std::shared_ptr<OrtTypeInfo> owner(info, api->ReleaseTypeInfo);
  const OrtTensorTypeAndShapeInfo* about = nullptr;
  if (info != nullptr) XW_ORT(CastTypeInfoToTensorInfo(info, &about));
  if (about == nullptr) return Tensor{.name = std::move(name)};
  ONNXTensorElementDataType type;
  size_t rank = 0;
  XW_ORT(GetTensorElementType(about, &type));
  XW_ORT(GetDimensionsCount(about, &rank));
  const auto* element = std::ranges::find(kElements, type);
  Tensor tensor = {.name = std::move(name),
                   .type = static_cast<Type>(element - kElements.begin()),
                   .shape = std::vector<int64_t>(rank)};
  XW_ORT(GetDimensions(about, tensor.shape.data(), rank));
  return tensor;
}

std::string TakeName(char* name) {
  std::string taken = name;
  allocator->Free(allocator, name);
  return taken;
}

absl::StatusOr<Tensor> Read(OrtValue* value, const std::string& name) {
  OrtTypeInfo* info = nullptr;
  XW_ORT(GetTypeInfo(value, &info));
  XW_ASSIGN_OR_RETURN(Tensor tensor, WithoutData(info, name));
  if (tensor.type == Type::kOther) return tensor;
  const size_t bytes = ElementBytes(tensor.type) * Elements(tensor.shape);
  void* data = nullptr;
  XW_ORT(GetTensorMutableData(value, &data));
  if (bytes > 0) tensor.data.assign(static_cast<const char*>(data), bytes);
  return tensor;
}

}  // namespace

absl::StatusOr<std::string> LoadRuntime() {
  const char* chosen = std::getenv("XWORLD_ONNXRUNTIME");
  void* library = dlopen(chosen != nullptr && *chosen != '\0' ? chosen : "libonnxruntime.so.1",
                         RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "OrtGetApiBase") : nullptr;
  if (entry == nullptr) {
    return absl::FailedPreconditionError(absl::StrCat("the server has no ONNX Runtime (", dlerror(),
                                                      "); pip install \"xworld[onnx]\" there"));
  }
  const OrtApiBase* base = reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
  api = base->GetApi(kApiVersion);
  if (api == nullptr) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the server's ONNX Runtime is ", base->GetVersionString(), ", but 1.20 is needed"));
  }
  XW_ORT(CreateEnv(ORT_LOGGING_LEVEL_FATAL, "xworld", &environment));
  XW_ORT(DisableTelemetryEvents(environment));
  XW_ORT(GetAllocatorWithDefaultOptions(&allocator));
  XW_ORT(AllocatorGetInfo(allocator, &in_memory));
  return base->GetVersionString();
}

absl::StatusOr<Session> Session::Open(std::string_view model) {
  OrtSessionOptions* options = nullptr;
  XW_ORT(CreateSessionOptions(&options));
  const std::shared_ptr<OrtSessionOptions> owner(options, api->ReleaseSessionOptions);
  XW_ORT(SetIntraOpNumThreads(options, 1));
  XW_ORT(DisableCpuMemArena(options));  // It would take memory in ever larger blocks.
  XW_ORT(AddSessionConfigEntry(options, "session.load_model_format", "ONNX"));
  OrtSession* opened = nullptr;
  XW_ORT(CreateSessionFromArray(environment, model.data(), model.size(), options, &opened));
  Session session;
  session.session_.reset(opened, api->ReleaseSession);
  size_t count = 0;
  char* name = nullptr;
  XW_ORT(SessionGetInputCount(opened, &count));
  for (size_t i = 0; i < count; ++i) {
    OrtTypeInfo* info = nullptr;
    XW_ORT(SessionGetInputName(opened, i, allocator, &name));
    XW_ORT(SessionGetInputTypeInfo(opened, i, &info));
    XW_ASSIGN_OR_RETURN(session.inputs_.emplace_back(), WithoutData(info, TakeName(name)));
  }
  XW_ORT(SessionGetOutputCount(opened, &count));
  for (size_t i = 0; i < count; ++i) {
    XW_ORT(SessionGetOutputName(opened, i, allocator, &name));
    session.outputs_.push_back(TakeName(name));
  }
  return session;
}

absl::StatusOr<std::vector<Tensor>> Session::Run(std::span<Tensor> inputs,
                                                 std::span<const std::string> outputs) const {
  std::vector<std::shared_ptr<OrtValue>> owners;
  std::vector<const char*> names;
  std::vector<OrtValue*> values;
  for (Tensor& input : inputs) {
    names.push_back(input.name.c_str());
    XW_ORT(CreateTensorWithDataAsOrtValue(
        in_memory, input.data.data(), input.data.size(), input.shape.data(), input.shape.size(),
        kElements[static_cast<int>(input.type)], &values.emplace_back()));
    owners.emplace_back(values.back(), api->ReleaseValue);
  }
  for (const std::string& output : outputs) names.push_back(output.c_str());
  std::vector<OrtValue*> results(outputs.size());
  alarm(kSecondsPerRun);
  XW_ORT(Run(session_.get(), nullptr, names.data(), values.data(), inputs.size(),
             &names[inputs.size()], outputs.size(), results.data()));
  for (OrtValue* result : results) owners.emplace_back(result, api->ReleaseValue);
  std::vector<Tensor> tensors;
  for (size_t i = 0; i < outputs.size(); ++i) {
    XW_ASSIGN_OR_RETURN(tensors.emplace_back(), Read(results[i], outputs[i]));
  }
  return tensors;
}

}  // namespace xworld::onnx
