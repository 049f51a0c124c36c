#include <cstdio>
#include <system_error>

#include "framework/cli/arguments.h"
#include "framework/cli/outputs.h"
#include "framework/model/errors.h"
#include "framework/server/connection.h"
#include "framework/system/interruption.h"
#include "framework/system/process.h"

int main(int argc, char** argv) {
  using namespace streamcheck;
  ignore_libpq_environment();
  catch_interruptions();
  try {
    fill_closed_standard_streams();
    const int status = dispatch(argc, argv);
    flush_standard_output();
    return status;
  } catch (const Interrupted&) {
    return interrupted_status();
  } catch (const CannotTest& error) {
    std::fprintf(stderr, "streamcheck: %s\n", error.what());
  } catch (const std::system_error& error) {
    std::fprintf(stderr, "streamcheck: %s\n  Check permissions, free space and resource limits.\n",
                 error.what());
  } catch (const std::exception& error) {
    std::fprintf(stderr,
                 "streamcheck: internal error: %s\n  Please report it, with the command line.\n",
                 error.what());
  }
  return status_cannot_test;
}
