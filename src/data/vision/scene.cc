#include "data/vision/scene.h"

namespace sporeling::data {

// A box's position along axis 0 (x) or 1 (y) is box[axis], and its extent box[axis + 2].

Scene::Scene(Image image, const Tensor& boxes) : image_(std::move(image)) {
  expect(boxes.dtype() == DType::kF32 && boxes.shape().rank() == 2 && boxes.shape()[1] >= 4,
         "boxes must be float32[N, 4 or more], not ", boxes.type());
  fields_ = boxes.shape()[1];
  for (int64_t i = 0; i < boxes.shape()[0]; ++i) {
    const std::span<float> box = boxes.elements<float>().subspan(i * fields_, fields_);
    // Whole pixels count, as an earlier resize may have left a box a hair too wide.
    const auto fits = [&](int axis, int64_t extent) {
      return box[axis] >= 0 && box[axis + 2] >= 0 && box[axis] + box[axis + 2] < static_cast<double>(extent + 1);
    };
    expect(fits(0, image_.width()) && fits(1, image_.height()), "box number ", i, " does not lie within ",
           image_.tensor().type());
    boxes_.emplace_back(box.begin(), box.end());
  }
}

Tensor Scene::boxes() const {
  Tensor result({DType::kF32, {std::ssize(boxes_), fields_}});
  auto to = result.elements<float>().begin();
  for (const std::vector<float>& box : boxes_) to = std::ranges::copy(box, to).out;
  return result;
}

std::vector<Rectangle> Scene::areas() const {
  std::vector<Rectangle> areas(boxes_.size());
  std::ranges::transform(boxes_, areas.begin(), [](const std::vector<float>& box) {
    const auto whole = [&](int field) { return static_cast<int64_t>(box[field]); };
    return Rectangle{whole(1), whole(0), {whole(3), whole(2)}};
  });
  return areas;
}

void Scene::move_boxes(const Rectangle& area) {
  for (const int axis : {0, 1}) {
    const auto origin = static_cast<float>(axis == 0 ? area.left : area.top);
    const auto extent = static_cast<float>(axis == 0 ? area.size.width : area.size.height);
    for (std::vector<float>& box : boxes_) {
      const float end = std::min(box[axis] + box[axis + 2] - origin, extent);
      box[axis] = std::max(box[axis] - origin, 0.0F);
      box[axis + 2] = end - box[axis];
    }
  }
  std::erase_if(boxes_, [](const std::vector<float>& box) { return box[2] < 0 || box[3] < 0; });
}

void Scene::pad(const Rectangle& area, BorderType border, const Colour& fill) {
  image_ = window(image_, area, border, fill);
  move_boxes(area);
}

void Scene::crop(const Rectangle& area) {
  image_ = data::crop(image_, area);
  move_boxes(area);
}

void Scene::resize(Size size, InterpolationMode mode) {
  const std::array scales = {static_cast<float>(size.width) / static_cast<float>(image_.width()),
                             static_cast<float>(size.height) / static_cast<float>(image_.height())};
  image_ = data::resize(image_, size, mode);
  for (std::vector<float>& box : boxes_) {
    for (int field = 0; field < 4; ++field) box[field] *= scales[field % 2];
  }
}

void Scene::flip(bool vertically) {
  image_ = data::flip(image_, vertically, !vertically);
  const int axis = vertically ? 1 : 0;
  const auto extent = static_cast<float>(vertically ? image_.height() : image_.width());
  for (std::vector<float>& box : boxes_) box[axis] = std::max(extent - box[axis] - box[axis + 2], 0.0F);
}

Step without_boxes(SceneChange change) {
  return on_images_drawing([change = std::move(change)](const Image& image, Random& random) {
    Scene scene(image);
    change(scene, random);
    return scene.image();
  });
}

Step with_boxes(SceneChange change) {
  return [change = std::move(change)](Row& row, Random& random) {
    expect_columns(row, 2);
    Scene scene(Image(row[0]), row[1]);
    change(scene, random);
    row = {scene.image().tensor(), scene.boxes()};
  };
}

}  // namespace sporeling::data
