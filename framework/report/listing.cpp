#include "framework/report/listing.h"

#include <nlohmann/json.hpp>

#include "framework/report/json.h"
#include "framework/report/text.h"

namespace streamcheck {
namespace {

using Json = nlohmann::ordered_json;

Json listing(const std::vector<Target>& targets, const std::vector<Property>& properties) {
  Json lists{{"targets", Json::array()},
             {"properties", Json::array()},
             {"faults", Json::array()},
             {"mutants", Json::array()}};
  for (const Target& target : targets) {
    lists["targets"].push_back({{"name", target.name},
                                {"summary", target.summary},
                                {"bundled", target.has_bundled_implementation}});
    for (const Mutant& mutant : target.mutants) {
      lists["mutants"].push_back({{"name", mutant.name},
                                  {"summary", mutant.summary},
                                  {"target", target.name},
                                  {"property", mutant.property},
                                  {"measure", mutant.measure},
                                  {"bundled", mutant.place == MutantPlace::bundled}});
    }
  }
  for (const Property& property : properties)
    lists["properties"].push_back({{"name", property.name}, {"summary", property.promise}});
  for (const faults::KindRow& kind : faults::kinds)
    lists["faults"].push_back({{"name", kind.name}, {"summary", kind.summary}});
  return lists;
}

}  // namespace

std::string terminal_listing(const std::vector<Target>& targets,
                             const std::vector<Property>& properties) {
  const Json lists = listing(targets, properties);
  std::string text;
  for (const auto& [heading, items] : lists.items()) {
    std::vector<TextRow> rows;
    for (const Json& item : items)
      rows.push_back({"", item.value("name", ""), item.value("summary", "")});
    text += (text.empty() ? "" : "\n") + heading + "\n" + text_table(rows, "lll");
  }
  return text;
}

std::string json_listing(const std::vector<Target>& targets,
                         const std::vector<Property>& properties) {
  return json_text(listing(targets, properties));
}

}  // namespace streamcheck
