#pragma once

#include <memory>

#include "formats/custom.h"
#include "formats/flat_table.h"

namespace mindspore::schema {
struct Primitive;
}

namespace sporeling::api {

/// It owns its bytes, which are safe to read through the generated accessors.
using SharedPrimitive = std::shared_ptr<const mindspore::schema::Primitive>;

/// From a file, which is not trusted.
SharedPrimitive copy_primitive(const Table& primitive);
SharedPrimitive custom_primitive(const CustomNode& node);

}  // namespace sporeling::api
