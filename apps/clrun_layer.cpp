// What an OpenCL loader looks for in a layer.

#include "capture/layer/layer.hpp"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info question, size_t size, void* answer, size_t* needed) {
  if (question != CL_LAYER_API_VERSION || (answer != nullptr && size < sizeof(cl_layer_api_version)))
    return CL_INVALID_VALUE;
  if (answer != nullptr) *static_cast<cl_layer_api_version*>(answer) = CL_LAYER_API_VERSION_100;
  if (needed != nullptr) *needed = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* next, cl_uint* own_entries, const cl_icd_dispatch** own) {
  constexpr cl_uint known = sizeof(cl_icd_dispatch) / sizeof(void*);
  *own = &clrun::layer::start(*next, entries);
  *own_entries = entries < known ? entries : known;
  return CL_SUCCESS;
}

// Loaders that can shut down take a layer only if it has these too.
extern "C" cl_int clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* next, cl_uint* own_entries,
                                            const cl_icd_dispatch** own, const cl_properties* /*properties*/) {
  return clInitLayer(entries, next, own_entries, own);
}

extern "C" cl_int clDeinitLayer() { return CL_SUCCESS; }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
