#include "storage/azure/plugin/account.h"

#include <azure/identity/client_certificate_credential.hpp>
#include <azure/identity/client_secret_credential.hpp>
#include <azure/identity/managed_identity_credential.hpp>
#include <azure/identity/workload_identity_credential.hpp>

#include <algorithm>
#include <optional>

#include "base/environment.h"
#include "storage/azure/plugin/transport.h"

namespace tarn::azure {
namespace {

namespace identity = Azure::Identity;
using Azure::Core::Url;
using Query = std::map<std::string, std::string>;

// What UseDevelopmentStorage=true stands for. The key is the published one that every Azurite has.
constexpr const char* kDevelopmentStorage =
    "AccountName=devstoreaccount1;"
    "AccountKey=Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==;"
    "BlobEndpoint=http://127.0.0.1:10000/devstoreaccount1;QueueEndpoint=http://127.0.0.1:10001/devstoreaccount1";

bool has_only_letters_digits_and(std::string_view others, std::string_view text) {
  return std::ranges::all_of(text, [&](unsigned char c) { return std::isalnum(c) != 0 || others.contains(c); });
}

// Azurite's has the account as its path.
std::string account_of(const Url& endpoint) {
  const std::string& text = endpoint.GetPath().empty() ? endpoint.GetHost() : endpoint.GetPath();
  return text.substr(0, text.find_first_of("./"));
}

// What AZURE_STORAGE_CONNECTION_STRING says of one service.
struct ConnectionString {
  std::optional<Url> endpoint;
  std::string key;
  Query sas;
};

// Empty unless it is for this account.
ConnectionString connection_string(Service service, const std::string& account) {
  std::string text = environment_variable("AZURE_STORAGE_CONNECTION_STRING");
  if (text.empty()) return {};
  if (text == "UseDevelopmentStorage=true" || text == "UseDevelopmentStorage=true;") text = kDevelopmentStorage;
  const auto malformed = [] {
    return CloudFailure(CloudFailure::Cause::Other,
                        "AZURE_STORAGE_CONNECTION_STRING is malformed: write it as AccountName=...;AccountKey=...");
  };
  Azure::Storage::_internal::ConnectionStringParts parts;
  try {
    parts = Azure::Storage::_internal::ParseConnectionString(text);
  } catch (const std::exception&) {
    throw malformed();
  }
  std::string named = parts.AccountName;
  if (named.empty()) named = account_of(parts.BlobServiceUrl);
  if (named.empty()) named = account_of(parts.QueueServiceUrl);
  if (named.empty()) throw malformed();
  Url url = service == Service::Blob ? parts.BlobServiceUrl : parts.QueueServiceUrl;
  if (named != account) return {};
  ConnectionString found{.key = parts.AccountKey, .sas = url.GetQueryParameters()};
  url.SetQueryParameters({});
  if (!url.GetHost().empty()) found.endpoint = url;
  return found;
}

Query sas_query(std::string_view token) {
  token.remove_prefix(std::min(token.find_first_not_of("? \t\r\n"), token.size()));
  token = token.substr(0, token.find_last_not_of(" \t\r\n") + 1);
  Query query = Url("https://host?" + Url::Encode(std::string(token), "%&=")).GetQueryParameters();
  const auto is_plain = [](const auto& field) { return has_only_letters_digits_and("", field.first); };
  if (!query.contains("sig") || !std::ranges::all_of(query, is_plain)) {
    throw CloudFailure(CloudFailure::Cause::WrongCredentials,
                       "AZURE_SAS_TOKEN is not a SAS token, which looks like ?sv=...&sig=...");
  }
  return query;
}

std::shared_ptr<Azure::Storage::StorageSharedKeyCredential> shared_key(const std::string& account,
                                                                       const std::string& key) {
  if (key.size() % 4 != 0 || !has_only_letters_digits_and("+/=", key))
    throw CloudFailure(CloudFailure::Cause::WrongCredentials, "the key of account '" + account + "' is not Base64");
  return std::make_shared<Azure::Storage::StorageSharedKeyCredential>(account, key);
}

// It becomes part of a URL.
std::string tenant_of(const CloudLogin& login) {
  std::string tenant = login.azure_tenant_id.empty() ? environment_variable("AZURE_TENANT_ID") : login.azure_tenant_id;
  if (tenant.empty() || tenant.starts_with('.') || !has_only_letters_digits_and(".-", tenant))
    throw CloudFailure(CloudFailure::Cause::WrongCredentials, "AZURE_TENANT_ID must be a tenant's id or domain");
  return tenant;
}

template <typename Options>
Options options_for(const Account& account) {
  Options options;
  account.configure(options);
  return options;
}

// Not the SDK's default chain, which would ask the metadata service and run the Azure CLI.
std::shared_ptr<const Azure::Core::Credentials::TokenCredential> service_principal(const Account& account,
                                                                                   const CloudLogin& login) {
  const std::string client = environment_variable("AZURE_CLIENT_ID");
  if (client.empty()) return nullptr;
  if (const std::string secret = environment_variable("AZURE_CLIENT_SECRET"); !secret.empty()) {
    return std::make_shared<identity::ClientSecretCredential>(
        tenant_of(login), client, secret, options_for<identity::ClientSecretCredentialOptions>(account));
  }
  if (const std::string path = environment_variable("AZURE_CLIENT_CERTIFICATE_PATH"); !path.empty()) {
    try {
      return std::make_shared<identity::ClientCertificateCredential>(
          tenant_of(login), client, path, options_for<identity::ClientCertificateCredentialOptions>(account));
    } catch (const Azure::Core::Credentials::AuthenticationException& error) {
      throw CloudFailure(CloudFailure::Cause::WrongCredentials,
                         std::string("AZURE_CLIENT_CERTIFICATE_PATH cannot be used: ") + error.what());
    }
  }
  if (environment_variable("AZURE_FEDERATED_TOKEN_FILE").empty()) return nullptr;
  auto options = options_for<identity::WorkloadIdentityCredentialOptions>(account);
  options.TenantId = tenant_of(login);
  return std::make_shared<identity::WorkloadIdentityCredential>(options);
}

void log_in_as_server(Account& account, const ConnectionString& connection, const CloudLogin& login,
                      const CloudOptions& options) {
  if (!connection.sas.empty() && connection.key.empty()) return account.url.SetQueryParameters(connection.sas);
  std::string key = connection.key;
  if (key.empty() && environment_variable("AZURE_STORAGE_ACCOUNT") == account.name)
    key = environment_variable("AZURE_STORAGE_KEY");
  if (!key.empty()) {
    account.key = shared_key(account.name, key);
    return;
  }
  account.principal = service_principal(account, login);
  if (account.principal) return;
  if (!options.instance_credentials) {
    throw CloudFailure(CloudFailure::Cause::NoCredentials,
                       "for account '" + account.name +
                           "', set AZURE_STORAGE_CONNECTION_STRING, or AZURE_STORAGE_ACCOUNT and AZURE_STORAGE_KEY, or "
                           "AZURE_CLIENT_ID and AZURE_CLIENT_SECRET; a managed identity needs --instance-credentials");
  }
  account.principal = std::make_shared<identity::ManagedIdentityCredential>(
      environment_variable("AZURE_CLIENT_ID"), options_for<Azure::Core::Credentials::TokenCredentialOptions>(account));
}

}  // namespace

Account Account::find(Service service, const std::string& host, const std::string& endpoint, const CloudLogin& login,
                      const CloudOptions& options) {
  Account account{.name = host.substr(0, host.find('.')), .transport = make_transport(options.stall_limit())};
  const ConnectionString connection = connection_string(service, account.name);
  account.url = endpoint.empty() ? connection.endpoint.value_or(Url("https://" + host)) : Url(endpoint);
  if (!login.azure_sas_token.empty()) {
    account.url.SetQueryParameters(sas_query(login.azure_sas_token));
  } else if (login.as_server) {
    log_in_as_server(account, connection, login, options);
  }
  return account;
}

void Account::configure(Azure::Core::_internal::ClientOptions& client) const {
  client.Transport.Transport = transport;
  client.Retry.MaxRetries = 0;
}

}  // namespace tarn::azure
