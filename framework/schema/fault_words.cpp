#include "framework/schema/fault_words.h"

#include <fmt/core.h>

#include "framework/schema/address.h"

namespace streamcheck {
namespace {

std::string call_named_by(const Entry& fault) {
  const std::string& place = fault.values.word("place");
  const auto noun_or = [&](const char* any) { return place.empty() ? any : place; };
  const std::string number = fmt::format(" number {}", fault.values.number("call"));
  switch (row_of(fault).site) {
    case faults::Site::allocation:
      return "allocation" + number + (place.empty() ? "" : " in " + place);
    case faults::Site::open:
      return "open()" + number + " of a relation's file" +
             (place.empty() ? "" : " in the " + place);
    case faults::Site::write:
      return noun_or("change") + number + " of a relation's file";
    default:
      return noun_or("step of the stream") + number;
  }
}

}  // namespace

std::string block_named_by(const Values& address) {
  const bool is_main = !address.contains("fork") || address.word("fork") == "main";
  return fmt::format("block {} of {}{}", address.number("block"), address.word("relation"),
                     is_main ? "" : "'s " + address.word("fork") + " fork");
}

std::string fault_in_words(const Entry& fault) {
  const Values& values = fault.values;
  const auto is_set = [&](const char* name) { return values.contains(name) && values.flag(name); };
  return fmt::format(
      "{}{}{} {}{}",
      is_of_a_read(fault)
          ? fmt::format("read number {} of {}", values.number("attempt"), block_named_by(values))
          : call_named_by(fault),
      is_set("after_another") ? " after the first fault" : "",
      is_set("persistent") ? ", like every later one," : "",
      ends_inside_a_block(fault) ? "ends inside that block" : variant_of(fault).effect,
      tries_struck_by(fault) > 1
          ? fmt::format(", in each of the first {} tries", tries_struck_by(fault))
          : "");
}

}  // namespace streamcheck
