#include "objective/spec.h"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

#include "data/parse_number.h"
#include "data/spelling.h"

namespace tabbyboost {

Spec::Spec(std::string_view spelling) : spelling_(spelling) {
  std::istringstream parts(spelling_);
  std::getline(parts, name_, ':');
  for (std::string part; std::getline(parts, part, ';');) {
    const std::size_t equals = part.find('=');
    std::string setting = part.substr(0, equals);
    if (equals == std::string::npos ||
        std::ranges::count(settings_, setting, &Setting::first) > 0) {
      refuse("must give each setting once, as in Name:setting=value;setting=value");
    }
    settings_.emplace_back(std::move(setting), part.substr(equals + 1));
  }
}

std::optional<std::string> Spec::take(std::string_view setting) {
  const auto found = std::ranges::find(settings_, setting, &Setting::first);
  if (found == settings_.end()) return {};
  std::string value = std::move(found->second);
  settings_.erase(found);
  return value;
}

std::string Spec::take_choice(std::string_view setting,
                              std::initializer_list<std::string_view> choices) {
  std::string chosen = take(setting).value_or(std::string(*choices.begin()));
  if (std::ranges::find(choices, chosen) != choices.end()) return chosen;
  std::string list;
  for (const std::string_view choice : choices) (list += list.empty() ? "" : ", ") += choice;
  refuse("needs " + std::string(setting) + " to be one of " + list);
}

double Spec::take_number(std::string_view setting, std::optional<double> fallback, double above,
                         double below) {
  const std::optional<std::string> text = take(setting);
  if (!text && fallback) return *fallback;
  const std::optional<double> number = parse_finite(text.value_or(""));
  if (number && *number > above && *number < below) return *number;
  refuse("needs the setting " + std::string(setting) + ", a number above " + spell(above) +
         (std::isinf(below) ? "" : " and below " + spell(below)));
}

void Spec::finish() const {
  if (!settings_.empty()) refuse("has no setting called " + settings_.begin()->first);
}

void Spec::refuse(const std::string& reason) const {
  throw std::invalid_argument("'" + spelling_ + "' " + reason);
}

}  // namespace tabbyboost
