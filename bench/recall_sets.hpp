#pragma once

// The labelled data sets for recall, and how a reply is scored on each.

#include "bench/bench.hpp"

#include <map>

namespace memactor::bench {

/// From 0 to 1, by the name of the figure.
using recall_scores = std::vector<std::pair<std::string, double>>;

struct labelled_question {
  recall_request request;
  /// Whether weights may be fitted to it.
  bool is_for_tuning = false;
  std::function<recall_scores(const recall_reply&)> score;
  /// For a breakdown, if its set has one.
  std::string category{};
};

using question_visitor = std::function<void(labelled_question)>;

struct recall_set {
  std::string_view name;
  /// Stores the set's items, and visits each question when its bank holds what came before it.
  /// False without the data.
  bool (*run)(const runtime& memory, const question_visitor& visit);
};

bool run_locomo(const runtime& memory, const question_visitor& visit);
bool run_realmem(const runtime& memory, const question_visitor& visit);
bool run_qmsum(const runtime& memory, const question_visitor& visit);
/// Generated over LoCoMo's sessions, which `run_locomo` must have stored.
bool run_time_questions(const runtime& memory, const question_visitor& visit);

inline constexpr std::array<recall_set, 4> recall_sets{{{"LoCoMo", run_locomo},
                                                        {"RealMem", run_realmem},
                                                        {"QMSum", run_qmsum},
                                                        {"Time only", run_time_questions}}};

/// Whether a LoCoMo bank is in the half for tuning.
bool is_tuning_conversation(std::string_view bank);

/// The mean of each figure, in per cent.
class score_means {
public:
  void add(const std::string& row, double score) {
    auto& [sum, count] = rows_[row];
    sum += score;
    count += 1;
  }
  double at(const std::string& row) const {
    return 100 * rows_.at(row).first / rows_.at(row).second;
  }
  double count(const std::string& row) const { return rows_.at(row).second; }
  std::vector<std::string> rows() const {
    std::vector<std::string> names;
    for (const auto& [name, total] : rows_) {
      names.push_back(name);
    }
    return names;
  }

private:
  std::map<std::string, std::pair<double, double>> rows_;
};

} // namespace memactor::bench
