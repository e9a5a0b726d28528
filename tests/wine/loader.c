/* Stands in for vulkan-1.dll, since Wine's loads no layers. Like Khronos's, it finds an explicit layer's manifest from
 * VK_INSTANCE_LAYERS and VK_ADD_LAYER_PATH, and unloads the layer with the instance. Below is Wine's driver, which
 * calls the host's. It serves one instance and one device at a time. */
#include "os/windows/win32.h"

#include <dlfcn.h>
#include <jansson.h>
#include <vulkan/vk_layer.h>

/* Each export jumps through a pointer. */
#define FUNCTION(name)                                                                                                 \
    PFN_vkVoidFunction next_##name;                                                                                    \
    __asm__(".text\n.globl " #name "\n" #name ": jmp *next_" #name "(%rip)\n");
#include "loader_functions.inc"
#undef FUNCTION

static const struct {
    const char *name;
    PFN_vkVoidFunction *next;
} functions[] = {
#define FUNCTION(name) {#name, &next_##name},
#include "loader_functions.inc"
};

static void *layer;
static PFN_vkGetInstanceProcAddr top; /* the layer's, or else the driver's */
static VkInstance current;

static PFN_vkVoidFunction find_export(void *library, const char *name)
{
    return (PFN_vkVoidFunction)GetProcAddress(library, name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL ask_driver(VkInstance handle, const char *name)
{
    return ((PFN_vkGetInstanceProcAddr)find_export(dlopen("winevulkan.dll", RTLD_NOW), "vk_icdGetInstanceProcAddr"))(
        strcmp(name, "vkCreateInstance") == 0 ? NULL
        : handle                              ? handle
                                              : current,
        name);
}

/* Wine's driver passes over the loader's structs in a chain, and the layer tells objects apart well enough as they are.
 */
static VKAPI_ATTR VkResult VKAPI_CALL adopt_object(VkDevice device, void *object)
{
    (void)device;
    (void)object;
    return VK_SUCCESS;
}

/* Only the first entry of the path, and only if that is a file. */
static void *load_layer(void)
{
    const char *wanted = getenv("VK_INSTANCE_LAYERS");
    const char *search_path = getenv("VK_ADD_LAYER_PATH");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", search_path ? search_path : "");
    path[strcspn(path, ";")] = '\0';
    FILE *text = wanted ? fopen(path, "rb") : NULL;
    if (!text) {
        return NULL;
    }
    json_t *manifest = json_loadf(text, 0, NULL);
    fclose(text);
    const char *name = NULL;
    const char *library = NULL;
    void *loaded = NULL;
    char *file = strrchr(path, '\\');
    if (json_unpack(manifest, "{s{ssss}}", "layer", "name", &name, "library_path", &library) == 0 &&
        strstr(wanted, name) && file && strchr(library, '\\')) {
        snprintf(file, sizeof path - (size_t)(file - path), "\\%s", library);
        wchar_t *wide = gpulap_win32_widen(path);
        loaded = LoadLibraryW(wide);
        free(wide);
    }
    json_decref(manifest);
    return loaded;
}

VKAPI_ATTR VkResult VKAPI_CALL vkEnumerateInstanceExtensionProperties(const char *pLayerName, uint32_t *pPropertyCount,
                                                                      VkExtensionProperties *pProperties)
{
    return ((PFN_vkEnumerateInstanceExtensionProperties)ask_driver(NULL, __func__))(pLayerName, pPropertyCount,
                                                                                    pProperties);
}

VKAPI_ATTR VkResult VKAPI_CALL vkCreateInstance(const VkInstanceCreateInfo *pCreateInfo,
                                                const VkAllocationCallbacks *pAllocator, VkInstance *pInstance)
{
    VkNegotiateLayerInterface terms = {LAYER_NEGOTIATE_INTERFACE_STRUCT, .loaderLayerInterfaceVersion = 2,
                                       .pfnGetInstanceProcAddr = ask_driver};
    VkLayerInstanceCreateInfo link = {VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, pCreateInfo->pNext,
                                      VK_LAYER_LINK_INFO,
                                      .u.pLayerInfo = &(VkLayerInstanceLink){NULL, ask_driver, NULL}};
    VkInstanceCreateInfo info = *pCreateInfo;
    info.pNext = &link;
    layer = load_layer();
    if (layer) {
        ((PFN_vkNegotiateLoaderLayerInterfaceVersion)find_export(layer, "vkNegotiateLoaderLayerInterfaceVersion"))(
            &terms);
    }
    top = terms.pfnGetInstanceProcAddr;
    VkResult result = ((PFN_vkCreateInstance)top(NULL, __func__))(&info, pAllocator, pInstance);
    current = result == VK_SUCCESS ? *pInstance : NULL;
    for (size_t i = 0; current && i < sizeof functions / sizeof *functions; i++) {
        *functions[i].next = top(current, functions[i].name);
    }
    return result;
}

VKAPI_ATTR void VKAPI_CALL vkDestroyInstance(VkInstance instance, const VkAllocationCallbacks *pAllocator)
{
    ((PFN_vkDestroyInstance)top(instance, __func__))(instance, pAllocator);
    current = NULL;
    if (layer) {
        dlclose(layer);
    }
}

VKAPI_ATTR VkResult VKAPI_CALL vkCreateDevice(VkPhysicalDevice physicalDevice, const VkDeviceCreateInfo *pCreateInfo,
                                              const VkAllocationCallbacks *pAllocator, VkDevice *pDevice)
{
    VkLayerDeviceLink below = {NULL, ask_driver, (PFN_vkGetDeviceProcAddr)ask_driver(NULL, "vkGetDeviceProcAddr")};
    VkLayerDeviceCreateInfo link = {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, pCreateInfo->pNext, VK_LAYER_LINK_INFO,
                                    .u.pLayerInfo = &below};
    VkLayerDeviceCreateInfo callback = {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, &link, VK_LOADER_DATA_CALLBACK,
                                        .u.pfnSetDeviceLoaderData = adopt_object};
    VkDeviceCreateInfo info = *pCreateInfo;
    info.pNext = &callback;
    VkResult result = ((PFN_vkCreateDevice)top(current, __func__))(physicalDevice, &info, pAllocator, pDevice);
    for (size_t i = 0; result == VK_SUCCESS && i < sizeof functions / sizeof *functions; i++) {
        PFN_vkVoidFunction next = vkGetDeviceProcAddr(*pDevice, functions[i].name);
        *functions[i].next = next ? next : *functions[i].next;
    }
    return result;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vkGetInstanceProcAddr(VkInstance instance, const char *pName)
{
    PFN_vkVoidFunction own = find_export(GetModuleHandleW(L"vulkan-1.dll"), pName);
    return own || !instance ? own : top(instance, pName);
}
