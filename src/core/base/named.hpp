#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <vector>

namespace clrun {

/// Items in order, which are found by name in constant time, since a generated job may have very many. Of two with one
/// name the first is found. A string is its own name.
template <class Item>
class Named {
 public:
  Named() = default;
  Named(std::initializer_list<Item> items) {
    for (const Item& item : items) push_back(item);
  }

  void push_back(Item item) {
    items_.push_back(std::move(item));
    for (size_t i = places_.empty() ? 0 : size() - 1; size() > few && i < size(); ++i)
      places_.emplace(name_of(items_[i]), i);
  }

  void pop_back() {
    const auto place = places_.find(name_of(items_.back()));
    if (place != places_.end() && place->second == size() - 1) places_.erase(place);
    items_.pop_back();
    if (size() <= few) places_.clear();
  }

  [[nodiscard]] const Item* find(std::string_view name) const {
    if (places_.empty()) {
      const auto item = std::ranges::find(items_, name, name_of);
      return item == items_.end() ? nullptr : &*item;
    }
    const auto place = places_.find(std::string(name));
    return place == places_.end() ? nullptr : &items_[place->second];
  }
  [[nodiscard]] bool contains(std::string_view name) const { return find(name) != nullptr; }

  [[nodiscard]] const std::vector<Item>& items() const { return items_; }
  [[nodiscard]] auto begin() const { return items_.begin(); }
  [[nodiscard]] auto end() const { return items_.end(); }
  [[nodiscard]] size_t size() const { return items_.size(); }
  [[nodiscard]] bool empty() const { return items_.empty(); }

 private:
  /// So many are searched faster than they are indexed.
  static constexpr size_t few = 16;

  static const std::string& name_of(const Item& item) {
    if constexpr (std::is_same_v<Item, std::string>) {
      return item;
    } else {
      return item.name;
    }
  }

  std::vector<Item> items_;
  std::unordered_map<std::string, size_t> places_;
};

}  // namespace clrun
