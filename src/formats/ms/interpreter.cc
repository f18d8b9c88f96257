#include "formats/ms/interpreter.h"

#include <array>
#include <utility>

#include "formats/ms/effects.h"
#include "formats/ms/evaluate.h"
#include "formats/ms/operator_table.h"
#include "formats/ms/ports.h"
#include "formats/ms/tail_calls.h"

namespace sporeling::ms {
namespace {

using Kind = Object::Kind;

/// A bool scalar: whether a value of one element equals `number`, or with `differs` the opposite.
ValueId test(Builder& builder, const Object& object, double number, bool differs) {
  return compose_or_defer(builder, {as_value(builder, object)}, 1,
                          [=](Builder& later, std::span<const ValueId> operands) {
                            const Composer c(later);
                            const ValueId x = c.as_scalar(operands[0]);
                            if (c.dtype(x) == DType::kBool && number == 0)
                              return std::vector{differs ? x : c.negated(x)};
                            const ValueId same = c.equal(x, c.scalar_like(x, number));
                            return std::vector{differs ? c.negated(same) : same};
                          })[0];
}

class Interpreter {
 public:
  Interpreter(const Model& model, NodeLog& log) : model_(model), log_(log), calls_(model) {}

  /// Makes a call, and those that it ends in. Gives the results, or the arguments once they are about to go to `stop`.
  Object run(Frame& frame, Object callee, FunctionId stop = kNoFunction) {
    const NodeLog::Level level(log_);
    for (FunctionId caller = kNoFunction;;) {
      log_.count_node();
      if (callee.kind == Kind::kChoice) {
        const FunctionId join = caller != kNoFunction ? calls_.join_of(caller) : stop;
        const auto side = [&](Frame& inner, const Object& chosen) { return run(inner, chosen, join); };
        Object merged = branch(frame, callee, side);
        if (join == stop) return merged;
        require_support(join != kNoFunction, kSeveralExits);
        callee = Object::closure(join, std::move(merged.parts));
      }
      if (callee.function == stop) return Object::tuple(std::move(callee.parts));
      caller = callee.function;
      const std::optional<size_t> side = calls_.looping_side(caller);
      callee = side ? loop(frame, callee, *side) : enter(frame, callee);
      if (calls_.tail_of(caller)) continue;
      require_support(stop == kNoFunction, kSeveralExits);
      return callee;
    }
  }

 private:
  static constexpr std::string_view kSeveralExits = "a loop with more than one way out is not supported";

  /// Gives the function's results or, if it ends in a call, what is to be called.
  Object enter(Frame& frame, const Object& closure) {
    const Function& function = model_.functions[closure.function];
    require(closure.parts.size() == function.inputs.size(), "a subgraph with ", function.inputs.size(),
            " inputs is given ", closure.parts.size());
    for (size_t i = 0; i < function.inputs.size(); ++i) frame.define(function.inputs[i], closure.parts[i]);
    const bool shows_ports = std::exchange(is_first_, false);
    const std::optional<size_t> tail = calls_.tail_of(closure.function);
    for (size_t i = 0; i < tail.value_or(function.nodes.size()); ++i) read_node(frame, function.nodes[i], shows_ports);
    if (tail) return bound(find_all(frame, function.nodes[*tail].inputs));
    std::vector<Object> results = find_all(frame, function.outputs);
    return results.size() == 1 ? results[0] : Object::tuple(std::move(results));
  }

  static std::vector<Object> find_all(Frame& frame, std::span<const TensorId> tensors) {
    std::vector<Object> objects;
    objects.reserve(tensors.size());
    for (const TensorId tensor : tensors) objects.push_back(frame.find(tensor));
    return objects;
  }

  static Object bound(std::span<const Object> inputs) {
    require(!inputs.empty(), "it has no function to call");
    return inputs[0].applied(inputs.subspan(1));
  }

  void read_node(Frame& frame, const FileNode& node, bool shows_ports) {
    log_.count_node();
    if (node.origin != kNoOrigin) frame.builder().set_origin(node.origin);
    const auto read = [&] {
      Origin* const shown = shows_ports && node.origin != kNoOrigin ? &log_[node.origin] : nullptr;
      if (is_effect(node)) return perform_effect(model_, node, frame, shown);
      if (node.recipe || node.op->read != nullptr) return evaluate(model_, node, frame, shown);
      const Object result = perform(frame, node.op->trait, find_all(frame, node.inputs));
      if (node.outputs.size() == 1) return frame.define(node.outputs[0], result);
      require(node.outputs.empty() || result.parts.size() == node.outputs.size(), "its subgraph does not have ",
              node.outputs.size(), " outputs");
      for (size_t i = 0; i < node.outputs.size(); ++i) frame.define(node.outputs[i], result.parts[i]);
    };
    if (!node.is_refused() && node.origin == kNoOrigin) return read();
    if (!node.is_refused() && log_.attempt(read, log_[node.origin])) return;
    for (const TensorId tensor : node.outputs) frame.define(tensor, Object::of(placeholder(frame.builder())));
  }

  Object perform(Frame& frame, Trait trait, std::vector<Object> inputs) {
    Builder& builder = frame.builder();
    if (trait == Trait::kTuple) return Object::tuple(std::move(inputs));
    if (trait == Trait::kPartial) return bound(inputs);
    if (trait == Trait::kCall) return run(frame, bound(inputs));
    require(inputs.size() >= (trait == Trait::kSwitch ? 3 : 2), "it has too few inputs");
    if (trait == Trait::kTupleItem) return item_of(builder, inputs[0], as_value(builder, inputs[1]));
    if (trait == Trait::kSwitch) {
      Object choice = Object::choice(test(builder, inputs[0], 0, true), inputs[1], inputs[2]);
      if (inputs[1].kind == Kind::kClosure || inputs[1].kind == Kind::kChoice) return choice;
      return branch(frame, choice, [](Frame&, const Object& chosen) { return chosen; });
    }
    const std::span<const Object> layers =
        inputs[1].kind == Kind::kTuple ? inputs[1].parts : std::span(inputs).subspan(1);
    require(!layers.empty(), "it has nothing to choose from");
    // The look-up counts a negative index from the end, and fails on one that is out of range.
    const auto checked = [count = std::ssize(layers)](Builder& later, std::span<const ValueId> index) {
      const Composer c(later);
      return std::vector{c.gather(c.iota(c.integer(count)), index[0])};
    };
    const Object index = Object::of(compose_or_defer(builder, {as_value(builder, inputs[0])}, 1, checked)[0]);
    Object chosen = layers.back();
    for (size_t i = layers.size() - 1; i-- > 0;) {
      chosen = Object::choice(test(builder, index, static_cast<double>(i), false), layers[i], std::move(chosen));
    }
    return chosen;
  }

  static Object item_of(Builder& builder, const Object& tuple, ValueId index) {
    if (tuple.kind == Kind::kTuple && builder[index].is_constant()) {
      const int64_t position = Composer(builder).known_integer(index);
      const int64_t count = std::ssize(tuple.parts);
      require(position >= -count && position < count, "a tuple of ", count, " has no item number ", position);
      return tuple.parts[position < 0 ? position + count : position];
    }
    const auto pick = [](Builder& later, std::span<const ValueId> operands) {
      return std::vector{Composer(later).gather(operands[0], operands[1])};
    };
    return Object::of(compose_or_defer(builder, {as_value(builder, tuple), index}, 1, pick)[0]);
  }

  /// What `side` makes of the part that is chosen. A value that both sides hand on stays itself, so that a weight
  /// remains a constant.
  Object branch(Frame& frame, const Object& choice, const std::function<Object(Frame&, const Object&)>& side) {
    std::optional<Object> form;
    std::vector<ValueId> sources;
    const auto recipe = [&](size_t which) {
      return [&, which](Nest& nest) {
        Frame inner(frame, nest);
        const Object result = side(inner, inner.import(choice.parts[which]));
        std::vector<ValueId> values = result.values();
        require(!form || form->is_like(result), "its branches give results of different kinds");
        sources.resize(values.size());
        for (size_t i = 0; i < values.size(); ++i) {
          const ValueId source = inner.source_of(values[i]);
          sources[i] = !form || sources[i] == source ? source : kNoValue;
        }
        form = result;
        return values;
      };
    };
    std::vector<ValueId> results = compose_branch(frame.builder(), choice.value, recipe(0), recipe(1));
    for (size_t i = 0; i < results.size(); ++i) results[i] = sources[i] != kNoValue ? sources[i] : results[i];
    return form.value_or(Object()).with_values(results);
  }

  /// Gives what is to be called after the loop that `head` begins. Only the arguments that turn out to change are
  /// carried round it.
  Object loop(Frame& frame, const Object& head, size_t side) {
    const auto choice_at = [&](Frame& where, std::span<const ValueId> values) {
      Object choice = enter(where, head.with_values(values));
      require(choice.kind == Kind::kChoice, "a loop has no condition");
      return choice;
    };
    const auto goes_on = [&](Frame& where, std::span<const ValueId> values) {
      return test(where.builder(), Object::of(choice_at(where, values).value), 0, side == 0);
    };
    std::vector<ValueId> values = head.values();
    const ValueId begins = goes_on(frame, values);
    std::vector<bool> changes(values.size());
    while (true) {
      const std::vector<bool> is_carried = changes;
      std::vector<ValueId> carried;
      for (size_t i = 0; i < values.size(); ++i) {
        if (is_carried[i]) carried.push_back(values[i]);
      }
      const auto body = [&](Nest& nest, std::span<const ValueId> inputs) {
        Frame inner(frame, nest, inputs[0]);
        std::vector<ValueId> present = values;
        auto input = inputs.begin() + Loop::kFirstCarried;
        for (size_t i = 0; i < values.size(); ++i) present[i] = is_carried[i] ? *input++ : nest.import(values[i]);
        const Object next =
            Object::closure(head.function, run(inner, choice_at(inner, present).parts[side], head.function).parts);
        require(next.is_like(head), "a loop changes the kinds of its arguments");
        const std::vector<ValueId> later = next.values();
        std::vector<ValueId> outputs = {goes_on(inner, later)};
        for (size_t i = 0; i < values.size(); ++i) {
          if (is_carried[i]) outputs.push_back(later[i]);
          if (later[i] != present[i]) changes[i] = true;
        }
        return outputs;
      };
      const std::vector<ValueId> results = compose_loop(frame.builder(), kNoValue, begins, carried, body);
      if (changes != is_carried) continue;
      auto result = results.begin();
      for (size_t i = 0; i < values.size(); ++i) values[i] = is_carried[i] ? *result++ : values[i];
      return choice_at(frame, values).parts[1 - side];
    }
  }

  const Model& model_;
  NodeLog& log_;
  TailCalls calls_;
  bool is_first_ = true;
};

}  // namespace

Graph interpret(const Model& model, NodeLog& log) {
  Builder builder(Builder::Sizes::kDeclared, log.origins());
  if (model.keeps_weights || model.is_for_training) builder.keep_weights();
  Frame frame(model, log, builder);
  Ports ports(model, log, builder);
  const Object results = Interpreter(model, log).run(frame, Object::closure(0, ports.add_inputs()));
  builder.set_origin(kNoOrigin);
  ports.add_outputs(results);
  Graph graph = log.finish(std::move(builder));
  graph.notes = ports.notes();
  graph.has_channels_last = model.has_channels_last;
  return graph;
}

}  // namespace sporeling::ms
