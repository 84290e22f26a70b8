#include "sql/printer.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/binary_text.h"
#include "base/text.h"
#include "sql/keywords.h"
#include "sql/lexer.h"
#include "sql/operators.h"

namespace tarn {
namespace {

using syntax::Precedence;

// Not reserved, but read as syntax in some of the places where a name can stand.
constexpr auto kContextualWords = std::to_array<std::string_view>(
    {"CONNECT_BY_ROOT", "CUBE", "EXCEPT", "EXTRACT", "IDENTIFIER", "ROLLUP", "UNBOUNDED"});

std::string spell(const Identifier& name) {
  const bool is_keyword = syntax::reservation_of(name.text()) != syntax::Reservation::None ||
                          std::ranges::contains(kContextualWords, name.text());
  return is_keyword ? enclose(name.text(), '"') : name.sql();
}

const syntax::BinaryOperator& describe(ast::BinaryOp op) {
  return *std::ranges::find(syntax::kBinaryOperators, op, &syntax::BinaryOperator::op);
}

template <typename... Nodes>
bool is_one_of(const ast::Expr& expr) {
  return (std::holds_alternative<Nodes>(expr.node) || ...);
}

Precedence precedence_of(const ast::Expr& expr) {
  if (const auto* binary = std::get_if<ast::Binary>(&expr.node)) return describe(binary->op).precedence;
  if (const auto* chain = std::get_if<ast::Logical>(&expr.node))
    return chain->is_and ? Precedence::And : Precedence::Or;
  if (const auto* unary = std::get_if<ast::Unary>(&expr.node)) {
    return unary->op == ast::Unary::Op::Not ? Precedence::Not : Precedence::Sign;
  }
  const bool is_predicate = is_one_of<ast::IsNull, ast::Between, ast::InList, ast::Quantified, ast::Like>(expr);
  return is_predicate ? Precedence::Comparison : Precedence::Postfix;
}

// For the members of an enum, in their order.
template <typename Enum>
std::string_view choose(Enum value, std::initializer_list<std::string_view> spellings) {
  return spellings.begin()[std::to_underlying(value)];
}

// An expression in a place that takes no operator looser than `weakest` without parentheses.
struct Operand {
  const ast::ExprPtr& expr;
  Precedence weakest;
};

// Appends to one string, so that a deep tree is not copied at each level.
class Printer {
 public:
  std::string take() { return std::move(out_); }

  void write(const ast::Expr& expr) {
    std::visit([this](const auto& node) { write(node); }, expr.node);
  }

  void write(const ast::Query& query) {
    write_clause(query.recursive ? "WITH RECURSIVE " : "WITH ", query.with, " ");
    std::visit([this](const auto& body) { write(body); }, query.body);
    write_clause(" ORDER BY ", query.order_by);
    write_clause(" LIMIT ", query.limit);
    write_clause(query.limit ? " OFFSET " : " LIMIT NULL OFFSET ", query.offset);
  }

 private:
  template <typename... Parts>
  void write_all(const Parts&... parts) {
    (write(parts), ...);
  }

  template <typename Item, typename Write>
  void write_separated(const std::vector<Item>& items, std::string_view separator, Write write_item) {
    for (const Item& item : items) {
      if (&item != items.data()) write(separator);
      write_item(item);
    }
  }

  template <typename Item>
  void write(const std::vector<Item>& items) {
    write_separated(items, ", ", [this](const Item& item) { write(item); });
  }

  // These write nothing for an absent clause.
  template <typename Item>
  void write_clause(std::string_view before, const std::vector<Item>& items, std::string_view after = {}) {
    if (!items.empty()) write_all(before, items, after);
  }
  void write_clause(std::string_view before, const ast::ExprPtr& expr, std::string_view after = {}) {
    if (expr) write_all(before, expr, after);
  }

  void write(std::string_view text) { out_ += text; }
  void write(const Identifier& name) { write(spell(name)); }
  void write(const ObjectName& name) {
    write_separated(name.parts, ".", [this](const Identifier& part) { write(part); });
  }
  void write(const ast::ExprPtr& expr) { write(*expr); }
  void write(const ast::QueryPtr& query) { write_all("(", *query, ")"); }
  void write(const Operand& operand) {
    const bool enclosed = precedence_of(*operand.expr) < operand.weakest;
    write_all(enclosed ? "(" : "", operand.expr, enclosed ? ")" : "");
  }
  template <typename Value>
  void write(const std::pair<Value, Identifier>& aliased) {
    write_all(aliased.first, " AS ", aliased.second);
  }

  void write(const ast::TypeName& name) {
    if (name.follows_timestamp_mapping) return write(fmt::format("TIMESTAMP({})", name.type.scale));
    const bool takes_length = name.type.is(TypeId::Text) || name.type.is(TypeId::Binary);
    write(takes_length && !name.has_length ? name.type.name() : name.type.sql());
  }

  void write(const ast::Literal& literal) {
    switch (literal.kind) {
      case ast::Literal::Kind::Null: return write("NULL");
      case ast::Literal::Kind::Boolean:
      case ast::Literal::Kind::Number: return write(literal.text);
      case ast::Literal::Kind::String: return write(print_string_literal(literal.text));
      case ast::Literal::Kind::Binary: return write_all("X'", *format_binary(literal.text, BinaryFormat::Hex), "'");
    }
  }

  void write_qualifier(const ObjectName& qualifier) { write_all(qualifier, qualifier.empty() ? "" : "."); }
  void write(const ast::ColumnRef& column) { write(column.name); }
  void write(const ast::PositionRef& column) {
    write_qualifier(column.qualifier);
    write_all("$", std::to_string(column.position));
  }
  void write(const ast::Star& star) {
    write_qualifier(star.qualifier);
    write("*");
    if (star.ilike) write_all(" ILIKE ", print_string_literal(*star.ilike));
    write_clause(" EXCLUDE (", star.exclude, ")");
    write_clause(" REPLACE (", star.replace, ")");
    write_clause(" RENAME (", star.rename, ")");
  }

  // A sign under a sign is enclosed, since two minus signs would start a comment.
  void write(const ast::Unary& unary) {
    const Precedence weakest = unary.op == ast::Unary::Op::Not ? Precedence::Not : Precedence::Postfix;
    write_all(choose(unary.op, {"NOT ", "-", "+"}), Operand{unary.operand, weakest});
  }
  void write(const ast::Binary& binary) {
    const syntax::BinaryOperator& op = describe(binary.op);
    write_all(Operand{binary.left, op.precedence}, " ", op.spelling, " ",
              Operand{binary.right, syntax::tighter_than(op.precedence)});
  }
  void write(const ast::Logical& chain) {
    const Precedence weakest = chain.is_and ? Precedence::Not : Precedence::And;
    write_separated(chain.operands, chain.is_and ? " AND " : " OR ",
                    [&](const ast::ExprPtr& operand) { write(Operand{operand, weakest}); });
  }

  static Operand subject(const ast::ExprPtr& expr) { return {expr, Precedence::Comparison}; }
  static Operand term(const ast::ExprPtr& expr) { return {expr, Precedence::Additive}; }
  void write(const ast::IsNull& test) { write_all(subject(test.operand), " IS NULL"); }
  void write(const ast::Between& test) {
    write_all(subject(test.operand), " BETWEEN ", term(test.low), " AND ", term(test.high));
  }
  void write(const ast::InList& test) { write_all(subject(test.operand), " IN (", test.items, ")"); }
  void write(const ast::Quantified& test) {
    write_all(subject(test.operand), " ", describe(test.op).spelling, test.all ? " ALL " : " ANY ", test.query);
  }
  void write(const ast::Like& like) {
    write_all(subject(like.operand), choose(like.kind, {" LIKE ", " ILIKE ", " RLIKE "}));
    if (like.quantifier == ast::Like::Quantifier::One) {
      write(term(like.patterns.front()));
    } else {
      write_all(like.quantifier == ast::Like::Quantifier::Any ? "ANY (" : "ALL (", like.patterns, ")");
    }
    write_clause(" ESCAPE ", like.escape);
  }

  void write(const ast::Exists& exists) { write_all("EXISTS ", exists.query); }
  void write(const ast::Subquery& subquery) { write(subquery.query); }
  void write(const ast::Tuple& tuple) { write_all("(", tuple.items, ")"); }
  void write(const ast::Case& choice) {
    write("CASE");
    write_clause(" ", choice.operand);
    for (const auto& [condition, result] : choice.branches) write_all(" WHEN ", condition, " THEN ", result);
    write_clause(" ELSE ", choice.otherwise);
    write(" END");
  }
  void write(const ast::Cast& cast) {
    write_all(cast.is_try ? "TRY_CAST(" : "CAST(", cast.operand, " AS ", cast.type, ")");
  }
  void write(const ast::Subscript& step) { write_all(Operand{step.operand, Precedence::Postfix}, "[", step.key, "]"); }
  void write(const ast::BoundValue& /*value*/) { write("?"); }
  void write(const ast::Lambda& lambda) {
    std::string_view separator = "(";
    for (const auto& [name, type] : lambda.parameters) {
      write_all(std::exchange(separator, ", "), name);
      if (type) write_all(" ", *type);
    }
    write_all(") -> ", lambda.body);
  }
  void write(const ast::Interval& interval) { write_all("INTERVAL ", print_string_literal(interval.text)); }
  void write(const ast::StageRef& stage) { write(print_stage_ref(stage)); }

  void write(const ast::OrderItem& item) {
    write_all(item.expr, item.descending ? " DESC" : "");
    if (item.nulls_first) write(*item.nulls_first ? " NULLS FIRST" : " NULLS LAST");
  }
  void write(const ast::FrameBound& bound) {
    if (bound.offset) write(term(bound.offset));
    write(
        choose(bound.kind, {"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING", "UNBOUNDED FOLLOWING"}));
  }
  void write(const ast::Window& window) {
    write_clause("PARTITION BY ", window.partition_by, !window.order_by.empty() || window.frame ? " " : "");
    write_clause("ORDER BY ", window.order_by, window.frame ? " " : "");
    if (const std::optional<ast::Frame>& frame = window.frame) {
      write_all(frame->is_range ? "RANGE" : "ROWS", " BETWEEN ", frame->start, " AND ", frame->end);
    }
  }
  void write(const ast::Argument& argument) {
    if (!argument.name.empty()) write_all(Identifier::quoted(argument.name).sql(), " => ");
    write(argument.value);
  }

  // Unquoted, POSITION takes only the arguments of its own syntax.
  static bool fits_position_syntax(const ast::Call& call) {
    const auto is_plain = [](const ast::Argument& argument) {
      return argument.name.empty() && !is_one_of<ast::Star, ast::StageRef>(*argument.value);
    };
    return !call.arguments.empty() && std::ranges::all_of(call.arguments, is_plain) &&
           precedence_of(*call.arguments.front().value) >= Precedence::Additive && !call.distinct &&
           call.within_group.empty() && !call.ignore_nulls && !call.over;
  }
  void write_function_name(const ast::Call& call) {
    const Identifier& last = call.name.last();
    if (call.name.parts.size() > 1) return write(call.name);
    if (last.text() == "POSITION" && !fits_position_syntax(call)) return write("\"POSITION\"");
    write(syntax::is_keyword_function(last.text()) ? last.sql() : spell(last));
  }
  void write(const ast::Call& call) {
    write_function_name(call);
    write_all(call.distinct ? "(DISTINCT " : "(", call.arguments, ")");
    write_clause(" WITHIN GROUP (ORDER BY ", call.within_group, ")");
    if (call.from_last) write(" FROM LAST");
    if (call.ignore_nulls) {
      write(" IGNORE NULLS");
    } else if (call.from_last && !call.over) {
      write(" RESPECT NULLS");  // or LAST would be read as a table
    }
    if (call.over) write_all(" OVER (", *call.over, ")");
  }

  void write(const OptionValue& value) {
    switch (value.kind) {
      case OptionValue::Kind::String: return write(print_string_literal(value.text));
      case OptionValue::Kind::Number: return write(value.text);
      case OptionValue::Kind::Name: return write(value.name.sql());
      case OptionValue::Kind::List: return write_all("(", value.list, ")");
      case OptionValue::Kind::Group: return write_options(value.group, " = ");
    }
  }
  void write_options(const Options& options, std::string_view assignment) {
    write("(");
    write_separated(options, ", ", [&](const Option& option) { write_all(option.name, assignment, option.value); });
    write(")");
  }

  void write(const ast::NamedTable& table) {
    write(table.name);
    if (table.at.value) write_all(table.is_before ? " BEFORE(" : " AT(", table.at.name, " => ", table.at.value, ")");
  }
  void write(const ast::DerivedTable& table) { write_all(table.lateral ? "LATERAL " : "", table.query); }
  void write(const ast::StagedFiles& files) {
    write(files.stage);
    if (files.options.empty()) return;
    write(" ");
    write_options(files.options, " => ");
  }
  void write(const ast::TableFunction& function) {
    const std::vector<ast::Argument>& arguments = function.arguments;
    const bool is_directory = function.name.sql() == "DIRECTORY" && arguments.size() == 1 &&
                              arguments[0].name.empty() && is_one_of<ast::StageRef>(*arguments[0].value);
    if (is_directory) return write_all("DIRECTORY(", arguments, ")");
    write_all("TABLE(", function.name, "(", arguments, ")");
    if (function.over) write_all(" OVER (", *function.over, ")");
    write_all(")");
  }
  void write(const ast::Join& join) {
    write_table(*join.left, false);
    write_all(join.natural ? " NATURAL " : " ",
              join.match_condition ? "ASOF" : choose(join.kind, {"CROSS", "INNER", "LEFT", "RIGHT", "FULL"}), " JOIN ");
    write_table(*join.right, true);
    write_clause(" MATCH_CONDITION (", join.match_condition, ")");
    write_clause(" ON ", join.on);
    write_clause(" USING (", join.using_columns, ")");
  }
  void write(const ast::Sample& sample) {
    write_table(*sample.table, true);
    write_all(sample.by_block ? " SAMPLE BLOCK (" : " SAMPLE (", sample.size, sample.counts_rows ? " ROWS)" : ")");
    write_clause(" SEED (", sample.seed, ")");
  }
  void write(const ast::Labeled& item) {
    write(item.expr);
    if (!item.label.empty()) write_all(" AS ", item.label);
  }
  void write(const ast::Pivot& pivot) {
    write_table(*pivot.table, true);
    write_all(" PIVOT (", pivot.aggregate, " FOR ", pivot.column, " IN (", pivot.values);
    if (pivot.values.empty() && !pivot.query) write("ANY");
    write_clause(" ORDER BY ", pivot.any_order);
    if (pivot.query) write(*pivot.query);
    write(")");
    write_clause(" DEFAULT ON NULL (", pivot.default_on_null, ")");
    write(")");
  }
  void write(const ast::Unpivot& unpivot) {
    write_table(*unpivot.table, true);
    write_all(unpivot.include_nulls ? " UNPIVOT INCLUDE NULLS (" : " UNPIVOT (", unpivot.value_column, " FOR ",
              unpivot.name_column, " IN (", unpivot.columns, "))");
  }
  void write_table(const ast::TableRef& table, bool is_operand) {
    const bool enclosed = std::holds_alternative<ast::Join>(table.node) && (is_operand || !table.alias.empty());
    write(enclosed ? "(" : "");
    std::visit([this](const auto& node) { write(node); }, table.node);
    write(enclosed ? ")" : "");
    if (!table.alias.empty()) write_all(" AS ", table.alias);
    write_clause(" (", table.column_aliases, ")");
  }

  void write(const ast::SelectItem& item) {
    write(item.expr);
    if (!item.alias.empty()) write_all(" AS ", item.alias);
  }
  void write_rows(const std::vector<ast::Exprs>& rows) {
    write_separated(rows, ", ", [this](const ast::Exprs& row) { write_all("(", row, ")"); });
  }
  void write(const ast::Grouping& grouping) {
    if (grouping.kind == ast::Grouping::Kind::Plain) return write(grouping.sets.front());
    write(choose(grouping.kind, {"", "ROLLUP (", "CUBE (", "GROUPING SETS ("}));
    write_rows(grouping.sets);
    write(")");
  }
  void write(const ast::Select& select) {
    write_all(select.distinct ? "SELECT DISTINCT " : "SELECT ", select.items);
    if (select.from) {
      write(" FROM ");
      write_table(*select.from, false);
    }
    write_clause(" WHERE ", select.where);
    write(select.group_by_all ? " GROUP BY ALL" : "");
    write_clause(" GROUP BY ", select.group_by);
    write_clause(" HAVING ", select.having);
    write_clause(" QUALIFY ", select.qualify);
  }
  void write(const ast::Values& values) {
    write("VALUES ");
    write_rows(values.rows);
  }
  void write(const ast::SetOperation& operation) {
    const std::string separator =
        fmt::format(" {}{} ", choose(operation.op, {"UNION", "UNION ALL", "INTERSECT", "EXCEPT"}),
                    operation.by_name ? " BY NAME" : "");
    write_separated(operation.operands, separator, [this](const ast::QueryPtr& operand) { write(operand); });
  }
  void write(const ast::NestedQuery& nested) { write(nested.query); }
  void write(const ast::CommonTable& table) {
    write(table.name);
    write_clause(" (", table.columns, ")");
    write_all(" AS ", table.query);
  }

  std::string out_;
};

template <typename Tree>
std::string print(const Tree& tree) {
  Printer printer;
  printer.write(tree);
  return printer.take();
}

std::string spell_stage_name(const ast::StageRef& stage) {
  if (stage.kind == ast::StageRef::Kind::User) return "~";
  std::string name = stage.name.sql();
  if (stage.kind == ast::StageRef::Kind::Table) name.insert(name.size() - stage.name.last().sql().size(), "%");
  return name;
}

}  // namespace

std::string print_expression(const ast::Expr& expr) { return print(expr); }

std::string print_query(const ast::Query& query) { return print(query); }

std::string spell_stage_ref(const ast::StageRef& stage) {
  return "@" + spell_stage_name(stage) + (stage.path.empty() ? "" : "/") + stage.path;
}

std::string print_stage_ref(const ast::StageRef& stage) {
  const std::string bare = spell_stage_ref(stage);
  return syntax::first_token(bare).text.size() == bare.size() ? bare : print_string_literal(bare);
}

std::string print_string_literal(std::string_view text) {
  std::string literal = "'";
  for (const char c : text) {
    switch (c) {
      case '\'': literal += "''"; break;
      case '\\': literal += "\\\\"; break;
      case '\n': literal += "\\n"; break;
      case '\r': literal += "\\r"; break;
      case '\t': literal += "\\t"; break;
      default:
        if (static_cast<unsigned char>(c) < 0x20) {
          literal += fmt::format("\\x{:02x}", static_cast<int>(c));
        } else {
          literal += c;
        }
    }
  }
  return literal + "'";
}

}  // namespace tarn
