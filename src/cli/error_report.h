// Errors as a person reads them. Each text is whole lines, safe for a terminal.
#pragma once

#include "base/error.h"

namespace tarn::cli {

// "002003 (02000): message"
std::string error_message(const SqlError& error);

// As in 12:5, both from 1.
std::string line_and_column(std::string_view script, std::size_t offset);

// The numbered line of `script` that the error is on, and a caret; only the position if a secret could show.
// `statement` is a view into `script`. An error with no span is at its start.
std::string error_excerpt(const SqlError& error, std::string_view statement, std::string_view script);

}  // namespace tarn::cli
