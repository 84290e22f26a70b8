// Checks scripts by their text alone: nothing runs, and no lake is needed.
#pragma once

#include <string>
#include <vector>

#include "commands/lint/findings.h"

namespace tarn::lint {

// In order of script and place. A function that one script creates is known to all. No message quotes a secret.
std::vector<Finding> check_scripts(const std::vector<std::string>& scripts);

}  // namespace tarn::lint
