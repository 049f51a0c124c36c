// Settings that the user gives, with --set or in a SQL target.
#pragma once

#include "framework/model/cases/case.h"

namespace streamcheck {

inline constexpr const char* preloaded_libraries = "shared_preload_libraries";

// From NAME=VALUE. Throws CannotTest for any other form, and for a setting that we must control.
void add_given_setting(const std::string& text, Settings& settings);

bool can_be_given(const std::string& name);

// The new value wins, but the libraries of both are preloaded.
void override_setting(Settings& settings, const std::string& name, const std::string& value);

}  // namespace streamcheck
