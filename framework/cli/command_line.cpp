#include "framework/cli/command_line.h"

#include "framework/cli/arguments.h"
#include "framework/cli/outputs.h"
#include "framework/model/errors.h"
#include "framework/server/connection.h"
#include "framework/system/interruption.h"
#include "framework/system/process.h"

namespace streamcheck {

int run_command_line(int argc, char** argv) {
  ignore_libpq_environment();
  catch_interruptions();
  survive_the_file_size_limit();
  try {
    fill_closed_standard_streams();
    return dispatch(argc, argv);
  } catch (const Interrupted&) {
    return interrupted_status();
  } catch (const std::exception& error) {
    print_problem(problem_of(error));
  }
  return status_cannot_test;
}

}  // namespace streamcheck
