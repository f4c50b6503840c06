#pragma once

#include "core/recall/recall.hpp"
#include "core/vectors/vector_index.hpp"
#include "providers/local/text_models.hpp"

#include <fstream>
#include <map>
#include <memactor/models.hpp>
#include <mutex>

namespace memactor::bench {

/// The default local models, for trying many weights. Their answers are kept in a file beside the
/// models, since working them out takes far longer than all the trials. Thread-safe.
class trial_models {
public:
  trial_models();

  void embed_bank(detail::bank_id bank, std::span<const detail::record_ptr> records,
                  const config& settings);
  /// `query` must outlive `aids`.
  void aid(detail::recall_aids& aids, const std::string& query);

private:
  using answer_list = std::vector<std::vector<float>>;

  /// Has `work` answer those of the texts for which nothing is kept under this heading.
  answer_list answers(std::string_view heading, const std::vector<std::string>& texts,
                      const std::function<answer_list(const std::vector<std::string>&)>& work);

  std::vector<pulled_model> folders_;
  detail::local_embedder embedder_;
  detail::local_reranker reranker_;
  std::map<detail::bank_id, detail::vector_index> vectors_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::vector<float>> kept_;
  std::ofstream file_;
};

} // namespace memactor::bench
