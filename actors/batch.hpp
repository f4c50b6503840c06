#pragma once

#include "actors/environment.hpp"

#include <deque>
#include <set>

namespace memactor::detail {

/// Commands decided one after the other on a tentative state, to be committed as one append.
class command_batch {
public:
  /// Takes commands from the front of `queue`, up to a cap. `erased_originals` are those that the
  /// store has refused copies of.
  command_batch(environment& env, const std::string& bank, const bank_state& committed,
                const grant_table& wildcard, const std::set<record_address>& erased_originals,
                std::deque<write_ptr>& queue);

  bool writes_nothing() const { return records_.empty(); }
  const std::shared_ptr<append_batch>& append() const { return append_; }
  deadline until() const { return until_; }
  const state_ptr& state() const { return state_; }
  const std::vector<record_ptr>& records() const { return records_; }

  /// Even a refusal waits for this, since it may rest on an earlier command of the batch.
  void acknowledge();
  void fail_all(const error& problem);
  void fail_if(bool (*test)(const write_order&), const error& problem);
  void put_back(std::deque<write_ptr>& queue);

private:
  result<commit> decide(const write_order& order, bank_state& state, const grant_table& wildcard,
                        const std::set<record_address>& erased_originals);
  void trace(const write_order& order, const commit& done) const;

  environment& env_;
  std::shared_ptr<append_batch> append_ = std::make_shared<append_batch>();
  std::vector<std::pair<write_ptr, result<commit>>> commands_;
  std::vector<record_ptr> records_;
  std::size_t bytes_ = 0;
  state_ptr state_;
  deadline until_ = deadline::max();
};

} // namespace memactor::detail
