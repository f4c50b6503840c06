#include "core/ledger/ids.hpp"

#include "core/base/text.hpp"

#include <charconv>

namespace memactor::detail {
namespace {

constexpr std::string_view alphabet = "0123456789abcdefghjkmnpqrstvwxyz";
constexpr std::size_t bank_digits = 10;
constexpr unsigned bits_per_digit = 5;

record_address parse(std::string_view text, std::string_view separator) {
  if (text.size() <= bank_digits || !text.substr(bank_digits).starts_with(separator)) {
    return {};
  }
  bank_id bank = 0;
  for (const char c : text.substr(0, bank_digits)) {
    const auto digit = alphabet.find(c);
    if (digit == std::string_view::npos) {
      return {};
    }
    bank = bank << bits_per_digit | digit;
  }
  const auto digits = text.substr(bank_digits + separator.size());
  const auto seq = whole_number<seq_t>(digits);
  return seq && !digits.starts_with('0') ? record_address{bank, *seq} : record_address{};
}

} // namespace

bank_id new_bank_id() {
  const auto random = byte_reader(random_bytes(sizeof(bank_id))).fixed<bank_id>();
  // The top bit makes the text start with a letter, which no spreadsheet takes for a number.
  constexpr auto top_bit = bank_id{1} << (bank_digits * bits_per_digit - 1);
  return (random & (top_bit - 1)) | top_bit;
}

std::string bank_id_text(bank_id bank) {
  std::string text(bank_digits, '0');
  for (auto digit = text.rbegin(); digit != text.rend(); ++digit, bank >>= bits_per_digit) {
    *digit = alphabet[bank % alphabet.size()];
  }
  return text;
}

std::string item_id(bank_id bank, seq_t seq) {
  return bank_id_text(bank) + '-' + std::to_string(seq);
}

std::string transaction_id(bank_id bank, seq_t first_seq) {
  return bank_id_text(bank) + "-t" + std::to_string(first_seq);
}

std::vector<std::string> item_ids(bank_id bank, std::span<const seq_t> seqs) {
  std::vector<std::string> ids;
  ids.reserve(seqs.size());
  for (const auto seq : seqs) {
    ids.push_back(item_id(bank, seq));
  }
  return ids;
}

record_address parse_item_id(std::string_view text) { return parse(text, "-"); }
record_address parse_transaction_id(std::string_view text) { return parse(text, "-t"); }

std::optional<std::uint64_t> page_position(const page_options& page) {
  if (page.limit == 0 || page.limit > max_page_size) {
    invalid("{} must be from 1 to {}, not {}", field_name{"limit"}, max_page_size, page.limit);
  }
  if (!page.cursor) {
    return std::nullopt;
  }
  const auto position = whole_number<std::int64_t>(*page.cursor);
  if (!position || *position < 0) {
    invalid("{} is not a cursor from an earlier reply", quoted(*page.cursor));
  }
  return *position;
}

} // namespace memactor::detail
