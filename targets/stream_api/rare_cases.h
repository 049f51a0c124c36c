#pragma once

#include "framework/model/cases/case.h"

namespace streamcheck::targets::stream_api {

std::vector<Case> rare_cases();

}  // namespace streamcheck::targets::stream_api
