#pragma once

#include "framework/model/cases/target.h"

namespace streamcheck::sql {

// Its name is that of `file`, made safe to be part of another file's name.
Target target_from_sql(const std::string& text, const std::string& file);

}  // namespace streamcheck::sql
