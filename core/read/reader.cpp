#include "core/read/reader.hpp"

#include "core/base/json.hpp"
#include "core/base/pacing.hpp"
#include "core/ledger/ids.hpp"
#include "core/write/messages.hpp"
#include "core/write/secrets.hpp"

namespace memactor::detail {
namespace {

/// An item that is dated far ahead is not recent, though another machine's clock may be a little
/// fast.
bool is_within(double max_age_seconds, timestamp time, timestamp present) {
  constexpr double clock_skew_seconds = 300;
  return age_seconds(time, present) <= max_age_seconds &&
         age_seconds(present, time) <= std::max(max_age_seconds, clock_skew_seconds);
}

/// Between the two records of a revision, the old version still stands.
seq_t head_at(const bank_state& state, std::uint64_t at) {
  if (at >= state.head()) {
    return state.head();
  }
  const auto seq = static_cast<seq_t>(at);
  const bool is_midway = seq > 0 && is_revision(state.at(seq + 1).follows_as);
  return is_midway ? supersession_before(seq + 1) - 1 : seq;
}

} // namespace

reader::reader(const bank_snapshot& snapshot, item_filter filter, const config& settings,
               record_source& records, seq_t first_wanted)
    : snapshot_(snapshot), filter_(std::move(filter)), settings_(settings), records_(records),
      head_(head_at(state(), filter_.at.value_or(max_seq))), fields_(filter_, view(), first_wanted),
      ceiling_(std::min(rights().terms.clearance, filter_.max_sensitivity.value_or(
                                                      settings.redaction.max_sensitivity.value_or(
                                                          sensitivity_level::restricted)))),
      counter_(counter_id(settings.tokens)) {
  if (filter_.max_age_seconds.value_or(0) < 0) {
    invalid("{} must be 0 or more", field_name{"max_age_seconds"});
  }
  if (const auto least = filter_.min_confidence.value_or(0); least < 0 || least > 1) {
    invalid("{} must be from 0 to 1", field_name{"min_confidence"});
  }
  if (filter_.session) {
    const auto known = state().session_number(*filter_.session);
    session_ = known != 0 ? known : max_seq + 1;
  }
  if (filter_.include_hidden && rights().terms.role < agent_role::admin) {
    fail(error_code::denied, "{} needs the role admin on bank {}", field_name{"include_hidden"},
         quoted(bank()));
  }
  if (filter_.mask_secrets) {
    masks_outside_ = 0;
  }
}

reader reader::with_filter(item_filter other) const {
  reader changed(snapshot_, std::move(other), settings_, records_);
  if (!changed.masks_outside_) {
    changed.masks_outside_ = masks_outside_;
  }
  return changed;
}

reader reader::for_model(const std::optional<std::string>& own_session) const {
  auto masking = *this;
  if (!filter_.mask_secrets) {
    masking.masks_outside_ = own_session ? state().session_number(*own_session) : 0;
  }
  return masking;
}

sight reader::see(seq_t seq) const {
  if (seq == 0 || seq > head_) {
    return sight::hidden;
  }
  const auto& subject = state().at(seq);
  if (!stands(seq, subject) || !matches_outside(seq, subject)) {
    return sight::hidden;
  }
  if (subject.sensitivity <= ceiling_) {
    return matches_inside(seq, subject) ? sight::shown : sight::hidden;
  }
  // Whether a placeholder appears must not tell an uncleared reader what it stands for.
  const bool probes = !fields_.is_empty() || filter_.min_trust || filter_.min_confidence;
  const bool fits = rights().cleared_for(subject) ? matches_inside(seq, subject) : !probes;
  return (filter_.redact || settings_.redaction.placeholders) && fits ? sight::placeholder
                                                                      : sight::hidden;
}

bool reader::is_unfiltered() const {
  const bool narrows = filter_.kind || filter_.since || filter_.until || filter_.max_age_seconds ||
                       filter_.tier || filter_.min_trust || filter_.min_confidence ||
                       !fields_.is_empty();
  const bool widens = filter_.include_hidden || filter_.redact || settings_.redaction.placeholders;
  return !narrows && !widens && head_ == state().head();
}

std::optional<hidden_reason> reader::why_hidden(seq_t seq) const {
  const auto& subject = state().at(seq);
  if (subject.retracted_at() != 0 && subject.retracted_at() <= head_) {
    return hidden_reason::retracted;
  }
  if (withdrawn_at(state(), seq, head_)) {
    return hidden_reason::superseded;
  }
  if (subject.marks.expired || subject.expires_at() <= now()) {
    return hidden_reason::expired;
  }
  return std::nullopt;
}

bool reader::stands(seq_t seq, const entry& subject) const {
  if (filter_.include_hidden) {
    return is_item(subject.type) && !subject.blank;
  }
  return is_item(subject.type) && !subject.blank && !subject.marks.expired &&
         subject.expires_at() > now() &&
         (head_ == state().head() ? !subject.withdrawn() : !withdrawn_at(state(), seq, head_)) &&
         (subject.type != record_type::fact || filter_.include_superseded || is_current_fact(seq));
}

bool reader::matches_outside(seq_t seq, const entry& subject) const {
  return (session_ == 0 || subject.session == session_) &&
         (!filter_.kind || static_cast<item_kind>(subject.type) == *filter_.kind) &&
         (!filter_.since || subject.time >= *filter_.since) &&
         (!filter_.until || subject.time < *filter_.until) &&
         (!filter_.max_age_seconds || is_within(*filter_.max_age_seconds, subject.time, now())) &&
         (!filter_.tier || view().tier_of(seq) == *filter_.tier);
}

bool reader::matches_inside(seq_t seq, const entry& subject) const {
  return (!filter_.min_trust || subject.trust >= *filter_.min_trust) &&
         (!filter_.min_confidence || current_confidence(subject) >= *filter_.min_confidence) &&
         (fields_.is_empty() || fields_.passes(seq, [&] { return load(seq); }));
}

std::optional<std::vector<seq_t>> reader::few_candidates() const {
  constexpr std::size_t most_candidates = 2000;
  const auto& history = view().histories[session_];
  const auto in_session = session_ != 0 ? history.turns.size() + history.others.size() : max_seq;
  const auto& indexed = fields_.candidates();
  if (indexed && indexed->size() <= std::min(in_session, most_candidates)) {
    return indexed;
  }
  return in_session <= most_candidates ? std::optional(records_of(history)) : std::nullopt;
}

void reader::walk(seq_t start, list_order order, const std::function<bool(seq_t)>& visit) const {
  const bool goes_up = order == list_order::oldest;
  // A session's records start at its number.
  const auto first = std::max<seq_t>({session_, 1, goes_up ? start : 0});
  const auto last = goes_up ? head_ : std::min(start, head_);
  if (first > last) {
    return;
  }
  constexpr seq_t steps_between_pauses = 256;
  const auto goes_on = [&](seq_t seq) {
    if (seq % steps_between_pauses == 0) {
      pace_work();
    }
    return (session_ != 0 && state().at(seq).session != session_) || visit(seq);
  };
  const auto few = session_ != 0 ? few_candidates() : std::nullopt;
  if (const auto& candidates = few ? few : fields_.candidates()) {
    const std::span within(std::ranges::lower_bound(*candidates, first),
                           std::ranges::upper_bound(*candidates, last));
    for (std::size_t step = 0; step < within.size(); ++step) {
      if (!goes_on(within[goes_up ? step : within.size() - 1 - step])) {
        return;
      }
    }
    return;
  }
  for (seq_t step = 0; step <= last - first; ++step) {
    if (!goes_on(goes_up ? first + step : last - step)) {
      return;
    }
  }
}

record_ptr reader::load_header(seq_t seq) const {
  pace_work();
  auto full = records_.load(state().id, seq);
  if (!full->body && seq <= state().head() && !state().at(seq).blank) {
    snapshot_.vanished = seq;
  }
  return full;
}

record_ptr reader::load(seq_t seq) const {
  auto full = load_header(seq);
  const auto& head = full->head;
  // What the bank knows may have come from a checkpoint, which is outside the chain.
  if (const auto& known = state().at(seq);
      head.type != known.type || head.sensitivity != known.sensitivity ||
      head.trust != known.trust || head.expires_at != known.expires_at()) {
    fail(error_code::corrupt, "record {} differs from what the bank knows of it", seq);
  }
  if (!full->body) {
    return nullptr;
  }
  const bool masks = masks_outside_ && (head.session == 0 || head.session != *masks_outside_);
  return masks ? guarded(std::move(full), settings_) : full;
}

std::optional<item> reader::read(seq_t seq) const {
  const auto seen = see(seq);
  if (seen == sight::placeholder) {
    item placeholder;
    placeholder.id = item_id(state().id, seq);
    placeholder.kind = static_cast<item_kind>(state().at(seq).type);
    placeholder.time = state().at(seq).time;
    placeholder.sensitivity = state().at(seq).sensitivity;
    placeholder.redaction_text = redaction_text();
    return placeholder;
  }
  const auto full = seen == sight::shown ? load(seq) : nullptr;
  return full ? std::optional(to_item(*full)) : std::nullopt;
}

item reader::to_item(const record& full) const {
  const auto& head = full.head;
  const auto& body = full.body.value();
  const auto& known = state().at(head.seq);
  const auto named = [](const std::string& name) {
    return name.empty() ? std::nullopt : std::optional(name);
  };
  item out;
  out.id = item_id(state().id, head.seq);
  out.kind = static_cast<item_kind>(head.type);
  out.content = body.text_is_object ? item_content(stored_json(body.text).as_object()) : body.text;
  out.source = body.source;
  out.author = named(body.author);
  out.trust = head.trust;
  out.sensitivity = head.sensitivity;
  out.time = body.time;
  out.committed_at = head.committed_at;
  out.expires_at = head.expires_at == never ? std::nullopt : std::optional(head.expires_at);
  out.confidence = body.confidence;
  out.current_confidence = current_confidence(known);
  out.derived_from = item_ids(state().id, head.refs);
  out.session = named(body.session);
  out.tags = body.tags;
  if (!body.metadata.empty()) {
    out.metadata = std::move(stored_json(body.metadata).as_object());
  }
  out.pinned =
      head_ == state().head() ? known.marks.pinned : marks_at(state(), head.seq, head_).pinned;
  out.vector = body.vector;
  out.tokens = tokens_of(body);
  out.transaction = transaction_id(state().id, head.transaction);
  out.seq = head.seq;
  out.tier = view().tier_of(head.seq);
  if (head.copied_from.bank != 0) {
    out.copied_from = item_id(head.copied_from.bank, head.copied_from.seq);
  }
  if (is_new_version(head.follows_as) && rights().cleared_for(state().at(head.predecessor))) {
    out.revises = item_id(state().id, head.predecessor);
  }
  if (filter_.include_hidden) {
    out.hidden = why_hidden(head.seq);
  }
  describe_kind(full, out);
  return out;
}

void reader::describe_kind(const record& full, item& out) const {
  const auto& body = full.body.value();
  if (full.head.type == record_type::note && !body.name.empty()) {
    out.external_id = body.name;
  } else if (full.head.type == record_type::summary) {
    out.depth = full.head.summary_depth();
  } else if (full.head.type == record_type::message) {
    const auto traits = message_traits::unpack(full.head.version);
    out.format = traits.format;
    out.message = stored_json(body.detail);
    out.system_prompt = traits.preamble ? std::optional(true) : std::nullopt;
    if (body.counter != counter_) {
      out.tokens = cost_of(traits.format, parse_stored(state(), full), settings_.tokens);
    }
  } else if (full.head.type == record_type::fact) {
    out.subject = body.subject;
    out.name = body.name;
    out.value = stored_json(body.detail);
    out.valid_from = full.head.valid_from;
    out.version = full.head.fact_version();
    out.superseded = !is_current_fact(full.head.seq);
    auto links = body.links;
    std::erase_if(links, [&](seq_t link) { return !state().at(link).standing(); });
    out.links = cleared_ids(state(), rights(), links);
  }
}

std::uint32_t reader::tokens_of(const payload& body) const {
  return body.counter == counter_ ? body.tokens : count_tokens(settings_.tokens, body.text);
}

double reader::current_confidence(double confidence, timestamp time) const {
  return confidence * decay(time, now(), settings_.lifecycle.confidence_half_life_seconds);
}

const fact_timeline& reader::timeline(seq_t line) const {
  if (head_ == state().head()) {
    return current_timeline(state(), line);
  }
  auto [known, fresh] = past_timelines_.try_emplace(line);
  if (fresh) {
    known->second = timeline_of(state(), state().facts[line], head_);
  }
  return known->second;
}

bool reader::is_current_fact(seq_t seq) const {
  return holder_at(state(), timeline(state().at(seq).first_fact_version()), now()) == seq;
}

const std::string& reader::redaction_text() const {
  return filter_.redaction_text ? *filter_.redaction_text : settings_.redaction.text;
}

} // namespace memactor::detail
