// A stand-in for libcuda and libnvrtc: see package standin. It takes NVRTC's version from the name of its file, and
// reads these variables:
//
//   STAND_IN_DRIVER  the driver's version: 13000 for CUDA 13.0
//   STAND_IN_PTX     the newest PTX that the driver knows: 90 for PTX 9.0
//   STAND_IN_GPU     the GPU's architecture: 90 for sm_90
//   STAND_IN_STACK   the bytes of stack that each kernel needs
//   STAND_IN_INIT    what cuInit returns
//   STAND_IN_HANG    text in a source on which NVRTC never returns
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
typedef struct { Stream* stream; size_t steps; } Event;  // It has happened once the stream has done so many steps.
typedef struct { enum { COPY, ZERO, FREE, WAIT_EVENT, KERNEL } kind; char *to, *from; size_t size; Event event; } Step;
struct Stream { Step* steps; size_t count, done; Stream* capture; };  // A graph is a Stream too.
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
      blocked++;
      pthread_cond_wait(&released, &lock);
      blocked--;
      continue;
    }
    if (step.kind == WAIT_EVENT) run(step.event);
    if (step.kind == COPY) memcpy(step.to, step.from, step.size);
    if (step.kind == ZERO) memset(step.to, 0, step.size);
    if (step.kind == FREE) {
      size_t size = *(size_t*)(step.to - kHeader);
      memset(step.to, kPoison, size);
      free(step.to - kHeader);
      used -= size;
      live--;
    }
    if (s->done == place) {  // Another thread may have done this step while this one waited.
      s->done++;
      kernels -= step.kind == KERNEL;
    }
  }
  return 0;
}

// Called where a real driver waits for all kernels while it holds its lock.
static int stall() {
  stalls += held && kernels;
  return 0;
}

static int allocate(char** p, size_t size) {
  if (size > kCapacity - used) {
    pooled = kCapacity;
    return kOutOfMemory;
  }
  *p = (char*)memset(malloc(size + kHeader), kPoison, size + kHeader) + kHeader;
  *(size_t*)(*p - kHeader) = size;
  used += size;
  live++;
  if (pooled < used) pooled = used;
  return 0;
}

static int attribute(int id) {
  int gpu = setting("STAND_IN_GPU", 90);
  switch (id) {
    case 75: return gpu / 10;   // Compute capability, major.
    case 76: return gpu % 10;   // Compute capability, minor.
    case 97: return 227 << 10;  // Shared memory that a block may opt in to.
    case 16: return 132;        // Multiprocessors.
    case 39: return 2048;       // Threads on a multiprocessor.
    default: return 1;
  }
}

static int load(const char* image) {
  int major = 0, minor = 0;
  sscanf(strstr(image, ".version") ?: "", ".version %d.%d", &major, &minor);
  return 10 * major + minor > setting("STAND_IN_PTX", 90) ? kUnsupportedPTX : 0;
}

static int create_stream(Stream** s) {
  streams++;
  if (streams > most_streams) {
    most_streams = streams;
    stall();
  }
  *s = calloc(1, sizeof **s);
  live++;
  return 0;
}

static int launch(Launch* config) {
  if (config->stream->capture) dependent += config->attribute_count;  // There is no other attribute.
  return add(config->stream, (Step){KERNEL});
}

static int replay(Stream* graph, Stream* s) {
  for (size_t i = 0; i < graph->count; i++) add(s, graph->steps[i]);
  return 0;
}

// Returns the failure that standin_fail has set for this call, or 0.
static int injected(const char* name) {
  if (!failure || strncmp(name, failing, strlen(failing)) || skips-- > 0) return 0;
  int result = failure;
  failure = 0;
  return result;
}

#define LOCKED(name, parameters, result) \
  int name parameters {                  \
    pthread_mutex_lock(&lock);           \
    int status = (result);               \
    pthread_mutex_unlock(&lock);         \
    return status;                       \
  }

// Defines a function of the driver. Its body is a list of expressions, the last of which is its status.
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
int cuGetErrorName(int result, const char** text) { *text = "CUDA_ERROR"; return 0; }
int cuGetErrorString(int result, const char** text) { *text = "injected"; return 0; }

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
DRIVER(cuMemcpyPeerAsync, (char* to, void* to_context, char* from, void* from_context, size_t size, Stream* s),
       add(s, (Step){COPY, to, from, size}))
DRIVER(cuDeviceCanAccessPeer, (int* can, int device, int peer), *can = 0, 0)
DRIVER(cuMemPoolSetAccess, (void* pool, void* access, size_t count), 0)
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
DRIVER(cuStreamWaitEvent, (Stream* s, Event* e), add(s, (Step){WAIT_EVENT, .event = *e}))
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
  dladdr(own_file, &self);
  return self.dli_fname;
}

int cuGetProcAddress_v2(const char* name, void** f) {
  *f = dlsym(dlopen(own_file(), RTLD_NOW), name) ?: cuOther;
  return 0;
}

// An image names the architecture that it was compiled for.
typedef struct { char image[64]; } Program;

int nvrtcVersion(int* major, int* minor) { *major = atoi(strrchr(own_file(), '.') + 1); *minor = 0; return 0; }
int nvrtcGetNumSupportedArchs(int* count) { *count = 3; return 0; }
int nvrtcGetSupportedArchs(int* all) { all[0] = 75; all[1] = 80; all[2] = 90; return 0; }
int nvrtcCreateProgram(Program** p, char* source) {
  while (getenv("STAND_IN_HANG") && strstr(source, getenv("STAND_IN_HANG"))) pause();
  *p = calloc(1, sizeof **p);
  return 0;
}
int nvrtcDestroyProgram(Program** p) { free(*p); return 0; }
int nvrtcCompileProgram(Program* p, int count, char** options) { strcpy(p->image, options[0]); return 0; }
int nvrtcGetPTXSize(Program* p, size_t* size) { *size = sizeof *p; return 0; }
int nvrtcGetCUBINSize(Program* p, size_t* size) { *size = sizeof *p; return 0; }
int nvrtcGetPTX(Program* p, Program* to) { *to = *p; return 0; }
int nvrtcGetCUBIN(Program* p, Program* to) { *to = *p; return 0; }
