#include "framework/cli/command_line.h"

int main(int argc, char** argv) {
  return streamcheck::run_command_line(argc, argv);
}
