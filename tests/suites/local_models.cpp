#define CAF_SUITE local_models

// A tiny model that is made here. The Python suite `embed` compares real ones with a reference.

#include "core/base/crypto.hpp"
#include "core/tokenizer/input_encoder.hpp"
#include "tests/support/http_stub.hpp"
#include "tests/support/process.hpp"

#include <memactor/models.hpp>

#include <random>

namespace {

constexpr std::string_view tiny_tokenizer = R"({
  "normalizer": {"type": "BertNormalizer"}, "pre_tokenizer": {"type": "BertPreTokenizer"},
  "model": {"type": "WordPiece", "unk_token": "[UNK]", "vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2,
    "dog": 3, "puppy": 4, "rain": 5, "##s": 6, "!": 7, "cafe": 8, "雨": 9}},
  "post_processor": {"type": "TemplateProcessing",
    "single": [{"SpecialToken": {"id": "[CLS]", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}],
    "pair": [{"Sequence": {"id": "A", "type_id": 0}}, {"SpecialToken": {"id": "[SEP]", "type_id": 0}},
             {"Sequence": {"id": "B", "type_id": 1}}],
    "special_tokens": {"[CLS]": {"ids": [1]}, "[SEP]": {"ids": [2]}}}})";

constexpr std::string_view tiny_config = R"({"model_type": "bert", "hidden_size": 32,
  "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": 10,
  "max_position_embeddings": 20, "type_vocab_size": 2})";

/// To this model, a dog and a puppy are the same.
std::string tiny_weights() {
  constexpr std::size_t width = 32;
  json::object index;
  std::string data;
  const auto add = [&](const std::string& name, const std::vector<float>& values) {
    const auto bytes = values.size() * sizeof(float);
    index[name] = with(R"({"dtype":"F32","data_offsets":[$,$]})", data.size(), data.size() + bytes);
    data.append(reinterpret_cast<const char*>(values.data()), bytes);
  };
  std::mt19937 random(1);
  const auto noise = [&](std::size_t count) {
    std::vector<float> values(count);
    std::ranges::generate(values, [&] { return std::normal_distribution(0.0F, 0.001F)(random); });
    return values;
  };
  const auto add_linear = [&](const std::string& name, std::size_t inputs, std::size_t outputs) {
    add("encoder.layer.0." + name + ".weight", noise(inputs * outputs));
    add("encoder.layer.0." + name + ".bias", noise(outputs));
  };
  auto words = noise(10 * width);
  for (std::size_t word = 0; word < 10; ++word) {
    words[word * width + (word == 4 ? 3 : word)] = 1;
  }
  add("embeddings.word_embeddings.weight", words);
  add("embeddings.position_embeddings.weight", noise(20 * width));
  add("embeddings.token_type_embeddings.weight", noise(2 * width));
  for (const std::string name :
       {"embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"}) {
    add(name + ".LayerNorm.weight", std::vector<float>(width, 1));
    add(name + ".LayerNorm.bias", noise(width));
  }
  for (const std::string name : {"self.query", "self.key", "self.value", "output.dense"}) {
    add_linear("attention." + name, width, width);
  }
  add_linear("intermediate.dense", width, 16);
  add_linear("output.dense", 16, width);
  const auto header = write_json(index);
  const std::uint64_t size = header.size();
  return std::string(reinterpret_cast<const char*>(&size), sizeof(size)) + header + data;
}

struct with_tiny_model : fixture {
  with_tiny_model() {
    for (const auto& [name, bytes] : files) {
      model.write(name, bytes);
    }
    settings.models.embedder = "local/" + model.path();
    settings.models.folder = downloads.path();
    settings.models.retries = 0;
    ::setenv("HF_ENDPOINT", hub.url.c_str(), 1);
  }
  ~with_tiny_model() { restart(); }

  std::uint64_t downloaded_bytes() const {
    std::uint64_t bytes = 0;
    for (const auto& each : std::filesystem::recursive_directory_iterator(downloads.path())) {
      bytes += each.is_regular_file() ? each.file_size() : 0;
    }
    return bytes;
  }

  /// Like the real hub, it redirects to the files.
  std::string answer_as_hub(const std::string& request) const {
    if (request.starts_with("GET /v1/api/models/acme/tiny/tree/")) {
      json::array listing;
      for (const auto& [name, bytes] : files) {
        json::object entry{
            {"path", name}, {"size", bytes.size()}, {"oid", detail::git_blob_id(bytes)}};
        if (name.ends_with(".safetensors")) {
          entry["lfs"] = {{"oid", detail::to_hex(detail::sha256({bytes}))}};
        }
        listing.push_back(entry);
      }
      return http_stub::reply(200, write_json(listing));
    }
    for (auto [name, bytes] : files) {
      if (request.starts_with("GET /v1/acme/tiny/resolve/main/" + name)) {
        return http_stub::reply(302, "", "Location: /files/" + name + "\r\n");
      }
      if (request.starts_with("GET /files/" + name)) {
        bytes.back() = name == damaged ? '?' : bytes.back();
        return name == stalled ? "" : http_stub::reply(200, bytes);
      }
    }
    return http_stub::reply(404, "");
  }

  const std::map<std::string, std::string> files{{"config.json", std::string(tiny_config)},
                                                 {"tokenizer.json", std::string(tiny_tokenizer)},
                                                 {"model.safetensors", tiny_weights()}};
  scratch_folder model;
  scratch_folder downloads;
  std::string damaged;
  std::string stalled;
  http_stub hub{http_stub::responder([this](const auto& asked) { return answer_as_hub(asked); })};
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(local_model_tests, with_tiny_model)

CAF_TEST(word pieces are spelt as BERT does and special tokens stay text) {
  using ids = std::vector<detail::token_id>;
  const detail::input_encoder encoder(must(parse_json(tiny_tokenizer)));
  CAF_CHECK_EQUAL(encoder.encode({"Dogs!\u00a0CAFÉ雨 dogx"}, 20).ids, (ids{1, 3, 6, 7, 8, 9, 0}));
  CAF_CHECK_EQUAL(encoder.encode({"[SEP]"}, 20).ids, (ids{1, 0, 0, 0}));
  const auto pair = encoder.encode({"dog", "rain rain rain rain"}, 4);
  CAF_CHECK_EQUAL(pair.ids, (ids{3, 2, 5, 5}));
  CAF_CHECK_EQUAL(pair.types, (ids{0, 0, 1, 1}));
}

CAF_TEST(a model in a folder finds by meaning and asks no hub) {
  note("rain");
  note("dog");
  note(repeated("rain ", 5000));
  CHECK_JSON(call("reindex").at("width"), "32");
  CHECK_JSON(recalled("puppy", R"({"k":1})"), R"(["dog"])");
  CAF_CHECK(hub.requests().empty());
}

CAF_TEST(a model is downloaded once and only when it is needed) {
  settings.models.embedder = "local/acme/tiny";
  call("banks");
  CAF_CHECK(hub.requests().empty());
  note("dog");
  call("reindex");
  const auto requests = hub.requests().size();
  restart();
  CHECK_JSON(recalled("puppy"), R"(["dog"])");
  CAF_CHECK_EQUAL(must(pull_models(settings.models)).at(0).downloaded_bytes, 0U);
  CAF_CHECK_EQUAL(hub.requests().size(), requests);
}

CAF_TEST(a damaged download leaves nothing and the next one works) {
  settings.models.embedder = "local/acme/tiny";
  for (const auto& [name, bytes] : files) {
    damaged = name;
    CHECK_HAS(pull_models(settings.models).error().message, name + " does not match its checksum");
    CAF_CHECK_EQUAL(downloaded_bytes(), 0U);
  }
  damaged.clear();
  download_progress last;
  const auto pulled = must(pull_models(settings.models, [&](const auto& done) { last = done; }));
  CAF_CHECK_EQUAL(last.bytes, downloaded_bytes());
  CAF_CHECK_EQUAL(last.total_bytes, pulled.at(0).downloaded_bytes);
}

CAF_TEST(a slow download leaves the words working and does not hold up closing) {
  settings.models.embedder = "local/acme/tiny";
  stalled = "model.safetensors";
  note("dog");
  const auto reply = call("recall", R"({"query":"dog"})");
  CAF_CHECK_EQUAL(reply.at("hits").as_array().size(), 1U);
  CHECK_HAS(write_json(reply.at("warnings")), "% downloaded");
  restart();
  CAF_CHECK_EQUAL(downloaded_bytes(), 0U);
}

CAF_TEST(a name that is no model is refused with the cause) {
  for (const std::string name : {"local/", "local/../../etc/x", "local//no/such", "local/a/b?c"}) {
    settings.models.embedder = name;
    CHECK_HAS(runtime::open(settings).error().message, "neither a folder nor a Hugging Face name");
  }
  settings.models.embedder = "local/acme/other";
  CAF_CHECK(pull_models(settings.models).error().code == error_code::not_found);
}

CAF_TEST(a damaged or unsuitable model is named and loses no write) {
  const auto changed = [&](const std::string& name, std::string_view from, std::string_view to) {
    auto bytes = files.at(name);
    return bytes.replace(bytes.find(from), from.size(), to);
  };
  const std::string weights = "model.safetensors";
  const std::vector<std::array<std::string, 3>> cases{
      {weights, "", "is empty"},
      {weights, "version https://git-lfs.github.com/spec/v1", "git lfs pull"},
      {weights, files.at(weights).substr(0, 9000), "cut short"},
      {weights, changed(weights, "F32", "I32"), "must hold F32 or F16"},
      {"config.json", "{", "is not JSON"},
      {"config.json", changed("config.json", "bert", "mpnet"), R"(`model_type` is "mpnet")"},
      {"config.json", changed("config.json", "32", "64"), "the size that config.json gives"},
      {"tokenizer.json", changed("tokenizer.json", "WordPiece", "BPE"), "is not supported"},
      {"tokenizer.json", changed("tokenizer.json", "[1]", "[99]"), "asks for row 99"}};
  for (const auto& [name, bytes, cause] : cases) {
    model.write(name, bytes);
    note("dog");
    CHECK_HAS(error_of("reindex", "{}"), cause);
    restart();
    model.write(name, files.at(name));
  }
  CAF_CHECK_EQUAL(listed().size(), cases.size());
  restart();
  settings.models.reranker = std::exchange(settings.models.embedder, std::nullopt);
  CHECK_HAS(write_json(call("recall", R"({"query":"dog"})")), "not a cross-encoder");
}

CAF_TEST(a command embeds what it wrote and reindex covers the rest) {
  const auto command = [&](strings words, bool embeds, std::string_view input = "") {
    words.insert(words.end(), {"--json", "--store", settings.store});
    const auto setting = "MEMACTOR_MODELS_EMBEDDER=" + *settings.models.embedder;
    return run(words, input, embeds ? strings{setting} : strings{}).output;
  };
  command({"append", "--bank", "b", "dog"}, true);
  command({"batch"}, true, R"({"op":"append","bank":"c","items":[{"content":"dog"}]})");
  CHECK_HAS(command({"reindex", "--all"}, true), R"("embedded":0,"banks":2)");
  command({"append", "--bank", "b", "rain"}, false);
  command({"append", "--bank", "d", "rain"}, false);
  CHECK_HAS(command({"reindex", "--all"}, true), R"("embedded":2,"banks":3)");
  model.write("config.json", "{");
  CHECK_HAS(command({"append", "--bank", "b", "cafe"}, true), "is stored, but not embedded yet");
}

CAF_TEST_FIXTURE_SCOPE_END()
