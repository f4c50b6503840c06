#include "bench/recall_sets.hpp"

#include "frontends/transfer/import.hpp"

#include <set>

namespace memactor::bench {
namespace {

constexpr std::size_t depth = 10;
constexpr std::size_t realmem_hits = 50;
constexpr std::size_t realmem_sessions = 5;

double share_found(const std::vector<std::string>& evidence, const std::set<std::string>& found) {
  const auto held =
      std::ranges::count_if(evidence, [&](const auto& each) { return found.contains(each); });
  return static_cast<double>(held) / static_cast<double>(evidence.size());
}

std::string text_at(const boost::json::value& object, std::string_view name) {
  return std::string(object.at(name).as_string());
}

recall_scores score_realmem(const boost::json::value& question,
                            const std::map<std::string, std::string>& turn_by_id,
                            const recall_reply& reply) {
  std::set<std::string> sessions;
  std::set<std::string> turns;
  for (const auto& hit : reply.hits) {
    if (sessions.size() < realmem_sessions) {
      sessions.insert(hit.item.session.value());
    }
    if (turns.size() < depth) {
      turns.insert(turn_by_id.at(hit.item.id));
    }
  }
  recall_scores scores{
      {"RealMem, by session", share_found(strings_in(question.at("evidence")), sessions)}};
  if (const auto* wanted = question.as_object().if_contains("turns");
      wanted != nullptr && wanted->is_array() && !wanted->get_array().empty()) {
    scores.emplace_back("RealMem, by turn", share_found(strings_in(*wanted), turns));
  }
  return scores;
}

labelled_question qmsum_question(const std::string& bank, const boost::json::value& question) {
  std::set<std::int64_t> evidence;
  for (const auto& span : question.at("evidence").as_array()) {
    for (auto turn = span.at(0).as_int64(); turn <= span.at(1).as_int64(); ++turn) {
      evidence.insert(turn);
    }
  }
  const auto k = std::min(depth, evidence.size());
  const auto score = [=](const recall_reply& reply) {
    const auto inside = std::ranges::count_if(reply.hits, [&](const recall_hit& hit) {
      return evidence.contains(hit.item.metadata.at("turn").to_number<std::int64_t>());
    });
    return recall_scores{{"QMSum", static_cast<double>(inside) / static_cast<double>(k)}};
  };
  const bool is_odd = (bank.back() - '0') % 2 == 1;
  return {{.bank = bank, .query = text_at(question, "question"), .k = k}, is_odd, score};
}

} // namespace

bool is_tuning_conversation(std::string_view bank) {
  static const std::set<std::string_view> tuning{"conv-26", "conv-30", "conv-41", "conv-42",
                                                 "conv-43"};
  return tuning.contains(bank);
}

bool run_locomo(const runtime& memory, const question_visitor& visit) {
  static const std::array categories{"several pieces of evidence", "time", "open domain",
                                     "one piece of evidence"};
  const auto folder = data_folder("locomo");
  if (!folder) {
    return false;
  }
  frontend::import_job job;
  for (const auto& each : std::filesystem::directory_iterator(*folder)) {
    if (each.path().filename().string().starts_with("conv-")) {
      job.paths.push_back(each.path());
    }
  }
  frontend::import_files(memory, job);
  for (const auto& question : read_json_lines(*folder / "questions.jsonl")) {
    const auto score = [evidence = strings_in(question.at("evidence"))](const recall_reply& reply) {
      std::set<std::string> found;
      for (const auto& hit : reply.hits) {
        found.emplace(hit.item.metadata.at("turn").as_string());
      }
      return recall_scores{{"LoCoMo", share_found(evidence, found)}};
    };
    const auto bank = text_at(question, "bank");
    visit({{.bank = bank, .query = text_at(question, "question"), .k = depth},
           is_tuning_conversation(bank),
           score,
           categories.at(question.at("category").to_number<std::size_t>() - 1)});
  }
  return true;
}

bool run_realmem(const runtime& memory, const question_visitor& visit) {
  const auto folder = data_folder("realmem");
  if (!folder) {
    return false;
  }
  const auto turn_by_id = std::make_shared<std::map<std::string, std::string>>();
  for (int person = 1; person <= 4; ++person) {
    const auto bank = fmt::format("person-{}", person);
    for (const auto& line : read_json_lines(*folder / (bank + ".jsonl"))) {
      for (const auto& question : line.at("questions").as_array()) {
        visit({{.bank = bank, .query = text_at(question, "question"), .k = realmem_hits},
               person <= 2,
               [=](const recall_reply& reply) {
                 return score_realmem(question, *turn_by_id, reply);
               }});
      }
      add_messages_request adding{.bank = bank, .session = text_at(line, "session")};
      adding.given.messages = line.at("messages").as_array();
      adding.given.time = unwrap(parse_time(text_at(line, "time")));
      const auto ids = unwrap(memory.add_messages(adding)).ids;
      for (std::size_t index = 0; index < ids.size(); ++index) {
        (*turn_by_id)[ids[index]] = fmt::format("{}:{}", adding.session, index);
      }
    }
  }
  return true;
}

bool run_qmsum(const runtime& memory, const question_visitor& visit) {
  const auto folder = data_folder("qmsum");
  if (!folder) {
    return false;
  }
  for (const auto& meeting : read_json_lines(*folder / "meetings.jsonl")) {
    const auto bank = text_at(meeting, "bank");
    unwrap(memory.append(unwrap(from_json<append_request>(
        boost::json::object{{"bank", bank}, {"items", meeting.at("items")}}))));
    for (const auto& question : meeting.at("questions").as_array()) {
      visit(qmsum_question(bank, question));
    }
  }
  return true;
}

} // namespace memactor::bench
