#include "sql/script.h"

#include <random>

#include "parser_test_support.h"

namespace tarn::parser_test {
namespace {

// Terminated statements in brackets, any other in angles.
std::string cut(std::string_view script) {
  std::string shown;
  for (const ScriptStatement& statement : split_script(script)) {
    shown += (statement.terminated ? "[" : "<") + std::string(statement.text) + (statement.terminated ? "]" : ">");
  }
  return shown;
}

TEST(Script, cuts_at_semicolons_and_drops_empty_statements) {
  EXPECT_EQ(cut("\uFEFF-- first\nselect 1 /* one */ ;; ;\nselect\n2 -- two"), "[select 1]<select\n2>");
  EXPECT_EQ(cut(" -- nothing\n/* at all */"), "");
  EXPECT_EQ(cut({}), "");
}

TEST(Script, does_not_cut_inside_quotes_or_comments) {
  const std::string statement = "select ';\\';', \";\", $$;$$ /* ; */ -- ;\n // ;\n x";
  EXPECT_EQ(cut(statement + ";"), "[" + statement + "]");
}

TEST(Script, sees_no_comment_in_a_path) {
  EXPECT_EQ(cut("put file:///tmp/*.csv @s//a/*;ls @s/it's;"), "[put file:///tmp/*.csv @s//a/*][ls @s/it's]");
}

TEST(Script, runs_to_the_end_after_an_unclosed_token) {
  EXPECT_EQ(cut("a; b 'c; d;"), "[a]<b 'c; d;>");
  EXPECT_EQ(cut("a; /* b;"), "[a]</* b;>");
  EXPECT_EQ(cut("a $$;"), "<a $$;>");
}

TEST(Script, leaves_invalid_utf8_for_the_parser) { EXPECT_EQ(cut("a \xff\xc2; b"), "[a \xff\xc2]<b>"); }

void expect_one_piece(const std::string& statement) {
  EXPECT_EQ(cut("a;" + statement + ";b;"), "[a][" + statement + "][b]");
}

TEST(Script, keeps_a_block_whole) {
  expect_one_piece("begin a; b; end");
  expect_one_piece("DECLARE x INT; c CURSOR FOR SELECT 1; BEGIN a; EXCEPTION WHEN OTHER THEN BEGIN b; END; END");
  expect_one_piece("begin case (x) when 1 then a; else case when y then b; end; end case; c; end");
  expect_one_piece("begin name := 1; begin work := 2; end; end");
  expect_one_piece("create or replace procedure p() returns int execute as caller as declare x int; begin a; end");
  expect_one_piece("declare p procedure () returns int as begin a; end; begin call p(); end");
}

TEST(Script, waits_for_the_end_of_a_block) {
  EXPECT_EQ(cut("a; declare x int;"), "[a]<declare x int;>");
  EXPECT_EQ(cut("begin begin a; end;"), "<begin begin a; end;>");
  EXPECT_EQ(cut("begin if (x) then a; end if;"), "<begin if (x) then a; end if;>");
}

TEST(Script, keeps_a_mistake_within_its_block) {
  expect_one_piece("begin if (x) then a; drop table t; end");
  expect_one_piece("begin x := case when y then 1; drop table t; end");
  expect_one_piece("begin return 1 end");
}

TEST(Script, sees_no_block_in_a_transaction) {
  EXPECT_EQ(cut("begin; begin work; begin transaction name t; begin name t; commit; begin"),
            "[begin][begin work][begin transaction name t][begin name t][commit]<begin>");
  expect_one_piece("begin begin; a; commit; begin transaction; b; rollback; end");
}

TEST(Script, sees_no_block_in_a_name) {
  for (const std::string statement :
       {"select begin, end, declare from t", "select 1 as begin", "select 1 as end", "select t.case, v:case, t.end",
        "select a from t order by begin, end", "delete from t where begin > end", "update t set a = begin + end",
        "select case when a then begin else declare end", "create table t (begin int, end int)"}) {
    expect_one_piece(statement);
    expect_one_piece("begin " + statement + "; x; end");
  }
}

// Writes blocks by the grammar, in which every kind of step may hold every other.
class RandomBlocks {
 public:
  explicit RandomBlocks(unsigned seed) : random_(seed) {}

  std::string statement() {
    if (below(3) == 0) return plain();
    const std::string head = pick({"", "", "create procedure p(a int) returns int as "});
    return head + block(3);
  }

  std::string gap() { return pick({" ", "\n", " /* end; */ ", " -- begin;\n"}); }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

  std::string plain() {
    return pick({"select 'end;', \"begin\", $$ declare; $$", "begin", "BEGIN TRANSACTION", "begin work", "commit",
                 "select begin, end from t", "select case when a then case b when 1 then 2 end else 3 end",
                 "select t.end", "drop table if exists t", "drop procedure p(int)", "select 1 as begin"});
  }

  std::string block(int depth) {
    const std::string head = pick({"", "declare x int; ", "DECLARE x DEFAULT CASE WHEN a THEN 1 END; y int; "});
    return head + fill(pick({"begin # end", "BEGIN # EXCEPTION WHEN e THEN # WHEN OTHER CONTINUE THEN # END"}), depth);
  }

  std::string step(int depth) {
    if (depth == 0 || below(3) == 0) return plain();
    if (below(3) == 0) return block(depth - 1);
    return fill(pick({"if (a) then # elseif (b) then # else # end if", "case (a) when 1 then # else # end",
                      "case when case when a then b end then # end case", "for i in 1 to 2 do # end for",
                      "while (a) loop # end loop l", "while (a) do # end while", "repeat # until (a) end repeat",
                      "loop # end loop", "x := case when a then 1 else 2 end"}),
                depth - 1);
  }

  // Puts one or two steps in the place of each #.
  std::string fill(const std::string& form, int depth) {
    std::string text;
    for (const char letter : form) {
      if (letter != '#') text += letter;
      for (std::size_t count = letter == '#' ? 1 + below(2) : 0; count > 0; --count) {
        text += step(depth) + ";";
        text += gap();
      }
    }
    return text;
  }

  std::mt19937 random_;
};

TEST(Script, gives_back_the_random_blocks_and_statements_that_were_joined) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    RandomBlocks blocks(seed);
    std::string script;
    std::string expected;
    for (int i = 0; i < 4; ++i) {
      const std::string statement = blocks.statement();
      script += statement + ";" + blocks.gap();
      expected += "[" + statement + "]";
    }
    ASSERT_EQ(cut(script), expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace tarn::parser_test
