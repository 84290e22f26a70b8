// Syntax trees back to Snowflake SQL that parses to the same tree.
#pragma once

#include <string>

#include "sql/ast_query.h"

namespace tarn {

std::string print_expression(const ast::Expr& expr);
std::string print_query(const ast::Query& query);
// As a string holds it, and so never in quotes.
std::string spell_stage_ref(const ast::StageRef& stage);
std::string print_stage_ref(const ast::StageRef& stage);
std::string print_string_literal(std::string_view text);

}  // namespace tarn
