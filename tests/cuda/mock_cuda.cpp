// A CUDA driver with two devices, whose memory is the host's. Fills and copies happen at once, and graphs do
// nothing. Of the kernels it runs only launch_probe. It aborts where the real one would refuse a call or do
// harm, since gblas ignores some calls' results. MOCK_CUDA_FAULT names a function that fails, or is
// "no-device", "invalid-ptx" or "wrong-results".

#include "mock_cuda.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "gblas/backend/cuda/api.hpp"

using namespace gblas::detail::cu;

test::cuda_ledger mock_cuda_ledger;

namespace {

test::cuda_ledger& ledger = mock_cuda_ledger;

/// A device is also its primary context.
struct mock_device {
  int ordinal;
  const char* name;
  char uuid[16];
};

// The mock OpenCL driver's UUIDs are its names. So one is found there by its UUID, and the other by its name.
mock_device devices[]{{0, "first", "hopper-gpu"}, {1, "ampere-gpu", "unknown"}};

struct block {
  int ordinal;
  std::vector<char> bytes;
};

/// Also its only function.
struct mock_module {
  handle context;
  std::string ptx;
  std::string kernel{};
};

struct user_object {
  void* data;
  void (*destroy)(void*);

  ~user_object() {
    destroy(data);
    --ledger.user_objects;
  }
};

/// Or an instance of one.
struct mock_graph {
  std::vector<std::shared_ptr<user_object>> user_objects;
  /// A node without bytes is a command.
  std::list<graph_allocation> nodes;
};

struct mock_stream {
  handle context;
  mock_graph* captured = nullptr;
  std::uint64_t capture_number = 0;
  bool captures_strictly = false;
};

std::mutex mutex;
std::map<address, block> blocks;
std::list<mock_module> modules;
std::uint64_t captures_begun = 0;
int strict_captures = 0;
thread_local std::vector<handle> context_stack;
thread_local int capture_mode = 0;

bool has_fault(std::string_view name) {
  const char* const fault = std::getenv("MOCK_CUDA_FAULT");
  return fault != nullptr && fault == name;
}

void require(bool holds, const char* complaint) {
  if (holds) return;
  static_cast<void>(std::fprintf(stderr, "the mock CUDA driver was misused: %s\n", complaint));
  std::abort();
}

/// For calls that can fail.
template <class Work>
status attempt(const char* name, Work work) {
  const std::lock_guard lock{mutex};
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): && orders them
  if (has_fault(name) || (ledger.calls_until_failure > 0 && --ledger.calls_until_failure == 0)) {
    ledger.failed_call = name;
    return test::injected_failure;
  }
  work();
  return 0;
}

template <class Object>
status destroy(void* object, int& alive) {
  const std::lock_guard lock{mutex};
  require(object != nullptr && --alive >= 0, "what is destroyed is not alive");
  delete static_cast<Object*>(object);
  return 0;
}

handle current_context() {
  require(!context_stack.empty(), "no context is current");
  return context_stack.back();
}

void require_no_strict_capture() {
  require(strict_captures == 0 || capture_mode == relaxed_capture, "the call would spoil a capture");
}

/// Null is the current context's default stream.
mock_stream& stream_at(stream given) {
  static mock_stream legacy{};
  if (given != nullptr) return *reinterpret_cast<mock_stream*>(given);
  legacy.context = current_context();
  return legacy;
}

/// Returns whether the command is to run now.
bool take_command(stream on) {
  require(stream_at(on).context == current_context(), "the stream's context is not current");
  ++ledger.commands;
  ledger.last_stream = on;
  if (mock_graph* const graph = stream_at(on).captured) graph->nodes.emplace_back();
  return stream_at(on).captured == nullptr;
}

/// The allocation's start and contents, or null.
std::pair<const address, block>* block_at(address place) {
  auto found = blocks.upper_bound(place);
  if (found == blocks.begin()) return nullptr;
  --found;
  return place - found->first < found->second.bytes.size() ? &*found : nullptr;
}

char* bytes_at(address place, std::size_t count) {
  auto* const found = block_at(place);
  require(found != nullptr && found == block_at(place + count - 1), "the bytes are not of one allocation");
  return &found->second.bytes[place - found->first];
}

char* line_of(const rectangle_side& side, std::size_t line, std::size_t bytes) {
  require(side.pitch >= bytes, "the pitch is less than the line");
  const std::size_t offset = (side.line + line) * side.pitch + side.byte;
  if (side.memory_type == device_memory) return bytes_at(side.device + offset, bytes);
  return static_cast<char*>(const_cast<void*>(side.host)) + offset;
}

void run_probe(const mock_module& module, const launch_config& config, const void** arguments) {
  const unsigned group_size = config.group_size[0], count = config.groups[0] * group_size;
  // CUDA leaves OpenCL's registers at 0.
  const unsigned groups = module.ptx.find("%nctaid.x") != std::string::npos ? config.groups[0] : 0;
  const auto cells_at = [&](int position) {
    return reinterpret_cast<unsigned*>(
        bytes_at(*static_cast<const address*>(arguments[position]), count * sizeof count));
  };
  const unsigned step = *static_cast<const unsigned*>(arguments[0]);
  const unsigned* const earlier = cells_at(1);
  unsigned* const cells = cells_at(2);
  for (unsigned item = 0; item < count; ++item)
    cells[item] =
        step * earlier[count - 1 - item] + item % group_size + 64 * (item / group_size + 8 * groups);
  if (has_fault("wrong-results")) ++cells[count - 1];
}

}  // namespace

extern "C" {

status cuGetErrorName(status code, const char** name) {
  *name = code == invalid_ptx ? "CUDA_ERROR_INVALID_PTX" : "CUDA_ERROR_UNKNOWN";
  return 0;
}

status cuInit(unsigned /*flags*/) {
  return attempt(__func__, [] {});
}
status cuDriverGetVersion(int* version) {
  return attempt(__func__, [&] { *version = 13000; });
}
status cuDeviceGetCount(int* count) {
  return attempt(__func__, [&] { *count = has_fault("no-device") ? 0 : 2; });
}
status cuDeviceGet(int* device, int ordinal) {
  return attempt(__func__, [&] { *device = ordinal; });
}
status cuDeviceGetName(char* name, int room, int device) {
  return attempt(__func__, [&] { std::strncpy(name, devices[device].name, static_cast<std::size_t>(room)); });
}
status cuDeviceGetUuid_v2(char* uuid, int device) {
  return attempt(__func__, [&] { std::memcpy(uuid, devices[device].uuid, sizeof devices[device].uuid); });
}

status cuDevicePrimaryCtxRetain(handle* context, int device) {
  return attempt(__func__, [&] { *context = &devices[device]; });
}
status cuCtxGetId(handle context, unsigned long long* id) {
  return attempt(__func__, [&] { *id = reinterpret_cast<address>(context); });
}
status cuCtxGetCurrent(handle* context) {
  *context = context_stack.empty() ? nullptr : context_stack.back();
  return 0;
}
status cuCtxPushCurrent_v2(handle context) {
  context_stack.push_back(context);
  return 0;
}
status cuCtxPopCurrent_v2(handle* context) {
  *context = current_context();
  context_stack.pop_back();
  return 0;
}

status cuMemAlloc_v2(address* start, std::size_t bytes) {
  return attempt(__func__, [&] {
    require(bytes > 0, "an allocation is empty");
    require_no_strict_capture();
    // As on a card, the host cannot use these addresses, which are aligned to 512 bytes.
    static address next = address{1} << 60;
    *start = next;
    next += (bytes + 1023) / 512 * 512;
    blocks[*start] = {static_cast<mock_device*>(current_context())->ordinal, std::vector<char>(bytes, '?')};
    ++ledger.allocations;
  });
}
status cuMemFree_v2(address start) {
  const std::lock_guard lock{mutex};
  require_no_strict_capture();
  require(current_context() != nullptr && blocks.erase(start) == 1, "what is freed is no allocation");
  --ledger.allocations;
  return 0;
}
status cuMemAllocHost_v2(void** /*start*/, std::size_t /*bytes*/) { return out_of_memory; }
status cuMemFreeHost(void* /*start*/) { return test::injected_failure; }

status cuPointerGetAttributes(unsigned count, const pointer_fact* facts, void** answers, address place) {
  return attempt(__func__, [&] {
    const auto* const found = block_at(place);
    for (unsigned at = 0; found != nullptr && at < count; ++at) {
      using enum pointer_fact;
      if (facts[at] == memory_type) *static_cast<unsigned*>(answers[at]) = device_memory;
      if (facts[at] == device) *static_cast<int*>(answers[at]) = found->second.ordinal;
      if (facts[at] == range_start) *static_cast<address*>(answers[at]) = found->first;
      if (facts[at] == range_size) *static_cast<std::size_t*>(answers[at]) = found->second.bytes.size();
    }
  });
}

status cuMemsetD32Async(address to, unsigned word, std::size_t count, stream on) {
  return attempt(__func__, [&] {
    require(to % sizeof word == 0, "a fill is misaligned");
    auto* const words = reinterpret_cast<unsigned*>(bytes_at(to, count * sizeof word));
    if (take_command(on)) std::fill_n(words, count, word);
  });
}
status cuMemcpyDtoDAsync_v2(address to, address from, std::size_t bytes, stream on) {
  return attempt(__func__, [&] {
    if (take_command(on)) std::memcpy(bytes_at(to, bytes), bytes_at(from, bytes), bytes);
  });
}
status cuMemcpyHtoDAsync_v2(address to, const void* from, std::size_t bytes, stream on) {
  return attempt(__func__, [&] {
    require(take_command(on), "a graph would keep a host address");
    std::memcpy(bytes_at(to, bytes), from, bytes);
  });
}
status cuMemcpyDtoHAsync_v2(void* to, address from, std::size_t bytes, stream on) {
  return attempt(__func__, [&] {
    require(take_command(on), "a graph would keep a host address");
    std::memcpy(to, bytes_at(from, bytes), bytes);
  });
}
status cuMemcpy2DAsync_v2(const rectangle_copy* copy, stream on) {
  return attempt(__func__, [&] {
    require(take_command(on), "a graph would keep a host address");
    const std::size_t bytes = copy->line_bytes;
    for (std::size_t line = 0; line < copy->lines; ++line)
      std::memcpy(line_of(copy->to, line, bytes), line_of(copy->from, line, bytes), bytes);
  });
}

status cuModuleLoadDataEx(handle* module, const void* ptx, unsigned count, jit_option* options,
                          void** values) {
  if (has_fault("invalid-ptx")) {
    constexpr char log[] = "ptxas: syntax error";
    for (unsigned at = 0; at < count; ++at) {
      if (options[at] == jit_option::error_log) std::memcpy(values[at], log, sizeof log);
    }
    return invalid_ptx;
  }
  return attempt(__func__, [&] {
    require_no_strict_capture();
    *module = &modules.emplace_back(mock_module{current_context(), static_cast<const char*>(ptx)});
  });
}
status cuModuleGetFunction(handle* kernel, handle module, const char* name) {
  return attempt(__func__, [&] { static_cast<mock_module*>(*kernel = module)->kernel = name; });
}
status cuFuncGetAttribute(int* answer, int /*fact*/, handle /*kernel*/) {
  return attempt(__func__, [&] { *answer = 0; });
}
status cuTensorMapEncodeTiled(tensor_map* /*map*/, unsigned /*element*/, unsigned rank, void* start,
                              const std::uint64_t* /*sizes*/, const std::uint64_t* steps) {
  return attempt(__func__, [&] {
    require(rank == 3 && (reinterpret_cast<std::uintptr_t>(start) | steps[0] | steps[1]) % 16 == 0,
            "a tensor is misaligned");
  });
}
status cuLaunchKernelEx(const launch_config* config, handle kernel, const void** arguments,
                        void** /*extra*/) {
  return attempt(__func__, [&] {
    const mock_module& module = *static_cast<const mock_module*>(kernel);
    require(module.context == current_context(), "the kernel's context is not current");
    require(config->groups[0] > 0 && config->group_size[0] > 0, "a launch is empty");
    for (unsigned at = 0; at < config->attribute_count; ++at) {
      if (config->attributes[at].option != launch_option::overlap) continue;
      require(module.ptx.find("griddepcontrol.wait") != std::string::npos,
              "an overlapped kernel does not wait");
    }
    if (take_command(config->stream) && module.kernel == "launch_probe")
      run_probe(module, *config, arguments);
  });
}

status cuStreamCreate(stream* made, unsigned /*flags*/) {
  return attempt(__func__, [&] {
    *made = reinterpret_cast<stream>(new mock_stream{current_context()});
    ++ledger.streams;
  });
}
status cuStreamDestroy_v2(stream given) {
  require(stream_at(given).captured == nullptr, "a stream is destroyed during its capture");
  return destroy<mock_stream>(given, ledger.streams);
}
status cuStreamGetCtx(stream given, handle* context) {
  return attempt(__func__, [&] { *context = stream_at(given).context; });
}
status cuStreamSynchronize(stream given) {
  return attempt(__func__, [&] {
    require(stream_at(given).captured == nullptr, "the host waits for a stream that is being captured");
    require_no_strict_capture();
  });
}

// An event holds the number of commands before it, each of which takes a millisecond.
status cuEventCreate(handle* event, unsigned /*flags*/) {
  return attempt(__func__, [&] {
    require(current_context() != nullptr, "no context is current");
    *event = new int{};
    ++ledger.events;
  });
}
status cuEventDestroy_v2(handle event) { return destroy<int>(event, ledger.events); }
status cuEventRecord(handle event, stream /*on*/) {
  return attempt(__func__, [&] { *static_cast<int*>(event) = ledger.commands; });
}
status cuStreamWaitEvent(stream given, handle /*event*/, unsigned /*flags*/) {
  return attempt(__func__, [&] { stream_at(given); });
}
status cuEventSynchronize(handle /*event*/) { return attempt(__func__, require_no_strict_capture); }
status cuEventElapsedTime(float* milliseconds, handle first, handle last) {
  return attempt(__func__, [&] {
    *milliseconds = static_cast<float>(*static_cast<int*>(last) - *static_cast<int*>(first));
  });
}

status cuThreadExchangeStreamCaptureMode(int* mode) {
  std::swap(*mode, capture_mode);
  return 0;
}
status cuStreamGetCaptureInfo_v2(stream given, int* is_active, std::uint64_t* number, handle* graph,
                                 void* /*nodes*/, void* /*node_count*/) {
  return attempt(__func__, [&] {
    const mock_stream& on = stream_at(given);
    *is_active = on.captured != nullptr ? 1 : 0;
    *number = on.capture_number;
    if (graph != nullptr) *graph = on.captured;
  });
}
status cuStreamBeginCapture_v2(stream given, int mode) {
  return attempt(__func__, [&] {
    mock_stream& on = stream_at(given);
    require(given != nullptr && on.captured == nullptr, "the stream cannot begin a capture");
    on = {on.context, new mock_graph, captures_begun++, mode != relaxed_capture};
    strict_captures += on.captures_strictly ? 1 : 0;
    ++ledger.graphs;
  });
}
status cuStreamEndCapture(stream given, handle* graph) {
  return attempt(__func__, [&] {
    mock_stream& on = stream_at(given);
    require(on.captured != nullptr, "no capture is under way");
    strict_captures -= on.captures_strictly ? 1 : 0;
    *graph = on.captured;
    on = {on.context};
  });
}
status cuMemAllocAsync(address* start, std::size_t bytes, stream on) {
  return attempt(__func__, [&] {
    mock_graph* const graph = stream_at(on).captured;
    require(graph != nullptr, "the mock has no pools, only graphs' allocations");
    *start = (address{1} << 61) + (address{graph->nodes.size()} << 32);
    graph->nodes.push_back({{}, static_cast<mock_device*>(current_context())->ordinal, {}, bytes, *start});
  });
}
status cuGraphGetNodes(handle graph, handle* nodes, std::size_t* count) {
  return attempt(__func__, [&] {
    std::list<graph_allocation>& all = static_cast<mock_graph*>(graph)->nodes;
    require(nodes == nullptr || *count == all.size(), "the mock lists all nodes or none");
    *count = all.size();
    if (nodes != nullptr) std::ranges::transform(all, nodes, [](graph_allocation& node) { return &node; });
  });
}
status cuGraphNodeGetType(handle node, int* kind) {
  *kind = static_cast<graph_allocation*>(node)->bytes > 0 ? allocation_node : 0;
  return 0;
}
status cuGraphMemAllocNodeGetParams(handle node, graph_allocation* facts) {
  *facts = *static_cast<graph_allocation*>(node);
  require(facts->bytes > 0, "the node is no allocation");
  return 0;
}
status cuGraphInstantiateWithFlags(handle* instance, handle graph, unsigned long long /*flags*/) {
  return attempt(__func__, [&] {
    *instance = new mock_graph(*static_cast<mock_graph*>(graph));
    ++ledger.graphs;
  });
}
status cuGraphLaunch(handle /*instance*/, stream on) {
  return attempt(__func__, [&] { require(take_command(on), "a graph is launched during a capture"); });
}
status cuGraphDestroy(handle graph) { return destroy<mock_graph>(graph, ledger.graphs); }
status cuGraphExecDestroy(handle instance) { return destroy<mock_graph>(instance, ledger.graphs); }

status cuUserObjectCreate(handle* object, void* data, void (*destructor)(void*), unsigned references,
                          unsigned flags) {
  return attempt(__func__, [&] {
    require(references == 1 && flags == unsynchronised_destructor, "the mock has no such user objects");
    *object = new user_object{data, destructor};
    ++ledger.user_objects;
  });
}
status cuUserObjectRelease(handle object, unsigned references) {
  require(references == 1, "the object has only one reference");
  delete static_cast<user_object*>(object);
  return 0;
}
status cuGraphRetainUserObject(handle graph, handle object, unsigned references, unsigned flags) {
  return attempt(__func__, [&] {
    require(graph != nullptr && references == 1 && flags == move_user_object,
            "the graph cannot take the object");
    static_cast<mock_graph*>(graph)->user_objects.emplace_back(static_cast<user_object*>(object));
  });
}

}  // extern "C"
