#include "framework/cli/arguments.h"

#include <CLI/CLI.hpp>
#include <regex>
#include <thread>

#include "framework/cli/outputs.h"
#include "framework/commands/output_checks.h"
#include "framework/commands/waivers.h"
#include "framework/model/errors.h"
#include "framework/report/html.h"
#include "framework/report/mail.h"
#include "framework/schema/schema.h"
#include "framework/server/given_settings.h"

namespace streamcheck {
namespace {

constexpr int max_jobs = 256;
constexpr Number max_cases = 1'000'000'000;
constexpr double max_seconds = 366 * 86'400;

// An unset shell variable must not pass on the default server.
std::string refusal_if_empty(const std::string& install) {
  return install.empty() ? "it is empty; name an install, or leave the option out" : "";
}

void add_install(CLI::App& command, Options& options) {
  command
      .add_option("--pg", options.pg,
                  "The install to test: a prefix, a pg_config, or a release such as 18.4")
      ->check(refusal_if_empty)
      ->type_name("X");
}

void add_io_method(CLI::App& command, Options& options) {
  command
      .add_option("--io-method", options.io_methods,
                  "May be repeated; default: all that the install and kernel offer")
      ->check(CLI::IsMember(io_methods))
      ->allow_extra_args(false);
}

void add_settings(CLI::App& command, Options& options) {
  command
      .add_option_function<std::vector<std::string>>(
          "--set",
          [&](const std::vector<std::string>& given) {
            for (const std::string& text : given) add_given_setting(text, options.settings);
          },
          "A server setting for both builds, such as shared_preload_libraries; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

void add_servers(CLI::App& command, Options& options) {
  add_install(command, options);
  command
      .add_option("--baseline", options.baseline,
                  "A second install, without your patch, to compare with")
      ->check(refusal_if_empty)
      ->type_name("X");
  add_io_method(command, options);
  add_settings(command, options);
}

void add_json(CLI::App& command, Options& options) {
  command.add_flag("--json", options.json, "Print the result as JSON");
}

void add_seed(CLI::App& command, Options& options) {
  command.add_option("--seed", options.seed, "Decides cases and faults; default: a random one")
      ->check(CLI::Range(Number{0}, std::numeric_limits<Number>::max() - 1).description(""))
      ->type_name("N");
}

void add_targets(CLI::App& command, Options& options) {
  command.add_option("TARGET", options.operands,
                     "Names from `streamcheck list`, or .sql files; default: all");
}

Shard parse_shard(const std::string& text) {
  static const std::regex form("([0-9]{1,4})/([0-9]{1,4})");
  std::smatch parts;
  const Shard shard = std::regex_match(text, parts, form)
                          ? Shard{std::stoi(parts[1]), std::stoi(parts[2])}
                          : Shard{0, 0};
  if (shard.index < 1 || shard.index > shard.count)
    throw CLI::ValidationError("--shard", "write I/N, with I from 1 to N and N below 10000");
  return shard;
}

void add_verdict(CLI::App& command, Options& options) {
  command.add_flag("--strict", options.strict, "Known upstream bugs fail the run too");
  command.add_flag("--require-complete", options.require_complete, "Gaps give exit status 2");
  command.add_option("--out", options.out, "Where findings go")
      ->type_name("DIR")
      ->default_str(options.out.string());
  command.add_option("--junit", options.junit, "Also write the result as JUnit XML")
      ->type_name("FILE");
  command
      .add_option_function<std::vector<std::string>>(
          "--waive",
          [&](const std::vector<std::string>& given) { options.waivers = chosen_waivers(given); },
          "Show this finding or gap without failing the run, or those of a file; may be repeated")
      ->type_name("SIGNATURE|KEY|FILE")
      ->allow_extra_args(false);
  command.add_flag("--bisect", options.bisect, "Exit status 125 in place of 2, for git bisect run");
  command.add_flag("--verbose", options.verbose,
                   "Unfold known bugs, the table of targets and long traces");
  add_json(command, options);
  command.add_flag("--summary", options.summary, "Print a short text for a mail")
      ->excludes("--json");
}

void add_judging(CLI::App& command, Options& options) {
  command
      .add_option("--mutant", options.mutant, "Switch seeded bugs on: NAME, NAME,NAME or `none`")
      ->type_name("NAME");
  command
      .add_option("--property", options.properties, "Judge by this property only; may be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command.add_flag("--fail-fast", options.fail_fast,
                   "Stop at the first finding that fails the run");
  add_verdict(command, options);
}

void add_time(CLI::App& command, Options& options, const std::string& meaning) {
  const std::map<std::string, double> seconds_in{
      {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86'400}};
  command
      .add_option_function<double>(
          "--time", [&](double seconds) { options.time.emplace(seconds); }, meaning)
      ->transform(CLI::AsNumberWithUnit(seconds_in).description(""))
      ->check(CLI::Range(0.001, max_seconds).description(""))
      ->type_name("TIME");
}

void add_search(CLI::App& command, Options& options) {
  add_targets(command, options);
  add_seed(command, options);
  command.add_option("--cases", options.cases, "Generated cases per target")
      ->check(CLI::Range(Number{0}, max_cases).description(""))
      ->type_name("N");
  add_time(command, options, "Bounds the search, such as 90s, 30m or 8h");
  command.add_option("--jobs", options.jobs, "Servers run at once; default: one per core")
      ->check(CLI::Range(1, max_jobs).description(""))
      ->type_name("N");
  command.add_flag("--no-corpus", options.no_corpus, "Generated cases only");
  command
      .add_option("--tests", options.tests,
                  "A psql script, or a folder in pg_regress's layout, whose statements are to be "
                  "tested; may be repeated")
      ->type_name("PATH")
      ->allow_extra_args(false);
  command
      .add_option("--save-targets", options.save_targets,
                  "Write the statements that were taken from tests there, as SQL targets")
      ->type_name("DIR");
}

CLI::Option* add_patch(CLI::App& command, Options& options) {
  return command
      .add_option("--patch", options.patches,
                  "The diff that --pg was built with, a folder of them, or - for standard input; "
                  "may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

class Program {
 public:
  Program() {
    options_.jobs =
        std::clamp<int>(static_cast<int>(std::thread::hardware_concurrency()), 1, max_jobs);
    app_.set_version_flag("--version", "streamcheck " STREAMCHECK_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Exit status: 0 no finding, 1 a finding, 2 could not test (125 with --bisect).");
    add_run();
    add_replay();
    add_fuzz();
    add_merge();
    add_exec();
    add_bench();
    add_list();
    add_setup();
  }

  int execute(int argc, char** argv) {
    // CLI11 would read a word such as "[a,b]" as a list, so the user's command bypasses it.
    char** const end = argv + argc;
    const bool is_exec = argc > 1 && std::string_view(argv[1]) == "exec";
    char** const separator = is_exec ? std::find(argv, end, std::string_view("--")) : end;
    try {
      app_.parse(static_cast<int>(separator - argv), argv);
      if (separator != end) options_.operands.insert(options_.operands.end(), separator + 1, end);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CannotTest&) {
      remove_earlier_reports();
      throw;
    } catch (const CLI::ParseError& error) {
      remove_earlier_reports();
      if (is_exec && separator == end)
        throw CannotTest(error.what(),
                         "Put -- before your command, or see `streamcheck exec --help`.");
      const auto named = app_.get_subcommands();
      throw CannotTest(error.what(), "See `streamcheck " +
                                         (named.empty() ? "" : named.front()->get_name() + " ") +
                                         "--help`.");
    }
    if (chosen_ == nullptr)
      throw CannotTest("no command was given",
                       "Try `streamcheck run`, or see `streamcheck --help`.");
    remove_earlier_reports();
    int status = status_cannot_test;
    try {
      status = chosen_(options_);
    } catch (const CannotTest& error) {
      print_problem(error.problem);
    } catch (const std::system_error& error) {
      print_problem(problem_of(error));
    }
    return status == status_cannot_test && options_.bisect ? status_skip_in_bisect : status;
  }

 private:
  using Command = int (*)(const Options&);

  // By the words as they were typed, since a refusal may have come before they were stored.
  void remove_earlier_reports() {
    for (const CLI::App* command : app_.get_subcommands()) {
      const auto given = [&](const char* name, const std::filesystem::path& otherwise) {
        const CLI::Option* option = command->get_option_no_throw(name);
        return option != nullptr && !option->results().empty()
                   ? std::filesystem::path(option->results().back())
                   : otherwise;
      };
      remove_earlier_report(given("--junit", {}));
      const std::string& name = command->get_name();
      if (name != "run" && name != "fuzz" && name != "merge") continue;
      const std::filesystem::path out = given("--out", options_.out);
      remove_earlier_report(out / mail_file_name);
      remove_earlier_report(out / patch_report_name);
      if (name != "run") remove_earlier_report(out / campaign_report_name);
    }
  }

  CLI::App& add_command(const std::string& name, const std::string& summary, Command command) {
    return *app_.add_subcommand(name, summary)->callback([this, command] { chosen_ = command; });
  }

  void add_run() {
    CLI::App& command = add_command("run", "The corpus, then generated cases", show_run);
    add_servers(command, options_);
    add_search(command, options_);
    add_judging(command, options_);
    CLI::Option* patch = add_patch(command, options_);
    command
        .add_flag("--mutate", options_.mutate,
                  "Break the patch's branches and calls, and list those that go unnoticed")
        ->needs(patch);
  }

  void add_replay() {
    CLI::App& command = add_command("replay", "Saved cases, or folders of them", show_replay);
    command.add_option("FILE", options_.operands, "Case files, or folders of them")->required();
    add_servers(command, options_);
    add_judging(command, options_);
    CLI::Option* trace = command.add_flag("--trace", options_.trace,
                                          "Print what was read, with and without the change");
    command.add_flag("--wait", options_.wait,
                     "Stop before the failing step, and show the backend's pid for gdb");
    CLI::Option* sql = command.add_flag("--sql", options_.sql,
                                        "Print a psql script that shows the bug on a stock server");
    CLI::Option* tap =
        command.add_flag("--tap", options_.tap, "Print a TAP test for PostgreSQL's own tree");
    for (CLI::Option* script : {sql, tap->excludes(sql)})
      script->excludes(trace)->excludes("--json")->excludes("--junit")->excludes("--summary");
  }

  void add_fuzz() {
    CLI::App& command = add_command("fuzz", "A long, resumable campaign", show_fuzz);
    add_servers(command, options_);
    add_search(command, options_);
    add_judging(command, options_);
    add_patch(command, options_);
    command
        .add_option_function<std::string>(
            "--shard", [this](const std::string& text) { options_.shard = parse_shard(text); },
            "Run the I-th of N disjoint shares of the cases")
        ->type_name("I/N");
    command.add_flag("--sweep", options_.sweep, "For small cases, try every fault at every block");
    command.add_flag("--blind", options_.blind, "Do not vary the cases that reached new states");
  }

  void add_merge() {
    CLI::App& command = add_command("merge", "Several campaigns into --out", show_merge);
    command.add_option("DIR", options_.operands, "The --out folders of `fuzz`")->required();
    add_verdict(command, options_);
  }

  void add_exec() {
    CLI::App& command =
        add_command("exec", "A command of yours against a monitored server", show_exec);
    command.add_option("CMD", options_.operands, "The command and its arguments, after --");
    add_install(command, options_);
    add_io_method(command, options_);
    add_settings(command, options_);
    add_patch(command, options_);
    add_seed(command, options_);
    add_judging(command, options_);
    command.remove_option(command.get_option("--fail-fast"));
  }

  void add_bench() {
    CLI::App& command =
        add_command("bench", "Compare reads and time, with and without the stream", show_bench);
    add_targets(command, options_);
    add_servers(command, options_);
    command.add_option("--size", options_.size, "Scales the tables, from 0.01 to 50; default: 1")
        ->check(CLI::Range(0.01, 50.0).description(""))
        ->type_name("FACTOR");
    add_time(command, options_, "Bounds the rounds of each row beyond the first five; default: 4s");
    add_json(command, options_);
  }

  void add_list() {
    add_json(add_command("list", "Targets, properties, faults and mutants", show_list), options_);
  }

  void add_setup() {
    add_install(
        add_command("setup",
                    "Install a release and compile streamcheck's module for it, ahead of a run",
                    show_setup),
        options_);
  }

  CLI::App app_{"Fault-injection and correctness tests for PostgreSQL's read streams",
                "streamcheck"};
  Options options_;
  Command chosen_ = nullptr;
};

}  // namespace

int dispatch(int argc, char** argv) {
  return Program().execute(argc, argv);
}

}  // namespace streamcheck
