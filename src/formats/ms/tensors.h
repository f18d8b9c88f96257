#pragma once

#include "formats/flat_table.h"
#include "formats/ms/model.h"
#include "formats/storage.h"

namespace sporeling::ms {

/// Reads a Tensor table. Its `load` refers to `storage`.
FileTensor read_tensor(const Table& tensor, Storage& storage);

/// A vector of int32, of which many tables may share one, so it counts against what the file may expand to.
std::vector<int32_t> read_integers(const Table& table, int field, Storage& storage);

}  // namespace sporeling::ms
