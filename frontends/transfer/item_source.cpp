#include "frontends/transfer/item_source.hpp"

#include "frontends/support.hpp"
#include "frontends/transfer/apps/app_reader.hpp"
#include "frontends/transfer/documents/document_file.hpp"
#include "frontends/transfer/documents/folder.hpp"
#include "frontends/transfer/item_file.hpp"
#include "frontends/transfer/libraries/database_file.hpp"
#include <filesystem>

namespace memactor::frontend {

void item_source::refuse_at(std::string_view place, const error& cause) const {
  throw failure({cause.code, fmt::format("{}:{}: {}", name_, place, cause.message)});
}

std::unique_ptr<item_source> open_source(const std::string& path, const file_options& options) {
  std::error_code missing;
  if (path != "-" && std::filesystem::is_directory(path, missing)) {
    return open_folder(path, options);
  }
  if (path != "-" && is_sqlite_file(path)) {
    return open_database_file(path);
  }
  const bool is_file = path != "-" && std::filesystem::is_regular_file(path, missing);
  if (options.as_documents && !is_file && !missing) {
    invalid("a document must be a file, and {} is not", path);
  }
  if (options.as_documents || (is_file && has_name_of_document(path))) {
    return open_document(path, std::filesystem::path(path).filename(), options);
  }
  auto file = std::make_unique<item_file>(path, options);
  if (is_file && !file->has_rows()) {
    refuse_chat_text(path);
    return open_document(path, std::filesystem::path(path).filename(), options);
  }
  return file;
}

} // namespace memactor::frontend
