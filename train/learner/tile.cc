#include "train/learner/tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/learner/tile.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

// This is plain code, which the compiler turns into each target's vectors.
HWY_BEFORE_NAMESPACE();
namespace xworld::learner::HWY_NAMESPACE {
namespace {

void Combine(std::span<const Input> inputs, const Lanes* HWY_RESTRICT x, Lanes* HWY_RESTRICT out) {
  for (const Input input : inputs) {
    for (int i = 0; i < kTile; ++i) {
      const float sum =
          input.first_weight * x[input.first][i] + input.second_weight * x[input.second][i];
      (*out)[i] = (sum - input.mean) * input.scale;
    }
    ++out;
  }
}

// Turns a pair of neurons into their even and odd parts, or those back.
HWY_INLINE void SumAndDifference(Lanes& HWY_RESTRICT a, Lanes& HWY_RESTRICT b, float factor) {
  for (int i = 0; i < kTile; ++i) {
    const float sum = a[i] + b[i];
    b[i] = (a[i] - b[i]) * factor;
    a[i] = sum * factor;
  }
}

void ActivateTile(Activation activation, bool mirror, std::span<Lanes> values) {
  const size_t pairs = mirror ? values.size() / 2 : 0;
  for (size_t n = 0; n < pairs; ++n) SumAndDifference(values[n], values[pairs + n], 1);
  Activate(activation, {values[0].data(), values.size() * kTile});
  for (size_t n = 0; n < pairs; ++n) SumAndDifference(values[n], values[pairs + n], 0.5f);
}

HWY_INLINE void TimesSlope(Activation activation, const Lanes& HWY_RESTRICT activated,
                           Lanes& HWY_RESTRICT gradient) {
  if (activation == Activation::kTanh) {
    for (int i = 0; i < kTile; ++i) gradient[i] *= 1 - activated[i] * activated[i];
  } else {
    for (int i = 0; i < kTile; ++i) gradient[i] *= static_cast<float>(activated[i] > 0);
  }
}

void Deactivate(Activation activation, bool mirror, std::span<const Lanes> values,
                Lanes* gradient) {
  if (!mirror) {
    for (size_t n = 0; n < values.size(); ++n) TimesSlope(activation, values[n], gradient[n]);
    return;
  }
  for (size_t n = 0, pairs = values.size() / 2; n < pairs; ++n) {
    Lanes neuron = values[n];
    Lanes twin = values[pairs + n];
    SumAndDifference(neuron, twin, 1);
    SumAndDifference(gradient[n], gradient[pairs + n], 0.5f);
    TimesSlope(activation, neuron, gradient[n]);
    TimesSlope(activation, twin, gradient[pairs + n]);
    SumAndDifference(gradient[n], gradient[pairs + n], 1);
  }
}

HWY_INLINE Outputs OutputsOf(const Lanes* outputs, int lane) {
  Outputs out;
  for (int n = 0; n < kOutputCount; ++n) out[n] = outputs[n][lane];
  return out;
}

template <typename Driving>
void DecideAs(const Lanes* HWY_RESTRICT outputs, uint64_t dice, Decisions& HWY_RESTRICT decisions) {
  for (int i = 0; i < kTile; ++i) {
    const Policy<Driving> policy(OutputsOf(outputs, i));
    const Action action = policy.Draw(dice + 2 * kGoldenGamma * i);
    decisions.steer[i] = action.steer;
    decisions.pedal[i] = action.pedal;
    decisions.jump[i] = action.jump;
    decisions.boost[i] = action.boost;
    decisions.log_prob[i] = policy.LogProb(action);
    decisions.value[i] = outputs[kValue][i];
  }
}

void Decide(bool continuous, const Lanes* outputs, uint64_t dice, Decisions& decisions) {
  (continuous ? DecideAs<ContinuousDriving> : DecideAs<DiscreteDriving>)(outputs, dice, decisions);
}

template <typename Driving>
void DifferentiateAs(const Lanes* HWY_RESTRICT outputs, const Samples& HWY_RESTRICT samples,
                     LossWeights weights, Lanes* HWY_RESTRICT gradient,
                     LossTotals& HWY_RESTRICT totals) {
  const Decisions& taken = samples.taken;
  for (int i = 0; i < kTile; ++i) {
    const Sample sample = {
        .action = {taken.steer[i], taken.pedal[i], taken.jump[i], taken.boost[i]},
        .old_log_prob = taken.log_prob[i],
        .advantage = samples.advantage[i],
        .value_target = samples.value_target[i]};
    const Loss loss = PpoLoss<Driving>(OutputsOf(outputs, i), sample, weights);
    const float weight = samples.weight[i];
    for (int n = 0; n < kOutputCount; ++n) gradient[n][i] = weight * loss.gradient[n];
    totals.entropy[i] += weight * loss.entropy;
    totals.value_error[i] += weight * loss.value_error;
    totals.kl[i] += weight * loss.kl;
  }
}

void Differentiate(bool continuous, const Lanes* outputs, const Samples& samples,
                   LossWeights weights, Lanes* gradient, LossTotals& totals) {
  (continuous ? DifferentiateAs<ContinuousDriving>
              : DifferentiateAs<DiscreteDriving>)(outputs, samples, weights, gradient, totals);
}

TileKernels ListTileKernels() { return {Combine, ActivateTile, Deactivate, Decide, Differentiate}; }

}  // namespace
}  // namespace xworld::learner::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xworld::learner {

HWY_EXPORT(ListTileKernels);

TileKernels ChosenTileKernels() { return HWY_DYNAMIC_DISPATCH(ListTileKernels)(); }

}  // namespace xworld::learner
#endif  // HWY_ONCE
