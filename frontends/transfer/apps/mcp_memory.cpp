// The knowledge graph of the MCP memory server. Each observation and relation becomes a note.
#include "frontends/support.hpp"
#include "frontends/transfer/apps/app_reader.hpp"

namespace memactor::frontend {

namespace {

class mcp_memory_rows final : public app_reader {
public:
  using app_reader::app_reader;

  bool mirrors_file() const override { return true; }

  void read(const boost::json::value& row) override {
    if (member(row, "entities").is_array()) {
      for (const auto* key : {"entities", "relations"}) {
        std::ranges::for_each(list_in(row, key), [&](const auto& each) { read_one(each); });
      }
    } else {
      read_one(row);
    }
  }

private:
  void read_one(const boost::json::value& row) {
    const auto from = text_in(row, "from");
    const auto relation = text_in(row, "relationType");
    const auto to = text_in(row, "to");
    if (!text_in(row, "name").empty()) {
      read_entity(row);
    } else if (!from.empty() && !relation.empty() && !to.empty()) {
      add_note(fmt::format("{} {} {}", from, replaced(relation, '_', ' '), to),
               {{"entity", from}, {"relation", relation}, {"to", to}});
    } else {
      notice("rows that are neither a named entity nor a whole relation were left out");
    }
  }

  void read_entity(const boost::json::value& row) {
    const auto name = text_in(row, "name");
    const auto type = text_in(row, "entityType");
    const auto label = type.empty() ? name : fmt::format("{} ({})", name, type);
    const auto& given = member(row, "observations");
    const auto observations =
        given.is_string() ? boost::json::array(1, given) : list_in(row, "observations");
    if (observations.empty()) {
      add_note(label, {{"entity", name}});
    }
    for (const auto& each : observations) {
      add_note(label + ": " +
                   (each.is_string() ? std::string(each.get_string()) : write_json(each)),
               {{"entity", name}});
    }
  }
};

} // namespace

std::unique_ptr<app_reader> mcp_memory_reader(app_file file) {
  return std::make_unique<mcp_memory_rows>("mcp-memory", std::move(file));
}

} // namespace memactor::frontend
