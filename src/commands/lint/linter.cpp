#include "commands/lint/linter.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "commands/lint/rules.h"
#include "plan/functions/function.h"
#include "plan/table_function_names.h"
#include "sql/lexer.h"
#include "sql/script.h"
#include "sql/secrets.h"

namespace tarn::lint {
namespace {

constexpr std::size_t kMostNestedBodies = 20;

Variables stand_ins_for_variables(std::string_view text) {
  Variables variables;
  for (syntax::Token token = syntax::first_token(text); token.kind != syntax::TokenKind::End;
       token = syntax::token_after(token, text)) {
    if (token.kind == syntax::TokenKind::Variable)
      variables[Identifier::unquoted(token.text.substr(1))] = {SqlType::text(), Value::of_bytes(kUnknownValue)};
  }
  return variables;
}

// Whether the error may only be for want of a variable's value.
bool is_about_variable(const SqlError& error, std::string_view text) {
  const SourceSpan span = error.span().value_or(SourceSpan());
  const std::string_view part = text.substr(std::min<std::size_t>(span.begin, text.size()), span.end - span.begin);
  return error.kind().code == 2128 ||
         (part.contains('$') && !part.contains("$$") && error.kind() != errors::kUnsupported);
}

bool has_sql_body(const ast::CreateFunction& function) {
  return !function.is_external && std::ranges::all_of(function.options, [](const Option& option) {
    return option.name != "LANGUAGE" || equals_ignoring_case(option.value.text, "SQL");
  });
}

class Linter {
 public:
  void check_script(std::string_view script) {
    for (const ScriptStatement& statement : split_script(script))
      check_text({statement.text, static_cast<std::size_t>(statement.text.data() - script.data())}, true);
    ++script_;
  }

  std::vector<Finding> finish() {
    for (auto& [name, finding] : unknown_calls_) {
      if (!created_functions_.contains(name)) findings_.insert(std::move(finding));
    }
    return {findings_.begin(), findings_.end()};
  }

 private:
  struct Piece {
    std::size_t place_of(std::size_t within) const { return offset + (is_verbatim ? within : 0); }

    std::string_view text;
    std::size_t offset = 0;
    bool is_verbatim = true;  // not if it is the value of a string with escapes
    std::size_t depth = 0;
  };

  void check_text(const Piece& piece, bool is_statement) {
    if (piece.depth > kMostNestedBodies) return;
    for (const std::string_view part : is_statement ? split_chain(piece.text) : std::vector{piece.text}) {
      const auto within = static_cast<std::size_t>(part.data() - piece.text.data());
      parse_and_check({part, piece.place_of(within), piece.is_verbatim, piece.depth}, is_statement);
    }
  }

  void parse_and_check(const Piece& piece, bool is_statement) {
    const Report report = [&](Finding::Kind kind, SourceSpan place, std::string message) {
      findings_.insert({script_, piece.place_of(place.begin), kind, std::move(message)});
    };
    const Variables variables = stand_ins_for_variables(piece.text);
    Binds binds{.may_be_missing = true};
    ParseNotes notes;
    const SessionContext context{variables, binds, errors::kMaxNesting, &notes};
    try {
      if (is_statement) {
        const ast::Statement statement = parse_statement(piece.text, context);
        check_statement(statement, report);
        check_bodies(statement, piece);
      } else {
        parse_expression(piece.text, context);
      }
    } catch (const SqlError& error) {
      if (!is_about_variable(error, piece.text))
        findings_.insert({script_, piece.place_of(error.span().value_or(SourceSpan()).begin), Finding::Kind::Refused,
                          without_secrets(error, piece.text).what()});
    }
    for (const Option& option : notes.options) check_option(option, report);
    for (const ParseNotes::Call& call : notes.calls) check_call(call, piece, report);
    for (const ParseNotes::Fragment& fragment : notes.fragments)
      check_text({fragment.text, piece.place_of(fragment.begin), piece.is_verbatim, piece.depth + 1},
                 fragment.is_statement);
  }

  void check_call(const ParseNotes::Call& call, const Piece& piece, const Report& report) {
    const std::vector<Identifier>& parts = call.name.parts;
    const bool is_qualified = parts.size() > 1;
    const std::string name = is_qualified && !call.gives_table ? call.name.sql() : call.name.last().text();
    if (call.gives_table ? plan::is_builtin_table_function(name)
                         : plan::FunctionRegistry::builtin().find(name) != nullptr)
      return check_builtin_call(call, report);
    const bool is_snowflakes =
        !is_qualified || parts[0].text() == "SNOWFLAKE" || parts[parts.size() - 2].text() == "INFORMATION_SCHEMA";
    if (!is_snowflakes) return;
    unknown_calls_.emplace_back(
        call.name.last(),
        Finding{script_, piece.place_of(call.span.begin), Finding::Kind::Refused,
                fmt::format("Unknown function {}: Tarn has none, and these files create none.", call.name.sql())});
  }

  void check_body(const std::string& body, const Piece& outer, bool is_statement) {
    if (trim_spaces(body).empty()) return;
    const std::size_t found = outer.text.rfind(body);
    const bool is_found = found != std::string_view::npos;
    check_text({body, outer.place_of(is_found ? found : 0), outer.is_verbatim && is_found, outer.depth + 1},
               is_statement);
  }

  void check_routine(const ast::CreateFunction& function, const Piece& piece) {
    created_functions_.insert(function.head.name.last());
    const std::string_view first = syntax::first_token(function.body).text;
    const bool is_query = equals_ignoring_case(first, "SELECT") || equals_ignoring_case(first, "WITH");
    if (has_sql_body(function))
      check_body(function.body, piece, is_query || function.head.kind == ObjectKind::Procedure);
  }

  // The SQL that a statement holds as text.
  void check_bodies(const ast::Statement& statement, const Piece& piece) {
    if (const auto* function = std::get_if<ast::CreateFunction>(&statement)) check_routine(*function, piece);
    if (const auto* call = std::get_if<ast::CallProcedure>(&statement); call != nullptr && call->anonymous)
      check_routine(*call->anonymous, piece);
    if (const auto* task = std::get_if<ast::CreateTask>(&statement)) {
      check_body(task->condition, piece, false);
      check_body(task->body, piece, true);
    }
    if (const auto* rename = std::get_if<ast::Rename>(&statement);
        rename != nullptr && rename->target.kind == ObjectKind::Function)
      created_functions_.insert(rename->new_name.last());
    if (const auto* pipe = std::get_if<ast::CreatePipe>(&statement)) check_body(pipe->copy, piece, true);
    const auto* immediate = std::get_if<ast::ExecuteImmediate>(&statement);
    if (const auto* text = immediate != nullptr ? std::get_if<ast::Literal>(&immediate->text->node) : nullptr)
      check_body(text->text, piece, true);
  }

  std::size_t script_ = 0;
  std::set<Finding> findings_;
  std::set<Identifier> created_functions_;
  std::vector<std::pair<Identifier, Finding>> unknown_calls_;
};

}  // namespace

std::vector<Finding> check_scripts(const std::vector<std::string>& scripts) {
  Linter linter;
  for (const std::string& script : scripts) linter.check_script(script);
  return linter.finish();
}

}  // namespace tarn::lint
