#include "bench/ops/simple/spec.h"

#include "bench/support/text.h"

namespace kiln::bench {
namespace {

void validate(SimpleSpec& spec) {
  for (const Field& each : spec.fields()) {
    require(!each.is_size || each.print() != "0", "{} must be at least 1", each.name);
  }
  spec.validate();
}

Recipe parse_recipe(const std::string& op, const MakeSpec& make_spec,
                    const std::vector<std::string>& arguments) {
  const std::shared_ptr<SimpleSpec> spec = make_spec();
  const std::unique_ptr<SimpleSpec> defaults = make_spec();
  assign_arguments(spec->fields(), arguments);
  const std::string label = label_of(op, spec->fields(), defaults->fields());
  validate(*spec);
  const Case empty = {.op = op, .attributes = attributes_of(spec->fields(), defaults->fields())};
  return {label,
          [spec, empty](uint64_t seed) {
            Case made = empty;
            spec->generate(made, Random(seed));
            return made;
          },
          spec->call().plan};
}

}  // namespace

class SimpleProblem final : public Problem {
 public:
  SimpleProblem(Case checked, std::unique_ptr<SimpleSpec> spec)
      : Problem(std::move(checked)), spec_(std::move(spec)) {
    assign_attributes(spec_->fields(), data().attributes);
    TensorRules rules(data());
    spec_->read_tensors(data(), rules);
    rules.refuse_others();
    validate(*spec_);
  }

  kiln_status plan(kiln_context* context, const kiln_plan_options* options, kiln_plan** plan) const override {
    return spec_->call().plan(context, options, plan);
  }

  kiln_status record(kiln_program* program, const kiln_plan* plan, const Views& views) const override {
    Views bound = views;
    if (!spec_->overwritten_.empty()) bound[spec_->overwritten_] = view_of(views, kOutput);
    return spec_->call().record(program, plan, bound);
  }

  std::vector<Operand> operands() const override {
    std::vector<Operand> operands = spec_->operands(data());
    for (Operand& operand : operands) {
      if (operand.name == spec_->overwritten_) operand.name = std::string(kOutput);
    }
    return operands;
  }

  std::vector<Output> outputs() const override { return spec_->outputs(data()); }

  // These ops do too little arithmetic for it to set their limit.
  Work work() const override {
    size_t bytes = 0;
    for (const Operand& operand : operands()) bytes += operand.source.bytes().size();
    for (const Output& output : outputs()) bytes += output.stored_size();
    return {.bytes = static_cast<double>(spec_->bytes_moved().value_or(bytes))};
  }

 private:
  std::unique_ptr<SimpleSpec> spec_;
};

Output SimpleSpec::rows_output(kiln_type type, const Shape& shape, RowFormula formula) {
  return {kOutput, element_type(type), shape, golden_by_rows(shape, std::move(formula))};
}

void SimpleSpec::run_in_place_of(const std::string& input, kiln_type input_type, kiln_type y_type) {
  require(type_or(y_type, input_type) == input_type, "in_place needs '{}' to have the output's type", input);
  overwritten_ = input;
}

Op simple_op(const std::string& name, const MakeSpec& make_spec, const SpecLists& lists) {
  const auto parse = [=](const std::vector<std::string>& arguments) {
    return parse_recipe(name, make_spec, arguments);
  };
  const auto parse_all = [=](std::span<const std::string> lines) {
    Recipes recipes;
    for (const std::string& line : lines) recipes.push_back(parse(split_words(line)));
    return recipes;
  };
  return {.name = name,
          .make_problem =
              [=](Case data) { return std::make_unique<SimpleProblem>(std::move(data), make_spec()); },
          .parse_recipe = parse,
          .verification_recipes =
              [=](bool quick, uint64_t /*seed*/) {
                return parse_all(std::span(lists.verified).first(quick ? 2 : lists.verified.size()));
              },
          .suites = [=] { return std::map<std::string, Recipes>{{"ops", parse_all(lists.timed)}}; }};
}

void require_float_type(const char* name, kiln_type type) {
  require(type != KILN_TYPE_NONE, "{} must be f16 or f32", name);
}

}  // namespace kiln::bench
