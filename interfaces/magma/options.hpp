// Command lines in MAGMA's style, where a long option may have one dash.
#pragma once

#include <charconv>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "interfaces/magma/failure.hpp"

namespace felsic::magma {

template <class Number>
Number number_in(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !(number >= 0))
    throw Failure(MAGMA_ERR_ILLEGAL_VALUE, "'" + std::string(text) + "' must be a number that is 0 or more");
  return number;
}

class CommandLine {
 public:
  void on(const char* name, std::function<void(const std::string&)> take) {
    options_.push_back({name, true, std::move(take)});
  }

  template <class Number>
  void number(const char* name, Number& target) {
    on(name, [&](const std::string& text) { target = number_in<Number>(text); });
  }

  template <class Choice>
  void choice(const char* name, Choice& target, const std::map<std::string, Choice>& choices) {
    on(name, [=, &target](const std::string& text) {
      if (!choices.contains(text))
        throw Failure(MAGMA_ERR_NOT_SUPPORTED, "Felsic has no --" + std::string(name) + " " + text);
      target = choices.at(text);
    });
  }

  void flag(const char* name, const std::function<void()>& act) {
    options_.push_back({name, false, [=](const std::string&) { act(); }});
  }

  template <class Setting>
  void flag(const char* name, Setting& target, std::type_identity_t<Setting> value) {
    flag(name, [=, &target] { target = value; });
  }

  /// Returns the number of the first argument that is no option.
  int parse(int argc, char** argv) const;

 private:
  struct Option {
    const char* name;
    bool has_value;
    std::function<void(const std::string&)> take;
  };
  std::vector<Option> options_;
};

}  // namespace felsic::magma
