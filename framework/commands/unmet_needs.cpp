#include "framework/commands/unmet_needs.h"

#include <fmt/core.h>

#include "framework/report/text.h"

namespace streamcheck {
namespace {

// A fetched release lies elsewhere on each machine.
bool is_the_same(const BuildName& saved, const Server& server) {
  const BuildName now = server.name();
  return now.has_id(saved.id) && (server.install().is_provisioned || saved.path == now.path);
}

}  // namespace

void add_unmet_needs(Summary& summary, const SavedCase& saved, const Target& target,
                     const std::string& saved_mutant, const Options& options,
                     const Servers& servers) {
  const CaseNeeds needs = saved.needs.value_or(CaseNeeds{});
  const std::string found = saved.file.string() + " was found ";
  const auto add_gap = [&](const std::string& how, const std::string& remedy) {
    summary.other_gaps.push_back(
        {saved.tested.target, found + how, "a saved case lacks what it was found with", remedy});
  };

  if (saved.needs && !is_the_same(needs.server, servers.tested)) {
    const std::string how = "on " + needs.server.text();
    if (options.pg.empty()) {
      add_gap(how, "Give " + command_line({"--pg", needs.server.path}) + ", or a build like it.");
    } else {
      summary.notes.push_back(found + how + ", and this is another build");
    }
  }
  if (servers.baseline == nullptr && needs.baseline) {
    add_gap("against the baseline " + needs.baseline->text(),
            "Give " + command_line({"--baseline", needs.baseline->path}) + ", or a build like it.");
  } else if (servers.baseline == nullptr && saved.known && saved.known->needs_baseline) {
    add_gap("against a baseline", "Give --baseline a release that does not have the bug.");
  } else if (needs.baseline && !is_the_same(*needs.baseline, *servers.baseline)) {
    summary.notes.push_back(found + "against " + needs.baseline->text() +
                            ", and this is another baseline");
  }
  if ((needs.assertions || (saved.known && saved.known->needs_assertions)) &&
      !servers.tested.has_assertions())
    add_gap("by an assertion, and this build has none", "Give --pg a build with --enable-cassert.");
  const Settings given = servers.tested.supported({}, target.settings);
  for (const auto& [name, value] : needs.settings) {
    if (!given.contains(name))
      add_gap("with another " + name, "Give " + command_line({"--set", name + "=" + value}) + ".");
  }
  if (!saved_mutant.empty() && saved.tested.mutant != saved_mutant)
    summary.notes.push_back(fmt::format("{}with the mutant {}, which is off", found, saved_mutant));
}

}  // namespace streamcheck
