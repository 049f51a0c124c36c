// The kinds of fault. Each strikes the calls at one site, and allows the server certain answers.
//
// A new kind is a row here, and its effect where the site is: effect.cpp for reads,
// file_wrappers.cpp for opens and writes, and the probe's simulate/call_faults.cpp for the others.
#pragma once

#include <array>
#include <cerrno>
#include <cstdint>

namespace streamcheck::faults {

// A read is addressed by its block, and any other call by its place and its number there.
enum class Site : std::uint8_t { read, interrupt, allocation, open, write, worker };

// What the server may do, besides going on as if nothing had happened.
enum class Answer : std::uint8_t {
  nothing,
  error,
  error_naming_the_file,
  end_of_the_session,
  recovery,
};

// One way in which a kind strikes.
struct Variant {
  const char* name = nullptr;
  const char* effect = "";  // completes "The call ..."
  const char* sqlstate = "";
  int error_number = 0;
};

struct KindRow {
  const char* name;
  const char* plural;
  const char* summary;
  Site site;
  Answer answer;
  int weight;  // how often it is drawn, among the kinds of reads or among the others
  std::array<Variant, 3> variants;
};

enum class Kind : std::uint8_t {
  short_read,
  eio,
  eintr,
  eof,
  corrupt,
  delay,
  cancel,
  terminate,
  out_of_memory,
  open_fails,
  write_fails,
  worker_exits,
  crash,
};

// clang-format off
inline constexpr std::array<KindRow, 13> kinds{{
  {"short-read", "short reads",
   "the read ends after the block, or inside it", Site::read, Answer::nothing, 6,
   {{{"", "ends after that block", "XX001"}}}},
  {"eio", "reads that fail with EIO",
   "the read fails with EIO", Site::read, Answer::error_naming_the_file, 3,
   {{{"", "fails with EIO", "58030", EIO}}}},
  {"eintr", "reads that fail with EINTR",
   "the read fails with EINTR", Site::read, Answer::error_naming_the_file, 2,
   {{{"", "fails with EINTR", "XX000", EINTR}}}},
  {"eof", "files that end early",
   "the file seems to end before the block", Site::read, Answer::error_naming_the_file, 2,
   {{{"", "finds the end of the file there", "XX001"}}}},
  {"corrupt", "damaged pages",
   "one bit of the block is flipped, and its checksum fails", Site::read,
   Answer::error_naming_the_file, 2, {{{"", "gives a damaged page", "XX001"}}}},
  {"delay", "late reads",
   "the read is late, so that completions arrive out of order", Site::read, Answer::nothing, 2,
   {{{"", "completes late"}}}},
  {"cancel", "cancels",
   "the statement is cancelled", Site::interrupt, Answer::error, 8,
   {{{"", "meets a query cancel", "57014"}}}},
  {"terminate", "terminated backends",
   "the backend is told to exit", Site::interrupt, Answer::end_of_the_session, 3,
   {{{"", "meets pg_terminate_backend()", "57P01"}}}},
  {"out-of-memory", "failed allocations",
   "an allocation fails", Site::allocation, Answer::error, 6,
   {{{"", "finds no memory", "53200"}}}},
  {"open-fails", "failed opens",
   "a relation's file cannot be opened", Site::open, Answer::error_naming_the_file, 5,
   {{{"emfile", "fails with EMFILE", "53000", EMFILE},
     {"enfile", "fails with ENFILE", "53000", ENFILE},
     {"enoent", "fails with ENOENT", "58P01", ENOENT}}}},
  {"write-fails", "failed writes",
   "a relation's file cannot be written, extended, truncated or synced", Site::write,
   Answer::error_naming_the_file, 8,
   {{{"eio", "fails with EIO", "58030", EIO},
     {"enospc", "fails with ENOSPC", "53100", ENOSPC},
     {"short", "writes only half a block", "53100"}}}},
  {"worker-exits", "I/O workers that exit",
   "an I/O worker exits, idle or not", Site::worker, Answer::nothing, 4,
   {{{"one", "comes as an I/O worker is told to exit"},
     {"all", "comes as all I/O workers are told to exit"},
     {"dies", "comes as an I/O worker gets SIGINT"}}}},
  {"crash", "crashes",
   "the backend is killed, and the server recovers", Site::interrupt, Answer::recovery, 1,
   {{{"", "meets SIGKILL", "57P02"}}}},
}};
// clang-format on

constexpr const KindRow& row_of(Kind kind) {
  return kinds[static_cast<std::size_t>(kind)];
}

using KindSet = std::uint16_t;

constexpr KindSet bit_of(Kind kind) {
  return static_cast<KindSet>(1U << static_cast<unsigned>(kind));
}

constexpr unsigned bit_of(Site site) {
  return 1U << static_cast<unsigned>(site);
}

}  // namespace streamcheck::faults
