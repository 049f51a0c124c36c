// conda-forge's pg_config.h asks for this header, which glibc has merged into locale.h.
#pragma once

#include <locale.h>  // NOLINT(modernize-deprecated-headers): included from C
