// SHOW and DESCRIBE for shares, recipients and providers.
#pragma once

#include "commands/show_layouts.h"

namespace tarn {

// This server's own, and those that its providers offer. A provider that does not answer is a warning.
RowSourcePtr show_shares(Command& command, const ast::ShowFilter& filter);
// Of this server's, or of provider.share.
RowSourcePtr describe_share(const Command& command, const ast::Target& target);

ShowLayout recipient_columns();
ShowLayout provider_columns();

}  // namespace tarn
