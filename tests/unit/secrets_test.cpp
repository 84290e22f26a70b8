#include "sql/secrets.h"

#include <gtest/gtest.h>

#include "sql/parser.h"

namespace tarn {
namespace {

TEST(Secrets, only_the_value_is_masked) {
  const std::pair<const char*, const char*> cases[] = {
      {"create user u password = 'a''b' default_role = 'R'", "create user u password = '***' default_role = 'R'"},
      {"alter user set PASSWORD=$$x$$, disabled=true; select 'a'",
       "alter user set PASSWORD='***', disabled=true; select 'a'"},
      {"create or replace user u password = \"x\"", "create or replace user u password = '***'"},
      {"create stage s credentials = (aws_key_id = 'a' k = 'b') url = 'u'",
       "create stage s credentials = '***' url = 'u'"},
      {"create stage s encryption = (type = 'AWS_CSE' master_key = 'k')",
       "create stage s encryption = (type = 'AWS_CSE' master_key = '***')"},
      {"create stage s endpoint = 'me:pw@host' url = 's3://b/'", "create stage s endpoint = '***' url = 's3://b/'"},
      {"set my_password = 'x'", "set my_password = '***'"},
      {"let my_password varchar(20) := 'x'", "let my_password varchar(20) := '***'"},
      {"declare my_password string default 'x'", "declare my_password string default '***'"},
      {"select 'https://h/?token=x', 1", "select '***', 1"},
  };
  for (const auto& [sql, expected] : cases) EXPECT_EQ(without_secrets(sql), expected);
}

TEST(Secrets, other_statements_stay_as_they_are) {
  for (const char* sql :
       {"", "select password, 'token' from users where a.token = b.token and secret in (1, 2)",
        "alter user u unset password, email", "alter user u set must_change_password = true",
        "alter user u add programmatic access token t comment = 'c'", "select 'unclosed",
        "create stage s url = 's3://b/me@home/' endpoint = 'http://127.0.0.1:9000' credentials = ()"}) {
    EXPECT_EQ(without_secrets(sql), sql);
  }
}

TEST(Secrets, mistyped_statements_leak_in_neither_text_nor_error) {
  for (const char* sql : {"create user u password = hunter2",
                          "create user u password hunter2",
                          "create user u password = 'hunter2",
                          "create user u password = 'it's hunter2'",
                          "create user u password = 'a'hunter2'b'",
                          "create user u password = \"hunter2",
                          "create user u password = a!hunter2",
                          "create user u pasword = 'hunter2'",
                          "create user u password == 'hunter2'",
                          "create user u identified by 'hunter2'",
                          "create usr u password = 'hunter2'",
                          "create user u comment = 'a password = 'hunter2'",
                          "create stage s credentials = (k = 'hunter2'",
                          "select 1 /* password = 'hunter2' */",
                          "create stage s credentials = (aws_secret_key = hunter2)",
                          "create stage s credentials = (aws_token = \"hunter2\")",
                          "create stage s credentials = hunter2",
                          "create stage s aws_secret_key = a/hunter2",
                          "create stage s encryption = (master_key = hunter2)",
                          "create stage s url = 'azure://a.blob.core.windows.net/c?sv=1&sig=hunter2'",
                          "create stage s url = 's3://key:a/hunter2@b/'",
                          "create stage s endpoint = 'host?k=hunter2'",
                          "execute immediate $$ alter user u set password = 'hunter2' $$"}) {
    EXPECT_FALSE(without_secrets(sql).contains("hunter2")) << sql;
    EXPECT_TRUE(may_hold_secret(sql)) << sql;
    try {
      parse_statement(sql);
    } catch (const SqlError& error) {
      EXPECT_FALSE(without_secrets(error, sql).describe().contains("hunter2")) << sql;
    }
  }
}

TEST(Secrets, an_error_keeps_all_but_the_quoted_value) {
  const SqlError error(errors::kInvalidArgument, "Numeric value 'e' is not recognized");
  EXPECT_STREQ(without_secrets(error, "select 1 from t where token = 'e'").what(),
               "Numeric value '***' is not recognized");
  EXPECT_STREQ(without_secrets(error, "select 1 from t where n = 'e'").what(), error.what());
}

TEST(Secrets, need_a_value_after_the_word) {
  EXPECT_TRUE(may_hold_secret("create stage s credentials = (aws_key_id = 'a')"));
  EXPECT_FALSE(may_hold_secret("SELECT 'x', password FROM t"));
}

}  // namespace
}  // namespace tarn
