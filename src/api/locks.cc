#include "api/locks.h"

#include <pthread.h>

#include <memory>
#include <set>

#include "base/system.h"

namespace sporeling::api {
namespace {

std::mutex bookkeeping;
std::set<ModelMutex*>* model_mutexes = nullptr;  // Never destroyed: a static model may outlive anything else.

void after_fork_in_child() {
  if (model_mutexes != nullptr) {
    for (ModelMutex* mutex : *model_mutexes) mutex->forget_lost_holder();
  }
  bookkeeping.unlock();
}

}  // namespace

std::unique_lock<std::mutex> lock_bookkeeping() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once,
               [] { os::at_fork([] { bookkeeping.lock(); }, [] { bookkeeping.unlock(); }, after_fork_in_child); });
  return std::unique_lock(bookkeeping);
}

ModelMutex::ModelMutex() {
  const auto lock = lock_bookkeeping();
  if (model_mutexes == nullptr) model_mutexes = new std::set<ModelMutex*>;
  model_mutexes->insert(this);
}

ModelMutex::~ModelMutex() {
  const auto lock = lock_bookkeeping();
  model_mutexes->erase(this);
}

void ModelMutex::forget_lost_holder() {
  if (holder_ == std::this_thread::get_id()) return;
  std::construct_at(&mutex_);
  holder_ = std::thread::id();
}

ModelMutex::Lock::Lock(ModelMutex& mutex) : mutex_(mutex), is_nested_(mutex.holder_ == std::this_thread::get_id()) {
  if (is_nested_) return;
  mutex_.mutex_.lock();
  mutex_.holder_ = std::this_thread::get_id();
}

ModelMutex::Lock::~Lock() {
  if (is_nested_) return;
  mutex_.holder_ = std::thread::id();
  mutex_.mutex_.unlock();
}

}  // namespace sporeling::api
