#include "testing/bench/variant.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>
#include <string_view>

#include "core/require.hpp"

namespace felsic::bench {
namespace {

using detail::PanelKind;
using detail::require;

template <class Visit>
void for_each_field(detail::Tuning& tuning, const Visit& visit) {
  visit("lu_block", tuning.lu_block);
  visit("lu_blocks_ahead", tuning.lu_blocks_ahead);
  visit("lu_blocks_in_all", tuning.lu_blocks_in_all);
  visit("lu_least_block", tuning.lu_least_block);
  visit("lu_panel", tuning.lu_panel);
  visit("lookahead_columns", tuning.lookahead_columns);
  visit("lookahead_bytes", tuning.lookahead_bytes);
  visit("spared_multiprocessors", tuning.spared_multiprocessors);
  visit("update_bound_bytes", tuning.update_bound_bytes);
  visit("cholesky_block", tuning.cholesky_block);
  visit("mixed_cholesky_block", tuning.mixed_cholesky_block);
  visit("ldlt_block", tuning.ldlt_block);
  visit("cholesky_panel", tuning.cholesky_panel);
  visit("cholesky_column_work", tuning.cholesky_column_work);
  visit("qr_block", tuning.qr_block);
  visit("mixed_qr_block", tuning.mixed_qr_block);
  visit("qr_panel", tuning.qr_panel);
  visit("triangle_block", tuning.triangle_block);
  visit("triangle_columns", tuning.triangle_columns);
  visit("triangle_elements", tuning.triangle_elements);
  visit("triangle_bytes", tuning.triangle_bytes);
  visit("split_depth", tuning.split_depth);
  visit("factors_by_rows", tuning.factors_by_rows);
  visit("panel_kind", tuning.panel_kind);
  visit("early_starts", tuning.early_starts);
  visit("lower_square", tuning.lower_square);
  visit("front_order", tuning.front_order);
  visit("resident_order", tuning.resident_order);
  visit("front_pivots", tuning.front_pivots);
  visit("front_product", tuning.front_product);
  visit("front_workspace", tuning.front_workspace);
  visit("front_group", tuning.front_group);
  visit("update_panel", tuning.update_panel);
  visit("factor_tile", tuning.factor_tile);
  visit("subtree_entries", tuning.subtree_entries);
  visit("exact_residual_columns", tuning.exact_residual_columns);
  visit("mixed_from_order", tuning.mixed_from_order);
  visit("symmetric_residual_order", tuning.symmetric_residual_order);
  visit("mixed_cholesky_multiple", tuning.mixed_cholesky_multiple);
  visit("mixed_rows_per_rhs", tuning.mixed_rows_per_rhs);
}

/// The names of a type's values, in their order.
constexpr auto names(bool /*type*/) { return std::array{"false", "true"}; }
constexpr auto names(PanelKind /*type*/) { return std::array{"fastest", "portable", "column"}; }

template <class Named>
void parse(std::string_view text, Named& value) {
  constexpr auto known = names(Named{});
  const auto found = std::ranges::find(known, text);
  require(found != known.end(), "--tune: '{}' is not one of {}", text, fmt::join(known, ", "));
  value = static_cast<Named>(found - known.begin());
}

void parse(std::string_view text, Index& value) {
  if (text == "unlimited") {
    value = detail::unlimited;
    return;
  }
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  require(error == std::errc{} && end == text.data() + text.size() && value >= 0,
          "--tune: '{}' is neither a count nor 'unlimited'", text);
}

template <class Named>
std::string to_text(Named value) {
  return names(value).at(static_cast<std::size_t>(value));
}

std::string to_text(Index value) { return value == detail::unlimited ? "unlimited" : std::to_string(value); }

}  // namespace

detail::Tuning retuned(detail::Tuning tuning, const std::string& changes) {
  std::istringstream list(changes);
  for (std::string change; std::getline(list, change, ',');) {
    bool known = false;
    for_each_field(tuning, [&](const std::string& name, auto& field) {
      if (!change.starts_with(name + '=')) return;
      parse(std::string_view(change).substr(name.size() + 1), field);
      known = true;
    });
    require(known, "--tune: '{}' sets none of {}", change, describe(tuning));
  }
  require(std::min({tuning.lu_block, tuning.lu_blocks_in_all, tuning.lu_blocks_ahead, tuning.lu_least_block,
                    tuning.lu_panel, tuning.cholesky_block, tuning.mixed_cholesky_block,
                    tuning.cholesky_panel, tuning.qr_block, tuning.qr_panel, tuning.triangle_block,
                    tuning.split_depth, tuning.mixed_rows_per_rhs, tuning.mixed_qr_block,
                    tuning.mixed_cholesky_multiple, tuning.ldlt_block}) > 0,
          "--tune: '{}' sets a size to 0 that must be positive", changes);
  return tuning;
}

std::string describe(detail::Tuning tuning) {
  std::string text;
  for_each_field(tuning, [&](const char* name, auto field) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", name, to_text(field));
  });
  return text;
}

}  // namespace felsic::bench
