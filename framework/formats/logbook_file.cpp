// A logbook as JSON. Cases are in it as the text of their files, so that it stands alone.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "framework/engine/record/campaign.h"
#include "framework/export/case_in_words.h"
#include "framework/model/errors.h"

namespace streamcheck {

using StoredJson = nlohmann::json;

// These names are the keys of format 1.
NLOHMANN_JSON_SERIALIZE_ENUM(LegacyBy, {{LegacyBy::reference, "reference"},
                                        {LegacyBy::server, "server"},
                                        {LegacyBy::baseline, "baseline"}})
NLOHMANN_JSON_SERIALIZE_ENUM(StreamifiedBy, {{StreamifiedBy::server, "server"},
                                             {StreamifiedBy::bundled, "bundled"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sides, legacy_by, streamified_by, majors_differ)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Problem, cause, remedy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Gap, target, what, cause, remedy, key)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VerdictCounts, held, violated, not_applicable, reasons,
                                   unchecked)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MeasureTally, cases, legacy, streamified, rose, fell)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PointsRun, at_all, after_a_fault)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PatchRuns, runs, faulted_runs, meetings, io_methods, faults)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PatchLine, number, text, is_changed, points, is_removed,
                                   is_unplaced, cannot_happen, function)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PatchedFile, path, lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PatchedFunction, path, name, entries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UnwatchedPart, key, what, remedy)
// What a report needs. A resumed search finds the rest in the build again.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Patch, files, functions, points, points_of_lines, points_around,
                                   unwatched, may_be_anywhere, diffs)

// Calls `visit` with each key and its member.
template <typename Tally, typename Visit>
void for_each_stored(Tally& tally, Visit visit) {
  visit("name", tally.name);
  visit("calibrated", tally.sides_chosen);
  visit("sides", tally.sides);
  visit("skipped", tally.skipped);
  visit("cases", tally.cases);
  visit("reached", tally.reached);
  visit("seconds", tally.seconds);
  visit("faults_fired", tally.faults_fired);
  visit("stream_states", tally.stream_states);
  visit("events", tally.events);
  visit("states", tally.states);
  visit("excused", tally.excused);
  visit("signatures", tally.signatures);
}

// The same for the keys that a logbook may lack.
template <typename Tally, typename Visit>
void for_each_optional(Tally& tally, Visit visit) {
  visit("is_named", tally.is_named);
  visit("is_recorded", tally.is_recorded);
  visit("noise", tally.noise);
  visit("profile", tally.profile);
  visit("faulted_runs", tally.faulted_runs);
  visit("baseline_streams", tally.baseline_streams);
  visit("judged", tally.judged);
  visit("due_properties", tally.due_properties);
  visit("due_events", tally.due_events);
  visit("due_faults", tally.due_faults);
  visit("due_states", tally.due_states);
  visit("broken", tally.broken);
  visit("phases", tally.phases);
  visit("scheduled_runs", tally.scheduled_runs);
  visit("actors", tally.actors);
  visit("meetings", tally.meetings);
  visit("why_no_meeting", tally.why_no_meeting);
  visit("runs", tally.runs);
  visit("points_run", tally.points_run);
  visit("patch_runs", tally.patch_runs);
}

void to_json(StoredJson& json, const TargetTally& tally) {
  for_each_stored(tally, [&](const char* key, const auto& member) { json[key] = member; });
  for_each_optional(tally, [&]<typename Member>(const char* key, const Member& member) {
    if (StoredJson stored = member; stored != StoredJson(Member{})) json[key] = stored;
  });
  if (tally.streamed != tally.reached) json["streamed"] = tally.streamed;
}

void from_json(const StoredJson& json, TargetTally& tally) {
  for_each_stored(tally, [&](const char* key, auto& member) { json.at(key).get_to(member); });
  for_each_optional(tally, [&](const char* key, auto& member) {
    if (json.contains(key)) json.at(key).get_to(member);
  });
  tally.streamed = json.value("streamed", tally.reached);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, seconds, cases, states)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimelineEntry::Blocks, relation, first, count)

void to_json(StoredJson& json, const TimelineEntry& entry) {
  json = {{"step", entry.step}, {"kind", entry.kind},   {"detail", entry.detail},
          {"pins", entry.pins}, {"limit", entry.limit}, {"diverges", entry.diverges}};
  if (entry.actor != 0) json["actor"] = entry.actor;
  if (entry.blocks.count > 0) json["blocks"] = entry.blocks;
}

void from_json(const StoredJson& json, TimelineEntry& entry) {
  entry = {json.at("step"),        json.at("kind"),
           json.at("detail"),      json.at("pins"),
           json.at("limit"),       json.at("diverges"),
           json.value("actor", 0), json.value("blocks", TimelineEntry::Blocks{})};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Frame, function, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Whereabouts::Place, what, frame)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Whereabouts, backtrace, places)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline, legacy, streamified)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Summary, install_arguments, seed, seconds, io_methods, targets,
                                   no_longer_reproduced, corpus_cases, uncovered_streams, notes,
                                   histories)

namespace {

StoredJson json_of(const Finding& finding, const TargetLookup& target_of) {
  StoredJson json{{"case", format_case({finding.smallest, finding.failure, finding.known},
                                       target_of(finding.smallest))},
                  {"file", finding.file.filename().string()},
                  {"count", finding.count},
                  {"replays", finding.replays},
                  {"replays_failed", finding.replays_failed},
                  {"timeline", finding.timeline}};
  if (finding.failure.shared) json["shared"] = true;
  if (finding.failure.fixed) json["fixed"] = true;
  if (finding.known && !finding.failure.follows_look_ahead) json["follows_look_ahead"] = false;
  if (finding.failure.is_unstable) json["unstable"] = true;
  if (!finding.where.backtrace.empty() || !finding.where.places.empty())
    json["where"] = finding.where;
  if (!finding.echoes.empty()) json["echoes"] = finding.echoes;
  if (!finding.signatures_shown.empty()) json["signatures_shown"] = finding.signatures_shown;
  return json;
}

Finding finding_from(const StoredJson& json, const std::filesystem::path& file,
                     const TargetLookup& target_of) {
  SavedCase saved = parse_case(json.at("case"), file, target_of);
  const std::filesystem::path name = json.at("file").get<std::string>();
  if (!saved.failure || name != name.filename() || name.extension() != ".toml") {
    throw CannotTest(file.string() + ": a finding is damaged",
                     "Restore the file, or move it away.");
  }
  saved.failure->shared = json.value("shared", false);
  saved.failure->is_unstable = json.value("unstable", false);
  saved.failure->fixed = json.value("fixed", false);
  saved.failure->follows_look_ahead = json.value("follows_look_ahead", saved.known.has_value());
  return {.target = saved.tested.target,
          .failure = *saved.failure,
          .smallest = saved.tested,
          .description = describe_case(saved.tested, target_of(saved.tested)),
          .file = file.parent_path() / name,
          .known = saved.known,
          .count = json.at("count"),
          .replays = json.at("replays"),
          .replays_failed = json.at("replays_failed"),
          .timeline = json.at("timeline"),
          .signatures_shown = json.value("signatures_shown", std::set<std::string>{}),
          .echoes = json.value("echoes", std::set<std::string>{}),
          .where = json.value("where", Whereabouts{}),
          .recipe = case_in_words(saved.tested, target_of(saved.tested), *saved.failure)};
}

void store_build(StoredJson& summary, const std::string& key, const BuildName& build) {
  summary[key] = build.version;
  if (build.id.empty()) return;
  summary[key + "_path"] = build.path;
  summary[key + "_build_id"] = build.id;
  summary[key + "_has_assertions"] = build.has_assertions;
  if (!build.commit.empty()) summary[key + "_commit"] = build.commit;
}

BuildName build_from(const StoredJson& summary, const std::string& key) {
  return {summary.at(key), summary.value(key + "_path", ""), summary.value(key + "_build_id", ""),
          summary.value(key + "_has_assertions", false), summary.value(key + "_commit", "")};
}

Logbook logbook_from(const StoredJson& json, const std::filesystem::path& file,
                     const TargetLookup& target_of) {
  if (json.at("format").get<Number>() > campaign_format) {
    throw CannotTest(fmt::format("{}: this is format {}, and the newest known here is {}",
                                 file.string(), json.at("format").dump(), campaign_format),
                     "Update streamcheck.");
  }
  Logbook logbook{json.at("command"), json.at("build"), json.at("finished_seconds"),
                  json.at("summary")};
  if (logbook.command.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw CannotTest(file.string() + ": `command` is damaged",
                     "Restore the file, or move it away.");
  }
  logbook.summary.faults_left_out_under_io_uring =
      json.value("left_out_under_io_uring", std::set<std::string>{});
  logbook.summary.server = build_from(json.at("summary"), "server");
  logbook.summary.baseline = build_from(json.at("summary"), "baseline");
  logbook.summary.other_gaps = json.value("other_gaps", std::vector<Gap>{});
  if (json.contains("patch"))
    logbook.summary.patch = std::make_shared<Patch>(json.at("patch").get<Patch>());
  if (json.contains("first_reached_seconds"))
    logbook.summary.first_reached_seconds = json.at("first_reached_seconds").get<double>();
  for (const StoredJson& finding : json.at("findings"))
    logbook.summary.findings.push_back(finding_from(finding, file, target_of));
  for (const auto& [target, stored] : json.at("positions").items()) {
    SearchPosition& position = logbook.positions[target];
    position.batches = stored.at("batches").get<std::uint32_t>();
    for (const auto& [batch, done] :
         stored.value("unfinished", std::map<std::uint32_t, std::uint32_t>{}))
      position.unfinished[batch] = done;
    for (const auto& [mix, text] : stored.at("kept").items())
      position.kept[mix] = parse_case(text, file, target_of).tested;
  }
  return logbook;
}

}  // namespace

std::string format_logbook(const Logbook& logbook, const TargetLookup& target_of) {
  StoredJson json{
      {"format", campaign_format},        {"command", logbook.command},
      {"build", logbook.build},           {"finished_seconds", logbook.finished_seconds},
      {"summary", logbook.summary},       {"findings", StoredJson::array()},
      {"positions", StoredJson::object()}};
  if (const auto& kinds = logbook.summary.faults_left_out_under_io_uring; !kinds.empty())
    json["left_out_under_io_uring"] = kinds;
  store_build(json["summary"], "server", logbook.summary.server);
  store_build(json["summary"], "baseline", logbook.summary.baseline);
  if (!logbook.summary.other_gaps.empty()) json["other_gaps"] = logbook.summary.other_gaps;
  if (logbook.summary.patch) json["patch"] = *logbook.summary.patch;
  if (const auto seconds = logbook.summary.first_reached_seconds)
    json["first_reached_seconds"] = *seconds;
  for (const Finding& finding : logbook.summary.findings)
    json["findings"].push_back(json_of(finding, target_of));
  for (const auto& [target, position] : logbook.positions) {
    StoredJson kept = StoredJson::object();
    for (const auto& [mix, tested] : position.kept)
      kept[mix] = format_case({tested}, target_of(tested));
    StoredJson& stored =
        json["positions"][target] = {{"batches", position.batches}, {"kept", kept}};
    if (!position.unfinished.empty()) stored["unfinished"] = position.unfinished;
  }
  return json.dump(-1, ' ', false, StoredJson::error_handler_t::replace) + "\n";
}

Logbook parse_logbook(const std::string& text, const std::filesystem::path& file,
                      const TargetLookup& target_of) {
  try {
    return logbook_from(StoredJson::parse(text), file, target_of);
  } catch (const StoredJson::exception& error) {
    throw CannotTest(fmt::format("{} is damaged: {}", file.string(), error.what()),
                     "Restore the file, or move it away. The case files beside it still replay.");
  }
}

}  // namespace streamcheck
