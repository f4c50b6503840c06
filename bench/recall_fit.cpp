// Fits the ranking's weights on the tuning parts of the labelled sets, one weight at a time.

#include "bench/recall_sets.hpp"
#include "bench/trial_models.hpp"
#include "core/recall/recall.hpp"
#include "core/recall/weights.hpp"
#include "persistence/replay.hpp"

namespace memactor::bench {
namespace {

using detail::ranking_weights;

/// A weight changes only for a gain of so many points in the mean, so that noise moves none.
constexpr double min_gain = 0.06;
/// Each pass over the weights multiplies or divides them by one of these.
constexpr std::array step_factors{1.8, 1.35};
constexpr std::size_t fitting_threads = 2;

#define WEIGHT(name)                                                                               \
  std::pair { #name, &ranking_weights::name }
constexpr std::array word_weights{WEIGHT(crowding),
                                  WEIGHT(across_exchanges),
                                  WEIGHT(length_penalty),
                                  WEIGHT(conversing),
                                  WEIGHT(names),
                                  WEIGHT(share_forward),
                                  WEIGHT(share_back),
                                  WEIGHT(share_to_answer),
                                  WEIGHT(share_in_exchange),

                                  WEIGHT(echo),
                                  WEIGHT(session),
                                  WEIGHT(session_saturation),
                                  WEIGHT(session_length_penalty),
                                  WEIGHT(stretch),
                                  WEIGHT(stretch_saturation),
                                  WEIGHT(stretch_turns),
                                  WEIGHT(long_stretch),
                                  WEIGHT(source),
                                  WEIGHT(phrases),
                                  WEIGHT(feedback),
                                  WEIGHT(asking),
                                  WEIGHT(opening),
                                  WEIGHT(user),
                                  WEIGHT(time_alone),
                                  WEIGHT(time),
                                  WEIGHT(recent),
                                  WEIGHT(recent_days)};
constexpr std::array model_weights{
    WEIGHT(vectors),        WEIGHT(vector_power), WEIGHT(vector_share),   WEIGHT(vector_session),
    WEIGHT(vector_stretch), WEIGHT(reranker),     WEIGHT(reranker_power), WEIGHT(reranker_share)};
#undef WEIGHT
using weight_list = std::span<const std::pair<const char*, double ranking_weights::*>>;

/// The sets' banks in memory, where a recall can be given other weights.
class trial_banks : public detail::record_source {
public:
  /// False without the data.
  bool fill() {
    const auto memory = unwrap(runtime::open(settings_));
    for (const auto& set : recall_sets) {
      const bool has_data = set.run(memory, [&](labelled_question question) {
        // The words' rarities are those of the whole bank, so figures differ a little from
        // `recall`'s.
        const auto newest = unwrap(memory.list({.bank = question.request.bank.value(),
                                                .order = list_order::newest,
                                                .page = {.limit = 1}}))
                                .items;
        question.request.filter.at = newest.empty() ? 0 : newest.front().seq;
        questions_.emplace_back(set.name, std::move(question));
      });
      if (!has_data) {
        return false;
      }
    }
    const auto store = detail::open_store(settings_.store, detail::after_seconds(60));
    const auto listing = unwrap(memory.banks({.page = {.limit = 1000}}));
    for (const auto& bank : listing.banks) {
      wake(*store, bank.name);
    }
    return true;
  }

  /// Has the default local models take part from now on.
  void add_models() {
    models_.emplace();
    for (const auto& [bank, records] : records_) {
      models_->embed_bank(bank, records, settings_);
    }
  }

  detail::record_ptr load(detail::bank_id bank, detail::seq_t seq) override {
    return records_.at(bank).at(seq - 1);
  }

  /// The figures of the questions that `is_wanted` takes, given a set's name and a part.
  score_means score(const ranking_weights& weights,
                    const std::function<bool(std::string_view, bool)>& is_wanted) {
    std::vector<recall_scores> scores(questions_.size());
    on_threads(fitting_threads, [&](std::size_t thread) {
      for (auto index = thread; index < questions_.size(); index += fitting_threads) {
        if (const auto& [set, question] = questions_[index];
            is_wanted(set, question.is_for_tuning)) {
          const detail::reader bank(snapshots_.at(question.request.bank.value()),
                                    question.request.filter, settings_, *this);
          detail::recall_aids aids{.weights = &weights};
          if (models_ && set != "Time only") {
            models_->aid(aids, question.request.query.value());
          }
          scores[index] =
              question.score(detail::recall_items(std::span(&bank, 1), question.request, aids));
        }
      }
    });
    score_means table;
    for (const auto& each : scores) {
      for (const auto& [figure, value] : each) {
        table.add(figure, value);
      }
    }
    return table;
  }

private:
  void wake(detail::log_store& store, const std::string& name) {
    const auto head = store.head(name);
    const auto woken = detail::wake_bank(store, head, settings_, [](const auto&) {});
    snapshots_[name] = {
        name, std::make_shared<detail::bank_view>(woken.view()), {}, detail::system_now()};
    auto& records = records_[head.bank];
    while (records.size() < head.seq) {
      for (const auto& stored :
           store.read(head.bank, static_cast<detail::seq_t>(records.size() + 1), head.seq)) {
        records.push_back(std::make_shared<detail::record>(detail::unseal(stored)));
      }
    }
  }

  const config settings_{.store = fresh_path()};
  std::optional<trial_models> models_;
  std::vector<std::pair<std::string_view, labelled_question>> questions_;
  std::map<std::string, detail::bank_snapshot> snapshots_;
  std::map<detail::bank_id, std::vector<detail::record_ptr>> records_;
};

/// A figure counts by the root of its number of questions, as its precision does.
double mean_of(const score_means& table) {
  double sum = 0;
  double whole = 0;
  for (const auto& row : table.rows()) {
    sum += std::sqrt(table.count(row)) * table.at(row);
    whole += std::sqrt(table.count(row));
  }
  return sum / whole;
}

void print_figures(std::string_view title, const score_means& table) {
  fmt::print("{}:", title);
  for (const auto& row : table.rows()) {
    fmt::print("  {} {:.1f}", row, table.at(row));
  }
  fmt::print("\n");
  std::fflush(stdout);
}

/// Fits on the tuning parts of every set but `left_out`.
ranking_weights fit(trial_banks& banks, weight_list fitted_weights, std::string_view left_out) {
  const auto measure = [&](const ranking_weights& weights) {
    return banks.score(weights, [&](std::string_view set, bool is_for_tuning) {
      return is_for_tuning && set != left_out;
    });
  };
  ranking_weights best;
  auto best_figures = measure(best);
  print_figures("at the start", best_figures);
  for (const auto step : step_factors) {
    for (const auto& [name, member] : fitted_weights) {
      for (auto factor : {step, 1 / step}) {
        const auto before = best.*member;
        for (auto trial = best;; trial = best) {
          trial.*member *= factor;
          const auto figures = measure(trial);
          if (trial.length_penalty > 1 || trial.session_length_penalty > 1 || trial.asking >= 1 ||
              mean_of(figures) < mean_of(best_figures) + min_gain) {
            break;
          }
          std::tie(best, best_figures) = std::pair(trial, figures);
          print_figures(fmt::format("{} = {:.3g}", name, best.*member), figures);
        }
        if (best.*member != before) {
          break;
        }
      }
    }
  }
  return best;
}

void print_fit(trial_banks& banks, weight_list fitted_weights) {
  const auto weights = fit(banks, fitted_weights, "");
  for (const auto& [name, member] : fitted_weights) {
    fmt::print("{} = {:.3g}\n", name, weights.*member);
  }
}

} // namespace

void recall_fit() {
  trial_banks banks;
  if (banks.fill()) {
    print_fit(banks, word_weights);
  }
}

void recall_fit_models() {
  trial_banks banks;
  if (banks.fill()) {
    banks.add_models();
    print_fit(banks, model_weights);
  }
}

void recall_cross_check() {
  trial_banks banks;
  if (!banks.fill()) {
    return;
  }
  for (const auto& set : recall_sets) {
    const auto is_left_out = [&](std::string_view name, bool) { return name == set.name; };
    print_figures(fmt::format("{}, fitted on the others", set.name),
                  banks.score(fit(banks, word_weights, set.name), is_left_out));
  }
}

} // namespace memactor::bench
