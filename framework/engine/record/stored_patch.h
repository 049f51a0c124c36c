// A campaign's patch may have been built on several hosts, each with addresses of its own.
#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

// By their changed lines. Also true if neither has one.
bool have_the_same_patch(const Summary& one, const Summary& other);

// What has run of the summary's own copy of the patch, line by line and function by function.
Summary in_terms_of(const std::shared_ptr<const Patch>& patch, Summary summary);

}  // namespace streamcheck
