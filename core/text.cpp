#include "core/text.hpp"

namespace felsic::detail {

std::string text_from(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace felsic::detail
