// The service's methods, from its descriptor. A unary call is the stream's call of the same type.

#ifndef XWORLD_RPC_METHODS_H_
#define XWORLD_RPC_METHODS_H_

#include <string>
#include <vector>

#include "google/protobuf/descriptor.h"

namespace xworld {

inline constexpr char kServiceName[] = "xworld.v1.Environment";
inline constexpr char kStreamPath[] = "/xworld.v1.Environment/Stream";

struct UnaryMethod {
  std::string path;
  const google::protobuf::FieldDescriptor* call;   // Of a Request.
  const google::protobuf::FieldDescriptor* reply;  // Of a Response.
};

const std::vector<UnaryMethod>& UnaryMethods();

}  // namespace xworld

#endif  // XWORLD_RPC_METHODS_H_
