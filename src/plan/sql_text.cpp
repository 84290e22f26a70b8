#include "plan/sql_text.h"

#include <fmt/format.h>

#include "base/text.h"

namespace tarn::plan {
namespace {

std::string bound_sql(const FrameBound& bound, const OffsetSql& offset_sql) {
  switch (bound.kind) {
    case FrameBound::Kind::UnboundedPreceding: return "UNBOUNDED PRECEDING";
    case FrameBound::Kind::Preceding: return offset_sql(bound.offset) + " PRECEDING";
    case FrameBound::Kind::CurrentRow: return "CURRENT ROW";
    case FrameBound::Kind::Following: return offset_sql(bound.offset) + " FOLLOWING";
    case FrameBound::Kind::UnboundedFollowing: return "UNBOUNDED FOLLOWING";
  }
  std::unreachable();
}

// An engine nests a chain of set operations, and recurses through it.
std::string balanced(std::span<const std::string> operands, std::string_view op) {
  if (operands.size() == 1) return operands[0];
  const std::size_t half = operands.size() / 2;
  return fmt::format("({}) {} ({})", balanced(operands.first(half), op), op, balanced(operands.subspan(half), op));
}

}  // namespace

std::string_view comparison_sql(Comparison op) {
  constexpr std::array<std::string_view, 8> kOperators = {
      "=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"};
  return kOperators[static_cast<std::size_t>(op)];
}

std::string fill_template(std::string_view text, const std::vector<std::string>& args) {
  std::string filled;
  for (std::size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
    filled += text.substr(0, open);
    filled += text[open + 1] == '*' ? join(args, ", ") : args.at(static_cast<std::size_t>(text[open + 1] - '0'));
    text.remove_prefix(open + 3);
  }
  return filled += text;
}

std::string_view order_sql(SortOrder order) {
  if (order.descending) return order.nulls_first ? " DESC NULLS FIRST" : " DESC NULLS LAST";
  return order.nulls_first ? " ASC NULLS FIRST" : " ASC NULLS LAST";
}

std::string logic_sql(Logic::Op op, const std::vector<std::string>& args) {
  switch (op) {
    case Logic::Op::And: return fmt::format("({})", join(args, " AND "));
    case Logic::Op::Or: return fmt::format("({})", join(args, " OR "));
    case Logic::Op::Not: return fmt::format("(NOT {})", args[0]);
    case Logic::Op::IsNull: return fmt::format("({} IS NULL)", args[0]);
    case Logic::Op::In: return fmt::format("({} IN ({}))", args[0], join({args.begin() + 1, args.end()}, ", "));
    case Logic::Op::Case: {
      std::string text = "CASE";
      for (std::size_t i = 0; i + 1 < args.size(); i += 2)
        text += fmt::format(" WHEN {} THEN {}", args[i], args[i + 1]);
      return args.size() == 1 ? args[0] : fmt::format("{} ELSE {} END", text, args.back());
    }
  }
  std::unreachable();
}

std::string set_operation_sql(SetOperation::Op op, const std::vector<std::string>& operands) {
  switch (op) {
    case SetOperation::Op::Union: return balanced(operands, "UNION");
    case SetOperation::Op::UnionAll: return balanced(operands, "UNION ALL");
    case SetOperation::Op::Intersect: return balanced(operands, "INTERSECT");
    case SetOperation::Op::Except:
      return fmt::format("({}) EXCEPT ({})", operands[0], balanced(std::span(operands).subspan(1), "UNION ALL"));
  }
  std::unreachable();
}

std::string frame_sql(const Frame& frame, const OffsetSql& offset_sql) {
  return fmt::format(" {} BETWEEN {} AND {}", frame.is_range ? "RANGE" : "ROWS", bound_sql(frame.start, offset_sql),
                     bound_sql(frame.end, offset_sql));
}

std::string group_by_sql(const std::vector<std::string>& groups, const std::vector<std::vector<std::size_t>>& sets) {
  if (sets.empty()) return groups.empty() ? " GROUP BY ()" : " GROUP BY " + join(groups, ", ");
  std::vector<std::string> lists;
  for (const std::vector<std::size_t>& positions : sets) {
    std::vector<std::string> members;
    members.reserve(positions.size());
    for (const std::size_t position : positions) members.push_back(groups[position]);
    lists.push_back(fmt::format("({})", join(members, ", ")));
  }
  return fmt::format(" GROUP BY GROUPING SETS ({})", join(lists, ", "));
}

bool only_widens(const SqlType& from, const SqlType& to) {
  if (from.is_semi_structured()) return to.is(TypeId::Variant) || (from.id == to.id && to.structure == nullptr);
  if (from.id != to.id) return false;
  if (from.is(TypeId::Number)) return from.scale == to.scale && from.precision <= to.precision;
  return from.scale <= to.scale && from.length <= to.length;
}

}  // namespace tarn::plan
