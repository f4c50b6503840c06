#include "config/yaml_documents.hpp"

#include <yaml-cpp/eventhandler.h>

#include <sstream>
#include <utility>

namespace memactor::detail {
namespace {

/// yaml-cpp takes a stray comma for an empty document, and stays in front of it.
class progress_check final : public YAML::EventHandler {
public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos) {
      throw YAML::ParserException(mark, "a comma or other mark is out of place");
    }
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t,
                const std::string&) override {}
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                  YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

private:
  int last_start_ = -1;
};

} // namespace

std::vector<YAML::Node> yaml_documents(const std::string& text) {
  std::istringstream input(text);
  YAML::Parser parser(input);
  for (progress_check check; parser.HandleNextDocument(check);) {
  }
  return YAML::LoadAll(text);
}

} // namespace memactor::detail
