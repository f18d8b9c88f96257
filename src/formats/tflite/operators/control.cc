#include <utility>

#include "formats/nesting.h"
#include "formats/tflite/operator_table.h"
#include "formats/tflite/scope.h"
#include "ir/ops/tables.h"

namespace sporeling::tflite {
namespace {

using Values = std::span<const ValueId>;

std::vector<ValueId> run(const Call& call, Builder& builder, std::string_view subgraph, Values inputs) {
  return call.scope().read_subgraph(builder, call.options().integer(subgraph), inputs);
}

/// The present value of each variable. They go into a branch or round a loop after the node's own values.
std::vector<ValueId> state_of(const Call& call) {
  std::vector<ValueId> values;
  for (const Resource& resource : call.scope().reading().resources) {
    if (resource.variable != kNoValue) values.push_back(resource.value);
  }
  return values;
}

/// Takes the last `count` of `values` for the variables'.
void take_state(const Call& call, size_t count, std::vector<ValueId>& values) {
  auto next = values.end() - static_cast<ptrdiff_t>(count);
  for (Resource& resource : call.scope().reading().resources) {
    if (resource.variable != kNoValue && next != values.end()) resource.value = *next++;
  }
  values.resize(values.size() - count);
}

std::vector<ValueId> with_state(const Call& call, std::vector<ValueId> values) {
  const std::vector<ValueId> state = state_of(call);
  values.insert(values.end(), state.begin(), state.end());
  return values;
}

/// Leaves the variables as they were if `compose` fails, since reading goes on.
template <typename Compose>
std::vector<ValueId> guarding_state(const Call& call, const Compose& compose) {
  std::vector<ValueId> before = state_of(call);
  try {
    std::vector<ValueId> results = compose(before.size());
    take_state(call, before.size(), results);
    return results;
  } catch (const Error&) {
    take_state(call, before.size(), before);
    throw;
  }
}

ValueId branch(Call& call) {
  if (call.is_constant(call.input(0))) {
    const bool holds = call.known_integer(call.input(0)) != 0;
    return call.set_outputs(run(call, call.builder(), holds ? "then_subgraph" : "else_subgraph", call.inputs_from(1)));
  }
  const std::vector<ValueId> given = with_state(call, call.inputs_from(1));
  return call.set_outputs(guarding_state(call, [&](size_t variables) {
    const auto side = [&](std::string_view subgraph) {
      return [&, subgraph](Nest& nest) {
        std::vector<ValueId> inputs = given;
        for (ValueId& input : inputs) input = nest.import(input);
        take_state(call, variables, inputs);
        return with_state(call, run(call, nest.builder(), subgraph, inputs));
      };
    };
    return compose_branch(call.builder(), call.input(0), side("then_subgraph"), side("else_subgraph"));
  }));
}

ValueId condition(const Call& call, Builder& builder, Values values) {
  const std::vector<ValueId> outputs = run(call, builder, "cond_subgraph", values);
  require(outputs.size() == 1, "its condition has ", outputs.size(), " outputs");
  return outputs[0];
}

/// Converters carry the weights round the loop. What comes back unchanged is captured instead, so that it can be
/// packed.
ValueId loop(Call& call) {
  const std::vector<ValueId> first = call.inputs_from(0);
  std::vector<bool> is_fixed = call.scope().passed_through(call.options().integer("body_subgraph"));
  is_fixed.resize(first.size());
  const auto replace_fixed = [&](std::vector<ValueId> values, const auto& replacement) {
    for (size_t i = 0; i < first.size(); ++i) {
      if (is_fixed[i]) values[i] = replacement(i);
    }
    return values;
  };
  const ValueId begins = condition(call, call.builder(), first);
  const std::vector<ValueId> results = guarding_state(call, [&](size_t variables) {
    const auto body = [&](Nest& nest, Values inputs) {
      std::vector<ValueId> given =
          replace_fixed({inputs.begin() + 2, inputs.end()}, [&](size_t i) { return nest.import(first[i]); });
      take_state(call, variables, given);
      std::vector<ValueId> outputs = run(call, nest.builder(), "body_subgraph", given);
      require(outputs.size() == first.size(), "its body has ", outputs.size(), " outputs, not ", first.size());
      const ValueId goes_on = condition(call, nest.builder(), outputs);
      outputs = with_state(call, replace_fixed(outputs, [&](size_t i) { return inputs[2 + i]; }));
      outputs.insert(outputs.begin(), goes_on);
      return outputs;
    };
    const std::vector<ValueId> carried =
        with_state(call, replace_fixed(first, [&](size_t) { return call.integers({}); }));
    return compose_loop(call.builder(), kNoValue, begins, carried, body);
  });
  return call.set_outputs(replace_fixed(results, [&](size_t i) { return first[i]; }));
}

ValueId composite(Call& call) {
  return call.set_outputs(run(call, call.builder(), "decomposition_subgraph", call.inputs_from(0)));
}

/// What the subgraph assigns becomes the variables' first values, so it runs when the model loads.
ValueId call_once(Call& call) {
  Reading& reading = call.scope().reading();
  const bool was_initializing = std::exchange(reading.is_initializing, true);
  run(call, call.builder(), "init_subgraph", {});
  reading.is_initializing = was_initializing;
  return kNoValue;
}

ValueId handle(Call& call) {
  Reading& reading = call.scope().reading();
  const std::string name = concat(call.options().text("container"), std::string_view("\0", 1),
                                  call.options().text("shared_name"), call.options().integer("table_id"));
  const auto [entry, is_new] = reading.handles.try_emplace(name, std::ssize(reading.resources));
  if (is_new) reading.resources.emplace_back();
  return call.integer(entry->second);
}

Resource& resource_of(const Call& call) {
  require_support(call.is_constant(call.input(0)), "a resource that only a run can name is not supported");
  std::deque<Resource>& resources = call.scope().reading().resources;
  const int64_t number = call.known_integer(call.input(0));
  require(number >= 0 && number < std::ssize(resources), "its first input is not a resource");
  return resources[number];
}

/// One that nothing has initialised starts as zeros, in the shape of `like`.
Resource& variable_of(const Call& call, const TensorInfo& like) {
  Resource& resource = resource_of(call);
  if (resource.variable == kNoValue) {
    require_support(call.scope().is_unconditional(),
                    "a variable that is first used inside a branch or a loop is not supported");
    resource.value = resource.variable = call.builder().variable(call.scope().reading().buffers.initial_value(like));
  }
  return resource;
}

Tensor constant_input(const Call& call, size_t index) {
  require_support(call.is_constant(call.input(index)), "a first value that is not a constant is not supported");
  return call.elements(call.input(index));
}

ValueId read_variable(Call& call) { return variable_of(call, call.output_info()).value; }

ValueId assign_variable(Call& call) {
  if (call.scope().reading().is_initializing && call.scope().is_unconditional() &&
      resource_of(call).variable == kNoValue) {
    Resource& resource = resource_of(call);
    require_support(call.dtype(call.input(1)) != DType::kString, "a variable of strings is not supported");
    resource.value = resource.variable = call.builder().variable(constant_input(call, 1));
  } else {
    require_support(!call.scope().reading().is_initializing, "a variable that is initialised twice is not supported");
    variable_of(call, call.input_info(1)).value = call.input(1);
  }
  return kNoValue;
}

ValueId import_table(Call& call) {
  const Resource::Table table{constant_input(call, 1), constant_input(call, 2)};
  require(table.keys.count() == table.values.count(), "it has ", table.keys.count(), " keys and ", table.values.count(),
          " values");
  if (!resource_of(call).table) resource_of(call).table = table;
  return kNoValue;
}

const Resource::Table& table_of(const Call& call) {
  const std::optional<Resource::Table>& table = resource_of(call).table;
  if (!table) fail(Fault::kInvalidModel, "its table has not been filled");
  return *table;
}

ValueId find_in_table(Call& call) {
  const Resource::Table& table = table_of(call);
  const auto recipe = [find = Op(Find(table.keys))](Builder& builder, Values operands) {
    const Composer c(builder);
    return std::vector{c.gather(c.join({c.flat(operands[2]), c.flat(operands[1])}), c.emit(find, {operands[0]}))};
  };
  return compose_or_defer(call.builder(), {call.input(1), call.input(2), call.builder().constant(table.values)}, 1,
                          recipe)[0];
}

ValueId table_size(Call& call) { return call.integers({table_of(call).keys.count()}); }

constexpr Operator kOperators[] = {
    {144, "ASSIGN_VARIABLE", assign_variable, 0, "", Trait::kNeedsScope},
    {129, "CALL_ONCE", call_once, 103, "init_subgraph:i", Trait::kNeedsScope},
    {136, "HASHTABLE", handle, 107, "table_id:i key_dtype:- value_dtype:-", Trait::kNeedsScope},
    {137, "HASHTABLE_FIND", find_in_table, 0, "", Trait::kNeedsScope},
    {138, "HASHTABLE_IMPORT", import_table, 0, "", Trait::kNeedsScope},
    {139, "HASHTABLE_SIZE", table_size, 0, "", Trait::kNeedsScope},
    {118, "IF", branch, 92, "then_subgraph:i else_subgraph:i", Trait::kNeedsScope},
    {143, "READ_VARIABLE", read_variable, 0, "", Trait::kNeedsScope},
    {206, "STABLEHLO_COMPOSITE", composite, -21,
     "name:- decomposition_subgraph:i attributes:- attributes_format:- version:-", Trait::kNeedsScope},
    {142, "VAR_HANDLE", handle, 111, "container:s shared_name:s", Trait::kNeedsScope},
    {119, "WHILE", loop, 93, "cond_subgraph:i body_subgraph:i", Trait::kNeedsScope},
};

}  // namespace

std::span<const Operator> control_operators() { return kOperators; }

}  // namespace sporeling::tflite
