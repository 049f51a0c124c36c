#include "framework/report/listing.h"

#include <nlohmann/json.hpp>

#include "framework/report/json.h"
#include "framework/report/text.h"

namespace streamcheck {
namespace {

using Json = nlohmann::ordered_json;

// In the order of faults::kind_names.
constexpr std::array fault_summaries{"the read ends after the block, or inside it",
                                     "the read fails with EIO",
                                     "the read fails with EINTR",
                                     "the file seems to end before the block",
                                     "one bit of the block is flipped, and its checksum fails",
                                     "the read is late, so that completions arrive out of order"};
static_assert(fault_summaries.size() == faults::kind_names.size());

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
                                  {"bundled", mutant.home == MutantHome::bundled}});
    }
  }
  for (const Property& property : properties)
    lists["properties"].push_back({{"name", property.name}, {"summary", property.promise}});
  for (std::size_t kind = 0; kind < fault_summaries.size(); ++kind) {
    lists["faults"].push_back(
        {{"name", faults::kind_names.at(kind)}, {"summary", fault_summaries.at(kind)}});
  }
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
