// What `bench` found.
#pragma once

#include "framework/engine/conclude/speedup.h"
#include "framework/model/build_name.h"
#include "framework/model/outcomes/outcome.h"

namespace streamcheck {

struct Spread {
  double median = 0;
  double min = 0;
  double max = 0;
};

struct SideFigures {
  Number reads = 0;  // system calls or submissions, on the relation that the path reads
  Spread io_ms;
  Spread elapsed_ms;
};

struct Measurement {
  std::string target;
  std::string io_method;
  bool cold = false;
  Sides sides;
  Number blocks = 0;
  SideFigures legacy;
  SideFigures streamified;
  int rounds = 0;
  Spread ratios;  // of the rounds
  SpeedupInterval speedup;
};

struct Measurements {
  BuildName server;
  BuildName baseline;
  int least_rounds = 0;
  std::vector<Measurement> rows;
  std::vector<std::string> notes;
};

}  // namespace streamcheck
