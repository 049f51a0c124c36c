#include "framework/export/tap_test.h"

#include <fmt/format.h>

#include <charconv>
#include <cstring>
#include <span>

#include "framework/report/text.h"

namespace streamcheck {
namespace {

constexpr std::size_t perl_columns = 78;

constexpr const char* opening = R"perl(
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $warnings = '';

# Gives a statement's rows, and its error or ''.
sub attempt
{
	my ($psql, $sql) = @_;
	my $rows = eval { $psql->query($sql) };
	my $messages = $psql->{stderr};
	$psql->{stderr} = '';
	return ('', "the session is gone: $messages $@") if !defined $rows;
	$warnings .= join('', $messages =~ /WARNING: .*\n?/g);
	return ($rows, join('', $messages =~ /(?:ERROR|FATAL|PANIC): .*/g));
}

sub must
{
	my ($psql, $sql) = @_;
	my (undef, $error) = attempt($psql, $sql);
	die "$sql: $error" if $error ne '';
	return;
}
)perl";

constexpr const char* skip_without_injection_points = R"perl(
plan skip_all => 'this build has no injection points'
  if !check_pg_config('#define USE_INJECTION_POINTS 1');
)perl";

constexpr const char* finishing_a_session = R"perl(
# Returns when the statement is done, or waits for another session, as it may
# with a fix.
sub finish_with
{
	my ($psql, $sql) = @_;
	my $pid = $psql->query('SELECT pg_backend_pid()');
	$psql->query_until(qr/begun/,
		"\\echo begun\n$sql\n;\nSET application_name = 'done';\n");
	$node->poll_query_until(
		'postgres', qq{
		SELECT application_name = 'done' OR wait_event_type = 'Lock'
		  OR wait_event IN ('BufferPin', 'BufferCleanup')
		FROM pg_stat_activity WHERE pid = $pid}) or die "$sql: no answer";
	return;
}
)perl";

constexpr const char* signalling_a_session = R"perl(
# Calls the function on the backend while that waits for the read that test_aio
# holds back.
sub attempt_with_signal
{
	my ($psql, $sql, $function) = @_;
	my $pid = $psql->query('SELECT pg_backend_pid()');
	$psql->query_until(qr/begun/, "\\echo begun\n$sql\n;\n");
	$node->poll_query_until(
		'postgres', qq{
		SELECT bool_or(wait_event = 'completion_wait') AND bool_or(pid = $pid
		  AND wait_event IN ('completion_wait', 'AioIoCompletion'))
		FROM pg_stat_activity}) or die "$sql: it never waits for the read";
	$node->psql('postgres',
		"SELECT $function($pid), inj_io_completion_continue()");
	return attempt($psql, '');
}
)perl";

constexpr const char* in_the_tree = R"(#
# Save this file as src/test/modules/test_misc/t/900_read_stream.pl. In a tree
# that is configured with --enable-tap-tests{0}, run:
#
#   make -C src/test/modules/test_misc check PROVE_TESTS=t/900_read_stream.pl \
#     EXTRA_INSTALL='{2}'
#
# With meson, set up "build" with -Dtap_tests=enabled{1}:
#
#   sed -i "/'tests': \[/a 't/900_read_stream.pl'," \
#     src/test/modules/test_misc/meson.build
#   meson test -C build --suite setup
#   meson test -C build test_misc/900_read_stream
)";

constexpr const char* outside_the_tree = R"(#
# Save this file as read_stream.pl. With the install's bin directory first in
# PATH, and the tree that it was built from in PGSOURCE, run:
#
#   PG_REGRESS="$(pg_config --pkglibdir)/pgxs/src/test/regress/pg_regress" \
#     prove -I "$PGSOURCE/src/test/perl" read_stream.pl
)";

constexpr const char* extensions_check = R"perl(
my @extensions = qw({});
foreach my $name (@extensions)
{{
	plan skip_all => "$name is not installed"
	  if !$node->safe_psql('postgres',
		"SELECT count(*) FROM pg_available_extensions WHERE name = '$name'");
}}
)perl";

constexpr const char* preloading_test_aio =
    R"perl($node->append_conf('postgresql.conf',
	"shared_preload_libraries = '{}test_aio'");
$node->restart;
)perl";

std::string variable_of(Session session) {
  return std::array{"$main", "$actor1", "$actor2", "$other"}.at(static_cast<int>(session));
}

std::string call_of(const char* function, const StockStatement& statement) {
  const std::string session = variable_of(statement.session);
  const std::string sql = perl_text(statement.sql);
  if (!statement.signalled_by.empty())
    return fmt::format("attempt_with_signal({},\n\t{},\n\t'{}');\n", session, sql,
                       statement.signalled_by);
  const bool fits = session.size() + sql.size() + std::strlen(function) + 5 <= perl_columns;
  return fmt::format("{}({},{}{});\n", function, session, fits ? " " : "\n\t", sql);
}

std::string calls_of_setup(const StockStatements& statements) {
  std::string text;
  for (const StockStatement& statement : statements)
    text += call_of(statement.may_fail ? "attempt" : "must", statement);
  return text;
}

bool has_actors(const StockStatements& statements) {
  return std::ranges::any_of(statements, [](const StockStatement& statement) {
    return variable_of(statement.session).starts_with("$actor");
  });
}

// All but the last, which the assertion judges.
std::string calls_of_steps(const StockStatements& statements) {
  const bool may_wait = has_actors(statements);
  std::string text;
  for (std::size_t index = 0; index + 1 < statements.size(); ++index) {
    const StockStatement& statement = statements[index];
    const bool is_its_last = std::ranges::count(std::span(statements).subspan(index),
                                                statement.session, &StockStatement::session) == 1;
    text += call_of(statement.may_fail        ? "attempt"
                    : may_wait && is_its_last ? "finish_with"
                                              : "must",
                    statement);
  }
  return text;
}

std::optional<int> as_count(const std::string& row) {
  int number = 0;
  std::from_chars(row.data(), row.data() + row.size(), number);
  return number > 0 && std::to_string(number) == row ? std::optional(number) : std::nullopt;
}

// A run of ids becomes a range.
std::string list_of(const Rows& rows) {
  std::string text;
  std::size_t column = 0;
  for (std::size_t first = 0, last = 0; first < rows.size(); first = ++last) {
    while (last + 1 < rows.size() && as_count(rows[last]) && as_count(rows[last + 1]) &&
           *as_count(rows[last + 1]) - 1 == *as_count(rows[last]))
      ++last;
    const std::string item =
        last > first ? rows[first] + " .. " + rows[last] : perl_text(rows[first]);
    const bool wraps = column + item.size() + 20 > perl_columns;
    if (first > 0) text += wraps ? ",\n\t" : ", ";
    column = (wraps ? 0 : column) + item.size() + 2;
    text += item;
  }
  return text;
}

std::string assertion_of(const Due& due) {
  const std::string name =
      perl_text(due.kind <= Due::first_rows ? "the rows are right" : due.words);
  switch (due.kind) {
    case Due::rows:
    case Due::rows_in_any_order:
      return fmt::format(
          "my @due = ({0});\nis_deeply(\n\t[ $error, {1}split(/\\n/, $rows) ],\n"
          "\t[ '', {1}split(/\\n/, join(\"\\n\", @due)) ],\n\t{2});\n",
          list_of(due.wanted_rows), due.kind == Due::rows ? "" : "sort { $a cmp $b } ", name);
    case Due::first_rows:
      return fmt::format(
          "my @due = ({});\nis_deeply([ $error, (split(/\\n/, $rows))[ 0 .. $#due ] ],\n\t[ '', "
          "@due ], {});\n",
          list_of(due.wanted_rows), name);
    case Due::no_error:
      return fmt::format("is($error, '', {});\n", name);
    case Due::read_error:
      return fmt::format("like($error, qr/^ERROR: +could not read block/, {});\n", name);
    case Due::signal_error:
      return fmt::format("like($error, qr/canceling statement|terminating connection/, {});\n",
                         name);
    case Due::no_crash:
      return fmt::format(
          "$node->stop('fast', fail_ok => 1);\nunlike(slurp_file($node->logfile), qr/terminated by "
          "signal/, {});\n",
          name);
    case Due::no_warning:
      return fmt::format("is($error . $warnings, '', {});\n", name);
    default:
      return fmt::format("die $error if $error ne '';\ncmp_ok($rows, '{}', {}, {});\n",
                         due.kind == Due::at_least ? ">=" : "<=", due.bound, name);
  }
}

// Without the quotes that a configuration file has around it.
std::string setting_in_quotes(const std::string& value) {
  std::string text;
  for (const char character : value)
    text.append(character == '\'' || character == '\\' ? 2 : 1, character);
  return text;
}

std::string how_to_run(const StockCase& plain) {
  if (plain.needs_an_outside_extension) return outside_the_tree;
  return fmt::format(in_the_tree, plain.injection ? " --enable-injection-points" : "",
                     plain.injection ? " -Dinjection_points=true" : "",
                     fmt::join(plain.modules, " "));
}

// io_uring is an option of the build, and of the kernel.
std::string node_of(const StockCase& plain) {
  std::string settings;
  for (const auto& [name, value] : plain.start_settings)
    settings +=
        fmt::format("\t{} => {},\n", name.find('.') == std::string::npos ? name : perl_text(name),
                    perl_text(setting_in_quotes(value)));
  std::string text = plain.injection ? skip_without_injection_points : "";
  if (plain.start_settings.contains("io_method") &&
      plain.start_settings.at("io_method") == "io_uring")
    text +=
        "\nplan skip_all => 'this build has no io_uring'\n  if !check_pg_config('#define "
        "USE_LIBURING 1');\n";
  return text + fmt::format(R"perl(
my %settings = (
{});

my $node = PostgreSQL::Test::Cluster->new('main');
$node->init(extra => [qw(--data-checksums --no-locale --encoding=UTF8)]);

# A release may lack some of them.
foreach my $name (sort keys %settings)
{{
	$node->append_conf('postgresql.conf', "$name = '$settings{{$name}}'")
	  if $name =~ /\./
	  || system_log('postgres', '-D', $node->data_dir, '-C', $name) == 0;
}}
$node->start;
)perl",
                            settings);
}

}  // namespace

std::string perl_text(const std::string& text) {
  int depth = 0;
  const bool fits_in_braces =
      std::ranges::all_of(text,
                          [&](char character) {
                            depth += character == '{' ? 1 : character == '}' ? -1 : 0;
                            return depth >= 0 && character != '\\' && character != '\r';
                          }) &&
      depth == 0;
  if (fits_in_braces && text.find('\'') != std::string::npos) return "q{" + text + "}";
  std::string quoted = "'";
  for (const char character : text) {
    // Perl takes a carriage return out of its source before a line feed.
    quoted += character == '\r'                        ? R"(' . "\r" . ')"
              : character == '\'' || character == '\\' ? std::string{'\\', character}
                                                       : std::string{character};
  }
  return quoted + "'";
}

std::string tap_test(const StockCase& plain) {
  std::vector<std::string> extensions = plain.extensions;
  if (plain.injection) extensions.emplace_back("test_aio");
  std::string text =
      wrapped(plain.title, "# ", perl_columns) + how_to_run(plain) + opening + node_of(plain);
  const auto preloaded = plain.start_settings.find("shared_preload_libraries");
  if (!extensions.empty()) {
    text += fmt::format(extensions_check, fmt::join(extensions, " ")) +
            (plain.injection
                 ? fmt::format(preloading_test_aio, preloaded != plain.start_settings.end()
                                                        ? "$settings{shared_preload_libraries}, "
                                                        : "")
                 : "") +
            "$node->safe_psql('postgres', \"CREATE EXTENSION $_\") foreach @extensions;\n";
  }

  std::set<Session> sessions;
  for (const StockStatement& statement : plain.setup + plain.steps)
    sessions.insert(statement.session);
  if (has_actors(plain.steps)) text += finishing_a_session;
  if (plain.injection && plain.injection->is_a_signal()) text += signalling_a_session;
  std::string closing;
  text += "\n";
  for (const Session session : sessions) {
    text += fmt::format("my {} = $node->background_psql('postgres', on_error_stop => 0);\n",
                        variable_of(session));
    closing += fmt::format("eval {{ {}->quit }};\n", variable_of(session));
  }
  return text + "\n# The set-up.\n" + calls_of_setup(plain.setup) + "\n# The steps.\n" +
         calls_of_steps(plain.steps) +
         "my ($rows, $error) = " + call_of("attempt", plain.steps.back()) +
         assertion_of(plain.due) + "\n$node->stop('immediate', fail_ok => 1);\n" + closing +
         "\ndone_testing();\n";
}

}  // namespace streamcheck
