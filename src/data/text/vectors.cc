#include "data/text/lines.h"
#include "include/dataset/text.h"

namespace mindspore::dataset {

using namespace sporeling::data;
using sporeling::DType;
using sporeling::Tensor;

namespace {

Strings fields_of(std::string_view line) {
  Strings fields;
  for (size_t at = 0; (at = line.find_first_not_of(" \t", at)) != line.npos; at += fields.back().size())
    fields.emplace_back(line.substr(at, line.find_first_of(" \t", at) - at));
  return fields;
}

}  // namespace

Status Vectors::BuildFromFile(std::shared_ptr<Vectors>* vectors, const std::string& path, int32_t max_vectors) {
  return status_of([&] {
    check(max_vectors >= 0, "the number of vectors is negative");
    const auto made = std::make_shared<Vectors>();
    int64_t number = 0;
    for (const std::string& line : read_lines(path)) {
      const Strings fields = fields_of(line);
      const bool is_header =
          ++number == 1 && fields.size() == 2 && line.find_first_not_of("0123456789 \t") == line.npos;
      if (fields.empty() || is_header) continue;
      naming(sporeling::concat("line ", number, " of '", path, "'"), [&] {
        std::vector<float> values;
        for (size_t i = 1; i < fields.size(); ++i)
          values.push_back(parse_number(fields[i], DType::kF32).elements<float>()[0]);
        if (made->dim_ == 0) made->dim_ = static_cast<int32_t>(values.size());
        expect(!values.empty(), "it has no numbers");
        expect(std::ssize(values) == made->dim_, "it has ", values.size(), " numbers, not ", made->dim_);
        made->vectors_.emplace(fields[0], std::move(values));
      });
      if (std::ssize(made->vectors_) == max_vectors) break;
    }
    expect(made->dim_ > 0, "'", path, "' has no vectors");
    non_null(vectors, "the output") = made;
  });
}

std::vector<float> Vectors::Lookup(const std::string& token, const std::vector<float>& unk_init,
                                   bool lower_case_backup) const {
  auto found = vectors_.find(token);
  if (found == vectors_.end() && lower_case_backup) found = vectors_.find(lower_cased(token));
  if (found != vectors_.end()) return found->second;
  return unk_init.empty() ? std::vector<float>(dim_) : unk_init;
}

text::ToVectors::ToVectors(const std::shared_ptr<Vectors>& vectors, const std::vector<float>& unk_init,
                           bool lower_case_backup)
    : TensorTransform(transform("ToVectors", [&] {
        const int64_t size = non_null(vectors.get(), "the table of vectors").Dim();
        check(unk_init.empty() || std::ssize(unk_init) == size, "the unknown word's vector must have ", size,
              " numbers");
        return on_columns([=](const Tensor& words) {
          std::vector<float> all;
          for (const std::string& word : strings_of(words))
            std::ranges::copy(vectors->Lookup(word, unk_init, lower_case_backup), std::back_inserter(all));
          return tensor_of(DType::kF32,
                           words.count() == 1 ? sporeling::Shape{size} : sporeling::Shape{words.count(), size}, all);
        });
      })) {}

}  // namespace mindspore::dataset
