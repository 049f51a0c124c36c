#include "faults/failure_points.h"

#define FIU_ENABLE 1
#include <fiu-control.h>
#include <fiu.h>

namespace streamcheck::faults {
namespace {

constexpr std::uint32_t max_interruptions = 20;

// libfiu's callback takes no user data.
struct Question {
  Plan* plan;
  Kind kind;
  bool (*is_due)();
  const Read* read;
  int fault_index;
  std::uint64_t address;
};
thread_local Question question;

bool call_is_due() {
  const PlannedFault& fault = question.plan->faults[question.fault_index];
  if (fault.after_another && !question.plan->has_fired) return false;
  const std::uint32_t attempt = ++question.plan->attempts_seen[question.fault_index];
  // A server may rightly retry EINTR without end, so that fault must end.
  if (fault.kind == Kind::eintr && attempt >= fault.attempt + max_interruptions) return false;
  return fault.persistent ? attempt >= fault.attempt : attempt == fault.attempt;
}

bool attempt_is_due() {
  const PlannedFault& fault = question.plan->faults[question.fault_index];
  const Read& read = *question.read;
  return !read.by_exempt_process && fault.relation == read.relation && fault.fork == read.fork &&
         fault.block >= read.first_block && fault.block < read.end_block && call_is_due();
}

// By address alone, so that the same blocks suffer in every run with this seed.
bool address_is_chosen() {
  constexpr std::uint64_t multiplier = 0x9e3779b97f4a7c15;
  constexpr std::uint64_t cut_one_in = 3;
  constexpr std::uint64_t delay_one_in = 101;
  const std::uint64_t draw =
      ((question.address ^ question.plan->disturbance_seed) * multiplier) >> 40U;
  if (draw % delay_one_in == 0) return question.kind == Kind::delay;
  return draw % cut_one_in == 0 && question.kind == Kind::short_read;
}

int answer(const char* /*name*/, int* /*failnum*/, void** /*failinfo*/, unsigned* /*flags*/) {
  return static_cast<int>(question.is_due());
}

[[gnu::constructor]] void enable_failure_points() {
  fiu_init(0);
  for (const KindRow& kind : kinds) fiu_enable_external(kind.name, 1, nullptr, 0, answer);
}

bool ask(const Question& asked) {
  question = asked;
  return fiu_fail(row_of(asked.kind).name) != 0;
}

}  // namespace

bool planned_fault_fires(Plan& plan, int index, const Read& read) {
  return ask({&plan, plan.faults[index].kind, attempt_is_due, &read, index});
}

bool planned_call_fails(Plan& plan, int index) {
  return ask({&plan, plan.faults[index].kind, call_is_due, nullptr, index});
}

bool background_fault_fires(Plan& plan, Kind kind, std::uint32_t file_number, std::uint32_t block) {
  return ask({.plan = &plan,
              .kind = kind,
              .is_due = address_is_chosen,
              .address = (std::uint64_t{file_number} << 32U) + block});
}

}  // namespace streamcheck::faults
