#include "makeshader/manifest/declarations.h"

#include <fmt/format.h>

#include <regex>

#include "makeshader/input_error.h"

namespace kiln::makeshader {
namespace {

std::smatch match_declaration(const Name& line, const std::regex& pattern, std::string_view form) {
  constexpr size_t kLongest = 256;  // std::regex recurses for every character
  std::smatch match;
  if (line.text.size() > kLongest || !std::regex_match(line.text, match, pattern)) {
    throw InputError(line.where, fmt::format("cannot read \"{}\": {}", line.text, form));
  }
  return match;
}

Buffer read_buffer(const Name& line) {
  static const std::regex pattern(R"(\s*(read|write|share)\s+(\w+)\s*)");
  const std::smatch match =
      match_declaration(line, pattern, R"(buffers are "read NAME", "write NAME" or "share NAME")");
  return {.name = {match[2], line.where}, .written = match[1] != "read", .coherent = match[1] == "share"};
}

Scalar read_parameter(const Name& line) {
  static const std::regex pattern(R"(\s*(uint|int|float)\s+(\w+)\s*)");
  const std::smatch match =
      match_declaration(line, pattern, R"(parameters are "TYPE NAME", of type uint, int or float)");
  return {.name = {match[2], line.where}, .type = match[1]};
}

bool is_literal_of_type(const std::string& value, const std::string& type) {
  static const std::map<std::string, std::regex> literals = {
      {"uint", std::regex(R"((0|[1-9]\d*|0x[\da-fA-F]+)u?)")},
      {"int", std::regex(R"(-?(0|[1-9]\d*))")},
      {"float", std::regex(R"(-?\d+(\.\d*)?([eE][-+]?\d+)?)")},
      {"bool", std::regex("true|false")},
  };
  return std::regex_match(value, literals.at(type));
}

Scalar read_constant(const Name& line) {
  static const std::regex pattern(R"(\s*(uint|int|float|bool)\s+(\w+)\s*(?:=\s*(\S+)\s*)?)");
  const std::smatch match = match_declaration(
      line, pattern, R"(constants are "TYPE NAME" or "TYPE NAME = VALUE", of type uint, int, float or bool)");
  Scalar constant{.name = {match[2], line.where}, .type = match[1], .default_value = match[3]};
  if (constant.default_value.empty()) constant.default_value = constant.type == "bool" ? "false" : "1";
  if (!is_literal_of_type(constant.default_value, constant.type)) {
    throw InputError(line.where, fmt::format("the default of '{}' is {}, which is not a literal of type {}",
                                             constant.name.text, constant.default_value, constant.type));
  }
  return constant;
}

}  // namespace

Declarations read_declarations(const Section& section) {
  Declarations result;
  for (const Name& line : section.strings("buffers")) result.buffers.push_back(read_buffer(line));
  for (const Name& line : section.strings("parameters")) result.parameters.push_back(read_parameter(line));
  for (const Name& line : section.strings("constants")) result.constants.push_back(read_constant(line));
  return result;
}

std::vector<Overlay> read_overlays(const Section& kernel) {
  static const std::regex pattern(R"(\s*(\w+)\s+on\s+(\w+)\s*)");
  std::vector<Overlay> overlays;
  for (const Name& line : kernel.strings("overlays")) {
    const std::smatch match = match_declaration(line, pattern, R"(overlays are "BUFFER on BUFFER")");
    overlays.push_back({.guest = {match[1], line.where}, .host = match[2]});
  }
  return overlays;
}

}  // namespace kiln::makeshader
