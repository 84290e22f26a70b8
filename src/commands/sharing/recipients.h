// Those outside who read shares, and their tokens.
#pragma once

#include "commands/command.h"

namespace tarn {

inline constexpr std::string_view kSharingPath = "/delta-sharing";

// Its result is the only place where the token is ever shown.
RowSourcePtr create_recipient(Command& command, const ast::CreateObject& statement);
void apply_options(const Command& command, RecipientDefinition& recipient, const Options& options);

// Throws SqlError, with the state 08004, unless a recipient has this token and it has not expired.
ObjectPtr recipient_with_digest(const std::string& token_digest, const CatalogSnapshot& snapshot);

}  // namespace tarn
