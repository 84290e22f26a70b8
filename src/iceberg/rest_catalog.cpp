#include "iceberg/rest_catalog.h"

#include <algorithm>
#include <set>
#include <thread>

#include "base/percent_encoding.h"
#include "base/text.h"
#include "iceberg/table_files.h"
#include "iceberg/updates.h"
#include "iceberg/urls.h"

namespace tarn::iceberg {
namespace {

using namespace std::chrono_literals;

constexpr int kReadAttempts = 3;
constexpr std::size_t kLongestQuotedReply = 500;

// A name of dots alone would be a step in the path.
std::string url_part(std::string_view text) {
  return percent_encoded(text, text.find_first_not_of('.') == std::string_view::npos ? "" : ".~");
}

std::string without_last_slash(std::string url) {
  while (url.ends_with('/')) url.pop_back();
  return url;
}

bool is_success(const HttpReply& reply) { return reply.status >= 200 && reply.status < 300; }

Json identifier_of(const TableName& name) { return {{"namespace", name.space}, {"name", name.name}}; }

LoadedTable read_loaded_table(const Json& json) {
  LoadedTable table{text_in(json, "metadata-location"), std::make_shared<const Metadata>(member(json, "metadata")),
                    properties_in(json, "config")};
  const std::string location = standard_url(table.metadata->location + "/");
  std::map<std::string, Properties> by_prefix;  // all are prefixes of one text, so the longest comes last
  for (const Json& credential : list_in(json, "storage-credentials")) {
    const std::string prefix = standard_url(text_in(credential, "prefix"));
    if (location.starts_with(prefix)) by_prefix[prefix] = properties_in(credential, "config");
  }
  if (by_prefix.empty()) return table;
  for (const auto& [name, value] : by_prefix.rbegin()->second) table.config[name] = value;
  return table;
}

}  // namespace

std::string TableName::text() const { return join(space, ".") + "." + name; }

std::string RestCatalog::describe(const HttpReply& reply) const {
  if (reply.status == 0) return "it cannot be reached: " + reply.failure;
  std::string message;
  try {
    const Json json = parse_document(reply.body);
    const Json& error = member(json, "error");
    message = error.is_string() ? text_in(json, "error") + " " + text_in(json, "error_description", "")
                                : text_in(error.is_null() ? json : error, "message", "");
  } catch (const SqlError&) {
    message = replace_invalid_utf8(reply.body);
  }
  const std::scoped_lock lock(mutex_);
  for (const std::string& secret : {options_.client_secret, options_.bearer_token, token_}) {
    for (std::size_t at = 0; !secret.empty() && (at = message.find(secret, at)) != std::string::npos; at += 3)
      message.replace(at, secret.size(), "***");
  }
  return fmt::format("it answered {}: {}", reply.status,
                     trim_spaces(message.substr(0, character_offset(message, kLongestQuotedReply))));
}

void RestCatalog::require(const HttpReply& reply, std::string_view action) const {
  if (is_success(reply)) return;
  throw SqlError(kCatalogFailure,
                 fmt::format("Cannot {} in the catalog of integration {}: {}", action, options_.name, describe(reply)));
}

template <class Read>
auto RestCatalog::read_reply(const HttpReply& reply, std::string_view action, const Read& read) const {
  require(reply, action);
  try {
    return read(parse_document(reply.body));
  } catch (const SqlError& error) {
    throw SqlError(kCatalogFailure, fmt::format("Cannot {} in the catalog of integration {}. In its answer: {}", action,
                                                options_.name, error.what()));
  }
}

HttpReply RestCatalog::attempt(HttpCall call, const Activity& activity) const {
  call.time_limit = options_.time_limit;
  call.is_cancelled = [&] { return activity.is_cancelled(); };
  for (int number = 1;; ++number) {
    HttpReply reply = send_http(call);
    if (reply.status == 0) activity.throw_if_cancelled();
    const bool is_passing = reply.status == 429 || (call.method == "GET" && (reply.status == 0 || reply.status >= 500));
    if (!is_passing || number == kReadAttempts) return reply;
    std::this_thread::sleep_for(100ms * number);
  }
}

std::string RestCatalog::access_token(bool is_stale, const Activity& activity) {
  if (options_.client_secret.empty()) return options_.bearer_token;
  const auto now = std::chrono::steady_clock::now();
  if (const std::scoped_lock lock(mutex_); !is_stale && now < token_due_) return token_;
  HttpCall call{"POST",
                options_.token_uri.empty() ? without_last_slash(options_.uri) + "/v1/oauth/tokens" : options_.token_uri,
                {"Content-Type: application/x-www-form-urlencoded"},
                "grant_type=client_credentials&client_secret=" + url_part(options_.client_secret)};
  if (!options_.client_id.empty()) call.body += "&client_id=" + url_part(options_.client_id);
  if (!options_.scopes.empty()) call.body += "&scope=" + url_part(join(options_.scopes, " "));
  return read_reply(attempt(call, activity), "get an OAuth token", [&](const Json& json) {
    const Json& seconds = member(json, "expires_in");
    const std::scoped_lock lock(mutex_);
    token_ = text_in(json, "access_token");
    token_due_ =
        now + 800ms * std::clamp<std::int64_t>(seconds.is_number() ? seconds.get<std::int64_t>() : 3600, 0, 86400);
    return token_;
  });
}

HttpReply RestCatalog::send(const std::string& method, const std::string& url, const Json* body,
                            const Activity& activity) {
  for (bool is_stale = false;; is_stale = true) {
    HttpCall call{method, url, {"Accept: application/json"}};
    if (body != nullptr) {
      call.body = print_document(*body);
      call.headers.emplace_back("Content-Type: application/json");
    }
    if (options_.wants_credentials) call.headers.emplace_back("X-Iceberg-Access-Delegation: vended-credentials");
    if (options_.sigv4) call.sigv4 = options_.sigv4();
    if (const std::string token = access_token(is_stale, activity); !token.empty())
      call.headers.push_back("Authorization: Bearer " + token);
    HttpReply reply = attempt(std::move(call), activity);
    const bool is_refused = reply.status == 401 || reply.status == 419;
    if (!is_refused || is_stale || options_.client_secret.empty()) return reply;
  }
}

RestCatalog::Endpoint RestCatalog::endpoint(const Activity& activity) {
  if (const std::scoped_lock lock(mutex_); endpoint_) return *endpoint_;
  const std::string root = without_last_slash(options_.uri) + "/v1/";
  const std::string query = options_.warehouse.empty() ? "" : "?warehouse=" + url_part(options_.warehouse);
  Properties config = read_reply(send("GET", root + "config" + query, nullptr, activity), "get the configuration",
                                 [&](const Json& json) {
                                   Properties merged = properties_in(json, "overrides");
                                   if (!options_.prefix.empty()) merged.emplace("prefix", options_.prefix);
                                   merged.merge(properties_in(json, "defaults"));
                                   return merged;
                                 });
  // A prefix is a part of a path already. An overridden `uri` is not followed: the token is for the configured host.
  const std::string prefix = without_last_slash(percent_encoded(config["prefix"], "./%:~=,@"));
  const std::string& separator = config["namespace-separator"];
  const std::scoped_lock lock(mutex_);
  return endpoint_.emplace(root + (prefix.empty() ? "" : prefix + "/"),
                           separator.empty() ? "\x1F" : percent_decoded(separator));
}

std::string RestCatalog::namespace_url(const Namespace& space, const Activity& activity) {
  const Endpoint known = endpoint(activity);
  return known.base + "namespaces/" + url_part(join(space, known.separator));
}

std::string RestCatalog::table_url(const TableName& name, const Activity& activity) {
  return namespace_url(name.space, activity) + "/tables/" + url_part(name.name);
}

void RestCatalog::for_each_page(const std::string& url, std::string_view action, const Activity& activity,
                                const std::function<void(const Json&)>& visit) {
  std::set<std::string> seen;
  for (std::string query;;) {
    const std::string token = read_reply(send("GET", url + query, nullptr, activity), action, [&](const Json& json) {
      visit(json);
      std::string next = text_in(json, "next-page-token", "");
      if (!next.empty() && !seen.insert(next).second) throw SqlError(kBadTable, "The pages go round in a circle.");
      return next;
    });
    if (token.empty()) return;
    query = fmt::format("{}pageToken={}", url.contains('?') ? '&' : '?', url_part(token));
  }
}

std::vector<Namespace> RestCatalog::list_namespaces(const Namespace& parent, const Activity& activity) {
  const Endpoint known = endpoint(activity);
  const std::string query = parent.empty() ? "" : "?parent=" + url_part(join(parent, known.separator));
  std::vector<Namespace> found;
  for_each_page(known.base + "namespaces" + query, "list namespaces", activity, [&](const Json& page) {
    // Or any JSON at all would be taken for an empty catalog.
    if (!page.contains("namespaces")) throw bad_member("namespaces");
    for (const Json& levels : list_in(page, "namespaces")) {
      Namespace space = texts_in({{"namespace", levels}}, "namespace");
      if (space.size() > parent.size() && std::ranges::equal(std::span(space).first(parent.size()), parent))
        found.push_back(std::move(space));
    }
  });
  return found;
}

void RestCatalog::create_namespace(const Namespace& space, const Activity& activity) {
  const Json body = {{"namespace", space}, {"properties", Json::object()}};
  require(send("POST", endpoint(activity).base + "namespaces", &body, activity),
          fmt::format("create the namespace '{}'", join(space, ".")));
}

void RestCatalog::drop_namespace(const Namespace& space, const Activity& activity) {
  const HttpReply reply = send("DELETE", namespace_url(space, activity), nullptr, activity);
  if (reply.status != 404) require(reply, fmt::format("drop the namespace '{}'", join(space, ".")));
}

std::vector<std::string> RestCatalog::list_tables(const Namespace& space, const Activity& activity) {
  std::vector<std::string> names;
  for_each_page(namespace_url(space, activity) + "/tables", fmt::format("list the tables of '{}'", join(space, ".")),
                activity, [&](const Json& page) {
                  if (!page.contains("identifiers")) throw bad_member("identifiers");
                  for (const Json& identifier : list_in(page, "identifiers"))
                    names.push_back(text_in(identifier, "name"));
                });
  return names;
}

std::optional<LoadedTable> RestCatalog::load_table(const TableName& name, const Activity& activity) {
  const HttpReply reply = send("GET", table_url(name, activity), nullptr, activity);
  if (reply.status == 404) return std::nullopt;
  return read_reply(reply, fmt::format("load the table '{}'", name.text()), read_loaded_table);
}

LoadedTable RestCatalog::create_table(const Namespace& space, const Json& request, const Activity& activity) {
  return read_reply(send("POST", namespace_url(space, activity) + "/tables", &request, activity),
                    fmt::format("create the table '{}'", TableName{space, text_in(request, "name")}.text()),
                    read_loaded_table);
}

void RestCatalog::register_table(const TableName& name, const std::string& metadata_location,
                                 const Activity& activity) {
  const Json body = {{"name", name.name}, {"metadata-location", metadata_location}};
  require(send("POST", namespace_url(name.space, activity) + "/register", &body, activity),
          fmt::format("register the table '{}'", name.text()));
}

void RestCatalog::rename_table(const TableName& from, const TableName& to, const Activity& activity) {
  const Json body = {{"source", identifier_of(from)}, {"destination", identifier_of(to)}};
  require(send("POST", endpoint(activity).base + "tables/rename", &body, activity),
          fmt::format("rename the table '{}'", from.text()));
}

void RestCatalog::drop_table(const TableName& name, bool purge, const Activity& activity) {
  const HttpReply reply =
      send("DELETE", fmt::format("{}?purgeRequested={}", table_url(name, activity), purge), nullptr, activity);
  if (reply.status != 404) require(reply, fmt::format("drop the table '{}'", name.text()));
}

CommitOutcome RestCatalog::commit(const TableName& name, const Commit& commit) {
  const Activity uncancelled;
  const Json body = {
      {"identifier", identifier_of(name)}, {"requirements", commit.requirements}, {"updates", commit.updates}};
  const HttpReply reply = send("POST", table_url(name, uncancelled), &body, uncancelled);
  if (reply.status == 409) return {CommitOutcome::Kind::Conflict, describe(reply)};
  if (reply.status >= 500 || reply.status == 408 || (reply.status == 0 && reply.was_sent))
    return {CommitOutcome::Kind::Unknown, describe(reply)};
  if (!is_success(reply)) {
    throw SqlError(kCommitFailed, fmt::format("The commit to '{}' in the catalog of integration {} failed: {}",
                                              name.text(), options_.name, describe(reply)));
  }
  try {
    return {.table = read_loaded_table(parse_document(reply.body))};
  } catch (const SqlError&) {
    return {CommitOutcome::Kind::Unknown, "its answer was not a table"};
  }
}

}  // namespace tarn::iceberg
