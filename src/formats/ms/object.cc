#include "formats/ms/object.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "formats/node_log.h"

namespace sporeling::ms {
namespace {

int depth_of(const Object& object) {
  int deepest = 0;
  for (const Object& part : object.parts) deepest = std::max(deepest, depth_of(part));
  return deepest + 1;
}

Object checked(Object object) {
  check_limit(Limit::kNesting, depth_of(object), "tuples or choices are nested too deep");
  return object;
}

void replace_values(Object& object, std::span<const ValueId>& values) {
  if (object.value != kNoValue) object.value = std::exchange(values, values.subspan(1))[0];
  for (Object& part : object.parts) replace_values(part, values);
}

}  // namespace

Object Object::tuple(std::vector<Object> parts) { return checked({.kind = Kind::kTuple, .parts = std::move(parts)}); }

Object Object::closure(FunctionId function, std::vector<Object> arguments) {
  return checked({.kind = Kind::kClosure, .function = function, .parts = std::move(arguments)});
}

Object Object::choice(ValueId condition, Object if_true, Object if_false) {
  return checked({.kind = Kind::kChoice, .value = condition, .parts = {std::move(if_true), std::move(if_false)}});
}

Object Object::applied(std::span<const Object> arguments) const {
  if (kind == Kind::kChoice) return choice(value, parts[0].applied(arguments), parts[1].applied(arguments));
  require(kind == Kind::kClosure, "it calls what is not a function");
  std::vector<Object> all = parts;
  all.insert(all.end(), arguments.begin(), arguments.end());
  return closure(function, std::move(all));
}

std::vector<ValueId> Object::values() const {
  std::vector<ValueId> all;
  walk([&](const Object& each) {
    if (each.value != kNoValue) all.push_back(each.value);
  });
  return all;
}

Object Object::with_values(std::span<const ValueId> values) const {
  Object copy = *this;
  replace_values(copy, values);
  return copy;
}

bool Object::is_like(const Object& other) const {
  return kind == other.kind && function == other.function && std::ranges::equal(parts, other.parts, &Object::is_like);
}

void Object::walk(const std::function<void(const Object&)>& visit) const {
  visit(*this);
  for (const Object& part : parts) part.walk(visit);
}

}  // namespace sporeling::ms
