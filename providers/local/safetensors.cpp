#include "providers/local/safetensors.hpp"

#include "core/base/failure.hpp"
#include "providers/local/kernels.hpp"

namespace memactor::detail {

std::vector<float> tensor::row(std::size_t index) const {
  if (index >= rows()) {
    invalid("the model has {} rows of weights, and its tokenizer asks for row {}", rows(), index);
  }
  // The format does not align its numbers, so they are copied.
  const auto* start = bytes_.data() + index * row_bytes();
  std::vector<float> values(columns_);
  if (is_half_) {
    std::vector<std::uint16_t> halves(columns_);
    std::memcpy(halves.data(), start, row_bytes());
    widen_halves(halves, values.data());
  } else {
    std::memcpy(values.data(), start, row_bytes());
  }
  return values;
}

const float* tensor::floats(std::vector<float>& buffer) const {
  if (!is_half_ && reinterpret_cast<std::uintptr_t>(bytes_.data()) % alignof(float) == 0) {
    return reinterpret_cast<const float*>(bytes_.data());
  }
  buffer.clear();
  for (std::size_t index = 0; index < rows(); ++index) {
    const auto values = row(index);
    buffer.insert(buffer.end(), values.begin(), values.end());
  }
  return buffer.data();
}

weights_file::weights_file(const std::filesystem::path& path) : path_(path.string()), file_(path) {
  auto rest = file_.bytes();
  std::uint64_t index_bytes = 0;
  rest.remove_prefix(rest.copy(reinterpret_cast<char*>(&index_bytes), sizeof(index_bytes)));
  auto index = parse_json(rest.substr(0, index_bytes <= rest.size() ? index_bytes : 0));
  if (!index || !index->is_object()) {
    invalid("{} is not a safetensors file; a git clone needs `git lfs pull`", path_);
  }
  index_ = std::move(index->get_object());
  data_ = rest.substr(index_bytes);
}

tensor weights_file::matrix(const std::string& name, std::size_t rows, std::size_t columns) const {
  const auto* entry = index_.if_contains(index_.contains(name) ? name : "bert." + name);
  if (entry == nullptr) {
    invalid("{} has no {}", path_, name);
  }
  const auto place = attempt([&] {
    const auto& offsets = entry->at("data_offsets");
    return std::array{offsets.at(0).to_number<std::uint64_t>(),
                      offsets.at(1).to_number<std::uint64_t>()};
  });
  if (!place || place->front() > place->back() || place->back() > data_.size()) {
    invalid("{} is damaged or cut short, at {}", path_, name);
  }
  const auto* type = entry->as_object().if_contains("dtype");
  if (type == nullptr || (*type != "F32" && *type != "F16")) {
    invalid("{} must hold F32 or F16 numbers, and {} does not", path_, name);
  }
  const tensor found(data_.substr(place->front(), place->back() - place->front()), columns,
                     *type == "F16");
  if (found.rows() != rows) {
    invalid("{} does not have the size that config.json gives, at {}", path_, name);
  }
  return found;
}

} // namespace memactor::detail
