#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "capture/layer/layer.hpp"

namespace clrun::layer {

/// Whatever comes after this layer.
inline cl_icd_dispatch driver;

// The answer of a clGet...Info call, which takes `question` first. It is zero or empty if there is none.
template <class Value>
Value value_from(auto call, auto... question) {
  Value value{};
  call(question..., sizeof value, &value, nullptr);  // NOLINT(bugprone-sizeof-expression): a handle is a pointer
  return value;
}

template <class Item>
std::vector<Item> list_from(auto call, auto... question) {
  constexpr size_t item_size = sizeof(Item);  // NOLINT(bugprone-sizeof-expression)
  size_t size = 0;
  call(question..., 0, nullptr, &size);
  std::vector<Item> items(size / item_size);
  if (size > 0) call(question..., size, items.data(), nullptr);
  return items;
}

std::string text_from(auto call, auto... question) {
  std::vector<char> text = list_from<char>(call, question...);
  text.push_back('\0');
  return text.data();
}

inline cl_int status_of(cl_event event) {
  return value_from<cl_int>(driver.clGetEventInfo, event, cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS});
}

inline bool has_failed(cl_event event) { return status_of(event) < CL_COMPLETE; }
inline bool is_pending(cl_event event) { return status_of(event) > CL_COMPLETE; }

/// For a callback, which NVIDIA and PoCL 7 tell CL_COMPLETE even if the event has failed.
inline cl_int outcome_of(cl_event event, cl_int told) { return std::min(told, status_of(event)); }

inline uint64_t number_of(const void* handle) { return reinterpret_cast<uintptr_t>(handle); }

}  // namespace clrun::layer
