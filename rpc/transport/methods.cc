#include "rpc/transport/methods.h"

#include <algorithm>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "rpc/service.pb.h"

namespace xworld {
namespace {

using google::protobuf::Descriptor;

const google::protobuf::FieldDescriptor* FieldOfType(const Descriptor& in, const Descriptor* type) {
  for (int i = 0; i < in.field_count(); ++i) {
    if (in.field(i)->message_type() == type) return in.field(i);
  }
  LOG(FATAL) << in.name() << " has no field for " << type->name();
}

std::vector<UnaryMethod> ListMethods() {
  const google::protobuf::ServiceDescriptor& service =
      *v1::Request::descriptor()->file()->service(0);
  std::vector<UnaryMethod> methods;
  for (int i = 0; i < service.method_count(); ++i) {
    const google::protobuf::MethodDescriptor& method = *service.method(i);
    if (method.client_streaming()) continue;
    methods.push_back({absl::StrCat("/", kServiceName, "/", method.name()),
                       FieldOfType(*v1::Request::descriptor(), method.input_type()),
                       FieldOfType(*v1::Response::descriptor(), method.output_type())});
  }
  return methods;
}

}  // namespace

const std::vector<UnaryMethod>& UnaryMethods() {
  static const auto& methods = *new std::vector(ListMethods());
  return methods;
}

const UnaryMethod* FindUnaryMethod(std::string_view path) {
  const auto found = std::ranges::find(UnaryMethods(), path, &UnaryMethod::path);
  return found == UnaryMethods().end() ? nullptr : &*found;
}

}  // namespace xworld
