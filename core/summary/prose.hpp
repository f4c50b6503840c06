#pragma once

// Finding what matters in something that was said. The cue words are mostly English; in other
// languages a sentence counts by its place, and by its names and numbers.

#include <string>
#include <string_view>
#include <vector>

namespace memactor::detail {

inline constexpr std::size_t max_gist_bytes = 240;

/// Whether it sets a rule or a preference that outlasts its turn.
bool states_rule(std::string_view text);
/// Whether it gives a decision, a cause or a result.
bool states_conclusion(std::string_view text);
/// Whether it says that something is left to do.
bool states_open_point(std::string_view text);

/// Whether it only offers help, or asks for something to be sent.
bool is_courtesy(std::string_view sentence);

/// False for a greeting, and for what is too short to ask for anything.
bool could_be_a_task(std::string_view text);

/// The sentences of a text, without code blocks, Markdown's marks and filler.
std::vector<std::string> plain_sentences(std::string_view text);

/// The sentences that say most, in their order, on one line of about `max_gist_bytes`.
std::string gist_of(const std::vector<std::string>& sentences);

/// The paths, ids and names from code in a text, each once, in order.
std::vector<std::string> code_names(std::string_view text);

} // namespace memactor::detail
