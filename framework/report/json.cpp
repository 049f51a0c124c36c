#include "framework/report/json.h"

#include <nlohmann/json.hpp>

#include "framework/engine/conclude/bugs.h"
#include "framework/engine/conclude/gaps.h"
#include "framework/report/patch_report.h"
#include "framework/report/profile_report.h"
#include "framework/report/tests_report.h"
#include "framework/report/where_report.h"
#include "framework/report/wording.h"

namespace streamcheck {
namespace {

using Json = nlohmann::ordered_json;

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json to_json(const VerdictCounts& counts) {
  return {{"held", counts.held},
          {"violated", counts.violated},
          {"not_applicable", counts.not_applicable},
          {"reasons", counts.reasons},
          {"partly_unchecked", counts.unchecked}};
}

Json to_json(const std::vector<Gap>& gaps) {
  Json list = Json::array();
  for (const Gap& gap : gaps)
    list.push_back(
        {{"key", gap.key}, {"target", gap.target}, {"what", gap.what}, {"remedy", gap.remedy}});
  return list;
}

Json to_json(const TargetTally& target) {
  Json judged = Json::object();
  for (const auto& [property, counts] : target.judged) judged[property] = to_json(counts);
  return {{"name", target.name},
          {"legacy_by", name_of(target.sides.legacy_by)},
          {"streamified_by", name_of(target.sides.streamified_by)},
          {"cases", target.cases},
          {"reached", target.reached},
          {"skipped", text_or_null(target.skipped)},
          {"faults_fired", target.faults_fired},
          {"events", target.events},
          {"states", target.states},
          {"stream_states", target.stream_states},
          {"states_never_reached", states_never_reached(target)},
          {"excused", target.excused},
          {"noise", target.noise},
          {"runs", target.runs},
          {"faulted_runs", target.faulted_runs},
          {"concurrent_cases", concurrent_cases(target)},
          {"concurrent_cases_by_method", target.meetings},
          {"scheduled_runs", target.scheduled_runs},
          {"actors", target.actors},
          {"judged", judged},
          {"seconds", target.seconds},
          {"seconds_in", target.phases}};
}

Json to_json(const Summary& summary, const Finding& finding) {
  const Waiver* waiver = waiver_of(summary, finding);
  Json also = Json::array();
  for (const Failure& failure : finding.also)
    also.push_back({{"property", failure.property},
                    {"signature", failure.signature},
                    {"message", failure.message}});
  Json backtrace = Json::array();
  for (const Frame& frame : finding.where.backtrace)
    backtrace.push_back(frame_text(summary, frame));
  return {{"target", finding.target},
          {"property", finding.failure.property},
          {"signature", finding.failure.signature},
          {"message", finding.failure.message},
          {"backtrace", backtrace},
          {"where", place_sentences(summary, finding)},
          {"known", finding.known.has_value()},
          {"shared", finding.failure.shared && !finding.known},
          {"change", text_or_null(change_of(summary, finding))},
          {"fails", fails_the_run(summary, finding)},
          {"waived", waiver != nullptr},
          {"waiver_reason", text_or_null(waiver != nullptr ? waiver->reason : "")},
          {"also", also},
          {"replay", text_or_null(finding.file.empty() ? "" : replay_command_of(summary, finding))},
          {"unsaved_case", text_or_null(finding.unsaved_case)},
          {"file", text_or_null(finding.file)},
          {"io_method", finding.smallest.io_method},
          {"smallest_case", finding.description},
          {"statement", text_or_null(finding.statement)},
          {"count", finding.count},
          {"replays", tries_of(finding).tried},
          {"replays_failed", tries_of(finding).failed}};
}

}  // namespace

std::string json_text(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json builds_json(const BuildName& server, const BuildName& baseline) {
  const auto described = [](const BuildName& build) -> Json {
    if (build.version.empty()) return {};
    return {{"version", build.version},
            {"path", text_or_null(build.path)},
            {"build_id", text_or_null(build.id)},
            {"commit", text_or_null(build.commit)}};
  };
  return {{"server", described(server)}, {"baseline", described(baseline)}};
}

std::string json_report(const Summary& summary) {
  Json report{{"verdict", name_of(conclusion_of(summary))},
              {"gaps", to_json(gaps_of(summary))},
              {"waived_gaps", to_json(waived_gaps_of(summary))},
              {"server", summary.server.version},
              {"baseline", text_or_null(summary.baseline.version)},
              {"builds", builds_json(summary.server, summary.baseline)},
              {"seed", summary.seed},
              {"cases", summary.cases()},
              {"corpus_cases", summary.corpus_cases},
              {"seconds", summary.seconds},
              {"interrupted", summary.interrupted},
              {"io_methods", summary.io_methods},
              {"targets", Json::array()},
              {"findings", Json::array()},
              {"fixed", Json::array()},
              {"unstable", Json::array()},
              {"profile", profile_json(summary)},
              {"unmatched_waivers", unmatched_waivers(summary)},
              {"no_longer_reproduced", summary.no_longer_reproduced},
              {"uncovered_streams", summary.uncovered_streams},
              {"notes", summary.notes + notes_on_waivers(summary)}};
  for (const TargetTally& target : summary.targets) report["targets"].push_back(to_json(target));
  for (const Finding& bug : bugs_of(summary))
    report[bug.failure.fixed ? "fixed" : "findings"].push_back(to_json(summary, bug));
  for (const Finding& finding : unstable_of(summary))
    report["unstable"].push_back(to_json(summary, finding));
  if (conclusion_of(summary) == Conclusion::untested)
    report["untested"] = why_untested(summary)->cause;
  if (summary.patch) report["patch"] = patch_json(summary);
  if (summary.tests) report["tests"] = tests_json(*summary.tests);
  if (summary.command_status) report["command_status"] = *summary.command_status;
  return json_text(report);
}

}  // namespace streamcheck
