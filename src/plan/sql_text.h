// The pieces of SQL that every engine spells alike. Their arguments are SQL already.
#pragma once

#include "plan/query.h"

namespace tarn::plan {

using OffsetSql = std::function<std::string(Decimal)>;

// See Native.
std::string fill_template(std::string_view text, const std::vector<std::string>& args);
std::string_view comparison_sql(Comparison op);
std::string logic_sql(Logic::Op op, const std::vector<std::string>& args);
std::string set_operation_sql(SetOperation::Op op, const std::vector<std::string>& operands);
// Each of these starts with a space.
std::string_view order_sql(SortOrder order);
std::string frame_sql(const Frame& frame, const OffsetSql& offset_sql);
std::string group_by_sql(const std::vector<std::string>& groups, const std::vector<std::vector<std::size_t>>& sets);

// Whether a cast leaves every value what it is, in the same physical form or a wider one.
bool only_widens(const SqlType& from, const SqlType& to);

}  // namespace tarn::plan
