// The numbers of rules version 0 (docs/rules.md). Lengths are in fm and times in frames (f).

#ifndef XWORLD_ENV_RULES_CONSTANTS_H_
#define XWORLD_ENV_RULES_CONSTANTS_H_

namespace xworld {

inline constexpr int kFramesPerSecond = 60;
inline constexpr float kGravity = 0.01f;  // fm/f^2
inline constexpr float kSeaLevel = -19;   // fm; the road's top is 0

// The origin of z moves to the leader when it is this far away.
inline constexpr float kOriginLeash = 256;  // fm

// Road.
inline constexpr float kRoadHalfWidth = 16;  // fm
inline constexpr float kSlabLength = 16;     // fm
inline constexpr float kSlabThickness = 2;   // fm
inline constexpr float kHorizon = 384;       // fm; how far from the leader things exist
inline constexpr int kWindowSlabs = 48;
inline constexpr float kDurability = 1000;
inline constexpr float kStrongDurability = 3000;
inline constexpr int kStrongSlabPeriod = 3;
inline constexpr int kShakeFrames = 60;        // f that a broken slab still carries
inline constexpr float kMeetHighest = 0.001f;  // fm; underside after the move
inline constexpr float kMeetLowest = -2.001f;  // fm; underside before the move

// Cars.
inline constexpr int kMaxCars = 8;
inline constexpr float kCarRadius = 1;           // fm
inline constexpr float kSteerGain = 0.01f;       // rad/f^2
inline constexpr float kShakeGain = 0.01f;       // rad/f^2 for each fm/f
inline constexpr float kYawKept = 0.5f;          // share a frame
inline constexpr float kForwardKept = 0.99f;     // share a frame
inline constexpr float kThrottle = 0.04f;        // fm/f^2
inline constexpr float kBrake = 0.1f;            // fm/f^2
inline constexpr float kGripDry = 0.5f;          // share of the lateral speed lost in a frame
inline constexpr float kGripWet = 0.1f;          // likewise
inline constexpr float kBoostThrust = 0.04f;     // fm/f^2
inline constexpr float kBoostFade = 0.02f;       // share of the first thrust, a frame
inline constexpr int kBoostFrames = 50;          // f
inline constexpr int kBoostPeriod = 304;         // f
inline constexpr float kJumpSpeed = 0.3f;        // fm/f
inline constexpr float kSoftestLanding = 0.01f;  // fm/f; gentler ones cost nothing
inline constexpr float kLandingLoss = 0.3f;      // share for each fm/f of impact

// Meteors.
inline constexpr int kMaxMeteors = 48;
inline constexpr float kMeteorRadius = 2;         // fm
inline constexpr float kSpawnHalfWidth = 24;      // fm
inline constexpr float kSpawnHeight = 107;        // fm
inline constexpr float kSpawnLeadFrames = 138.5;  // f
inline constexpr float kSpawnLead = 224;          // fm
inline constexpr float kSpawnMaxVx = 0.1f;        // fm/f
inline constexpr float kSpawnMaxDescent = 1;      // fm/f
inline constexpr float kSpawnMaxVz = 0.5f;        // fm/f
inline constexpr float kDamagePerImpact = 500;    // for each fm/f
inline constexpr float kExtraDamageFactor = 3;
inline constexpr float kMeteorBounce = 0.2f;  // share of the impact
inline constexpr float kMeteorKept = 0.99f;   // share of horizontal speed
inline constexpr int kScorePerIntervalStep = 5000;

// Contact.
inline constexpr float kCarReach = 2 * kCarRadius;                 // fm between centres
inline constexpr float kMeteorReach = kCarRadius + kMeteorRadius;  // fm between centres
inline constexpr float kCarPush = 0.01f;                           // fm
inline constexpr float kMeteorPush = 0.03f;                        // fm
inline constexpr float kContactLift = 0.16f;                       // fm/f
inline constexpr float kMaxLiftedVy = 0.6f;                        // fm/f
inline constexpr int kBlameFrames = 240;  // f for which a contact explains a splash

// Rivals.
inline constexpr float kRivalLaneHalfWidth = 14;  // fm
inline constexpr float kRivalMinCruise = 2;       // fm/f
inline constexpr float kRivalMaxCruise = 3.2f;    // fm/f
inline constexpr float kRivalStartGap = 48;       // fm
inline constexpr float kRivalReappearGap = 368;   // fm
inline constexpr float kRivalLaneGain = 0.03f;    // 1/f
inline constexpr float kRivalDriftGain = 0.5f;
inline constexpr float kRivalMaxAim = 0.4f;       // rad
inline constexpr float kRivalSteerGain = 25;      // 1/rad
inline constexpr float kRivalYawLead = 2;         // f
inline constexpr float kRivalSpinHeading = 0.8f;  // rad; beyond it a rival brakes
inline constexpr float kTopSpeed = 4;             // fm/f at full throttle

// Races.
inline constexpr int kMaxPlayers = kMaxCars;
inline constexpr float kGridAcross = 4;  // fm between neighbouring slots
inline constexpr float kGridAlong = 16;  // fm

// Weather.
inline constexpr int kScorePerWeather = 10000;

}  // namespace xworld

#endif  // XWORLD_ENV_RULES_CONSTANTS_H_
