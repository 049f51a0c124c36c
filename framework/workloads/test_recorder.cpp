#include "framework/workloads/test_recorder.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "framework/model/cases/fixed_settings.h"
#include "framework/server/sessions.h"
#include "framework/sql/quoting.h"
#include "framework/system/files.h"
#include "framework/system/interruption.h"
#include "framework/workloads/statement_text.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

// A slower one could not be run hundreds of times anyway.
constexpr Seconds recorded_statement_limit{10};

Settings recording_settings(const Server& server, const TestSuite& suite) {
  Settings settings{{"max_connections", "20"},
                    {"max_prepared_transactions", "2"},
                    {"io_method", "sync"},
                    {"max_wal_size", "256"},
                    {"wal_keep_size", "0"}};
  for (const Settings& more : {planner_settings, quiet_settings})
    settings.insert(more.begin(), more.end());
  settings = server.supported(settings, suite.settings);
  settings[notes_objects_setting] = "on";
  return settings;
}

// Where regress.so is.
fs::path library_folder_for(const TestSuite& suite, const Install& install) {
  for (const fs::path& folder : {suite.folder, suite.folder / "../../src/test/regress",
                                 suite.folder / "../../../build/src/test/regress"}) {
    if (exists(folder / "regress.so")) return folder.lexically_normal();
  }
  return install.library_folder;
}

void add_once(std::vector<std::string>& names, const std::string& name, std::size_t most) {
  if (names.size() < most && std::ranges::count(names, name) == 0) names.push_back(name);
}

}  // namespace

TestRecorder::TestRecorder(const Server& server, Recording& recording)
    : server_(server),
      suite_(*recording.suite),
      recording_(recording),
      database_(suite_.is_core ? "regression" : "contrib_regression"),
      folder_(server.environment().fresh_path()),
      cluster_(server, recording_settings(server, suite_)) {
  Sessions(*cluster_).require(fmt::format("CREATE DATABASE {} TEMPLATE template0", database_));
  cluster_->control().mode = {.reader = Reader::real};
  copy_inputs();
  relay_.emplace(folder_ / ".s.PGSQL.5432", cluster_->socket_folder() / ".s.PGSQL.5432");
  relay_->on_begin = [this] { begin_statement(); };
  relay_->on_end = [this](SeenStatement seen) { end_statement(std::move(seen)); };
  for (const std::string& extension : suite_.extensions)
    run_psql({"--command", "CREATE EXTENSION " + sql::quote_name(extension)}, {});
}

TestRecorder::~TestRecorder() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

// The server's account may be unable to read the tree, and must be able to write results.
void TestRecorder::copy_inputs() {
  fs::create_directories(folder_ / "results");
  const fs::path input = folder_ / suite_.input_folder.lexically_relative(suite_.folder);
  fs::create_directories(input / "sql");
  for (const char* name : {"sql", "data"}) {
    if (!suite_.folder.empty() && exists(suite_.input_folder / name))
      fs::copy(suite_.input_folder / name, input / name, fs::copy_options::recursive);
  }
  fs::permissions(folder_, fs::perms::all);
  for (const auto& entry : fs::recursive_directory_iterator(folder_))
    fs::permissions(entry, fs::perms::all);
}

void TestRecorder::record(const TestScript& script, const TimeBudget& time) {
  script_ = &script;
  script_text_ = script.patched_text ? *script.patched_text : read_file(script.file);
  script_offset_ = 0;
  script_line_ = 1;
  const fs::path file =
      suite_.folder.empty() ? script.file : folder_ / script.file.lexically_relative(suite_.folder);
  if (script.patched_text) write_output_file(file, script_text_);
  run_psql({"--file", file}, time);
}

void TestRecorder::run_psql(const std::vector<std::string>& arguments, const TimeBudget& time) {
  const Install& install = server_.install();
  const Descriptor nowhere(or_throw(open("/dev/null", O_WRONLY | O_CLOEXEC), "open /dev/null"));
  const fs::path input = folder_ / suite_.input_folder.lexically_relative(suite_.folder);
  const fs::path psql = install.bin_folder / "psql";
  if (!exists(psql))
    throw CannotTest(install.bin_folder.string() + " has no psql to run the tests with",
                     "Install it.");
  Process process(
      {.arguments =
           std::vector<std::string>{psql, "--no-psqlrc", "--quiet", "--no-password"} + arguments,
       .environment = {"PGHOST=" + folder_.string(), "PGPORT=5432",
                       fmt::format("PGUSER={}", superuser_name), "PGDATABASE=" + database_,
                       "PG_ABS_SRCDIR=" + input.lexically_normal().string(),
                       "PG_ABS_BUILDDIR=" + folder_.string(),
                       "PG_LIBDIR=" + library_folder_for(suite_, install).string(),
                       "PG_DLSUFFIX=.so", "ASAN_OPTIONS=detect_leaks=0",
                       server_.environment().library_path_setting()},
       .output_fd = nowhere.get(),
       .error_fd = nowhere.get(),
       .working_folder = suite_.folder.empty() ? fs::current_path() : folder_});
  const std::size_t earlier = recording_.statements.size();
  while (!process.wait_for({}) && !time.is_spent() &&
         !(in_statement_ && in_statement_->elapsed() > recorded_statement_limit)) {
    stop_if_interrupted();
    relay_->pass_on_what_has_come();
    take_object_uses();
  }
  relay_->close_all();
  if (time.is_spent() ||
      std::none_of(recording_.statements.begin() + static_cast<std::ptrdiff_t>(earlier),
                   recording_.statements.end(),
                   [](const RecordedStatement& statement) { return statement.seen.is_lost; }))
    return;
  cluster_->crash_and_restart();
  cluster_->connect();
}

void TestRecorder::begin_statement() {
  take_object_uses();
  uses_.clear();
  ++cluster_->control().runs_begun;
  in_statement_.emplace();
  if (cluster_->code() != nullptr) watch_.emplace(*cluster_->code());
}

void TestRecorder::take_object_uses() {
  cluster_->control().object_uses.drain([&](const ObjectUse& use) { uses_.push_back(use); });
}

void TestRecorder::end_statement(SeenStatement seen) {
  in_statement_.reset();
  RecordedStatement statement{.seen = std::move(seen), .script = script_};
  statement.line = line_of(statement.seen.sql);
  if (watch_) statement.points = watch_->points_run().at_all;
  if (watch_ && !server_.patch()->has_a_line_among(statement.points)) statement.points.clear();
  watch_.reset();
  take_object_uses();
  for (const ObjectUse& use : uses_) {
    if (use.oid != 0) statement.uses.insert(use.oid);
    if (use.kind == ObjectUse::changed || use.kind == ObjectUse::created)
      statement.changes.insert(use.oid);
    if (use.kind == ObjectUse::opened)
      relations_[use.oid] = {use.name.data(), use.is_a_table, use.table};
    if (use.kind == ObjectUse::streamed) statement.callbacks.insert(use.callback);
    statement.creates |= use.kind == ObjectUse::created;
    statement.writes |= use.writes;
  }
  name_relations(statement);
  add_standalone_text(statement, folder_);
  statement.seen.copy_data.reset();
  recording_.add(std::move(statement));
}

void TestRecorder::name_relations(RecordedStatement& statement) {
  constexpr std::size_t most_relations = 8;
  constexpr std::size_t most_tables = 3;
  ObjectIds created;
  for (const ObjectUse& use : uses_) {
    if (use.kind == ObjectUse::created) created.insert(use.oid);
  }
  std::ranges::stable_sort(uses_, std::greater(), &ObjectUse::kind);
  for (const ObjectUse& use : uses_) {
    const auto relation = relations_.find(use.oid);
    if (use.kind < ObjectUse::opened || relation == relations_.end() || created.contains(use.oid) ||
        relation->second.name.empty() ||
        (use.kind == ObjectUse::opened && relation->second.name.ends_with(":toast")))
      continue;
    statement.streams_a_users_relation |= use.kind == ObjectUse::streamed;
    add_once(statement.relations, relation->second.name, most_relations);
    const auto table =
        relation->second.is_a_table ? relation : relations_.find(relation->second.table);
    if (table != relations_.end() && table->second.is_a_table)
      add_once(statement.tables, table->second.name, most_tables);
  }
}

// psql has replaced its variables, so only the statement's first line may be in the script.
int TestRecorder::line_of(const std::string& sql) {
  constexpr std::size_t shortest_prefix = 6;
  constexpr std::size_t near_bytes = 2000;
  std::string first_line = sql.substr(0, std::min(sql.find('\n'), near_bytes));
  std::size_t found =
      first_line.empty() ? std::string::npos : script_text_.find(first_line, script_offset_);
  // psql has replaced a variable in it, so only what comes before that is in the script.
  const std::string_view near =
      std::string_view(script_text_).substr(0, script_offset_ + near_bytes);
  while (found == std::string::npos && first_line.size() > shortest_prefix) {
    first_line.pop_back();
    found = near.find(first_line, script_offset_);
  }
  if (found == std::string::npos) return script_line_;
  const std::size_t end = found + first_line.size();
  script_line_ += static_cast<int>(std::ranges::count(
      std::string_view(script_text_).substr(script_offset_, end - script_offset_), '\n'));
  script_offset_ = end;
  return script_line_;
}

}  // namespace streamcheck
