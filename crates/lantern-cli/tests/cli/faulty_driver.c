// A Vulkan driver that passes everything on to the driver REAL, except that it does FAULT in the
// place of one submission: the first after the file TRIGGER appears.

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void *Lookup(void *owner, const char *name);
typedef int Submit(void *queue, uint32_t count, const void *batches, uint64_t fence);

enum { VK_ERROR_OUT_OF_DEVICE_MEMORY = -2, VK_ERROR_DEVICE_LOST = -4 };

static Lookup *real_device_lookup;
static Submit *real_submit;

static int submit(void *queue, uint32_t count, const void *batches, uint64_t fence) {
    if (unlink(TRIGGER) == 0) {
        FAULT;
    }
    return real_submit(queue, count, batches, fence);
}

static void *device_lookup(void *device, const char *name) {
    void *function = real_device_lookup(device, name);
    if (strcmp(name, "vkQueueSubmit") != 0) {
        return function;
    }
    real_submit = function;
    return submit;
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
    Lookup *real_lookup = dlsym(dlopen(REAL, RTLD_NOW), __func__);
    void *function = real_lookup(instance, name);
    if (strcmp(name, "vkGetDeviceProcAddr") != 0 || !function) {
        return function;
    }
    real_device_lookup = function;
    return device_lookup;
}

int vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    int (*negotiate)(uint32_t *) = dlsym(dlopen(REAL, RTLD_NOW), __func__);
    return negotiate(version);
}
