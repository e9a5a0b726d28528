// Times scopes on a CUDA stream, and writes saxpy.gpulap.
//
//     nvcc saxpy.cu -o saxpy $(pkg-config --cflags --libs gpulap) && ./saxpy && gpulap report saxpy.gpulap
#include <gpulap/cuda.h>

#include <cstdio>

__global__ void saxpy(int count, float a, const float *x, float *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) {
        y[i] += a * x[i];
    }
}

int main()
{
    const int count = 1 << 24;
    const size_t size_bytes = count * sizeof(float);
    float *x;
    float *y;
    cudaStream_t stream;
    if (cudaSetDevice(0) || cudaMalloc(&x, size_bytes) || cudaMalloc(&y, size_bytes) || cudaStreamCreate(&stream)) {
        std::fprintf(stderr, "saxpy: %s\n", cudaGetErrorString(cudaGetLastError()));
        return 1;
    }

    gpulap_session_desc session_desc{};
    session_desc.path = "saxpy.gpulap";
    gpulap_cuda_desc recorder_desc{};
    gpulap_cuda *recorder = nullptr;
    gpulap_status status = gpulap_session_start(&session_desc, &recorder_desc.session);
    if (status != GPULAP_OK || (status = gpulap_cuda_create(&recorder_desc, &recorder)) != GPULAP_OK) {
        std::fprintf(stderr, "saxpy: running unrecorded: %s\n", gpulap_status_message(status));
    }

    for (int step = 0; step < 100; step++) {
        gpulap_scope clear = gpulap_cuda_begin(recorder, stream, "clear");
        cudaMemsetAsync(x, 0, size_bytes, stream);
        cudaMemsetAsync(y, 0, size_bytes, stream);
        gpulap_cuda_end(recorder, stream, clear);

        // With its bytes, the report gives the scope's bandwidth.
        gpulap_scope_desc desc{};
        desc.name = "update";
        desc.bytes = 3 * size_bytes;
        gpulap_scope update = gpulap_cuda_begin_with(recorder, stream, &desc);
        saxpy<<<count / 256, 256, 0, stream>>>(count, 2.0f, x, y);
        gpulap_cuda_end(recorder, stream, update);

        gpulap_cuda_tag(recorder, stream, "step done");
        gpulap_frame(recorder_desc.session);
    }

    gpulap_cuda_destroy(recorder);
    gpulap_session_destroy(recorder_desc.session);
    return cudaStreamSynchronize(stream) != cudaSuccess;
}
