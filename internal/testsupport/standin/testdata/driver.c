// A stand-in for libcuda and libnvrtc: see package standin. It reads STAND_IN_DRIVER (13000 for CUDA 13.0),
// STAND_IN_PTX (90 for a driver that knows PTX 9.0), STAND_IN_GPU (90 for sm_90), STAND_IN_STACK (the bytes that each
// kernel needs), STAND_IN_INIT (what cuInit returns) and STAND_IN_HANG (text on which NVRTC never returns), and takes
// NVRTC's version from the name of its file.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { kOutOfMemory = 2, kUnsupportedPTX = 222, kNotFound = 500, kCapacity = 256 << 20, kHeader = 16, kPoison = 0xCD };

typedef struct Stream Stream;
typedef struct { Stream* stream; size_t steps; } Event;
typedef struct { enum { COPY, ZERO, FREE, FOLLOW, KERNEL } kind; char *to, *from; size_t size; Event event; } Step;
struct Stream { Step* steps; size_t count, done; Stream* capture; };  // A graph is one too.
typedef struct { unsigned shape[7]; Stream* stream; void* attributes; unsigned attribute_count; } Launch;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t released = PTHREAD_COND_INITIALIZER;
static char failing[64];
static int skips, failure, held, blocked, live, dependent, kernels, stalls, streams, most_streams = 32;
static size_t used, pooled, stack = 1024;

static int setting(const char* name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

static int add(Stream* s, Step step) {
  if (s->capture) s = s->capture;
  else kernels += step.kind == KERNEL;
  s->steps = realloc(s->steps, (s->count + 1) * sizeof step);
  s->steps[s->count++] = step;
  return 0;
}

// Work runs only when it is waited for.
static int run(Event until) {
  for (Stream* s = until.stream; s && s->done < until.steps;) {
    size_t place = s->done;
    Step step = s->steps[place];
    if (step.kind == KERNEL && held) {
      blocked++, pthread_cond_wait(&released, &lock), blocked--;
      continue;
    }
    if (step.kind == FOLLOW) run(step.event);
    if (step.kind == COPY) memcpy(step.to, step.from, step.size);
    if (step.kind == ZERO) memset(step.to, 0, step.size);
    if (step.kind == FREE) {
      size_t size = *(size_t*)(step.to - kHeader);
      memset(step.to, kPoison, size), free(step.to - kHeader);
      used -= size, live--;
    }
    if (s->done == place) s->done++, kernels -= step.kind == KERNEL;  // Another thread may have passed it meanwhile.
  }
  return 0;
}

// Stands for a wait for all kernels with the driver's lock held.
static int stall() { return stalls += held && kernels, 0; }

static int allocate(char** p, size_t size) {
  if (size > kCapacity - used) return pooled = kCapacity, kOutOfMemory;
  *p = (char*)memset(malloc(size + kHeader), kPoison, size + kHeader) + kHeader;
  *(size_t*)(*p - kHeader) = size;
  used += size, live++;
  if (pooled < used) pooled = used;
  return 0;
}

static int attribute(int id) {
  int gpu = setting("STAND_IN_GPU", 90);
  return id == 75 ? gpu / 10 : id == 76 ? gpu % 10 : id == 97 ? 227 << 10 : id == 16 ? 132 : id == 39 ? 2048 : 1;
}

static int load(const char* image) {
  int major = 0, minor = 0;
  sscanf(strstr(image, ".version") ?: "", ".version %d.%d", &major, &minor);
  return 10 * major + minor > setting("STAND_IN_PTX", 90) ? kUnsupportedPTX : 0;
}

static int create_stream(Stream** s) {
  if (++streams > most_streams) most_streams = streams, stall();
  return *s = calloc(1, sizeof **s), live++, 0;
}

static int launch(Launch* config) {
  if (config->stream->capture) dependent += config->attribute_count;  // There is no other attribute.
  return add(config->stream, (Step){KERNEL});
}

static int replay(Stream* graph, Stream* s) {
  for (size_t i = 0; i < graph->count; i++) add(s, graph->steps[i]);
  return 0;
}

static int injected(const char* name) {
  if (!failure || strncmp(name, failing, strlen(failing)) || skips-- > 0) return 0;
  int result = failure;
  return failure = 0, result;
}

#define LOCKED(name, parameters, result) \
  int name parameters {                  \
    pthread_mutex_lock(&lock);           \
    int status = (result);               \
    pthread_mutex_unlock(&lock);         \
    return status;                       \
  }
#define DRIVER(name, parameters, ...) LOCKED(name, parameters, injected(#name) ?: (__VA_ARGS__))

LOCKED(standin_fail, (char* prefix, int n, int result), (strcpy(failing, prefix), skips = n, failure = result))
LOCKED(standin_disarm, (), failure ? (failure = 0) : 1)
LOCKED(standin_hold, (int on), (held = on, pthread_cond_broadcast(&released)))
LOCKED(standin_blocked, (), blocked)
LOCKED(standin_stalls, (), stalls)
LOCKED(standin_live, (), live)
LOCKED(standin_dependent, (), dependent)

int cuGetExportTable() { return kNotFound; }  // A real NVRTC calls this in any driver that it finds.
int cuCtxSetCurrent() { return 0; }
int cuGetErrorName(int result, const char** text) { return *text = "CUDA_ERROR", 0; }
int cuGetErrorString(int result, const char** text) { return *text = "injected", 0; }

DRIVER(cuInit, (), setting("STAND_IN_INIT", 0))
DRIVER(cuDriverGetVersion, (int* version), *version = setting("STAND_IN_DRIVER", 13000), 0)
DRIVER(cuDeviceGetCount, (int* count), *count = 1, 0)
DRIVER(cuDeviceGetName, (char* name), strcpy(name, "Stand-in GPU"), 0)
DRIVER(cuDeviceGetAttribute, (int* value, int id), *value = attribute(id), 0)
DRIVER(cuDeviceTotalMem, (size_t* total), *total = kCapacity, 0)
DRIVER(cuMemGetInfo, (size_t* unused, size_t* total), *total = kCapacity, *unused = kCapacity - used, 0)
DRIVER(cuMemPoolGetAttribute, (void* pool, int id, size_t* value), *value = id == 5 ? pooled : used, 0)
DRIVER(cuMemPoolTrimTo, (), pooled = used, 0)
DRIVER(cuMemAllocFromPoolAsync, (char** p, size_t size), allocate(p, size))
DRIVER(cuMemFreeAsync, (char* p, Stream* s), add(s, (Step){FREE, p}))
DRIVER(cuMemHostAlloc, (void** p, size_t size), *p = malloc(size), 0)
DRIVER(cuMemHostRegister, (), live++, 0)
DRIVER(cuMemHostUnregister, (), live--, stall())
DRIVER(cuMemsetD8Async, (char* p, int value, size_t size, Stream* s), add(s, (Step){ZERO, p, 0, size}))
DRIVER(cuMemcpyAsync, (char* to, char* from, size_t size, Stream* s), add(s, (Step){COPY, to, from, size}))
DRIVER(cuMemcpyHtoDAsync, (char* to, char* from, size_t size, Stream* s), add(s, (Step){COPY, to, from, size}))
DRIVER(cuMemcpyDtoHAsync, (char* to, char* from, size_t size, Stream* s), add(s, (Step){COPY, to, from, size}))
DRIVER(cuModuleLoadData, (void* module, char* image), stall(), load(image))
DRIVER(cuFuncGetAttribute, (int* value), *value = setting("STAND_IN_STACK", 0), 0)
DRIVER(cuCtxGetLimit, (size_t* value), *value = stack, 0)
DRIVER(cuCtxSetLimit, (int id, size_t value), stack = value, stall())
DRIVER(cuModuleGetFunction, (uintptr_t* kernel), *kernel = 1, 0)
DRIVER(cuLaunchKernelEx, (Launch* config), launch(config))
DRIVER(cuStreamCreate, (Stream** s), create_stream(s))
DRIVER(cuStreamDestroy, (), streams--, live--, 0)
DRIVER(cuStreamSynchronize, (Stream* s), run((Event){s, s->count}))
DRIVER(cuStreamWaitEvent, (Stream* s, Event* e), add(s, (Step){FOLLOW, .event = *e}))
DRIVER(cuEventCreate, (Event** e), *e = calloc(1, sizeof **e), 0)
DRIVER(cuEventRecord, (Event* e, Stream* s), *e = (Event){s, s->count}, 0)
DRIVER(cuEventSynchronize, (Event* e), run(*e))
DRIVER(cuStreamBeginCapture, (Stream* s), s->capture = calloc(1, sizeof *s), 0)
DRIVER(cuStreamEndCapture, (Stream* s, Stream** graph), *graph = s->capture, s->capture = 0, live++, 0)
DRIVER(cuGraphInstantiateWithFlags, (Stream** ready, Stream* graph), *ready = graph, live++, 0)
DRIVER(cuGraphLaunch, (Stream* graph, Stream* s), replay(graph, s))
DRIVER(cuGraphDestroy, (), live--, 0)
DRIVER(cuGraphExecDestroy, (), live--, 0)
DRIVER(cuOther, (), 0)

static const char* own_file() {
  Dl_info self;
  return dladdr(own_file, &self), self.dli_fname;
}

int cuGetProcAddress_v2(const char* name, void** f) {
  return *f = dlsym(dlopen(own_file(), RTLD_NOW), name) ?: cuOther, 0;
}

// An image names the architecture that it was compiled for.
typedef struct { char image[64]; } Program;

int nvrtcVersion(int* major, int* minor) { return *major = atoi(strrchr(own_file(), '.') + 1), *minor = 0, 0; }
int nvrtcGetNumSupportedArchs(int* count) { return *count = 3, 0; }
int nvrtcGetSupportedArchs(int* all) { return all[0] = 75, all[1] = 80, all[2] = 90, 0; }
int nvrtcCreateProgram(Program** p, char* source) {
  while (getenv("STAND_IN_HANG") && strstr(source, getenv("STAND_IN_HANG"))) pause();
  return *p = calloc(1, sizeof **p), 0;
}
int nvrtcDestroyProgram(Program** p) { return free(*p), 0; }
int nvrtcCompileProgram(Program* p, int count, char** options) { return strcpy(p->image, options[0]), 0; }
int nvrtcGetPTXSize(Program* p, size_t* size) { return *size = sizeof *p, 0; }
int nvrtcGetCUBINSize(Program* p, size_t* size) { return *size = sizeof *p, 0; }
int nvrtcGetPTX(Program* p, Program* to) { return *to = *p, 0; }
int nvrtcGetCUBIN(Program* p, Program* to) { return *to = *p, 0; }
