// Losses and metrics as CatBoost spells them: "Name" or "Name:setting=value;setting=value".
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tabbyboost {

/// Each setting is taken once. All errors are std::invalid_argument, and quote the spelling.
class Spec {
 public:
  using Setting = std::pair<std::string, std::string>;  ///< A name and its value.

  explicit Spec(std::string_view spelling);

  const std::string& name() const { return name_; }
  /// The settings that have not been taken yet, in their given order.
  const std::vector<Setting>& settings() const { return settings_; }

  std::optional<std::string> take(std::string_view setting);
  /// One of the choices, of which the first is the default.
  std::string take_choice(std::string_view setting,
                          std::initializer_list<std::string_view> choices);
  /// A number strictly between the bounds. With no `fallback`, it must be given.
  double take_number(std::string_view setting, std::optional<double> fallback, double above,
                     double below);
  /// Refuses the settings that nobody took.
  void finish() const;

  [[noreturn]] void refuse(const std::string& reason) const;

 private:
  std::string spelling_;
  std::string name_;
  std::vector<Setting> settings_;
};

}  // namespace tabbyboost
