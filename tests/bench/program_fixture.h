// Runs the kiln program as a user would.
#pragma once

#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include "tests/bench/helpers.h"

namespace kiln::bench {

class ProgramFixture : public testing::Test {
 protected:
  // Runs in the temporary folder, and gives the exit status.
  int kiln(const std::string& arguments) {
    const std::string command =
        fmt::format("cd '{}' && '{}' {} >out 2>err", folder_.path(""), KILN_PROGRAM, arguments);
    const int status = std::system(command.c_str());
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }
  std::string contents(const std::string& name) const {
    std::ifstream file(folder_.path(name), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }
  std::string output() const { return contents("out") + contents("err"); }
  nlohmann::json document() const { return nlohmann::json::parse(contents("out")); }

  TemporaryFolder folder_;
};

}  // namespace kiln::bench
