#pragma once

#include <set>

#include "framework/model/build_name.h"
#include "framework/model/cases/target.h"
#include "framework/server/cluster.h"
#include "framework/server/template_copies.h"

namespace streamcheck {

// The SQL that defines the probe's functions in every cluster.
std::string probe_functions();

// An install with an initialised template, from which any number of clusters start.
class Server {
 public:
  Server(Install install, const Targets& targets, const Announce& announce,
         const Patch* patch = nullptr, Settings given = {});

  [[nodiscard]] const ServerEnvironment& environment() const { return environment_; }
  [[nodiscard]] TemplateCopies& template_copies() const { return template_copies_; }
  [[nodiscard]] const Install& install() const { return environment_.install(); }
  [[nodiscard]] const std::vector<std::string>& io_methods() const { return io_methods_; }

  // The one whose code its clusters share with the driver, or null.
  [[nodiscard]] const Patch* patch() const { return patch_; }

  // What this install or machine lacks, for the report.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  [[nodiscard]] const std::optional<Problem>& crash_in_set_up() const { return crash_in_set_up_; }
  [[nodiscard]] faults::KindSet kinds_without_io_uring() const { return kinds_without_io_uring_; }
  [[nodiscard]] bool has_assertions() const { return has_assertions_; }
  [[nodiscard]] BuildName name() const { return name_of(install(), has_assertions_); }
  [[nodiscard]] Number segment_blocks() const { return segment_blocks_; }
  [[nodiscard]] const std::set<std::string>& blind_hooks() const { return blind_hooks_; }
  [[nodiscard]] bool has_direct_io() const { return has_direct_io_; }
  // Of the extensions that targets use.
  [[nodiscard]] bool has_function(const std::string& name) const {
    return functions_.contains(name);
  }
  [[nodiscard]] std::optional<std::string> missing_extension(const Target& target) const;

  // The nearest that this server offers: without settings that it lacks, and within its ranges.
  // The user's settings, of --set and then of a target, win as they are.
  [[nodiscard]] Settings supported(const Settings& wanted, const Settings& of_target = {}) const;
  // The same, without those that the user's have already set when the server started.
  [[nodiscard]] Settings supported_in_a_session(const Settings& wanted,
                                                const Settings& of_target) const;
  // Those of --set, in PostgreSQL's own units.
  [[nodiscard]] const Values& given_values() const { return given_values_; }

 private:
  struct Range {
    Number min;
    Number max;
  };

  void learn_settings(const Rows& rows);
  void define_functions(class Sessions& sessions, const Targets& targets);
  void find_io_methods(const Rows& offered);

  ServerEnvironment environment_;
  mutable TemplateCopies template_copies_{environment_};
  const Patch* patch_;
  Settings given_;
  Values given_values_;
  std::map<std::string, std::optional<Range>> settings_;
  std::set<std::string> extensions_;
  std::set<std::string> functions_;
  std::vector<std::string> io_methods_;
  std::vector<std::string> notes_;
  std::optional<Problem> crash_in_set_up_;
  faults::KindSet kinds_without_io_uring_ = 0;
  std::set<std::string> blind_hooks_;
  Number segment_blocks_ = 0;
  bool has_assertions_ = false;
  bool has_direct_io_ = false;
};

}  // namespace streamcheck
