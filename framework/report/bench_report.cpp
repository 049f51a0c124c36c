#include "framework/report/bench_report.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "framework/report/json.h"
#include "framework/report/text.h"
#include "framework/report/wording.h"

namespace streamcheck {
namespace {

using Json = nlohmann::ordered_json;

const char* cache_of(const Measurement& row) {
  return row.cold ? "cold" : "warm";
}

std::string title_of(const Measurement& row) {
  constexpr std::array legacy{"the reference reader", "the server's code", "the baseline"};
  constexpr std::array streamified{"the server's code", "the bundled implementation"};
  return fmt::format("\n{}, {} blocks: {} -> {}\n\n", row.target, row.blocks,
                     legacy.at(static_cast<int>(row.sides.legacy_by)),
                     streamified.at(static_cast<int>(row.sides.streamified_by)));
}

TextRow cells_of(const Measurement& row) {
  const auto change = [](const Spread& from, const Spread& to) {
    return fmt::format("{:.1f} -> {:.1f}", from.median, to.median);
  };
  return {
      cache_of(row),
      row.io_method,
      fmt::format("{} -> {}", row.legacy.reads, row.streamified.reads),
      change(row.legacy.io_ms, row.streamified.io_ms),
      change(row.legacy.elapsed_ms, row.streamified.elapsed_ms),
      std::to_string(row.rounds),
      fmt::format("{:.2f}-{:.2f}", row.speedup.low, row.speedup.high),
      row.speedup.is_significant() ? fmt::format("{:.2f}x", row.speedup.mean) : "no difference"};
}

void add_spread(Json& json, const std::string& name, const Spread& spread) {
  json[name] = spread.median;
  json[name + "_min"] = spread.min;
  json[name + "_max"] = spread.max;
}

}  // namespace

std::string terminal_bench_report(const Measurements& found) {
  std::string text =
      builds_text(found.server, found.baseline) + "\n" +
      wrapped(
          fmt::format("Legacy -> streamified, as medians. The interval is Student's t at {}%, on "
                      "the logarithms of the rounds' ratios. Cold is direct I/O after eviction; "
                      "warm is in shared buffers.",
                      confidence_percent),
          "");
  for (auto row = found.rows.begin(); row != found.rows.end();) {
    text += title_of(*row);
    std::vector<TextRow> table{
        {"cache", "method", "reads", "I/O ms", "elapsed ms", "rounds", "interval", "speed-up"}};
    for (const std::string target = row->target; row != found.rows.end() && row->target == target;
         ++row)
      table.push_back(cells_of(*row));
    text += text_table(table, "llrrrrrr");
  }
  return found.notes.empty() ? text : text + "\n" + notes_text(found.notes);
}

std::string json_bench_report(const Measurements& found) {
  Json report{{"server", found.server.version},
              {"baseline", found.baseline.version.empty() ? Json() : Json(found.baseline.version)},
              {"builds", builds_json(found.server, found.baseline)},
              {"rounds", found.least_rounds},
              {"confidence_percent", confidence_percent},
              {"rows", Json::array()},
              {"notes", found.notes}};
  for (const Measurement& row : found.rows) {
    Json json{{"target", row.target},
              {"io_method", row.io_method},
              {"cache", cache_of(row)},
              {"legacy_by", name_of(row.sides.legacy_by)},
              {"streamified_by", name_of(row.sides.streamified_by)},
              {"blocks", row.blocks},
              {"legacy_reads", row.legacy.reads},
              {"streamified_reads", row.streamified.reads}};
    add_spread(json, "legacy_ms", row.legacy.elapsed_ms);
    add_spread(json, "streamified_ms", row.streamified.elapsed_ms);
    add_spread(json, "legacy_io_ms", row.legacy.io_ms);
    add_spread(json, "streamified_io_ms", row.streamified.io_ms);
    add_spread(json, "speedup", {row.speedup.mean, row.ratios.min, row.ratios.max});
    json["speedup_low"] = row.speedup.low;
    json["speedup_high"] = row.speedup.high;
    json["significant"] = row.speedup.is_significant();
    json["rounds"] = row.rounds;
    report["rows"].push_back(json);
  }
  return json_text(report);
}

}  // namespace streamcheck
