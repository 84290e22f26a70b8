// Snowflake Scripting: blocks, declarations and control flow.
#include "sql/grammar/fragments.h"
#include "sql/grammar/statements.h"
#include "sql/script.h"

namespace tarn::syntax {
namespace {

namespace script = ast::script;
using StepNode = decltype(script::Step::node);

constexpr std::size_t kLeastExceptionNumber = 20000;
constexpr std::size_t kMostExceptionNumber = 20999;

class BlockReader {
 public:
  explicit BlockReader(TokenCursor& in) : in_(in) {}

  script::Block read_block() {
    script::Block block;
    if (in_.accept("DECLARE")) {
      while (!in_.at("BEGIN")) block.declarations.push_back(terminated([&] { return read_declaration(); }));
    }
    in_.expect("BEGIN");
    block.steps = read_steps({"EXCEPTION", "END"});
    if (in_.accept("EXCEPTION")) {
      do {
        block.handlers.push_back(read_handler());
      } while (in_.at("WHEN"));
    }
    in_.expect("END");
    return block;
  }

 private:
  template <class Read>
  script::Step terminated(Read read) {
    const TokenCursor::Level level(in_);
    const std::uint32_t begin = in_.position();
    script::Step step{read()};
    step.span = in_.span_from(begin);
    in_.expect(";");
    return step;
  }

  script::Steps read_steps(Phrases ends) {
    script::Steps steps;
    while (!in_.at_any(ends)) {
      if (in_.at(TokenKind::End) || in_.at_any({"END", "ELSE", "ELSEIF", "WHEN", "EXCEPTION", "UNTIL"}))
        in_.fail(std::string("a statement or ") + std::string(*std::prev(ends.end())));
      steps.push_back(terminated([&] { return read_step(); }));
    }
    return steps;
  }

  StepNode read_step() {
    if (in_.ahead().at(": =")) return read_assignment();
    if (at_block(in_)) return read_block();
    if (in_.accept("LET")) return read_declaration();
    if (in_.accept("IF")) return read_if();
    if (in_.accept("CASE")) return read_case();
    if (in_.accept("FOR")) return read_for();
    if (in_.at_any({"WHILE", "REPEAT", "LOOP"})) return read_loop();
    if (in_.at_any({"BREAK", "EXIT", "CONTINUE", "ITERATE"})) return read_jump();
    if (in_.accept("RETURN")) return read_return();
    if (in_.accept("RAISE")) return script::Raise{accept_name()};
    if (in_.accept("OPEN")) return script::Open{read_identifier(in_), accept_using_fragments(in_)};
    if (in_.accept("FETCH")) return read_fetch();
    if (in_.accept("CLOSE")) return script::Close{read_identifier(in_)};
    if (in_.accept("NULL")) return script::Nothing();
    if (at_telemetry()) return read_telemetry();
    return read_sql_step(in_);
  }

  bool at_telemetry() const {
    return in_.at_any({"SYSTEM$LOG", "SYSTEM$LOG_TRACE", "SYSTEM$LOG_DEBUG", "SYSTEM$LOG_INFO", "SYSTEM$LOG_WARN",
                       "SYSTEM$LOG_ERROR", "SYSTEM$LOG_FATAL", "SYSTEM$ADD_EVENT", "SYSTEM$SET_SPAN_ATTRIBUTES"});
  }

  // There is no event table, and so nothing to record, as at Snowflake's default levels.
  script::Nothing read_telemetry() {
    read_expression_fragment(in_);
    return {};
  }

  Identifier accept_name() { return in_.at_statement_end() ? Identifier() : read_identifier(in_); }
  bool accept_initializer() { return in_.accept_any({"DEFAULT", ": ="}); }

  script::Assign read_assignment() {
    Identifier name = read_any_identifier(in_);
    in_.expect(": =");
    return {std::move(name), read_value_source(in_)};
  }

  StepNode read_declaration() {
    Identifier name = read_identifier(in_);
    in_.refuse_any({"PROCEDURE"}, "a nested");
    if (in_.accept("CURSOR")) return read_cursor(std::move(name));
    if (in_.accept("EXCEPTION")) return read_exception(std::move(name));
    if (in_.accept("RESULTSET")) {
      script::DeclareResultSet declared{std::move(name)};
      if (accept_initializer()) declared.statement = read_enclosed_sql(in_);
      return declared;
    }
    script::DeclareVariable declared{std::move(name)};
    if (!in_.at_any({"DEFAULT", ": ="})) declared.type = read_type(in_);
    if (accept_initializer()) declared.value = read_value_source(in_);
    return declared;
  }

  script::DeclareCursor read_cursor(Identifier name) {
    in_.expect("FOR");
    script::DeclareCursor cursor{std::move(name)};
    if (at_identifier(in_) && in_.ahead().at(";")) {
      cursor.result_set = read_identifier(in_);
    } else {
      cursor.query = read_sql_step(in_);
    }
    return cursor;
  }

  script::DeclareException read_exception(Identifier name) {
    script::DeclareException declared{std::move(name)};
    if (!in_.accept("(")) return declared;
    if (!in_.accept("-")) in_.fail("a number from -20999 to -20000");
    declared.code = -static_cast<int>(
        read_whole_number(in_, "exception number, after its minus,", kLeastExceptionNumber, kMostExceptionNumber));
    in_.expect(",");
    if (!in_.at(TokenKind::String)) in_.fail("a message in single quotes");
    declared.message = read_string(in_);
    in_.expect(")");
    return declared;
  }

  script::Handler read_handler() {
    in_.expect("WHEN");
    script::Handler handler;
    if (!in_.accept("OTHER")) {
      do {
        handler.names.push_back(read_identifier(in_));
      } while (in_.accept("OR"));
    }
    handler.continues = in_.accept("CONTINUE");
    if (!handler.continues) in_.accept("EXIT");
    in_.expect("THEN");
    handler.steps = read_steps({"WHEN", "END"});
    return handler;
  }

  void read_branches(script::Choice& choice, std::string_view word) {
    do {
      script::Fragment condition = read_expression_fragment(in_, {"THEN"});
      in_.expect("THEN");
      choice.branches.push_back({std::move(condition), read_steps({word, "ELSE", "END"})});
    } while (in_.accept(word));
    if (in_.accept("ELSE")) choice.otherwise = read_steps({"END"});
    in_.expect("END");
  }

  // Snowflake asks for them.
  void require_parenthesis() const {
    if (!in_.at("(")) in_.fail("'(' around the condition");
  }

  script::Choice read_if() {
    script::Choice choice;
    require_parenthesis();
    read_branches(choice, "ELSEIF");
    in_.expect("IF");
    return choice;
  }

  script::Choice read_case() {
    script::Choice choice;
    if (!in_.at("WHEN")) choice.subject = read_expression_fragment(in_, {"WHEN"});
    in_.expect("WHEN");
    read_branches(choice, "WHEN");
    in_.accept("CASE");
    return choice;
  }

  script::Steps read_loop_steps(std::string_view end) {
    ++open_loops_;
    script::Steps steps = read_steps({end});
    --open_loops_;
    in_.expect(end);
    return steps;
  }

  // DO ... END `word`, or LOOP ... END LOOP.
  script::LoopBody read_loop_body(std::string_view word) {
    if (!in_.at_any({"DO", "LOOP"})) in_.fail("DO or LOOP");
    in_.advance();
    script::Steps steps = read_loop_steps("END");
    if (!in_.accept_any({word, "LOOP"})) in_.fail(word);
    return {std::move(steps), accept_name()};
  }

  script::Loop read_loop() {
    script::Loop loop;
    if (in_.accept("REPEAT")) {
      loop.body.steps = read_loop_steps("UNTIL");
      require_parenthesis();
      loop.until_condition = read_expression_fragment(in_, {"END"});
      in_.expect("END REPEAT");
      loop.body.label = accept_name();
      return loop;
    }
    if (in_.accept("WHILE")) {
      require_parenthesis();
      loop.while_condition = read_expression_fragment(in_, {"DO", "LOOP"});
    }
    loop.body = read_loop_body(loop.while_condition ? "WHILE" : "LOOP");
    return loop;
  }

  bool counts_ahead() const {
    TokenCursor probe = in_;
    for (int depth = 0; !probe.at_statement_end() && (depth > 0 || !probe.at_any({"TO", "DO", "LOOP"}));
         probe = probe.ahead())
      depth += probe.at("(") ? 1 : probe.at(")") ? -1 : 0;
    return probe.at("TO");
  }

  StepNode read_for() {
    Identifier name = read_identifier(in_);
    in_.expect("IN");
    if (counts_ahead()) {
      script::CountingLoop loop{std::move(name), in_.accept("REVERSE")};
      loop.first = read_expression_fragment(in_, {"TO"});
      in_.expect("TO");
      loop.last = read_expression_fragment(in_, {"DO", "LOOP"});
      loop.body = read_loop_body("FOR");
      return loop;
    }
    script::RowLoop loop{std::move(name)};
    if (in_.at("(")) {
      loop.query = read_enclosed_sql(in_);
    } else {
      loop.source = read_identifier(in_);
    }
    loop.body = read_loop_body("FOR");
    return loop;
  }

  script::Jump read_jump() {
    if (open_loops_ == 0) throw syntax_error(std::string(in_.token().text) + " is outside a loop", in_.span());
    const bool leaves = in_.at_any({"BREAK", "EXIT"});
    in_.advance();
    return {leaves, accept_name()};
  }

  script::Return read_return() {
    if (in_.at_statement_end()) return {};
    if (!in_.accept("TABLE (")) return {read_value_source(in_)};
    const bool is_cursor = in_.accept("RESULTSET_FROM_CURSOR (");
    script::Return table{.table = read_variable_name(in_)};
    in_.expect(is_cursor ? ") )" : ")");
    return table;
  }

  script::Fetch read_fetch() {
    Identifier cursor = read_identifier(in_);
    in_.expect("INTO");
    return {std::move(cursor), read_list(in_, read_variable_name)};
  }

  TokenCursor& in_;
  int open_loops_ = 0;
};

}  // namespace

bool at_block(const TokenCursor& in) {
  return in.at("DECLARE") || (in.at("BEGIN") && !begins_transaction(in.token(), in.rest()));
}

std::shared_ptr<const ast::script::Block> read_block(TokenCursor& in) {
  return std::make_shared<script::Block>(BlockReader(in).read_block());
}

}  // namespace tarn::syntax
