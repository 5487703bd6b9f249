// Names for the members of a spec. One table an op serves KEY=VALUE arguments, case attributes and labels.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/data/safetensors.h"

namespace kiln::bench {

// Refers to its member, so it must not outlive the spec.
struct Field {
  std::string name;
  std::function<void(const std::string&)> parse;
  std::function<std::string()> print;
  std::string alias = {};     // Another spelling for the command line.
  bool is_size = false;       // Labels always show it.
  bool is_attribute = false;  // Case files store it; other fields follow from their tensors.
};
using Fields = std::vector<Field>;

Field field(const std::string& name, uint32_t& value);
Field field(const std::string& name, bool& value);
Field field(const std::string& name, float& value);
Field field(const std::string& name, std::optional<float>& value);
Field field(const std::string& name, kiln_type& value);
// Also takes q8 and q4.
Field cache_type_field(const std::string& name, kiln_type& value);
Field size_field(const std::string& name, const std::string& alias, uint32_t& value);
Field attribute(Field plain);
Fields join(std::initializer_list<Fields> parts);

// The position of `text` in `words`. Refuses any other text, in the name of the field `name`.
size_t parse_word(const std::string& name, const std::vector<std::string>& words, const std::string& text);

// `words` spells the enumerators from 0 up.
template <class Enum>
Field field(const std::string& name, Enum& value, const std::vector<std::string>& words) {
  return {name, [=, &value](const std::string& text) { value = Enum(parse_word(name, words, text)); },
          [=, &value] { return words.at(static_cast<size_t>(value)); }};
}

struct Assignment {
  std::string key;
  std::string value;
};
Assignment split_assignment(const std::string& text);

// Applies KEY=VALUE arguments, in any letter case.
void assign_arguments(const Fields& fields, const std::vector<std::string>& arguments);
void assign_attributes(const Fields& fields, const Metadata& attributes);

// These compare `fields` with the same table over a default spec, and keep what differs.
std::string label_of(const std::string& op, const Fields& fields, const Fields& defaults);
Metadata attributes_of(const Fields& fields, const Fields& defaults);

}  // namespace kiln::bench
