// The program: it reads the command line, runs one subcommand, and turns errors into exit statuses.
#include <iostream>

#include "app/program/command_line.hpp"
#include "app/program/program.hpp"

int main(int argc, char** argv) {
  try {
    return gridscope::parse_command_line(argc, argv)();
  } catch (...) {
    const gridscope::Error error = gridscope::current_exception_as_error();
    std::cerr << "gridscope: " << error.what() << '\n';
    return gridscope::exit_status_of(error);
  }
}
