// Runs the kiln program as a user would.
#pragma once

#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include "tests/bench/helpers.h"

namespace kiln::bench {

class ProgramFixture : public testing::Test {
 protected:
  // Runs in the temporary folder, which also stands for the user's cache folder, and gives the exit status.
  // `variables` are arguments of env(1).
  int kiln(const std::string& arguments, const std::string& variables = "XDG_CACHE_HOME=\"$PWD/xdg\"") {
    // Mesa's own cache stays where it was, since it saves seconds a test.
    constexpr const char* kKeepMesaCache =
        "export MESA_SHADER_CACHE_DIR=\"${MESA_SHADER_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}}\"";
    const std::string command = fmt::format("{} && cd '{}' && env {} '{}' {} >out 2>err", kKeepMesaCache,
                                            folder_.path(""), variables, KILN_PROGRAM, arguments);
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
