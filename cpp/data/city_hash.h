// The hash by which CatBoost's models know their categories.
#pragma once

#include <cstdint>
#include <string_view>

namespace tabbyboost {

/// CityHash64 as its version 1.0 defined it (Pike and Alakuijala, 2011). Later versions differ.
std::uint64_t city_hash(std::string_view text);

}  // namespace tabbyboost
