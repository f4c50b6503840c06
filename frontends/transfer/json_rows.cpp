#include "frontends/support.hpp"
#include "frontends/transfer/rows.hpp"

namespace memactor::frontend {
namespace {

class json_reader final : public row_reader {
public:
  json_reader(text_input& input, std::size_t max_row_bytes)
      : input_(input), max_row_bytes_(max_row_bytes) {}

  std::optional<raw_row> next() override {
    while (skip_to_object()) {
      const auto text = read_object();
      auto parsed = parse_json(text);
      if (!parsed && skips_broken_) {
        parsed = parse_json(without_half_pairs(text));
      }
      if (parsed || !skips_broken_) {
        return raw_row{std::move(unwrap(std::move(parsed)).as_object()), text.size()};
      }
      ++broken_rows_;
    }
    return std::nullopt;
  }

private:
  bool skip_to_object() {
    // Joined files have a byte order mark at each seam, and old tools end a file with Ctrl-Z.
    constexpr std::string_view between_rows = " \t\r\n,\xEF\xBB\xBF\x1A";
    for (;; input_.get()) {
      const int c = input_.peek();
      line_ = input_.line();
      if (c == '{' || (c == text_input::end && !in_array_)) {
        return c == '{';
      }
      if (c == text_input::end) {
        invalid("the file ends before its array is closed");
      }
      const bool is_between = between_rows.find(static_cast<char>(c)) != std::string_view::npos;
      if (skips_broken_ && !in_array_ && !is_between) {
        ++broken_rows_;
        skip_to_line_end();
      } else if (c == (in_array_ ? ']' : '[')) {
        in_array_ = !in_array_;
      } else if (!is_between) {
        invalid(R"(expected a JSON object, such as {{"content": "..."}})");
      }
    }
  }

  void skip_to_line_end() {
    while (input_.peek() != '\n' && input_.peek() != '\r' && input_.peek() != text_input::end) {
      input_.get();
    }
  }

  /// Up to the matching brace. It stops early where the text cannot be JSON, for the parser to
  /// explain.
  std::string read_object() {
    std::string text;
    std::size_t depth = 0;
    bool in_string = false;
    bool escaped = false;
    for (int c = input_.get(); c != text_input::end; c = input_.get()) {
      text += static_cast<char>(c);
      if (in_string && !escaped && c != '"' && c != '\\' && c != '\n' && c != '\r') {
        text += input_.take_before("\"\\\n\r");
      }
      if (text.size() > max_row_bytes_) {
        throw failure(too_long("the row", max_row_bytes_));
      }
      if (in_string) {
        in_string = escaped || c != '"';
        escaped = !escaped && c == '\\';
      } else {
        in_string = c == '"';
        depth += c == '{' || c == '[' ? 1 : 0;
        depth -= c == '}' || c == ']' ? 1 : 0;
      }
      const bool ends_line = c == '\n' || c == '\r';
      const bool meets_next_row = skips_broken_ && ends_line && input_.peek() == '{';
      if (depth == 0 || depth > max_json_depth || (in_string && ends_line) || meets_next_row) {
        break;
      }
    }
    return text;
  }

  text_input& input_;
  std::size_t max_row_bytes_;
  bool in_array_ = false;
};

} // namespace

std::unique_ptr<row_reader> json_rows(text_input& input, std::size_t max_row_bytes) {
  return std::make_unique<json_reader>(input, max_row_bytes);
}

} // namespace memactor::frontend
