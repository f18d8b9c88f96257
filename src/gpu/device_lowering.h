#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gpu/accelerator.h"
#include "gpu/call.h"
#include "gpu/residents.h"
#include "gpu/schedule.h"
#include "runtime/lowering.h"

namespace sporeling::gpu {

/// Kernels count in 32 bits, with room to round up.
inline constexpr int64_t kMostElements = int64_t{1} << 30;

/// How a kernel sees a tensor as a table. Between them these hold each axis once.
struct Axes {
  Dims rows;
  Dims columns;

  /// The last `count` of `order` are the columns.
  static Axes split(const Dims& order, int count);
  /// In which neighbouring columns lie side by side.
  Layout layout() const;
  /// With the rows' axes in their order, and then one for the columns, if one stride walks those.
  std::optional<View> table(const View& view) const;
};

/// Lowering whose views are of the device's memory, and whose steps go into the host's plan as commands. A view of
/// halves is that of a float32 value.
class DeviceLowering final : public Lowering {
 public:
  DeviceLowering(Lowering& host, const Weights& weights, Device& device, Residents& residents, const Options& options);

  const Description& device() const { return schedule_->device.description(); }
  bool has_half_arithmetic() const { return options_.stores_halves && device().has_half_arithmetic; }
  /// The lanes of a kernel's vectors, for rows of so many columns.
  int64_t width_for(int64_t columns) const;
  /// In their order in the graph.
  const std::vector<ValueId>& users(ValueId value) const { return users_[value]; }
  /// Whether it is an output of the graph.
  bool is_result(ValueId value) const { return host_.is_output(value); }

  View allocate(const TensorType& type, const Dims& order) override;
  /// Never as halves.
  View allocate_exact(const TensorType& type, const Dims& order);
  View hold(const Tensor& tensor) override;
  /// As `Residents::find`. The view is dense.
  View resident(const std::shared_ptr<const void>& source, const std::string& form, const Shape& shape, bool may_round,
                const std::function<Tensor()>& make);
  /// The view as a table, of a copy if need be.
  View table(const View& view, const Axes& axes);
  /// Also converts between floats and halves.
  void copy(const View& from, const View& to) override;

  /// A kernel for which FINISH does all the work, over a table of that shape.
  Call elementwise_call(const Shape& table, bool is_of_floats) const;
  void launch(const Call& call, const std::string& name, double flops = 0);
  /// The number that a kernel reports to have the run fail with `message`.
  int64_t add_fault(std::string message);
  /// `needs` names the device's buffers, and `of_host` the host's.
  void command(StepNeeds needs, std::vector<Address> of_host, std::function<void(const Frame&)> run);
  /// Whether there has been a command since the last wait.
  bool is_busy() const { return is_busy_; }
  void wait(std::vector<Address> of_host);

  /// Null if there has been no command.
  std::shared_ptr<const Schedule> schedule() &&;

 private:
  Lowering& host_;
  Residents& residents_;
  const Options& options_;
  std::shared_ptr<Schedule> schedule_;
  std::vector<std::vector<ValueId>> users_;
  bool is_busy_ = false;
};

/// The most of the innermost axes of `order` that can be the columns of all these views.
Axes longest_rows(const Dims& order, std::span<const View> views);

}  // namespace sporeling::gpu
