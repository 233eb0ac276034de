// A Vulkan driver for tests. It passes every call on to lavapipe, until call number FAIL_AT of the function FAIL_IN.
// That call fails. From then on the device is lost, so every submission and every wait fails too.
//
// The program does not wait for work that is already finished, so with lavapipe alone the number of calls would depend on timing.
// This device shows work as finished only after a wait for it. If FINISH_AT_ONCE is set, it finishes all work as it is submitted.

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { OUT_OF_DEVICE_MEMORY = -2, DEVICE_LOST = -4 };

// Each function that is wrapped here takes at most six integers or pointers, and those are all passed in registers.
#define PARAMETERS void *a, void *b, void *c, void *d, void *e, void *f
typedef int (*Function)(PARAMETERS);
typedef void *(*Lookup)(void *handle, const char *name);

// These are the functions that can be made to fail, each with an error that the specification allows it.
#define FUNCTIONS(X)                                 \
  X(vkCreateDevice, DEVICE_LOST)                     \
  X(vkQueueSubmit, DEVICE_LOST)                      \
  X(vkQueueWaitIdle, DEVICE_LOST)                    \
  X(vkDeviceWaitIdle, DEVICE_LOST)                   \
  X(vkWaitSemaphores, DEVICE_LOST)                   \
  X(vkGetSemaphoreCounterValue, DEVICE_LOST)         \
  X(vkAllocateMemory, OUT_OF_DEVICE_MEMORY)          \
  X(vkMapMemory, OUT_OF_DEVICE_MEMORY)               \
  X(vkCreateBuffer, OUT_OF_DEVICE_MEMORY)            \
  X(vkCreateImage, OUT_OF_DEVICE_MEMORY)             \
  X(vkCreateGraphicsPipelines, OUT_OF_DEVICE_MEMORY) \
  X(vkBeginCommandBuffer, OUT_OF_DEVICE_MEMORY)

static atomic_int calls;
static atomic_int is_lost;

static int should_fail(const char *name, int error) {
  if (strcmp(name, getenv("FAIL_IN")) == 0 && ++calls == atoi(getenv("FAIL_AT"))) {
    is_lost = 1;
    return 1;
  }
  return is_lost && error == DEVICE_LOST;
}

static void *lavapipe(const char *name) { return dlsym(dlopen("libvulkan_lvp.so", RTLD_NOW), name); }

// A real device does no more work once it is lost, and the program then frees its resources. Lavapipe's workers may still be
// using them, so the wrapper lets those finish before it reports a failure.
static Function real_vkDeviceWaitIdle;
static void *device;

// This has the layout of VkSemaphoreWaitInfo. wgpu numbers its submissions with one timeline semaphore.
typedef struct {
  int type;
  const void *next;
  uint32_t flags, count;
  const void *semaphores;
  const uint64_t *values;
} WaitInfo;

static _Atomic uint64_t last_awaited;

// Runs after a call has succeeded. `b` and `c` are its second and third arguments.
static void fix_timing(const char *name, void *b, void *c) {
  if (getenv("FINISH_AT_ONCE")) {
    if (strcmp(name, "vkQueueSubmit") == 0) {
      real_vkDeviceWaitIdle(device, NULL, NULL, NULL, NULL, NULL);
    }
  } else if (strcmp(name, "vkWaitSemaphores") == 0) {
    last_awaited = ((WaitInfo *)b)->values[0];
  } else if (strstr(name, "WaitIdle")) {
    last_awaited = UINT64_MAX;
  } else if (strcmp(name, "vkGetSemaphoreCounterValue") == 0 && *(uint64_t *)c > last_awaited) {
    *(uint64_t *)c = last_awaited;
  }
}

#define DEFINE_WRAPPER(name, error)                                \
  static Function real_##name;                                     \
  static int wrapped_##name(PARAMETERS) {                          \
    if (!should_fail(#name, error)) {                              \
      int result = real_##name(a, b, c, d, e, f);                  \
      if (result == 0) {                                           \
        fix_timing(#name, b, c);                                   \
      }                                                            \
      return result;                                               \
    }                                                              \
    if (device) {                                                  \
      real_vkDeviceWaitIdle(device, NULL, NULL, NULL, NULL, NULL); \
    }                                                              \
    return error;                                                  \
  }
FUNCTIONS(DEFINE_WRAPPER)

static void *wrap(const char *wanted, void *real);
static Lookup real_device_lookup;

static void *device_lookup(void *handle, const char *name) {
  device = handle;
  return wrap(name, real_device_lookup(handle, name));
}

static void *wrap(const char *wanted, void *real) {
  if (!real) {
    return NULL;
  }
  if (strcmp(wanted, "vkGetDeviceProcAddr") == 0) {
    real_device_lookup = real;
    return device_lookup;
  }
#define RETURN_WRAPPER(name, error) \
  if (strcmp(wanted, #name) == 0) { \
    real_##name = real;             \
    return wrapped_##name;          \
  }
  FUNCTIONS(RETURN_WRAPPER)
  return real;
}

// The Vulkan loader looks for these two.
int vk_icdNegotiateLoaderICDInterfaceVersion(unsigned *version) {
  // From version 7 on, the loader would look this function up through the next one, and so reach lavapipe's own.
  if (*version > 5) {
    *version = 5;
  }
  int (*negotiate)(unsigned *) = lavapipe(__func__);
  return negotiate(version);
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
  Lookup lookup = lavapipe(__func__);
  return wrap(name, lookup(instance, name));
}
