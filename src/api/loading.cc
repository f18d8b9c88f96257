#include "api/loading.h"

#include "api/extend/extensions.h"
#include "api/failure.h"
#include "base/fingerprint.h"
#include "ir/lineage.h"
#include "ir/ops/control.h"
#include "ir/ops/training.h"
#include "runtime/program.h"
#include "train/training_file.h"

namespace sporeling::api {
namespace {

/// Of the file, and of the constants, which may lie in other files.
uint64_t content_of(const FileBytes& file, const Graph& graph) {
  constexpr size_t kPart = size_t{2} << 20;
  std::vector<uint64_t> parts;
  for (size_t at = 0; at < file.size(); at += kPart) {
    const size_t size = std::min(kPart, file.size() - at);
    file.lend(file.addresses().subspan(at, size), [&](const std::byte* bytes) {
      parts.push_back(fingerprint(std::string_view(reinterpret_cast<const char*>(bytes), size)));
    });
  }
  for_each_graph(graph, [&](const Graph& each) {
    for (const Node& node : each.nodes) {
      if (!node.value || node.type.dtype == DType::kString) continue;
      node.value->read([&](const std::byte* elements) {
        parts.push_back(fingerprint({reinterpret_cast<const char*>(elements), byte_size(node.type)}));
      });
    }
  });
  return fingerprint({reinterpret_cast<const char*>(parts.data()), parts.size() * sizeof(uint64_t)});
}

}  // namespace

Loaded load(const Source& source, const Settings& settings, const Config& config, Commons* commons) {
  Extensions extensions(settings.context(), config);
  Graph graph = source.graph != nullptr ? extensions.apply(with_weights(*source.graph))
                                        : extensions.read(source.file, source.options);
  if (source.backbone != nullptr) {
    if (!has_updates(graph) || has_updates(*source.backbone))
      fail(Fault::kInvalidArgument, "the head must be a training graph, and the backbone none");
    graph = train::joined(with_weights(*source.backbone), std::move(graph));
  }
  if (has_updates(graph)) {
    require_support(!extensions.is_delegated(), "a delegate or a provider cannot take the nodes of a training graph");
    if (!settings.has_cpu())
      refuse(mindspore::kLiteNotSupport,
             "a training graph does not run on the GPU: add a CPU to the context's devices");
    const auto training = std::make_shared<Training>(
        std::move(graph), source.train_config != nullptr ? *source.train_config : mindspore::TrainCfg(), settings);
    return {std::make_shared<const Program>(training->inference_graph(), *training->learner.options().kernels), false,
            training};
  }
  const auto pack = [&] {
    return std::make_shared<const Program>(std::move(graph), settings.kernel_table(), settings.accelerator());
  };
  // The user's kernels may have state.
  if (commons == nullptr || source.graph != nullptr || extensions.has_kernels())
    return {pack(), extensions.is_delegated()};

  const Commons::Key key{content_of(*source.file, graph), source.options.signature, &settings.kernel_table(),
                         settings.accelerator_key()};
  const auto keep = [&](const std::shared_ptr<const Program>& made) {
    const auto lock = lock_bookkeeping();
    std::erase_if(commons->programs, [](const auto& entry) { return entry.second.expired(); });
    return commons->programs.try_emplace(key, made).first->second.lock();
  };
  if (std::shared_ptr<const Program> found = keep(nullptr)) return {std::move(found)};
  const std::shared_ptr<const Program> made = pack();
  const std::shared_ptr<const Program> first = keep(made);  // Another thread may have been quicker.
  return {first ? first : made};
}

}  // namespace sporeling::api
