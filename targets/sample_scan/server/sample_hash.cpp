#include "framework/probe/server_api.h"

extern "C" {
#include "common/hashfn.h"
#include "utils/array.h"
}

// The server's hash of these 32-bit words, unsigned.
SQL_FUNCTION(streamcheck_sample_hash) {
  ArrayType* words = PG_GETARG_ARRAYTYPE_P(0);
  const int count = ArrayGetNItems(ARR_NDIM(words), ARR_DIMS(words));
  PG_RETURN_INT64(
      hash_bytes(reinterpret_cast<unsigned char*>(ARR_DATA_PTR(words)), count * sizeof(int32)));
}
