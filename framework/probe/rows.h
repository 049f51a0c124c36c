#pragma once

#include "framework/probe/server_api.h"

extern "C" {
#include "utils/tuplestore.h"
}

namespace streamcheck::probe {

// The result of a function that RETURNS SETOF one column.
class Rows {
 public:
  explicit Rows(FunctionCallInfo call)
      : result_(reinterpret_cast<ReturnSetInfo*>(call->resultinfo)) {
    InitMaterializedSRF(call, MAT_SRF_USE_EXPECTED_DESC);
  }

  void add(Datum value) const {
    bool is_null = false;
    tuplestore_putvalues(result_->setResult, result_->setDesc, &value, &is_null);
  }

  void add_text(const char* text) const { add(CStringGetTextDatum(text)); }

 private:
  ReturnSetInfo* result_;
};

// The result of a function with several OUT parameters, none of them null.
template <std::size_t columns>
Datum row_of(FunctionCallInfo call, std::array<Datum, columns> values) {
  TupleDesc type = nullptr;
  get_call_result_type(call, nullptr, &type);
  std::array<bool, columns> nulls{};
  return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(type), values.data(), nulls.data()));
}

}  // namespace streamcheck::probe
