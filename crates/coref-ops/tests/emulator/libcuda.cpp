// A stand-in for NVIDIA's driver that runs `kernels.cu` on the processor, for tests with no GPU.
//
//     g++ -std=c++17 -O2 -shared -fPIC libcuda.cpp -o DIR/libcuda.so
//     LD_LIBRARY_PATH=DIR cargo test --features cuda
//
// It is stricter than a GPU where it can be. New memory is NaN and ends at a guard page. A block's
// threads run one at a time from barrier to barrier, in an order that flips with each launch, so
// a missing barrier gives a wrong result.

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace {

struct Index {
    unsigned x, y, z;
};

struct Fiber {
    ucontext_t context;
    std::vector<char> stack = std::vector<char>(32 << 10);
    bool finished;
};

std::mutex device;
Index threadIdx, blockIdx, blockDim, gridDim;
ucontext_t scheduler;
std::vector<Fiber> fibers(1024);
std::function<void()> body;

void __syncthreads() { swapcontext(&fibers[threadIdx.x].context, &scheduler); }
void atomicAdd(float* to, float value) { *to += value; }

}  // namespace

#define __device__ inline
#define __global__
#define __shared__ static
#define __launch_bounds__(threads)
#include "../../src/cuda/kernels.cu"

namespace {

enum Status { OK = 0, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, INVALID_DEVICE = 101, INVALID_CONTEXT = 201, NOT_FOUND = 500 };

struct Kernel {
    std::function<std::function<void()>(void**)> bind;
    bool has_barriers;
};

template <typename... Arguments, size_t... At>
std::function<void()> unpack(void (*kernel)(Arguments...), void** arguments, std::index_sequence<At...>) {
    return [=] { kernel(*static_cast<Arguments*>(arguments[At])...); };
}

template <typename... Arguments>
Kernel kernel(void (*function)(Arguments...), bool has_barriers) {
    auto sequence = std::index_sequence_for<Arguments...>();
    return {[=](void** arguments) { return unpack(function, arguments, sequence); }, has_barriers};
}

std::map<std::string, Kernel> kernels = {
    {"add_rows", kernel(add_rows, false)},         {"dot_rows", kernel(dot_rows, false)},
    {"softmax", kernel(softmax, false)},           {"softmax_back", kernel(softmax_back, false)},
    {"add_product", kernel(add_product, true)},    {"lstm_forward", kernel(lstm_forward, true)},
    {"lstm_back", kernel(lstm_back, true)},
};

thread_local void* current_context;
std::map<char*, size_t> allocations;
const size_t PAGE = getpagesize();
bool reversed;

size_t whole_pages(size_t bytes) { return (bytes + PAGE - 1) / PAGE * PAGE; }

bool is_allocated(char* start, size_t bytes) {
    std::lock_guard<std::mutex> lock(device);
    auto found = allocations.find(start);
    return current_context && found != allocations.end() && bytes <= found->second;
}

// False if some threads wait at a barrier that others never reach.
bool run_block(bool has_barriers) {
    unsigned threads = blockDim.x, finished = 0;
    for (unsigned at = 0; has_barriers && at < threads; at++) {
        Fiber& fiber = fibers[at];
        if (!fiber.context.uc_link) getcontext(&fiber.context);
        fiber.context.uc_stack = {fiber.stack.data(), 0, fiber.stack.size()};
        fiber.context.uc_link = &scheduler;
        fiber.finished = false;
        makecontext(&fiber.context, [] { body(), fibers[threadIdx.x].finished = true; }, 0);
    }
    while (finished == 0) {
        for (unsigned turn = 0; turn < threads; turn++) {
            threadIdx = {reversed ? threads - 1 - turn : turn, 0, 0};
            has_barriers ? (void)swapcontext(&scheduler, &fibers[threadIdx.x].context) : body();
            finished += !has_barriers || fibers[threadIdx.x].finished;
        }
    }
    return finished == threads;
}

}  // namespace

extern "C" {

Status cuInit(unsigned) { return OK; }
Status cuDeviceGet(int* found, int number) { return *found = 0, number == 0 ? OK : INVALID_DEVICE; }
// The one attribute that is asked for is whether there are memory pools.
Status cuDeviceGetAttribute(int* value, int, int) { return *value = 1, OK; }
Status cuDeviceGetDefaultMemPool(void** pool, int) { return *pool = &allocations, OK; }
Status cuMemPoolSetAttribute(void* pool, int, void*) { return pool == &allocations ? OK : INVALID_VALUE; }
Status cuDevicePrimaryCtxRetain(void** context, int) { return *context = &device, OK; }
Status cuDevicePrimaryCtxRelease_v2(int) { return OK; }
Status cuCtxGetCurrent(void** context) { return *context = current_context, OK; }
Status cuCtxSetCurrent(void* context) { return current_context = context, OK; }
Status cuStreamSynchronize(void*) { return current_context ? OK : INVALID_CONTEXT; }
Status cuGetErrorString(int, const char** text) { return *text = "refused by the emulator", OK; }
Status cuModuleLoadData(char** module, const char* ptx) { return *module = strdup(ptx), OK; }
Status cuModuleUnload(char* module) { return free(module), OK; }

Status cuModuleGetFunction(Kernel** found, const char* module, const char* name) {
    if (!kernels.count(name) || !strstr(module, (".entry " + std::string(name) + "(").c_str())) return NOT_FOUND;
    return *found = &kernels.at(name), OK;
}

Status cuMemAllocAsync(char** start, size_t bytes, void*) {
    if (!current_context) return INVALID_CONTEXT;
    if (bytes == 0) return INVALID_VALUE;
    size_t usable = whole_pages(bytes);
    void* pages = mmap(nullptr, usable + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return OUT_OF_MEMORY;
    memset(pages, 0xff, usable);
    mprotect(static_cast<char*>(pages) + usable, PAGE, PROT_NONE);
    *start = static_cast<char*>(pages) + usable - bytes;
    std::lock_guard<std::mutex> lock(device);
    return allocations[*start] = bytes, OK;
}

Status cuMemFreeAsync(char* start, void*) {
    // The driver would refuse, and a destructor would let that leak pass in silence.
    if (!current_context) abort();
    if (!is_allocated(start, 0)) return INVALID_VALUE;
    std::lock_guard<std::mutex> lock(device);
    size_t bytes = allocations.extract(start).mapped();
    return munmap(start + bytes - whole_pages(bytes), whole_pages(bytes) + PAGE), OK;
}

Status cuMemsetD8Async(char* to, unsigned char value, size_t bytes, void*) {
    return is_allocated(to, bytes) ? (memset(to, value, bytes), OK) : INVALID_VALUE;
}

Status cuMemcpyHtoDAsync_v2(char* to, const void* from, size_t bytes, void*) {
    return is_allocated(to, bytes) ? (memcpy(to, from, bytes), OK) : INVALID_VALUE;
}

Status cuMemcpyDtoHAsync_v2(void* to, char* from, size_t bytes, void*) {
    return is_allocated(from, bytes) ? (memcpy(to, from, bytes), OK) : INVALID_VALUE;
}

Status cuLaunchKernel(Kernel* kernel, unsigned x, unsigned y, unsigned z, unsigned threads, unsigned threads_y,
                      unsigned threads_z, unsigned shared_bytes, void*, void** arguments, void**) {
    if (!current_context) return INVALID_CONTEXT;
    bool grid_fits = x - 1 < INT32_MAX && y - 1 < UINT16_MAX && z - 1 < UINT16_MAX;
    if (!grid_fits || threads - 1 >= fibers.size() || threads_y * threads_z != 1 || shared_bytes) return INVALID_VALUE;
    std::lock_guard<std::mutex> lock(device);
    gridDim = {x, y, z};
    blockDim = {threads, 1, 1};
    body = kernel->bind(arguments);
    reversed = !reversed;
    for (size_t block = 0; block < size_t(x) * y * z; block++) {
        blockIdx = {unsigned(block % x), unsigned(block / x % y), unsigned(block / x / y)};
        if (!run_block(kernel->has_barriers)) return INVALID_VALUE;
    }
    return OK;
}

}  // extern "C"
