#include "framework/engine/ledger.h"

namespace streamcheck {
namespace {

auto find_same(Summary& summary, const Finding& finding) {
  return std::ranges::find_if(summary.findings, [&](const Finding& other) {
    return other.failure.signature == finding.failure.signature;
  });
}

}  // namespace

bool Ledger::count(const Finding& finding) {
  return update([&](Summary& summary) {
    tally_of(summary, finding.target).signatures.insert(finding.failure.signature);
    const auto same = find_same(summary, finding);
    if (same != summary.findings.end()) {
      ++same->count;
      return false;
    }
    summary.findings.push_back(finding);
    return true;
  });
}

void Ledger::amend(const Finding& finding) {
  update([&](Summary& summary) {
    Finding& kept = *find_same(summary, finding);
    const Number count = kept.count;
    kept = finding;
    kept.count = count;
  });
}

}  // namespace streamcheck
