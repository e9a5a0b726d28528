/* Reads, writes, copies, fills, maps and migrations of buffers, images and shared virtual memory. */
#include "inject/opencl/commands.h"

/* A row is named after the function. */
#define COPY(function, bytes, ...) GPULAP_CL_COPY(call.next->function, #function, bytes, __VA_ARGS__)

static uint64_t volume(const size_t region[3])
{
    return region ? (uint64_t)region[0] * region[1] * region[2] : 0;
}

static uint64_t image_bytes(cl_mem image, const size_t region[3])
{
    size_t pixel_bytes = 0;
    gpulap_cl_next(image)->clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel_bytes, &pixel_bytes, NULL);
    return volume(region) * pixel_bytes;
}

/* Buffers */

static cl_int CL_API_CALL read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                                      void *host, GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueReadBuffer, size, buffer, blocks, offset, size, host)
    return error;
}

static cl_int CL_API_CALL write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                       size_t size, const void *host, GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueWriteBuffer, size, buffer, blocks, offset, size, host)
    return error;
}

static cl_int CL_API_CALL copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                                      size_t to_offset, size_t size, GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueCopyBuffer, size, from, to, from_offset, to_offset, size)
    return error;
}

static cl_int CL_API_CALL fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                                      size_t offset, size_t size, GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueFillBuffer, size, buffer, pattern, pattern_size, offset, size)
    return error;
}

static cl_int CL_API_CALL read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t *origin,
                                         const size_t *host_origin, const size_t *region, size_t row_pitch,
                                         size_t slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void *host,
                                         GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueReadBufferRect, volume(region), buffer, blocks, origin, host_origin, region, row_pitch, slice_pitch,
         host_row_pitch, host_slice_pitch, host)
    return error;
}

static cl_int CL_API_CALL write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t *origin,
                                          const size_t *host_origin, const size_t *region, size_t row_pitch,
                                          size_t slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                                          const void *host, GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueWriteBufferRect, volume(region), buffer, blocks, origin, host_origin, region, row_pitch, slice_pitch,
         host_row_pitch, host_slice_pitch, host)
    return error;
}

static cl_int CL_API_CALL copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                                         const size_t *to_origin, const size_t *region, size_t from_row_pitch,
                                         size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch,
                                         GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueCopyBufferRect, volume(region), from, to, from_origin, to_origin, region, from_row_pitch,
         from_slice_pitch, to_row_pitch, to_slice_pitch)
    return error;
}

/* Images */

static cl_int CL_API_CALL read_image(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin,
                                     const size_t *region, size_t row_pitch, size_t slice_pitch, void *host,
                                     GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueReadImage, image_bytes(image, region), image, blocks, origin, region, row_pitch, slice_pitch, host)
    return error;
}

static cl_int CL_API_CALL write_image(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin,
                                      const size_t *region, size_t row_pitch, size_t slice_pitch, const void *host,
                                      GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueWriteImage, image_bytes(image, region), image, blocks, origin, region, row_pitch, slice_pitch, host)
    return error;
}

static cl_int CL_API_CALL copy_image(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                                     const size_t *to_origin, const size_t *region, GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueCopyImage, image_bytes(from, region), from, to, from_origin, to_origin, region)
    return error;
}

static cl_int CL_API_CALL copy_image_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                               const size_t *origin, const size_t *region, size_t offset,
                                               GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueCopyImageToBuffer, image_bytes(image, region), image, buffer, origin, region, offset)
    return error;
}

static cl_int CL_API_CALL copy_buffer_to_image(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                               const size_t *origin, const size_t *region, GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueCopyBufferToImage, image_bytes(image, region), buffer, image, offset, origin, region)
    return error;
}

static cl_int CL_API_CALL fill_image(cl_command_queue queue, cl_mem image, const void *color, const size_t *origin,
                                     const size_t *region, GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueFillImage, image_bytes(image, region), image, color, origin, region)
    return error;
}

/* Maps and migrations. How much an unmap or a migration moves is the driver's secret. */

static void *CL_API_CALL map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                                    size_t offset, size_t size, GPULAP_CL_EVENT_PARAMETERS, cl_int *error)
{
    gpulap_cl_call call;
    gpulap_cl_call_begin_named(&call, queue, event, GPULAP_KIND_COPY, "clEnqueueMapBuffer");
    void *mapped = call.next->clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size,
                                                 GPULAP_CL_EVENT_ARGUMENTS(call), error);
    if (gpulap_cl_call_end(&call, mapped ? CL_SUCCESS : CL_MAP_FAILURE)) {
        gpulap_cl_call_record(&call, size);
    }
    return mapped;
}

static void *CL_API_CALL map_image(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
                                   const size_t *origin, const size_t *region, size_t *row_pitch, size_t *slice_pitch,
                                   GPULAP_CL_EVENT_PARAMETERS, cl_int *error)
{
    gpulap_cl_call call;
    gpulap_cl_call_begin_named(&call, queue, event, GPULAP_KIND_COPY, "clEnqueueMapImage");
    void *mapped = call.next->clEnqueueMapImage(queue, image, blocks, flags, origin, region, row_pitch, slice_pitch,
                                                GPULAP_CL_EVENT_ARGUMENTS(call), error);
    if (gpulap_cl_call_end(&call, mapped ? CL_SUCCESS : CL_MAP_FAILURE)) {
        gpulap_cl_call_record(&call, image_bytes(image, region));
    }
    return mapped;
}

static cl_int CL_API_CALL unmap(cl_command_queue queue, cl_mem memory, void *mapped, GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueUnmapMemObject, 0, memory, mapped)
    return error;
}

static cl_int CL_API_CALL migrate(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_mem_migration_flags flags, GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueMigrateMemObjects, 0, count, objects, flags)
    return error;
}

static cl_int CL_API_CALL acquire_gl(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                     GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueAcquireGLObjects, 0, count, objects)
    return error;
}

static cl_int CL_API_CALL release_gl(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                     GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueReleaseGLObjects, 0, count, objects)
    return error;
}

/* Shared virtual memory */

static cl_int CL_API_CALL copy_svm(cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size,
                                   GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueSVMMemcpy, size, blocks, to, from, size)
    return error;
}

static cl_int CL_API_CALL fill_svm(cl_command_queue queue, void *to, const void *pattern, size_t pattern_size,
                                   size_t size, GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueSVMMemFill, size, to, pattern, pattern_size, size)
    return error;
}

static cl_int CL_API_CALL map_svm(cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void *memory, size_t size,
                                  GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueSVMMap, size, blocks, flags, memory, size)
    return error;
}

static cl_int CL_API_CALL unmap_svm(cl_command_queue queue, void *memory, GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueSVMUnmap, 0, memory)
    return error;
}

static cl_int CL_API_CALL migrate_svm(cl_command_queue queue, cl_uint count, const void **pointers, const size_t *sizes,
                                      cl_mem_migration_flags flags, GPULAP_CL_EVENT_PARAMETERS)
{
    COPY(clEnqueueSVMMigrateMem, 0, count, pointers, sizes, flags)
    return error;
}

void gpulap_cl_hook_transfers(cl_icd_dispatch *hooks)
{
    hooks->clEnqueueReadBuffer = read_buffer;
    hooks->clEnqueueWriteBuffer = write_buffer;
    hooks->clEnqueueCopyBuffer = copy_buffer;
    hooks->clEnqueueFillBuffer = fill_buffer;
    hooks->clEnqueueReadBufferRect = read_rectangle;
    hooks->clEnqueueWriteBufferRect = write_rectangle;
    hooks->clEnqueueCopyBufferRect = copy_rectangle;
    hooks->clEnqueueReadImage = read_image;
    hooks->clEnqueueWriteImage = write_image;
    hooks->clEnqueueCopyImage = copy_image;
    hooks->clEnqueueCopyImageToBuffer = copy_image_to_buffer;
    hooks->clEnqueueCopyBufferToImage = copy_buffer_to_image;
    hooks->clEnqueueFillImage = fill_image;
    hooks->clEnqueueMapBuffer = map_buffer;
    hooks->clEnqueueMapImage = map_image;
    hooks->clEnqueueUnmapMemObject = unmap;
    hooks->clEnqueueMigrateMemObjects = migrate;
    hooks->clEnqueueAcquireGLObjects = acquire_gl;
    hooks->clEnqueueReleaseGLObjects = release_gl;
    hooks->clEnqueueSVMMemcpy = copy_svm;
    hooks->clEnqueueSVMMemFill = fill_svm;
    hooks->clEnqueueSVMMap = map_svm;
    hooks->clEnqueueSVMUnmap = unmap_svm;
    hooks->clEnqueueSVMMigrateMem = migrate_svm;
}
