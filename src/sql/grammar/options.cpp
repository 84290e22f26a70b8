// NAME = value options. Which names and values a statement takes is for its command to say.
#include <algorithm>

#include "base/text.h"
#include "sql/grammar/rules.h"
#include "sql/grammar/variables.h"
#include "sql/session_context.h"

namespace tarn::syntax {
namespace {

using Kind = OptionValue::Kind;

OptionValue read_value(TokenCursor& in);

bool same_value(const OptionValue& left, const OptionValue& right) {
  const auto same_option = [](const Option& a, const Option& b) {
    return a.name == b.name && same_value(a.value, b.value);
  };
  return left.text == right.text && std::ranges::equal(left.list, right.list, same_value) &&
         std::ranges::equal(left.group, right.group, same_option);
}

OptionValue read_number(TokenCursor& in) {
  const bool negative = in.accept("-");
  if (!negative) in.accept("+");
  if (!in.at(TokenKind::Number) && !in.at(TokenKind::HexNumber)) in.fail("a value");
  const std::string number = (negative ? "-" : "") + std::string(in.advance().text);
  return in.accept("MB") ? OptionValue{.text = number + "MB"} : OptionValue{.kind = Kind::Number, .text = number};
}

OptionValue read_name_value(TokenCursor& in) {
  OptionValue value{.kind = Kind::Name, .name = in.at("IDENTIFIER (") ? read_object_name(in) : read_dotted_name(in)};
  std::vector<std::string> parts;
  parts.reserve(value.name.parts.size());
  for (const Identifier& part : value.name.parts) parts.push_back(part.text());
  value.text = join(parts, ".");
  return value;
}

// A list has a comma or its end after the first word, and a group has anything else.
bool at_group(const TokenCursor& in) {
  return in.ahead().at(TokenKind::Word) && !in.ahead(2).at_any({",", ")", ".", "("});
}

OptionValue read_list_or_group(TokenCursor& in) {
  if (in.accept("( )")) return {.kind = Kind::List};
  if (!at_group(in)) return {.kind = Kind::List, .list = read_enclosed_list(in, read_value)};
  in.expect("(");
  OptionValue value{.kind = Kind::Group, .group = read_options(in)};
  in.expect(")");
  return value;
}

OptionValue read_value(TokenCursor& in) {
  if (in.at(TokenKind::String) || at_session_value(in)) return {.kind = Kind::String, .text = read_string(in)};
  if (at_any_identifier(in)) return read_name_value(in);
  if (in.at("(")) return read_list_or_group(in);
  if (in.at(TokenKind::FileUrl)) in.fail("a URL in single quotes");
  return read_number(in);
}

Option read_option_name(TokenCursor& in) {
  refuse_governance(in);
  if (!in.at(TokenKind::Word)) in.fail("the name of an option");
  const SourceSpan span = in.span();
  return {.name = read_any_identifier(in).text(), .span = span};
}

Option read_option(TokenCursor& in, std::string_view assignment) {
  Option option = read_option_name(in);
  if (option.name != "COMMENT" || !in.at(TokenKind::String)) in.expect(assignment);
  option.value = read_value(in);
  option.span = in.span_from(option.span.begin);
  if (ParseNotes* notes = in.notes()) notes->options.push_back(option);
  return option;
}

}  // namespace

void OptionList::add(Option option) {
  const auto [entry, is_new] = index_by_name_.try_emplace(option.name, options_.size());
  if (is_new) {
    options_.push_back(std::move(option));
  } else if (!same_value(options_[entry->second].value, option.value)) {
    throw conflicting_option(option.name, option.span);
  }
}

void OptionList::read_next(TokenCursor& in) {
  if (in.accept_any({"WITH", "COPY GRANTS"})) return;
  add(read_option(in, "="));
  in.accept(",");
}

Option boolean_option(std::string name, bool value, SourceSpan span) {
  const std::string word = value ? "TRUE" : "FALSE";
  return {std::move(name), {.kind = Kind::Name, .text = word, .name = {{Identifier::unquoted(word)}}}, span};
}

SqlError conflicting_option(std::string_view name, SourceSpan span) {
  return {errors::kInvalidOption, "conflicting values for parameter '" + std::string(name) + "': it is given twice",
          span};
}

Options read_options(TokenCursor& in) {
  OptionList options;
  while (!in.at_statement_end() && !in.at(")") && !in.at("AS")) options.read_next(in);
  return options.take();
}

Options read_some_options(TokenCursor& in) {
  Options options = read_options(in);
  if (options.empty()) in.fail("the name of an option");
  return options;
}

Options read_named_options(TokenCursor& in) {
  OptionList options;
  in.expect("(");
  do {
    options.add(read_option(in, "=>"));
    in.accept(",");
  } while (!in.accept(")"));
  return options.take();
}

Options read_option_names(TokenCursor& in) {
  OptionList options;
  do {
    options.add(read_option_name(in));
  } while (in.accept(","));
  return options.take();
}

void refuse_governance(const TokenCursor& in) {
  const TokenCursor clause = in.at("WITH") ? in.ahead() : in;
  clause.refuse_any({"TAG", "CONTACT", "ROW ACCESS POLICY", "MASKING POLICY", "AGGREGATION POLICY", "JOIN POLICY",
                     "PROJECTION POLICY", "STORAGE LIFECYCLE POLICY", "AUTHENTICATION POLICY", "PASSWORD POLICY",
                     "SESSION POLICY", "DATA METRIC FUNCTION"});
}

}  // namespace tarn::syntax
