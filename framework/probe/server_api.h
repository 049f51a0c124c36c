// PostgreSQL's headers, for C++.
//
// ereport(ERROR) is a longjmp, so in-server code holds no object with a destructor across a call
// into the server.
#pragma once

// Before the server's headers, which redefine printf and friends.
#include <algorithm>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <utility>

#include "framework/model/shared_with_probe/control.h"

#pragma GCC visibility push(default)
extern "C" {
#include "postgres.h"

#include "access/heapam.h"
#include "access/relation.h"
#include "access/xact.h"
#include "fmgr.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "storage/buf_internals.h"
#include "storage/bufmgr.h"
#include "storage/proc.h"
#include "storage/read_stream.h"
#include "storage/smgr.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/resowner.h"
}
#pragma GCC visibility pop

// Defines a function that SQL can call.
#define SQL_FUNCTION(name)   \
  extern "C" {               \
  PG_FUNCTION_INFO_V1(name); \
  }                          \
  extern "C" Datum name([[maybe_unused]] FunctionCallInfo fcinfo)
