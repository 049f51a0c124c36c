#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "framework/model/concatenation.h"

namespace streamcheck {

using Number = std::int64_t;
using Numbers = std::vector<Number>;
using Value = std::variant<Number, bool, std::string, Numbers>;

struct Values : std::map<std::string, Value> {
  using map::map;

  [[nodiscard]] Number number(const std::string& name) const { return std::get<Number>(at(name)); }
  [[nodiscard]] Number number_or(const std::string& name, Number fallback) const {
    return contains(name) ? number(name) : fallback;
  }
  [[nodiscard]] bool flag(const std::string& name) const { return std::get<bool>(at(name)); }
  [[nodiscard]] const std::string& word(const std::string& name) const {
    return std::get<std::string>(at(name));
  }
  [[nodiscard]] const Numbers& list(const std::string& name) const {
    return std::get<Numbers>(at(name));
  }
};

// PostgreSQL settings, as the server takes them.
using Settings = std::map<std::string, std::string>;

// One cached range, step, fault, event, actor or switch.
struct Entry {
  std::string kind;
  Values values;

  bool operator==(const Entry&) const = default;
};
using Entries = std::vector<Entry>;

inline bool has_kind(const Entries& entries, std::string_view kind) {
  for (const Entry& entry : entries) {
    if (entry.kind == kind) return true;
  }
  return false;
}

// Everything that one run of both sides depends on. The target's schema says which values exist.
struct Case {
  std::string target;
  std::string sql;  // the whole source of a target written in SQL, so that its cases stand alone
  Number seed = 0;  // provenance only
  std::string mutant;
  std::string io_method = "sync";
  bool eager = false;  // the eager reader stands in for the real stream

  Values settings;  // only those that differ from the cluster's defaults
  Values fixture;
  Entries cached;
  Entries steps;
  Entries faults;
  Entries events;
  Entries actors;  // besides the operation, which is actor 0
  Entries schedule;

  bool operator==(const Case&) const = default;
};

}  // namespace streamcheck
