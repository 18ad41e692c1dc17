#pragma once

// Every file that makes a queue compiles all that it uses. There each type of standard container costs about
// eighty functions, and one of these ten.

#include <cstddef>

namespace gblas::detail {

/// Values that start as zeros, and whose number is fixed when the list is made.
template <class T>
class fixed_list {
 public:
  explicit fixed_list(std::size_t size) : values_(new T[size]()), size_(size) {}
  fixed_list(fixed_list&& other) noexcept : values_(other.values_), size_(other.size_) {
    other.values_ = nullptr;
  }
  fixed_list& operator=(fixed_list&&) = delete;
  ~fixed_list() { delete[] values_; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* begin() const { return values_; }
  [[nodiscard]] T* end() const { return values_ + size_; }
  T& operator[](std::size_t position) const { return values_[position]; }

 private:
  T* values_;
  std::size_t size_;
};

/// Values that never move, in the order of their adding.
template <class T>
class linked_list {
  struct node {
    T value{};
    node* next = nullptr;
  };

 public:
  struct iterator {
    node* at;

    T& operator*() const { return at->value; }
    void operator++() { at = at->next; }
    bool operator!=(iterator other) const { return at != other.at; }
  };

  linked_list() = default;
  linked_list(const linked_list&) = delete;
  linked_list& operator=(const linked_list&) = delete;
  ~linked_list() { clear(); }

  [[nodiscard]] bool empty() const { return first_ == nullptr; }
  [[nodiscard]] iterator begin() const { return {first_}; }
  [[nodiscard]] iterator end() const { return {nullptr}; }

  T& add() {
    node* const added = new node;
    (empty() ? first_ : last_->next) = added;
    last_ = added;
    return added->value;
  }

  void drop_first() {
    const node* const dropped = first_;
    first_ = dropped->next;
    delete dropped;
  }

  void clear() {
    while (!empty()) drop_first();
  }

 private:
  node* first_ = nullptr;
  node* last_ = nullptr;
};

}  // namespace gblas::detail
