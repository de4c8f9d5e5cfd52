// The model file, as specified in docs/model-format.md.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/model.h"

namespace tabbyboost {

inline constexpr std::uint32_t kFormatVersion = 2;

std::string serialize(const Model& model);

/// A reading alone, in the same encoding, for pickles.
std::string serialize(const Reading& reading);
Reading deserialize_reading(std::string_view file);

bool starts_like_a_model(std::string_view bytes);

/// Throws std::invalid_argument if the bytes are not a whole, valid model of a known version.
Model deserialize(std::string_view file);

}  // namespace tabbyboost
