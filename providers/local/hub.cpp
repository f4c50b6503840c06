#include "providers/local/hub.hpp"

#include "core/base/crypto.hpp"
#include "core/base/text.hpp"
#include "core/base/user_folder.hpp"
#include "core/formats/message.hpp"
#include "providers/endpoint.hpp"
#include "providers/local/mapped_file.hpp"

#include <re2/re2.h>
#include <sys/file.h>

#include <fstream>
#include <thread>

namespace memactor::detail {
namespace {

constexpr std::array needed_files{"config.json", "tokenizer.json", "model.safetensors"};
constexpr std::array optional_files{"modules.json", "1_Pooling/config.json",
                                    "sentence_bert_config.json",
                                    "config_sentence_transformers.json"};

struct hub_file {
  std::string path;
  std::uint64_t size = 0;
  /// SHA-256 for a large file, and git's id for a small one.
  std::string checksum;
  bool is_large = false;
};

std::string variable_or(const char* name, const char* usual) {
  const char* value = std::getenv(name);
  return std::string(trimmed(value != nullptr && *value != '\0' ? value : usual));
}

/// Keeps other threads and processes out while it lives.
class download_lock {
public:
  download_lock(const std::string& path, const cancellation& cancelled)
      : file_(std::fopen(path.c_str(), "ae"), std::fclose) {
    while (!file_ || ::flock(::fileno(file_.get()), LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK || cancelled()) {
        fail(error_code::unavailable, "cannot lock {}: {}", path,
             std::generic_category().message(errno));
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  }

private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

class model_download {
public:
  model_download(const std::string& name, const models_config& settings,
                 const progress_callback& progress, const cancellation& cancelled)
      : settings_(settings), progress_(progress), cancelled_(cancelled), done_{name} {}

  std::uint64_t into(const std::filesystem::path& folder) {
    const auto files = wanted_files();
    for (const auto& file : files) {
      done_.total_bytes += file.size;
    }
    for (const auto& file : files) {
      const auto path = folder / file.path;
      std::filesystem::create_directories(path.parent_path());
      save(file, path);
      verify(file, path);
    }
    return done_.total_bytes;
  }

private:
  http_request request_for(const std::string& path) const {
    auto hub = variable_or("HF_ENDPOINT", "https://huggingface.co");
    hub.erase(hub.find_last_not_of('/') + 1);
    http_request request{
        .url = hub + path, .ca_file = settings_.ca_file, .follows_redirects = true};
    if (const auto token = variable_or("HF_TOKEN", ""); !token.empty() && fits_a_header(token)) {
      request.headers.push_back("Authorization: Bearer " + token);
    }
    return request;
  }

  void require_success(const http_reply& reply) const {
    if (reply.status == 401 || reply.status == 403 || reply.status == 404) {
      fail(error_code::not_found,
           "{} is not a folder, and the hub does not give it (status {}); a private model needs "
           "HF_TOKEN",
           detail::quoted(done_.model), reply.status);
    }
    if (reply.status != 200) {
      fail(error_code::unavailable, "cannot download {}: {}", done_.model,
           reply.status == 0 ? reply.body : fmt::format("status {}", reply.status));
    }
  }

  std::map<std::string, hub_file> listing() const {
    const auto reply = send_with_retries(
        request_for(fmt::format("/api/models/{}/tree/main?recursive=true", done_.model)),
        settings_.retries,
        [](const http_reply& last) { return last.status == 0 || last.status >= 429; },
        call_deadline(settings_), cancelled_);
    require_success(reply);
    auto files = attempt([&] {
      std::map<std::string, hub_file> by_path;
      const auto entries = unwrap(parse_json(reply.body));
      for (const auto& entry : entries.as_array()) {
        const auto* large = value_at(entry, "lfs");
        const std::string path(entry.at("path").as_string());
        by_path[path] = {path, entry.at("size").to_number<std::uint64_t>(),
                         std::string((large != nullptr ? *large : entry).at("oid").as_string()),
                         large != nullptr};
      }
      return by_path;
    });
    if (!files) {
      fail(error_code::unavailable, "cannot download {}: the hub's reply is no list of files",
           done_.model);
    }
    return *std::move(files);
  }

  std::vector<hub_file> wanted_files() const {
    const auto offered = listing();
    std::vector<hub_file> wanted;
    for (const auto* path : optional_files) {
      if (offered.contains(path)) {
        wanted.push_back(offered.at(path));
      }
    }
    for (const auto* path : needed_files) {
      if (!offered.contains(path)) {
        invalid("{} has no {}, so it cannot run inside the library", done_.model, path);
      }
      wanted.push_back(offered.at(path));
    }
    return wanted;
  }

  /// It may take any time, as long as bytes keep coming.
  void save(const hub_file& file, const std::filesystem::path& path) {
    std::ofstream out(path, std::ios::binary);
    const auto end = done_.bytes + file.size;
    auto stalled_at = call_deadline(settings_);
    auto request = request_for(fmt::format("/{}/resolve/main/{}", done_.model, file.path));
    request.stream = [&](std::string_view bytes) {
      out << bytes;
      done_.bytes += bytes.size();
      stalled_at = call_deadline(settings_);
    };
    const auto reply = send_once(request, deadline::max(), [&] {
      progress_(done_);
      return !out || done_.bytes > end || deadline::clock::now() >= stalled_at || cancelled_();
    });
    if (!out.flush()) {
      fail(error_code::unavailable, "cannot write {}", path.string());
    }
    require_success(reply);
    progress_(done_);
  }

  void verify(const hub_file& file, const std::filesystem::path& path) const {
    const auto matches = [&](std::string_view bytes) {
      return file.checksum == (file.is_large ? to_hex(sha256({bytes})) : git_blob_id(bytes));
    };
    if (std::filesystem::file_size(path) != file.size || !matches(mapped_file(path).bytes())) {
      fail(error_code::unavailable, "the download of {} is damaged: {} does not match its checksum",
           done_.model, file.path);
    }
  }

  const models_config& settings_;
  const progress_callback& progress_;
  const cancellation& cancelled_;
  download_progress done_;
};

} // namespace

std::optional<model_source> model_source::named_in(const models_config& settings, model_kind kind) {
  const bool embeds = kind == model_kind::embedder;
  const auto setting = (embeds ? settings.embedder : settings.reranker).value_or("");
  constexpr std::string_view provider = "local/";
  std::string name;
  if (setting == "local") {
    name =
        embeds ? "sentence-transformers/all-MiniLM-L6-v2" : "cross-encoder/ms-marco-MiniLM-L6-v2";
  } else if (setting.starts_with(provider)) {
    name = setting.substr(provider.size());
  } else {
    return std::nullopt;
  }
  auto folder = name;
  expand_home(folder);
  if (std::error_code absent; setting != "local" && std::filesystem::is_directory(folder, absent)) {
    return model_source{name, std::filesystem::absolute(folder)};
  }
  static const RE2 hub_name(R"(\w[\w.-]*/\w[\w.-]*)");
  if (!RE2::FullMatch(name, hub_name)) {
    invalid("the model {} is neither a folder nor a Hugging Face name such as owner/model",
            detail::quoted(name));
  }
  const auto downloads = settings.folder
                             ? *settings.folder
                             : user_folder("XDG_CACHE_HOME", ".cache") + "/memactor/models";
  return model_source{name, std::filesystem::absolute(downloads) / name};
}

std::uint64_t fetch_model(const model_source& source, const models_config& settings,
                          const progress_callback& progress, const cancellation& cancelled) try {
  if (std::filesystem::exists(source.folder)) {
    return 0;
  }
  std::filesystem::create_directories(source.folder.parent_path());
  // No model's name has this mark in it.
  const download_lock turn(source.folder.string() + "~lock", cancelled);
  if (std::filesystem::exists(source.folder)) {
    return 0;
  }
  const auto draft = source.folder.string() + "~partial";
  const std::shared_ptr<void> clear_draft(nullptr, [&](void*) {
    std::error_code ignored;
    std::filesystem::remove_all(draft, ignored);
  });
  const auto bytes = model_download(source.name, settings, progress, cancelled).into(draft);
  std::filesystem::rename(draft, source.folder);
  return bytes;
} catch (const std::filesystem::filesystem_error& cause) {
  fail(error_code::unavailable, "cannot write {}: {}; 'models.folder' can name another place",
       source.folder.string(), cause.code().message());
}

} // namespace memactor::detail

namespace memactor {

result<std::vector<pulled_model>> pull_models(const models_config& settings,
                                              const detail::progress_callback& progress) {
  using namespace detail;
  return attempt([&] {
    const auto report = progress ? progress : [](const download_progress&) {};
    std::vector<pulled_model> pulled;
    for (const auto kind : {model_kind::embedder, model_kind::reranker}) {
      if (const auto source = model_source::named_in(settings, kind)) {
        const auto bytes = fetch_model(*source, settings, report, [] { return false; });
        pulled.push_back({source->name, source->folder, bytes});
      }
    }
    return pulled;
  });
}

} // namespace memactor
