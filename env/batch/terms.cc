#include "env/batch/terms.h"

#include "env/rules/endings.h"

namespace xworld {

TermTally TermTally::StartOf(const Game& game, int p) {
  const Player& player = game.players[p];
  return {.start_frame = static_cast<double>(game.frame),
          .start_score = player.score,
          .start_contacts = static_cast<double>(player.contacts),
          .was_running = static_cast<double>(player.Running())};
}

v1::Totals TermTally::Export(const Standing& now, int players, const Terms& cost) const {
  const bool has_ended = was_running != 0 && now.ending != Ending::kRunning;
  std::array<double, kTermCount> terms = {
      now.score - start_score, now.contacts - start_contacts,
      static_cast<double>(has_ended && now.ending != Ending::kTimeLimit),
      has_ended ? PlaceWorth(now.record.place, players) : 0};
  std::ranges::copy(counted, terms.begin() + kFirstCounted);
  v1::Totals totals;
  for (int term = 0; term < kTermCount; ++term) {
    SetTotal(term, terms[term], totals);
    totals.set_cost(totals.cost() + cost[term] * terms[term]);
  }
  return totals;
}

std::string_view TotalName(int index) { return v1::Totals::descriptor()->field(index)->name(); }

double TotalOf(const v1::Totals& totals, int index) {
  return v1::Totals::GetReflection()->GetDouble(totals, v1::Totals::descriptor()->field(index));
}

void SetTotal(int index, double value, v1::Totals& totals) {
  v1::Totals::GetReflection()->SetDouble(&totals, v1::Totals::descriptor()->field(index), value);
}

}  // namespace xworld
