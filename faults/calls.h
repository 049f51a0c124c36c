// The calls at every site but reads. A place is a part of a site whose calls are counted by
// themselves, such as one memory context. That keeps a call's number when the backend's caches are
// warmer or colder.
#pragma once

#include <array>
#include <atomic>

#include "faults/kinds.h"

namespace streamcheck::faults {

using PlaceName = std::array<char, 48>;

// What a run without faults did at one place.
struct CallsAtPlace {
  Site site;
  PlaceName name;
  std::uint32_t count;
  std::uint32_t first_in_a_stream;  // while one on a watched relation was open; 0 if none was
  std::uint32_t last_in_a_stream;
  std::uint32_t near_count;
  std::array<std::uint32_t, 4> near_the_patch;  // each comes just before or after a changed line
  std::uint32_t first_after_a_line;             // 0 if none came after one
};

struct CallList {
  std::atomic<bool> is_wanted;
  std::uint32_t run;  // tells one list from the next
  std::uint32_t last_run_with_a_line;
  std::atomic<std::uint32_t> place_count;
  std::array<CallsAtPlace, 96> places;
};

// The first call that one of a plan's faults has struck.
struct StruckCall {
  bool has_fired;
  bool may_panic;     // by design: in a critical section, or on a failed sync
  bool is_elsewhere;  // in a process other than the backend, which reports it in words of its own
  std::uint32_t file_number;
  bool is_worded_by_its_caller = false;
};

// What only server code can tell about a call.
struct Caller {
  bool is_exempt;
  bool is_elsewhere;
  bool is_io_worker;
  bool has_a_stream;
  bool is_in_a_critical_section;
  bool asks_whether_a_file_exists;
  bool counts_blocks;
};

struct Call {
  Site site;
  const char* place;  // its address stays the same for as long as its text does
  std::uint32_t file_number;
  bool is_a_sync;
  bool may_be_missing;                   // so ENOENT would be an answer, and no fault
  bool is_worded_by_its_caller = false;  // as an allocation that may give NULL is
};

// Where the server looks for a relation's end, it takes any failure to open the next segment for
// that end. This known bug has no one symptom, so a fault strikes there only if it names the place.
inline constexpr const char* search_for_the_end = "search for the last segment";

struct Strike {
  Kind kind;
  const Variant* variant;  // null if the call is to go on
};

}  // namespace streamcheck::faults

#pragma GCC visibility push(default)
extern "C" {
// Counts the call, and asks libfiu whether a fault strikes it.
streamcheck::faults::Strike streamcheck_call(const streamcheck::faults::Call& call);

// The probe sets these. The last has bit_of(Site) for each site whose next call follows a changed
// line.
extern streamcheck::faults::Caller (*streamcheck_caller)();
extern void (*streamcheck_on_struck_call)(int fault);
extern unsigned streamcheck_sites_near_the_patch;
}
#pragma GCC visibility pop
