// fmt's compiled part, built from its headers. Distributions ship it only as a shared library, and its
// header-only mode would compile the formatter again in every file.
#include <fmt/format-inl.h>

static_assert(FMT_VERSION >= 90000, "Kiln needs fmt 9 or later");

// The templates that <fmt/format.h> uses and does not define.
namespace fmt::detail {
template auto thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto decimal_point_impl<char>(locale_ref) -> char;
template auto dragonbox::to_decimal(float) noexcept -> dragonbox::decimal_fp<float>;
template auto dragonbox::to_decimal(double) noexcept -> dragonbox::decimal_fp<double>;
}  // namespace fmt::detail
