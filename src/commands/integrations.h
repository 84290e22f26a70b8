// Storage, notification and API integrations: their options, and how they are shown.
#pragma once

#include "commands/command.h"

namespace tarn {

RowSourcePtr create_integration(Command& command, const ast::CreateObject& statement);
void alter_integration(const Command& command, IntegrationDefinition& integration, const Options& options);
// False if the option is not one that can be unset.
bool unset_integration_option(IntegrationDefinition& integration, const Option& option);

ast::IntegrationCategory category_of(const IntegrationDefinition& integration);
std::string_view category_name(ast::IntegrationCategory category);
bool is_in_category(const CatalogObject& object, ast::IntegrationCategory category);
// Throws SqlError unless it is.
void require_category(const CatalogObject& object, ast::IntegrationCategory category);
// The one that the option names. Throws SqlError unless the roles have USAGE on it.
ObjectPtr usable_integration(const Command& command, const Option& option, ast::IntegrationCategory category);

// show_integrations.cpp
RowSourcePtr show_integrations(const Command& command, const ast::ShowObjects& statement);
RowSourcePtr describe_integration(const CatalogObject& object);

}  // namespace tarn
