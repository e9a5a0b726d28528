/* Where each Vulkan driver is, and how to select it. */
#include "support/support.h"

#include <glob.h>
#include <stdlib.h>

static const char *const *select_manifest(const char *pattern, const char *dependency)
{
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0) {
        test_missing(dependency);
    }
    /* Older loaders know only the first name. */
    const char *const *environment = test_join(TEST_LIST(test_format("VK_ICD_FILENAMES=%s", found.gl_pathv[0]),
                                                         test_format("VK_DRIVER_FILES=%s", found.gl_pathv[0])),
                                               NULL);
    globfree(&found);
    return environment;
}

static const char *const *system_lavapipe(void)
{
    /* A multiarch system may have an i686 manifest as well. */
    return select_manifest(test_file_exists("/usr/share/vulkan/icd.d/lvp_icd.x86_64.json")
                               ? "/usr/share/vulkan/icd.d/lvp_icd.x86_64.json"
                               : "/usr/share/vulkan/icd.d/lvp_icd*.json",
                           "lavapipe (package mesa-vulkan-drivers)");
}

static const char *const *conda_lavapipe(void)
{
    static const char dependency[] = "conda-forge's lavapipe (scripts/test installs it if micromamba is on PATH)";
    const char *prefix = getenv("GPULAP_TEST_VULKAN_PREFIX");
    if (!prefix || !*prefix) {
        test_missing(dependency);
    }
    return test_join(select_manifest(test_format("%s/share/vulkan/icd.d/lvp_icd*.json", prefix), dependency),
                     TEST_LIST(test_format("LD_LIBRARY_PATH=%s/lib", prefix),
                               test_format("VK_LAYER_PATH=%s/share/vulkan/explicit_layer.d", prefix)));
}

static const char *const *swiftshader(void)
{
    return select_manifest("/usr/lib/chromium/vk_swiftshader_icd.json", "SwiftShader (Debian's package chromium)");
}

static const char *const *real_gpu(void)
{
    static const char *const environment[] = {"VK_LOADER_DRIVERS_DISABLE=*lvp*,*swiftshader*", NULL};
    return environment;
}

const test_driver test_system_lavapipe = {"system lavapipe", system_lavapipe};
const test_driver test_conda_lavapipe = {"conda lavapipe", conda_lavapipe};
const test_driver test_swiftshader = {"SwiftShader", swiftshader};
const test_driver test_real_gpu = {"the real GPU", real_gpu};
