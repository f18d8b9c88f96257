#include "include/sporeling/limits.h"

#include "api/failure.h"
#include "base/limits.h"

namespace {

sporeling::Limit limit_at(const char* name) {
  return sporeling::limit_named(&sporeling::api::non_null(name, "the limit's name"));
}

}  // namespace

MSStatus SporelingSetLimit(const char* name, int64_t value) {
  return static_cast<MSStatus>(sporeling::api::status_of([&] { set_limit(limit_at(name), value); }).StatusCode());
}

int64_t SporelingGetLimit(const char* name) {
  int64_t value = -1;
  sporeling::api::status_of([&] { value = limit_of(limit_at(name)); });
  return value;
}
