#include "commands/authentication.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <openssl/rsa.h>
#include <openssl/x509.h>

#include <algorithm>

#include "base/binary_text.h"
#include "base/calendar.h"
#include "base/digest.h"
#include "commands/credentials.h"
#include "support/failure.h"

namespace tarn {
namespace {

using test::fails_with;

std::string base64_url(std::string_view bytes) {
  std::string text = to_base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

// Signs with OpenSSL alone, as RFC 7515 says.
class KeyPair {
 public:
  std::string public_der() const {
    std::string der(i2d_PUBKEY(key_.get(), nullptr), '\0');
    auto* out = reinterpret_cast<unsigned char*>(der.data());
    i2d_PUBKEY(key_.get(), &out);
    return der;
  }

  // The times are in seconds from now.
  std::string claims(const std::string& subject, std::int64_t issued = 0, std::int64_t expires = 600) const {
    const std::int64_t now = current_nanos() / kNanosPerSecond;
    return fmt::format(R"({{"iss":"{0}.SHA256:{1}","sub":"{0}","iat":{2},"exp":{3}}})", subject,
                       to_base64(digest_of(public_der(), DigestKind::Sha256)), now + issued, now + expires);
  }

  std::string sign(const std::string& claims, const std::string& algorithm = "RS256") const {
    const std::string text = base64_url(R"({"alg":")" + algorithm + R"("})") + "." + base64_url(claims);
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    std::string signature(EVP_PKEY_get_size(key_.get()), '\0');
    std::size_t size = signature.size();
    EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key_.get());
    EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                   reinterpret_cast<const unsigned char*>(text.data()), text.size());
    return text + "." + base64_url(signature);
  }

 private:
  std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key_{EVP_RSA_gen(2048), EVP_PKEY_free};
};

class Authentication : public testing::Test {
 protected:
  Authentication() {
    run("CREATE USER ann PASSWORD = 'right'");
    ann = lake.catalog().snapshot()->find(kAccountId, ObjectKind::User, Identifier::unquoted("ann"), {})->id;
  }

  std::vector<Row> run(const std::string& sql) { return admin.execute(sql).rows->rows(); }
  std::string secret_from(const std::string& sql) { return run(sql).at(0).at(1).as_bytes(); }

  testing::AssertionResult refuses_password(std::string_view code, std::string_view name, std::string_view password) {
    return fails_with(code, [&] { authenticate_by_password(lake, name, password); });
  }
  testing::AssertionResult refuses_token(std::string_view reason, std::string_view secret) {
    return fails_with(reason, [&] { authenticate_by_access_token(lake, secret); });
  }
  testing::AssertionResult refuses_web_token(std::string_view reason, std::string_view token) {
    return fails_with(reason, [&] { authenticate_by_key_pair(lake, token); });
  }
  static testing::AssertionResult refuses(Session& session, std::string_view code, std::string_view sql) {
    return fails_with(code, [&] { session.execute(sql); }) << ": " << sql;
  }

  // For what only the passing of days would do.
  void edit_ann(const std::function<void(UserDefinition&)>& edit) {
    CatalogTransaction transaction(lake.catalog());
    CatalogObject user = *transaction.snapshot().get(ann);
    edit(user.as<UserDefinition>());
    transaction.update(std::move(user));
    transaction.commit();
  }

  Lake lake{{.threads = 1}};
  Session admin{lake};
  ObjectId ann = 0;
};

TEST_F(Authentication, password_is_exact_and_login_name_is_in_any_case) {
  EXPECT_EQ(authenticate_by_password(lake, "aNn", "right").user, ann);
  EXPECT_TRUE(refuses_password("390100", "ann", "RIGHT"));
  EXPECT_TRUE(refuses_password("390100", "ann", std::string_view("right\0", 6)));
  EXPECT_TRUE(refuses_password("390100", "admin", ""));
  EXPECT_TRUE(lake.catalog().snapshot()->get(ann)->as<UserDefinition>().password_hash.starts_with(
      "$argon2id$v=19$m=19456,t=2,p=1$"));
  run("ALTER USER ann SET LOGIN_NAME = 'a@b.c' PASSWORD = \"NULL\"");
  EXPECT_TRUE(refuses_password("390100", "ann", "NULL"));
  EXPECT_EQ(authenticate_by_password(lake, "A@b.c", "NULL").user, ann);
  EXPECT_TRUE(refuses(admin, "256 characters", "ALTER USER ann SET PASSWORD = '" + std::string(257, 'x') + "'"));
}

TEST_F(Authentication, known_and_unknown_names_are_locked_alike) {
  const std::string secret = secret_from("ALTER USER ann ADD PAT t");
  for (const char* name : {"ann", "nobody"}) {
    for (int i = 0; i < 5; ++i) EXPECT_TRUE(refuses_password("390100", name, "wrong"));
    EXPECT_TRUE(refuses_password("390102", name, "right"));
  }
  EXPECT_EQ(authenticate_by_password(lake, "ann", secret).user, ann);
  run("ALTER USER ann SET MINS_TO_UNLOCK = 0");
  EXPECT_EQ(authenticate_by_password(lake, "ann", "right").user, ann);
}

TEST_F(Authentication, the_state_of_a_user_is_told_only_to_who_has_the_password) {
  run("ALTER USER ann SET DISABLED = TRUE");
  EXPECT_TRUE(refuses_password("390101", "ann", "right"));
  EXPECT_TRUE(refuses_password("390100", "ann", "wrong"));
  run("ALTER USER ann SET DISABLED = FALSE MINS_TO_UNLOCK = 5");
  EXPECT_TRUE(refuses_password("390102", "ann", "right"));
  run("ALTER USER ann SET MINS_TO_UNLOCK = 0 TYPE = SERVICE");
  EXPECT_TRUE(refuses_password("390100", "ann", "right"));
  run("ALTER USER ann SET TYPE = LEGACY_SERVICE DAYS_TO_EXPIRY = 1");
  EXPECT_EQ(authenticate_by_password(lake, "ann", "right").user, ann);
  edit_ann([](UserDefinition& user) { set_time(user, user_time::kExpires, current_nanos()); });
  EXPECT_TRUE(refuses_password("expired", "ann", "right"));
}

TEST_F(Authentication, the_first_admin_password_is_set_once) {
  const std::string password = random_password();
  EXPECT_NE(password, random_password());
  EXPECT_TRUE(set_first_admin_password(lake, password));
  EXPECT_FALSE(set_first_admin_password(lake, "other"));
  EXPECT_EQ(authenticate_by_password(lake, "admin", password).user, kAdminUserId);
  run("ALTER USER admin UNSET PASSWORD");
  EXPECT_FALSE(set_first_admin_password(lake, "other"));
}

TEST_F(Authentication, users_change_their_own_password_and_defaults_and_nothing_else) {
  Session session(lake, {.identity = {ann}});
  session.execute("ALTER USER SET PASSWORD = 'new' TIMEZONE = 'Asia/Tokyo' DEFAULT_NAMESPACE = tarn.public");
  session.execute("ALTER USER ann UNSET DEFAULT_ROLE");
  const Identity identity = authenticate_by_password(lake, "ann", "new");
  EXPECT_EQ(Session(lake, {.identity = identity}).facts().parameters.at("TIMEZONE").value, "Asia/Tokyo");
  for (const char* sql :
       {"ALTER USER SET DAYS_TO_EXPIRY = 9", "ALTER USER UNSET DAYS_TO_EXPIRY", "ALTER USER UNSET TYPE",
        "ALTER USER SET LOGIN_NAME = x", "ALTER USER SET RSA_PUBLIC_KEY = 'x'", "ALTER USER RENAME TO x"}) {
    EXPECT_TRUE(refuses(session, "003001", sql));
  }
  for (const char* sql : {"ALTER USER admin SET PASSWORD = 'x'", "ALTER USER admin SET DEFAULT_ROLE = public",
                          "ALTER USER admin ADD PAT t", "SHOW USER PATS FOR USER admin", "DESCRIBE USER admin"}) {
    EXPECT_TRUE(refuses(session, "002003", sql));
  }
}

TEST_F(Authentication, managing_tokens_gives_no_other_power_over_a_user) {
  run("CREATE USER bob");
  run("GRANT MONITOR ON USER bob TO ROLE public");
  Session session(lake, {.identity = {ann}});
  EXPECT_TRUE(refuses(session, "003001", "ALTER USER bob ADD PAT t"));
  run("GRANT MODIFY PROGRAMMATIC AUTHENTICATION METHODS ON USER bob TO ROLE public");
  session.execute("ALTER USER bob ADD PAT t");
  EXPECT_TRUE(refuses(session, "003001", "ALTER USER bob SET PASSWORD = 'x'"));
  EXPECT_TRUE(refuses(session, "003001", "ALTER USER bob SET DEFAULT_ROLE = public"));
}

TEST_F(Authentication, a_password_that_must_change_blocks_other_statements) {
  run("ALTER USER ann SET MUST_CHANGE_PASSWORD = TRUE");
  Session session(lake, {.identity = authenticate_by_password(lake, "ann", "right"), .server_url = "http://localhost"});
  EXPECT_TRUE(refuses(session, "390106", "SELECT 1"));
  EXPECT_TRUE(refuses(session, "390106", "ALTER USER ADD PAT t"));
  session.execute("ALTER USER SET PASSWORD = 'new'");
  EXPECT_EQ(session.execute("SELECT 1").rows->row_count(), 1U);
}

TEST_F(Authentication, either_key_of_a_user_signs_for_any_account_name) {
  const KeyPair first;
  const KeyPair second;
  run(fmt::format("ALTER USER ann SET LOGIN_NAME = 'a.b@c.d' RSA_PUBLIC_KEY = '{}' RSA_PUBLIC_KEY_2 = '{}'",
                  to_base64(first.public_der()), to_base64(second.public_der())));
  EXPECT_EQ(authenticate_by_key_pair(lake, first.sign(first.claims("TARN.A.B@C.D"))).user, ann);
  run("ALTER USER ann UNSET RSA_PUBLIC_KEY");
  EXPECT_TRUE(refuses_web_token("not signed with", first.sign(first.claims("TARN.A.B@C.D"))));
  EXPECT_EQ(authenticate_by_key_pair(lake, second.sign(second.claims("ORG-X.A.B@C.D"))).user, ann);
  run("ALTER USER ann SET DISABLED = TRUE");
  EXPECT_TRUE(refuses_web_token("390101", second.sign(second.claims("TARN.A.B@C.D"))));
}

TEST_F(Authentication, a_faulty_web_token_is_refused) {
  const KeyPair key;
  run(fmt::format("ALTER USER ann SET RSA_PUBLIC_KEY = '{}'", to_base64(key.public_der())));
  EXPECT_TRUE(refuses_web_token("not signed with", KeyPair().sign(key.claims("T.ANN"))));
  EXPECT_TRUE(refuses_web_token("not signed with", key.sign(key.claims("T.ADMIN"))));
  EXPECT_TRUE(refuses_web_token("not signed with", key.sign(key.claims("T.NOBODY"))));
  EXPECT_TRUE(refuses_web_token("RS256", key.sign(key.claims("T.ANN"), "none")));
  EXPECT_TRUE(refuses_web_token("RS256", key.sign(key.claims("T.ANN"), "HS256")));
  EXPECT_TRUE(refuses_web_token("ACCOUNT.USER", key.sign(key.claims("ANN"))));
  EXPECT_TRUE(refuses_web_token("expired", key.sign(key.claims("T.ANN", -60, -1))));
  EXPECT_TRUE(refuses_web_token("expired", key.sign(key.claims("T.ANN", -3601, 600))));
  EXPECT_TRUE(refuses_web_token("not valid yet", key.sign(key.claims("T.ANN", 3600, 4000))));
  for (const std::string& token : {std::string(), std::string("a.b.c"), key.sign("[]"), key.sign(R"({"sub":"T.ANN"})"),
                                   key.sign(R"({"iss":"i","sub":"s","iat":1,"exp":"never"})")}) {
    EXPECT_TRUE(refuses_web_token("malformed", token));
  }
  EXPECT_TRUE(refuses_web_token("too long", key.sign(std::string(100'000, '['))));
}

TEST_F(Authentication, an_access_token_works_until_it_is_withdrawn) {
  const std::string first = secret_from("ALTER USER ann ADD PAT t");
  EXPECT_EQ(authenticate_by_access_token(lake, first).user, ann);
  EXPECT_TRUE(refuses_token("394400", first + "x"));
  EXPECT_TRUE(refuses_password("390100", "admin", first));
  const std::string second = secret_from("ALTER USER ann ROTATE PAT t");
  const std::string third = secret_from("ALTER USER ann ROTATE PAT t EXPIRE_ROTATED_TOKEN_AFTER_HOURS = 0");
  EXPECT_EQ(authenticate_by_access_token(lake, first).user, ann);
  EXPECT_TRUE(refuses_token("expired", second));
  EXPECT_EQ(authenticate_by_access_token(lake, third).user, ann);
  run("ALTER USER ann MODIFY PAT t SET DISABLED = TRUE");
  EXPECT_TRUE(refuses_token("disabled", third));
  run("ALTER USER ann REMOVE PAT t");
  EXPECT_TRUE(refuses_token("394400", third));
  edit_ann([](UserDefinition& user) { user.tokens.at(0).expires_nanos -= 9 * kNanosPerDay; });
  EXPECT_EQ(run("SHOW USER PATS FOR USER ann").size(), 1U);
}

TEST_F(Authentication, a_restricted_token_cannot_widen_itself) {
  run("CREATE ROLE narrow");
  run("GRANT ROLE narrow TO USER ann");
  run("GRANT ROLE narrow TO ROLE accountadmin");
  run("GRANT ROLE sysadmin TO USER ann");
  run("GRANT OWNERSHIP ON USER ann TO ROLE narrow");
  Session wide(lake, {.identity = {ann}});
  wide.execute("ALTER USER ADD PAT wide");
  const std::string query_id = wide.execute("SELECT 1").query_id;
  const std::string secret = secret_from("ALTER USER ann ADD PAT t ROLE_RESTRICTION = 'narrow'");
  Session session(lake, {.identity = authenticate_by_access_token(lake, secret)});
  EXPECT_EQ(session.facts().role, "NARROW");
  for (const char* sql :
       {"ALTER USER ADD PAT more", "ALTER USER ann ADD PAT more ROLE_RESTRICTION = 'sysadmin'",
        "ALTER USER ROTATE PAT wide", "ALTER USER SET PASSWORD = 'x'", "ALTER USER SET RSA_PUBLIC_KEY = 'x'"}) {
    EXPECT_TRUE(refuses(session, "restricts to one role", sql));
  }
  const auto scan = [](const std::string& id) { return "SELECT * FROM TABLE(RESULT_SCAN('" + id + "'))"; };
  EXPECT_THROW(session.execute(scan(query_id)), SqlError);
  EXPECT_EQ(wide.execute(scan(query_id)).rows->row_count(), 1U);
  EXPECT_EQ(session.execute(scan(session.execute("SELECT 2").query_id)).rows->row_count(), 1U);
  run("REVOKE ROLE narrow FROM USER ann");
  EXPECT_TRUE(refuses_token("no longer has the role", secret));
  run("DROP ROLE narrow");
  EXPECT_TRUE(refuses_token("no longer has the role", secret));
}

}  // namespace
}  // namespace tarn
