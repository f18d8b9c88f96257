#pragma once

#include "api/extend/host.h"
#include "formats/ms/outline.h"

namespace sporeling::api {

/// Offers a model's nodes to the host's delegate, if it has one, and those that remain to its providers' kernels. Gives
/// what an `ms::Reviser` does.
std::vector<ms::Turn> delegate_nodes(const ms::Outline& outline, const std::shared_ptr<const Host>& host);

}  // namespace sporeling::api
