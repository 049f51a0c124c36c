#include "framework/commands/chosen_tests.h"

#include <fmt/core.h>

#include "framework/report/text.h"
#include "framework/system/files.h"

namespace streamcheck {
namespace {

constexpr std::size_t targets_for_a_patch = 14;
constexpr Seconds worker_time_of_a_target{4};
constexpr std::size_t targets_without_a_time = 200;

// An edited file is the user's.
void save_target(const FittedTarget& target, const std::filesystem::path& file) {
  if (exists(file) && read_file(file) != target.text) {
    announce(file.string() + " is left as it is, since it has another text");
    return;
  }
  write_output_file(file, target.text);
}

}  // namespace

ChosenTests::ChosenTests(const Options& options, const Patch* patch)
    : options_(options), patch_(patch) {
  for (const std::string& path : options.tests) tests_.suites += suites_at(path);
  if (patch != nullptr && !are_given() && options.operands.empty()) tests_ = tests_near(*patch);
  if (options.save_targets.empty()) return;
  if (patch == nullptr && !are_given())
    throw CannotTest("--save-targets has nothing to save without tests",
                     "Give --tests or --patch too.");
  std::filesystem::create_directories(options.save_targets);
}

Targets ChosenTests::derive(const ChosenServers& chosen, Catalog& catalog, Number seed,
                            std::optional<Seconds> search_time, const CodePoints& points_run) {
  if (tests_.suites.empty() && tests_.module_for_exec.empty()) return {};
  const bool is_reached = patch_ != nullptr && patch_->has_a_line_among(points_run);
  DerivationOptions options{.limits = {.points_run = points_run, .seed = seed},
                            .jobs = options_.jobs,
                            .goes_by_time = !options_.cases,
                            .records_all = are_given()};
  options.limits.usual =
      patch_ != nullptr ? (is_reached ? 0 : targets_for_a_patch)
      : search_time
          ? std::max<std::size_t>(
                targets_for_a_patch,
                static_cast<std::size_t>(*search_time * options_.jobs / worker_time_of_a_target))
          : targets_without_a_time;
  if (search_time && !are_given()) {
    options.time_to_record.length = *search_time * (is_reached ? 0.15 : 0.35);
    options.limits.time.length = *options.time_to_record.length * 1.5;
  }
  Derivation derivation = derive_targets(tests_.suites, chosen.servers(), options, announce);

  Targets targets;
  for (const FittedTarget& fitted : derivation.targets) {
    const Target& target = catalog.from_sql(fitted.text, fitted.name);
    targets.push_back(&target);
    derivation.used.targets.push_back(target.name);
    if (!fitted.note.empty()) derivation.used.without_baseline[fitted.note].push_back(target.name);
    if (!options_.save_targets.empty()) save_target(fitted, options_.save_targets / target.name);
  }
  if (!tests_.module_for_exec.empty()) {
    std::vector<std::string> words{"streamcheck", "exec"};
    if (!options_.pg.empty()) words += {"--pg", options_.pg};
    for (const std::string& diff : options_.patches) words += {"--patch", diff};
    derivation.used.exec_command =
        command_line(words + std::vector<std::string>{"--", "make", "-C", tests_.module_for_exec,
                                                      "installcheck"});
  }
  used_ = std::move(derivation.used);
  return targets;
}

void ChosenTests::add_to(Summary& summary) const {
  summary.tests = used_;
}

}  // namespace streamcheck
