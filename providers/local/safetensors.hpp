#pragma once

#include "providers/local/mapped_file.hpp"

#include <span>

namespace memactor::detail {

/// Rows of numbers in a weights file, which must outlive it.
class tensor {
public:
  tensor(std::string_view bytes, std::size_t columns, bool is_half)
      : bytes_(bytes), columns_(columns), is_half_(is_half) {}

  std::size_t rows() const { return bytes_.size() / row_bytes(); }
  std::vector<float> row(std::size_t index) const;
  /// All rows: in place if the file has them as aligned floats, and else copied to `buffer`.
  const float* floats(std::vector<float>& buffer) const;

private:
  std::size_t row_bytes() const { return columns_ * (is_half_ ? 2 : 4); }

  std::string_view bytes_;
  std::size_t columns_;
  bool is_half_;
};

/// A .safetensors file of 32-bit or 16-bit floats. What does not fit fails with `invalid_argument`.
class weights_file {
public:
  explicit weights_file(const std::filesystem::path& path);

  /// A name is also found with `bert.` in front, as models with a classifier have it.
  tensor matrix(const std::string& name, std::size_t rows, std::size_t columns) const;
  std::vector<float> vector(const std::string& name, std::size_t size) const {
    return matrix(name, 1, size).row(0);
  }

private:
  std::string path_;
  mapped_file file_;
  boost::json::object index_;
  std::string_view data_;
};

} // namespace memactor::detail
