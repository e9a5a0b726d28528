#include "backends/kernel_names.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

static void assert_names(const char *symbol, const char *name, const char *full_name)
{
    gpulap_kernel_names names;
    gpulap_kernel_names_read(symbol, &names);
    assert_string_equal(names.name, name);
    if (full_name) {
        test_assert_contains(test_keep(names.full_name), full_name);
    } else {
        assert_null(names.full_name);
    }
}

static void plain_name_stays(void **state)
{
    (void)state;
    assert_names("triton_poi_fused_add_0", "triton_poi_fused_add_0", NULL);
    assert_names("f", "f", NULL); /* which is also the mangling of float */
    assert_names("", "", NULL);
}

static void function_loses_its_namespaces_and_parameters(void **state)
{
    (void)state;
    assert_names("_Z5saxpyifPfS_", "saxpy", "saxpy(int, float, float*, float*)");
    assert_names("_ZN12_GLOBAL__N_14blurEPf", "blur", "(anonymous namespace)::blur(float*)");
}

static void short_template_arguments_stay(void **state)
{
    (void)state;
    assert_names("_ZN4demo5countIfEEvPT_i", "count<float>", "void demo::count<float>(float*, int)");
    assert_names("_Z4tileILi16ELb1EEvv", "tile<16, true>", "void tile<16, true>()");
}

static void generic_kernel_is_named_after_its_functor(void **state)
{
    (void)state;
    assert_names("_ZN2at6native29vectorized_elementwise_kernelILi4ENS0_11FillFunctorIfEESt5arrayIPcLm1EEEEviT0_T1_",
                 "vectorized_elementwise_kernel<FillFunctor<float>>", "std::array<char*, 1ul>");
    assert_names("_Z5applyI8Metadata10AddFunctorEvv", "apply<AddFunctor>", "apply<Metadata, AddFunctor>");
    assert_names("_Z5applyILi128EZ5clampPfEUliE_EvT0_", "apply<clamp>", "clamp(float*)::{lambda(int)#1}");
}

static void sycl_kernel_is_named_after_its_class(void **state)
{
    (void)state;
    assert_names("_ZTS8MyKernel", "MyKernel", NULL);
    assert_names("_ZTSZ4mainE6Reduce", "Reduce", "main::Reduce");
    assert_names("_ZTSN4sycl3_V16detail19__pf_kernel_wrapperI8MyKernelEE", "__pf_kernel_wrapper<MyKernel>", "detail");
}

static void unnamed_sycl_kernels_are_told_apart(void **state)
{
    (void)state;
    assert_names("_ZTSZ4mainEUlN4sycl3_V12idILi1EEEE_", "main::lambda#1", "main::{lambda(sycl::_V1::id<1>)#1}");
    assert_names("_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE0_clES2_EUlNS0_2idILi1EEEE_", "main::lambda#2.1", "handler");
}

static void symbol_too_long_to_demangle_still_has_a_short_name(void **state)
{
    (void)state;
    const char *symbol = "_ZN7cutlass13device_kernelI";
    for (int i = 0; i < 400; i++) {
        symbol = test_format("%sLi%dE", symbol, i);
    }
    assert_names(test_format("%sEEvv", symbol), "device_kernel", "cutlass");
}

static void damaged_symbol_gives_some_name(void **state)
{
    (void)state;
    const char *symbol = "_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE0_clES2_EUlNS0_2idILi1EEEE_";
    for (int length = 1; length < (int)strlen(symbol); length++) {
        gpulap_kernel_names names;
        gpulap_kernel_names_read(test_format("%.*s", length, symbol), &names);
        assert_true(names.name[0] != '\0');
        free(names.full_name);
    }
    assert_names("_Z99short", "_Z99short", NULL);
    assert_names("_Zlt3VecS_", "_Zlt3VecS_", "operator<(Vec, Vec)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_name_stays),
        cmocka_unit_test(function_loses_its_namespaces_and_parameters),
        cmocka_unit_test(short_template_arguments_stay),
        cmocka_unit_test(generic_kernel_is_named_after_its_functor),
        cmocka_unit_test(sycl_kernel_is_named_after_its_class),
        cmocka_unit_test(unnamed_sycl_kernels_are_told_apart),
        cmocka_unit_test(symbol_too_long_to_demangle_still_has_a_short_name),
        cmocka_unit_test(damaged_symbol_gives_some_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
