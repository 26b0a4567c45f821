// The camera of pixel observations.

#ifndef XWORLD_RENDER_CAMERA_H_
#define XWORLD_RENDER_CAMERA_H_

#include "configs/config.pb.h"
#include "render/lens.h"
#include "render/scene.h"

namespace xworld::render {

using Camera = v1::Config::Camera;

// It is part of the observation's version (docs/pixels.md).
Lens ObservationLens(const Camera& camera, const Scene& scene);

}  // namespace xworld::render

#endif  // XWORLD_RENDER_CAMERA_H_
