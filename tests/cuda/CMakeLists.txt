gpulap_add_test(test-kernel-names SOURCES test_kernel_names.c LIBRARIES gpulap_kernel_names)
