#pragma once

// A chat client that keeps its own history, and sends all of it with each turn.

#include "tests/soak/simulation/witness.hpp"
#include "tests/soak/simulation/world.hpp"

namespace simulation {

class client {
public:
  client() {
    while (turns_.size() < 6) {
      take_turns();
    }
  }

  /// It never learns of a forget, so it goes on sending what was erased.
  json::array messages() const {
    json::array list;
    for (const auto& each : turns_) {
      list.push_back({{"role", each.number % 2 == 0 ? "user" : "assistant"},
                      {"content", fmt::format("{} Draft {}. The tide came in over the long grey "
                                              "sands, and the boats rose slowly with it.",
                                              marker_of(each.number), each.edits)}});
    }
    return list;
  }

  void take_turns() {
    turns_.push_back({next_number_++});
    turns_.push_back({next_number_++});
  }

  /// Edits one turn, or drops the oldest exchange. An erased turn is known only by its neighbours,
  /// so the client leaves it unedited.
  void change_history(dice& luck) {

    if (luck.one_in(3)) {
      turns_.erase(turns_.begin(), turns_.begin() + 2);
    } else if (auto& turn = turns_[luck.below(turns_.size() - 1)]; !erased_.contains(turn.number)) {
      ++turn.edits;
    }
  }

  /// The marker of a turn to erase.
  std::string choose_to_erase(dice& luck) {
    const auto number = turns_[luck.below(turns_.size() - 2)].number;
    erased_.insert(number);
    return marker_of(number);
  }

  std::vector<std::string> erased_markers() const {
    std::vector<std::string> markers;
    std::ranges::transform(erased_, std::back_inserter(markers), marker_of);
    return markers;
  }

  std::string newest_marker() const { return marker_of(next_number_ - 1); }

private:
  struct turn {
    int number = 0;
    int edits = 0;
  };

  static std::string marker_of(int number) { return fmt::format("{}turn{}x", open_mark, number); }

  std::vector<turn> turns_;
  std::set<int> erased_;
  int next_number_ = 0;
};

} // namespace simulation
