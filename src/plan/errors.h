// The errors of binding.
#pragma once

#include "base/error.h"
#include "base/identifier.h"
#include "plan/expr.h"

namespace tarn::errors {

inline constexpr ErrorKind kInvalidQuery{2001, "42601"};

SqlError invalid_identifier(std::string_view name, std::string_view advice = "");
SqlError ambiguous_column(std::string_view name);
SqlError duplicate_column(const Identifier& name, std::optional<SourceSpan> span = {});
SqlError not_grouped(std::string_view name);
SqlError invalid_argument_types(std::string_view function, const plan::Exprs& args);
SqlError incompatible_types(const SqlType& left, const SqlType& right);
SqlError not_constant(std::string_view what);
// An aggregate or window function where none may stand.
SqlError misplaced(std::string_view what, std::string_view place);
SqlError number_out_of_range(const SqlType& type);
SqlError several_rows();
SqlError duplicate_field_key(std::string_view key);

}  // namespace tarn::errors
