#include "framework/report/html.h"

#include <fmt/format.h>

#include "framework/engine/conclude/bugs.h"
#include "framework/engine/conclude/gaps.h"
#include "framework/evidence/runs.h"
#include "framework/report/mail.h"
#include "framework/report/markup.h"
#include "framework/report/overview.h"
#include "framework/report/patch_report.h"
#include "framework/report/profile_report.h"
#include "framework/report/text.h"
#include "framework/report/timeline_picture.h"
#include "framework/report/where_report.h"
#include "framework/report/wording.h"

namespace streamcheck {
namespace {

constexpr const char* style = R"css(
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2329; background: #fff; max-width: 78rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.2rem } h3 { margin: 0 0 .4rem; font-size: 1.05rem; overflow-wrap: anywhere }
code, .timeline { font: 13px/1.4 ui-monospace, monospace } code { background: #f1f3f5; padding: .1rem .3rem; overflow-wrap: anywhere }
table { border-collapse: collapse } th, td { padding: .15rem .5rem; text-align: left }
#verdict { padding: .7rem 1rem; font-weight: 600; border-left: 6px solid }
.pass { background: #e7f5ea; border-color: #2b8a3e } .incomplete, .untested { background: #fff4d6; border-color: #e67700 } .fail { background: #fdecec; border-color: #c92a2a }
article { border: 1px solid #ced4da; border-left: 6px solid #c92a2a; margin: 1rem 0; padding: .8rem 1rem }
article.known { border-left-color: #868e96 } article.fixed { border-left-color: #2b8a3e }
.folded { margin-top: 1.2rem } .folded > summary { font-size: 1.25rem; font-weight: 700 } pre { overflow-x: auto }
 article p { margin: .3rem 0; overflow-wrap: anywhere }
.sides { display: flex; flex-wrap: wrap; gap: 1.5rem; align-items: flex-start } .timeline { flex: 1 1 24rem }
.timeline td { padding: 0 .5rem } caption { text-align: left; font-weight: 700; padding: .3rem .5rem }
.fault, .event { background: #fff4d6 } .diverges { background: #ffd8d8; font-weight: 700 }
.scrolls { overflow-x: auto } #faults { font-size: 12px; white-space: nowrap } #faults td, #faults th { padding: .15rem .3rem }
#faults tr, #judged tr { border-bottom: 1px solid #e9ecef } td.count { text-align: right } td.none { color: #868e96; background: #f8f9fa }
[colspan] { text-align: center; border-left: 1px solid #ced4da }
.diff { font: 13px/1.35 ui-monospace, monospace; white-space: pre; tab-size: 4; width: 100% } .diff td { padding: 0 .4rem } .diff td:last-child { width: 100% }
.context { color: #697077 } .ran { background: #e7f5ea } .ran-after-fault { background: #c5e8ce } .never-ran { background: #ffd8d8 } .unnoticed { background: #fff4d6; font-style: italic }
#overview { display: grid; grid-template-columns: auto 1fr; gap: .2rem .8rem } #overview dt { font-weight: 700 } #overview dd { margin: 0; overflow-wrap: anywhere }
.picture { flex: 1 1 20rem; min-width: 0 } .picture .name { font-weight: 700 } .axis, .pins { fill: none; stroke: #868e96 } .pins { stroke: #5f3dc4; stroke-width: 1.5 }
.ask { color: #697077; fill: none; stroke: currentColor } .read { color: #1c7ed6; fill: currentColor } .got { color: #2b8a3e; fill: currentColor } .legend { font-size: 13px }
.hurt { color: #e67700; fill: currentColor; stroke: currentColor } .reset { color: #1d2329; stroke: currentColor; stroke-dasharray: 3 3 } .parts { color: #c92a2a; stroke: currentColor; stroke-width: 2 }
svg { max-width: 46rem } svg text { font-size: 12px; fill: #495057 } summary { cursor: pointer }
)css";

std::string timeline_table(const std::string& side, const std::vector<TimelineEntry>& entries) {
  std::string rows;
  for (const TimelineEntry& entry : entries) {
    const std::string pins = entry.pins < 0 ? ""
                             : entry.limit < 0
                                 ? std::to_string(entry.pins)
                                 : fmt::format(R"({0}/{1} <meter value="{0}" max="{1}"></meter>)",
                                               entry.pins, entry.limit);
    rows += fmt::format("<tr class=\"{}\"><td>{}<td>{}<td>{}<td>{}<td>{}\n",
                        entry.diverges ? "diverges" : escaped(entry.kind),
                        entry.diverges ? "&#9654;" : "", entry.step + 1,
                        (entry.actor != 0 ? fmt::format("session {}: ", entry.actor + 1) : "") +
                            escaped(entry.kind),
                        escaped(entry.detail), pins);
  }
  return fmt::format(
      "<table "
      "class=\"timeline\"><caption>{}</caption><tr><th><th>step<th>what<th>blocks<th>pins/"
      "limit\n{}</table>",
      side, rows);
}

std::string finding_article(const Summary& summary, Finding finding) {
  const bool fails = fails_the_run(summary, finding);
  // The page travels with the files beside it.
  finding.file = finding.file.filename();
  const std::string& mutant = finding.smallest.mutant;
  std::string text = fmt::format("<article class=\"{}\"><h3>{}</h3>\n<p>{}",
                                 fails                   ? "new"
                                 : finding.failure.fixed ? "fixed"
                                                         : "known",
                                 escaped(heading_of(summary, finding)),
                                 escaped(as_a_sentence(finding.failure.message)));
  if (!finding.where.backtrace.empty())
    text += "<pre>" + escaped(backtrace_text(summary, finding, "")) + "</pre>";
  for (const std::string& sentence : place_sentences(summary, finding))
    text += "<p>" + escaped(sentence);
  if (const std::string standing = standing_of(summary, finding); !standing.empty())
    text += "<p>" + escaped(as_a_sentence(standing));
  if (!finding.also.empty())
    text += fmt::format("<p>Also <code>{}</code>", escaped(other_signatures_of(finding)));
  text += fmt::format(
      "<p>Smallest case, under {}{}: <code>{}</code><p>Signature <code>{}</code>. Seen in {} "
      "case(s){}.<p><code>{}</code>\n",
      escaped(finding.smallest.io_method),
      mutant.empty() ? "" : " with the mutant " + escaped(mutant), escaped(finding.description),
      escaped(finding.failure.signature), finding.count,
      finding.replays == 0 ? ""
                           : fmt::format("; reproduces in {} of {} replays", finding.replays_failed,
                                         finding.replays),
      escaped(replay_command_of(summary, finding)));
  const Timeline& timeline = finding.timeline;
  const bool marked = std::ranges::count(timeline.legacy + timeline.streamified, true,
                                         &TimelineEntry::diverges) > 0;
  if (timeline.legacy.empty() && timeline.streamified.empty()) return text + "</article>\n";
  const char* legacy = summary.has_baseline() ? "baseline" : "without the stream";
  const char* streamified = summary.has_baseline() ? "tested build" : "with the stream";
  return text + timeline_pictures(timeline, legacy, streamified) +
         fmt::format(
             "<details><summary>The same as a list: {}</summary><div class=\"sides "
             "scrolls\">{}{}</div></details></article>\n",
             marked ? "&#9654; marks the first difference"
                    : "both got the same blocks, so the difference is in what was done with them",
             timeline_table(legacy, timeline.legacy),
             timeline_table(streamified, timeline.streamified));
}

struct Articles {
  std::string failing;
  std::string fixed;
  std::string tolerated;
  int tolerated_count = 0;
};

Articles articles_of(Summary summary) {
  summary.program = "streamcheck";
  Articles articles;
  for (const Finding& bug : bugs_of(summary)) {
    std::string& section = fails_the_run(summary, bug) ? articles.failing
                           : bug.failure.fixed         ? articles.fixed
                                                       : articles.tolerated;
    section += finding_article(summary, bug);
    articles.tolerated_count += &section == &articles.tolerated ? 1 : 0;
  }
  return articles;
}

std::string folded(const std::string& heading, const std::string& content) {
  if (content.empty()) return "";
  return fmt::format("<details class=\"folded\"><summary>{}</summary>{}</details>\n", heading,
                     content);
}

std::string gaps_section(const Summary& summary) {
  std::string text;
  for (const GapGroup& group : grouped_gaps(summary)) {
    text += fmt::format("<details class=\"gap\"><summary>{} ({}). {}</summary><ul>",
                        escaped(group.cause), group.gaps.size(), escaped(group.remedy));
    for (const Gap& gap : group.gaps)
      text += fmt::format("<li>{}: {}\n", escaped(gap.target), escaped(gap.what));
    text += "</ul></details>";
  }
  return text;
}

std::string html_section(const std::string& heading, const std::string& content) {
  return content.empty() ? "" : fmt::format("<h2>{}</h2>{}\n", heading, content);
}

std::string overview_list(const Summary& summary) {
  std::string items;
  for (const auto& [topic, answer, is_a_command] : overview_of(summary))
    items += fmt::format("<dt>{}<dd>{}\n", topic,
                         is_a_command ? "<code>" + escaped(answer) + "</code>" : escaped(answer));
  return "<dl id=\"overview\">" + items + "</dl>\n";
}

std::string judged_table(const Summary& summary) {
  TargetTally total;
  for (const TargetTally& target : summary.targets) total += target;
  std::string rows;
  for (const auto& [property, counts] : total.judged) {
    std::string reasons;
    for (const auto& [reason, count] : counts.reasons)
      reasons += fmt::format("{}: {}<br>", count, escaped(reason));
    for (const auto& [reason, count] : counts.unchecked)
      reasons += fmt::format("{} in part: {}<br>", count, escaped(reason));
    rows += fmt::format("<tr><th>{}<td>{}<td>{}<td>{}<td>{}\n", escaped(property), counts.held,
                        counts.violated, counts.not_applicable, reasons);
  }
  return "<div class=\"scrolls\"><table id=\"judged\"><tr><th>property<th>held<th>violated<th>not "
         "applicable<th>why\n" +
         rows + "</table></div>";
}

Number count_in(const std::map<std::string, Counts>& by_method, const std::string& method,
                const std::string& name) {
  return by_method.contains(method) && by_method.at(method).contains(name)
             ? by_method.at(method).at(name)
             : 0;
}

std::string fault_matrix(const Summary& summary) {
  std::string methods = "<tr><th><th><th><th>";
  std::string kinds = "<tr><th>target<th>legacy / streamified<th>cases<th>verdict";
  for (const std::string& method : summary.io_methods) {
    methods += fmt::format("<th colspan=\"{}\">{}", kinds_of_reads().size(), escaped(method));
    kinds += fmt::format("<th>{}", fmt::join(kinds_of_reads(), "<th>"));
  }
  std::string rows;
  for (const TargetTally& target : summary.targets) {
    rows += fmt::format("<tr><th>{}<td>{} / {}<td class=\"count\">{}<td>{}", escaped(target.name),
                        name_of(target.sides.legacy_by), name_of(target.sides.streamified_by),
                        target.cases, escaped(verdict_of(summary, target)));
    for (const std::string& method : summary.io_methods) {
      for (const std::string& kind : kinds_of_reads()) {
        const Number fired = count_in(target.faults_fired, method, kind);
        rows += fmt::format("<td class=\"count{}\">{}", fired == 0 ? " none" : "", fired);
      }
    }
    rows += "\n";
  }
  return fmt::format("<div class=\"scrolls\"><table id=\"faults\">{}\n{}\n{}</table></div>",
                     methods, kinds, rows);
}

std::string coverage_chart(const std::vector<History>& histories) {
  if (histories.empty()) return "";
  double seconds = 1;
  Number states = 1;
  for (const History& history : histories) {
    if (history.empty()) continue;
    seconds = std::max(seconds, history.back().seconds);
    states = std::max(states, history.back().states);
  }
  std::string lines;
  for (const History& history : histories) {
    lines += R"(<polyline fill="none" stroke="#1864ab" stroke-width="2" points=")";
    for (const Sample& sample : history)
      lines += fmt::format(
          "{:.1f},{:.1f} ", 50 + 660 * sample.seconds / seconds,
          190 - 180.0 * static_cast<double>(sample.states) / static_cast<double>(states));
    lines += "\"/>\n";
  }
  return fmt::format(
      R"(<p>Distinct combinations of target, I/O method and stream state that were reached, with one line for each shard.</p>
<svg id="coverage" viewBox="0 0 720 215" role="img" aria-label="coverage over time"><path d="M50 10V190H710" fill="none" stroke="#868e96"/>{}
<text x="44" y="16" text-anchor="end">{}</text><text x="44" y="194" text-anchor="end">0</text><text x="710" y="208" text-anchor="end">{:.1f} min</text></svg>)",
      lines, states, seconds / 60);
}

std::string unreached_table(const Summary& summary) {
  std::string rows;
  for (const TargetTally& target : summary.targets) {
    const std::vector<std::string> states = states_never_reached(target);
    if (!states.empty())
      rows += fmt::format("<tr><th>{}<td>{}\n", escaped(target.name),
                          escaped(fmt::format("{}", fmt::join(states, ", "))));
  }
  return rows.empty() ? "<p>None."
                      : "<p>Not every consumer can reach every state: most never reset a "
                        "stream.</p><table id=\"unreached\">" +
                            rows + "</table>";
}

std::string notes_list(const Summary& summary) {
  std::string items;
  for (const std::string& note : notes_of(summary))
    items += fmt::format("<li>{}.\n", escaped(note));
  for (const auto& [excuse, count] : excused_in(summary))
    items += fmt::format("<li>No finding, in {} run(s): {}.\n", count, escaped(excuse));
  return items.empty() ? "<p>None." : "<ul>" + items + "</ul>";
}

}  // namespace

std::string html_report(const Summary& summary) {
  const Articles articles = articles_of(summary);
  const std::string profile = profile_text(summary);
  return fmt::format(R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>streamcheck on PostgreSQL {0}</title><style>{1}</style>
<h1>streamcheck on PostgreSQL {0}</h1>
<p id="verdict" class="{2}">{3}</p>
<pre id="builds">{4}</pre>
)",
                     escaped(summary.server.version), style, name_of(conclusion_of(summary)),
                     escaped(verdict_line(summary)),
                     escaped(builds_text(summary.server, summary.baseline))) +
         overview_list(summary) +
         html_section(summary.has_baseline() ? "New findings" : "Findings", articles.failing) +
         html_section("Fixed", articles.fixed) +
         html_section("The patch", summary.patch ? patch_html(summary) : "") +
         html_section("How the I/O changed",
                      profile.empty() ? "" : "<pre id=\"profile\">" + escaped(profile) + "</pre>") +
         html_section("What was not tested", gaps_section(summary)) +
         folded(fmt::format("Known, unchanged or waived ({})", articles.tolerated_count),
                articles.tolerated) +
         folded("Targets, and the faults that fired", fault_matrix(summary)) +
         folded("Coverage over time", coverage_chart(summary.histories)) +
         folded("States never reached", unreached_table(summary)) +
         folded("What was judged", judged_table(summary)) + folded("Notes", notes_list(summary)) +
         folded("Summary for a mail",
                "<pre id=\"mail\">" + escaped(mail_summary(summary)) + "</pre>") +
         "</html>\n";
}

}  // namespace streamcheck
