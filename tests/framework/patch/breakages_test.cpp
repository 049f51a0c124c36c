#include "framework/patch/breakages.h"

#include <gmock/gmock.h>

namespace streamcheck {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

const std::string call_instruction = "\xE8\x00\x10\x00\x00"s;

// For the first instruction of a function.
std::vector<std::string> broken_forms(const std::string& first, const std::string& rest,
                                      const std::string& text = "f();") {
  constexpr std::uint64_t start = 0x1000;
  const std::string code = first + rest;
  const MachineCode machine_code{
      {{"f", {{start, start + code.size()}}}}, {{start, 0}}, code, start};
  std::vector<std::string> forms;
  for (const BrokenInstruction& each :
       breakages_in({{start, start + first.size()}}, machine_code, text))
    forms.push_back(each.bytes);
  return forms;
}

TEST(Breakages, InvertAndForceABranchOfEitherLength) {
  EXPECT_THAT(broken_forms("\x74\x05", "\xC3"), ElementsAre("\x75\x05", "\xEB\x05", "\x90\x90"));
  EXPECT_THAT(broken_forms("\x0F\x8F\1\2\3\4", "\xC3"),
              ElementsAre("\x0F\x8E\1\2\3\4", "\x90\xE9\1\2\3\4", std::string(6, '\x90')));
}

TEST(Breakages, SkipACallWhoseResultNoInstructionReads) {
  const std::string clear_then_test = "\x31\xC0\x85\xC0\xC3";
  for (const std::string& rest : {"\xC3"s, clear_then_test, call_instruction + "\x85\xC0"})
    EXPECT_THAT(broken_forms(call_instruction, rest), ElementsAre(std::string(5, '\x90')));
}

TEST(Breakages, LeaveACallWhoseResultIsUsed) {
  const std::string test_after_a_branch = "\x74\x01\xC3\x84\xC0\xC3";
  const std::string load_through_it = "\x48\x8B\x00\xC3"s;
  const std::string store_a_double = "\xF2\x0F\x11\x03\xC3";
  for (const std::string& rest : {test_after_a_branch, load_through_it, store_a_double})
    EXPECT_THAT(broken_forms(call_instruction, rest), ElementsAre());
  EXPECT_THAT(broken_forms(call_instruction, "\xC3", "return f();"), ElementsAre());
}

TEST(Breakages, ReturnInPlaceOfATailCallButNotOfAJump) {
  EXPECT_THAT(broken_forms("\xE9\x00\x10\x00\x00"s, ""), ElementsAre("\xC3\x90\x90\x90\x90"));
  EXPECT_THAT(broken_forms("\xEB\x00"s, "\xC3"), ElementsAre());
}

}  // namespace
}  // namespace streamcheck
