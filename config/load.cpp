// Settings come as text from three places. Each becomes a value at its path in one JSON object,
// typed by the schema of `config`, and that object is decoded like any request.

#include "config/aliases.hpp"
#include "config/yaml_documents.hpp"
#include "core/base/ascii.hpp"
#include "core/base/text.hpp"
#include "core/base/user_folder.hpp"
#include "core/codec/settings.hpp"
#include "core/codec/shape.hpp"
#include "persistence/files.hpp"

#include <unistd.h>

#include <charconv>
#include <map>
#include <set>

namespace memactor {
namespace {

using namespace detail;
namespace json = boost::json;

constexpr std::string_view variable_prefix = "MEMACTOR_";
constexpr std::size_t max_nesting = 8;

std::string variable_for(std::string path) {
  for (auto& c : path) {
    c = c == '.' ? '_' : static_cast<char>(std::toupper(c));
  }
  return std::string(variable_prefix) + path;
}

/// A regular expression may hold a comma.
char separator_in(std::string_view path) { return path == "secrets.patterns" ? '\n' : ','; }

json::value typed(std::string_view path, std::string_view type, std::string_view text) {
  const auto word = ascii_lower(trimmed(text));
  if (type == "boolean") {
    const bool yes = word == "true" || word == "yes" || word == "on" || word == "1";
    const bool no = word == "false" || word == "no" || word == "off" || word == "0";
    return yes || no ? json::value(yes) : json::value(text);
  }
  if (type == "array") {
    const auto parts = split_list(text, separator_in(path));
    return json::array(parts.begin(), parts.end());
  }
  if (type == "integer" || type == "number") {
    auto digits = word;
    std::erase(digits, '_');
    double number = 0;
    const auto [end, status] =
        std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return status == std::errc() && end == digits.data() + digits.size() ? json::value(number)
                                                                         : json::value(text);
  }
  return type == "enum" ? json::value(word) : json::value(text);
}

class settings_reader {
public:
  settings_reader() { learn("", json_schema<config>()); }

  void set(const std::string& path, std::string_view text, std::string_view origin) {
    try {
      if (const auto ours = translate_alias(path, text)) {
        for (const auto& [our_path, our_text] : *ours) {
          set_own(our_path, our_text);
        }
      } else {
        set_own(path, text);
      }
      // Checking at once tells which of the three places a bad value came from.
      check_settings(finish());
    } catch (const failure& cause) {
      invalid("{}: {}", origin, cause.what());
    }
  }

  void read_yaml(const YAML::Node& node, const std::string& path, const std::string& file) {
    const auto origin = fmt::format("{}:{}", file, node.Mark().line + 1);
    if (std::ranges::count(path, '.') > std::ptrdiff_t{max_nesting}) {
      invalid("{}: unknown setting {}", origin, quoted(path));
    }
    if (node.IsMap()) {
      std::set<std::string> seen;
      for (const auto& member : node) {
        const auto key = member.first.as<std::string>();
        if (!seen.insert(key).second) {
          invalid("{}:{}: {} is given twice", file, member.first.Mark().line + 1, quoted(key));
        }
        read_yaml(member.second, path.empty() ? key : fmt::format("{}.{}", path, key), file);
      }
    } else if (path.empty() && !node.IsNull()) {
      invalid("{}: expected settings of the form 'key: value'", origin);
    } else if (node.IsSequence()) {
      set(path, joined(node, path, origin), origin);
    } else if (node.IsScalar()) {
      set(path, node.Scalar(), origin);
    } else if (!path.empty() && !is_section_or_setting(path)) {
      set(path, "", origin);
    }
  }

  void read_override(std::string_view line) {
    const auto equals = line.find('=');
    if (equals == std::string_view::npos) {
      invalid("{} is not of the form setting=value", quoted(line));
    }
    const std::string path(line.substr(0, equals));
    // Text may be a secret, and so may the value of a misspelt setting.
    const auto type = type_of(path);
    const bool hidden = type.empty() || type == "string" || type == "array";
    set(path, line.substr(equals + 1), quoted(hidden ? path + "=..." : std::string(line)));
  }

  /// OpenTelemetry's own variables. Those that are meant for a gRPC exporter are passed over.
  void read_telemetry_variables() {
    const auto variable = [](const std::string& name) {
      const char* text = std::getenv(name.c_str());
      return std::string(trimmed(text != nullptr ? text : ""));
    };
    const auto exporter = [&](const std::string& suffix) {
      const auto own = variable("OTEL_EXPORTER_OTLP_TRACES_" + suffix);
      return own.empty() ? variable("OTEL_EXPORTER_OTLP_" + suffix) : own;
    };
    auto endpoint = exporter("ENDPOINT");
    const auto exporters = split_list(ascii_lower(variable("OTEL_TRACES_EXPORTER")), ',');
    const auto protocol = ascii_lower(exporter("PROTOCOL"));
    const bool prints = std::ranges::count(exporters, "console") != 0;
    const bool sends = is_http_url(endpoint) && protocol != "grpc" &&
                       (exporters.empty() || std::ranges::count(exporters, "otlp") != 0);
    if ((!sends && !prints) || ascii_lower(variable("OTEL_SDK_DISABLED")) == "true") {
      return;
    }
    if (variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT").empty()) {
      endpoint += endpoint.ends_with('/') ? "v1/traces" : "/v1/traces";
    }
    if (sends) {
      set("telemetry.endpoint", endpoint, "OTEL_EXPORTER_OTLP_ENDPOINT");
      set("telemetry.headers", exporter("HEADERS"), "OTEL_EXPORTER_OTLP_HEADERS");
    }
    if (prints) {
      set_own("telemetry.console", "true");
    }
    if (protocol == "http/protobuf") {
      set_own("telemetry.protocol", "protobuf");
    }
    auto attributes = variable("OTEL_RESOURCE_ATTRIBUTES");
    read_sampler(ascii_lower(variable("OTEL_TRACES_SAMPLER")), variable("OTEL_TRACES_SAMPLER_ARG"));
    if (const auto name = variable("OTEL_SERVICE_NAME"); !name.empty()) {
      set("telemetry.service_name", name, "OTEL_SERVICE_NAME");
      // It comes before the same among the attributes, even if it is the usual name.
      attributes += attributes.empty() ? "" : ",service.name=" + name;
    }
    if (!attributes.empty()) {
      set("telemetry.resource_attributes", attributes, "OTEL_RESOURCE_ATTRIBUTES");
    }
    if (ascii_lower(variable("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT")) == "true") {
      set_own("telemetry.content", "true");
    }
  }

  /// As the specification says, an unknown sampler or a bad argument is passed over.
  void read_sampler(std::string_view name, const std::string& argument) {
    constexpr std::string_view prefix = "parentbased_";
    const bool follows_parent = name.starts_with(prefix);
    name.remove_prefix(follows_parent ? prefix.size() : 0);
    if (name != "always_on" && name != "always_off" && name != "traceidratio") {
      return;
    }
    char* end = nullptr;
    const double given = std::strtod(argument.c_str(), &end);
    const bool is_ratio =
        name == "traceidratio" && !argument.empty() && *end == '\0' && given >= 0 && given <= 1;
    const double usual = name == "always_off" ? 0 : 1;
    set_own("telemetry.sample_ratio", fmt::format("{}", is_ratio ? given : usual));
    set_own("telemetry.follow_parent", follows_parent ? "true" : "false");
  }

  void read_environment() {
    for (const auto& name : alias_variables()) {
      if (const char* text = std::getenv(name.c_str()); text != nullptr && *text != '\0') {
        set(name, text, name);
      }
    }
    std::map<std::string, std::string> paths;
    std::vector<std::string> names;
    for (const auto& [path, type] : types_) {
      paths[names.emplace_back(variable_for(path))] = path;
    }
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string_view line = *entry;
      const std::string name(line.substr(0, line.find('=')));
      if (!name.starts_with(variable_prefix) || name.size() + 1 >= line.size() ||
          name == "MEMACTOR_TOKEN") {
        continue;
      }
      // Other programs use this prefix too, so only a near miss is taken for a mistake.
      if (const auto known = paths.find(name); known != paths.end()) {
        set(known->second, line.substr(name.size() + 1), name);
      } else if (const auto close = closest_word(name, names)) {
        invalid("unknown variable {}; did you mean {}?", name, *close);
      }
    }
  }

  config finish() const {
    auto settings = unwrap(from_json<config>(given_));
    if (!given_.contains("store")) {
      settings.store = user_folder("XDG_DATA_HOME", ".local/share") + "/memactor/store.db";
    }
    expand_home(settings.store);
    for (auto* path : {&settings.trace_file, &settings.audit.signing_key, &settings.remote.ca_file,
                       &settings.cluster.certificates, &settings.models.folder}) {
      if (*path) {
        expand_home(**path);
      }
    }
    return settings;
  }

private:
  void learn(const std::string& prefix, const json::object& schema) {
    for (const auto& [name, property] : schema.at("properties").as_object()) {
      const auto path = prefix + std::string(name);
      const auto& described = property.as_object();
      if (described.contains("properties")) {
        learn(path + '.', described);
      } else {
        const auto& type = described.at("type");
        types_[path] = described.contains("enum") || path == "search.language"
                           ? "enum"
                           : (type.is_array() ? type.at(0) : type).as_string().c_str();
      }
    }
  }

  /// Empty for an unknown setting.
  std::string_view type_of(const std::string& path) const {
    const auto known = types_.find(path);
    return known != types_.end() ? std::string_view(known->second) : "";
  }

  /// A YAML list, as a variable would give it.
  std::string joined(const YAML::Node& list, const std::string& path,
                     const std::string& origin) const {
    if (const auto type = type_of(path); !type.empty() && type != "array") {
      invalid("{}: {} takes one value, not a list", origin, quoted(path));
    }
    const auto separator = separator_in(path);
    std::string text;
    for (const auto& element : list) {
      if (!element.IsScalar() || element.Scalar().find(separator) != std::string::npos) {
        invalid("{}: each value in the list {} must be text without a {}", origin, quoted(path),
                separator == ',' ? "comma" : "line break");
      }
      text += element.Scalar() + separator;
    }
    return text;
  }

  bool is_section_or_setting(const std::string& path) const {
    const auto next = types_.lower_bound(path);
    return path.starts_with("context") ||
           (next != types_.end() && (next->first == path || next->first.starts_with(path + '.')));
  }

  void set_own(const std::string& path, std::string_view text) {
    const auto known = types_.find(path);
    if (known == types_.end()) {
      std::vector<std::string> paths;
      for (const auto& [each, type] : types_) {
        paths.push_back(each);
      }
      const auto close = closest_word(path, paths);
      invalid("unknown setting {}{}", quoted(path),
              close ? fmt::format("; did you mean '{}'?", *close) : "");
    }
    const auto dot = path.find('.');
    auto& outer = given_[path.substr(0, dot)];
    auto& slot = dot == std::string::npos
                     ? outer
                     : (outer.is_object() ? outer.get_object()
                                          : outer.emplace_object())[path.substr(dot + 1)];
    slot = typed(path, known->second, text);
  }

  std::map<std::string, std::string> types_;
  json::object given_;
};

} // namespace

result<config> load_config(const std::optional<std::string>& file,
                           const std::vector<std::string>& overrides) {
  return attempt([&] {
    settings_reader reader;
    reader.read_telemetry_variables();
    if (file) {
      const auto text = read_file(*file);
      if (!text) {
        fail(error_code::not_found, "there is no configuration file '{}'", *file);
      }
      try {
        for (const auto& document : yaml_documents(*text)) {
          reader.read_yaml(document, "", *file);
        }
      } catch (const YAML::Exception& cause) {
        const bool odd_indent =
            text->find('\t') != std::string::npos || text->find("\u00A0") != std::string::npos;
        invalid("{}:{}: {}{}", *file, cause.mark.line + 1, cause.msg,
                odd_indent ? "; YAML takes plain spaces only, not tabs or no-break spaces" : "");
      }
    }
    reader.read_environment();
    for (const auto& line : overrides) {
      reader.read_override(line);
    }
    return reader.finish();
  });
}

} // namespace memactor
