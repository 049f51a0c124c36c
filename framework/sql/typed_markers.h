// Markers as people type them. One that is taken for a comment would quietly add its statements to
// the part before, and an expectation would go unchecked.
#pragma once

#include <string>

namespace streamcheck::sql {

// Gives the text with each marker in the form that the parser reads, on the same lines. Throws
// CannotTest for a line that may be a marker and cannot be read as one for certain.
//
// This is no part of parsing, since a saved case must keep the meaning that its text had.
std::string with_plain_markers(const std::string& text, const std::string& file);

}  // namespace streamcheck::sql
