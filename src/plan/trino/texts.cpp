// The string functions.
#include <fmt/format.h>

#include "base/text.h"
#include "plan/trino/calls.h"

namespace tarn::plan::trino {
namespace {

// With the numbers among the arguments as Trino's functions take them.
Translation of_text(std::string_view text) {
  return [text](const Call& call) {
    std::vector<std::string> args = call.args;
    for (std::size_t i = 0; i < args.size(); ++i) {
      if (call.type(i).is(TypeId::Binary)) call.refuse(" of BINARY");
      if (call.type(i).is(TypeId::Number)) args[i] = as_bigint(args[i]);
    }
    return fill_template(text, args);
  };
}

std::string byte_count(const Call& call) {
  return call.fill(call.type(0).is(TypeId::Binary) ? "length({0})" : "length(to_utf8({0}))");
}

std::string joined_with_separator(const Call& call) {
  if (call.args.size() == 2) return call.fill("IF({0} IS NOT NULL, {1})");
  return "(" + join({call.args.begin() + 1, call.args.end()}, " || " + call.args[0] + " || ") + ")";
}

// Trino maps one character to one, so where Unicode's rules say more it is stopped.
Translation in_other_case(std::string_view text, std::string_view special_characters) {
  return [=](const Call& call) {
    const std::string stop = call.raise(
        not_for_trino(fmt::format("the function {} of a character with special rules of case", call.name())));
    return fmt::format("IF(regexp_like({}, '[{}]'), {}, {})", call.args[0], special_characters, stop, call.fill(text));
  };
}

std::string position_in(const Call& call) {
  if (call.written(2) == nullptr || call.written(2)->as_integer() != 1) call.refuse(" with a position to start at");
  return of_text("strpos({1}, {0})")(call);
}

Translation hex_digest(std::string_view function) {
  return [function](const Call& call) {
    return fmt::format("lower(to_hex({}({})))", function,
                       call.fill(call.type(0).is(TypeId::Binary) ? "{0}" : "to_utf8({0})"));
  };
}

}  // namespace

void add_texts(Translations& table) {
  add(table, {"||"}, [](const Call& call) { return "(" + join(call.args, " || ") + ")"; });
  add(table, {"CONCAT_WS"}, joined_with_separator);
  add(table, {"like"}, as_template("({0} LIKE {1} ESCAPE {2})"));
  add(table, {"LENGTH", "LEN"}, as_template("length({0})"));
  add(table, {"OCTET_LENGTH"}, byte_count);
  add(table, {"BIT_LENGTH"}, [](const Call& call) { return "(8 * " + byte_count(call) + ")"; });
  add(table, {"SUBSTR", "SUBSTRING"}, of_text("substr({0}, IF({1} = 0, 1, {1}), {2})"));
  add(table, {"LEFT"}, of_text("substr({0}, 1, {1})"));
  add(table, {"RIGHT"}, of_text("substr({0}, greatest(length({0}) - {1} + 1, 1))"));
  add(table, {"TRIM"}, of_text("ltrim(rtrim({0}, {1}), {1})"));
  add(table, {"LTRIM"}, of_text("ltrim({0}, {1})"));
  add(table, {"RTRIM"}, of_text("rtrim({0}, {1})"));
  add(table, {"LPAD"}, of_text("IF({2} = '', substr({0}, 1, {1}), lpad({0}, greatest({1}, 0), {2}))"));
  add(table, {"RPAD"}, of_text("IF({2} = '', substr({0}, 1, {1}), rpad({0}, greatest({1}, 0), {2}))"));
  add(table, {"REVERSE"}, of_text("reverse({0})"));
  add(table, {"REPLACE"}, of_text("IF({1} = '' AND {2} IS NOT NULL, {0}, replace({0}, {1}, {2}))"));
  add(table, {"POSITION", "CHARINDEX"}, position_in);
  add(table, {"SPLIT_PART"},
      of_text("IF({0} IS NOT NULL AND {1} IS NOT NULL AND {2} IS NOT NULL, "
              "coalesce(element_at(IF({1} = '', ARRAY[{0}], split({0}, {1})), IF({2} = 0, 1, {2})), ''))"));
  add(table, {"UPPER"},
      in_other_case("upper(replace({0}, 'ß', 'SS'))",
                    "\u0149\u01F0\u0390\u03B0\u0587\u1E96-\u1E9A\u1F50-\u1FFF\uFB00-\uFB17"));
  add(table, {"LOWER"}, in_other_case("lower({0})", "\u0130\u03A3"));
  add(table, {"MD5", "MD5_HEX"}, hex_digest("md5"));
  add(table, {"SHA1", "SHA1_HEX"}, hex_digest("sha1"));
}

}  // namespace tarn::plan::trino
