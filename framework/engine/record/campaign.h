// A campaign is a folder of logbooks: one for each command that has fuzzed into it, or been merged
// into it. Only that command writes its logbook, so shards may share a folder.
#pragma once

#include "framework/formats/case_file.h"
#include "framework/model/summaries/summary.h"

namespace streamcheck {

inline constexpr Number campaign_format = 1;

struct Shard {
  Number index = 1;  // from 1
  Number count = 1;
};

// How far the search of one target has come.
struct SearchPosition {
  Number batches = 0;                   // begun
  std::map<Number, Number> unfinished;  // for each such batch, how many of its cases have run
  std::map<std::string, Case> kept;     // to be varied, such as the first for each mix of states
};
using SearchPositions = std::map<std::string, SearchPosition>;

struct Logbook {
  std::string command;          // a digest of the options that decide the cases, the seed aside
  std::string build;            // a digest of the servers' executables
  double finished_seconds = 0;  // spent by runs that used up their --time
  Summary summary;
  SearchPositions positions;

  [[nodiscard]] std::string file_name() const;
};

std::string format_logbook(const Logbook& logbook, const TargetLookup& target_of);
// The files of its findings are taken to be beside it.
Logbook parse_logbook(const std::string& text, const std::filesystem::path& file,
                      const TargetLookup& target_of);

// For two copies of one logbook: keeps the further one, and the other's findings too. Gives true
// if `kept` has changed.
bool absorb(Logbook& kept, Logbook other);

// One logbook for each file name, whatever order its copies come in.
std::vector<Logbook> merged(std::vector<Logbook> copies);

// One tally for each target, and one finding for each signature, with its smallest case.
Summary combined(const std::vector<Logbook>& logbooks);

// Adds the summary's present state to its history, and thins that out to keep it short.
void note_progress(Summary& summary);

}  // namespace streamcheck
