#include "data/core/boundary.h"
#include "data/pipeline/sampling.h"

namespace mindspore::dataset {

using namespace sporeling::data;

std::shared_ptr<Dataset> Generator(int64_t num_rows, const std::vector<std::string>& column_names,
                                   const std::function<Status(int64_t index, MSTensorVec* row)>& read_row,
                                   const SamplerArgument& sampler) {
  return sporeling::data::dataset("Generator", [&] {
    check(read_row != nullptr, "the function is null");
    const auto sample = [read = std::make_shared<std::function<Status(int64_t, MSTensorVec*)>>(read_row),
                         count = column_names.size()](int64_t index) {
      const std::string origin = sporeling::concat("row ", index);
      const auto make = [=] {
        MSTensorVec row;
        const Status status = (*read)(index, &row);
        expect(status.IsOk(), origin, ": ", status.GetErrDescription());
        expect(row.size() == count, origin, " has ", row.size(), " columns, not ", count);
        return take(row);
      };
      return Sample{make, origin};
    };
    return sampled({column_names, num_rows, sample}, sampler);
  });
}

}  // namespace mindspore::dataset
