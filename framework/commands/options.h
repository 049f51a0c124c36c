// The command line, parsed. Each command reads the members that it declares in arguments.cpp.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "framework/engine/record/campaign.h"

namespace streamcheck {

struct Options {
  std::vector<std::string> operands;  // targets, files, folders or a command

  std::string pg;
  std::string baseline;
  std::vector<std::string> io_methods;
  Settings settings;

  std::vector<std::string> patches;
  bool mutate = false;
  std::vector<std::string> tests;
  std::filesystem::path save_targets;

  std::optional<Number> seed;
  std::optional<Number> cases;
  std::optional<std::chrono::duration<double>> time;
  int jobs = 1;
  std::optional<std::string> mutant;
  std::vector<std::string> properties;
  bool no_corpus = false;
  bool fail_fast = false;
  bool strict = false;
  bool require_complete = false;
  bool bisect = false;
  std::vector<Waiver> waivers;

  std::filesystem::path out = "streamcheck-out";
  bool json = false;
  bool summary = false;
  bool verbose = false;
  std::filesystem::path junit;

  Shard shard;
  bool sweep = false;
  bool blind = false;
  bool sql = false;
  bool tap = false;
  bool trace = false;
  bool wait = false;
  double size = 1;
};

}  // namespace streamcheck
