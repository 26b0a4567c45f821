// The service's methods, from its descriptor. A unary call is the stream's call of the same type.

#ifndef XWORLD_RPC_TRANSPORT_METHODS_H_
#define XWORLD_RPC_TRANSPORT_METHODS_H_

#include <string>
#include <string_view>
#include <vector>

#include "google/protobuf/descriptor.h"

namespace xworld {

inline constexpr char kServiceName[] = "xworld.v1.Environment";
inline constexpr char kHealthCheckPath[] = "/grpc.health.v1.Health/Check";
inline constexpr char kHealthWatchPath[] = "/grpc.health.v1.Health/Watch";

struct UnaryMethod {
  std::string path;
  const google::protobuf::FieldDescriptor* call;   // This is a field of Request.
  const google::protobuf::FieldDescriptor* reply;  // This is a field of Response.
};

const std::vector<UnaryMethod>& UnaryMethods();

// Returns null if there is none.
const UnaryMethod* FindUnaryMethod(std::string_view path);

}  // namespace xworld

#endif  // XWORLD_RPC_TRANSPORT_METHODS_H_
