#include "framework/server/initdb.h"

#include <fmt/format.h>

#include "framework/model/stable_hash.h"
#include "framework/server/connection.h"
#include "framework/system/cache.h"

namespace streamcheck {
namespace {

void run_initdb(const ServerEnvironment& environment, const std::vector<std::string>& options) {
  const std::string program = environment.install().bin_folder / "initdb";
  Command command = environment.command(
      std::vector<std::string>{program, "--pgdata", environment.template_folder()} + options);
  // It needs about a second, unless a patch makes its backend loop for ever.
  command.cpu_seconds = 20;
  const Finished result = run_to_end(command);
  // With a shell between initdb and its backend, a signal shows as 128 and more.
  const auto says = [&](const char* part) { return result.output.find(part) != std::string::npos; };
  if (result.status != 0 &&
      std::ranges::any_of(std::array{"terminated by signal", "exit code 13", "exit code 15"},
                          says)) {
    throw CannotTest(
        fmt::format("{} failed, since its backend crashed or looped:\n{}", program, result.output),
        "If your patch explains that, run initdb by hand to debug it.");
  }
  environment.require_success(program, result);
}

}  // namespace

void initialise_template(const ServerEnvironment& environment) {
  const Install& install = environment.install();
  const std::filesystem::path folder = environment.template_folder();
  const std::vector<std::string> options{
      "--no-sync",          "--data-checksums",      "--auth=trust",
      "--username",         superuser_name,          "--no-locale",
      "--encoding=UTF8",    "--wal-segsize=1",       "--set=dynamic_shared_memory_type=mmap",
      "--set=timezone=UTC", "--set=log_timezone=UTC"};
  if (!install.is_provisioned) return run_initdb(environment, options);

  // initdb takes half of a short run. A user's own install changes with each build, and would fill
  // the cache.
  const std::string name = fmt::format("initdb-{}-{:016x}", install.version,
                                       stable_hash(fmt::format("{}", fmt::join(options, " "))));
  const std::filesystem::path kept = cached(name, [&](const std::filesystem::path& entry) {
    run_initdb(environment, options);
    std::filesystem::create_directories(entry);
    const Finished copied =
        run_to_end({{"cp", "-r", "--no-preserve=mode", folder, entry / "data"}});
    if (copied.status != 0) {
      throw CannotTest("cannot write to the cache: " + copied.output,
                       "Free some space, or set STREAMCHECK_CACHE to a writable folder.");
    }
  });
  if (std::filesystem::exists(folder)) return;
  environment.run({"cp", "-r", kept / "data", folder});
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
}

}  // namespace streamcheck
