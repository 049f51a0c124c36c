// No consumer of the server's: sequences of begin, next, release, reset and end straight on the
// API, against a model that is just the list of blocks still due.
#include <fmt/format.h>

#include <deque>
#include <map>
#include <numeric>
#include <set>

#include "framework/fixtures/example.h"
#include "framework/fixtures/heap_table.h"
#include "framework/fixtures/setting_change.h"
#include "framework/fixtures/stream_shapes.h"
#include "framework/fixtures/walk_in_step.h"
#include "targets/stream_api/rare_cases.h"

namespace streamcheck::targets::stream_api {
namespace {

using namespace fixtures;

constexpr const char* definitions = R"sql(
CREATE FUNCTION stream_begin(stream int, regclass, blocks int[], maintenance bool, sequential bool,
    "full" bool, batching bool, data_bytes int, strategy text, ring_blocks int, on_smgr bool,
    pause_every int, resumes_early bool, uncounted bool, pauses_by_ending bool)
  RETURNS void LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_stream_begin';
CREATE FUNCTION stream_next(stream int, count int, hold bool)
  RETURNS SETOF text LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_stream_next';
CREATE FUNCTION streams_in_step(blocks int[], rounds int, cold_percent int, pattern int)
  RETURNS SETOF text LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_streams_in_step';
CREATE FUNCTION stream_next_block(stream int)
  RETURNS int8 LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_stream_next_block';
CREATE FUNCTION stream_pause(stream int)
  RETURNS void LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_stream_pause';
CREATE FUNCTION stream_release()
  RETURNS void LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_stream_release';
CREATE FUNCTION stream_reset(stream int, blocks int[], clears_strategy bool)
  RETURNS void LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_stream_reset';
CREATE FUNCTION stream_end(stream int)
  RETURNS SETOF text LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_stream_end';
)sql";

Parameters stream_options() {
  return {flag("maintenance"),
          flag("sequential"),
          flag("full"),
          flag("batching"),
          among("data_bytes", {0, 1, 4, 7, 24, 1000, 8200}),
          choice("strategy", {"none", "bulk-read", "bulk-read", "vacuum", "bulk-write"}),
          among("ring_blocks", {0, 1, 2, 3, 8, 32}),
          flag("on_smgr"),
          among("pause_every", {0, 0, 1, 3, 20}),
          flag("resumes_early"),
          flag("uncounted"),
          flag("pauses_by_ending")};
}

class Program {
 public:
  explicit Program(const Values& fixture) : fixture_(fixture), table_(fixture) {
    script_.setup = table_.setup();
    script_.states_of = stream_shapes;
    script_.holds_reads = fixture.flag("held_reads");
    add("begin", "BEGIN");
  }

  void apply(const Entry& step) {
    const Values& values = step.values;
    if (step.kind == "set") return script_.steps.push_back(setting_change(values));
    if (step.kind == "evict") return add("evict", "SELECT evict('t')");
    if (step.kind == "scatter") return scatter(values);
    if (step.kind == "release") return add("release", "SELECT stream_release()");
    if (step.kind == "in-step") return in_step(values);

    const Number stream = values.number("stream");
    if (step.kind == "begin") return begin(stream, values, values.list("blocks"));
    if (step.kind == "end") return end(stream);
    if (!due_.contains(stream)) begin(stream, fixture_, every_block());
    if (step.kind == "reset") {
      return add("reset", fmt::format("SELECT stream_reset({}, {}, {})", stream,
                                      expect_blocks(stream, values.list("blocks")),
                                      values.flag("clears_strategy")));
    }
    if (step.kind == "pause") return add("pause", fmt::format("SELECT stream_pause({})", stream));
    if (step.kind == "next-block") return next_block(stream);
    if (step.kind == "drain") return next(stream, std::ssize(due_[stream]) + 2, false);
    next(stream, values.number("count"), values.flag("hold"));
  }

  Script finish() {
    while (!due_.empty()) end(due_.begin()->first);
    if (script_.consumer_holds_pins) add("release", "SELECT stream_release()");
    return script_;
  }

 private:
  void add(std::string label, std::string sql) {
    script_.steps.push_back(observe(std::move(label), std::move(sql), Compare::ignored));
  }

  [[nodiscard]] Numbers every_block() const {
    Numbers blocks(table_.blocks);
    std::iota(blocks.begin(), blocks.end(), table_.first_block);
    return blocks;
  }

  // Leaves any pattern of cached blocks, as far as the pool has room.
  void scatter(const Values& values) {
    add("scatter", fmt::format("SELECT read_blocks(0, {0}, {1}, false); SELECT evict_some('t', "
                               "{0}, {1}, {2}, {3})",
                               table_.first_block, table_.blocks, values.number("cold_percent"),
                               values.number("pattern")));
  }

  // Gives the SQL array. Shrinking may have left blocks outside the table, which wrap around.
  std::string expect_blocks(Number stream, const Numbers& blocks) {
    std::deque<Number>& due = due_[stream] = {};
    looked_ahead_.erase(stream);
    for (const Number block : blocks) {
      due.push_back(table_.first_block + std::abs(block - table_.first_block) % table_.blocks);
    }
    return fmt::format("'{{{}}}'", fmt::join(due, ","));
  }

  void begin(Number stream, const Values& options, const Numbers& blocks) {
    end(stream);
    add("begin",
        fmt::format(
            "SELECT stream_begin({}, 't', {}, {}, {}, {}, {}, {}, '{}', {}, {}, {}, {}, {}, {})",
            stream, expect_blocks(stream, blocks), options.flag("maintenance"),
            options.flag("sequential"), options.flag("full"), options.flag("batching"),
            options.number("data_bytes"), options.word("strategy"), options.number("ring_blocks"),
            options.flag("on_smgr"), options.number("pause_every"), options.flag("resumes_early"),
            options.flag("uncounted"), options.flag("pauses_by_ending")));
  }

  [[nodiscard]] std::string answer_for(Number block) const {
    return fmt::format("block {} with row {}", block,
                       (block - table_.first_block) * table_.rows_per_block + 1);
  }

  void in_step(const Values& values) {
    Numbers blocks = every_block();
    blocks.resize(std::min(table_.blocks, values.number("length")));
    if (values.flag("descending")) std::ranges::reverse(blocks);
    Rows answers;
    for (const Number block : blocks)
      answers.push_back(fmt::format("{}: {}", answers.size() + 1, answer_for(block)));
    answers.push_back(fmt::format("{}: InvalidBuffer", answers.size() + 1));
    Values options = fixture_;
    for (const char* name : {"data_bytes", "pause_every"}) options[name] = values.at(name);
    for (const Number stream : {0, 1}) {
      begin(stream, options, {});
      looked_ahead_.insert(stream);
    }
    script_.holds_reads = true;
    script_.steps.push_back(
        expect("in-step",
               fmt::format("SELECT DISTINCT streams_in_step('{{{}}}', {}, {}, {})",
                           fmt::join(blocks, ","), affordable_rounds(values, std::ssize(blocks)),
                           values.number("cold_percent"), values.number("pattern")),
               answers, Compare::unordered));
  }

  void next(Number stream, Number count, bool hold) {
    std::deque<Number>& due = due_[stream];
    looked_ahead_.insert(stream);
    Rows rows;
    for (; std::ssize(rows) < count && !due.empty(); due.pop_front())
      rows.push_back(answer_for(due.front()));
    // The second call past the end shows that the end is final.
    count = std::min(count, std::ssize(rows) + 2);
    rows.resize(count, "InvalidBuffer");
    script_.consumer_holds_pins |= hold;
    script_.steps.push_back(
        expect("next", fmt::format("SELECT stream_next({}, {}, {})", stream, count, hold), rows));
  }

  // Once the stream has looked ahead, how far it has decides which block this would give.
  void next_block(Number stream) {
    std::deque<Number>& due = due_[stream];
    if (looked_ahead_.contains(stream)) return;
    script_.steps.push_back(expect("next-block",
                                   fmt::format("SELECT stream_next_block({})", stream),
                                   {std::to_string(due.empty() ? no_block : due.front())}));
    if (!due.empty()) due.pop_front();
  }

  void end(Number stream) {
    if (due_.erase(stream) == 0) return;
    script_.steps.push_back(check("statistics", fmt::format("SELECT stream_end({})", stream)));
  }

  const Values& fixture_;
  HeapTable table_;
  Script script_;
  std::map<Number, std::deque<Number>> due_;
  std::set<Number> looked_ahead_;
};

Script script(const Case& tested) {
  Program program(tested.fixture);
  for (const Entry& step : tested.steps) program.apply(step);
  return program.finish();
}

std::vector<Action> actions() {
  const Parameter stream = among("stream", {0, 0, 0, 1, 2, 3});
  return {{"begin", Parameters{stream, block_list("blocks")} + stream_options(), 4, true},
          {"next", {stream, skewed("count", 1, 200).always(), flag("hold")}, 8, true},
          {"drain", {stream}, 4, true},
          {"reset", {stream, block_list("blocks"), seldom_set("clears_strategy")}, 4},
          {"in-step",
           walk_in_step_parameters() + Parameters{among("data_bytes", {0, 0, 4}),
                                                  among("pause_every", {0, 0, 0, 3}),
                                                  flag("descending")},
           6, true},
          {"pause", {stream}, 1},
          {"next-block", {stream}, 1},
          {"release", {}, 1},
          {"end", {stream}, 1},
          {"evict", {}, 2},
          {"scatter",
           {among("cold_percent", {50, 5, 20, 80}).always(), uniform("pattern", 0, 999).always()},
           2},
          changing_a_setting()};
}

}  // namespace

Target target() {
  return {
      .name = "stream-api",
      .summary = "generated calls straight on the read stream API",
      .definitions = definitions,
      .relations = {"t"},
      .fixture =
          Parameters{relation_size("blocks", 1, 600),
                     choice("persistence", {"logged", "logged", "unlogged", "temporary"}).always(),
                     HeapTable::segment_boundary(), flag("held_reads")} +
          stream_options(),
      .steps = actions(),
      .typical_steps = 10,
      .some_cases_have_a_ring = true,
      .survives_zeroed_pages = true,
      .share_of_time = 4,
      .own_folders = {"src/backend/storage/aio/", "src/backend/storage/buffer/",
                      "src/backend/storage/smgr/"},
      .actors = {HeapTable::truncation()},
      .extent = HeapTable::extent,
      .script = script,
      .example = example_with({{"drain"}}),
      .rare_cases = rare_cases(),
      .due_states = {{"reset-before-first-read"},
                     {"reset-twice"},
                     {"reset-with-a-block-put-back"},
                     {"reset-with-a-forwarded-buffer", 18},
                     {"left-early"},
                     {"fast-path-entered"},
                     {"fast-path-left"}},
      .mutants = {{"reset-skipped-during-io", "clean-reset",
                   "reset does nothing while a read is in flight", MutantPlace::probe},
                  {"reset-crashes-during-io", "no-crash", "reset crashes while a read is in flight",
                   MutantPlace::probe},
                  {"reset-forgets-its-reads", "clean-reset",
                   "reset drops its pins, and neither waits for its reads nor gives them up",
                   MutantPlace::probe},
                  {"reset-hangs-during-io", "no-crash",
                   "reset waits for ever while a read is in flight", MutantPlace::probe},
                  {"reset-spins-during-io", "no-crash",
                   "reset loops for ever while a read is in flight", MutantPlace::probe},
                  {"strategy-pin-limit-ignored", "pin-limit",
                   "look-ahead ignores the strategy's pin limit", MutantPlace::probe},
                  {"per-buffer-data-clobbered", "expected-result",
                   "look-ahead overwrites the per-buffer data that was just handed over",
                   MutantPlace::probe},
                  {"reads-past-the-callback", "read-budget",
                   "the stream reads a block that nobody named", MutantPlace::probe}}};
}

}  // namespace streamcheck::targets::stream_api
